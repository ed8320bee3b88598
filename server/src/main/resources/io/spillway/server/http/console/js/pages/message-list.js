// The lower part of a queue's page: its messages, a page at a time.

import { get } from '../api.js';
import { h } from '../dom.js';
import { isDeadLetter, messageActions } from '../message-actions.js';
import { messageTable } from '../message-parts.js';
import { quotedTitle } from '../queue-parts.js';
import { session } from '../session.js';
import { link, Unavailable } from '../view.js';
import { button, card, muted, quoted, row } from '../widgets.js';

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
  const search = h('form', { class: 'row', role: 'search', hidden: !session.managesAll, onsubmit }, box, h('button', {}, 'Search'));
  return [
    search,
    view.still(async () => {
      // The upper part of the page says why the queue cannot be had.
      const queue = await get('queue', ref).catch(() => Promise.reject(new Unavailable()));
      search.hidden = !queue.managed;
      return queue.managed
        ? load(view, ref, queue)
        : card('Messages', null, h('p', { class: 'empty' }, 'Reading messages needs the right “manage” for this destination.'));
    }),
  ];
}

async function load(view, ref, queue) {
  const { selector = '', from = '' } = view.parameters;
  const { messages, next } = await browse(view, { ...ref, selector, from, limit: PAGE_MESSAGES });

  const failed = messages.some(isDeadLetter);
  const actions = messages.length > 0 && messageActions({
    which: selector ? { ...ref, selector } : ref,
    where: [' in ', quotedTitle(queue), selector && [' matching ', quoted(selector)]],
    scope: selector ? 'matching' : 'all',
    retries: failed,
    done: () => view.closed || view.set({ from: '' }),
  });
  const grouped = failed && h('a', { href: link('dead-letters', ref) }, 'Group by origin and reason');
  const nothing = selector ? 'No waiting message matches.' : 'No message is waiting.';
  const empty = next ? 'No match so far. There is more to search.' : nothing;
  const goTo = (start) => () => view.set({ from: start }, { step: true });
  return card('Messages', row(grouped, button('Refresh', () => view.refresh()), actions),
    messageTable(ref, messages, empty),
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
