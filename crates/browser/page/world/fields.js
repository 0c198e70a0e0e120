// Reading and setting form fields, whatever widget they are.

import { nextFrame, nextTask } from './activity.js';
import { mayOpenCalendar } from './calendar.js';
import { codeEditorAround, codeLines, inputOfCodeEditor, isCodeEditor } from './code-editors.js';
import { enter, isInlineEditor } from './commit.js';
import { datePartsOf } from './date-parts.js';
import { visiblePartOf } from './hit-test.js';
import { selectBehind } from './names.js';
import { elementOf, focusedElement, idOf, selfAndAncestors, shadowOf } from './nodes.js';
import { isSecretField } from './passwords.js';
import { PICKER_TYPES, isEditable, roleOf } from './roles.js';
import { isReadOnly, shownValue } from './states.js';
import { cleanText } from './text.js';
import { askTracker } from './tracker-link.js';
import { handleOf, isVisible } from './visibility.js';
import { editingHostOf } from './words.js';

/** @import { FieldInfo, Pattern } from './types.js' */

const TEXT_ENTRY =
  'input:not([type=hidden], [type=checkbox], [type=radio], [type=file], [type=submit], [type=button]), textarea';
/** In pixels: an input this wide has room for more than one character. */
const MAX_BOX_WIDTH = 64;

/**
 * The element that takes the text when a person types into `element`.
 * @param {HTMLElement} element
 * @returns {HTMLElement}
 */
function textInputOf(element) {
  const editor = codeEditorAround(element);
  const labelled = element.closest('label')?.control;
  if (editor || element.matches('input, textarea, select')) return /** @type {HTMLElement} */ (editor ?? element);
  if (isEditable(element)) return editingHostOf(element);
  const inner = [...(shadowOf(element) ?? element).querySelectorAll(`${TEXT_ENTRY}, [contenteditable]`)].filter(
    (each) => isVisible(each) || isKeySink(/** @type {HTMLElement} */ (each)),
  );
  return (
    labelled ??
    /** @type {HTMLElement} */ (inner.length === 1 || (inner.length && codeBoxes(inner[0]).length) ? inner[0] : element)
  );
}

/** The one-character boxes of a code, from `first` on. @param {Element} first */
export function codeBoxes(first) {
  /** @param {Element} each */
  const isBox = (each) => {
    if (!(each instanceof HTMLInputElement) || !each.matches(TEXT_ENTRY) || each.role === 'spinbutton') return false;
    if (each.maxLength === 1) return true;
    if (!each.offsetWidth || each.offsetWidth >= MAX_BOX_WIDTH) return false;
    // The first box may take a whole code, for the browser to fill in.
    if (each.autocomplete === 'one-time-code') return true;
    const isSquare = each.type !== 'number' && each.offsetWidth < 1.3 * each.offsetHeight;
    return each.maxLength < 0 && (each.inputMode === 'numeric' || isSquare);
  };
  if (!isBox(first)) return [];
  for (const ancestor of selfAndAncestors(first).slice(1, 5)) {
    const boxes = [...ancestor.querySelectorAll('input')].filter(isBox);
    if (boxes.length > 3 || (boxes.length > 1 && ancestor.matches('form, fieldset'))) {
      return boxes.slice(boxes.findIndex((box) => box === first));
    }
  }
  return [];
}

/** Whether an input is too small to show a text, and not meant to be seen. @param {HTMLElement} element */
function isKeySink(element) {
  if (!element.matches('textarea') && !isEditable(element)) return false;
  const { opacity, clip } = getComputedStyle(element);
  const isConcealed = opacity === '0' || clip !== 'auto' || element.getBoundingClientRect().right < 0;
  return isConcealed && element.offsetHeight < MAX_BOX_WIDTH && element.checkVisibility();
}

