// The state of a scripted choice: what it offers, and what it and the page show of its value.

import { descendantsOf, drawnTexts, isInside, phrasesOf } from './drawn-text.js';
import { visiblePartOf } from './hit-test.js';
import { elementOf, focusedElement, hints, idOf, selfAndAncestors } from './nodes.js';
import { LIST, OPTION, optionsIn, starsAsOptions, starsOf, startsPointer, togglesAsOptions } from './options.js';
import { PopupFinder, TEXT_INPUT, boxOf, isExpanded, isInBox } from './popups.js';
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from './roles.js';
import { scrolls } from './scroll.js';
import { isReadOnly } from './states.js';
import { cleanText } from './text.js';
import { TOGGLE, groupOfToggle, isPressable, isRadio, togglesIn } from './toggles.js';
import { ROOT_TAGS, handleOf, isDrawn } from './visibility.js';

/** @import { DrawnText } from './drawn-text.js' */
/** @import { ChoiceState, ListOption } from './types.js' */

const OPENER = '[role=combobox], [aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]';
/** How many wrappers may lie around a label, and how many blocks between it and its widget. */
const MAX_LABEL_DISTANCE = 3;
/** A narrower thing to press beside a label is an icon. */
const MIN_WIDGET_WIDTH = 40;
const MAX_CHANGED_PHRASES = 200;
/** A box clips a list if its content is this many times its own height. */
const MIN_CLIPPED_RATIO = 1.2;

/** What the page was like before the current choice was begun. */
let start = { popups: new PopupFinder([]), phrases: /** @type {string[]} */ ([]), isInline: false };

/** @param {Element} element */
const isWide = (element) => element.getBoundingClientRect().width >= MIN_WIDGET_WIDTH;

/** @param {Element} element */
function isWidget(element) {
  if (element.matches(TOGGLE)) return isPressable(element);
  const hasRole = FIELD_ROLES.has(roleOf(element)) || element.matches(`${LIST}, ${OPENER}`);
  return hasRole && (isDrawn(element) || element.matches('select, [type=range]')) && isDrawn(drawnPartOf(element));
}

/** What is drawn for a control whose own element is hidden. @param {Element} control */
function drawnPartOf(control) {
  const part = visiblePartOf(/** @type {HTMLElement} */ (control));
  if (part.localName !== 'label' && (part !== control || isDrawn(part))) return part;
  const replacement = control.localName === 'select' && control.nextElementSibling;
  if (replacement && isDrawn(replacement) && isWide(replacement)) return replacement;
  return selfAndAncestors(control).find((each) => isDrawn(each) && !ROOT_TAGS.has(each.localName)) ?? control;
}

/** The widget that some words are the label of, by its place. They are their own if nothing follows. @param {number} node */
export function widgetAfterLabel(node) {
  const label = elementOf(node);
  const control = label.closest('label')?.control;
  if (control) return idOf(control.matches(TOGGLE) || handleOf(control) ? control : drawnPartOf(control));
  const root = /** @type {ParentNode} */ (label.getRootNode());
  const referring = label.id ? [...root.querySelectorAll(`[aria-labelledby~="${CSS.escape(label.id)}"]`)] : [];
  // A group around the label counts last, since the label may also name one widget of that group.
  referring.sort((a, b) => Number(a.contains(label)) - Number(b.contains(label)));
  const groups = referring.filter((each) => !each.matches('dialog, [role=dialog], section, [role=region]'));
  const labelled = groups.flatMap((each) => [each, ...descendantsOf(each)]);
  const named = labelled.find(isWidget);
  if (named && !label.contains(named)) return idOf(named);
  const reactsItself = hints.listening.has(label) || getComputedStyle(label).cursor === 'pointer';
  if (reactsItself && !label.closest('label')) return node;
  const inside = descendantsOf(label).filter(isWidget);
  if (inside.length)
    return inside.length === 1 || inside.every((each) => each.matches(TOGGLE)) ? idOf(inside[0]) : node;
  const following = [];
  for (const wrapper of selfAndAncestors(label).slice(0, MAX_LABEL_DISTANCE + 1)) {
    for (let next = wrapper.nextElementSibling; next; next = next.nextElementSibling) {
      if (isDrawn(next) || next.matches(TOGGLE)) following.push(next);
    }
  }
  for (const block of following.slice(0, MAX_LABEL_DISTANCE)) {
    const parts = [block, ...descendantsOf(block)];
    const reacts = (/** @type {Element} */ part) =>
      isDrawn(part) && (startsPointer(part) || hints.listening.has(part) || part.matches('button, [tabindex="0"]'));
    const widget = parts.find(isWidget) ?? (isWide(block) ? parts.find(reacts) : undefined);
    if (widget) return idOf(widget);
    // A description may come between them, but not another field.
    if (parts.some((part) => part.matches('input, label'))) break;
  }
  return node;
}

