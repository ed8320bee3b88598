// Retry, move and purge, for one message or for many. Each says first what it will do.

import { get, post } from './api.js';
import { ask, outcome } from './dialog.js';
import { h } from './dom.js';
import { count, plural } from './format.js';
import { button, field, quoted } from './widgets.js';

export const REASON = 'JMS_Spillway_DeadLetterReason';
export const isDeadLetter = (message) => REASON in message.properties;

const NOTHING = { text: 'No such message is waiting now, so there is nothing to do.' };
const counted = (messages) => h('b', {}, plural(messages, 'message'));

/**
 * Returns the buttons for the messages that `which` selects. `where` follows their number in a
 * sentence, `scope` names them on a button, and `done` is called once any may have gone.
 */
export function messageActions({ which, where, scope, single = false, retries, done }) {
  const preview = (path, more) => get(`queue/${path}/preview`, { ...which, ...more }, { patient: true });

  // The action covers only what was counted: no later message, and no greater number.
  const step = (path, past, { messages, warnings, dropped, asOf }, more) => ({
    warnings,
    counted: true,
    destroys: dropped > 0,
    action: messages > 0 && (async () => {
      const result = await post(`queue/${path}`, { ...which, ...more, asOf, limit: messages }).catch((error) => {
        if (!single) done();
        throw error;
      });
      done();
      return outcome(`${past} ${plural(result.messages, 'message')}.`, [
        ...(result.dropped > 0 ? [`${plural(result.dropped, 'message')} had to be dropped to make room, and cannot be brought back.`] : []),
        ...result.whySkipped,
      ]);
    }),
  });
  const verb = (word, { messages, dropped }) => `${word} ${count(messages)}${dropped > 0 ? ` and drop ${count(dropped)}` : ''}`;

  const retry = async () => {
    const plan = await preview('retry');
    if (plan.messages + plan.skipped === 0) return NOTHING;
    return {
      ...step('retry', 'Retried', plan),
      text: plan.messages === 0
        ? ['None of the ', counted(plan.skipped), where, ' can be retried.']
        : ['This sends ', counted(plan.messages), where, ' back for a new round of delivery attempts.'],
      verb: verb('Retry', plan),
    };
  };

  const move = () => {
    const target = h('input', { required: true, autofocus: true, autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false' });
    const review = async () => {
      const plan = await preview('move', { to: target.value });
      return plan.messages === 0 ? NOTHING : {
        ...step('move', 'Moved', plan, { to: plan.target }),
        text: ['This moves ', counted(plan.messages), where, ' to ', quoted(plan.target), '.'],
        verb: verb('Move', plan),
      };
    };
    ask('Move to another queue?', async () => {
      const { messages } = await preview('purge');
      return messages === 0 ? NOTHING : { text: ['This moves ', counted(messages), where, '.'], verb: 'Continue', action: review };
    }, field('To queue', target));
  };

  const destroy = single ? 'Delete' : 'Purge';
  const purge = async () => {
    const plan = await preview('purge');
    return plan.messages === 0 ? NOTHING : {
      ...step('purge', 'Destroyed', plan),
      text: ['This destroys ', counted(plan.messages), where, '. It cannot be undone.'],
      verb: verb(destroy, plan),
      destroys: true,
    };
  };

  const label = (word) => `${word}${scope ? ` ${scope}` : ''}…`;
  return [
    retries && button(label('Retry'), () => ask('Retry?', retry), { style: 'primary' }),
    button(label('Move'), move),
    button(label(destroy), () => ask(`${destroy} for good?`, purge), { style: 'danger' }),
  ];
}
