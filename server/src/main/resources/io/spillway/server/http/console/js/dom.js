// Builds and updates the page. A string always becomes a text node, and never markup.

const SVG_TAGS = new Set(['svg', 'g', 'path', 'rect', 'line', 'text', 'title']);

/** Makes an element. Attributes and children that are false, null or undefined are left out. */
export function h(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element[name] = value;
    } else if (isShown(value)) {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

/** Gives an element new content, and keeps what is the same, so that focus and selection survive. */
export function update(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, h('div', {}, children));
  if (document.activeElement !== focused && focused.isConnected) {
    focused.focus({ preventScroll: true }); // Its row has moved.
  }
}

function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}

// A key ties a node to what it stands for, so that a button never comes to act on something else.
function identity(node) {
  return `${node.nodeName} ${node.dataset?.key ?? ''}`;
}

function patchChildren(parent, model) {
  const unused = Map.groupBy(parent.childNodes, identity);
  const children = [...model.childNodes].map((wanted) => {
    const existing = unused.get(identity(wanted))?.shift();
    return existing ? patch(existing, wanted) : wanted;
  });
  [...unused.values()].flat().forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) {
      next = next.nextSibling;
    } else {
      parent.insertBefore(child, next);
    }
  }
}

function patch(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  node.onclick = model.onclick;
  patchChildren(node, model);
  return node;
}
