// Leaving a field, which makes a page commit, clamp or revert its value, and coming back to it.

import { nextTask } from './activity.js';
import { labelsOf } from './names.js';
import { elementAt, elementOf, focusedElement } from './nodes.js';

const TAB_KEY = { key: 'Tab', code: 'Tab', keyCode: 9, which: 9, bubbles: true, cancelable: true, composed: true };

/** The elements that got the focus from the pointer or from us, and not from the page. @type {WeakSet<Element>} */
const entered = new WeakSet();
/** The field that we left, until something else is pressed. @type {HTMLElement | null} */
let leftField = null;

addEventListener(
  'pointerdown',
  ({ clientX, clientY, isTrusted }) => {
    if (!isTrusted) return;
    const pressed = elementAt(clientX, clientY);
    if (pressed) entered.add(pressed);
    leftField = null;
  },
  true,
);

/** @param {HTMLElement} element */
export function enter(element) {
  if (element !== focusedElement()) entered.add(element);
  element.focus({ preventScroll: true });
}

/**
 * Whether a field has been opened in place of a text, as in a grid's cell. Leaving such a field would close it.
 * @param {HTMLElement} element
 */
export function isInlineEditor(element) {
  if (element !== focusedElement() || labelsOf(element).length) return false;
  return !entered.has(element) || !!element.closest('[role=gridcell]');
}

/**
 * Takes the focus from whatever has it. Date pickers close on Tab and not on blur, but a real Tab would enter the next
 * field, so they only hear of the key.
 * @type {(byTab: boolean, next: number | null) => Promise<void>}
 */
export async function leaveField(byTab, next) {
  const field = /** @type {HTMLElement | null} */ (focusedElement());
  leftField = field;
  if (byTab) field?.dispatchEvent(new KeyboardEvent('keydown', TAB_KEY));
  if (next === null) /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  else enter(elementOf(next));
  await nextTask();
}

/** Gives the focus back to the field that was left, unless something else has taken it. */
export function returnToField() {
  const focused = focusedElement();
  // A dialog that traps the focus takes it for itself when a field lets go of it.
  const isFree = !focused || (focused !== leftField && focused.contains(leftField)) || focused === document.body;
  if (leftField?.isConnected && isFree) leftField.focus({ preventScroll: true });
  leftField = null;
}
