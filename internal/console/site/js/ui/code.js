// Text that is meant to be copied or saved.

import { h } from '../core/dom.js';
import { button } from './buttons.js';
import { toast } from './toast.js';

const DOWNLOAD_MS = 60_000;

export function code(label, content) {
  return h('div.code',
    h('pre.text', { tabindex: 0, role: 'group', 'aria-label': label }, content),
    button(null, copy, { look: 'quiet.small.square', symbol: 'copy', 'aria-label': `Copy ${label}`, title: 'Copy' }));
}

// A page that came over plain HTTP from another machine has no clipboard, so the text is selected too.
async function copy(pressed) {
  const block = pressed.previousSibling;
  getSelection().selectAllChildren(block);
  if (!navigator.clipboard) return toast('The text is selected. Copy it with the keyboard.', 'info');
  await navigator.clipboard.writeText(block.textContent);
  toast('Copied.');
}

/** Has the browser save a Blob, under a name made of a user's text and an ending. */
export function download(blob, name, ending) {
  const href = URL.createObjectURL(blob);
  const stem = name.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^-+|-+$/g, '').slice(0, 60) || 'connector';
  h('a', { href, download: stem + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
