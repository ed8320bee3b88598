// Shows the page that the address names, or the login page, and keeps the header current.

import { health, post } from './api.js';
import { notify } from './dialog.js';
import { h, update } from './dom.js';
import { words } from './format.js';
import { clusterPage } from './pages/cluster.js';
import { connectionsPage } from './pages/connections.js';
import { deadLettersPage } from './pages/dead-letters.js';
import { heldPage } from './pages/held.js';
import { jobsPage } from './pages/jobs.js';
import { loginPage } from './pages/login.js';
import { messagePage } from './pages/message.js';
import { overviewPage } from './pages/overview.js';
import { queuePage } from './pages/queue.js';
import { queuesPage } from './pages/queues.js';
import { topicsPage } from './pages/topics.js';
import { transactionsPage } from './pages/transactions.js';
import { checkSession, noteActivity, session } from './session.js';
import { View } from './view.js';
import { badge, button, callout, heading, userText } from './widgets.js';

const WATCH_MILLIS = 3000;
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
  ['held', [heldPage, 'queues']],
  ['message', [messagePage, 'queues']],
  ['topics', [topicsPage, 'topics']],
  ['dead-letters', [deadLettersPage, 'dead-letters']],
  ['jobs', [jobsPage, 'jobs']],
  ['connections', [connectionsPage, 'connections']],
  ['transactions', [transactionsPage, 'transactions']],
  ['cluster', [clusterPage, 'cluster']],
]);

let view;
let wantsLogin = false;
let reachable = true;

/** The address stays as it is meanwhile, so a login leads to the page that was asked for. */
function showsLogin() {
  return session.via === 'ENDED' || (session.loginOffered && session.via !== 'SESSION'
    && (wantsLogin || !session.usableWithoutLogin));
}

function choosePage(name) {
  if (!session.via) return [() => callout('bad', '', 'The broker does not answer.')];
  if (showsLogin()) return [() => loginPage(afterLogin)];
  if (!session.viewsSome) {
    return [() => callout('warning', 'Nothing to show', 'The console needs the right “view” or “manage” for some destination, and you have neither.')];
  }
  return PAGES.get(name) ?? [() => heading('There is no such page')];
}

function show() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [page, section] = choosePage(name);
  view?.close();
  view = new View(name, Object.fromEntries(new URLSearchParams(query)));
  document.querySelector('dialog')?.close();

  const content = h('div', { class: 'stack', tabindex: -1 }, page(view));
  document.querySelector('main').replaceChildren(content);
  (content.querySelector('.login input') ?? content).focus({ preventScroll: true });
  scrollTo(0, 0);

  for (const tab of document.querySelectorAll('nav a')) {
    tab.hidden = showsLogin() || !session[tab.dataset.needs ?? 'viewsSome'];
    tab.ariaCurrent = tab.hash === `#/${section}` ? 'page' : null;
  }
  update(document.getElementById('user'), !showsLogin() && whoAmI());
  const title = showsLogin() ? 'Log in' : document.querySelector('nav [aria-current]')?.textContent;
  document.title = `${title ?? 'Console'} · Spillway`;
}

function whoAmI() {
  const logIn = () => {
    wantsLogin = true;
    show();
  };
  return [
    Boolean(session.user) && h('b', { title: session.via === 'CERTIFICATE' && 'By your certificate' }, userText(session.user)),
    session.viewsSome && !session.managesSome && !session.sendsSome && badge('neutral', 'View only'),
    session.via === 'SESSION' ? button('Log out', logOut) : session.loginOffered && button('Log in', logIn),
  ];
}

async function afterLogin() {
  wantsLogin = false;
  await checkSession();
  show();
}

async function logOut() {
  try {
    await post('logout', {}, 'The broker did not answer, so you may still be logged in.');
    wantsLogin = true;
    await checkSession();
    show();
  } catch (error) {
    notify(error.message);
  }
}

async function followSession() {
  if (await checkSession() || !view) show();
}

async function followHealth() {
  const { status, role } = await health();
  update(document.getElementById('health'), role && !(role === 'LEADER' && status === 'DOWN') ? badge('neutral', words(role)) : badge(...HEALTH[status]));
  // What holds still on a page may be from before a restart.
  if (!reachable && status !== 'UNREACHABLE') view?.refresh();
  reachable = status !== 'UNREACHABLE';
}

async function watch() {
  if (!document.hidden || !view) await Promise.all([followSession(), followHealth()]);
  setTimeout(watch, WATCH_MILLIS);
}

addEventListener('keydown', (event) => {
  const box = document.querySelector('main input');
  if (event.key === '/' && box && !event.target.closest('input, select, dialog')) {
    event.preventDefault();
    box.focus();
  }
});
for (const input of ['keydown', 'pointerdown', 'wheel']) {
  addEventListener(input, noteActivity, { passive: true });
}
addEventListener('refused', followSession);
addEventListener('hashchange', show);
watch();
