import { get, post } from '../api.js';
import { ask } from '../dialog.js';
import { h } from '../dom.js';
import { count, duration } from '../format.js';
import { searchableTable } from '../table.js';
import { link } from '../view.js';
import { badge, button, card, heading, muted, searchBox, userText } from '../widgets.js';
import { closeButton } from './connections.js';

const STATES = {
  UNACKNOWLEDGED: ['neutral', 'Unacknowledged'],
  LOCAL: ['neutral', 'Local'],
  XA_ACTIVE: ['neutral', 'XA active'],
  XA_PREPARED: ['warning', 'XA prepared'],
  XA_COMMITTED_BY_HAND: ['warning', 'Committed by hand'],
  XA_ROLLED_BACK_BY_HAND: ['warning', 'Rolled back by hand'],
};

const BY_HAND = 'Do this only if its transaction manager will not. If the manager decided otherwise, the broker and the other resources will disagree. It cannot be undone.';
const FORGETTING = 'Its transaction manager will no longer be able to learn what was decided.';

export function transactionsPage(view) {
  const connection = (id) => h('a', { href: link('connections', { contains: `#${id} ` }) }, `#${id}`);
  const columns = [
    ['Transaction', ({ id, connectionId }) => (connectionId ? `Session ${id}` : h('code', { title: id }, id)), 'name'],
    ['State', ({ state }) => badge(...STATES[state])],
    ['Connection', ({ connectionId }) => (connectionId ? connection(connectionId) : muted('–'))],
    ['User', ({ user }) => (user ? userText(user) : muted('anonymous')), 'name'],
    ['Sent', ({ sent }) => count(sent), 'number'],
    ['Received', ({ received }) => count(received), 'number'],
    ['Age', ({ ageMillis }) => duration(ageMillis), 'number'],
    ['Actions', (transaction) => actions(view, transaction), 'number'],
  ];
  return [
    heading('Transactions', searchBox(view, 'Search by id or user')),
    view.live(async () => card('', null, searchableTable(view, columns, await get('transactions'), {
      key: ({ id }) => id,
      texts: ({ id, user }) => [id, user],
      empty: 'No work is open: everything has been committed or acknowledged.',
    }))),
  ];
}

function actions(view, { id, state, connectionId }) {
  const decision = (verb, path, warning, outcome) => button(`${verb}…`, () => ask({
    title: `${verb} this XA branch?`,
    text: [h('code', {}, id), h('br', {}), warning],
    verb,
    destroys: true,
    action: async () => {
      await post(`transaction/${path}`, { id });
      view.refresh();
      return outcome;
    },
  }));
  if (connectionId) return closeButton(view, connectionId, 'Close connection…');
  if (state === 'XA_PREPARED') {
    return [decision('Commit', 'commit', BY_HAND, 'Committed.'), decision('Roll back', 'rollback', BY_HAND, 'Rolled back.')];
  }
  return state.endsWith('BY_HAND') && decision('Forget', 'forget', FORGETTING, 'Forgotten.');
}
