// What has happened to controls between two reads of the view: which were inserted, hidden or typed into.

import { onMutation } from './mutations.js';
import { focusedElement, idOf, selfAndAncestors } from './nodes.js';
import { roleOf } from './roles.js';
import { shownValue } from './states.js';

/** The roots of what the page has inserted since the last read. @type {WeakSet<Node>} */
let inserted = new WeakSet();
/** The controls that a read has given, and that were still in the document at the last one. @type {Set<Element>} */
let known = new Set();
let hasRead = false;
/** What each field held after the last input. @type {WeakMap<Element, string>} */
const typedValues = new WeakMap();
/** A code editor takes its input this many levels below the element that the view shows. */
const MAX_EDITOR_DEPTH = 5;

onMutation((records) => {
  if (!hasRead) return;
  for (const { addedNodes } of records) for (const node of addedNodes) inserted.add(node);
});

addEventListener('input', noteTyping, true);

/** @param {Event} event */
function noteTyping(event) {
  if (!event.isTrusted) return;
  const path = selfAndAncestors(focusedElement()).slice(0, MAX_EDITOR_DEPTH);
  const fields = path.filter((each, depth) => depth === 0 || roleOf(each) === 'textbox');
  // The page's own listeners may yet reformat the value.
  setTimeout(() => {
    for (const field of fields) typedValues.set(field, shownValue(/** @type {HTMLElement} */ (field), 'textbox'));
  });
}

/** @type {(field: Element, value: string) => boolean} */
export const holdsTypedValue = (field, value) => typedValues.get(field) === value;

/** Whether a control that no read has given yet was inserted since the last. @param {Element} control */
export function isInserted(control) {
  if (!hasRead || known.has(control)) return false;
  return selfAndAncestors(control).some((each) => inserted.has(each));
}

/** Ends a read of the whole document. Gives the earlier controls that are now hidden. @param {Set<Element>} shown */
export function finishRead(shown) {
  const hidden = [...known].filter((control) => !shown.has(control) && control.isConnected);
  hasRead = true;
  known = shown;
  for (const control of hidden) known.add(control);
  inserted = new WeakSet();
  return hidden.map(idOf);
}
