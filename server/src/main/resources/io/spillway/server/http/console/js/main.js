// Shows the page that the address names, and keeps the header current.

import { health } from './api.js';
import { h, update } from './dom.js';
import { connectionsPage } from './pages/connections.js';
import { jobsPage } from './pages/jobs.js';
import { messagePage } from './pages/message.js';
import { overviewPage } from './pages/overview.js';
import { queuePage } from './pages/queue.js';
import { queuesPage } from './pages/queues.js';
import { topicsPage } from './pages/topics.js';
import { transactionsPage } from './pages/transactions.js';
import { View } from './view.js';
import { badge, heading } from './widgets.js';

const HEALTH_MILLIS = 3000;
const HEALTH = {
  UP: ['good', 'Healthy'],
  DOWN: ['bad', 'Not taking writes'],
  UNREACHABLE: ['bad', 'Unreachable'],
};

// Each page, with the section of the header that it belongs to.
const PAGES = new Map([
  ['', [overviewPage, '']],
  ['queues', [queuesPage, 'queues']],
  ['queue', [queuePage, 'queues']],
  ['message', [messagePage, 'queues']],
  ['topics', [topicsPage, 'topics']],
  ['jobs', [jobsPage, 'jobs']],
  ['connections', [connectionsPage, 'connections']],
  ['transactions', [transactionsPage, 'transactions']],
]);

let view;

function show() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [page, section] = PAGES.get(name) ?? [() => heading('There is no such page')];
  view?.close();
  view = new View(name, Object.fromEntries(new URLSearchParams(query)));
  document.querySelector('dialog')?.close();

  const content = h('div', { class: 'stack', tabindex: -1 }, page(view));
  document.querySelector('main').replaceChildren(content);
  content.focus({ preventScroll: true });
  scrollTo(0, 0);

  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = tab.hash === `#/${section}` ? 'page' : null;
  }
  document.title = `${document.querySelector('nav [aria-current]')?.textContent ?? 'Console'} · Spillway`;
}

async function watchHealth() {
  if (!document.hidden) {
    update(document.getElementById('health'), badge(...HEALTH[await health()]));
  }
  setTimeout(watchHealth, HEALTH_MILLIS);
}

addEventListener('keydown', (event) => {
  const box = document.querySelector('main input');
  if (event.key === '/' && box && !event.target.closest('input, select, dialog')) {
    event.preventDefault();
    box.focus();
  }
});
addEventListener('hashchange', show);
show();
watchHealth();
