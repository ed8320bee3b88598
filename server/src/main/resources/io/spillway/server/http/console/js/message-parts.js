// How messages are listed, whether they are waiting or in flight.

import { h } from './dom.js';
import { bytes, moment, words } from './format.js';
import { isDeadLetter, REASON } from './message-actions.js';
import { optional, table } from './table.js';
import { link } from './view.js';
import { badge, muted, nameText, userText } from './widgets.js';

/** `ref` names the queue, and goes into each message's link. */
export function messageTable(ref, messages, empty) {
  const open = ({ position, messageId }) =>
    h('a', { href: link('message', { ...ref, position }) }, h('code', {}, nameText(messageId || `at ${position}`)));
  return table([
    ['Message', open, 'name wide'],
    ['Sent', ({ timestamp }) => (timestamp ? moment(timestamp) : '–')],
    ['Body', preview, 'fill'],
    ...(messages.some(isDeadLetter) ? [['Failure', failure, 'reason']] : []),
    optional(['Priority', ({ priority }) => priority, 'number']),
    ['Size', ({ fullSize }) => bytes(fullSize), 'number'],
  ], messages, { key: ({ position }) => position, empty });
}

function preview(message) {
  return [
    message.delayedUntil > 0 && [badge('neutral', 'Delayed'), ' '],
    message.bodyType !== 'TEXT' && muted(`${words(message.bodyType)} `),
    h('code', {}, userText(message.body.trim().replace(/\s+/g, ' '))),
  ];
}

function failure(message) {
  return isDeadLetter(message) ? userText(message.properties[REASON]) : muted('–');
}
