// Ids for elements, and the flat tree: what the browser draws, through shadow roots and slots.

import { unclobbered } from './clobbering.js';
import { observeShadowRoot } from './mutations.js';

/** @type {WeakMap<Element, number>} */
export const idByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
export const elementById = new Map();
/** @type {FinalizationRegistry<number>} */
const finalizer = new FinalizationRegistry((id) => elementById.delete(id));
let lastId = 0;

/** What only CDP can see: closed shadow roots, listeners, and which frame an element holds. */
export const hints = {
  /** @type {WeakMap<Element, ShadowRoot>} */
  roots: new WeakMap(),
  /** @type {WeakSet<Node>} */
  listening: new WeakSet(),
  /** The nodes that listen for `cut`. @type {Set<WeakRef<Node>>} */
  cutting: new Set(),
  /** @type {WeakMap<Node, string>} */
  frames: new WeakMap(),
};

/** The number by which Rust refers to an element. @param {Element} element */
export function idOf(element) {
  let id = idByElement.get(element);
  if (!id) {
    id = ++lastId;
    idByElement.set(element, id);
    elementById.set(id, new WeakRef(element));
    finalizer.register(element, id);
  }
  return id;
}

/** The element with this id. Throws if it has left the document. @param {number} id */
export function elementOf(id) {
  const element = unclobbered(elementById.get(id)?.deref() ?? null);
  if (!element?.isConnected) throw new Error('webrain: gone');
  return /** @type {HTMLElement} */ (element);
}

/**
 * Stores what CDP has found out about nodes. `kind` is 'listening', 'cutting', 'root' or the id of the frame that they hold.
 * @type {(kind: string, ...nodes: Node[]) => void}
 */
export function addHints(kind, ...nodes) {
  for (const node of nodes) {
    if (kind === 'listening') hints.listening.add(node);
    else if (kind === 'cutting') hints.cutting.add(new WeakRef(node));
    else if (node instanceof ShadowRoot) hints.roots.set(node.host, node);
    else hints.frames.set(node, kind);
  }
}

/** @param {Element} element */
export const shadowOf = (element) => unclobbered(element).shadowRoot ?? hints.roots.get(element);

/** @param {Node} parent @returns {Node[]} */
export function childrenOf(parent) {
  if (parent instanceof HTMLSlotElement) {
    const assigned = parent.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  const shadow = parent instanceof Element && shadowOf(parent);
  if (shadow) observeShadowRoot(shadow);
  for (let child = unclobbered((shadow || parent).firstChild); child; child = unclobbered(child.nextSibling)) {
    children.push(child);
  }
  return children;
}

/** A node's `textContent` in the flat tree. @param {Node} node @returns {string} */
export function flatText(node) {
  const mayHaveSlots = node instanceof Element && (node.getRootNode() !== document || shadowOf(node));
  if (mayHaveSlots) return childrenOf(node).map(flatText).join('');
  return node instanceof Comment ? '' : (node.textContent ?? '');
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = unclobbered(node.parentNode);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` is null under a closed root.
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element and its ancestors, innermost first. @param {Element | null} element */
export function selfAndAncestors(element) {
  const found = [];
  for (element = unclobbered(element); element; element = parentOf(element)) found.push(element);
  return found;
}

/** The document and every shadow root in it. */
export function allRoots() {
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
export const queryAll = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

/** @type {(first: Element | null, inner: (root: ShadowRoot) => Element | null) => Element | null} */
function deepest(first, inner) {
  for (let element = first; ;) {
    const root = element && shadowOf(element);
    const next = root && inner(root);
    if (!next || next === element) return element;
    element = next;
  }
}

export const focusedElement = () => deepest(document.activeElement, (root) => root.activeElement);

/** @type {(x: number, y: number) => Element | null} */
export const elementAt = (x, y) => deepest(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
