import { get } from '../api.js';
import { count, words } from '../format.js';
import { optional, table } from '../table.js';
import { badge, callout, card, figures, heading, muted, userText } from '../widgets.js';

const TONES = { LEADER: 'good', FOLLOWER: 'good', CANDIDATE: 'warning', JOINING: 'warning' };

const figure = (node, value) => (node.role === 'UNREACHABLE' || value < 0 ? muted('–') : count(value));

export function clusterPage(view) {
  return [
    heading('Cluster'),
    view.live(async () => {
      const { node: self, leader, members } = await get('cluster');
      const working = members.filter(({ role }) => TONES[role] === 'good').length;
      const majority = Math.floor(members.length / 2) + 1;
      const columns = [
        ['Node', ({ name }) => [userText(name), name === self && muted(' (this one)')]],
        ['Role', ({ role }) => badge(TONES[role] ?? 'bad', words(role))],
        optional(['Address', ({ address }) => userText(address)]),
        optional(['Clients', ({ clientUrl }) => userText(clientUrl)]),
        optional(['Term', (node) => figure(node, node.term), 'number']),
        optional(['Applied entry', (node) => figure(node, node.appliedIndex), 'number']),
        ['Entries behind', (node) => figure(node, node.lag), 'number'],
      ];
      return [
        !leader && callout('bad', 'There is no leader.', `No client is served until ${majority} nodes reach each other.`),
        figures(
          ['Leader', leader ? userText(leader) : 'None'],
          ['Working nodes', `${working} of ${members.length}`],
          ['Can still lose', count(Math.max(0, working - majority))]),
        card('Nodes', null, table(columns, members, { key: ({ name }) => name, empty: 'No node is known.' })),
        members.filter(({ detail }) => detail).map(({ name, detail }) => callout('warning', userText(name), userText(detail))),
      ];
    }),
  ];
}