/** Whether a field says that typing brings up a list. @param {HTMLElement} element */
function suggests(element) {
  if (/^(dialog|grid)$/.test(element.ariaHasPopup ?? '')) return false;
  if (element.matches('[role=combobox], [list], [aria-haspopup=listbox]')) return true;
  if (element.closest('[role=combobox]')) return true;
  // Editors say this of themselves for their completions.
  const isOneLine = element instanceof HTMLInputElement || element.ariaMultiLine === 'false';
  return isOneLine && /list|both/.test(element.ariaAutoComplete ?? '');
}

/** The element that was named, if it is only a part of an editor. @type {(named: HTMLElement, editor: HTMLElement) => number | null} */
function partOf(named, editor) {
  if (named === editor || !editor.contains(named)) return null;
  const isOneLine = () =>
    named !== inputOfCodeEditor(editor) && codeLines(editor).filter(({ line }) => named.contains(line)).length < 2;
  const isPart = isCodeEditor(editor) ? isOneLine() : isEditable(named);
  return isPart ? idOf(named) : null;
}

/** How a field takes its value. @param {number} node @returns {FieldInfo} */
export function fieldInfo(node) {
  const behind = roleOf(elementOf(node)) === 'combobox' && selectBehind(elementOf(node));
  const element = textInputOf(elementOf(node));
  const input = element instanceof HTMLInputElement ? element : null;
  const role = roleOf(element);
  const boxes = codeBoxes(element).map(idOf);
  /** @type {Pattern} */
  let pattern = 'none';
  if (element instanceof HTMLSelectElement) {
    pattern = visiblePartOf(element).matches(':is([role=combobox], [role=listbox]):not(select)')
      ? 'dropdown'
      : 'select';
  } else if (isCodeEditor(element)) pattern = 'code';
  else if (isKeySink(element)) pattern = 'terminal';
  else if (handleOf(element)) pattern = 'slider';
  else if (input && (PICKER_TYPES.has(input.type) || input.type === 'range')) pattern = 'picker';
  else if (boxes.length > 1) pattern = 'boxes';
  else if (element.matches(TEXT_ENTRY)) pattern = input ? 'line' : 'lines';
  else if (isEditable(element)) pattern = 'rich';
  else if (role === 'slider' || role === 'spinbutton') pattern = 'slider';
  else if (role === 'combobox' || behind) pattern = 'dropdown';
  else if (role === 'textbox') pattern = 'rich';
  const maxLength = 'maxLength' in element && Number(element.maxLength) >= 0 ? Number(element.maxLength) : null;
  return {
    node: idOf(element),
    pattern,
    format: input?.type ?? '',
    boxes,
    dates: datePartsOf(element),
    part: partOf(elementOf(node), element),
    suggests: suggests(element),
    mayOpenCalendar: mayOpenCalendar(element),
    isInlineEditor: isInlineEditor(element),
    maxLength,
    min: input?.type === 'number' && input.min ? Number(input.min) : null,
    max: input?.type === 'number' && input.max ? Number(input.max) : null,
    readonly: isReadOnly(element),
    secret: isSecretField(element),
  };
}

/**
 * Focuses a field, with its content selected or the caret at its end. Says whether it took the focus.
 * @type {(node: number, selectAll: boolean) => boolean}
 */
export function focusField(node, selectAll) {
  const element = elementOf(node);
  const host = isEditable(element) ? editingHostOf(element) : element;
  enter(host);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    element.select();
    if (!selectAll) getSelection()?.modify('move', 'forward', 'documentboundary');
  } else if (isEditable(element)) {
    getSelection()?.selectAllChildren(element);
    if (!selectAll && element !== host) getSelection()?.collapseToEnd();
    else if (!selectAll) getSelection()?.modify('move', 'forward', 'documentboundary');
  }
  return selfAndAncestors(focusedElement()).includes(host);
}

/** A longer timer is a debounce, and does not place the caret. */
const MAX_CARET_TIMER_MS = 30;

