// Builds elements, and brings those on the page up to date. A string always becomes a text node.

const SVG = 'http://www.w3.org/2000/svg';
const PROPERTIES = ['checked', 'indeterminate'];
// These belong to the person at the page, or to a running action, so render leaves them alone.
const KEPT_ATTRIBUTES = ['open', 'aria-busy'];

const handlersOf = new WeakMap();

/**
 * Makes an element, as in h('a.button.small', {href}, 'Open'). The attributes may be left out.
 * An attribute or a child that is null, undefined or false is skipped, and arrays are flattened.
 */
export function h(spec, ...content) {
  return build(tag => document.createElement(tag), spec, content);
}

/** Is h for SVG. */
export function svg(spec, ...content) {
  return build(tag => document.createElementNS(SVG, tag), spec, content);
}

function build(create, spec, content) {
  const [tag, ...classes] = spec.split('.');
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  if (content[0]?.constructor === Object) setAttributes(element, content.shift());
  for (const node of nodesOf(content)) element.append(node);
  return element;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element[name] = value;
      handlersOf.set(element, [...handlersOf.get(element) ?? [], name]);
    } else if (PROPERTIES.includes(name)) {
      element[name] = value;
    } else if (typeof value === 'boolean' && !name.startsWith('aria-')) {
      element.toggleAttribute(name, value);
    } else if (value != null) {
      element.setAttribute(name, value);
    }
  }
}

// A skipped child leaves a comment, so that its siblings keep their places when it appears.
function nodesOf(children) {
  return children.flat(Infinity).map(child => {
    if (child instanceof Node) return child;
    return child == null || child === false ? new Comment() : new Text(child);
  });
}

/**
 * Makes a parent's content equal to new children by changing only what differs, so that focus, selection and
 * scrolling survive. Children with a data-key are matched by it, and the others by their place.
 * The children serve as a pattern and may be dropped, so keep no reference to them.
 */
export function render(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, nodesOf(children));
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

function keyOf(node) {
  return node.dataset?.key;
}

function patchChildren(parent, wanted) {
  const keys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  const unkeyed = [];
  for (const node of [...parent.childNodes]) {
    if (keyOf(node) === undefined) unkeyed.push(node);
    else if (keys.has(keyOf(node))) keyed.set(keyOf(node), node);
    else node.remove();
  }
  const nodes = wanted.map(node => update(keyOf(node) === undefined ? unkeyed.shift() : keyed.get(keyOf(node)), node));
  for (const node of unkeyed) node.remove();

  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Returns the node to show: the old one brought up to date, or else the new one. */
function update(old, node) {
  if (old?.nodeName !== node.nodeName) {
    old?.remove();
    return node;
  }
  if (node instanceof Element) {
    patchAttributes(old, node);
    patchChildren(old, [...node.childNodes]);
  } else if (old.data !== node.data) {
    old.data = node.data;
  }
  return old;
}

function patchAttributes(old, element) {
  for (const name of old.getAttributeNames()) {
    if (!element.hasAttribute(name) && !KEPT_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of element.attributes) {
    if (old.getAttribute(name) !== value && !KEPT_ATTRIBUTES.includes(name)) old.setAttribute(name, value);
  }
  const handlers = handlersOf.get(element) ?? [];
  for (const name of [...handlersOf.get(old) ?? [], ...handlers, ...PROPERTIES]) {
    if (old[name] !== element[name]) old[name] = element[name];
  }
  handlersOf.set(old, handlers);
}

let lastId = 0;

/** Returns an id by which one element can refer to another. */
export function newId() {
  return `e${++lastId}`;
}
