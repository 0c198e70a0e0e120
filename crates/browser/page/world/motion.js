// Who has written what since the last report, so that the page's own motion can be kept out of the next one.

import { unclobbered } from './clobbering.js';
import { shadowRoots } from './mutations.js';
import { elementById, idByElement } from './nodes.js';
import { isFeed, isMoving, noteRound, noteWords, regionOf } from './regions.js';
import { askTracker, linkTracker } from './tracker-link.js';

/** @import { Region } from './regions.js' */
/** @import { Writer } from './tracker-link.js' */
/** @import { Motion } from './types.js' */

/**
 * @typedef {object} Write
 * @property {'content' | 'style' | 'placed' | 'redrawn'} how `placed` is inserted or removed; `redrawn` is all children replaced.
 * @property {Region | null} region Null if the writer is not known.
 * @property {boolean} isWide Whether it replaced so much that an action's result may be part of it.
 * @property {number} report How many reports came before it.
 */

const MAX_NARROW_TEXT = 400;
/** The slides of a carousel are restyled together. */
const MAX_NARROW_RESTYLED_TEXT = 2000;
const MAX_WRITES_PER_ELEMENT = 8;
const MAX_WRITTEN_ELEMENTS = 5000;
/** For this long, what an action has started adds to its result. After that it is a part of the page. */
const RESULT_MS = 30_000;

/** @type {WeakMap<Element, Write[]>} */
const writes = new WeakMap();
const written = {
  /** The elements that were written since the last report. It keeps removed ones alive. @type {Set<Element>} */
  current: new Set(),
  /** The same for the report before, whose view was read a moment before it was given. @type {Set<Element>} */
  previous: new Set(),
  reports: 0,
  /** Whether an action has yet to be answered. */
  isActing: false,
  /** Whether any region has been seen to change by itself. */
  hasMotion: false,
};
/** @type {Node | null} */
let lastInputTarget = null;

for (const name of ['pointerdown', 'keydown']) {
  addEventListener(name, ({ target }) => (lastInputTarget = target instanceof Node ? target : null), true);
}

export const hasMotion = () => written.hasMotion;

export const isActing = () => written.isActing;

export function noteAction() {
  written.isActing = true;
}

/** @param {string} channel */
export function noteReport(channel) {
  const { current, reports } = written;
  linkTracker(channel);
  // A frame's scripts may have been installed only for this report's view, which is also what finds shadow roots.
  if (reports === 0 && (shadowRoots.size || window !== top)) askTracker('watch');
  Object.assign(written, { current: new Set(), previous: current, reports: reports + 1, isActing: false });
}

/** @type {(element: Element, how: Write['how'], region: Region | null, isWide?: boolean) => void} */
function addWrite(element, how, region, isWide = false) {
  const isKept = (/** @type {Write} */ old) =>
    old.report >= written.reports - 1 && (old.how !== how || old.region !== region);
  const all = [...(writes.get(element) ?? []).filter(isKept), { how, region, isWide, report: written.reports }];
  // With too many writers to list, one that is unknown stands for them.
  writes.set(element, all.length > MAX_WRITES_PER_ELEMENT ? [{ ...all[all.length - 1], region: null }] : all);
}

/** @param {Element} element */
function keep(element) {
  if (written.current.size < MAX_WRITTEN_ELEMENTS) written.current.add(element);
}

/** @param {Node} node @returns {Element | null} */
export function elementAround(node) {
  if (node instanceof ShadowRoot) return node.host;
  return unclobbered(node instanceof Element ? node : node.parentNode && elementAround(node.parentNode));
}

/** @param {Node[]} nodes */
const elementsAmong = (nodes) => nodes.filter((node) => node instanceof Element).map(unclobbered);
/** @param {Node[]} nodes */
const joinedText = (nodes) =>
  nodes.map((node) => (node instanceof Comment ? '' : unclobbered(node).textContent)).join('');
/** @param {Element} element */
const wasRead = (element) => [element, ...element.querySelectorAll('*')].some((each) => idByElement.has(each));

