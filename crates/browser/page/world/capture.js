// Capturing a whole page one screen at a time, while scrolling through it.

import { childrenOf, hints, queryAll, selfAndAncestors } from './nodes.js';
import { paneOf, scrolls } from './scroll.js';
import { cleanText } from './text.js';
import { ROOT_TAGS, isHiddenByStyle, showsText } from './visibility.js';

/** @import { Point, ScreenPosition } from './types.js' */

/** How long the pictures on one screen may take to load, in ms. */
const IMAGE_TIMEOUT_MS = 3000;

const capture = {
  /** What scrolls. @type {Element | null} */
  pane: null,
  /** What to put back when it ends. @type {(() => void)[]} */
  undo: [],
};

/** @type {(element: Element, styles: Record<string, string>) => void} */
function restyle(element, styles) {
  const { style } = /** @type {HTMLElement} */ (element);
  for (const [name, value] of Object.entries(styles)) {
    const before = style.getPropertyValue(name);
    const priority = style.getPropertyPriority(name);
    if (before === value) continue;
    capture.undo.push(() => style.setProperty(name, before, priority));
    style.setProperty(name, value, 'important');
  }
}

/** Picks what to scroll: the page or, in an app whose window stands still, its main pane. */
export function startCapture() {
  finishCapture();
  const page = document.scrollingElement ?? document.documentElement;
  const inner = paneOf(null, false);
  const isMain = inner && inner.clientWidth * inner.clientHeight > innerWidth * innerHeight * 0.3;
  const pane = isMain ? inner : page;
  capture.pane = pane;
  const { scrollLeft: left, scrollTop: top } = pane;
  capture.undo.push(() => pane.scrollTo({ left, top, behavior: 'instant' }));
  restyle(pane, { 'scroll-snap-type': 'none' });
}

export function finishCapture() {
  for (const undo of capture.undo.splice(0).reverse()) undo();
  capture.pane = null;
}

/** The pane's box in the window, how far it is scrolled from its top left corner, and its whole size. @returns {ScreenPosition & {start: Point}} */
function screenPosition() {
  const pane = /** @type {Element} */ (capture.pane);
  const isPage = pane === (document.scrollingElement ?? document.documentElement);
  const box = isPage ? new DOMRect() : pane.getBoundingClientRect();
  const [x, y] = isPage
    ? [0, 0]
    : [box.left + pane.clientLeft, box.top + pane.clientTop].map((edge) => Math.max(0, Math.round(edge)));
  const frame = {
    x,
    y,
    width: Math.min(pane.clientWidth, innerWidth - x),
    height: Math.min(pane.clientHeight, innerHeight - y),
  };
  const overflow = { across: pane.scrollWidth - pane.clientWidth, down: pane.scrollHeight - pane.clientHeight };
  // A few pixels too many are a layout accident, and not worth a column of tiles.
  const width = isPage ? frame.width + (overflow.across > 32 && scrolls(pane, true) ? overflow.across : 0) : innerWidth;
  // These count from the right edge and from the bottom.
  const { direction, flexDirection } = getComputedStyle(isPage ? (document.body ?? pane) : pane);
  const start = {
    x: direction === 'rtl' && width > frame.width && isPage ? -overflow.across : 0,
    y: !isPage && flexDirection === 'column-reverse' ? -overflow.down : 0,
  };
  const [left, top] = [isPage ? pane.scrollLeft - start.x : 0, pane.scrollTop - start.y].map((offset) =>
    Math.max(0, Math.round(offset)),
  );
  return {
    frame,
    start,
    left,
    top,
    width,
    height: y + frame.height + overflow.down,
    viewport: [innerWidth, innerHeight],
    isPage,
  };
}

/** @type {(left: number, top: number) => void} */
export function scrollCapture(left, top) {
  const { start } = screenPosition();
  capture.pane?.scrollTo({ left: start.x + left, top: start.y + top, behavior: 'instant' });
}

/** @param {DOMRect} box */
const isOnScreen = (box) => box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;

/**
 * Lets this screen's pictures load and shows what is pinned to the window only once: on the first screen or the last.
 */
export async function prepareScreen() {
  const images = /** @type {HTMLImageElement[]} */ (queryAll('img')).filter((image) => !image.complete);
  const loading = images.filter((image) => image.checkVisibility() && isOnScreen(image.getBoundingClientRect()));
  if (loading.length) {
    await Promise.race([
      Promise.allSettled(loading.map((image) => image.decode())),
      new Promise((resolve) => setTimeout(resolve, IMAGE_TIMEOUT_MS)),
    ]);
  }
  const { frame, left, top, height } = screenPosition();
  const around = new Set(selfAndAncestors(capture.pane));
  const pinned = queryAll('*').filter(
    (element) => !around.has(element) && /fixed|sticky/.test(getComputedStyle(element).position),
  );
  for (const element of pinned) {
    const { position, zIndex } = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const isBackdrop = Number(zIndex) < 0;
    const belongsHere =
      left === 0 && (box.top > innerHeight / 2 ? frame.y + frame.height + top >= height - 1 : top === 0);
    if (position === 'sticky') {
      restyle(element, { position: 'relative', top: 'auto', bottom: 'auto', left: 'auto', right: 'auto' });
    } else if (!belongsHere && !isBackdrop) hidePinned(element);
    else hiddenPinned.get(element)?.();
  }
  return screenPosition();
}