/**
 * The options of a widget that always shows them. Null for a drop-down.
 * @param {Element} element
 * @returns {{options: ListOption[], single: boolean, unreadable: boolean} | null}
 */
function inlineList(element) {
  if (element.matches(`${OPENER}, ${TEXT_INPUT}, select`)) return null;
  if (element.matches(LIST)) {
    const single = element.matches('[role=tablist], [aria-multiselectable=false]');
    const options = optionsIn(element, drawnTexts(element));
    const hasStates = element.querySelector(`[aria-selected], [aria-checked], ${TOGGLE}`);
    return { options, single, unreadable: !hasStates && !options.some(({ checked, selected }) => checked || selected) };
  }
  const isPlain = !CONTROL_ROLES.has(roleOf(element)) && !element.querySelector(`${OPENER}, ${TEXT_INPUT}`);
  let toggles = isPlain ? togglesIn(element) : [];
  if (element.matches(TOGGLE)) toggles = groupOfToggle(element);
  if (toggles.length || element.matches(TOGGLE))
    return { options: togglesAsOptions(toggles), single: toggles.every(isRadio), unreadable: false };
  const stars = starsAsOptions(starsOf(element));
  return stars.length ? { options: stars, single: true, unreadable: !stars.some(({ checked }) => checked) } : null;
}

/** The input that filters the options. @type {(box: Element, lists: Element[]) => Element | undefined} */
function searchFieldOf(box, lists) {
  const places = [...lists, box];
  const focused = focusedElement();
  const takesText = (/** @type {Element} */ each) => each.matches(TEXT_INPUT) && !isReadOnly(each);
  if (focused && takesText(focused) && places.some((place) => isInside(focused, place))) return focused;
  const parts = places.flatMap((place) => [place, ...place.querySelectorAll(TEXT_INPUT)]);
  return parts.find((each) => takesText(each) && isDrawn(each));
}

/** Tags are laid out in rows that wrap, with the input at their end. @type {(input: Element, box: Element) => boolean} */
function hasRoomForTags(input, box) {
  const wrappers = selfAndAncestors(input).slice(1, 4);
  return wrappers.some((each) => isInside(each, box) && getComputedStyle(each).flexWrap === 'wrap');
}

/** Each element's text, and each of the texts that a script has put side by side in it. @param {DrawnText[]} texts */
function pagePhrases(texts) {
  const crowded = [...Map.groupBy(texts, ({ parent }) => parent).values()].filter((run) => run.length > 1);
  return [...phrasesOf(texts), ...crowded.flat().map(({ text }) => cleanText(text))].filter(Boolean);
}

/** The phrases that are in `these` more often than in `those`. @type {(these: string[], those: string[]) => string[]} */
function surplus(these, those) {
  const unmatched = Map.groupBy(those, (phrase) => phrase);
  return these.filter((phrase) => !unmatched.get(phrase)?.pop()).slice(0, MAX_CHANGED_PHRASES);
}