/** @typedef {{added: Node[], removed: Node[], before: string, after: string, isRestyled: boolean}} Edit */

/** What a batch of mutations has done to each element. @param {MutationRecord[]} records */
function editsOf(records) {
  /** @type {Map<Element, Edit>} */
  const edits = new Map();
  for (const { type, target, addedNodes, removedNodes, attributeName, oldValue } of records) {
    const element = elementAround(target);
    if (!element || (attributeName && element.getAttribute(attributeName) === oldValue)) continue;
    const edit = edits.get(element) ?? { added: [], removed: [], before: '', after: '', isRestyled: false };
    edits.set(element, edit);
    edit.isRestyled ||= type === 'attributes';
    for (const node of addedNodes) edit.added.push(node);
    for (const node of removedNodes) edit.removed.push(node);
    if (type !== 'characterData') continue;
    edit.before += oldValue ?? '';
    edit.after += target.nodeValue;
  }
  return edits;
}

/** @type {(element: Element, edit: Edit, region: Region | null) => void} */
function recordEdit(element, { added, removed, before, after, isRestyled }, region) {
  keep(element);
  if (isRestyled) addWrite(element, 'style', region);
  if (added.length || removed.length || before || after) addWrite(element, 'content', region);
  const [inserted, taken] = [elementsAmong(added), elementsAmong(removed)];
  const isRedrawn = taken.length > 0 && inserted.length > 0 && inserted.length >= element.childElementCount;
  const isWide = isRedrawn && (after.length > MAX_NARROW_TEXT || taken.some((old) => old.contains(lastInputTarget)));
  if (isRedrawn) addWrite(element, 'redrawn', region, isWide);
  else for (const child of inserted) addWrite(child, 'placed', region);
  for (const child of taken) {
    addWrite(child, isRedrawn ? 'redrawn' : 'placed', region, isWide);
    if (region && wasRead(child)) keep(child);
  }
}

/** Records a batch of mutations. Gives whether it is more than the page's own motion. @param {MutationRecord[]} records */
export function noteWrites(records) {
  const writer = askTracker('writer');
  if (writer) return noteRoutineWrites(writer, editsOf(records));
  if (written.reports > 0) for (const [element, edit] of editsOf(records)) recordEdit(element, edit, null);
  return true;
}

/** @type {(writer: Writer, edits: Map<Element, Edit>) => boolean} */
function noteRoutineWrites(writer, edits) {
  /** @type {Map<Region, {changed: boolean, grew: boolean}>} */
  const rounds = new Map();
  let [text, hasResult] = [false, false];
  for (const [element, edit] of edits) {
    edit.before += joinedText(edit.removed);
    edit.after += joinedText(edit.added);
    const { before, after, added, removed, isRestyled } = edit;
    const region = regionOf(writer, element, isRestyled && before === after);
    const round = rounds.get(region) ?? { changed: false, grew: false };
    rounds.set(region, round);
    text ||= before !== after;
    round.changed ||= isRestyled || before !== after || added.length !== removed.length;
    round.grew ||= withoutNumbers(after).length > withoutNumbers(before).length;
    const isResult = noteWords(region, before, after);
    hasResult ||= isResult;
    recordEdit(element, edit, isResult ? null : region);
  }
  for (const [region, round] of rounds) noteRound(region, writer, round, written.isActing);
  const changed = [...rounds].filter(([, round]) => round.changed);
  written.hasMotion ||= changed.some(([region]) => isMoving(region));
  const isNews = hasResult || changed.some(([region]) => writer.isHome || !isMoving(region));
  if (changed.length) askTracker('wrote', { text, grew: changed.some(([, round]) => round.grew), isNews });
  return isNews || (writer.isHome && edits.size > 0);
}

/** A number that gets longer adds nothing to a page, but a new one does. @param {string} text */
const withoutNumbers = (text) => text.replace(/[+-]?\d[\d.,:]*/g, '0').trim();

