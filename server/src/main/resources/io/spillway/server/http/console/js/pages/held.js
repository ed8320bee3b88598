// The messages of one queue that are in flight, under whoever has them.

import { get } from '../api.js';
import { h } from '../dom.js';
import { count, duration, plural } from '../format.js';
import { messageTable } from '../message-parts.js';
import { queueLink, refIn } from '../queue-parts.js';
import { link } from '../view.js';
import { button, card, heading, muted, row, userText } from '../widgets.js';
import { closeButton } from './connections.js';

const FEW_MESSAGES = 10;
const MANY_MESSAGES = 1000;

export function heldPage(view) {
  const ref = refIn(view.parameters);
  const { holder = '' } = view.parameters;
  return view.still(async () => {
    const [queue, holders] = await Promise.all([
      get('queue', ref),
      get('queue/holders', { ...ref, holder, limit: holder ? MANY_MESSAGES : FEW_MESSAGES }),
    ]);
    return [
      heading([queueLink(queue), muted(' / '), 'In flight'], button('Refresh', () => view.refresh())),
      h('p', { class: 'muted' }, 'These messages have been delivered and not acknowledged. No purge or move reaches them. They go back to the queue if their connection is closed.'),
      holders.map((each) => holderCard(view, ref, each, Boolean(holder))),
      holders.length === 0 && card('', null, h('p', { class: 'empty' }, holder ? 'It no longer holds any.' : 'No message is in flight.')),
    ];
  });
}

function holderCard(view, ref, { id, name, connectionId, held, prefetched, ageMillis, messages }, alone) {
  const summary = `${plural(held, 'message')} for ${duration(ageMillis)}${prefetched > 0 ? `, ${count(prefetched)} only prefetched` : ''}`;
  return h('section', { class: 'card', 'data-key': name },
    h('header', { class: 'row spread' },
      h('div', {}, h('h2', {}, userText(name)), muted(summary)),
      row(connectionId > 0 && closeButton(view, connectionId, 'Close connection…'))),
    messageTable({ ...ref, held: true }, messages, 'They have just been settled, or did not fit on this page.'),
    messages.length < held && h('div', { class: 'row spread pager' },
      muted(`The first ${count(messages.length)} of ${count(held)}`),
      !alone && h('a', { href: link('held', { ...ref, holder: id }) }, 'Show more')));
}
