// Charts of a figure over the last minutes. A sample is {at, ...figures}, and a missing figure leaves a gap.

import { HIDDEN_SAMPLE_MS } from '../core/cluster.js';
import { h, render, svg } from '../core/dom.js';
import { compact, duration, moment, rate, UNKNOWN } from '../core/format.js';

// The time axis grows with the history, so that a page that was just opened is not all blank.
const SPANS_MS = [60_000, 120_000, 240_000, 600_000];
const GAP_MS = 1.5 * HIDDEN_SAMPLE_MS;
const ROUND_SECONDS = [1, 2, 4, 10, 20, 60, 120, 240, 600, 1200, 3600, 7200, 14400, 43200, 86400];

const RATE = { figure: 'rate', format: rate, tick: compact, ceiling: most => roundUp(Math.max(most, 2)) };
const LAG = { figure: 'lag', format: duration, tick: duration, ceiling: most => ROUND_SECONDS.find(top => top >= most) ?? 86400 * roundUp(most / 86400) };

/** Returns {element, update(samples)} for a chart of the rate beside one of the lag. */
export function rateAndLag(rateTitle, lagTitle) {
  const charts = [chart(rateTitle, RATE), chart(lagTitle, LAG)];
  return {
    element: h('div.pair', charts.map(each => each.element)),
    update: samples => charts.forEach(each => each.update(samples)),
  };
}

/** Is the rate in the space of a word. */
export function sparkline(samples) {
  const recent = samples.filter(sample => samples.at(-1).at - sample.at <= SPANS_MS[0]);
  return svg('svg.spark', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': true }, curves(project(recent, RATE).points));
}

function chart(title, kind) {
  const element = h('figure.card.chart');
  let samples = [];
  let pointer;

  function onpointermove({ currentTarget, clientX }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    pointer = 100 * (clientX - left) / width;
    draw();
  }

  function onpointerleave() {
    pointer = undefined;
    draw();
  }

  function draw() {
    const { points, span, top } = project(samples, kind);
    const pointed = pointer === undefined ? undefined : nearest(points, pointer);
    const marked = pointed ?? (points.at(-1)?.x === 100 ? points.at(-1) : undefined);
    const description = `${title} over the last ${duration(span / 1000)}, at most ${kind.format(Math.max(0, ...points.map(point => point.value)))}`;
    render(element,
      h('figcaption', h('h2', title), h('div.row',
        h('span.figure', marked ? kind.format(marked.value) : UNKNOWN), pointed && h('span.hint', `at ${moment(pointed.at)}`))),
      svg('svg.plot', { role: 'img', 'aria-label': description, onpointermove, onpointerleave },
        axes(top, span, kind),
        svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' }, curves(points)),
        pointed && svg('line.cursor', { x1: `${pointed.x}%`, x2: `${pointed.x}%`, y1: 0, y2: '100%' }),
        marked && svg('circle', { cx: `${marked.x}%`, cy: `${marked.y}%`, r: 4 })));
  }

  return { element, update(latest) { samples = latest; draw(); } };
}

/** Places samples in a square of 100, with the last one's time at its right edge. */
function project(samples, { figure, ceiling }) {
  const end = samples.at(-1)?.at;
  const span = SPANS_MS.find(each => samples.length === 0 || end - samples[0].at <= each) ?? SPANS_MS.at(-1);
  const known = samples.filter(sample => sample[figure] != null);
  const top = ceiling(Math.max(0, ...known.map(sample => sample[figure])));
  const points = known.map(({ at, [figure]: value }) => ({ at, value, x: 100 - 100 * (end - at) / span, y: 100 - 100 * value / top }));
  return { points, span, top };
}

function roundUp(number) {
  const magnitude = 10 ** Math.floor(Math.log10(number));
  return magnitude * [1, 2, 3, 4, 6, 8, 10].find(factor => factor * magnitude >= number);
}

function nearest(points, x) {
  return points.reduce((best, point) => Math.abs(point.x - x) < Math.abs(best.x - x) ? point : best, points[0]);
}

function axes(top, span, { tick }) {
  const level = (y, value) => [
    svg('line', { x1: 0, x2: '100%', y1: y, y2: y }),
    svg('text', { x: -8, y, dy: 4, 'text-anchor': 'end' }, value === 0 ? '0' : tick(value)),
  ];
  const age = (x, anchor, label) => svg('text', { x, y: '100%', dy: 20, 'text-anchor': anchor }, label);
  return [
    level('0%', top), level('50%', top / 2), level('100%', 0),
    age('0%', 'start', `${duration(span / 1000)} ago`), age('50%', 'middle', `${duration(span / 2000)} ago`), age('100%', 'end', 'now'),
  ];
}

function curves(points) {
  const runs = [];
  for (const [index, point] of points.entries()) {
    if (index === 0 || point.at - points[index - 1].at > GAP_MS) runs.push([]);
    runs.at(-1).push(point);
  }
  const line = run => `M${run.map(({ x, y }) => `${x.toFixed(2)} ${y.toFixed(2)}`).join('L')}`;
  return [
    svg('path.area', { d: runs.map(run => `${line(run)}V100H${run[0].x.toFixed(2)}Z`).join('') }),
    svg('path.curve', { d: runs.map(line).join('') }),
  ];
}
