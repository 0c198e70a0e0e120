// Finding the lists that a drop-down has opened, and the box in which it shows its value.

import { isInside } from './drawn-text.js';
import { labelsOf } from './names.js';
import { elementAt, focusedElement, parentOf, selfAndAncestors } from './nodes.js';
import { LIST, OPTION } from './options.js';
import { TOGGLE } from './toggles.js';
import { ROOT_TAGS, isDrawn } from './visibility.js';

/** @import { DrawnText } from './drawn-text.js' */

export const TEXT_INPUT =
  'input:is(:not([type]), [type=text], [type=search], [type=email], [type=url], [type=tel]), textarea, [contenteditable]:not([contenteditable=false])';
const FIELD = 'input:not([type=hidden]), textarea, select, [role=combobox]';
/** Elements that lay a page out, and so are never part of one field. */
const LAYOUT = 'html, body, main, form, fieldset, section, dialog, [role=dialog], td, th';
const MESSAGE = '[role=alert], [role=status], [role=log], [role=tooltip]:not(:has(li))';
const MAX_BOX_DEPTH = 6;
/** How many pixels above or below its field a list is looked for. */
const LIST_DISTANCE = 20;

/** The parent of a control whose tags and input are drawn over it by a sibling. @param {Element} control */
function wrapperWithOverlay(control) {
  const wrapper = parentOf(control);
  const input = [...(wrapper?.querySelectorAll(TEXT_INPUT) ?? [])].find((each) => !control.contains(each));
  if (!input) return null;
  const [inner, outer] = [input.getBoundingClientRect(), control.getBoundingClientRect()];
  const liesOver =
    inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.top < outer.bottom;
  return liesOver && inner.height ? wrapper : null;
}

/** What a person takes for the field: an input together with the tags or the value drawn around it. @param {Element} control */
export function boxOf(control) {
  if (!control.matches(TEXT_INPUT)) return wrapperWithOverlay(control) ?? control;
  const labels = labelsOf(control).filter((label) => !label.contains(control));
  let box = control;
  for (const wrapper of selfAndAncestors(control).slice(1, MAX_BOX_DEPTH)) {
    if (wrapper.matches('[role=combobox]')) return wrapper;
    const isOther = (/** @type {Element} */ field) => field !== control && isDrawn(field);
    if (wrapper.matches(LAYOUT) || [...wrapper.querySelectorAll(FIELD)].some(isOther)) break;
    if (labels.some((label) => wrapper.contains(label))) break;
    box = wrapper;
  }
  return box;
}

/** The outermost floating ancestor that does not hold the field too. @type {(element: Element | null, control: Element) => Element | undefined} */
function layerOf(element, control) {
  const shared = new Set(selfAndAncestors(control));
  const own = selfAndAncestors(element).filter((each) => !shared.has(each));
  return own.findLast((each) => /absolute|fixed/.test(getComputedStyle(each).position));
}

/** The elements that carry a field's ARIA attributes. @type {(control: Element, box: Element) => Element[]} */
function partsOf(control, box) {
  return [control, box, ...box.querySelectorAll('[role=combobox], [aria-haspopup], input')];
}

/** @type {(control: Element, box: Element) => boolean} */
export const isExpanded = (control, box) => partsOf(control, box).some((part) => part.ariaExpanded === 'true');

