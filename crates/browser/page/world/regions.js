// Which places in the page change by themselves. A region is one routine's writes to one place, such as a clock's to
// its text or a ticker's to its table. A routine that runs all the time may also be handed an action's result, so it is
// never enough to know who wrote: the place must have been changing, at this pace, when no action could be the cause.

import { unclobbered } from './clobbering.js';

/** @import { Writer } from './tracker-link.js' */

/**
 * @typedef {object} Region
 * @property {Writer} writer As it was at the last change.
 * @property {number} born
 * @property {number} count The changes in the present run that no action can have caused.
 * @property {number} first When that run began.
 * @property {number} last
 * @property {boolean} isSteady Whether it has changed along with its routine's rounds, from the start.
 * @property {number} additions How often text was added to it.
 * @property {{words: boolean[], count: number} | 'varied'} [pattern] Which words of its text all its changes have
 *   replaced, and how many those were.
 */

/** So many changes at an even pace show that a region moves by itself. */
const MIN_CHANGES = 3;
/** A pause of more than this many of its usual ones, plus some slack, ends a run of changes. */
const MAX_PAUSES = 3;
const PAUSE_SLACK_MS = 250;
/** A steady routine may pass a region over for this many rounds. */
const MAX_SKIPPED_ROUNDS = 10;
const ROUND_MS = 100;
const MAX_REGIONS = 2000;
const MAX_COMPARED_TEXT = 400;

/** By routine and place, the least recently written first. @type {Map<string, Region>} */
const regions = new Map();
/** @type {WeakMap<Node, number>} */
const serials = new WeakMap();
let lastSerial = 0;

/** @param {Node} node */
function serialOf(node) {
  if (!serials.has(node)) serials.set(node, ++lastSerial);
  return serials.get(node);
}

/** Cells of one table are one place, and so are namesakes, and slides. @type {(element: Element, isRestyled: boolean) => string} */
function placeOf(element, isRestyled) {
  const list = unclobbered(element.closest('tbody, ul, ol, [role=rowgroup]'));
  if (list) return `in ${serialOf(list)}`;
  if (isRestyled) return `under ${serialOf(element.parentNode ?? element)}`;
  const name = element.getAttribute('class')?.trim().split(' ', 1)[0];
  return name ? `${element.localName}.${name}` : `at ${serialOf(element)}`;
}

/** @type {(writer: Writer, element: Element, isRestyled: boolean) => Region} */
export function regionOf(writer, element, isRestyled) {
  const key = `${writer.routine} ${placeOf(element, isRestyled)}`;
  const now = performance.now();
  const isSteady = writer.isHome || writer.isFirstRound;
  const blank = { writer, born: now, count: 0, first: now, last: now, isSteady, additions: 0 };
  const region = regions.get(key) ?? blank;
  regions.delete(key);
  regions.set(key, region);
  if (regions.size > MAX_REGIONS) regions.delete(/** @type {string} */ (regions.keys().next().value));
  return region;
}

/** @param {Region} region */
function keepsPace({ count, first, last }) {
  return count < 2 || performance.now() - last <= (MAX_PAUSES * (last - first)) / (count - 1) + PAUSE_SLACK_MS;
}

/** Whether the region has changed often enough for its changes to be the page's own. @param {Region} region */
export function isMoving(region) {
  const { count, isSteady, writer } = region;
  if (isSteady && !writer.fed) return count > 0;
  const needed = isSteady && !writer.isPrompted ? MIN_CHANGES - 1 : MIN_CHANGES;
  return count >= needed && keepsPace(region);
}

/** Whether it is also known to be a feed, whose new entries need not be shown. @param {Region} region */
export const isFeed = (region) => region.count >= MIN_CHANGES;

/**
 * Notes which words an edit replaces. Gives whether that is more than those that have always moved in its region, as
 * when the number of items changes in "2 items, reserved for 59 s".
 * @type {(region: Region, before: string, after: string) => boolean}
 */
export function noteWords(region, before, after) {
  if (before === after || region.pattern === 'varied') return false;
  const [old, now] = [before, after].map((text) => (text.length > MAX_COMPARED_TEXT ? [] : text.split(/\s+/)));
  if (old.length !== now.length) {
    region.pattern = undefined;
    return false;
  }
  const replaced = now.map((word, at) => word !== old[at]);
  const { words, count } = region.pattern ?? { words: replaced, count: 0 };
  const hasUsual = now.length === words.length && words.every((moves, at) => replaced[at] || !moves);
  const hasMore = replaced.some((moves, at) => moves && !words[at]);
  if (hasUsual && hasMore && count >= MIN_CHANGES) return true;
  region.pattern = hasUsual && !hasMore ? { words, count: count + 1 } : 'varied';
  return false;
}

/**
 * Notes a round in which `writer` wrote to a region. `isActing` says that an action has yet to be answered.
 * @type {(region: Region, writer: Writer, round: {changed: boolean, grew: boolean}, isActing: boolean) => void}
 */
export function noteRound(region, writer, { changed, grew }, isActing) {
  const isRegular = changed && writer.isSteady && writer.round - region.writer.round <= MAX_SKIPPED_ROUNDS;
  // One round may write in several steps.
  const isSameRound = writer.round === region.writer.round && performance.now() - region.last < ROUND_MS;
  if (isSameRound && region.count > 0) return;
  region.isSteady &&= isRegular;
  if (!changed) return;
  region.writer = writer;
  const mayBeResult = !writer.isHome && (writer.fed ? writer.isPrompted : isActing);
  const isSure = region.isSteady && !writer.fed;
  if (!isSure && (!keepsPace(region) || (mayBeResult && !isMoving(region)))) region.count = 0;
  if (mayBeResult && !isSure && region.count === 0) return;
  region.last = performance.now();
  if (region.count++ === 0) region.first = region.last;
  if (grew) region.additions++;
}
