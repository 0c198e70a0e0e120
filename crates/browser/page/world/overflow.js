// What makes a page wider than its window.

import { childrenOf } from './nodes.js';

const MAX_ELEMENTS = 10;
const MAX_TEXT_CHARS = 40;

/** Such as `div#offer.wide`. @param {Element} element */
function selectorOf(element) {
  const id = element.getAttribute('id');
  const classes = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
  return element.localName + (id ? `#${CSS.escape(id)}` : '') + classes.join('');
}

/** @param {Text} text */
function boxOfText(text) {
  const range = new Range();
  range.selectNode(text);
  return range.getBoundingClientRect();
}

/**
 * The width that the page is laid out for, and the outermost elements that reach past it.
 * @returns {import('./types.js').Overflow}
 */
export function findOverflow() {
  const { documentElement: root, body } = document;
  const { clientWidth: width, scrollWidth } = document.scrollingElement ?? root;
  const rootBox = root.getBoundingClientRect();
  const isRightToLeft = getComputedStyle(body ?? root).direction === 'rtl';
  /** A page cannot be scrolled to what lies before its start. @param {DOMRect} box */
  const excessOf = (box) => Math.round((isRightToLeft ? rootBox.right - box.left : box.right + scrollX) - width);
  /** @type {import('./types.js').OverflowingElement[]} */
  const elements = [];

  /** @param {Element} element @param {number} excess */
  function add(element, excess) {
    const text = element instanceof HTMLElement ? element.innerText.trim().replace(/\s+/g, ' ') : '';
    elements.push({ element: selectorOf(element), text: text.slice(0, MAX_TEXT_CHARS).toWellFormed(), by: excess });
  }

  /** @param {Element} element */
  function visit(element) {
    const style = getComputedStyle(element);
    if (elements.length >= MAX_ELEMENTS || style.display === 'none' || style.position === 'fixed') return;
    const excess = excessOf(element.getBoundingClientRect());
    if (excess > 0) return add(element, excess);
    // What a box clips or scrolls by itself does not widen the page.
    if (style.overflowX !== 'visible' && element !== root && element !== body) return;
    const children = childrenOf(element);
    const texts = children.filter((child) => child instanceof Text).map((text) => excessOf(boxOfText(text)));
    const widestText = texts.reduce((widest, each) => Math.max(widest, each), 0);
    if (widestText > 0) return add(element, widestText);
    for (const child of children) if (child instanceof Element) visit(child);
  }

  if (scrollWidth > width) visit(root);
  return { width, elements };
}
