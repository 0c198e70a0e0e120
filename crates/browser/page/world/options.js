// The options of a list: native ones, those with a role, rows that only look like options, toggles and stars.

import { descendantsOf, hasWords, linesOf } from './drawn-text.js';
import { dispatchChange } from './fields.js';
import { childrenOf, elementOf, hints, idOf, parentOf, selfAndAncestors } from './nodes.js';
import { classOf } from './roles.js';
import { checkedState, isDisabled } from './states.js';
import { cleanText } from './text.js';
import { TOGGLE, isRadio, pressablePartOf, toggleLabel, togglesIn } from './toggles.js';
import { isDrawn } from './visibility.js';

/** @import { DrawnText } from './drawn-text.js' */
/** @import { ListOption, NativeList } from './types.js' */

export const OPTION = '[role=option], [role^=menuitem], [role=treeitem], [role=tab]';
export const LIST = '[role=listbox], [role=menu], [role=tree], [role=tablist]';
const MIN_STARS = 3;

/** @param {number} node @returns {NativeList} */
export function listOptions(node) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(node));
  const options = [...select.options].map((option) => ({
    lines: [cleanText(option.label)],
    value: option.value,
    selected: option.selected,
    disabled: option.matches(':disabled') || !!option.hidden,
  }));
  return { multiple: select.multiple, options };
}

/** @type {(node: number, chosen: number[]) => void} */
export function selectOptions(node, chosen) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(node));
  select.focus({ preventScroll: true });
  if (select.multiple) [...select.options].forEach((option, index) => (option.selected = chosen.includes(index)));
  else select.selectedIndex = chosen[0];
  dispatchChange(select);
}

/** Whether the pointer turns into a hand on entering this element. @param {Element} element */
export function startsPointer(element) {
  const isPointer = (/** @type {Element | null} */ each) => !!each && getComputedStyle(each).cursor === 'pointer';
  return isPointer(element) && !isPointer(parentOf(element));
}

/**
 * Pages with no ARIA mark a state by its plain English name, in a class or a data attribute.
 * @type {(element: Element, state: string) => boolean}
 */
function isMarked(element, state) {
  const attribute = element.getAttribute(`data-${state}`);
  if (attribute !== null) return attribute !== 'false';
  return new RegExp(`(^|[\\s_-])(?<!(un|not)-)${state}(\\s|$)`).test(classOf(element));
}

/** @type {(element: Element, lines: string[], pressable: Element) => ListOption} */
function describeOption(element, lines, pressable) {
  const ownBox = element.matches('[role=treeitem]') ? ownPartsOf(element) : descendantsOf(element);
  const box = [element, ...ownBox].find((each) => checkedState(each) !== null);
  const isSelected = element.ariaSelected ? element.ariaSelected === 'true' : isMarked(element, 'selected');
  const treeItem = element.closest('[role=treeitem]');
  const hasSubmenu = element.matches('[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]');
  const expander = treeItem ? expanderOf(treeItem) : hasSubmenu && element;
  return {
    node: idOf(pressable),
    lines,
    value: element.getAttribute('data-value') ?? element.getAttribute('value') ?? '',
    checked: box ? checkedState(box) === true : isMarked(element, 'checked'),
    selected: isSelected,
    disabled: isDisabled(element) || isMarked(element, 'disabled'),
    expander: expander ? idOf(expander) : null,
    expanded: (treeItem ?? element).ariaExpanded === 'true',
  };
}

/** The elements of a tree item's own row, without its children's. @param {Element} item @returns {Element[]} */
function ownPartsOf(item) {
  const children = childrenOf(item).filter((child) => child instanceof Element);
  const own = children.filter((child) => !child.matches('[role=group], [role=treeitem]'));
  return own.flatMap((child) => [child, ...ownPartsOf(child)]);
}

/** The arrow before a tree item's words. @param {Element} item */
function expanderOf(item) {
  for (const part of ownPartsOf(item)) {
    if (part.matches(TOGGLE) || childrenOf(part).some((child) => child instanceof Text && hasWords(child.data))) break;
    if (!item.ariaExpanded && part.localName !== 'button') continue;
    const isIcon =
      part.matches('svg, i, button, [role=button]') || !childrenOf(part).some((child) => child instanceof Element);
    const looksPressable = getComputedStyle(part).cursor === 'pointer' || part.matches('svg, button');
    if (isIcon && (looksPressable || hints.listening.has(part)) && isDrawn(part)) return part;
  }
  return null;
}

