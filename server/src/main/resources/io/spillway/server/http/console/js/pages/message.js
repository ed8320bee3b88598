import { get } from '../api.js';
import { h } from '../dom.js';
import { bytes, count, moment, words } from '../format.js';
import { isDeadLetter, messageActions, quoted, REASON } from '../message-actions.js';
import { queueLink, refIn, titleOf } from '../queue-parts.js';
import { link } from '../view.js';
import { callout, card, facts, heading, muted, userText } from '../widgets.js';

const SEARCHING = 'Searching… The first search by id in a deep queue reads all of it. Later ones are quick.';
const BODY_NOTES = {
  BYTES: 'Bytes, in hex',
  OBJECT: 'A serialized object, in hex. It is never deserialized.',
};

export function messagePage(view) {
  const ref = refIn(view.parameters);
  const { position = '', messageId } = view.parameters;
  return view.still(async () => {
    const [queue, message] = await Promise.all([
      get('queue', ref),
      get('queue/message', { ...ref, ...(messageId ? { messageId } : { position }) }, { patient: true }),
    ]);
    const actions = messageActions({
      which: { ...ref, position: message.position },
      subject: ['this one message in ', quoted(titleOf(queue))],
      scope: '',
      retries: isDeadLetter(message),
      done: () => view.closed || location.replace(link('queue', ref)),
    });
    return [
      heading([queueLink(queue), muted(' / '), 'Message'], actions),
      isDeadLetter(message) && callout('warning', 'Dead letter', userText(message.properties[REASON])),
      h('div', { class: 'columns' }, headers(message), properties(message)),
      body(message),
    ];
  }, messageId && SEARCHING);
}

function headers(message) {
  const text = (value) => value && userText(value);
  const time = (millis) => millis && moment(millis);
  return card('Headers', null, h('div', { class: 'inset' }, facts([
    ['Id', text(message.messageId)],
    ['Destination', text(message.destination)],
    ['Sent', time(message.timestamp)],
    ['Delayed until', time(message.delayedUntil)],
    ['Expires', time(message.expiration) || 'Never'],
    ['Correlation id', text(message.correlationId)],
    ['Reply to', text(message.replyTo)],
    ['Type', text(message.type)],
    ['Priority', count(message.priority)],
    ['Mode', message.persistent ? 'Persistent' : 'Non-persistent'],
    ['Attempts used', count(message.deliveries)],
    ['Size', bytes(message.fullSize)],
  ])));
}

function properties(message) {
  const pairs = Object.entries(message.properties).map(([name, value]) => [userText(name), userText(value)]);
  return card('Properties', null,
    pairs.length ? h('div', { class: 'inset' }, facts(pairs)) : h('p', { class: 'empty' }, 'It has no properties.'));
}

function body(message) {
  return card('Body', muted(BODY_NOTES[message.bodyType] ?? words(message.bodyType)),
    h('div', { class: 'inset stack' },
      message.truncated && callout('neutral', '', 'This message is too long to show whole. Some of it is left out.'),
      message.body ? h('pre', { tabindex: 0 }, message.body) : muted('The body is empty.')));
}
