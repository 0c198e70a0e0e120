// Obscura's DOM is written in JavaScript, and most of its element classes are one and the same. Our scripts get these
// names in place of its globals, which the page keeps as they are.

/* exported standardInterfaces */

function standardInterfaces() {
  const TAGS = {
    HTMLAnchorElement: 'a',
    HTMLAreaElement: 'area',
    HTMLBRElement: 'br',
    HTMLButtonElement: 'button',
    HTMLDetailsElement: 'details',
    HTMLDialogElement: 'dialog',
    HTMLFrameElement: 'frame',
    HTMLIFrameElement: 'iframe',
    HTMLInputElement: 'input',
    HTMLLabelElement: 'label',
    HTMLOListElement: 'ol',
    HTMLOptionElement: 'option',
    HTMLSelectElement: 'select',
    HTMLSlotElement: 'slot',
    HTMLTableCellElement: 'td th',
    HTMLTableRowElement: 'tr',
    HTMLTemplateElement: 'template',
    HTMLTitleElement: 'title',
  };
  const MAY_BE_MISSING = ['CSSStyleRule', 'CSSTransition', 'KeyframeEffect', 'SVGGeometryElement'];

  /** @type {Record<string, unknown>} */
  const interfaces = {};
  for (const [name, list] of Object.entries(TAGS)) {
    const tags = list.split(' ');
    const hasInstance = (/** @type {unknown} */ node) => node instanceof Element && tags.includes(node.localName);
    interfaces[name] = { [Symbol.hasInstance]: hasInstance };
  }
  for (const name of MAY_BE_MISSING) interfaces[name] = Reflect.get(globalThis, name) ?? class {};

  // Asked for a pseudo-element, it gives the style of the element itself.
  const noPseudoElement = document.createElement('span').style;
  noPseudoElement.content = 'none';
  /** @type {typeof getComputedStyle} */
  const computedStyle = (element, pseudo) => (pseudo ? noPseudoElement : getComputedStyle(element));
  return { ...interfaces, getComputedStyle: computedStyle };
}
