import { get, post } from '../api.js';
import { ask } from '../dialog.js';
import { h } from '../dom.js';
import { count, duration, plural } from '../format.js';
import { session } from '../session.js';
import { searchableTable } from '../table.js';
import { badge, button, card, heading, muted, searchBox } from '../widgets.js';
import { closeButton, connectionLink, userOf } from './connections.js';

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
  const columns = [
    ['Transaction', ({ id, connectionId }) => (connectionId ? `Session ${id}` : h('code', {}, id)), 'name'],
    ['State', ({ state }) => badge(...STATES[state])],
    ['Connection', ({ connectionId }) => (connectionId ? connectionLink(connectionId, `#${connectionId}`) : muted('–'))],
    ['User', userOf, 'word'],
    ['Sent', ({ sent }) => count(sent), 'number'],
    ['Received', ({ received }) => count(received), 'number'],
    ['Age', ({ ageMillis }) => duration(ageMillis), 'number'],
    ['', (transaction) => session.managesAll && actions(view, transaction), 'actions'],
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

function actions(view, { id, state, connectionId, sent, received }) {
  const decision = (verb, path, warning, outcome) => button(`${verb}…`, () => ask(`${verb} this XA branch?`, {
    text: [h('code', {}, id), ` has sent ${plural(sent, 'message')} and received ${count(received)}.`],
    warnings: [warning],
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
