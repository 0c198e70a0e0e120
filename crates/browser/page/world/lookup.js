// Finding elements by selector, by their words, or by a point.

import { visiblePartOf } from './hit-test.js';
import { describe } from './names.js';
import { allRoots, childrenOf, elementAt, elementOf, idOf, queryAll, selfAndAncestors } from './nodes.js';
import { comparable } from './text.js';
import { UNRENDERED_TAGS, isVisible } from './visibility.js';

/** @import { Description, SelectorMatches } from './types.js' */

/**
 * The first `limit` elements that a selector matches, by whether they can be seen.
 * @type {(syntax: 'css' | 'xpath', selector: string, limit: number) => SelectorMatches}
 */
export function querySelector(syntax, selector, limit) {
  /** @type {Element[]} */
  let found = [];
  try {
    if (syntax === 'css') found = queryAll(selector);
    else {
      const result = document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      for (let i = 0; i < result.snapshotLength; i++) {
        const node = /** @type {Node} */ (result.snapshotItem(i));
        const element = node instanceof Element ? node : node.parentElement;
        if (element) found.push(element);
      }
    }
  } catch {
    return { invalid: true, shown: [], hidden: [] };
  }
  const seen = (/** @type {Element} */ element) => isVisible(visiblePartOf(/** @type {HTMLElement} */ (element)));
  const { shown = [], hidden = [] } = Object.groupBy(found.slice(0, limit), (element) =>
    seen(element) ? 'shown' : 'hidden',
  );
  return { invalid: false, shown: shown.map(idOf), hidden: hidden.map(idOf) };
}

/** The innermost element of a block that holds these words. @type {(node: number, text: string) => number} */
export function innermostWithText(node, text) {
  const wanted = comparable(text);
  /** @type {Element} */
  let container = elementOf(node);
  for (;;) {
    const inner = childrenOf(container)
      .filter((child) => child instanceof Element)
      .filter((child) => comparable(child.textContent ?? '').includes(wanted) && isVisible(child));
    if (!inner.length) return idOf(container);
    container = inner.find((child) => comparable(child.textContent ?? '') === wanted) ?? inner[0];
  }
}

/** The element at a point. @type {(x: number, y: number) => Description | null} */
export function describePoint(x, y) {
  const element = elementAt(x, y);
  return element && describe(element);
}

/**
 * Where words are in the document but not in view: what would reveal them, if that is known. Null if nowhere.
 * @param {string} text
 */
export function findHiddenText(text) {
  const wanted = comparable(text);
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    /** @type {Element[]} */
    const containers = [];
    let joined = '';
    /** @type {number[]} */
    const ends = [];
    for (let node; (node = walker.nextNode());) {
      const parent = node.parentElement;
      if (!parent || UNRENDERED_TAGS.has(parent.localName)) continue;
      joined += comparable(node.textContent ?? '');
      ends.push(joined.length);
      containers.push(parent);
    }
    const at = joined.indexOf(wanted);
    if (at < 0) continue;
    const path = selfAndAncestors(containers[ends.findIndex((end) => end > at)]);
    for (const each of path) {
      const id = each.getAttribute('id');
      const controller = id && root.querySelector(`[aria-controls~="${CSS.escape(id)}"], [href="#${CSS.escape(id)}"]`);
      let opener = controller;
      if (each.matches('details:not([open])')) opener = each.querySelector('summary');
      else if (each.localName === 'select') opener = each;
      if (opener && isVisible(opener)) return { opener: idOf(opener) };
    }
    return { opener: null };
  }
  return null;
}

/** @param {string} selector */
export const hasElement = (selector) => document.querySelector(selector) !== null;
