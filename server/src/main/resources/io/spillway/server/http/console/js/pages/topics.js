import { get } from '../api.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { sendButton } from '../send.js';
import { searchableTable } from '../table.js';
import { link } from '../view.js';
import { card, heading, nameText, searchBox } from '../widgets.js';

const subscriptionsOf = ({ name }) => link('queues', { contains: name, kinds: 'durable_subscription,subscription' });

const COLUMNS = [
  ['Topic', (topic) => h('a', { href: subscriptionsOf(topic) }, nameText(topic.name)), 'name'],
  ['Subscriptions', (topic) => count(topic.subscriptions), 'number'],
  ['Consumers', (topic) => count(topic.consumers), 'number'],
  ['Depth', (topic) => count(topic.depth), 'number'],
];

export function topicsPage(view) {
  return [
    heading('Topics', searchBox(view, 'Search by name'), sendButton(view, 'topic')),
    view.live(async () => card('', null, searchableTable(view, COLUMNS, await get('topics'), {
      key: (topic) => topic.name,
      texts: (topic) => [topic.name],
      empty: 'No topic has a subscription.',
    }))),
  ];
}
