// The lines of the parts of a large document, kept for as long as those parts do not change.

import { Changes, collecting } from './changes.js';
import { unclobbered } from './clobbering.js';
import { idOf, parentOf, shadowOf } from './nodes.js';
import { currentStyles } from './style-rules.js';

/** @import { Context, LineBuilder } from './lines.js' */

/**
 * @typedef {object} Walk What the cache needs of a walk through the document.
 * @property {LineBuilder} builder
 * @property {number} remaining How many more elements may be read.
 * @property {boolean} truncated
 * @property {Element[]} controls
 * @property {(control: Element) => void} addControl
 * @property {(element: Element, context: Context) => number | void} read
 *
 * @typedef {object} CachedPart
 * @property {Context} context What the element was read in.
 * @property {LineBuilder} content
 * @property {Element[]} controls
 * @property {number} size How many elements were read.
 */

/** A document with fewer elements is read whole each time. */
const MIN_CACHED_ELEMENTS = 800;
/** A part with fewer elements is cached only if it is one of many. */
const MIN_PART_SIZE = 100;
/** In a document of up to this many, CDP is asked about all elements each time, and so tells of listeners that were added later. */
const MAX_HINTED_ELEMENTS = 5000;
const MAX_HINTED_PARTS = 10;

export class ViewCache {
  /** @type {WeakMap<Element, CachedPart>} */
  parts = new WeakMap();
  /** The elements of the current read whose lines depend on something outside them. @type {Set<Element>} */
  excluded = new Set();
  changes = new Changes();

  /** @type {(element: Element, context: Context) => CachedPart | undefined} */
  get(element, { kind, flat, pointer, skipText, delegate }) {
    const part = flat ? undefined : this.parts.get(element);
    if (!part) return undefined;
    const old = part.context;
    const isSame = old.kind === kind && old.pointer === pointer && old.skipText === skipText;
    return isSame && old.delegate === delegate ? part : undefined;
  }

  /**
   * Writes an element's lines from the cache, or else reads it and keeps them.
   * @type {(walk: Walk, element: Element, context: Context, isOneOfMany: boolean) => void}
   */
  write(walk, element, context, isOneOfMany) {
    const { builder, remaining } = walk;
    const cached = this.get(element, context);
    if (cached && cached.size <= remaining) {
      builder.append(cached.content, context, false);
      for (const control of cached.controls) walk.addControl(control);
      walk.remaining -= cached.size;
      return;
    }
    const isHost = !!shadowOf(element);
    if (isHost) this.exclude(element);
    else if (element.localName.includes('-')) this.changes.watch(element, () => shadowOf(element));
    const [firstGroup, firstControl] = [builder.groups.length, walk.controls.length];
    const firstLine = walk.read(element, isHost ? { ...context, inHost: true } : context);
    const size = remaining - walk.remaining;
    const isLarge = size >= MIN_PART_SIZE;
    if (isLarge && this.changes.styles.dependentSelectors().hasContainerQueries) {
      this.changes.watch(element, () => `${element.clientWidth} ${!!shadowOf(element)}`);
    }
    if (firstLine === undefined || context.inCanvas || walk.truncated || this.excluded.has(element)) return;
    if (isLarge || isOneOfMany) {
      const content = builder.slice(firstLine, firstGroup);
      this.parts.set(element, { context, content, controls: walk.controls.slice(firstControl), size });
    }
  }

  /**
   * Keeps an element and its ancestors out of the cache, up to the one that also holds `source`.
   * @type {(element: Element, source?: Element | null) => void}
   */
  exclude(element, source) {
    for (let /** @type {Element | null} */ each = element; each; each = parentOf(each)) {
      if (source && each.contains(source)) return;
      this.excluded.add(each);
    }
  }

  /** Drops the parts that may have changed. */
  refresh() {
    this.excluded.clear();
    const { subtrees, parents } = this.changes.take();
    for (const root of subtrees) {
      parents.add(root);
      for (const element of [root, ...root.querySelectorAll('*')]) {
        this.parts.delete(unclobbered(element));
        if (element instanceof HTMLLabelElement && element.control) parents.add(element.control);
      }
    }
    // A set's iterator also visits what is added to it.
    for (const element of parents) {
      this.parts.delete(element);
      const parent = parentOf(element);
      if (parent) parents.add(parent);
    }
  }
}

/** @type {ViewCache | null} */
let cache = null;
const elementCount = () => document.getElementsByTagName('*').length;

export function clearViewCache() {
  cache = null;
  collecting.changes = null;
}

/** The cache, with only what still holds. Null if the document is small, or if its changes cannot all be known. */
export function openViewCache() {
  if (cache && !cache.changes.isTotal()) {
    cache.refresh();
    // Too many may have been found only by looking.
    if (!cache.changes.hasOverflowed) return cache;
  }
  clearViewCache();
  const hasLayout = 'getAnimations' in Document.prototype;
  if (!hasLayout || elementCount() < MIN_CACHED_ELEMENTS || currentStyles().dependentSelectors().unread.length) {
    return null;
  }
  cache = new ViewCache();
  collecting.changes = cache.changes;
  return cache;
}

/** The elements that CDP must be asked about before the next read. Null for the whole document. */
export function partsToHint() {
  if (!cache || cache.changes.isTotal() || elementCount() <= MAX_HINTED_ELEMENTS) return null;
  const parts = [...cache.changes.subtrees].filter((element) => element.isConnected);
  return parts.length > MAX_HINTED_PARTS ? null : parts.map(idOf);
}
