// The accessible name of an element, with fallbacks for controls that have none.

import { inputOfCodeEditor, isCodeEditor } from './code-editors.js';
import { idOf, selfAndAncestors } from './nodes.js';
import { FIELD_ROLES, INPUT_ROLES, classOf, rangeInputOf, roleOf } from './roles.js';
import { cleanText, truncate } from './text.js';
import { isVisible, visibleText } from './visibility.js';

export const MAX_NAME_LENGTH = 120;
const MAX_EDITOR_WRAPPERS = 8;

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  if (!element.matches('input, select, textarea, button, [id][role]')) return [];
  if (!element.isConnected) return [];
  const root = /** @type {Document} */ (element.getRootNode());
  // `labels` searches the whole document for each field, so the walk of a long form keeps an index.
  let index = labelIndex?.get(root);
  if (!index) {
    // HTML lets a label name only native controls, but pages also point `for` at scripted ones.
    index = Map.groupBy(root.querySelectorAll('label'), (label) => label.control ?? root.getElementById(label.htmlFor));
    labelIndex?.set(root, index);
  }
  return index.get(element) ?? [];
}
/** @type {Map<ParentNode, Map<Element | null, HTMLLabelElement[]>> | null} */
let labelIndex = null;

/** Runs `work`, during which the document must not change, with labels looked up in an index. @param {() => void} work */
export function withLabelIndex(work) {
  labelIndex = new Map();
  try {
    work();
  } finally {
    labelIndex = null;
  }
}

/** The hidden `<select>` that a scripted drop-down replaces. @param {Element} element */
export function selectBehind(element) {
  for (const ancestor of selfAndAncestors(element).slice(0, 4)) {
    const before = ancestor.previousElementSibling;
    if (before instanceof HTMLSelectElement && !isVisible(before)) return before;
  }
  return null;
}

/** The hidden native control whose name a scripted one takes. @type {(element: Element, role: string) => Element | null} */
function inputBehind(element, role) {
  if (role === 'combobox') return selectBehind(element);
  if (role === 'slider') return rangeInputOf(element);
  return role === 'textbox' && !element.matches('input, textarea, select') ? fieldBeforeEditor(element) : null;
}

/** The hidden field that an editor is drawn after, and whose value it keeps. @param {Element} editor */
function fieldBeforeEditor(editor) {
  for (const ancestor of selfAndAncestors(editor).slice(0, MAX_EDITOR_WRAPPERS)) {
    let before = ancestor.previousElementSibling;
    while (before?.localName === 'script') before = before.previousElementSibling;
    if (before?.matches('textarea, input')) return isVisible(before) || !labelsOf(before).length ? null : before;
  }
  return null;
}

/** What `aria-labelledby` points at, by ids or by the property that scripts can set. @param {Element} element */
function labellingElements(element) {
  const ids = element.getAttribute('aria-labelledby');
  if (ids === null) return [];
  const root = /** @type {Document} */ (element.getRootNode());
  return element.ariaLabelledByElements ?? ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/** The other elements that an element may take its name from. @type {(element: Element, role: string) => Element[]} */
export function nameSources(element, role) {
  const behind = inputBehind(element, role);
  return [...labellingElements(element), ...labelsOf(element), ...(behind ? [behind, ...nameSources(behind, '')] : [])];
}

/**
 * The name that the page's author gave, if any. https://www.w3.org/TR/accname/#computation-steps, 2B to 2E.
 * @type {(element: Element, role: string) => string}
 */
export function authorName(element, role) {
  const behind = inputBehind(element, role);
  const inherited = behind && authorName(behind, 'textbox');
  if (inherited) return inherited;
  // A drop-down that lists its own content as a label would get a new name with each choice.
  const isValue = (/** @type {Element} */ source) =>
    FIELD_ROLES.has(role) && element.contains(source) && !(source === element && element.ariaLabel);
  const sources = labellingElements(element).filter((source) => !isValue(source));
  const name =
    cleanText(sources.map((source) => source.getAttribute('aria-label') || visibleText(source)).join(' ')) ||
    cleanText((inputOfCodeEditor(element) ?? element).getAttribute('aria-label')) ||
    cleanText(labelsOf(element).map(visibleText).join(' '));
  return FIELD_ROLES.has(role) ? name.replace(/\s*:$/, '') : name;
}

/** A name for a field that has no label. @param {Element} element */
export function fieldHint(element) {
  if (element instanceof HTMLInputElement && INPUT_ROLES[element.type] === 'button' && element.type !== 'file') {
    return cleanText(element.alt || element.value) || { submit: 'Submit', reset: 'Reset' }[element.type] || '';
  }
  const hint = ['placeholder', 'aria-placeholder', 'data-placeholder', 'title'].map((name) =>
    element.getAttribute(name),
  );
  return cleanText(hint.find(Boolean)) || (isCodeEditor(element) ? 'Code editor' : '');
}

/** An element in a few words, for messages. @param {Element} element */
export function describe(element) {
  const role = roleOf(element);
  const id = element.getAttribute('id');
  const firstClass = classOf(element).trim().split(/\s/)[0];
  let tag = element.localName;
  if (id) tag += `#${id}`;
  else if (firstClass) tag += `.${firstClass}`;
  const name = authorName(element, role) || (FIELD_ROLES.has(role) ? fieldHint(element) : visibleText(element));
  return { node: idOf(element), role: role || truncate(cleanText(tag), 40), name: truncate(name, 60) };
}
