// One visit to a page: its parameters, and the polling that keeps it current.

import { h, update } from './dom.js';
import { clock } from './format.js';
import { callout } from './widgets.js';

const POLL_MILLIS = 2000;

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

  /** As `live`, for what should hold still while it is read: it changes only on `refresh`. */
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
      update(failure, error && callout('bad', '', error.message + age));
      if (!keeps) {
        update(content, result);
        loadedAt = error ? 0 : Date.now();
      }
      // After a 401, each poll would bring the browser's login box back.
      if (polls && error?.status !== 401) poll();
    };

    this.#reloads.push(reload);
    reload();
    return h('div', { class: 'stack' }, failure, content);
  }
}
