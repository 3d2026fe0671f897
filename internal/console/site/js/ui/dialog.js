// Modal dialogs. The browser keeps the focus inside, closes them on Escape, and gives the focus back.

import { h, newId, render } from '../core/dom.js';
import { button, form, submitButton } from './buttons.js';
import { failure } from './parts.js';

/**
 * Opens a dialog, and resolves when it has closed. With a verb, it asks before it runs action; if that fails, it
 * stays open and shows why. Where the action is destructive, the focus starts on Cancel.
 */
export function openDialog({ title, content, verb, action, destructive = false, wide = false }) {
  const titleId = newId();
  const trouble = h('div.stack');
  const close = () => dialog.close();

  async function submit() {
    render(trouble);
    try {
      await action();
      close();
    } catch (error) {
      if (!dialog.open) throw error;
      render(trouble, failure('That did not work', error));
    }
  }

  const dialog = h(wide ? 'dialog.wide' : 'dialog', { 'aria-labelledby': titleId },
    form('form.stack', submit,
      h('h2.text', { id: titleId }, title),
      content,
      trouble,
      h('footer',
        button(verb ? 'Cancel' : 'Close', close, { autofocus: destructive || !verb }),
        verb && submitButton(verb, destructive ? 'danger' : 'primary'))));
  document.body.append(dialog);
  dialog.showModal();
  addEventListener('hashchange', close);
  return new Promise(resolve => {
    dialog.onclose = () => {
      removeEventListener('hashchange', close);
      dialog.remove();
      resolve();
    };
  });
}
