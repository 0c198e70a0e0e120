// Protection against DOM clobbering: a form has a property for each field, even in an isolated world, so a field
// named "matches" hides that method.

import './polyfills.js';

/** The members that we read of any element. */
// prettier-ignore
const READ_MEMBERS = [
  'checkVisibility', 'childElementCount', 'classList', 'closest', 'contains', 'firstChild', 'firstElementChild', 'getAttribute',
  'getBoundingClientRect', 'hasAttribute', 'isConnected', 'localName', 'matches', 'nextSibling', 'parentElement',
  'parentNode', 'querySelector', 'querySelectorAll', 'shadowRoot', 'textContent',
];
/** @type {WeakMap<Element, Element>} */
const proxyByForm = new WeakMap();
/** @type {WeakMap<Element, Element>} */
const formByProxy = new WeakMap();
const nativeComputedStyle = getComputedStyle;

/**
 * The node, or a proxy with all its members if it is a form whose fields hide some.
 * @type {<T extends Node | null>(node: T) => T}
 */
export function unclobbered(/** @type {any} */ node) {
  if (!(node instanceof HTMLFormElement) || formByProxy.has(node)) return node;
  if (!proxyByForm.has(node) && READ_MEMBERS.some((name) => Object.hasOwn(node, name))) {
    const proxy = new Proxy(Object.create(HTMLFormElement.prototype), {
      get(members, name) {
        const member = Reflect.get(members, name, node);
        return typeof member === 'function' ? member.bind(node) : member;
      },
    });
    proxyByForm.set(node, proxy);
    formByProxy.set(proxy, node);
    globalThis.getComputedStyle = (element, pseudo) => nativeComputedStyle(formByProxy.get(element) ?? element, pseudo);
  }
  return proxyByForm.get(node) ?? node;
}