/** What the field says that it controls. @type {(control: Element, box: Element) => Element[]} */
function linkedLists(control, box) {
  const lists = [];
  for (const part of partsOf(control, box)) {
    const ids = `${part.getAttribute('aria-controls') ?? ''} ${part.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
    for (const id of ids.filter(Boolean)) {
      const list = /** @type {Document} */ (part.getRootNode()).getElementById(id) ?? document.getElementById(id);
      if (!list || isInside(control, list)) continue;
      // The element that is named may be a stand-in for screen readers, or lack the search field: take its whole layer.
      const layer = layerOf(list, control);
      if (layer || list.matches(LIST) || list.querySelector(OPTION)) lists.push(layer ?? list);
    }
  }
  return lists;
}

/** A layer that touches the field from above or below, as an open list does. @type {(control: Element, box: Element) => Element[]} */
function adjacentLayers(control, box) {
  const { left, width, top, bottom } = box.getBoundingClientRect();
  const x = left + Math.min(width / 2, LIST_DISTANCE);
  const layers = [bottom + LIST_DISTANCE, top - LIST_DISTANCE].map((y) => layerOf(elementAt(x, y), control));
  // A bar across the window is the page's own.
  return layers.filter((layer) => !!layer).filter((layer) => layer.clientWidth < document.documentElement.clientWidth);
}

/** Whether a layer begins just below a field or ends just above it. @type {(layer: Element, box: Element) => boolean} */
function touches(layer, box) {
  const [list, field] = [layer.getBoundingClientRect(), box.getBoundingClientRect()];
  const gap = Math.max(list.top - field.bottom, field.top - list.bottom);
  return gap <= LIST_DISTANCE && list.left < field.right && list.right > field.left;
}

/** Whether a text is drawn within the field's own box. @type {(text: DrawnText, box: Element) => boolean} */
export function isInBox({ parent }, box) {
  if (!isInside(parent, box)) return false;
  const [own, outer] = [selfAndAncestors(parent).find(isDrawn) ?? parent, box].map((each) =>
    each.getBoundingClientRect(),
  );
  const middle = own.top + own.height / 2;
  return middle >= outer.top && middle <= outer.bottom;
}

/** What may appear when a field is pressed, and is no list: a message, or a label that floats up. @param {Element} element */
function isRemark(element) {
  if (element.closest(OPTION)) return false;
  const label = element.closest('label');
  return label ? !label.control?.matches(TOGGLE) : !!element.closest(MESSAGE);
}

/** Follows the lists of one drop-down from the moment before it is opened. */
export class PopupFinder {
  /** @type {Set<Element>} */
  found = new Set();

  /** @param {DrawnText[]} texts What the page shows at that moment. */
  constructor(texts) {
    this.textsBefore = new WeakSet(texts.map(({ node }) => node));
    /** The elements that showed text then. A set's iterator also visits what is added to it. */
    this.shownBefore = new Set(texts.map(({ parent }) => parent));
    for (const element of this.shownBefore) this.shownBefore.add(parentOf(element) ?? element);
  }

  /**
   * The open lists. Evidence counts in this order: ARIA's links, new options, new floating text, new text in the flow.
   * @type {(control: Element, box: Element, texts: DrawnText[]) => Element[]}
   */
  find(control, box, texts) {
    const showsText = (/** @type {Element} */ list) => texts.some(({ parent }) => isInside(parent, list));
    const hasOptions = (/** @type {Element} */ list) => !!list.querySelector(OPTION);
    const appeared = texts.filter((text) => !this.textsBefore.has(text.node) && !isInBox(text, box));
    const unannounced = appeared.filter(({ parent }) => !isRemark(parent));
    const layers = unannounced.map(({ parent }) => layerOf(parent, control)).filter((layer) => !!layer);
    const known = [...linkedLists(control, box), ...this.found].filter(showsText);
    // A submenu may be a layer of its own.
    let lists = [...known, ...layers.filter(hasOptions)];
    // Once a list has been seen, other new text is the result of choosing from it.
    if (!lists.length && (!this.found.size || isExpanded(control, box))) {
      lists = layers.filter((layer) => !this.shownBefore.has(layer) || touches(layer, box));
    }
    if (!lists.length && this.mayBeOpen(control, box)) lists = adjacentLayers(control, box).filter(showsText);
    if (!lists.length && !this.found.size) lists = this.newBlocks(unannounced, control);
    const distinct = [...new Set(lists)];
    const outermost = distinct.filter((list) => !distinct.some((other) => other !== list && isInside(list, other)));
    for (const list of outermost) this.found.add(list);
    return outermost;
  }

  /** Whether an earlier action may have left a list open. @type {(control: Element, box: Element) => boolean} */
  mayBeOpen(control, box) {
    const isBeingTypedIn = control === focusedElement() && control instanceof HTMLInputElement && !!control.value;
    return isExpanded(control, box) || isBeingTypedIn;
  }

  /**
   * The largest elements all of whose text is new.
   * @type {(appeared: DrawnText[], control: Element) => Element[]}
   */
  newBlocks(appeared, control) {
    const around = new Set(selfAndAncestors(control));
    const isNew = (/** @type {Element} */ each) => !this.shownBefore.has(each) && !around.has(each);
    // What has been drawn again in a layer that was there already, such as an editor's lines, is no list.
    const inFlow = appeared.filter(({ parent }) => !layerOf(parent, control));
    const blocks = inFlow.map(({ parent }) => selfAndAncestors(parent).findLast(isNew));
    return blocks.filter((block) => !!block).filter((block) => !ROOT_TAGS.has(block.localName) && !!parentOf(block));
  }
}
