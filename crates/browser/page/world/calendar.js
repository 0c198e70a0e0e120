// Calendars, known by their shape: the numbers from 1 to 28 or more, seven to a row, under the name of a month.

import { nextFrame } from './activity.js';
import { allRoots, childrenOf, elementOf, focusedElement, idOf, parentOf, selfAndAncestors } from './nodes.js';
import { classOf } from './roles.js';
import { isDisabled } from './states.js';
import { cleanText } from './text.js';
import { ROOT_TAGS, hasArea, isVisible } from './visibility.js';

/** @import { CalendarDay, DateHints } from './types.js' */
/** @typedef {{days: HTMLElement[], grid: Element}} Month */

const MIN_DAYS = 28;
/** How long a calendar is given to turn its page. */
const MAX_FRAMES_A_PAGE = 40;
/** How far above its days a calendar's caption and arrows are looked for. */
const MAX_DEPTH = 7;
const CONFIRM = /^(ok|okay|apply|confirm|done|确 ?定)$/i;
/** A date in a longer text, such as a title, says nothing of the form that a field wants. */
const DATE_AFTER_WORDS = /\p{L}{4}.*\d[-/.]\d/u;
const GIVES_FORM = /example|e\.g\.|format|mm/i;

/** The days of the months that were shown before the field was opened. @type {WeakSet<Element>} */
let oldDays = new WeakSet();
/** The buttons that were shown then. @type {WeakSet<Element>} */
let oldButtons = new WeakSet();

/** @type {(element: Element, ancestor: Element) => boolean} */
const isIn = (element, ancestor) => selfAndAncestors(element).includes(ancestor);

/** The popup that an element lies in, unless the field lies in it too. @type {(element: Element, field: Element) => Element | undefined} */
function popupOf(element, field) {
  const outside = selfAndAncestors(element).filter((each) => !isIn(field, each));
  return outside.findLast((each) => /absolute|fixed/.test(getComputedStyle(each).position));
}

/** @param {HTMLElement[]} days */
function isSevenToARow(days) {
  const [first, eighth] = [days[0], days[7]].map((day) => day.getBoundingClientRect());
  const apart = Math.abs(first.left + first.width / 2 - eighth.left - eighth.width / 2);
  return apart < first.height && eighth.top > first.top && eighth.top - first.top < 6 * first.height;
}

/** Every month that is drawn. @returns {Month[]} */
function shownMonths() {
  /** @type {HTMLElement[][]} */
  const runs = [];
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      const text = node.nodeValue?.trim() ?? '';
      const cell = node.parentElement;
      if (!/^\d\d?$/.test(text) || !cell || cell.closest('th, [role=rowheader]') || !isVisible(cell)) continue;
      const run = runs.at(-1);
      if (run && Number(text) === run.length + 1) run.push(cell);
      else if (Number(text) === 1) runs.push([cell]);
    }
  }
  const months = runs.filter((days) => days.length >= MIN_DAYS && days.length <= 31 && isSevenToARow(days));
  return months.map((days) => {
    const grid = selfAndAncestors(days[0]).find((each) => isIn(days[MIN_DAYS - 1], each));
    return { days, grid: grid ?? document.body };
  });
}

/** The months that belong to a field: those inside it, or else those that it has opened. @param {Element} field */
function monthsOf(field) {
  const months = shownMonths();
  const inside = months.filter(({ grid }) => isIn(grid, field));
  return inside.length ? inside : months.filter(({ days }) => !oldDays.has(days[0]));
}

/** The patterns for each month's name in the page's language, the reader's and English: long ones first. */
function monthPatterns() {
  const patterns = [];
  for (const length of /** @type {const} */ (['long', 'short'])) {
    for (const locale of [pageLocale(), navigator.language, 'en']) {
      const format = new Intl.DateTimeFormat(locale, { month: length });
      for (let month = 0; month < 12; month++) {
        const name = format.format(new Date(2000, month, 15)).replace(/[^\p{L}\p{M}\p{N} ]/gu, '');
        const spaced = name.replace(/(\d) ?(?=\D)/, '$1 ?');
        patterns.push({ month, pattern: new RegExp(`(?<![a-z\\d])${spaced}(?![a-z])`, 'iu') });
      }
    }
  }
  return patterns;
}

function pageLocale() {
  try {
    return Intl.getCanonicalLocales(document.documentElement.lang)[0];
  } catch {
    return navigator.language;
  }
}

/** @type {ReturnType<typeof monthPatterns> | undefined} */
let knownMonths;

/** The month that a text names, counted from the year 0. @param {string} text */
function monthIn(text) {
  const [, isoYear, isoMonth] = text.match(/\b(\d{4})-(\d\d)\b/) ?? [];
  if (isoYear) return Number(isoYear) * 12 + Number(isoMonth) - 1;
  const year = text.match(/(?<!\d)[12]\d{3}(?!\d)/);
  knownMonths ??= monthPatterns();
  const named = year && knownMonths.find(({ pattern }) => pattern.test(text));
  return named ? Number(year[0]) * 12 + named.month : null;
}

