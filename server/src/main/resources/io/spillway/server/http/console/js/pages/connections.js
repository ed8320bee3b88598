import { get, post } from '../api.js';
import { ask } from '../dialog.js';
import { h } from '../dom.js';
import { count, moment, plural, words } from '../format.js';
import { session } from '../session.js';
import { optional, searchableTable } from '../table.js';
import { link } from '../view.js';
import { badge, button, card, heading, muted, nameText, quoted, searchBox } from '../widgets.js';

const PROTOCOLS = { spillway: 'Spillway', openwire: 'OpenWire', embedded: 'Embedded' };

export const protocolOf = ({ protocol }) => PROTOCOLS[protocol] ?? protocol.toUpperCase();
export const userOf = ({ user }) => (user ? nameText(user) : muted('anonymous'));

export function connectionsPage(view) {
  const columns = [
    ['Client', ({ id, clientId, address }) => [
      nameText(clientId || address),
      h('small', { class: 'muted', title: `Opened ${moment(id)}` }, clientId && `${address} · `, `#${id}`),
    ], 'name'],
    ['Protocol', protocolOf],
    ['User', userOf, 'word'],
    // A connection that only sends has no need to be started.
    ['State', ({ state, consumers }) => badge(state === 'STARTED' ? 'good' : consumers ? 'warning' : 'neutral', words(state))],
    optional(['Sessions', ({ sessions }) => count(sessions), 'number']),
    ['Consumers', ({ consumers }) => count(consumers), 'number'],
    ['Prefetched', ({ prefetched }) => count(prefetched), 'number'],
    ['', ({ id }) => closeButton(view, id), 'actions'],
  ];
  return [
    heading('Connections', searchBox(view, 'Search by client, protocol or user')),
    view.live(async () => card('', null, searchableTable(view, columns, await get('connections'), {
      key: ({ id }) => id,
      texts: ({ id, address, protocol, user, clientId }) => [`#${id}`, address, protocol, user, clientId],
      empty: 'No client is connected.',
    }))),
  ];
}

/** Only a user who may see the whole broker has a page of connections to go to. */
export function connectionLink(id, label) {
  return session.viewsAll ? h('a', { href: link('connections', { contains: `#${id}` }) }, label) : label;
}

export function closeButton(view, id, label = 'Close…') {
  const review = async () => {
    const [connections, work] = await Promise.all([get('connections'), get('transactions')]);
    const connection = connections.find((each) => each.id === id);
    if (!connection) return { text: 'That connection has closed already.' };
    const sum = (part) => work.filter((each) => each.connectionId === id).reduce((total, each) => total + each[part], 0);
    return {
      text: ['This closes ', describe(connection), '. ',
        sum('received') > 0 && `It holds ${plural(sum('received'), 'unacknowledged message')}, which will be delivered again. `,
        'A failover client will reconnect.'],
      warnings: sum('sent') > 0 ? [`It has sent ${plural(sum('sent'), 'message')} without committing. That is rolled back.`] : [],
      verb: 'Close connection',
      destroys: true,
      action: async () => {
        await post('connection/close', { id });
        view.refresh();
        return `Closed the connection from ${connection.address}.`;
      },
    };
  };
  return session.managesAll && button(label, () => ask('Close this connection?', review), { style: 'danger' });
}

function describe(connection) {
  const { clientId, user, address } = connection;
  return [
    `the ${protocolOf(connection)} connection `,
    Boolean(clientId) && ['of client ', h('b', {}, quoted(clientId)), ' '],
    'from ', h('b', {}, address),
    Boolean(user) && [', logged in as ', quoted(user)],
  ];
}
