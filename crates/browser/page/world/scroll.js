// Scrolling the pane that scrolls.

import { describe } from './names.js';
import { elementById, elementOf, flatText, parentOf, queryAll, selfAndAncestors } from './nodes.js';
import { isVisible } from './visibility.js';

/** @import { BlockOffsets, Scrolled } from './types.js' */

/** @type {(element: Element, horizontal: boolean) => boolean} */
export function scrolls(element, horizontal) {
  const overflowPx = horizontal
    ? element.scrollWidth - element.clientWidth
    : element.scrollHeight - element.clientHeight;
  if (overflowPx < 2) return false;
  const overflow = (/** @type {Element} */ each) => getComputedStyle(each)[horizontal ? 'overflowX' : 'overflowY'];
  if (element === document.scrollingElement) {
    return ![element, document.body].some((each) => each && /hidden|clip/.test(overflow(each)));
  }
  return /auto|scroll/.test(overflow(element));
}

/**
 * The nearest pane around or in an element; with none named, the one that a person would scroll.
 * @type {(node: number | null, horizontal: boolean) => Element | undefined}
 */
export function paneOf(node, horizontal) {
  const area = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
  const largestIn = (/** @type {Element[]} */ elements) =>
    elements.filter((each) => scrolls(each, horizontal) && isVisible(each)).sort((a, b) => area(b) - area(a))[0];
  const page = document.scrollingElement;
  if (node) {
    const around = selfAndAncestors(elementOf(node)).find((each) => scrolls(each, horizontal));
    return around && around !== page ? around : (largestIn([...elementOf(node).querySelectorAll('*')]) ?? around);
  }
  const dialog = queryAll('dialog:modal, [aria-modal=true]').findLast(isVisible);
  const inDialog = dialog && largestIn([dialog, ...dialog.querySelectorAll('*')]);
  const inner = () => largestIn(queryAll('*').filter((each) => each !== page));
  // A page that overflows by a few pixels around a large pane is not what is meant.
  const pageScrolls = page && scrolls(page, horizontal) && (horizontal || page.scrollHeight > innerHeight * 1.2);
  if (inDialog) return inDialog;
  if (pageScrolls) return page;
  return inner() ?? (page && scrolls(page, horizontal) ? page : undefined);
}

/**
 * Scrolls by most of a screen, or to an end. Null if nothing scrolls.
 * @type {(node: number | null, direction: string) => Scrolled | null}
 */
export function scrollPane(node, direction) {
  const horizontal = direction === 'left' || direction === 'right';
  const pane = paneOf(node, horizontal);
  if (!pane) return null;
  const position = horizontal ? 'scrollLeft' : 'scrollTop';
  const screen = horizontal ? pane.clientWidth : pane.clientHeight;
  const step = direction === 'top' || direction === 'bottom' ? pane.scrollHeight : screen * 0.85;
  const before = pane[position];
  const signed = /^(up|top|left)$/.test(direction) ? -step : step;
  pane.scrollBy({ [horizontal ? 'left' : 'top']: signed, behavior: 'instant' });
  return {
    pane: pane === document.scrollingElement ? null : describe(pane),
    moved: Math.round(Math.abs(pane[position] - before)),
  };
}

/**
 * How far a pane, or the page, is scrolled and how far it can be.
 * @type {(node: number | null, horizontal: boolean) => [number, number]}
 */
export function scrollPosition(node, horizontal) {
  const pane = node ? elementOf(node) : (document.scrollingElement ?? document.documentElement);
  const [at, max] = horizontal
    ? [pane.scrollLeft, pane.scrollWidth - pane.clientWidth]
    : [pane.scrollTop, pane.scrollHeight - pane.clientHeight];
  return [Math.round(Math.abs(at)), Math.round(max)];
}

/** Whether a row stands in for one that is still loading. @param {Element} row */
export function isPlaceholder(row) {
  const hasPicture = !!row.querySelector('img');
  return !!row.closest('[aria-busy=true]') || (/^[\s.…]*(loading[\s.…]*)?$/i.test(flatText(row)) && !hasPicture);
}

/**
 * Where blocks lie in the pane around an element, or in the page.
 * @type {(node: number | null, blocks: number[]) => BlockOffsets}
 */
export function blockOffsets(node, blocks) {
  const page = document.scrollingElement ?? document.documentElement;
  const pane = (node && paneOf(node, false)) || page;
  const top = pane === page ? 0 : pane.getBoundingClientRect().top;
  /** @type {Map<Element | null, boolean>} */
  const scrollsAlong = new Map();
  scrollsAlong.set(null, false).set(pane, true);
  /** @type {(element: Element | null) => boolean} */
  const scrollsWithPane = (element) => {
    if (element && !scrollsAlong.has(element)) {
      const { position } = getComputedStyle(element);
      // Some lists draw all their rows in one box that sticks.
      const sticks = position === 'sticky' && element.clientHeight < pane.clientHeight / 2;
      scrollsAlong.set(element, position !== 'fixed' && !sticks && scrollsWithPane(parentOf(element)));
    }
    return !!scrollsAlong.get(element);
  };
  let lowest = { bottom: -Infinity, height: 0, element: pane };
  const offsets = blocks.map((id) => {
    const element = elementById.get(id)?.deref();
    if (!element || element === pane || !scrollsWithPane(element)) return null;
    const box = element.getBoundingClientRect();
    if (box.top < top + pane.clientHeight && box.bottom > lowest.bottom) {
      lowest = { bottom: box.bottom, height: box.height, element };
    }
    return box.height ? box.top - top + pane.scrollTop : null;
  });
  const reachesBottom = lowest.bottom + 2 * lowest.height >= top + pane.clientHeight;
  return { offsets, filled: reachesBottom && !isPlaceholder(lowest.element) };
}

/** The sizes of the viewport and the page, and where one is in the other. */
export function metrics() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    viewport: { width: innerWidth, height: innerHeight },
    page: { width: Math.max(page.scrollWidth, innerWidth), height: Math.max(page.scrollHeight, innerHeight) },
    scroll: { x: scrollX, y: scrollY },
    scale: devicePixelRatio,
  };
}
