// The text nodes that a person can see, and the phrases that they make up.

import { childrenOf, parentOf } from './nodes.js';
import { cleanText } from './text.js';
import { UNRENDERED_TAGS, isHiddenByStyle, popupsIn } from './visibility.js';

/**
 * @typedef {object} DrawnText
 * @property {string} text
 * @property {Text} node
 * @property {Element} parent In the flat tree.
 * @property {number} line The same for texts with no block border or line break between them.
 */

const MAX_DEPTH = 600;

/** @param {string} text */
export const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/** The visible texts in an element, in order. @param {Element} root */
export function drawnTexts(root) {
  /** @type {DrawnText[]} */
  const texts = [];
  let line = 0;
  /** @type {(element: Element, depth: number) => void} */
  const visit = (element, depth) => {
    if (depth > MAX_DEPTH || UNRENDERED_TAGS.has(element.localName) || element.matches('select, textarea')) return;
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    if (isHiddenByStyle(element, style)) return popupsIn(element, style).forEach((popup) => visit(popup, depth + 1));
    const breaksLine = element.localName === 'br' || !/^(inline|contents)$/.test(style.display);
    if (breaksLine) line++;
    for (const node of childrenOf(element)) {
      if (node instanceof Element) visit(node, depth + 1);
      else if (node instanceof Text && style.visibility === 'visible') {
        const continuesLine = texts.at(-1)?.line === line;
        if (continuesLine || node.data.trim()) texts.push({ text: node.data, node, parent: element, line });
      }
    }
    if (breaksLine) line++;
  };
  visit(root, 0);
  return texts;
}

/** Joins the texts that have the same key. Marks such as a tick or a cross count only if there are no words.
 * @type {(texts: DrawnText[], keyOf: (text: DrawnText) => unknown) => string[]}
 */
function joinBy(texts, keyOf) {
  const joined = [...Map.groupBy(texts, keyOf).values()].map((run) => cleanText(run.map(({ text }) => text).join('')));
  return joined.some(hasWords) ? joined.filter(hasWords) : joined.filter(Boolean);
}

/** A string for each line. @param {DrawnText[]} texts */
export const linesOf = (texts) => joinBy(texts, ({ line }) => line);

/** A string for each element that has text of its own, such as each tag in a row of tags. @param {DrawnText[]} texts */
export const phrasesOf = (texts) => joinBy(texts, ({ parent }) => parent);

/** Whether `element` is `ancestor` or lies in it, in the flat tree. @type {(element: Element | null, ancestor: Element) => boolean} */
export function isInside(element, ancestor) {
  for (; element; element = parentOf(element)) {
    if (ancestor.contains(element)) return true;
  }
  return false;
}

/** The elements in `root` in the flat tree, in order. @param {Element} root @returns {Element[]} */
export function descendantsOf(root) {
  const children = childrenOf(root).filter((child) => child instanceof Element);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}
