// Whether elements and text are visible.

import { childrenOf, parentOf, selfAndAncestors } from './nodes.js';
import { cleanText, wordSet } from './text.js';

export const ROOT_TAGS = new Set(['html', 'body']);

/**
 * Whether a style keeps an element and all that is in it from view, although it is laid out.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
export function isHiddenByStyle(element, style) {
  if (Number(style.opacity) < 0.03) return true;
  const { position, display } = style;
  // Most elements are plain inline ones, which neither clip nor transform, and each property costs a microsecond.
  if (position === 'static' && display === 'inline') return false;
  const clips = style.overflow !== 'visible' && display !== 'inline';
  const transformed = style.transform !== 'none';
  if (position === 'static' && !clips && !transformed) return false;
  if (display === 'contents' || ROOT_TAGS.has(element.localName)) return false;
  const box = element.getBoundingClientRect();
  if (clips && (box.width <= 1 || box.height <= 1) && !hasFixedChild(element)) return true;
  if (transformed && /^matrix\(0, 0, 0, 0/.test(style.transform)) return true;
  if (/^rect\(([01]px,? ?){4}\)/.test(style.clip) || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return true;
  if (!box.width && !box.height) return false;
  if (position === 'fixed') {
    return (
      box.right <= 0 ||
      box.bottom <= 0 ||
      box.left >= document.documentElement.clientWidth - 1 ||
      box.top >= innerHeight
    );
  }
  return (box.right <= 0 || box.bottom <= 0) && isBeforeOrigin(element, box);
}

/**
 * The handle that a page draws for a range input which it keeps, clipped to nothing, for keys and screen readers.
 * @param {Element} input
 */
export function handleOf(input) {
  if (!(input instanceof HTMLInputElement) || input.type !== 'range') return null;
  const clipped = selfAndAncestors(input)
    .slice(0, 2)
    .find((each) => getComputedStyle(each).position === 'absolute' && isHiddenByStyle(each, getComputedStyle(each)));
  const handle = clipped && parentOf(clipped);
  return handle && isVisible(handle) && hasArea(handle) ? /** @type {HTMLElement} */ (handle) : null;
}

/**
 * What a page draws for a drop-down whose input it keeps in a transparent holder until that has the focus.
 * @param {Element} input
 */
export function dropDownOf(input) {
  const holder = input.matches('input[role=combobox]:only-of-type') && parentOf(input);
  if (!holder || getComputedStyle(holder).opacity !== '0' || !hasArea(input)) return null;
  const shown = holder.nextElementSibling ?? holder.previousElementSibling;
  const fits = holder.getBoundingClientRect().height < 2 * input.getBoundingClientRect().height;
  return fits && shown && isVisible(shown) && hasArea(shown) ? /** @type {HTMLElement} */ (parentOf(holder)) : null;
}

/** A fixed child escapes its parent's clipping. @param {Element} element */
const hasFixedChild = (element) =>
  childrenOf(element).some((child) => child instanceof Element && getComputedStyle(child).position === 'fixed');

/**
 * Whether a box is further up or left than any scrolling reaches.
 * @type {(element: Element, box: DOMRect) => boolean}
 */
function isBeforeOrigin(element, box) {
  let left = 0;
  let top = 0;
  for (const ancestor of selfAndAncestors(parentOf(element))) {
    const { direction, flexDirection } = getComputedStyle(ancestor);
    left += direction === 'rtl' ? ancestor.scrollWidth - ancestor.clientWidth : ancestor.scrollLeft;
    top += flexDirection === 'column-reverse' ? ancestor.scrollHeight - ancestor.clientHeight : ancestor.scrollTop;
  }
  return box.right + left <= 0 || box.bottom + top <= 0;
}

/** @param {string} color */
const isTransparent = (color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

/**
 * Whether text directly in an element can be read.
 * @type {(element: Element, style: CSSStyleDeclaration, backgrounds: Map<Element, string>) => boolean}
 */
export function showsText(element, style, backgrounds) {
  if (style.visibility !== 'visible' || parseFloat(style.fontSize) < 2) return false;
  if (parseFloat(style.textIndent) < -500) return false;
  const { color } = style;
  if (element instanceof SVGElement) return true;
  if (isTransparent(color)) {
    return selfAndAncestors(element).some((each) => getComputedStyle(each).backgroundClip === 'text');
  }
  return color !== backgroundOf(element, backgrounds, style) || style.textShadow !== 'none';
}

/**
 * The plain colour behind an element, or '' where a picture or another layer may be there.
 * @type {(element: Element | null, known: Map<Element, string>, style?: CSSStyleDeclaration) => string}
 */
function backgroundOf(element, known, style) {
  if (!element) return getComputedStyle(document.documentElement).colorScheme === 'normal' ? 'rgb(255, 255, 255)' : '';
  let color = known.get(element);
  if (color === undefined) {
    style ??= getComputedStyle(element);
    color = style.backgroundColor;
    if (style.backgroundImage !== 'none' || style.position !== 'static' || style.display === 'grid') color = '';
    else if (isTransparent(color)) color = backgroundOf(parentOf(element), known);
    known.set(element, color);
  }
  return color;
}

/** Whether a person could see the element, after scrolling to it. @param {Element} element */
export function isVisible(element) {
  if (getComputedStyle(element).visibility !== 'visible') return false;
  const boxed = selfAndAncestors(element).find((each) => getComputedStyle(each).display !== 'contents');
  if (!boxed?.checkVisibility()) return false;
  return !selfAndAncestors(element).some((each) => isHiddenByStyle(each, getComputedStyle(each)));
}

/** @param {Element} element */
export function hasArea(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1;
}

/**
 * The text of an element as it is drawn, with the alternative text of its pictures. Text that is kept for screen readers
 * counts only where nothing else is drawn, as in an icon's button.
 * @param {Element} element
 */
export function visibleText(element) {
  /** @type {(node: Node, depth: number, withScreenReaderText: boolean) => string} */
  const read = (node, depth, withScreenReaderText) => {
    if (node instanceof Text) return node.data;
    if (
      !(node instanceof Element) ||
      depth > 40 ||
      /^(select|textarea|script|style|noscript|template)$/.test(node.localName)
    ) {
      return '';
    }
    const style = getComputedStyle(node);
    const blank =
      style.display === 'none' || style.opacity === '0' || (style.fontSize === '0px' && !node.firstElementChild);
    const unseen = () => isHiddenByStyle(node, style) || style.visibility !== 'visible' || isTransparent(style.color);
    if (depth && (blank || (!withScreenReaderText && unseen()))) return '';
    if (node instanceof HTMLImageElement) return ` ${node.alt} `;
    const text = childrenOf(node).map((child) => read(child, depth + 1, withScreenReaderText));
    return style.display === 'inline' && node.localName !== 'br' ? text.join('') : ` ${text.join('')} `;
  };
  return cleanText(read(element, 0, false)) || cleanText(read(element, 0, true));
}

/**
 * A transparent native control that lies over or under what the page draws in its place.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
export function isTransparentNativeControl(element, style) {
  if (style.opacity !== '0' || !hasArea(element) || element.getBoundingClientRect().right < 0) return false;
  return element.matches('select, [type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]');
}
export const UNRENDERED_TAGS = wordSet('script style template head noscript defs title desc metadata datalist');
