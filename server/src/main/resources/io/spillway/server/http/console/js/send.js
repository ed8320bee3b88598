// The dialog that sends a test message.

import { post } from './api.js';
import { ask } from './dialog.js';
import { h } from './dom.js';
import { visible } from './format.js';
import { session } from './session.js';
import { button, field } from './widgets.js';

const TYPES = ['string', 'boolean', 'int', 'long', 'double', 'float', 'short', 'byte'];
const PLAIN = { autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false' };

/** Returns the button, if the user may send anywhere. `kind` is "queue" or "topic". */
export function sendButton(view, kind, name = '') {
  return session.sendsSome && button('Send…', () => askToSend(view, kind, name));
}

function askToSend(view, kind, name) {
  const destination = h('input', { ...PLAIN, name: 'destination', required: true, autofocus: !name, value: name });
  const text = h('textarea', { ...PLAIN, name: 'text', rows: 5, autofocus: Boolean(name) });
  const correlationId = h('input', { ...PLAIN, name: 'correlationId' });
  const priority = h('input', { type: 'number', required: true, min: 0, max: 9, value: 4 });
  const persistent = h('input', { type: 'checkbox', checked: true });
  const properties = h('div', { class: 'properties' });
  const addProperty = () => {
    properties.append(propertyRow());
    properties.lastChild.firstChild.focus();
  };

  const action = async () => {
    const sent = await post('send', {
      [kind]: destination.value,
      text: text.value,
      correlationId: correlationId.value,
      priority: priority.value,
      persistent: persistent.checked,
      ...propertiesIn(properties),
    });
    view.refresh();
    return `Sent ${sent.messageId} to ${sent.newQueue ? 'the new queue ' : ''}“${visible(sent.destination)}”.`;
  };

  const reach = kind === 'topic' ? 'Every subscription to the topic gets it.' : 'The queue is created if need be.';
  ask('Send a test message', { text: `It is a real text message, which consumers will receive. ${reach}`, verb: 'Send', action }, [
    field(kind === 'topic' ? 'Topic' : 'Queue', destination),
    field('Text', text),
    h('div', { class: 'pair' }, field('Correlation id', correlationId), field('Priority', priority)),
    properties,
    h('div', { class: 'row spread' }, button('Add a property', addProperty), h('label', { class: 'row' }, persistent, 'Persistent')),
  ]);
}

function propertyRow() {
  return h('div', {},
    h('input', { ...PLAIN, placeholder: 'Name', 'aria-label': 'Property name' }),
    h('select', { 'aria-label': 'Property type' }, TYPES.map((type) => h('option', {}, type))),
    h('input', { ...PLAIN, placeholder: 'Value', 'aria-label': 'Property value' }));
}

/** A row that was left empty is no property. */
function propertiesIn(list) {
  const rows = [...list.children]
    .map(({ children: [name, type, value] }) => ({ name: name.value.trim(), type: type.value, value: value.value }))
    .filter(({ name, value }) => name || value);
  const twice = rows.find(({ name }, i) => rows.findIndex((other) => other.name === name) !== i);
  if (twice) throw new Error(`The property “${twice.name}” is given twice.`);
  return {
    properties: Object.fromEntries(rows.map(({ name, value }) => [name, value])),
    propertyTypes: Object.fromEntries(rows.map(({ name, type }) => [name, type])),
  };
}
