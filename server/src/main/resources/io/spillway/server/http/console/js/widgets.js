// The parts that pages are made of.

import { h } from './dom.js';
import { visible, visibleName } from './format.js';

/** Shows a user's text, kept apart so that its direction cannot reorder what is around it. */
export const userText = (text) => h('bdi', {}, visible(text));
export const quoted = (text) => ['“', h('bdi', {}, visibleName(text)), '”'];
export const muted = (...content) => h('span', { class: 'muted' }, content);
export const row = (...content) => h('div', { class: 'row' }, content);
export const badge = (tone, label) => h('span', { class: `badge ${tone}` }, label);

/** Shows a name whole, since two may differ anywhere. A line breaks after a separator if it can. */
export function nameText(text) {
  return h('bdi', {}, visibleName(text).split(/(?<=[./:_])/).map((part) => [part, h('wbr', {})]));
}

export function field(label, control) {
  return h('label', { class: 'field' }, label, control);
}

export function button(label, onclick, { style, disabled } = {}) {
  // A button that is really disabled drops the focus, and a keyboard user loses their place.
  return h('button', {
    type: 'button',
    class: style,
    'aria-disabled': disabled && 'true',
    'data-key': label,
    onclick: disabled ? null : onclick,
  }, label);
}

export function heading(title, ...aside) {
  return h('div', { class: 'row spread' }, h('h1', {}, title), row(aside));
}

export function callout(tone, title, text) {
  return h('p', { class: `callout ${tone}` }, title && h('strong', {}, title), ' ', text);
}

export function card(title, aside, ...content) {
  return h('section', { class: 'card', 'data-key': title },
    title && h('header', { class: 'row spread' }, h('h2', {}, title), aside),
    content);
}

/** Shows headline numbers, each given as [label, value, note]. */
export function figures(...all) {
  return h('dl', { class: 'card figures' }, all.map(([label, value, note]) =>
    h('div', {}, h('dt', {}, label), h('dd', {}, value, note && h('small', {}, note)))));
}

/** Shows [label, value] pairs, without those that have no value. */
export function facts(pairs) {
  return h('dl', { class: 'facts' }, pairs.filter(([, value]) => value).map(([label, value]) =>
    [h('dt', {}, label), h('dd', {}, value)]));
}

/** Returns a box that sets the page's `contains` parameter as the user types. */
export function searchBox(view, label) {
  let timer;
  return h('input', {
    type: 'search',
    placeholder: `${label}  ( / )`,
    'aria-label': label,
    'aria-keyshortcuts': '/',
    value: view.parameters.contains,
    oninput: ({ target }) => {
      clearTimeout(timer);
      timer = setTimeout(() => view.closed || view.set({ contains: target.value, offset: 0 }), 150);
    },
  });
}

/** Returns a menu that sets one of the page's parameters. Options are [value, label] pairs. */
export function menu(view, parameter, label, options) {
  return h('select', {
    'aria-label': label,
    onchange: ({ target }) => view.set({ [parameter]: target.value, offset: 0 }),
  }, options.map(([value, text]) => h('option', { value, selected: value === view.parameters[parameter] }, text)));
}
