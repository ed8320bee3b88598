import { get, post } from '../api.js';
import { chart } from '../chart.js';
import { ask } from '../dialog.js';
import { h } from '../dom.js';
import { bytes, count, duration, plural, rate, short, words } from '../format.js';
import { COLUMNS, counterFigures } from '../queue-parts.js';
import { optional, table } from '../table.js';
import { link } from '../view.js';
import { badge, button, callout, card, figures, heading, userText } from '../widgets.js';

const ATTENTION_ROWS = 5;
const PATIENCE_MILLIS = 400;

export function overviewPage(view) {
  const mostTroubled = withoutWaiting(() => get('queues', { order: 'problems', limit: ATTENTION_ROWS + 1 }));
  return [
    heading('Overview', button('Back up…', askForBackup)),
    view.live(async () => {
      const [samples, page, managers] = await Promise.all([get('history'), mostTroubled(), get('io-managers')]);
      const now = samples.at(-1);
      return [warnings(now, managers), totals(now), attention(page), volumes(managers), charts(samples),
        counterFigures(now.counters)];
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
    ['Name', (manager) => manager.name],
    ['State', (manager) => badge(manager.state === 'WORKING' ? 'good' : 'bad', words(manager.state))],
    optional(['Directory', (manager) => userText(manager.directory)]),
    optional(['Queues', (manager) => count(manager.queues), 'number']),
    optional(['Spilled', (manager) => count(manager.spilledMessages), 'number']),
    ['Free', (manager) => bytes(manager.diskFree), 'number'],
    optional(['Floor', (manager) => bytes(manager.diskFloor), 'number']),
  ], managers, { key: (manager) => manager.name }));
}

function charts(samples) {
  const inBytes = { format: bytes, binary: true };
  return h('div', { class: 'columns' },
    chart('Rates', samples, [
      ['In', (at) => at.traffic.addedPerSecond, 'first'],
      ['Out', (at) => at.traffic.removedPerSecond, 'second'],
    ], { format: rate, tick: short }),
    chart('Backlog', samples, [['Messages', (at) => at.depth, 'first']], { format: count, tick: short }),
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
  ask({
    title: 'Back up the store',
    text: 'The broker goes on working while it copies. The directory must be new or empty.',
    field: 'Absolute path on the broker’s host',
    verb: 'Back up',
    action: (directory) => post('backup', { directory }).then(() => 'The backup is complete.'),
  });
}