/** The row that holds a text, in a list whose options have no role. @type {(text: DrawnText, list: Element) => Element | undefined} */
function rowOf({ parent }, list) {
  const path = selfAndAncestors(parent);
  const inside = path.slice(0, path.indexOf(list));
  return (
    inside.find((each) => each.matches('li, [aria-selected], [role=row]')) ??
    inside.findLast((each) => each.matches(`a, button, label, ${TOGGLE}`) || startsPointer(each))
  );
}

/** The options in a list, given its visible texts. @type {(list: Element, texts: DrawnText[]) => ListOption[]} */
export function optionsIn(list, texts) {
  // Links count beside options that have a role: some menus give it only to their outermost entries.
  const entryOf = (/** @type {DrawnText} */ { parent }) =>
    selfAndAncestors(parent).find((each) => each.matches(OPTION)) ?? parent.closest('a[href]') ?? undefined;
  let rows = Map.groupBy(texts, entryOf);
  rows.delete(undefined);
  if (![...rows.keys()].some((row) => row?.matches(OPTION))) {
    rows = Map.groupBy(texts, (text) => rowOf(text, list));
    rows.delete(undefined);
  }
  // In a list that has a role, text outside the options is a heading or a message such as "No results".
  if (!rows.size && !list.matches(LIST) && !list.querySelector(LIST)) {
    const lines = [...Map.groupBy(texts, ({ line }) => line).values()];
    rows = new Map(lines.map((line) => [line[0].parent, line]));
  }
  const options = [];
  for (const [row, own] of rows) {
    if (!row) continue;
    // The middle of a tree item may be one of its children.
    const box = row.matches('[role=treeitem]') && ownPartsOf(row).find((part) => part.matches(TOGGLE));
    const words = row.matches('[role=treeitem]') ? selfAndAncestors(own[0].parent).find(isDrawn) : row;
    options.push(describeOption(row, linesOf(own), box ? pressablePartOf(box) : (words ?? row)));
  }
  return options;
}

/** A group of toggles as options. Those with no name of their own, such as stars, go by their number. @param {Element[]} toggles */
export function togglesAsOptions(toggles) {
  const labels = toggles.map(toggleLabel);
  const areAlike = labels.length > 1 && new Set(labels).size === 1;
  const options = toggles.map((toggle, index) =>
    describeOption(toggle, [(!areAlike && labels[index]) || `${index + 1}`], pressablePartOf(toggle)),
  );
  // A rating may check every star up to its value.
  if (toggles.every(isRadio)) {
    for (const option of options.filter(({ checked }) => checked).slice(0, -1)) option.checked = false;
  }
  return options.map((option) => ({ ...option, selected: false }));
}

/** The row of like, wordless things to press that an element is, holds or is one of. @param {Element} element */
export function starsOf(element) {
  for (const row of [element, element.firstElementChild, ...selfAndAncestors(element).slice(1, 3)]) {
    if (!row || hasWords(row.textContent ?? '') || togglesIn(row).length) continue;
    const stars = [...row.children].filter(isDrawn);
    const isStar = (/** @type {Element} */ each) =>
      each.localName === stars[0].localName && getComputedStyle(each).cursor === 'pointer';
    if (stars.length >= MIN_STARS && stars.every(isStar)) return stars;
  }
  return [];
}

/** Stars as numbered options. The value is the last star that looks like the first, unless they all do. @param {Element[]} stars */
export function starsAsOptions(stars) {
  // A colour that is still fading is neither the old one nor the new one.
  const parts = stars.flatMap((star) => [star, ...descendantsOf(star)]);
  for (const part of parts) {
    for (const animation of part.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
  }
  const looks = stars.map((star) =>
    [star, ...descendantsOf(star)]
      .map((part) => {
        const { color, fill, backgroundImage } = getComputedStyle(part);
        return [color, fill, backgroundImage, getComputedStyle(part, '::before').content, part.getAttribute('d')];
      })
      .join()
      .concat(star.textContent ?? ''),
  );
  const value = looks.findIndex((look) => look !== looks[0]);
  return stars.map((star, index) => ({
    ...describeOption(star, [`${index + 1}`], star),
    checked: index + 1 === value,
    selected: false,
  }));
}
