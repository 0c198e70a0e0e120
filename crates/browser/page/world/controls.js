// A control as the view has it, and the name that it takes from its content.

import { holdsTypedValue, isInserted } from './history.js';
import { plainText } from './lines.js';
import { MAX_NAME_LENGTH } from './names.js';
import { elementOf, idOf } from './nodes.js';
import { isSecretField } from './passwords.js';
import { FIELD_ROLES } from './roles.js';
import { shownValue, statesOf } from './states.js';
import { INVISIBLE_CHARACTERS, comparable, truncate, wordSet } from './text.js';

/** @import { LineBuilder } from './lines.js' */
/** @import { Control } from './types.js' */

const MAX_VALUE_LENGTH = 2000;
export const LEAF_TAGS = wordSet('input select textarea canvas video audio');

/** @type {(element: HTMLElement, role: string, name: string, more: {value?: string, guessed?: boolean, isText?: boolean}) => Control} */
export function describeControl(element, role, name, more) {
  /** @type {Control} */
  const control = { node: idOf(element), role, name: truncate(name, MAX_NAME_LENGTH) };
  const value = isSecretField(element) ? '' : shownValue(element, role) || more.value;
  const state = statesOf(element, role).join(' ');
  if (value) control.value = truncate(value.replace(INVISIBLE_CHARACTERS, ''), MAX_VALUE_LENGTH);
  if (state) control.state = state;
  if (more.guessed) control.guessed = true;
  if (!more.isText || control.name !== name) control.labelled = true;
  if (isInserted(element)) control.inserted = true;
  if (value && holdsTypedValue(element, value)) control.typed = true;
  const isLink = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
  if (isLink && element.href) control.href = truncate(element.href, MAX_VALUE_LENGTH);
  return control;
}

/**
 * The control in the content of another that is only that one again: the link of a menu item, or the box that takes
 * the clicks of a button or a tree item. `name` is what the author has named the outer one.
 * @type {(content: LineBuilder, name: string) => Control | undefined}
 */
export function twinIn(content, name) {
  const controls = content.controls();
  const hasOwnWords = content.lines.some((line) => /[\p{L}\p{N}]/u.test(plainText(line)));
  if (controls.length === 1) {
    const [only] = controls;
    if (FIELD_ROLES.has(only.role) || LEAF_TAGS.has(only.role)) return undefined;
    if (comparable(only.name) === comparable(name)) return name || !hasOwnWords ? only : undefined;
    return !hasOwnWords && (!name || only.role === 'clickable') ? only : undefined;
  }
  if (hasOwnWords) return undefined;
  const first = controls.find((control) => elementOf(control.node).textContent?.trim());
  return first && /^(clickable|link)$/.test(first.role) ? first : undefined;
}

/** Boxes side by side are written as cells, and a name has no use for the empty ones. @param {string} text */
const withoutEmptyCells = (text) => (/[^|\s]/.test(text) ? text.replace(/^(\| )+|( \|)+(?= \||$)/g, '') : text);

/** What an avatar shows in place of a picture. */
const INITIALS = /^\p{Lu}{1,2}$/u;
export const IMAGE_PREFIX = '(image: ';
const IMAGE_MARKERS = /\(image: (.*?)\)(?= |$)/g;

/** The words of each line, as they would stand in a name. @param {LineBuilder} content */
export const textsForName = ({ lines }) =>
  lines.map((line) => withoutEmptyCells(plainText(line)).replace(IMAGE_MARKERS, '$1'));

/** The index of the first text that says more than an avatar does, or else of the first at all. @param {string[]} texts */
export function nameLineOf(texts) {
  const firstWords = texts.findIndex((text) => text && !INITIALS.test(text));
  return firstWords < 0 ? texts.findIndex(Boolean) : firstWords;
}