/** The words that an element shows, with what its lists and fields hold. @type {(node: Node) => string} */
function captionText(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLSelectElement) return node.selectedOptions[0]?.label ?? '';
  if (node instanceof HTMLInputElement) return node.value;
  if (node instanceof Element && getComputedStyle(node).display === 'none') return '';
  return childrenOf(node).map(captionText).join(' ');
}

/** Which month this is: by a label on one of its days, or else by the nearest caption. @param {Month} month */
function numberOf({ days, grid }) {
  const around = selfAndAncestors(days[14]);
  for (const each of around.slice(0, around.indexOf(grid) + 1)) {
    for (const { name, value } of each.attributes) {
      const number = /^(aria-label|title|datetime|data-.*)$/.test(name) ? monthIn(value) : null;
      if (number !== null) return number;
    }
  }
  for (const each of selfAndAncestors(grid).slice(0, MAX_DEPTH)) {
    const number = monthIn(captionText(each));
    if (number !== null) return number;
  }
  return null;
}

/** What can be pressed in an element, outermost only. @type {(element: Element) => HTMLElement[]} */
function pressablesIn(element) {
  const children = childrenOf(element).filter((child) => child instanceof Element);
  return children.flatMap((child) => {
    const isPressable = child.matches('button, a, [role=button]') || getComputedStyle(child).cursor === 'pointer';
    if (!isPressable) return pressablesIn(child);
    return hasArea(child) && isVisible(child) ? [/** @type {HTMLElement} */ (child)] : [];
  });
}

/** @param {HTMLElement} arrow */
const wordsOf = (arrow) => `${arrow.ariaLabel} ${arrow.title} ${arrow.textContent} ${classOf(arrow)}`;

/**
 * The arrows that turn a calendar one way, by a month and by a year. Where nothing names them, the outer one is the
 * year's.
 * @type {(months: Month[], forward: boolean, field: Element) => {month?: HTMLElement, year?: HTMLElement}}
 */
function arrowsOf(months, forward, field) {
  const { grid } = months[forward ? months.length - 1 : 0];
  const direction = forward ? /next/i : /prev/i;
  const top = popupOf(grid, field);
  const around = selfAndAncestors(grid);
  const containers = around.slice(0, top ? around.indexOf(top) + 1 : MAX_DEPTH);
  const candidates = containers
    .filter((each) => !ROOT_TAGS.has(each.localName))
    .map((container) => pressablesIn(container).filter((each) => !/^\d+$/.test(cleanText(each.textContent))));
  let arrows = candidates.map((all) => all.filter((each) => direction.test(wordsOf(each)))).find((all) => all.length);
  if (!arrows) {
    const icons = candidates.map((all) => all.filter((each) => !/[\p{L}\p{N}]/u.test(each.textContent ?? '')));
    // Of several months, the first has the arrows back and the last those forward.
    const holdsAll = (/** @type {number} */ level) => months.every((month) => isIn(month.grid, containers[level]));
    const all = icons.find((each, level) => each.length > 1 && holdsAll(level)) ?? [];
    const half = Math.floor(all.length / 2);
    arrows = forward ? all.slice(-half) : all.slice(-2 * half, -half);
  }
  if (!forward) arrows.reverse();
  const year = arrows.find((each) => /year/i.test(wordsOf(each)) && !/month/i.test(wordsOf(each)));
  const [month, outer] = arrows.filter((each) => each !== year);
  return { month, year: year ?? outer };
}

/**
 * Looks for a day in a field's calendar. If its month is not shown, turns one page towards it.
 * @type {(node: number, year: number, month: number, day: number) => Promise<CalendarDay>}
 */
export async function findDay(node, year, month, day) {
  const field = elementOf(node);
  const months = monthsOf(field);
  const numbers = months.map(numberOf);
  const wanted = year * 12 + month - 1;
  const cell = months[numbers.lastIndexOf(wanted)]?.days[day - 1];
  if (cell) {
    const own = selfAndAncestors(cell).slice(0, 3);
    if (own.some(isDisabled)) return { state: 'unavailable', node: null };
    const isSelected = own.some((each) => each.ariaSelected === 'true');
    return { state: isSelected ? 'selected' : 'shown', node: idOf(cell) };
  }
  const forward = wanted > (numbers[0] ?? 0);
  const edge = forward ? months.length - 1 : 0;
  const shown = numbers[edge];
  if (shown === null || shown === undefined) return { state: 'noCalendar', node: null };
  const arrows = arrowsOf(months, forward, field);
  const byYear = Math.abs(wanted - shown) >= 12 && arrows.year && !isDisabled(arrows.year);
  const arrow = byYear ? arrows.year : arrows.month;
  if (!arrow || isDisabled(arrow)) return { state: 'unavailable', node: null };
  // A listener may be on the arrow's icon.
  const inner = arrow.matches('button') ? arrow : (arrow.firstElementChild ?? arrow);
  inner.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));
  for (let frame = 0; frame < MAX_FRAMES_A_PAGE; frame++) {
    await nextFrame();
    const turned = monthsOf(field).map(numberOf);
    const fresh = turned.filter((number) => number !== null).filter((number) => !numbers.includes(number));
    // An arrow that leads no nearer was taken for another.
    const isNearer = fresh.some((number) => Math.abs(wanted - number) < Math.abs(wanted - shown));
    if (fresh.length) return { state: isNearer ? 'turned' : 'unavailable', node: null };
  }
  return { state: 'unavailable', node: null };
}

