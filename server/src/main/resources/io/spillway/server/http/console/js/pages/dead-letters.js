// The dead-letter and expiry queues, and what is in one of them by origin and reason.

import { get } from '../api.js';
import { h } from '../dom.js';
import { count, moment, plural } from '../format.js';
import { messageActions } from '../message-actions.js';
import { oldestOf, queueLink, quotedTitle, refIn, refOf } from '../queue-parts.js';
import { optional, PAGE_ROWS, searchableTable, table } from '../table.js';
import { link } from '../view.js';
import { button, card, heading, muted, nameText, row, searchBox, userText } from '../widgets.js';

const COUNT_MILLIS = 3000;
const MAX_GROUPS = 1000;

export function deadLettersPage(view) {
  const chosen = view.parameters.name || view.parameters.id;
  return [
    heading('Dead letters', !chosen && searchBox(view, 'Search by queue')),
    groups(view, async () => {
      if (chosen) return get('queue', refIn(view.parameters));
      const { queues } = await get('failure-queues');
      return queues.find((queue) => queue.managed && queue.depth > 0);
    }),
    view.live(async () => failureQueues(view, await get('failure-queues'))),
  ];
}

function failureQueues(view, { queues, total }) {
  const group = (queue) => queue.managed && queue.depth > 0
    && h('a', { href: link('dead-letters', refOf(queue)) }, 'Group by origin and reason');
  return card('Dead-letter and expiry queues', total > queues.length && muted(`The deepest ${count(queues.length)} of ${count(total)}`),
    searchableTable(view, [
      ['Queue', queueLink, 'name'],
      ['Depth', (queue) => count(queue.depth), 'number'],
      ['Oldest', oldestOf, 'number'],
      ['', group, 'actions'],
    ], queues, {
      key: (queue) => queue.id,
      texts: (queue) => [queue.name],
      empty: 'No message has run out of attempts or expired, so there are none yet.',
    }));
}

/** One call reads only a stretch of the queue, so a deep one is counted a few seconds at a time. */
function groups(view, findQueue) {
  let goOnFrom = null;
  return view.still(async () => {
    const earlier = goOnFrom;
    goOnFrom = null;
    const queue = earlier?.queue ?? await findQueue();
    if (!queue) return null;
    const tally = earlier ?? { queue, found: new Map(), next: '' };
    const deadline = Date.now() + COUNT_MILLIS;
    do {
      const page = await get('queue/dead-letters', { ...refOf(queue), from: tally.next });
      page.groups.forEach((group) => merge(tally.found, group));
      tally.next = page.next;
    } while (tally.next && tally.found.size < MAX_GROUPS && Date.now() < deadline && !view.closed);
    return groupCard(view, tally, () => {
      goOnFrom = tally;
      view.refresh();
    });
  }, 'Counting…');
}

function merge(found, group) {
  const earlier = found.get(group.selector) ?? { messages: 0, lastSent: 0 };
  found.set(group.selector, {
    ...group,
    messages: earlier.messages + group.messages,
    lastSent: Math.max(earlier.lastSent, group.lastSent),
  });
}

function groupCard(view, { queue, found, next }, countMore) {
  const all = [...found.values()].sort((one, other) => other.messages - one.messages);
  const seen = all.reduce((sum, group) => sum + group.messages, 0);
  const actions = (group) => messageActions({
    which: { ...refOf(queue), selector: group.selector },
    where: [' of this group in ', quotedTitle(queue)],
    retries: Boolean(group.queue || group.subscription),
    done: () => view.refresh(),
  });
  const open = (group) => h('a', { href: link('queue', { ...refOf(queue), selector: group.selector }) }, count(group.messages));
  const extent = [
    next ? `The first ${count(seen)} of ${plural(queue.depth, 'message')}` : plural(seen, 'message'),
    ` in ${plural(all.length, 'group')}`,
    all.length > PAGE_ROWS && `, of which these are the largest ${PAGE_ROWS}`,
  ];
  return h('section', { class: 'card' },
    h('header', { class: 'row spread' },
      h('h2', {}, queueLink(queue), ' by origin and reason'), button('Refresh', () => view.refresh())),
    table([
      ['Origin', origin, 'name wide'],
      ['Reason', ({ reason }) => (reason ? userText(reason) : muted('Not a dead letter: it was sent or moved here')), 'prose'],
      ['Messages', open, 'number'],
      optional(['Last sent', ({ lastSent }) => (lastSent ? moment(lastSent) : '–')]),
      ['', actions, 'actions'],
    ], all.slice(0, PAGE_ROWS), { key: (group) => group.selector, empty: 'No message is waiting.' }),
    seen > 0 && h('div', { class: 'row spread pager' },
      muted(extent), row(Boolean(next) && found.size < MAX_GROUPS && button('Count more', countMore))));
}

function origin({ queue, destination, subscription, clientId }) {
  if (queue) return nameText(queue);
  if (!destination) return muted('Unknown');
  return [nameText(subscription ? `${destination} › ${subscription}` : destination), Boolean(clientId) && muted('Client ', nameText(clientId))];
}
