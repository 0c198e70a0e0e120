// Checkboxes, radio buttons and switches, however they are drawn, and the groups that they form.

import { descendantsOf } from './drawn-text.js';
import { visiblePartOf } from './hit-test.js';
import { authorName } from './names.js';
import { childrenOf, elementAt, elementOf, idOf, parentOf, selfAndAncestors } from './nodes.js';
import { CONTROL_ROLES, roleOf } from './roles.js';
import { checkedState, isDisabled } from './states.js';
import { cleanText } from './text.js';
import { ROOT_TAGS, hasArea, isDrawn, isVisible, visibleText } from './visibility.js';

/** @import { Toggle } from './types.js' */

const NATIVE_TOGGLE = 'input[type=checkbox], input[type=radio]';
export const TOGGLE = `${NATIVE_TOGGLE}, [role=checkbox], [role=radio], [role=switch], [aria-pressed]`;
/** How far above a toggle or its words the element lies that holds both. */
const MAX_WRAPPERS = 4;

/** @param {Element} element */
export const isRadio = (element) => element.matches('input[type=radio], [role=radio], [role=menuitemradio]');

/** The toggles in an element. A scripted one and the input that it keeps for its form are one. @param {Element} root */
export function togglesIn(root) {
  const all = descendantsOf(root).filter((each) => each.matches(TOGGLE));
  const isFormCopy = (/** @type {Element} */ each) =>
    each.matches(NATIVE_TOGGLE) &&
    (parentOf(each)?.closest(TOGGLE) || (each.ariaHidden === 'true' && each.previousElementSibling?.matches(TOGGLE)));
  return all.filter((each) => !isFormCopy(each) && isPressable(each));
}

/** A native input may be transparent, and lie over the box that is drawn for it. @param {Element} toggle */
export function isPressable(toggle) {
  const part = pressablePartOf(toggle);
  return isDrawn(part) || (hasArea(part) && selfAndAncestors(part).slice(1, 2).some(isVisible) && takesPointer(part));
}

/** What a person presses to operate a toggle: itself, its label, or the box that is drawn for it. @param {Element} toggle */
export function pressablePartOf(toggle) {
  const part = visiblePartOf(/** @type {HTMLElement} */ (toggle));
  const parent = parentOf(toggle);
  if (part.localName === 'label' || !parent || !toggle.matches(NATIVE_TOGGLE) || takesPointer(toggle)) return part;
  const wrapper = selfAndAncestors(parent).slice(0, 3).find(isDrawn);
  if (!wrapper || ROOT_TAGS.has(wrapper.localName) || wrapper.querySelectorAll(NATIVE_TOGGLE).length > 1) return part;
  const drawn = childrenOf(wrapper).filter((child) => child instanceof Element && child !== toggle && isDrawn(child));
  const parts = /** @type {Element[]} */ (drawn).filter((child) => !CONTROL_ROLES.has(roleOf(child)));
  return parts.find((child) => !visibleText(child)) ?? parts.find((child) => child.localName === 'label') ?? wrapper;
}

/** Whether a press on a native input reaches it, and not what the page draws over it. @param {Element} input */
function takesPointer(input) {
  const style = getComputedStyle(input);
  if (!hasArea(input) || !input.checkVisibility({ visibilityProperty: true })) return false;
  if (style.pointerEvents === 'none' || Number(style.zIndex) < 0) return false;
  if (style.opacity !== '0' && !isVisible(input)) return false;
  const { left, top, width, height } = input.getBoundingClientRect();
  const hit = elementAt(left + width / 2, top + height / 2);
  return left + width > 0 && (hit === input || !parentOf(input)?.contains(hit));
}

/** The toggle that an element is, labels or holds, or whose only words it is. @param {Element} element */
function toggleOf(element) {
  if (checkedState(element) !== null) return element;
  const labelled = element.closest('label')?.control;
  if (labelled) return labelled.matches(TOGGLE) ? labelled : null;
  const isItem = element.matches('[role=option], [role=treeitem], [role=row]');
  if (CONTROL_ROLES.has(roleOf(element)) && !isItem) return null;
  const words = visibleText(element);
  for (const wrapper of selfAndAncestors(element).slice(0, isItem ? 1 : MAX_WRAPPERS)) {
    if (checkedState(wrapper) !== null) return wrapper;
    if (ROOT_TAGS.has(wrapper.localName) || visibleText(wrapper) !== words) break;
    const toggles = togglesIn(wrapper);
    if (toggles.length === 1 || (toggles.length && isItem)) return toggles[0];
  }
  return isItem && element.ariaSelected ? element : null;
}

/** @param {number} node @returns {Toggle | null} */
export function readToggle(node) {
  const toggle = toggleOf(elementOf(node));
  if (!toggle) return null;
  const state = checkedState(toggle) ?? toggle.ariaSelected === 'true';
  return {
    pressable: idOf(pressablePartOf(toggle)),
    checked: state === 'mixed' ? null : state,
    radio: isRadio(toggle),
    disabled: isDisabled(toggle),
  };
}

/** The toggles that answer the same question as this one. @param {Element} toggle */
export function groupOfToggle(toggle) {
  const isNamesake = (/** @type {Element} */ each) =>
    each instanceof HTMLInputElement && toggle instanceof HTMLInputElement
      ? each.name === toggle.name && each.form === toggle.form
      : false;
  if (toggle.getAttribute('name')) {
    const inputs = /** @type {ParentNode} */ (toggle.getRootNode()).querySelectorAll(NATIVE_TOGGLE);
    const namesakes = [...inputs].filter((each) => isNamesake(each) && isPressable(each));
    if (namesakes.length > 1) return namesakes;
  }
  for (const wrapper of selfAndAncestors(toggle).slice(1, 2 * MAX_WRAPPERS)) {
    const toggles = togglesIn(wrapper);
    if (wrapper.matches('fieldset, [role=radiogroup], [role=group]')) return toggles;
    // With no element of its own, the group starts here: what comes before belongs to another label.
    if (toggles.length > 1) return toggles.slice(toggles.indexOf(toggle));
  }
  return [toggle];
}

/** A toggle's name, or else the words beside it. @param {Element} toggle */
export function toggleLabel(toggle) {
  const name = authorName(toggle, roleOf(toggle));
  if (name) return name;
  for (const wrapper of selfAndAncestors(toggle).slice(0, MAX_WRAPPERS)) {
    if (wrapper !== toggle && togglesIn(wrapper).length > 1) break;
    const words = visibleText(wrapper);
    if (words) return words;
  }
  return cleanText(toggle.nextSibling?.textContent) || cleanText(toggle.getAttribute('title'));
}
