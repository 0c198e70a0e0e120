// Elements with no role that react to the pointer.

import { childrenOf, hints, parentOf } from './nodes.js';
import { classOf } from './roles.js';
import { ROOT_TAGS } from './visibility.js';

/** @import { Context } from './lines.js' */

/** @type {(element: Element, pointer: boolean, context: Context) => boolean} */
export function looksClickable(element, pointer, context) {
  if (ROOT_TAGS.has(element.localName)) return false;
  // Some grids repeat the handles that resize their columns in every row.
  const isEmptyInRow =
    pointer && context.flat && !element.firstChild && !element.parentElement?.querySelector('[role=columnheader]');
  if (isEmptyInRow && getComputedStyle(element).cursor.endsWith('-resize')) return false;
  if (context.delegate) {
    if (element.matches('li, tr') || parentOf(element) === context.delegate) {
      return !element.matches('thead, tbody, tfoot');
    }
  }
  if ((pointer && !context.pointer) || hints.listening.has(element)) return true;
  return element.matches('[onclick], [draggable=true], [class*=sortable-handle]');
}

/** Whether a listener on a list is meant for its items. @param {Element} element */
export function delegatesClicks(element) {
  if (!hints.listening.has(element)) return false;
  if (element.matches('ul, ol, table, tbody')) return true;
  const children = childrenOf(element).filter((child) => child instanceof Element);
  const alike = (/** @type {Element} */ child) =>
    child.localName === children[0].localName && classOf(child) === classOf(children[0]);
  const simple =
    classOf(children[0] ?? element) !== '' ||
    children.every((child) => !child.firstElementChild && getComputedStyle(child).display === 'block');
  return children.length > 2 && simple && children.every(alike);
}

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
export const isDraggable = (element, style) =>
  /^(move|grab)$/.test(style.cursor) ||
  element.matches('[draggable=true], [class*=draggable], [class*=sortable-handle]');
