// Retry, move and purge, for one message or for many.

import { post } from './api.js';
import { ask } from './dialog.js';
import { plural } from './format.js';
import { button, userText } from './widgets.js';

export const REASON = 'JMS_Spillway_DeadLetterReason';
export const isDeadLetter = (message) => REASON in message.properties;

/**
 * Returns the buttons for the messages that `which` selects. `subject` names them in a sentence,
 * `scope` does so on a button, and `done` is called once they are gone.
 */
export function messageActions({ which, subject, scope, retries, done }) {
  const run = async (path, past, more) => {
    const { messages, skipped } = await post(`queue/${path}`, { ...which, ...more });
    done();
    const left = skipped ? ` Left ${plural(skipped, 'message')} with nowhere to return to.` : '';
    return `${past} ${plural(messages, 'message')}.${left}`;
  };
  const label = (verb) => `${verb}${scope && ` ${scope}`}…`;
  const destroy = scope ? 'Purge' : 'Delete';

  return [
    retries && button(label('Retry'), () => ask({
      title: 'Retry?',
      text: ['This sends ', subject, ' back to where it failed, for a new round of delivery attempts.'],
      verb: 'Retry',
      action: () => run('retry', 'Retried'),
    }), { style: 'primary' }),
    button(label('Move'), () => ask({
      title: 'Move to another queue?',
      text: ['This moves ', subject, '. The other queue is created if need be.'],
      field: 'To queue',
      verb: 'Move',
      action: (to) => run('move', 'Moved', { to }),
    })),
    button(label(destroy), () => ask({
      title: `${destroy} for good?`,
      text: ['This destroys ', subject, '. It cannot be undone.'],
      verb: destroy,
      destroys: true,
      action: () => run('purge', 'Destroyed'),
    }), { style: 'danger' }),
  ];
}

export const quoted = (text) => ['“', userText(text), '”'];
