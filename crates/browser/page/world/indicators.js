// What a page shows of its own progress: nothing yet, a spinner, the word "Loading", a toast.

import { unclobbered } from './clobbering.js';
import { firstMatch } from './first-match.js';
import { GRID, GridRows } from './grid-parts.js';
import { flatText, queryAll, selfAndAncestors } from './nodes.js';
import { hasArea, isDrawn, isVisible, visibleText } from './visibility.js';

/** These say by their markup that something is loading. */
const DECLARED_BUSY =
  '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), ' +
  ':is([role=img], svg):is([aria-label$="ing..."], [aria-label$="ing…"])';
/** These only have a name that suggests it. */
const NAMED_BUSY = '[class*=spinner i], [class*=skeleton i], .loader, .loading';
const CONTROLS = 'input, button, select, textarea, a[href], [role=option], [role=spinbutton], [role=button]';
const LOADING_WORDS = /^(loading|please wait|one moment|redirecting)\b(.{0,30}(…|\.\.\.)|\W*)$/i;
const PROGRESS_WORDS = /ing\b.{0,30}(…|\.\.\.)$|\b(queued|started|pending|running|processing|in progress|retrying)\b/i;
const MAX_SIGN_LENGTH = 80;
const MAX_INDICATORS = 20;
/** An element with more children than this is no message. */
const MAX_SIGN_CHILDREN = 20;
/** How many tables are looked at for data, and how many rows of each. */
const MAX_GRIDS = 20;
const MAX_GRID_ROWS = 20;
/** How much of a page's text is searched. */
const MAX_SEARCHED_TEXT = 20_000;
const PLENTY_OF_TEXT = 1000;
/** Rows that only hold a place are empty, or all say the same. */
const MIN_DIFFERENT_ROWS = 5;

/** The texts at the start of `root` that are not blank. @param {Element} root */
function* textsIn(root) {
  /** The next node to visit at each depth. @type {(Node | null)[]} */
  const next = [root.firstChild];
  for (let length = 0; length < MAX_SEARCHED_TEXT && next.length;) {
    const node = unclobbered(next.pop() ?? null);
    if (!node) continue;
    next.push(node.nextSibling);
    if (node instanceof Element && node.localName !== 'script' && node.localName !== 'style')
      next.push(node.firstChild);
    const text = node instanceof Text ? node.data.trim() : '';
    length += text.length;
    if (text) yield { text, parent: /** @type {Element} */ (unclobbered(node.parentElement)) };
  }
}

/** A spinner holds nothing to read or use. The wheels of a time picker, which may have that name, do. @param {Element} element */
function isPlaceholder(element) {
  const outer = unclobbered(element.parentElement?.closest('[class*=spinner i]') ?? null) ?? element;
  if (outer.querySelector(CONTROLS)) return false;
  const text = (outer.textContent ?? '').trim();
  return !text || LOADING_WORDS.test(text) || PROGRESS_WORDS.test(text);
}

/** @param {Element} element */
function isEndlesslyAnimated(element) {
  const animations = element.getAnimations?.({ subtree: true }) ?? [];
  return animations.some((each) => each.playState === 'running' && each.effect?.getTiming().iterations === Infinity);
}

/** @param {Element} element */
const isIndicator = (element) =>
  isDrawn(element) && (element.matches(DECLARED_BUSY) || isPlaceholder(element) || isEndlesslyAnimated(element));

/** Whether `root` is an indicator of loading or, if it is `searched`, holds one. @type {(root: Element, searched: boolean) => boolean} */
export function showsLoading(root, searched) {
  const selector = `${DECLARED_BUSY}, ${NAMED_BUSY}`;
  if (root.matches(selector) && isIndicator(root)) return true;
  if (!searched) return false;
  if ([...root.querySelectorAll(selector)].slice(0, MAX_INDICATORS).map(unclobbered).some(isIndicator)) return true;
  for (const { text, parent } of textsIn(root)) {
    if (text.length > MAX_SIGN_LENGTH || !/^(loading|please|one|redirecting)/i.test(text)) continue;
    const isAlone = LOADING_WORDS.test((parent.textContent ?? '').trim());
    if (isAlone && !parent.closest('a, code, pre, th, option, textarea') && isDrawn(parent)) return true;
  }
  return false;
}

/** Whether an element says that something is under way, as "Exporting…" does. @param {Element} element */
export function showsProgress(element) {
  if (element.childElementCount > MAX_SIGN_CHILDREN) return false;
  const text = (element.textContent ?? '').trim();
  return text.length <= MAX_SIGN_LENGTH && PROGRESS_WORDS.test(text) && isDrawn(element);
}

/** Whether an element is a short message that floats over the page. @param {Element} element */
export function isToast(element) {
  if (element.childElementCount > MAX_SIGN_CHILDREN || element.closest('dialog, [role=dialog]')) return false;
  const { length } = (element.textContent ?? '').trim();
  if (!length || length > 3 * MAX_SIGN_LENGTH) return false;
  const floats = (/** @type {Element} */ each) =>
    getComputedStyle(each).position === 'fixed' && each.clientHeight < innerHeight / 2;
  return !!element.closest('[class*=toast i], [class*=snack i]') || selfAndAncestors(element).some(floats);
}

const mainPart = () => unclobbered(firstMatch(document.body, 'main, #root, #app, #__next')) ?? document.body;

/** Whether the page's main part shows nothing, although scripts may yet fill it. */
export function isBlank() {
  if (!document.body) return document.contentType === 'text/html';
  if (!document.scripts.length && document.readyState !== 'loading') return false;
  const main = mainPart();
  for (const { parent } of textsIn(main)) if (isVisible(parent) && parent.localName !== 'noscript') return false;
  if (main.localName !== 'main' && main !== document.body && textLength() >= PLENTY_OF_TEXT) return false;
  const widgets = queryAll('input, button, select, textarea, canvas, img, svg, iframe, video, embed');
  return !widgets.some((widget) => selfAndAncestors(widget).includes(main) && hasArea(widget)) && !visibleText(main);
}

/** Whether a table has data. A grid that draws only the rows in view has its content, however little text that is. */
function showsRows() {
  const hasData = (/** @type {Element} */ grid) =>
    new Set(new GridRows(grid).data().slice(0, MAX_GRID_ROWS).map(flatText)).size >= MIN_DIFFERENT_ROWS;
  return queryAll(GRID).slice(0, MAX_GRIDS).some(hasData);
}

/** The length of the page's text outside its menus. Counting stops once there is plenty. */
function textLength() {
  let length = 0;
  for (const { text, parent } of document.body ? textsIn(document.body) : []) {
    if (!parent.closest('nav, header, footer, aside, noscript')) length += text.length;
    if (length >= PLENTY_OF_TEXT) break;
  }
  return length;
}

/** The same, where a table with data counts as plenty. */
export function contentLength() {
  const length = textLength();
  return length < PLENTY_OF_TEXT && showsRows() ? PLENTY_OF_TEXT : length;
}
