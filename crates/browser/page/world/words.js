// Finding, pointing at and selecting words inside an element.

import { enter } from './commit.js';
import { elementAt, elementOf, selfAndAncestors } from './nodes.js';
import { isEditable } from './roles.js';
import { isVisible } from './visibility.js';

/** @import { Point } from './types.js' */

/** @param {Element} element */
const blockOf = (element) => selfAndAncestors(element).find((each) => getComputedStyle(each).display !== 'inline');

/** The visible text nodes in an element, without an editor's placeholder. @param {Element} root */
function textNodesIn(root) {
  const nodes = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    const parent = /** @type {HTMLElement} */ (node.parentElement);
    const isInert = !parent.isContentEditable && getComputedStyle(parent).pointerEvents === 'none';
    const isPlaceholder = isInert && isEditable(root);
    if (!isPlaceholder && parent.checkVisibility()) nodes.push({ node: /** @type {Text} */ (node), parent });
  }
  return nodes;
}

/**
 * Where `words` start and end in `text`. Whole words in the same case are preferred.
 * @type {(text: string, words: string) => [number, number][]}
 */
function occurrences(text, words) {
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  if (!escaped) return [];
  const anywhere = escaped.replace(/\s+/g, '\\s+');
  const whole = `(?<![\\p{L}\\p{N}])${anywhere}(?![\\p{L}\\p{N}])`;
  for (const pattern of [new RegExp(whole, 'gu'), new RegExp(whole, 'giu'), new RegExp(anywhere, 'giu')]) {
    const matches = [...text.matchAll(pattern)];
    if (matches.length) return matches.map((match) => [match.index, match.index + match[0].length]);
  }
  return [];
}

/** @type {(root: Element, words: string) => Range[]} */
function rangesOf(root, words) {
  let text = '';
  let lastBlock;
  /** @type {{node: Text, start: number}[]} */
  const pieces = [];
  for (const { node, parent } of textNodesIn(root)) {
    const block = blockOf(parent);
    if (block !== lastBlock || node.previousSibling instanceof HTMLBRElement) text += '\n';
    lastBlock = block;
    pieces.push({ node, start: text.length });
    text += node.data;
  }
  return occurrences(text, words).map(([from, to]) => {
    const first = pieces.findLast(({ start }) => start <= from) ?? pieces[0];
    const last = pieces.findLast(({ start }) => start < to) ?? pieces[0];
    const range = document.createRange();
    range.setStart(first.node, from - first.start);
    range.setEnd(last.node, to - last.start);
    return range;
  });
}

/** @type {(element: Element, point: Point) => boolean} */
const isAt = (element, { x, y }) => selfAndAncestors(elementAt(x, y)).includes(element);

/** @param {Range} range */
const boxesOfRange = (range) => [...range.getClientRects()].filter((box) => box.width >= 1);

/** @param {DOMRect} box */
const middleOf = (box) => ({ x: box.left + box.width / 2, y: box.top + box.height / 2 });

/** A point on the first place where an element shows these words. @type {(node: number, words: string) => Point | null} */
export function pointOnWords(node, words) {
  const element = elementOf(node);
  const [range] = rangesOf(element, words);
  const parent = range?.startContainer.parentElement;
  if (!parent || !isVisible(parent) || !boxesOfRange(range).length) return null;
  const middle = () => middleOf(boxesOfRange(range)[0]);
  if (!isAt(element, middle())) parent.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  return isAt(element, middle()) ? middle() : null;
}

/**
 * For each place where an element shows these words, the points before and after them. Null stands for all its text.
 * @type {(node: number, words: string | null) => [Point, Point][]}
 */
export function endsOfWords(node, words) {
  const element = elementOf(node);
  const ranges = rangesOf(element, words ?? element.textContent ?? '');
  if (ranges.length === 1) ranges[0].startContainer.parentElement?.scrollIntoView({ block: 'nearest' });
  const drawn = ranges.map(boxesOfRange).filter((boxes) => boxes.length);
  return drawn.map((boxes) => {
    const [first, last] = [boxes[0], boxes[boxes.length - 1]];
    return [
      { x: first.left + 1, y: middleOf(first).y },
      { x: last.right - 1, y: middleOf(last).y },
    ];
  });
}

/** The outermost element of the editable region that an element is in. @param {HTMLElement} element */
export function editingHostOf(element) {
  let host = element;
  while (host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}

/**
 * Selects words in a text area or a rich editor, if they occur once. Gives how often they occur.
 * @type {(node: number, words: string) => number}
 */
export function selectWords(node, words) {
  const element = elementOf(node);
  if (element instanceof HTMLTextAreaElement) {
    const places = occurrences(element.value, words);
    if (places.length !== 1) return places.length;
    enter(element);
    element.setSelectionRange(...places[0]);
    return 1;
  }
  const ranges = rangesOf(element, words);
  if (ranges.length !== 1) return ranges.length;
  const [{ startContainer, startOffset, endContainer, endOffset }] = ranges;
  enter(editingHostOf(element));
  getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  return 1;
}

export const selectedText = () => getSelection()?.toString() ?? '';

/** An editor's text before, in and after one of its elements. @type {(node: number) => string[]} */
export function textAround(node) {
  const part = elementOf(node);
  const texts = ['', '', ''];
  for (const { node: text } of textNodesIn(editingHostOf(part))) {
    if (part.contains(text)) texts[1] += text.data;
    else if (part.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_PRECEDING) texts[0] += text.data;
    else texts[2] += text.data;
  }
  return texts;
}
