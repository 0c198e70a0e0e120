// The ARIA role of an element, explicit or implied.

import { isCodeEditor } from './code-editors.js';
import { firstMatch } from './first-match.js';
import { parentOf } from './nodes.js';
import { privateFields } from './passwords.js';
import { wordSet } from './text.js';

export const CONTROL_ROLES = wordSet(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem ' +
    'textbox searchbox combobox slider spinbutton',
);
/** Controls whose content is their value, not their name. */
export const FIELD_ROLES = wordSet('textbox searchbox combobox slider spinbutton');
export const TOGGLE_ROLES = wordSet('checkbox radio switch');
export const REGION_ROLES = wordSet(
  'navigation banner contentinfo complementary dialog alertdialog menu menubar listbox radiogroup tablist tree table grid treegrid',
);
/** @type {Record<string, string | undefined>} */
const TAG_ROLES = {
  button: 'button',
  summary: 'button',
  textarea: 'textbox',
  select: 'combobox',
  nav: 'navigation',
  dialog: 'dialog',
  output: 'status',
  canvas: 'canvas',
  video: 'video',
  audio: 'audio',
  tr: 'row',
  td: 'cell',
  th: 'cell',
  li: 'listitem',
};
/** @type {Record<string, string | undefined>} */
export const INPUT_ROLES = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  file: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
};
/** Inputs that take a value in a fixed format, not keys. */
export const PICKER_TYPES = wordSet('date time datetime-local month week color');
const SLIDER_HANDLE = /slider[-_]*(handle|thumb)/i;

/** @param {Element} element */
export const classOf = (element) => element.getAttribute('class') ?? '';

/** @param {Element} element */
export const isEditable = (element) => element instanceof HTMLElement && element.isContentEditable;

/** The input in which a slider's handle keeps its name and value, if it has none itself. @param {Element} handle */
export const rangeInputOf = (handle) =>
  handle.hasAttribute('aria-valuenow') ? null : handle.querySelector(':scope > input[type=range]');

/** @param {Element} element @returns {string} */
export function roleOf(element) {
  const tag = element.localName;
  const explicit = element.getAttribute('role')?.trim().split(' ')[0].toLowerCase();
  if (element instanceof HTMLInputElement) {
    return explicit && CONTROL_ROLES.has(explicit) ? explicit : (INPUT_ROLES[element.type] ?? 'textbox');
  }
  // A field's content is shown only as its value, which can be masked.
  if (isCodeEditor(element) || (isEditable(element) && privateFields.has(element))) return 'textbox';
  // What takes the focus keeps its role. https://www.w3.org/TR/wai-aria/#conflict_resolution_presentation_none
  const isNativeControl = /^(a|button|select|textarea|summary)$/.test(tag);
  if (explicit && (CONTROL_ROLES.has(explicit) || !isNativeControl)) return explicit;
  if (SLIDER_HANDLE.test(classOf(element)) && !element.matches('[role=slider] *, :has([role=slider])')) return 'slider';
  if (element.hasAttribute('contenteditable') && isEditable(element)) return 'textbox';
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'body':
      return document.designMode === 'on' ? 'textbox' : '';
    case 'table':
      return firstMatch(element, 'table, h1, h2, form, iframe') ? '' : 'table';
    case 'aside':
      return parentOf(element)?.closest('article, section, aside') ? '' : 'complementary';
    case 'header':
    case 'footer':
      if (parentOf(element)?.closest('main, article, section, aside, nav, dialog')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return /^h[1-6]$/.test(tag) ? 'heading' : (TAG_ROLES[tag] ?? '');
  }
}
