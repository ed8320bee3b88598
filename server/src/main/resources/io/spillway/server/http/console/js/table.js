// Tables, and their pages. However long a list is, only one page of it is in the document.

import { h } from './dom.js';
import { count } from './format.js';
import { button, muted, row } from './widgets.js';

export const PAGE_ROWS = 50;

/** Each column is [title, cell, style], where `cell` makes the content for one item. */
export function table(columns, items, { key, empty }) {
  if (items.length === 0) return h('p', { class: 'empty' }, empty);
  return h('div', { class: 'scroll' }, h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([title, , style]) => h('th', { scope: 'col', class: style, 'aria-label': !title && 'Actions' }, title)))),
    h('tbody', {}, items.map((item) => h('tr', { 'data-key': key(item) },
      columns.map(([title, cell, style]) => h('td', { class: style, 'data-label': title }, cell(item))))))));
}

/** Marks a column that a narrow screen does without. */
export const optional = ([title, cell, style = '']) => [title, cell, `${style} optional`];

export function offsetOf(view) {
  return Math.max(0, Number.parseInt(view.parameters.offset, 10) || 0);
}

export function pager(view, total) {
  const offset = offsetOf(view);
  const end = Math.min(offset + PAGE_ROWS, total);
  const lastPage = Math.max(0, Math.ceil(total / PAGE_ROWS) - 1) * PAGE_ROWS;
  const goTo = (start) => () => view.set({ offset: Math.max(0, Math.min(start, lastPage)) }, { step: true });
  return (total > PAGE_ROWS || offset > 0) && h('div', { class: 'row spread pager' },
    muted(offset < total ? `${count(offset + 1)}–${count(end)} of ${count(total)}` : `${count(total)} in all`),
    row(
      button('Previous', goTo(offset - PAGE_ROWS), { disabled: offset === 0 }),
      button('Next', goTo(end), { disabled: end >= total })));
}

/** For a list that the broker sends whole: searches the `texts` of each item, and pages it here. */
export function searchableTable(view, columns, items, { key, empty, texts }) {
  const sought = (view.parameters.contains ?? '').toLowerCase();
  const found = items.filter((item) => texts(item).some((text) => text.toLowerCase().includes(sought)));
  const offset = offsetOf(view);
  return [
    table(columns, found.slice(offset, offset + PAGE_ROWS), { key, empty: items.length ? 'Nothing matches.' : empty }),
    pager(view, found.length),
  ];
}
