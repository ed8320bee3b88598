// How a queue is named, linked to and summed up, wherever it appears.

import { h } from './dom.js';
import { count, duration, words } from './format.js';
import { link } from './view.js';
import { badge, figures, nameText, quoted } from './widgets.js';

const CAUSES = {
  NOT_STARTED: 'Connection not started',
  NO_SELECTOR_MATCHES: 'No selector matches',
  HELD: 'Messages held',
  STALLED: 'Consumer stalled',
  FULL: 'At its limit',
  DISK_AT_FLOOR: 'Disk at its floor',
};

export const causeOf = (finding) => CAUSES[finding.cause] ?? words(finding.cause);

export function toneOf(finding) {
  if (!finding.problem) return finding.cause === 'FLOWING' ? 'good' : 'neutral';
  return ['STORE_FAILED', 'DISK_AT_FLOOR', 'FULL'].includes(finding.cause) ? 'bad' : 'warning';
}

/** Returns the parameters that name a queue: its name where a URL can hold it, or else its id. */
export function refOf(queue) {
  return queue.kind === 'QUEUE' && queue.name.isWellFormed() ? { name: queue.name } : { id: queue.id };
}

export function refIn({ name, id }) {
  return id ? { id } : { name: name ?? '' };
}

export function titleOf(queue) {
  return queue.subscription ? `${queue.name} › ${queue.subscription}` : queue.name;
}

export function queueLink(queue) {
  return h('a', { href: link('queue', refOf(queue)) }, nameText(titleOf(queue)));
}

/** Names a queue in a sentence. Two clients can each have a subscription of one name. */
export function quotedTitle(queue) {
  return [quoted(titleOf(queue)), Boolean(queue.clientId) && [' of client ', quoted(queue.clientId)]];
}

export function kindOf(queue) {
  return [words(queue.kind), Boolean(queue.clientId) && [' of client ', h('b', {}, nameText(queue.clientId))]];
}

export const oldestOf = (queue) => (queue.oldestAgeMillis ? duration(queue.oldestAgeMillis) : '–');

export const COLUMNS = {
  name: ['Queue', (queue) => [queueLink(queue), queue.kind !== 'QUEUE' && h('small', { class: 'muted' }, kindOf(queue))], 'name'],
  state: ['State', ({ diagnosis: [first] }) => badge(toneOf(first), causeOf(first))],
  depth: ['Depth', (queue) => count(queue.depth), 'number'],
  oldest: ['Oldest', oldestOf, 'number'],
};

/** The messages that have left the usual path since the broker started. */
export function counterFigures(counters) {
  return figures(
    ['Expired', count(counters.expired), 'past their time to live'],
    ['Dead-lettered', count(counters.deadLettered), 'out of attempts'],
    ['Redelivered', count(counters.redelivered), 'failed attempts'],
    ['Dropped', count(counters.dropped), 'for room, or duplicates'],
    ['Refused', count(counters.refused), 'failed sends']);
}