/** Waits for the short timers and the frame that a key has asked for, in which a mask may move the caret. */
export async function caretPlaced() {
  await nextTask();
  const work = askTracker('report')?.work;
  const timers = work?.filter(({ kind, delay }) => kind === 'timer' && delay <= MAX_CARET_TIMER_MS) ?? [];
  const dueIn = Math.max(0, ...timers.map(({ delay, age }) => delay - age + 1));
  if (timers.length) await new Promise((resolve) => setTimeout(resolve, dueIn));
  const input = focusedElement();
  const rest = input instanceof HTMLInputElement ? input.value.slice(input.selectionEnd ?? input.value.length) : '';
  const isBeforeEnd = /[\p{L}\p{N}]/u.test(rest);
  if (!work || work.some(({ kind }) => kind === 'frame') || isBeforeEnd) await nextFrame();
}

export function isFocusSecret() {
  const element = focusedElement();
  return !!element && isSecretField(element);
}

/** @param {number} node */
export const isMarkedInvalid = (node) => elementOf(node).ariaInvalid === 'true';

/** @type {(node: number, text: string) => void} */
export function replaceSelection(node, text) {
  const area = /** @type {HTMLTextAreaElement} */ (elementOf(node));
  area.setRangeText(text, area.selectionStart, area.selectionEnd, 'end');
  dispatchChange(area);
}

/** @param {number} node */
export function focusEditor(node) {
  inputOfCodeEditor(elementOf(node))?.focus();
}

/** The field that has the focus, if it takes text. */
export function focusedTextField() {
  const element = focusedElement();
  return element && (element.matches(TEXT_ENTRY) || isEditable(element)) && !isReadOnly(element) ? idOf(element) : null;
}

/** What a field holds now. @param {number} node */
export function fieldValue(node) {
  const element = elementOf(node);
  return shownValue(element, 'textbox');
}

/** @param {Element} element */
export function dispatchChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Sets a date, colour or range. A value that the field would not keep is refused, with what it takes.
 * @type {(node: number, value: string) => {Ok: string} | {Err: string}}
 */
export function setPicker(node, value) {
  const input = /** @type {HTMLInputElement} */ (elementOf(node));
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value;
  let kept = trial.value !== '' || value === '';
  if (input.type === 'range') kept = +trial.value === +value;
  else if (input.type === 'color') kept = trial.value === value.toLowerCase();
  if (!kept || trial.validity.rangeOverflow || trial.validity.rangeUnderflow) {
    /** @type {Record<string, string | undefined>} */
    const formats = {
      date: 'YYYY-MM-DD',
      time: 'HH:MM',
      'datetime-local': 'YYYY-MM-DDTHH:MM',
      month: 'YYYY-MM',
      week: 'YYYY-Www',
      color: '#rrggbb',
    };
    const format = formats[input.type] ?? `a number in steps of ${input.step || 1}`;
    const [min, max] = input.type === 'range' ? [input.min || '0', input.max || '100'] : [input.min, input.max];
    return { Err: cleanText(`${format} ${min && `from ${min}`} ${max && `up to ${max}`}`) };
  }
  enter(input);
  input.value = value;
  dispatchChange(input);
  return { Ok: trial.value };
}

/** Sends a clipboard event to the focused element. The system's clipboard is not touched. @type {(name: string, data: DataTransfer) => boolean} */
function isClipboardEventTaken(name, clipboardData) {
  const event = new ClipboardEvent(name, { clipboardData, bubbles: true, cancelable: true, composed: true });
  focusedElement()?.dispatchEvent(event);
  return event.defaultPrevented;
}

/** Editors indent and close brackets as keys arrive, but take a paste as it is. @param {string} text */
export async function pasteText(text) {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  const isTaken = isClipboardEventTaken('paste', data);
  await nextTask();
  return isTaken;
}

/** Code editors draw only the lines in view, but copy them all. */
export function copyText() {
  const data = new DataTransfer();
  isClipboardEventTaken('copy', data);
  const element = focusedElement();
  return data.getData('text/plain') || (element instanceof HTMLTextAreaElement ? element.value : '');
}
