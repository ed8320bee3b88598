import { get, post } from '../api.js';
import { ask } from '../dialog.js';
import { count, words } from '../format.js';
import { searchableTable } from '../table.js';
import { badge, button, card, heading, muted, searchBox, userText } from '../widgets.js';

export function connectionsPage(view) {
  const columns = [
    ['Connection', ({ id }) => `#${id}`],
    ['Address', ({ address }) => address],
    ['Protocol', ({ protocol }) => protocol],
    ['User', ({ user }) => (user ? userText(user) : muted('anonymous')), 'name'],
    ['Client id', ({ clientId }) => (clientId ? userText(clientId) : muted('–')), 'name'],
    // A connection that only sends has no need to be started.
    ['State', ({ state, consumers }) => badge(state === 'STARTED' ? 'good' : consumers ? 'warning' : 'neutral', words(state))],
    ['Sessions', ({ sessions }) => count(sessions), 'number'],
    ['Consumers', ({ consumers }) => count(consumers), 'number'],
    ['Prefetched', ({ prefetched }) => count(prefetched), 'number'],
    ['Actions', ({ id }) => closeButton(view, id), 'number'],
  ];
  return [
    heading('Connections', searchBox(view, 'Search by address, protocol, user or id')),
    view.live(async () => card('', null, searchableTable(view, columns, await get('connections'), {
      key: ({ id }) => id,
      texts: ({ id, address, protocol, user, clientId }) => [`#${id} `, address, protocol, user, clientId],
      empty: 'No client is connected.',
    }))),
  ];
}

export function closeButton(view, id, label = 'Close…') {
  return button(label, () => ask({
    title: `Close connection #${id}?`,
    text: 'Its uncommitted work is rolled back, and the messages that it holds go back to their queues. A failover client will connect again.',
    verb: 'Close connection',
    destroys: true,
    action: async () => {
      await post('connection/close', { id });
      view.refresh();
      return `Closed connection #${id}.`;
    },
  }), { style: 'danger' });
}
