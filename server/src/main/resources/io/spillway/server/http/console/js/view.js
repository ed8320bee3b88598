// One visit to a page: its parameters, and the polling that keeps it current.

import { h, update } from './dom.js';
import { clock } from './format.js';
import { callout } from './widgets.js';

const POLL_MILLIS = 2000;

// No answer, a busy server or one with no broker. The same question may well be answered later.
const OUTAGES = [0, 429, 500, 503];

/** Has a part of the page stay empty and try again, where another part says what is wrong. */
export class Unavailable extends Error {}

/** Returns the address of a page. Empty parameters are left out. */
export function link(page, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${page}${query && `?${query}`}`;
}

export class View {
  #page;
  #closed = false;
  #reloads = [];

  constructor(page, parameters) {
    this.#page = page;
    this.parameters = parameters;
  }

  get closed() {
    return this.#closed;
  }

  /** Returns an element that shows what `load` returns, afresh every few seconds. */
  live(load) {
    return this.#region(load, true);
  }

  /** As `live`, for what should hold still while it is read: it changes only on `refresh`, or after an outage. */
  still(load, meanwhile) {
    return this.#region(load, false, meanwhile);
  }

  refresh() {
    this.#reloads.forEach((reload) => reload());
  }

  /** Changes parameters in place, so that the focus stays. A step is one for the Back button. */
  set(changes, { step = false } = {}) {
    Object.assign(this.parameters, changes);
    history[step ? 'pushState' : 'replaceState'](null, '', link(this.#page, this.parameters));
    this.refresh();
  }

  close() {
    this.#closed = true;
  }

  #region(load, polls, meanwhile) {
    const failure = h('div', { role: 'alert' });
    const content = h('div', { class: 'stack' }, h('p', { class: 'empty' }, meanwhile || 'Loading…'));
    let latest = 0;
    let loadedAt = 0;
    let timer;

    const poll = () => {
      timer = setTimeout(() => (document.hidden && !this.#closed ? poll() : reload()), POLL_MILLIS);
    };

    const reload = async () => {
      clearTimeout(timer);
      if (this.#closed) return;
      const turn = ++latest;
      content.ariaBusy = polls ? null : 'true';
      const { result, error } = await load().then((result) => ({ result }), (error) => ({ error }));
      if (turn !== latest) return; // A later question has been asked.
      content.ariaBusy = null;
      // Figures outlast a broker that is away, but not a refusal such as "no such queue".
      const keeps = polls && error?.status === 0 && loadedAt > 0;
      const age = keeps ? ` What follows is from ${clock(loadedAt)}.` : '';
      update(failure, error && !(error instanceof Unavailable) && callout('bad', '', error.message + age));
      if (!keeps) {
        update(content, result);
        loadedAt = error ? 0 : Date.now();
      }
      // Each refusal is a line in the audit log, and a change of rights shows the page afresh.
      const refused = error?.status === 401 || error?.status === 403;
      if (polls ? !refused : error instanceof Unavailable || OUTAGES.includes(error?.status)) poll();
    };

    this.#reloads.push(reload);
    reload();
    return h('div', { class: 'stack' }, failure, content);
  }
}
