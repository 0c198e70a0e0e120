// Numbers for nodes, and the flattened tree: what the browser draws, through shadow roots and slots.
//
// The files of this folder are joined into one script that runs in an isolated world, where nothing that the page
// redefines is visible.

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const numbered = new Map();
/** @type {FinalizationRegistry<number>} */
const collected = new FinalizationRegistry((number) => numbered.delete(number));
let lastNumber = 0;

/** What only CDP can see: closed shadow roots, listeners, and which frame an element holds. */
const hints = {
  /** @type {WeakMap<Element, ShadowRoot>} */
  roots: new WeakMap(),
  /** @type {WeakSet<Node>} */
  listening: new WeakSet(),
  /** @type {WeakMap<Node, string>} */
  frames: new WeakMap(),
};

/** @param {Element} element */
function numberOf(element) {
  let number = numbers.get(element);
  if (!number) {
    numbers.set(element, (number = ++lastNumber));
    numbered.set(number, new WeakRef(element));
    collected.register(element, number);
  }
  return number;
}

/** The element with this number. Throws if it has left the document. @param {number} number */
function nodeOf(number) {
  const element = unhidden(numbered.get(number)?.deref() ?? null);
  if (!element?.isConnected) throw new Error('webrain: gone');
  return /** @type {HTMLElement} */ (element);
}

/** @type {(kind: string, ...nodes: Node[]) => void} */
function adopt(kind, ...nodes) {
  for (const node of nodes) {
    if (kind === 'listening') hints.listening.add(node);
    else if (node instanceof ShadowRoot) hints.roots.set(node.host, node);
    else hints.frames.set(node, kind);
  }
}

/** @param {Element} element */
const shadowOf = (element) => unhidden(element).shadowRoot ?? hints.roots.get(element);

/** @param {Node} parent @returns {Node[]} */
function childrenOf(parent) {
  if (parent instanceof HTMLSlotElement) {
    const assigned = parent.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  const shadow = parent instanceof Element && shadowOf(parent);
  if (shadow) watchShadow(shadow);
  for (let child = unhidden((shadow || parent).firstChild); child; child = unhidden(child.nextSibling))
    children.push(child);
  return children;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = unhidden(node.parentNode);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` is null under a closed root.
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element and its ancestors, innermost first. @param {Element | null} element */
function lineage(element) {
  const found = [];
  for (element = unhidden(element); element; element = parentOf(element)) found.push(element);
  return found;
}

/** The document and every shadow root in it. */
function allRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** @param {string} selector */
const queryAll = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

/** @type {(first: Element | null, inner: (root: ShadowRoot) => Element | null) => Element | null} */
function descend(first, inner) {
  for (let element = first; ;) {
    const root = element && shadowOf(element);
    const next = root && inner(root);
    if (!next || next === element) return element;
    element = next;
  }
}

const focusedElement = () => descend(document.activeElement, (root) => root.activeElement);

/** @type {(x: number, y: number) => Element | null} */
const elementAt = (x, y) => descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));

/**
 * Text on one line, without the characters that draw nothing or only an icon.
 * @param {string | null | undefined} text
 */
const tidy = (text) => (text ?? '').replace(UNDRAWN, '').replace(/\s+/g, ' ').trim();
const UNDRAWN = /[[\p{Cc}--\s]\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\ue000-\uf8ff\u{e0000}-\u{e005f}]/gv;

/** @type {(text: string, most: number) => string} */
const clip = (text, most) =>
  text.length > most
    ? `${text
        .slice(0, most)
        .toWellFormed()
        .replace(/\ufffd$/, '')}…`
    : text;