/** Gives a test for the regions whose changes are the page's own. @param {boolean} isWaiting */
function ownRegions(isWaiting) {
  const { routines, epoch } = askTracker('loops') ?? { routines: [], epoch: 0 };
  const live = new Set(routines);
  return (/** @type {Region | null} */ region) => {
    if (!region || !live.has(region.writer.routine) || !isMoving(region)) return false;
    const { writer, born, additions } = region;
    const grows = additions > 1;
    if (isWaiting && writer.fed && grows) return false;
    if (writer.epoch === 0) return true;
    if (writer.epoch === epoch) return false;
    return performance.now() - born > RESULT_MS || !(grows || isWaiting);
  };
}

/** The element and those around it. Slots are passed over, since only the place of a write matters. @param {Element} element */
function pathOf(element) {
  const path = [];
  for (
    let each = /** @type {Element | null} */ (element);
    each;
    each = each.parentNode && elementAround(each.parentNode)
  ) {
    path.push(each);
  }
  return path;
}

/** Whether a write by the page's own work leaves no room for a result within it. @type {(at: Element, write: Write) => boolean} */
function isOnlyMotion(at, { how, region, isWide }) {
  // What a server rewrites in place, such as a status, is worth reading.
  if (region?.writer.fed) return how === 'placed' && isFeed(region);
  // One change of text may be a result that was handed to a timer.
  if (how !== 'style') return !isWide && !!region && region.count > 1;
  return !at.contains(lastInputTarget) && (at.textContent ?? '').length <= MAX_NARROW_RESTYLED_TEXT;
}

/** @type {(block: Element, inner: Element[], isOwn: (region: Region | null) => boolean) => Motion} */
function motionOf(block, inner, isOwn) {
  let [isMoved, isSure, isRestyled] = [false, false, false];
  for (const at of new Set([...inner, ...pathOf(block)])) {
    const all = writes.get(at) ?? [];
    const isInner = inner.includes(at);
    const isRedrawn = all.some(({ how }) => how === 'redrawn');
    for (const write of all) {
      if (write.how === 'content' && !isInner && !isRedrawn) continue;
      if (isOwn(write.region) && write.report >= written.reports - 1) {
        isMoved = true;
        isSure ||= !(write.how === 'content' && isRedrawn) && isOnlyMotion(at, write);
      } else if (write.report === written.reports) {
        if (write.how !== 'style') return 'none';
        isRestyled = true;
      }
    }
  }
  if (!isMoved) return 'none';
  return isSure && !isRestyled ? 'own' : 'numbers';
}

/** @type {(blocks: number[], isWaiting: boolean) => Motion[]} */
export function readMotion(blocks, isWaiting) {
  const elements = blocks.map((id) => elementById.get(id)?.deref());
  const isOwn = ownRegions(isWaiting);
  const candidates = [...written.current, ...written.previous];
  const moves = candidates.some((element) => writes.get(element)?.some(({ region }) => isOwn(region)));
  if (!moves || written.current.size >= MAX_WRITTEN_ELEMENTS) return blocks.map(() => 'none');
  /** For each block, the written elements that are in it and in no block below it. @type {Map<Element | undefined, Element[]>} */
  const inner = new Map(elements.map((element) => [element, []]));
  for (const element of candidates) {
    const block = pathOf(element).find((each) => inner.has(each));
    if (block) inner.get(block)?.push(element);
  }
  return elements.map((block) => (block ? motionOf(block, inner.get(block) ?? [], isOwn) : 'none'));
}

/** Whether an element was last written by a routine of the page's own that keeps writing there. @param {Element} element */
export function isTicking(element) {
  const { parentElement } = element;
  const write = writes.get(element)?.at(-1) ?? (parentElement ? writes.get(parentElement)?.at(-1) : undefined);
  if (!write?.region || write.isWide) return false;
  const { epoch, isHome } = write.region.writer;
  return (epoch === 0 || !isHome) && isMoving(write.region);
}
