// What the tests see of a page. They find things as a person does: by their words, and in the open dialog if there is one.
globalThis.eyes = {
  scope: () => document.querySelector('dialog[open]') ?? document.body,

  controls: () => [...eyes.scope().querySelectorAll('a, button, input, select, textarea, summary')].filter(each => each.checkVisibility()),

  labelOf: control => (control.ariaLabel ?? (control.labels?.[0] ?? control).innerText).trim().split('\n')[0],

  text: () => eyes.scope().innerText.replace(/\s+/g, ' '),

  // Returns the middle of a control, once a click there would reach it.
  aim(label) {
    const control = eyes.controls().find(each => eyes.labelOf(each) === label && !each.ariaBusy);
    if (!control) throw new Error(`no control is labelled ${label}, only ${eyes.controls().map(eyes.labelOf).join(' | ')}`);
    control.scrollIntoView({ block: 'center' });
    const [box] = control.getClientRects();
    const point = [box.x + box.width / 2, box.y + box.height / 2];
    if (!control.contains(document.elementFromPoint(...point))) throw new Error(`${label} is covered`);
    return point;
  },

  // Returns the label of the focused control, if its focus can be seen.
  focus() {
    const control = document.activeElement;
    return getComputedStyle(control).outlineStyle === 'none' ? '' : eyes.labelOf(control);
  },

  flaws() {
    const { scrollWidth, clientWidth } = document.documentElement;
    const dialog = document.querySelector('dialog[open]');
    return [
      ...scrollWidth > clientWidth || dialog?.scrollWidth > dialog?.clientWidth ? [`it is too wide for ${clientWidth} px`] : [],
      ...eyes.controls().filter(each => !eyes.labelOf(each)).map(each => `${each.outerHTML} has no label`),
      ...[...document.body.querySelectorAll('b, script, img:not(.brand img)')].map(each => `${each.outerHTML} came from a value`),
      ...eyes.text().match(/\bundefined\b|\bNaN\b|\[object \w+\]/g) ?? [],
    ];
  },
};
