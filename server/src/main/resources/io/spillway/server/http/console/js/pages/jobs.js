// The jobs that send messages by a cron line or at a period, a page at a time.

import { get, post } from '../api.js';
import { ask } from '../dialog.js';
import { h } from '../dom.js';
import { count, duration, moment, plural } from '../format.js';
import { optional, table } from '../table.js';
import { button, card, heading, muted, nameText, quoted, row, userText } from '../widgets.js';

const PAGE_JOBS = 25;

export function jobsPage(view) {
  const box = h('input', {
    class: 'wide',
    placeholder: "A selector, such as JMSDestination = 'queue://reports'  ( / )",
    'aria-label': 'Selector',
    'aria-keyshortcuts': '/',
    spellcheck: 'false',
    value: view.parameters.selector,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    view.set({ selector: box.value.trim(), from: '' });
  };
  return [
    heading('Jobs'),
    h('form', { class: 'row', role: 'search', onsubmit }, box, h('button', {}, 'Search')),
    view.still(() => load(view)),
  ];
}

async function load(view) {
  const { selector = '', from = '' } = view.parameters;
  const { messages, next } = await get('jobs', { selector, from, limit: PAGE_JOBS });
  const cancelMany = messages.length > 0 && (selector
    ? cancelButton(view, 'Cancel matching…', [' matching ', quoted(selector)], { selector })
    : cancelButton(view, 'Cancel all…', '', {}));
  const nothing = selector ? 'No job matches.' : 'No job is scheduled.';
  const empty = next ? 'No match so far. There is more to search.' : nothing;
  const goTo = (start) => () => view.set({ from: start }, { step: true });
  return card('Scheduled', row(button('Refresh', () => view.refresh()), cancelMany),
    table(columns(view), messages, { key: (job) => job.position, empty }),
    Boolean(from || next) && h('div', { class: 'row spread pager' },
      muted('A message with only a delay is in its queue'),
      row(button('First', goTo(''), { disabled: !from }), button('Next', goTo(next), { disabled: !next }))));
}

function columns(view) {
  const cancelOne = ({ messageId }) =>
    cancelButton(view, 'Cancel job…', [' with the id ', quoted(messageId)], { messageId });
  return [
    ['Destination', (job) => nameText(job.destination), 'name wide'],
    ['Next', (job) => (job.delayedUntil ? moment(job.delayedUntil) : 'Due')],
    ['Schedule', scheduleOf],
    optional(['Job', (job) => h('code', {}, userText(job.messageId))]),
    ['Body', (job) => h('code', {}, userText(job.body.replace(/\s+/g, ' '))), 'fill'],
    ['', cancelOne, 'actions'],
  ];
}

function scheduleOf({ properties }) {
  const cron = properties.AMQ_SCHEDULED_CRON;
  const repeats = Number(properties.AMQ_SCHEDULED_REPEAT ?? 0);
  const period = duration(Number(properties.AMQ_SCHEDULED_PERIOD ?? 0));
  if (!cron && repeats === 0) return 'Once more';
  return [
    Boolean(cron) && h('code', {}, userText(cron)),
    repeats !== 0 && ` Every ${period}, ${repeats < 0 ? 'for ever' : `${count(repeats)} more`}`,
  ];
}

function cancelButton(view, label, scope, which) {
  const review = async () => {
    const { jobs } = await get('jobs/count', which, { patient: true });
    return jobs === 0 ? { text: 'No such job is scheduled now.' } : {
      text: ['This ends ', h('b', {}, plural(jobs, 'job')), scope, '. Messages that have been sent stay in their queues.'],
      verb: `End ${count(jobs)}`,
      destroys: true,
      counted: true,
      action: async () => {
        const { messages } = await post('jobs/cancel', { ...which, atMost: jobs });
        view.set({ from: '' });
        return `Cancelled ${plural(messages, 'job')}.`;
      },
    };
  };
  return button(label, () => ask('End for good?', review), { style: 'danger' });
}
