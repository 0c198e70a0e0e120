// Whether elements and text are visible.

import { imageOf } from './image-maps.js';
import { childrenOf, hints, parentOf, selfAndAncestors } from './nodes.js';
import { cleanText, wordSet } from './text.js';

export const ROOT_TAGS = new Set(['html', 'body']);
/** A field with its wrappers, prefix and suffix has at most this many elements, and is at least this many pixels wide. */
const MAX_FIELD_PARTS = 12;
const MIN_FIELD_WIDTH = 60;
const NOT_FOR_TEXT =
  '[type=checkbox], [type=radio], [type=file], [type=range], [type=submit], [tabindex="-1"], [aria-hidden=true]';

/**
 * How a style keeps an element from view although it is laid out. What is `erased` takes all its content with it.
 * Positioned content can escape from what is `clipped` to nothing or lies `offscreen`.
 * @typedef {'erased' | 'clipped' | 'offscreen'} Concealment
 */

/** @type {(element: Element, style: CSSStyleDeclaration) => Concealment | null} */
function concealmentOf(element, style) {
  if (Number(style.opacity) < 0.03) return 'erased';
  const { position, display } = style;
  // Most elements are plain inline ones, which neither clip nor transform, and each property costs a microsecond.
  if (position === 'static' && display === 'inline') return null;
  const clips = display !== 'inline' && style.overflow !== 'visible';
  const transformed = style.transform !== 'none';
  if (position === 'static' && !clips && !transformed) return null;
  if (display === 'contents' || ROOT_TAGS.has(element.localName)) return null;
  if (transformed && /^matrix\(0, 0, 0, 0/.test(style.transform)) return 'erased';
  if (/^rect\(([01]px,? ?){4}\)/.test(style.clip) || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) {
    return 'erased';
  }
  const box = element.getBoundingClientRect();
  if (clips && box.width <= 1 && style.overflowX !== 'visible') return 'clipped';
  if (clips && box.height <= 1 && style.overflowY !== 'visible') return 'clipped';
  if (!box.width && !box.height) return null;
  if (position === 'fixed' && (box.left >= document.documentElement.clientWidth - 1 || box.top >= innerHeight)) {
    return 'offscreen';
  }
  if (box.right > 0 && box.bottom > 0) return null;
  // What overflows a box is drawn too, as the slides of a carousel are.
  const right = clips ? box.right : Math.max(box.right, box.left + element.scrollWidth - 1);
  const bottom = clips ? box.bottom : Math.max(box.bottom, box.top + element.scrollHeight - 1);
  if (right > 0 && bottom > 0) return null;
  return position === 'fixed' || isBeforeOrigin(element, right, bottom) ? 'offscreen' : null;
}

/**
 * Whether a style keeps an element from view, although it is laid out. See `popupsIn` for its content.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
export const isHiddenByStyle = (element, style) => concealmentOf(element, style) !== null;

/** The properties that make a box the containing block of fixed content, when they are not `none`. */
const CONTAINING_PROPERTIES = ['transform', 'translate', 'scale', 'rotate', 'perspective', 'filter', 'backdrop-filter'];

/**
 * Whether an element is the containing block of content with this position.
 * https://drafts.csswg.org/css-position/#def-cb
 * @type {(element: Element, position: string) => boolean}
 */
function isContainingBlock(element, position) {
  const style = getComputedStyle(element);
  if (style.display === 'contents') return false;
  if (position === 'absolute' && style.position !== 'static') return true;
  if (/layout|paint|strict|content/.test(style.contain) || /transform|filter/.test(style.willChange)) return true;
  return CONTAINING_PROPERTIES.some((name) => !['none', ''].includes(style.getPropertyValue(name)));
}

/**
 * Whether an element is drawn in spite of a concealed ancestor. Overflow clips only what the ancestor is a containing
 * block of, and nothing hides the top layer. https://drafts.csswg.org/css-overflow/#overflow-properties
 * @type {(element: Element, ancestor: Element, concealment: Concealment) => boolean}
 */
function escapes(element, ancestor, concealment) {
  const { position } = getComputedStyle(element);
  if (position !== 'absolute' && position !== 'fixed') return false;
  if (element.matches(':modal') || (element.hasAttribute('popover') && element.matches(':popover-open'))) return true;
  if (concealment === 'erased') return false;
  if (concealment === 'offscreen') {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return right > 0 && bottom > 0 && left < document.documentElement.clientWidth - 1 && top < innerHeight;
  }
  const path = selfAndAncestors(element);
  return !path.slice(1, path.indexOf(ancestor) + 1).some((each) => isContainingBlock(each, position));
}

/**
 * The outermost elements that are drawn although they lie in one that a style hides.
 * @type {(hidden: Element, style: CSSStyleDeclaration) => Element[]}
 */
export function popupsIn(hidden, style) {
  const concealment = concealmentOf(hidden, style);
  if (!concealment) return [];
  if (concealment === 'erased') {
    return [...hidden.querySelectorAll('dialog, [popover]')].filter((each) => escapes(each, hidden, concealment));
  }
  const popups = [];
  const pending = childrenOf(hidden).reverse();
  for (let node; (node = pending.pop());) {
    if (!(node instanceof Element) || getComputedStyle(node).display === 'none') continue;
    if (!escapes(node, hidden, concealment)) for (const child of childrenOf(node).reverse()) pending.push(child);
    else if (isVisible(node)) popups.push(node);
  }
  return popups;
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

/**
 * The one text field in a transparent element, if the page draws something in its place: the boxes of a code, or a
 * label that fills the field until that has the focus.
 * @type {(element: Element, style: CSSStyleDeclaration) => Element | undefined}
 */
export function transparentFieldIn(element, style) {
  if (style.opacity !== '0' || style.visibility !== 'visible') return undefined;
  if (element.matches('input[autocomplete=one-time-code]')) return element;
  if (style.pointerEvents === 'none') return undefined;
  const parts = [element];
  for (const part of parts) {
    const children = part.localName === 'textarea' ? [] : childrenOf(part);
    if (parts.length > MAX_FIELD_PARTS || children.some((child) => child instanceof Text && child.data.trim()))
      return undefined;
    parts.push(...children.filter((child) => child instanceof Element));
  }
  const [field, other] = parts.filter((part) => part.matches('input:not([type=hidden]), textarea, select, button'));
  const isForText = field?.matches('input, textarea') && !field.matches(NOT_FOR_TEXT);
  if (!isForText || other || Number(style.zIndex) < 0) return undefined;
  const box = field.getBoundingClientRect();
  const liesAtField = (/** @type {Node} */ node) => {
    if (!(node instanceof Element) || node === element || !isVisible(node)) return false;
    if (node.matches('input, textarea') || node.querySelector('input, textarea')) return false;
    const { left, top, right, bottom } = node.getBoundingClientRect();
    return (
      left < box.right && right > box.left && top < box.bottom && bottom > box.top && bottom - top < 3 * box.height
    );
  };
  const parent = parentOf(element) ?? element;
  // A trap for robots is taken out of the flow too, but fills nothing.
  const isLaidOver = style.position !== 'absolute' || box.height > parent.clientHeight / 2;
  return isLaidOver && box.width >= MIN_FIELD_WIDTH && childrenOf(parent).some(liesAtField) ? field : undefined;
}

/**
 * The box that a page draws for a native checkbox or radio button which it hides and does not label.
 * @param {Element} input
 */
export function toggleBoxOf(input) {
  if (!input.matches('input:is([type=checkbox], [type=radio]):not([aria-hidden=true])')) return null;
  const box = selfAndAncestors(input)
    .slice(1, 4)
    .find((each) => hasArea(each) && isVisible(each));
  if (!box || ROOT_TAGS.has(box.localName) || box.querySelectorAll('input, button, a').length > 1) return null;
  const reacts = (/** @type {Element} */ each) =>
    getComputedStyle(each).cursor === 'pointer' || hints.listening.has(each) || each.hasAttribute('onclick');
  return selfAndAncestors(box).slice(0, 3).some(reacts) ? /** @type {HTMLElement} */ (box) : null;
}

/**
 * Whether a box that ends here is further up or left than any scrolling reaches.
 * @type {(element: Element, right: number, bottom: number) => boolean}
 */
function isBeforeOrigin(element, right, bottom) {
  let left = 0;
  let top = 0;
  for (const ancestor of selfAndAncestors(parentOf(element))) {
    const { direction, flexDirection } = getComputedStyle(ancestor);
    left += direction === 'rtl' ? ancestor.scrollWidth - ancestor.clientWidth : ancestor.scrollLeft;
    top += flexDirection === 'column-reverse' ? ancestor.scrollHeight - ancestor.clientHeight : ancestor.scrollTop;
  }
  return right + left <= 0 || bottom + top <= 0;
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
  if (color !== backgroundOf(element, backgrounds, style)) return true;
  return style.textShadow !== 'none' || mayLieOnOtherPaint(element);
}

/**
 * The background colour of an element, or of the nearest ancestor that has one. '' where that is not known.
 * @type {(element: Element | null, known: Map<Element, string>, style?: CSSStyleDeclaration) => string}
 */
function backgroundOf(element, known, style) {
  if (!element) return getComputedStyle(document.documentElement).colorScheme === 'normal' ? 'rgb(255, 255, 255)' : '';
  let color = known.get(element);
  if (color === undefined) {
    color = (style ?? getComputedStyle(element)).backgroundColor;
    if (isTransparent(color)) color = backgroundOf(parentOf(element), known);
    known.set(element, color);
  }
  return color;
}

/** Whether a picture or another layer may lie between an element and that colour. @param {Element} element */
function mayLieOnOtherPaint(element) {
  for (const each of selfAndAncestors(element)) {
    const { backgroundImage, position, display, backgroundColor } = getComputedStyle(each);
    if (backgroundImage !== 'none' || position !== 'static' || display === 'grid') return true;
    if (!isTransparent(backgroundColor)) break;
  }
  return false;
}

/** Whether a person could see the element, after scrolling to it. @param {Element} element */
export function isVisible(element) {
  const path = selfAndAncestors(imageOf(element) ?? element);
  if (getComputedStyle(path[0]).visibility !== 'visible') return false;
  const boxed = path.find((each) => getComputedStyle(each).display !== 'contents');
  if (!boxed?.checkVisibility()) return false;
  return path.every((ancestor, depth) => {
    const concealment = concealmentOf(ancestor, getComputedStyle(ancestor));
    return !concealment || path.slice(0, depth).some((each) => escapes(each, ancestor, concealment));
  });
}

/** @param {Element} element */
export function hasArea(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1;
}

/** @param {Element} element */
export const isDrawn = (element) => hasArea(element) && isVisible(element);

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
    if (depth && node.matches('svg[aria-label], [role=img][aria-label]')) return ` ${node.ariaLabel} `;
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
  // One that is kept from screen readers too only carries a scripted widget's value into a form.
  if (element.matches('[aria-hidden=true][tabindex="-1"]:not([type=file])')) return false;
  return element.matches('select, [type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]');
}
export const UNRENDERED_TAGS = wordSet('script style template head noscript defs title desc metadata datalist');
