// What changes in a document while a person watches it, or works in it, from afar.

import { focusedElement } from './nodes.js';
import { privateFields } from './passwords.js';
import { editingHostOf } from './words.js';

function markFocusPrivate() {
  const field = focusedElement();
  if (field?.matches('input:read-write, textarea')) privateFields.add(field);
  else if (field instanceof HTMLElement && field.isContentEditable) privateFields.add(editingHostOf(field));
}

/** While it is on, each field that is typed into keeps its value to itself from then on. @param {boolean} on */
export function hideTyping(on) {
  for (const type of ['keydown', 'beforeinput']) {
    if (on) addEventListener(type, markFocusPrivate, true);
    else removeEventListener(type, markFocusPrivate, true);
  }
}

let isCaretSteady = false;

/** A blinking caret would make a new picture of a still page twice a second. */
export function steadyCaret() {
  if (isCaretSteady) return;
  isCaretSteady = true;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(':root { caret-animation: manual }');
  document.adoptedStyleSheets.push(sheet);
}
