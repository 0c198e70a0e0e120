// Meaning that a page conveys by layout and styles, and not by markup.

import { isNotBlank } from './lines.js';
import { scriptMarkers } from './maths.js';
import { childrenOf, elementAt, selfAndAncestors } from './nodes.js';
import { isOverlay } from './overlays.js';
import { isVisible } from './visibility.js';

/**
 * An element's children in the order in which they are drawn.
 * @type {(element: Element, style: CSSStyleDeclaration) => Node[]}
 */
export function childrenInVisualOrder(element, style) {
  const children = childrenOf(element);
  if (children.length < 2 || !style.display.endsWith('flex')) return children;
  const order = (/** @type {Node} */ child) => (child instanceof Element ? +getComputedStyle(child).order : 0);
  const ordered = children.map((child) => ({ child, order: order(child) })).sort((a, b) => a.order - b.order);
  if (style.flexDirection.endsWith('reverse')) ordered.reverse();
  return ordered.map(({ child }) => child);
}

/**
 * The cells of a table that is made of plain boxes, row by row: a grid, or one of several similar flex rows.
 * @type {(element: Element, style: CSSStyleDeclaration) => Element[][] | null}
 */
export function boxRows(element, style) {
  const count = element.childElementCount;
  const display = count < 2 ? '' : style.display;
  if (display !== 'grid' && (display !== 'flex' || style.flexDirection !== 'row')) return null;
  if (
    element.matches('ul, ol, nav, form, label') ||
    childrenOf(element).some((child) => child instanceof Text && isNotBlank(child.data))
  ) {
    return null;
  }
  const siblings = [element.previousElementSibling, element.nextElementSibling];
  const repeated = siblings.some(
    (sibling) => sibling?.localName === element.localName && sibling.childElementCount === count,
  );
  if (!repeated && display !== 'grid') return null;
  /** @type {Element[][]} */
  const rows = [];
  let bottom = -Infinity;
  for (const cell of childrenOf(element).filter((child) => child instanceof Element)) {
    const box = cell.getBoundingClientRect();
    if (box.height > 64 || cell.matches('iframe, h1, h2, h3')) return null;
    if (!cell.checkVisibility()) continue;
    if (
      box.top > bottom - 1 &&
      (display === 'grid' || box.height > 0 || !rows.length) &&
      !(bottom === box.top && display !== 'grid')
    ) {
      rows.push([]);
    }
    rows.at(-1)?.push(cell);
    bottom = Math.max(bottom, box.bottom);
  }
  return rows[0]?.length > 1 && rows[0].length <= 16 && (repeated ? rows.length === 1 : rows.length > 1) ? rows : null;
}

/** The cells of earlier rows that reach down to a cell's left. @param {HTMLTableCellElement} cell */
export function cellsFromAbove(cell) {
  const row = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  const from = cell.previousElementSibling?.getBoundingClientRect().right ?? -Infinity;
  const to = cell.getBoundingClientRect().left;
  const spanning = [];
  let above = row.previousElementSibling;
  for (let up = 1; above instanceof HTMLTableRowElement && up < 30; up++, above = above.previousElementSibling) {
    spanning.push(...[...above.cells].filter((each) => each.rowSpan > up));
  }
  const left = (/** @type {Element} */ each) => each.getBoundingClientRect().left;
  return spanning.filter((each) => left(each) >= from - 1 && left(each) < to).sort((a, b) => left(a) - left(b));
}

/**
 * The number that a list draws before an item, if it does.
 * @type {(item: Element, style: CSSStyleDeclaration) => string}
 */
export function itemNumber(item, style) {
  const list = item.parentElement;
  if (!(list instanceof HTMLOListElement) || style.display !== 'list-item' || style.listStyleType !== 'decimal') {
    return '';
  }
  const previous = item.previousElementSibling && itemNumbers.get(item.previousElementSibling);
  const first = list.reversed && !list.hasAttribute('start') ? list.childElementCount : list.start;
  const next = typeof previous === 'number' ? previous + (list.reversed ? -1 : 1) : first;
  itemNumbers.set(item, Number(item.getAttribute('value') ?? next));
  return `${itemNumbers.get(item)}. `;
}
/** @type {WeakMap<Element, number>} */
const itemNumbers = new WeakMap();

/** @type {(element: Element, side: '::before' | '::after') => string} */
export function generatedText(element, side) {
  const { content, display, opacity, visibility, position, fontSize } = getComputedStyle(element, side);
  const drawn =
    display !== 'none' && opacity !== '0' && visibility === 'visible' && position === 'static' && fontSize !== '0px';
  return (drawn && /^"(.*[\p{L}\p{Sc}].*)"$/u.exec(content)?.[1]) || '';
}

/**
 * What to write around an element's text so that it keeps its meaning.
 * @type {(element: Element, style: CSSStyleDeclaration) => string[]}
 */
export function textMarkers(element, style) {
  return scriptMarkers(element) ?? (style.textDecorationLine.includes('line-through') ? ['~~', '~~'] : ['', '']);
}

/** A panel over a backdrop that covers the window is a modal dialog, whatever its role. @param {Element} element */
export function isModalPanel(element) {
  const fills = (/** @type {Element | null} */ each) => {
    const box = each && getComputedStyle(each).position === 'fixed' && each.getBoundingClientRect();
    return (
      !!box &&
      box.width > innerWidth * 0.95 &&
      box.height > innerHeight * 0.95 &&
      getComputedStyle(each).pointerEvents !== 'none'
    );
  };
  const bare = (/** @type {Element | null} */ each) =>
    fills(each) && !each?.firstElementChild && isVisible(/** @type {Element} */ (each));
  const backdrop = fills(element) || bare(element.previousElementSibling) || bare(element.nextElementSibling);
  const { left, top, width, height } = element.getBoundingClientRect();
  const onTop = backdrop && selfAndAncestors(elementAt(left + width / 2, top + height / 2)).includes(element);
  return onTop && !element.querySelector('dialog, [role$=dialog]') && isOverlay(element);
}

/** Whether an SVG is a picture whose meaning lies in its shapes, not an icon. @param {Element} element */
export function isDrawing(element) {
  if (!(element instanceof SVGSVGElement) || element.clientWidth < 100 || element.clientHeight < 100) return false;
  return element.querySelectorAll('path, rect, circle, line, polygon, polyline, text').length > 2;
}
