import { get } from '../api.js';
import { bytes, count, rate } from '../format.js';
import { COLUMNS } from '../queue-parts.js';
import { sendButton } from '../send.js';
import { offsetOf, optional, PAGE_ROWS, pager, table } from '../table.js';
import { card, heading, menu, searchBox } from '../widgets.js';

const ALL_COLUMNS = [
  COLUMNS.name,
  COLUMNS.state,
  COLUMNS.depth,
  optional(['Size', (queue) => bytes(queue.bytes), 'number']),
  ['In flight', (queue) => count(queue.inFlight), 'number'],
  COLUMNS.oldest,
  ['Consumers', (queue) => count(queue.consumers), 'number'],
  optional(['In', (queue) => rate(queue.traffic.addedPerSecond), 'number']),
  optional(['Out', (queue) => rate(queue.traffic.removedPerSecond), 'number']),
];

/** The broker searches, sorts and pages, so the browser never holds more than one page. */
export function queuesPage(view) {
  return [
    heading('Queues',
      searchBox(view, 'Search by name or client id'),
      menu(view, 'kinds', 'Kind', [
        ['', 'All kinds'],
        ['queue', 'Queues'],
        ['durable_subscription,subscription', 'Subscriptions'],
        ['temporary', 'Temporary'],
      ]),
      menu(view, 'order', 'Order', [['', 'Deepest first'], ['problems', 'Problems first'], ['name', 'By name']]),
      sendButton(view, 'queue')),
    view.live(async () => {
      const { contains = '', kinds, order } = view.parameters;
      const { queues, total } = await get('queues', {
        contains, ...(kinds && { kinds }), ...(order && { order }), offset: offsetOf(view), limit: PAGE_ROWS,
      });
      const empty = contains || kinds || total ? 'Nothing matches.' : 'There are no queues yet. One appears when a client first uses it.';
      return card('', null, table(ALL_COLUMNS, queues, { key: (queue) => queue.id, empty }), pager(view, total));
    }),
  ];
}
