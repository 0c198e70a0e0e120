// A form has a property for each field, even in our world, so a field named "matches" hides that method.

/** The members that we read of any element. */
// prettier-ignore
const READ_MEMBERS = [
  'checkVisibility', 'childElementCount', 'closest', 'contains', 'firstChild', 'firstElementChild', 'getAttribute',
  'getBoundingClientRect', 'hasAttribute', 'isConnected', 'localName', 'matches', 'nextSibling', 'parentElement',
  'parentNode', 'querySelector', 'querySelectorAll', 'shadowRoot', 'textContent',
];
/** From each such form to its stand-in, and back. @type {WeakMap<Element, Element>[]} */
const [standIns, stoodFor] = [new WeakMap(), new WeakMap()];
const styleOf = getComputedStyle;

/**
 * The node, or a stand-in with all its members if it is a form whose fields hide some.
 * @type {<T extends Node | null>(node: T) => T}
 */
function unhidden(/** @type {any} */ node) {
  if (!(node instanceof HTMLFormElement) || stoodFor.has(node)) return node;
  if (!standIns.has(node) && READ_MEMBERS.some((name) => Object.hasOwn(node, name))) {
    const standIn = new Proxy(Object.create(HTMLFormElement.prototype), {
      get(members, name) {
        const member = Reflect.get(members, name, node);
        return typeof member === 'function' ? member.bind(node) : member;
      },
    });
    standIns.set(node, standIn);
    stoodFor.set(standIn, node);
    globalThis.getComputedStyle = (element, pseudo) => styleOf(stoodFor.get(element) ?? element, pseudo);
  }
  return standIns.get(node) ?? node;
}
