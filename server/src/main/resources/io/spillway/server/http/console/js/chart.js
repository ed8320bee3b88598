// A line chart over time. It is drawn in a box of 100 by 100, which is stretched to fit.

import { h } from './dom.js';
import { clock } from './format.js';
import { card } from './widgets.js';

const MIN_SPAN_MILLIS = 60_000;

/**
 * Each sample has `nowMillis`, and each series is [label, value of a sample, style]. The axis is
 * labelled by `tick`, and is rounded in powers of 1024 if `binary`.
 */
export function chart(title, samples, series, { format, tick = format, binary = false }) {
  const latest = samples.at(-1);
  const span = Math.max(MIN_SPAN_MILLIS, latest.nowMillis - samples[0].nowMillis);
  const top = roundUp(Math.max(...series.flatMap(([, value]) => samples.map(value))), binary);
  const xs = samples.map((sample) => 100 - (100 * (latest.nowMillis - sample.nowMillis)) / span);

  const lines = series.map(([, value, style]) => {
    const y = (sample) => (100 - (100 * value(sample)) / top).toFixed(2);
    const line = `M${samples.map((sample, i) => `${xs[i].toFixed(2)} ${y(sample)}`).join('L')}`;
    return style === 'limit'
      ? h('path', { class: style, d: `M0 ${y(latest)}H100` })
      : h('g', { class: style },
        h('path', { class: 'area', d: `${line}V100H${xs[0]}Z` }),
        h('path', { d: line }),
        h('path', { class: 'now', d: `M100 ${y(latest)}h0` }));
  });
  const describe = (sample) => series.map(([label, value]) => `${label} ${format(value(sample))}`).join(', ');
  const tips = samples.slice(1).map((sample, i) =>
    h('rect', { x: xs[i], width: Math.max(0, xs[i + 1] - xs[i]), height: 100 },
      h('title', {}, `${clock(sample.nowMillis)}: ${describe(sample)}`)));

  const legend = h('div', { class: 'row legend' }, series.map(([label, value, style]) =>
    h('span', { class: `key ${style}` }, `${label} `, h('b', {}, format(value(latest))))));
  return card(title, legend, h('div', { class: 'inset chart' },
    h('div', { class: 'values' }, [top, top / 2, 0].map((value) => h('span', {}, tick(value)))),
    h('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title}: ${describe(latest)}` },
      h('path', { class: 'grid', d: 'M0 0H100M0 50H100M0 100H100' }), lines, tips),
    h('div', { class: 'times' }, [span, span / 2, 0].map((ago) => h('span', {}, clock(latest.nowMillis - ago))))));
}

function roundUp(value, binary) {
  const least = Math.max(2, value);
  if (binary) return 2 ** Math.ceil(Math.log2(least));
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 4, 6, 8, 10].find((step) => step * power >= least) * power;
}
