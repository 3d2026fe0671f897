// Line icons on a grid of 16. They only ever stand beside words, or in a button that has a label.

import { svg } from '../core/dom.js';

const RING = 'M14.25 8a6.25 6.25 0 1 1-12.5 0 6.25 6.25 0 0 1 12.5 0';

const PATHS = {
  good: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7`,
  info: `${RING}M8 7.5V11M8 5.1v.1`,
  neutral: `${RING}M5.5 8h5`,
  warn: 'M8 2.2l6.3 11.1H1.7zM8 6.5v3M8 11.4v.1',
  bad: `${RING}M6 6l4 4M10 6l-4 4`,
  check: 'M3.5 8.5l3 3 6-7',
  close: 'M4 4l8 8M12 4l-8 8',
  plus: 'M8 3v10M3 8h10',
  left: 'M10 3.5L5.5 8l4.5 4.5',
  right: 'M6 3.5L10.5 8 6 12.5',
  down: 'M4 6l4 4 4-4',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.3 10.3l3.2 3.2',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M4.5 3l8 5-8 5z',
  skip: 'M3 3.5L9.5 8 3 12.5zM12.5 3.5v9',
  stop: 'M4 4h8v8H4z',
  restart: 'M13.2 9a5.3 5.3 0 1 1-1.2-4.5L13.5 6M13.5 2.5V6H10',
  trash: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  download: 'M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10',
  upload: 'M8 10.7v-8M4.8 5.7L8 2.5l3.2 3.2M3 13.5h10',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3',
  table: 'M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13',
  pulse: 'M1.5 8h3l2-5 3 10 2-5h3',
  code: 'M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5',
  lines: 'M3 4h10M3 8h10M3 12h6',
  shield: 'M8 1.8l5.2 2v4c0 3-2.1 5.2-5.2 6.4C4.9 13 2.8 10.8 2.8 7.8v-4zM5.8 8l1.6 1.6 2.9-3.2',
  sun: 'M10.7 8a2.7 2.7 0 1 1-5.4 0 2.7 2.7 0 0 1 5.4 0M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  moon: 'M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7z',
};

export function icon(name) {
  return svg('svg.icon', { viewBox: '0 0 16 16', 'aria-hidden': true }, svg('path', { d: PATHS[name] }));
}