/** Whether a field's calendar is open in a popup. @param {number} node */
export function isCalendarOpen(node) {
  const field = elementOf(node);
  return monthsOf(field).some(({ grid }) => popupOf(grid, field));
}

/**
 * Most popups close when the mouse goes down elsewhere. The element around the field and its label gets that event,
 * since a press further out might close a dialog too.
 * @param {number} node
 */
export function pressBeside(node) {
  const around = selfAndAncestors(parentOf(elementOf(node)));
  const beside = around.find((each) => each.localName !== 'label' && each.querySelector('label')) ?? around[3];
  const options = { bubbles: true, composed: true, pointerType: 'mouse' };
  for (const name of ['pointerdown', 'mousedown', 'pointerup', 'mouseup']) {
    (beside ?? document.body).dispatchEvent(new PointerEvent(name, options));
  }
}

/** The button with which the popup of a date or time is accepted. @type {(node: number) => number | null} */
export function confirmButton(node) {
  const field = elementOf(node);
  for (const button of allRoots().flatMap((root) => [...root.querySelectorAll('button')])) {
    if (!CONFIRM.test(cleanText(button.textContent)) || !isVisible(button) || isDisabled(button)) continue;
    const popup = popupOf(button, field);
    // Days, hours or minutes tell a picker from any other popup.
    const isPicker = popup && /\b0?9\s+10\s+11\b/.test(captionText(popup));
    if (isPicker && !oldButtons.has(button)) return idOf(button);
  }
  return null;
}

/** Whether an element is, or says that it opens, a calendar. @param {HTMLElement} element */
export function mayOpenCalendar(element) {
  if (/^(dialog|grid)$/.test(element.ariaHasPopup ?? '')) return true;
  if (element.matches('[role=combobox], [aria-haspopup=listbox], select')) return false;
  if (element.matches('[role=grid], [role=application], table') || element.querySelector('[role=grid]')) return true;
  const words = `${element.ariaLabel} ${element.textContent?.slice(0, 80)}`;
  return element.matches('[aria-expanded]') && /date|calendar|\b\d{4}\b/i.test(words);
}

/** The two inputs of a range, which share one frame and one label. @param {HTMLElement} field */
function rangeInputs(field) {
  for (let frame = parentOf(field), depth = 0; frame && depth < 3; frame = parentOf(frame), depth++) {
    const inputs = [...frame.querySelectorAll('input')].filter((input) => input.type === 'text' && isVisible(input));
    if (inputs.length < 2) continue;
    const [start, end] = inputs.map((input) => input.getBoundingClientRect());
    const isFramed = getComputedStyle(inputs[0]).borderLeftWidth === '0px' && !frame.querySelector('label');
    return inputs.length === 2 && isFramed && Math.abs(start.top - end.top) < start.height ? inputs : [];
  }
  return [];
}

/**
 * What a field shows of the form in which it wants a date. Also notes which calendars are not its own.
 * @type {(node: number) => DateHints}
 */
export function readDateHints(node) {
  const field = elementOf(node);
  const range = rangeInputs(field);
  const focused = focusedElement();
  // The end of a range is picked in the calendar that its start has opened.
  const isInUse = field.ariaExpanded === 'true' || field === focused || field === range[1];
  const isForeign = (/** @type {Element} */ each) => !isInUse || !popupOf(each, field);
  const days = shownMonths().map((month) => month.days[0]);
  oldDays = new WeakSet(days.filter(isForeign));
  const buttons = [...document.querySelectorAll('button')].filter((each) => CONFIRM.test(cleanText(each.textContent)));
  oldButtons = new WeakSet(buttons.filter((each) => isVisible(each) && isForeign(each)));

  const input = /** @type {HTMLInputElement} */ (field);
  const notes = [...(input.labels ?? []), ...(field.ariaDescribedByElements ?? [])].map((each) => each.textContent);
  const values = [input, ...range].map((each) => each.value).filter((value) => !DATE_AFTER_WORDS.test(value));
  const examples = [field.ariaLabel, ...notes].filter((note) => GIVES_FORM.test(note ?? ''));
  const samples = [input.placeholder, ...values, ...examples];
  const order = new Intl.DateTimeFormat(pageLocale()).formatToParts().map(({ type }) => type);
  return {
    samples: samples.map(cleanText).filter(Boolean),
    isDayFirst: order.indexOf('day') < order.indexOf('month'),
    rangeEnd: range[0] === field ? idOf(range[1]) : null,
    isInline: days.some((day) => isIn(day, field)),
  };
}
