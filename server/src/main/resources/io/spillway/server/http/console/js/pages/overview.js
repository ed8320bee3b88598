import { get, post } from '../api.js';
import { chart } from '../chart.js';
import { ask, outcome } from '../dialog.js';
import { h } from '../dom.js';
import { bytes, count, duration, plural, rate, short, words } from '../format.js';
import { COLUMNS, counterFigures } from '../queue-parts.js';
import { session } from '../session.js';
import { optional, table } from '../table.js';
import { link } from '../view.js';
import { badge, button, callout, card, field, figures, heading, muted, nameText } from '../widgets.js';

const ATTENTION_ROWS = 5;
const DEEPEST_ROWS = 10;
const MAX_SAMPLES = 300;
const PATIENCE_MILLIS = 400;

export function overviewPage(view) {
  const mostTroubled = withoutWaiting(() => get('queues', { order: 'problems', limit: ATTENTION_ROWS + 1 }));
  if (!session.viewsAll) return partialOverview(view, mostTroubled);
  return [
    heading('Overview', session.managesAll && button('Back up…', askForBackup)),
    view.live(async () => {
      const [samples, page, managers] = await Promise.all([get('history'), mostTroubled(), get('io-managers')]);
      const now = samples.at(-1);
      return [warnings(now, managers), totals(now), attention(page), volumes(managers), charts(samples),
        counterFigures(now.counters)];
    }),
  ];
}

/** For a user who may see only some queues. The broker keeps no history of just those. */
function partialOverview(view, mostTroubled) {
  const samples = [];
  return [
    heading('Overview', muted('Only the queues that you may see')),
    view.live(async () => {
      const [now, page, deepest] = await Promise.all([get('totals'), mostTroubled(), get('queues', { limit: DEEPEST_ROWS })]);
      samples.push(now);
      samples.splice(0, samples.length - MAX_SAMPLES);
      return [
        figures(
          ['Messages', count(now.depth), bytes(now.bytes)],
          ['In flight', count(now.inFlight), 'taken, not settled'],
          ['Queues', count(now.queues), 'subscriptions included'],
          ['Consumers', count(now.consumers)]),
        attention(page),
        h('div', { class: 'columns' }, trafficCharts(samples)),
        card('Deepest queues', h('a', { href: link('queues') }, 'All queues'),
          table([COLUMNS.name, COLUMNS.state, COLUMNS.depth, COLUMNS.oldest], deepest.queues,
            { key: (queue) => queue.id, empty: 'There are no queues yet that you may see.' })),
        counterFigures(now.counters),
      ];
    }),
  ];
}

/** Diagnosing thousands of queues takes a while. The charts go ahead with the last answer. */
function withoutWaiting(load) {
  let pending = null;
  let last = null;
  return () => {
    pending ??= load().catch(() => last).then((answer) => {
      pending = null;
      last = answer;
    });
    const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLIS));
    return Promise.race([pending, patience]).then(() => last);
  };
}

function warnings({ problem, branchesInDoubt }, [, ...declared]) {
  return [
    problem !== '' && callout('bad', 'Not taking writes', problem),
    ...declared.filter((manager) => manager.problem !== '')
      .map((manager) => callout('bad', `I/O manager ${manager.name}`, manager.problem)),
    branchesInDoubt > 0 && callout('warning', 'In doubt',
      h('a', { href: link('transactions') }, `${plural(branchesInDoubt, 'XA transaction')} not yet settled`)),
  ];
}

function totals(now) {
  return figures(
    ['Messages', count(now.depth),
      bytes(now.bytes) + (now.bodyFiles > 0 ? `, with ${plural(now.bodyFiles, 'body file')}` : '')],
    ['In flight', count(now.inFlight), 'taken, not settled'],
    ['Queues', count(now.queues), 'subscriptions included'],
    ['Connections', count(now.connections), plural(now.consumers, 'consumer')],
    ['Jobs', count(now.jobs), 'on a schedule'],
    ['Up for', duration(now.uptimeMillis), `${count(now.traffic.added)} messages in`]);
}

function attention(page) {
  // No card at all would read as "all is well".
  if (!page) return card('Needs attention', null, h('p', { class: 'empty' }, 'Looking at the queues…'));
  const stuck = page.queues.filter((queue) => queue.diagnosis.some((finding) => finding.problem));
  const why = ['Why', (queue) => queue.diagnosis[0].text, 'prose'];
  return stuck.length > 0 && card('Needs attention',
    h('a', { href: link('queues', { order: 'problems' }) }, stuck.length > ATTENTION_ROWS ? 'See the rest' : 'All queues'),
    table([COLUMNS.name, optional(COLUMNS.state), why, optional(COLUMNS.depth), optional(COLUMNS.oldest)],
      stuck.slice(0, ATTENTION_ROWS), { key: (queue) => queue.id }));
}

/** With only the default manager, the chart of the disk says it all. */
function volumes(managers) {
  return managers.length > 1 && card('I/O managers', null, table([
    ['Name', (manager) => manager.name, 'name'],
    ['State', (manager) => badge(manager.state === 'WORKING' ? 'good' : 'bad', words(manager.state))],
    optional(['Directory', (manager) => nameText(manager.directory), 'value']),
    optional(['Queues', (manager) => count(manager.queues), 'number']),
    optional(['Spilled', (manager) => count(manager.spilledMessages), 'number']),
    ['Free', (manager) => bytes(manager.diskFree), 'number'],
    optional(['Floor', (manager) => bytes(manager.diskFloor), 'number']),
  ], managers, { key: (manager) => manager.name }));
}

function trafficCharts(samples) {
  return [
    chart('Rates', samples, [
      ['In', (at) => at.traffic.addedPerSecond, 'first'],
      ['Out', (at) => at.traffic.removedPerSecond, 'second'],
    ], { format: rate, tick: short }),
    chart('Backlog', samples, [['Messages', (at) => at.depth, 'first']], { format: count, tick: short }),
  ];
}

function charts(samples) {
  const inBytes = { format: bytes, binary: true };
  return h('div', { class: 'columns' },
    trafficCharts(samples),
    chart('Memory', samples, [
      ['Used', (at) => at.memoryUsed, 'first'],
      ['Limit', (at) => at.memoryLimit, 'limit'],
    ], inBytes),
    chart('Disk', samples, [
      ['Free', (at) => at.diskFree, 'first'],
      ['Floor', (at) => at.diskFloor, 'limit'],
    ], inBytes));
}

function askForBackup() {
  const directory = h('input', { required: true, autofocus: true, autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false' });
  ask('Back up the store', {
    text: 'This copies persistent messages, durable subscriptions and jobs while the broker goes on working. '
      + 'It leaves out non-persistent messages, the server’s file and its key store.',
    verb: 'Back up',
    action: async () => {
      const { messagesLeftOut } = await post('backup', { directory: directory.value.trim() });
      return outcome('The persistent messages have been backed up.', messagesLeftOut === 0 ? [] : [
        `The backup leaves out ${plural(messagesLeftOut, 'message')}: those that are non-persistent, or in a temporary queue or a non-durable subscription.`,
      ]);
    },
  }, field('A new or empty directory, as an absolute path on the broker’s host', directory));
}
