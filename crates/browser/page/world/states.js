// The value and the states of a control, as the view shows them.

import { drawnCode, isCodeEditor } from './code-editors.js';
import { isSecretField } from './passwords.js';
import { FIELD_ROLES, PICKER_TYPES, classOf, isEditable } from './roles.js';
import { cleanText, truncate } from './text.js';
import { hasArea, isVisible, visibleText } from './visibility.js';

/** @type {(element: HTMLElement, role: string) => string} */
export function shownValue(element, role) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((each) => cleanText(each.label)).join(', ');
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return FIELD_ROLES.has(role) ? element.value : '';
  }
  if (!FIELD_ROLES.has(role)) return '';
  if (isCodeEditor(element)) return drawnCode(element);
  if (isEditable(element)) return element.innerText.replaceAll('\xa0', ' ').replace(/\n\n/g, '\n').replace(/\n$/, '');
  const announced = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return announced ?? element.querySelector('input')?.value ?? visibleText(element).replace(/^×\s*/, '');
}

/** All that a script can change in a field without a mutation. @type {(field: HTMLElement, role: string) => string} */
export function liveState(field, role) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const box = field instanceof HTMLInputElement && `${field.checked} ${field.indeterminate} ${field.files?.length}`;
    return `${box} ${isSecretField(field)} ${field.matches(':user-invalid') && field.validationMessage} ${field.value}`;
  }
  return `${isSecretField(field)} ${field.matches(':user-invalid')} ${shownValue(field, role)}`;
}

/** @param {Element} element */
export const isDisabled = (element) => element.matches(':disabled') || !!element.closest('[aria-disabled=true]');

/** @param {Element} element */
export const isReadOnly = (element) =>
  element.matches('input[readonly], textarea[readonly], [aria-readonly=true]') ||
  !!element.querySelector(
    '[role=textbox][contenteditable=false], [contenteditable][aria-readonly=true], textarea[readonly]:not([aria-hidden=true])',
  );

/** What a native box and its `aria-checked` last agreed on. @type {WeakMap<Element, boolean>} */
const agreedStates = new WeakMap();

/** @type {(element: Element) => boolean | 'mixed' | null} */
export function checkedState(element) {
  const explicit = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    if (element.indeterminate) return 'mixed';
    if (explicit === `${element.checked}`) agreedStates.set(element, element.checked);
    // A page that draws the box itself may update only one of the two, so the one that has changed is right.
    else if (
      explicit === `${!element.checked}` &&
      agreedStates.has(element) &&
      !(isVisible(element) && hasArea(element))
    ) {
      return !agreedStates.get(element);
    }
    return element.checked;
  }
  if (explicit === null || explicit === 'mixed') return explicit;
  return explicit === 'true';
}

/** The words that follow a control's value in the view. @type {(element: HTMLElement, role: string) => string[]} */
export function statesOf(element, role) {
  const states = [];
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  if (element instanceof HTMLInputElement) {
    const { type, min, max } = element;
    if (isSecretField(element)) states.push(element.value ? 'password filled' : 'password');
    else if (PICKER_TYPES.has(type) || type === 'file') states.push(type);
    else if (type === 'range') states.push(`${min || 0}..${max || 100}`);
  } else if (isSecretField(element)) states.push(shownValue(element, role) ? 'private filled' : 'private');
  else if (role === 'slider' && aria('valuemax')) states.push(`${aria('valuemin') ?? 0}..${aria('valuemax')}`);
  if (role === 'canvas') states.push('(needs a screenshot)');
  if (element instanceof HTMLSelectElement && element.multiple) states.push('multiple');
  const checked = checkedState(element);
  if (checked === 'mixed') states.push('mixed');
  else if (checked) states.push(aria('pressed') ? 'pressed' : 'checked');
  // Many pages mark a state only by a class.
  const hasClass = (/** @type {RegExp} */ name) => name.test(classOf(element));
  const chosen = checked === null && !FIELD_ROLES.has(role) && hasClass(/(^|\s|is-|--)(active|selected|checked)(\s|$)/);
  if (aria('selected') ? aria('selected') === 'true' : chosen && !aria('current')) states.push('selected');
  if (aria('current') && aria('current') !== 'false') states.push('current');
  const expanded =
    element.localName === 'summary' ? `${element.parentElement?.hasAttribute('open')}` : aria('expanded');
  if (expanded === 'true') states.push('expanded');
  else if (expanded === 'false' && role !== 'combobox') states.push('collapsed');
  if (isDisabled(element)) states.push('disabled');
  if (FIELD_ROLES.has(role) || role === 'checkbox') {
    if (isReadOnly(element)) states.push('readonly');
    if (element.matches(':required, [aria-required=true]')) states.push('required');
    const invalid = element.matches(':user-invalid') && /** @type {HTMLInputElement} */ (element).validationMessage;
    // The browser's own message is drawn outside the page, and may quote the value.
    if (invalid && !isSecretField(element)) states.push(`invalid (${truncate(cleanText(invalid), 100)})`);
    else if (invalid || aria('invalid') === 'true' || hasClass(/(^|\s|is-|--)(invalid|error)(\s|$)/)) {
      states.push('invalid');
    }
  }
  return states;
}
