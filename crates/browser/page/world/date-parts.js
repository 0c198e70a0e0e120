// Dates and times that have a field for each part.

import { labelsOf } from './names.js';
import { elementOf, idOf, selfAndAncestors } from './nodes.js';
import { cleanText } from './text.js';
import { isVisible } from './visibility.js';

/** @import { DatePart, DateUnit } from './types.js' */

const PART = '[role=spinbutton], [role=textbox], select, input:not([type=hidden], [type=checkbox], [type=radio])';
/** How far above a part its siblings are looked for. */
const MAX_DEPTH = 5;

/** @type {[DateUnit, RegExp][]} */
const UNIT_NAMES = [
  ['period', /^(day ?period|meridiem|am ?\/? ?pm|aa|[ap]m)\b/i],
  ['year', /^(years?|yyyy)\b/i],
  ['month', /^months?\b/i],
  ['day', /^(days?|dd)\b/i],
  ['hour', /^(hours?|hh)\b/i],
  ['minute', /^minutes?\b/i],
  ['second', /^(seconds?|ss)\b/i],
];

/** A hint such as `dd/mm/yyyy` or `hh:mm` is for a field that takes all the parts. */
const WHOLE_FORM = /^\s*(dd|yyyy|hh)[-/.: ]+(mm|dd)/i;

/** What a part stands for: by its names or, in other languages, by its range. @type {(part: HTMLElement) => DateUnit | null} */
function unitOf(part) {
  const label = labelsOf(part)[0]?.textContent;
  const names = [part.ariaLabel, label, part.getAttribute('name'), part.getAttribute('placeholder')];
  const isSegment = part.matches('[role=spinbutton]');
  if (isSegment) names.push(...Object.values(part.dataset).map(String));
  for (const name of names.filter((each) => !WHOLE_FORM.test(each ?? ''))) {
    const named = UNIT_NAMES.find(([, pattern]) => pattern.test(cleanText(name)));
    if (named) return named[0];
  }
  if (part.matches('select, [role=spinbutton]') && /^(--)?([ap]m)+$/i.test(cleanText(part.textContent)))
    return 'period';
  if (!isSegment) return null;
  const max = Number(part.ariaValueMax);
  if (max === 9999) return 'year';
  if (max === 12) return 'month';
  if (max >= 28 && max <= 31) return 'day';
  if (max === 23) return 'hour';
  return max === 59 ? 'minute' : null;
}

/** The parts in an element. A unit that comes again starts another date, as in a range. @param {Element} container */
function datesIn(container) {
  /** @type {DatePart[][]} */
  const dates = [[]];
  const parts = [.../** @type {NodeListOf<HTMLElement>} */ (container.querySelectorAll(PART))];
  const units = parts.map(unitOf);
  for (const [at, part] of parts.entries()) {
    let unit = units[at];
    if (!unit || !isVisible(part)) continue;
    // A range alone does not tell months from hours, or minutes from seconds.
    if (unit === 'month' && units[at + 1] === 'minute') unit = 'hour';
    else if (unit === 'minute' && units[at - 1] === 'minute') unit = 'second';
    if (dates[dates.length - 1].some((each) => each.unit === unit)) dates.push([]);
    dates[dates.length - 1].push({ node: idOf(part), unit, isList: part instanceof HTMLSelectElement });
  }
  return dates.filter((parts) => has(parts, ['year', 'month']) || has(parts, ['hour', 'minute']));
}

/** @type {(parts: DatePart[], units: DateUnit[]) => boolean} */
const has = (parts, units) => units.every((unit) => parts.some((part) => part.unit === unit));

/**
 * The parts of the date that an element belongs to or holds, and of the one after it if that ends a range.
 * @type {(element: HTMLElement) => DatePart[][]}
 */
export function datePartsOf(element) {
  const isStandIn = element.matches('input[aria-hidden=true]');
  if (element.matches('[role=group], fieldset') || isStandIn) {
    return datesIn(isStandIn ? (element.parentElement ?? element) : element).slice(0, 2);
  }
  if (!element.matches(PART) || !unitOf(element)) return [];
  /** @type {DatePart[][]} */
  let found = [];
  for (const ancestor of selfAndAncestors(element).slice(1, MAX_DEPTH + 1)) {
    const dates = datesIn(ancestor);
    const own = dates.findIndex((parts) => parts.some((part) => part.node === idOf(element)));
    if (own >= 0) found = dates.slice(own, own + 2);
    const isWhole = ancestor.matches('fieldset, form') || ancestor.querySelector(':scope > label');
    if (found.length && (isWhole || dates.length > 1)) break;
  }
  return found;
}

/** The number that a part holds: 0 for AM and 1 for PM. @type {(node: number, unit: DateUnit) => number | null} */
export function datePartValue(node, unit) {
  const part = elementOf(node);
  if (part instanceof HTMLSelectElement) return numberOfOption(part.selectedOptions[0], unit);
  const shown = cleanText(part instanceof HTMLInputElement ? part.value : part.textContent).replace(/\p{Cf}/gu, '');
  return numberIn(shown, unit) ?? (unit === 'period' ? null : numberIn(part.ariaValueNow ?? '', unit));
}

/** @type {(text: string, unit: DateUnit) => number | null} */
function numberIn(text, unit) {
  if (unit === 'period') return /^[ap]\.? ?m/i.test(text) ? Number(/^p/i.test(text)) : null;
  return /^\d+$/.test(text) ? Number(text) : null;
}

/** @type {(option: HTMLOptionElement | undefined, unit: DateUnit) => number | null} */
function numberOfOption(option, unit) {
  if (!option) return null;
  const number = numberIn(cleanText(option.label), unit);
  if (number !== null || unit !== 'month') return number;
  // Months that go by name are the last twelve options.
  const month = option.index + 13 - (option.closest('select')?.length ?? 0);
  return month > 0 ? month : null;
}

/** The index of the option that stands for a number. @type {(node: number, unit: DateUnit, number: number) => number | null} */
export function datePartOption(node, unit, number) {
  const { options } = /** @type {HTMLSelectElement} */ (elementOf(node));
  return [...options].find((option) => !option.disabled && numberOfOption(option, unit) === number)?.index ?? null;
}