/** @type {(node: number, isFirst: boolean) => ChoiceState} */
export function readChoice(node, isFirst) {
  const element = elementOf(node);
  if (isFirst) start = { popups: new PopupFinder([]), phrases: [], isInline: true };
  const inline = start.isInline && inlineList(element);
  if (inline) {
    start.popups.found.add(element.parentElement ?? element);
    return { ...inline, opener: node, inline: true };
  }

  const control = element.matches(TEXT_INPUT) ? element : drawnPartOf(element);
  const box = boxOf(control);
  const texts = drawnTexts(document.documentElement);
  if (isFirst) start = { popups: new PopupFinder(texts), phrases: [], isInline: false };
  const lists = start.popups.find(control, box, texts);
  const byList = Map.groupBy(texts, ({ parent }) => lists.find((list) => isInside(parent, list)));
  const outside = byList.get(undefined) ?? [];
  const phrases = pagePhrases(outside);
  if (isFirst) start.phrases = phrases;

  const options = lists.flatMap((list) => optionsIn(list, byList.get(list) ?? []));
  const isLabel = (/** @type {DrawnText} */ { parent }) => parent.closest('label')?.contains(control) === false;
  const shown = phrasesOf(outside.filter((text) => isInBox(text, box) && !isLabel(text)));
  const input = control instanceof HTMLInputElement ? control : box.querySelector('input:not([type=hidden])');
  if (input instanceof HTMLInputElement && input.readOnly && input.value) shown.push(cleanText(input.value));
  const search = searchFieldOf(box, lists);
  const isOwnButton = (/** @type {DrawnText} */ { parent }) => !!parent.closest('button') && !parent.closest(OPTION);
  const inLists = lists.flatMap((list) => byList.get(list) ?? []);
  return {
    opener: idOf(isDrawn(control) ? control : drawnPartOf(control)),
    options,
    shown: [...new Set(shown)],
    added: surplus(phrases, start.phrases),
    removed: surplus(start.phrases, phrases),
    search: search ? idOf(search) : null,
    text: search ? cleanText('value' in search ? String(search.value) : search.textContent) : '',
    open: lists.length > 0 || isExpanded(control, box),
    hasMessage: !options.length && inLists.length > 0,
    hasButtons: inLists.some(isOwnButton) && !inLists.every(isOwnButton),
    mayTakeTags: !!search && isInside(search, box) && (hasRoomForTags(search, box) || shown.length > 0),
    escapeIsSafe:
      lists.some((list) => isInside(focusedElement(), list)) ||
      !selfAndAncestors(control).some((each) => /dialog/.test(roleOf(each)) || each.ariaModal === 'true'),
  };
}

/** @type {(node: number, toStart: boolean) => boolean} */
export function scrollOptions(node, toStart) {
  const option = elementOf(node);
  const isInList = (/** @type {Element} */ each) => [...start.popups.found].some((list) => isInside(each, list));
  // A list with a scroll bar of its own making only clips.
  const clipsMore = (/** @type {Element} */ each) =>
    getComputedStyle(each).overflowY === 'hidden' && each.scrollHeight > each.clientHeight * MIN_CLIPPED_RATIO;
  const around = selfAndAncestors(option).filter((each) => isInList(each) && !ROOT_TAGS.has(each.localName));
  const pane = around.find((each) => scrolls(each, false)) ?? around.slice(1).findLast(clipsMore);
  if (!pane) return false;
  const before = pane.scrollTop;
  const toOption = option.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollBy({ top: toStart ? -before : Math.max(toOption, pane.clientHeight / 2), behavior: 'instant' });
  return pane.scrollTop !== before;
}

/** @param {number} node */
export function leaveChoice(node) {
  const focused = focusedElement();
  const places = [boxOf(drawnPartOf(elementOf(node))), ...start.popups.found];
  if (focused instanceof HTMLElement && places.some((place) => isInside(focused, place))) focused.blur();
}

/** Keeps the Enter that is about to be pressed in an input from submitting its form. @param {number} node */
export function guardAgainstSubmit(node) {
  const input = elementOf(node);
  // The page's own handlers of the key run first: only what the browser does with it is prevented.
  const prevent = (/** @type {Event} */ event) => event.composedPath().includes(input) && event.preventDefault();
  const controller = new AbortController();
  addEventListener('keypress', prevent, { signal: controller.signal });
  addEventListener('keyup', () => controller.abort(), { capture: true, signal: controller.signal });
}
