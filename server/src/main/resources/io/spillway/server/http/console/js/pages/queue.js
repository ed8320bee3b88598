import { get, post } from '../api.js';
import { chart } from '../chart.js';
import { ask, notify } from '../dialog.js';
import { h } from '../dom.js';
import { bytes, count, duration, plural, rate, short, words } from '../format.js';
import { causeOf, counterFigures, kindOf, oldestOf, quotedTitle, refIn, titleOf, toneOf } from '../queue-parts.js';
import { sendButton } from '../send.js';
import { optional, PAGE_ROWS, table } from '../table.js';
import { link } from '../view.js';
import { badge, button, callout, card, facts, figures, heading, muted, nameText, row, userText } from '../widgets.js';
import { connectionLink, protocolOf, userOf } from './connections.js';
import { messageList } from './message-list.js';

const MAX_SAMPLES = 300;
const HOLDING = ['HELD', 'STALLED', 'GROUP_HELD'];

export function queuePage(view) {
  const ref = refIn(view.parameters);
  const samples = [];
  return [
    view.live(async () => {
      const [queue, consumers] = await Promise.all([get('queue', ref), get('queue/consumers', ref)]);
      samples.push({ nowMillis: Date.now(), depth: queue.depth });
      samples.splice(0, samples.length - MAX_SAMPLES);
      return [
        heading([nameText(titleOf(queue)), h('small', { class: 'muted' }, kindOf(queue))],
          queue.kind === 'QUEUE' && sendButton(view, 'queue', queue.name), queue.managed && actions(view, ref, queue)),
        queue.diagnosis.map((finding) => callout(toneOf(finding), causeOf(finding),
          [finding.text, HOLDING.includes(finding.cause) && [' ', heldLink(ref, queue, 'See the messages in flight')]])),
        totals(ref, queue),
        counterFigures(queue.counters),
        h('div', { class: 'columns' },
          storage(queue),
          chart('Depth', samples, [['Messages', (at) => at.depth, 'first']], { format: count, tick: short })),
        consumers.length > 0 && consumerTable(consumers, heldLink(ref, queue, 'See the messages in flight')),
      ];
    }),
    messageList(view, ref),
  ];
}

function actions(view, ref, queue) {
  const [path, label, outcome] = queue.paused
    ? ['resume', 'Resume', 'Deliveries go on.']
    : ['pause', 'Pause', 'Deliveries are paused. Sends go on.'];
  const toggle = async () => {
    notify(await post(`queue/${path}`, ref).then(() => outcome, (error) => error.message));
    view.refresh();
  };
  const remove = () => ask('Delete for good?', async () => {
    const { depth } = await get('queue', ref);
    return {
      text: ['This destroys ', quotedTitle(queue), ', which holds ', h('b', {}, plural(depth, 'message')), '. It cannot be undone.'],
      verb: 'Delete',
      destroys: true,
      counted: true,
      action: async () => {
        await post('queue/delete', { ...ref, atMost: depth });
        if (!view.closed) location.replace(link('queues'));
        return 'Deleted.';
      },
    };
  });
  return [
    h('button', { type: 'button', class: queue.paused && 'primary', onclick: toggle }, label),
    ['QUEUE', 'DURABLE_SUBSCRIPTION'].includes(queue.kind) && button('Delete…', remove, { style: 'danger' }),
  ];
}

function heldLink(ref, queue, label) {
  return queue.managed && queue.inFlight > 0 && h('a', { href: link('held', ref) }, label);
}

function totals(ref, queue) {
  const { traffic } = queue;
  return figures(
    ['Depth', count(queue.depth), bytes(queue.bytes)],
    ['In flight', heldLink(ref, queue, count(queue.inFlight)) || count(queue.inFlight), plural(queue.consumers, 'consumer')],
    ['Delayed', count(queue.delayed), 'not yet due'],
    ['Oldest', oldestOf(queue), 'waiting'],
    ['In', rate(traffic.addedPerSecond), `${count(traffic.added)} in all`],
    ['Out', rate(traffic.removedPerSecond), `${count(traffic.removed)} in all`]);
}

function storage(queue) {
  const { maxMessages, maxBytes } = queue.limits;
  const limits = [
    maxMessages > 0 && `${count(queue.depth)} of ${plural(maxMessages, 'message')}`,
    maxBytes > 0 && `${bytes(queue.bytes)} of ${bytes(maxBytes)}`,
  ];
  return card('Watermarks', null, h('div', { class: 'inset stack' },
    gauge(queue.inMemory, queue.limits),
    facts([
      ['In memory', `${plural(queue.inMemory, 'message')}, ${bytes(queue.bytesInMemory)}`],
      ['On disk only', bytes(queue.bytesSpilled)],
      ['Limit', limits.filter(Boolean).join(', ') || 'None'],
      ['Selector', queue.selector && h('code', {}, userText(queue.selector))],
    ])));
}

/** Shows how many messages are in memory, between the marks for spilling and for reading back. */
function gauge(inMemory, { lowWatermark, highWatermark }) {
  const share = (value) => Math.min(1, value / Math.max(1, highWatermark));
  const at = (value) => `${100 * share(value)}%`;
  const mark = (value) => h('line', { x1: at(value), x2: at(value), y1: 0, y2: 22 });
  const low = `Reads back at ${count(lowWatermark)}`;
  const high = `Spills at ${count(highWatermark)}`;
  const lowLabelAt = at(Math.min(lowWatermark, 0.3 * highWatermark)); // Clear of the other label.
  return h('svg', { class: 'gauge', role: 'img', 'aria-label': `${count(inMemory)} in memory. ${low}. ${high}.` },
    h('rect', { class: 'track', y: 4, width: '100%', height: 14, rx: 3 }),
    h('rect', { class: 'level', y: 4, width: at(inMemory), height: 14, rx: 3 }),
    mark(lowWatermark),
    mark(highWatermark),
    h('text', { x: lowLabelAt, y: 38 }, low),
    h('text', { x: '100%', y: 38, 'text-anchor': 'end' }, high));
}

function consumerTable(consumers, held) {
  const doing = ({ connection, waiting }) => {
    if (connection.state !== 'STARTED') return badge('warning', words(connection.state));
    return waiting ? badge('good', 'Asking') : badge('neutral', 'Not asking');
  };
  const more = consumers.length > PAGE_ROWS && muted(`The first ${PAGE_ROWS} of ${count(consumers.length)}`);
  return card('Consumers', row(more, held), table([
    ['Client', ({ connection: { id, clientId, address } }) => connectionLink(id, nameText(clientId || address)), 'name'],
    ['Protocol', ({ connection }) => protocolOf(connection)],
    ['User', ({ connection }) => userOf(connection), 'word'],
    ['State', (consumer) => [doing(consumer), ' ', consumer.exclusive && badge('neutral', 'Exclusive')]],
    ['Selector', (consumer) => consumer.selector && h('code', {}, userText(consumer.selector)), 'value'],
    optional(['Priority', (consumer) => consumer.priority, 'number']),
    ['Taken', (consumer) => count(consumer.taken), 'number'],
    ['Prefetched', (consumer) => count(consumer.prefetched), 'number'],
    ['Idle', (consumer) => duration(consumer.idleMillis), 'number'],
  ], consumers.slice(0, PAGE_ROWS), { key: (consumer) => consumer.sessionId }));
}
