// The accessible name of an element, with fallbacks for controls that have none.

import { idOf, selfAndAncestors } from './nodes.js';
import { CODE_EDITOR, FIELD_ROLES, INPUT_ROLES, classOf, roleOf } from './roles.js';
import { cleanText, truncate } from './text.js';
import { isVisible, visibleText } from './visibility.js';

export const MAX_NAME_LENGTH = 120;

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (!field.matches('input, select, textarea, button')) return [];
  // `labels` searches the whole document for each field, so the walk of a long form uses an index instead.
  if (!labelIndex) return [...(field.labels ?? [])];
  const root = /** @type {ParentNode} */ (element.getRootNode());
  let index = labelIndex.get(root);
  if (!index) {
    index = Map.groupBy(root.querySelectorAll('label'), (label) => label.control);
    labelIndex.set(root, index);
  }
  return index.get(field) ?? [];
}
/** @type {Map<ParentNode, Map<HTMLElement | null, HTMLLabelElement[]>> | null} */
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

/** The name that the page's author gave, if any. @type {(element: Element, role: string) => string} */
export function authorName(element, role) {
  const behind = role === 'combobox' && selectBehind(element);
  const inherited = behind && authorName(behind, 'textbox');
  if (inherited) return inherited;
  const root = /** @type {Document} */ (element.getRootNode());
  const sources =
    element
      .getAttribute('aria-labelledby')
      ?.split(/\s+/)
      .map((id) => root.getElementById(id)) ?? [];
  // A drop-down that lists its own content as a label would get a new name with each choice.
  const outside = sources.filter((source) => source && !(FIELD_ROLES.has(role) && element.contains(source)));
  const editorInput = role === 'textbox' && element.matches(CODE_EDITOR) && element.querySelector('[aria-label]');
  const name =
    cleanText(
      outside.map((source) => source && (source.getAttribute('aria-label') || visibleText(source))).join(' '),
    ) ||
    cleanText((editorInput || element).getAttribute('aria-label')) ||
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
  return cleanText(hint.find(Boolean)) || (element.matches(CODE_EDITOR) ? 'Code editor' : '');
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
