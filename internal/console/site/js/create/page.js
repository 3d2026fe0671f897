// The page that makes a connector, step by step.

import { h, render } from '../core/dom.js';
import { GUIDE, PASTE } from '../core/routes.js';
import { icon } from '../ui/icons.js';
import { backLink } from '../ui/parts.js';
import { connectStep } from './connect.js';
import { Draft } from './draft.js';
import { pasteStep } from './paste.js';
import { reviewStep } from './review.js';
import { startStep } from './start.js';
import { tablesStep } from './tables.js';

// A step that is kept shows what was typed when one comes back to it. The others are made anew from the draft.
const REVIEW = { label: 'Review', make: reviewStep };
const GUIDED = [
  { label: 'Connect', make: connectStep, kept: true },
  { label: 'Tables', make: tablesStep },
  { label: 'Start', make: startStep, kept: true },
  REVIEW,
];
const PASTED = [{ label: 'Paste', make: pasteStep, kept: true }, REVIEW];

export function guidePage(signal) {
  return createPage(GUIDED, h('a.button', { href: PASTE }, icon('code'), 'Paste a config instead'), signal);
}

export function pastePage(signal) {
  return createPage(PASTED, h('a.button', { href: GUIDE }, 'Use the guide instead'), signal);
}

function createPage(steps, otherWay, signal) {
  const draft = new Draft();
  const trail = h('ol.trail', { 'aria-label': 'Steps' });
  const stage = h('div');
  const kept = new Map();
  let leaving;

  function open(index) {
    leaving?.abort();
    leaving = new AbortController();
    const step = steps[index];
    const view = kept.get(step) ?? step.make({
      draft,
      signal: step.kept ? signal : AbortSignal.any([signal, leaving.signal]),
      next: () => turnTo(index + 1),
      back: () => turnTo(index - 1),
    });
    if (step.kept) kept.set(step, view);
    render(trail, steps.map(({ label }, at) => marker(label, at, index)));
    otherWay.hidden = index > 0;
    stage.replaceChildren(view.element);
    return view;
  }

  function turnTo(index) {
    open(index).element.querySelector('h2').focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  const element = h('div.stack.narrow', h('div.heading', h('div', backLink(), h('h1', 'New connector')), otherWay), trail, stage);
  return { title: 'New connector', element, focus: open(0).focus };
}

function marker(label, at, current) {
  return h(at < current ? 'li.done' : 'li', { 'aria-current': at === current ? 'step' : null },
    h('span.ordinal', at < current ? icon('check') : at + 1), label);
}
