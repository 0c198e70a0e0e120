// What is drawn on the page for the moment of a screenshot.

import { boxesOf, visiblePartOf } from './hit-test.js';
import { elementById, elementOf, queryAll } from './nodes.js';
import { isSecretField } from './passwords.js';

/** @import { Point } from './types.js' */

/** @type {(() => void)[]} */
let undoMarks = [];

/** Draws as dots what a person has typed, and passwords even where the page has revealed them. */
function maskSecrets() {
  for (const input of queryAll('input, textarea, [contenteditable], body').filter(
    (each) => isSecretField(each) && each.getAttribute('type') !== 'password',
  )) {
    const { style } = /** @type {HTMLElement} */ (input);
    const before = style.cssText;
    style.setProperty('-webkit-text-security', 'disc', 'important');
    undoMarks.push(() => (style.cssText = before));
  }
}

/** Outlines controls and writes their refs on them. @param {[number, string][]} labels */
function annotate(labels) {
  const layer = document.createElement('div');
  layer.popover = 'manual';
  layer.style.cssText = 'all:initial;position:absolute;left:0;top:0;pointer-events:none';
  const root = layer.attachShadow({ mode: 'closed' });
  for (const [node, label] of labels) {
    const element = elementById.get(node)?.deref();
    const box = element instanceof Element && boxesOf(visiblePartOf(/** @type {HTMLElement} */ (element)))[0];
    if (!box) continue;
    const outline = document.createElement('div');
    const tag = document.createElement('span');
    const place = `left:${box.left + scrollX}px;top:${box.top + scrollY}px;width:${box.width}px;height:${box.height}px`;
    outline.style.cssText = `position:absolute;outline:1px solid #d0006f;${place}`;
    tag.style.cssText = `position:absolute;left:-1px;top:${box.top + scrollY < 12 ? 0 : -12}px;font:bold 11px/12px sans-serif;color:#fff;background:#d0006f;padding:0 2px`;
    tag.textContent = label;
    outline.append(tag);
    root.append(outline);
  }
  document.documentElement.append(layer);
  layer.showPopover();
  undoMarks.push(() => layer.remove());
}

/** @param {[number, string][]} labels */
export function addMarks(labels) {
  removeMarks();
  maskSecrets();
  if (labels.length) annotate(labels);
}

export function removeMarks() {
  for (const undo of undoMarks) undo();
  undoMarks = [];
}

/** The corners of an element's box. @type {(node: number, scroll: boolean) => Point[]} */
export function corners(node, scroll) {
  const visible = visiblePartOf(elementOf(node));
  if (scroll) visible.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { left, top, right, bottom } = visible.getBoundingClientRect();
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: left, y: bottom },
    { x: right, y: bottom },
  ];
}

/** @type {HTMLElement[]} */
let textElements = [];

/** The text of each element that has some of its own. `maskTexts` takes indexes into this list. */
export function elementTexts() {
  const holds = (/** @type {Element} */ each) =>
    each.matches('input, textarea') ||
    [...each.childNodes].some((child) => child instanceof Text && /\S/.test(child.data));
  textElements = /** @type {HTMLElement[]} */ (queryAll('title, :not(script, style, head *)').filter(holds));
  return textElements.map((each) =>
    each instanceof HTMLInputElement || each instanceof HTMLTextAreaElement ? each.value : each.textContent,
  );
}

/** Draws those elements' text as dots, until `removeMarks`. @param {number[]} indexes */
export function maskTexts(indexes) {
  for (const holder of indexes.map((index) => textElements[index])) {
    if (holder instanceof HTMLTitleElement) {
      // A printed page carries its title as text.
      const { text } = holder;
      holder.text = '••••';
      undoMarks.unshift(() => (holder.text = text));
      continue;
    }
    const { style } = holder;
    const before = style.cssText;
    style.setProperty('-webkit-text-security', 'disc', 'important');
    undoMarks.unshift(() => (style.cssText = before));
  }
  textElements = [];
}
