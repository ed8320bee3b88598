import { get } from '../api.js';
import { h } from '../dom.js';
import { bytes, count, moment, words } from '../format.js';
import { isDeadLetter, messageActions, REASON } from '../message-actions.js';
import { queueLink, quotedTitle, refIn } from '../queue-parts.js';
import { table } from '../table.js';
import { link } from '../view.js';
import { callout, card, facts, heading, muted, nameText, userText } from '../widgets.js';

const SEARCHING = 'Searching… The first search by id in a deep queue reads all of it. Later ones are quick.';
const BODY_NOTES = {
  BYTES: 'Bytes, in hex',
  OBJECT: 'A serialized object, in hex. It is never deserialized.',
};

export function messagePage(view) {
  const ref = refIn(view.parameters);
  const { position = '', messageId, held } = view.parameters;
  return view.still(async () => {
    const [queue, message] = await Promise.all([
      get('queue', ref),
      get(held ? 'queue/held' : 'queue/message', { ...ref, ...(messageId ? { messageId } : { position }) }, { patient: true }),
    ]);
    const actions = !held && messageActions({
      which: { ...ref, position: message.position },
      where: [' in ', quotedTitle(queue)],
      single: true,
      retries: isDeadLetter(message),
      done: () => view.closed || location.replace(link('queue', ref)),
    });
    return [
      heading([queueLink(queue), muted(' / '), 'Message'], actions),
      Boolean(held) && callout('neutral', 'In flight',
        ['It has been delivered and not acknowledged. ', h('a', { href: link('held', ref) }, 'See who holds it')]),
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
  return card('Properties', null, table([
    ['Name', ([name]) => nameText(name), 'name'],
    ['Type', ([name]) => muted(message.propertyTypes[name])],
    ['Value', ([, value]) => userText(value), 'value'],
  ], Object.entries(message.properties), { key: ([name]) => name, empty: 'It has no properties.' }));
}

function body(message) {
  return card('Body', muted(BODY_NOTES[message.bodyType] ?? words(message.bodyType)),
    h('div', { class: 'inset stack' },
      message.truncated && callout('neutral', '', `This message has ${bytes(message.fullSize)}, and only the start of each long part is shown.`),
      message.body ? h('pre', { tabindex: 0 }, message.body) : muted('The body is empty.')));
}