/** For each pinned element that is out of sight, how to bring it back. @type {WeakMap<Element, () => void>} */
const hiddenPinned = new WeakMap();

/** @param {Element} element */
function hidePinned(element) {
  if (hiddenPinned.has(element)) return;
  // An animation leaves the style attribute alone, and no transition delays it.
  const effect = element.animate({ opacity: [0, 0] }, { duration: 0, fill: 'forwards' });
  const reveal = () => {
    effect.cancel();
    hiddenPinned.delete(element);
  };
  hiddenPinned.set(element, reveal);
  capture.undo.push(reveal);
}

/** The words, pictures and frames in the window now. A word's place is its middle. */
export function screenContent() {
  /** @type {{ text: string, x: number, y: number, paragraph: number }[]} */
  const visibleWords = [];
  /** @type {DOMRect[]} */
  const figures = [];
  /** @type {[string, DOMRect][]} */
  const frames = [];
  const range = new Range();
  const backgrounds = new Map();
  let paragraph = 0;
  /** @type {(text: string, box: DOMRect, clipBox: DOMRect) => void} */
  const add = (text, box, clipBox) => {
    const x = box.left + box.width / 2;
    const y = box.top + box.height / 2;
    if (box.width && x >= clipBox.left && x < clipBox.right && y >= clipBox.top && y < clipBox.bottom) {
      visibleWords.push({ text, x, y, paragraph });
    }
  };
  const space = () => {
    const last = visibleWords.at(-1);
    if (last && !last.text.endsWith(' ')) last.text += ' ';
  };
  /** @type {(node: Text, clipBox: DOMRect) => void} */
  const readText = (node, clipBox) => {
    range.selectNodeContents(node);
    if (!isOnScreen(range.getBoundingClientRect())) return space();
    for (const { 0: piece, index } of node.data.matchAll(/\s+|\S{1,40}/gu)) {
      if (!piece.trim()) {
        space();
        continue;
      }
      range.setStart(node, index);
      range.setEnd(node, index + piece.length);
      add(cleanText(piece), range.getBoundingClientRect(), clipBox);
    }
  };
  /** @type {(element: Element, clipBox: DOMRect, depth: number) => void} */
  const visit = (element, clipBox, depth) => {
    const box = element.getBoundingClientRect();
    const style = getComputedStyle(element);
    const overflows =
      !box.height || element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
    if (depth > 500 || style.display === 'none' || !(isOnScreen(box) || overflows) || isHiddenByStyle(element, style)) {
      return;
    }
    if (style.display !== 'contents' && !element.checkVisibility()) return;
    const isBlock = element.localName === 'br' || !/^(inline|contents|table-cell)/.test(style.display);
    if (isBlock) paragraph++;
    else if (style.display === 'table-cell') space();
    const frame = hints.frames.get(element);
    const isPicture = /^(img|svg|canvas|video)$/.test(element.localName);
    if (style.visibility === 'visible' && isOnScreen(box)) {
      if (frame) {
        frames.push([frame, new DOMRect(box.x + element.clientLeft, box.y + element.clientTop, box.width, box.height)]);
      }
      if (isPicture || (!ROOT_TAGS.has(element.localName) && style.backgroundImage.includes('url('))) figures.push(box);
      const label = isPicture && cleanText(element.getAttribute('alt') ?? element.getAttribute('aria-label'));
      if (label) add(` ${label} `, box, clipBox);
    }
    const clips = style.overflow !== 'visible' && isBlock && !ROOT_TAGS.has(element.localName);
    const left = Math.max(clipBox.left, box.left);
    const top = Math.max(clipBox.top, box.top);
    const inner = clips
      ? new DOMRect(
          left,
          top,
          Math.max(0, Math.min(clipBox.right, box.right) - left),
          Math.max(0, Math.min(clipBox.bottom, box.bottom) - top),
        )
      : clipBox;
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, inner, depth + 1);
      else if (child instanceof Text && !isFolded && showsText(element, style, backgrounds)) readText(child, inner);
    }
    if (isBlock) paragraph++;
  };
  visit(document.documentElement, new DOMRect(0, 0, innerWidth, innerHeight), 0);
  return { words: visibleWords, figures, frames };
}
