// The lower part of a queue's page: its messages, a page at a time.

import { get } from '../api.js';
import { h } from '../dom.js';
import { bytes, moment, words } from '../format.js';
import { isDeadLetter, messageActions, quoted } from '../message-actions.js';
import { titleOf } from '../queue-parts.js';
import { table } from '../table.js';
import { link } from '../view.js';
import { badge, button, card, muted, row, userText } from '../widgets.js';

const PAGE_MESSAGES = 25;
const SEARCH_MILLIS = 3000;

export function messageList(view, ref) {
  const box = h('input', {
    class: 'wide',
    placeholder: "A selector, such as region = 'EU', or a message id  ( / )",
    'aria-label': 'Selector or message id',
    'aria-keyshortcuts': '/',
    spellcheck: 'false',
    value: view.parameters.selector,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.trim();
    if (text.startsWith('ID:')) {
      location.assign(link('message', { ...ref, messageId: text }));
    } else {
      view.set({ selector: text, from: '' });
    }
  };
  return [
    h('form', { class: 'row', role: 'search', onsubmit }, box, h('button', {}, 'Search')),
    view.still(() => load(view, ref)),
  ];
}

async function load(view, ref) {
  const { selector = '', from = '' } = view.parameters;
  const queue = await get('queue', ref).catch(() => null);
  if (!queue) return null; // The upper part of the page says why.
  const { messages, next } = await browse(view, { ...ref, selector, from, limit: PAGE_MESSAGES });

  const actions = messages.length > 0 && messageActions({
    which: selector ? { ...ref, selector } : ref,
    subject: ['every waiting or delayed message in ', quoted(titleOf(queue)), selector && [' that matches ', quoted(selector)]],
    scope: selector ? 'matching' : 'all',
    retries: messages.some(isDeadLetter),
    done: () => view.closed || view.set({ from: '' }),
  });
  const nothing = selector ? 'No waiting message matches.' : 'No message is waiting.';
  const empty = next ? 'No match so far. There is more to search.' : nothing;
  const goTo = (start) => () => view.set({ from: start }, { step: true });
  return card('Messages', row(button('Refresh', () => view.refresh()), actions),
    table(columns(ref), messages, { key: (message) => message.position, empty }),
    Boolean(from || next) && h('div', { class: 'row spread pager' },
      muted('In delivery order, without those in flight'),
      row(button('First', goTo(''), { disabled: !from }), button('Next', goTo(next), { disabled: !next }))));
}

/** One call looks at only so many messages, so a rare match takes several. */
async function browse(view, query) {
  const deadline = Date.now() + SEARCH_MILLIS;
  let page = await get('queue/messages', query);
  while (page.messages.length === 0 && page.next && Date.now() < deadline && !view.closed) {
    page = await get('queue/messages', { ...query, from: page.next });
  }
  return page;
}

function columns(ref) {
  const open = ({ position, messageId }) =>
    h('a', { href: link('message', { ...ref, position }) }, h('code', {}, userText(messageId || `at ${position}`)));
  const preview = (message) => [
    isDeadLetter(message) && badge('warning', 'Dead letter'),
    message.delayedUntil > 0 && badge('neutral', 'Delayed'),
    ' ',
    message.bodyType !== 'TEXT' && muted(`${words(message.bodyType)} `),
    h('code', {}, userText(message.body.replace(/\s+/g, ' '))),
  ];
  return [
    ['Message', open, 'name'],
    ['Sent', (message) => (message.timestamp ? moment(message.timestamp) : '–')],
    ['Body', preview, 'fill'],
    ['Priority', (message) => message.priority, 'number'],
    ['Size', (message) => bytes(message.fullSize), 'number'],
  ];
}
