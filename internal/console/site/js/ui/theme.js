// Light or dark: the system's choice, until the person makes the other one.

import { render } from '../core/dom.js';
import { icon } from './icons.js';

const STORED = 'binwire.theme';

export function startTheme(toggle) {
  const dark = matchMedia('(prefers-color-scheme: dark)');
  const system = () => dark.matches ? 'dark' : 'light';
  const current = () => localStorage.getItem(STORED) ?? system();
  const other = () => current() === 'dark' ? 'light' : 'dark';

  function apply() {
    document.documentElement.dataset.theme = current();
    toggle.title = toggle.ariaLabel = `Use the ${other()} theme`;
    render(toggle, icon(other() === 'dark' ? 'moon' : 'sun'));
  }

  toggle.onclick = () => {
    if (other() === system()) localStorage.removeItem(STORED);
    else localStorage.setItem(STORED, other());
    apply();
  };
  dark.addEventListener('change', apply);
  apply();
}
