// Code editors: widgets that keep a text of their own, and draw only the lines that are in view.
//
// They are known by how they work. Each handles `cut` on its own input, which a terminal has no use for. That input is
// either concealed beside the lines, or is the lines themselves, as plain blocks that are not spell-checked.

import { drawnTexts } from './drawn-text.js';
import { hints, selfAndAncestors } from './nodes.js';
import { ROOT_TAGS, isVisible } from './visibility.js';

/** In pixels: a concealed input is at most one line high, and what holds the lines is larger than this both ways. */
const MAX_INPUT_HEIGHT = 40;
const MIN_EDITOR_SIZE = 10;

/** Each editor's input. @type {WeakMap<Element, HTMLElement>} */
let inputs = new WeakMap();

/** Looks at the elements that handle `cut` again, since an editor is known by its layout. */
export function findCodeEditors() {
  inputs = new WeakMap();
  for (const reference of hints.cutting) {
    const input = reference.deref();
    if (!input) hints.cutting.delete(reference);
    if (!(input instanceof HTMLElement) || !input.isConnected) continue;
    const editor = input.isContentEditable ? editorOfEditable(input) : editorOfConcealed(input);
    if (editor) inputs.set(editor, input);
  }
}

/** @param {HTMLElement} editable */
function editorOfEditable(editable) {
  const hasPlainLines = editable.firstElementChild && !editable.querySelector(':scope > :not(div, pre)');
  const isForCode = !editable.spellcheck || getComputedStyle(editable).fontFamily.includes('monospace');
  return hasPlainLines && isForCode ? editable : undefined;
}

/** @param {HTMLElement} input */
function editorOfConcealed(input) {
  if (input.offsetHeight > MAX_INPUT_HEIGHT || !input.checkVisibility()) return undefined;
  const isInvisible = () => !isVisible(input) || input.offsetWidth <= 2 || Number(getComputedStyle(input).zIndex) < 0;
  const isConcealed = input.localName === 'textarea' ? isInvisible() : 'editContext' in input && !!input.editContext;
  if (!isConcealed) return undefined;
  const holdsLines = (/** @type {Element} */ each) => Math.min(each.clientWidth, each.clientHeight) > MIN_EDITOR_SIZE;
  const editor = selfAndAncestors(input).slice(1).find(holdsLines);
  if (!editor || ROOT_TAGS.has(editor.localName)) return undefined;
  // Spreadsheets and drawing programs take their keys in the same way.
  const lines = codeLines(editor);
  const holdsOnlyCode = lines.length
    ? lines.every(({ line }) => isPreformatted(line))
    : !editor.querySelector('button, a, svg');
  return holdsOnlyCode && !editor.querySelector('table, [role=grid]') ? editor : undefined;
}

/** @param {Element} line */
function isPreformatted(line) {
  const { whiteSpace, fontFamily } = getComputedStyle(line);
  return /^(pre|break)/.test(whiteSpace) || fontFamily.includes('monospace');
}

/** @param {Element} element */
export const isCodeEditor = (element) => inputs.has(element);

/** The element that takes an editor's keys. Nothing for any other element. @param {Element} editor */
export const inputOfCodeEditor = (editor) => inputs.get(editor);

/** The editor that an element is, or is a part of. @param {Element} element */
export const codeEditorAround = (element) => selfAndAncestors(element).find(isCodeEditor);

/** @param {Element} block */
const isLineNumber = (block) =>
  /^[\d\s\p{S}]*$/u.test(block.textContent ?? '') && /right|end|center/.test(getComputedStyle(block).textAlign);

/** The lines with text that an editor has drawn, from the top down. @param {Element} editor */
export function codeLines(editor) {
  const isBlock = (/** @type {Element} */ each) => getComputedStyle(each).display === 'block';
  const blocks = new Set(drawnTexts(editor).map(({ parent }) => selfAndAncestors(parent).find(isBlock) ?? editor));
  const lines = [...blocks].filter((block) => !isLineNumber(block));
  const placed = lines.map((line) => ({ line, box: line.getBoundingClientRect() }));
  // A search box or a hint floats further right.
  const left = Math.min(...placed.map(({ box }) => box.left));
  return placed.filter(({ box }) => box.left < left + MIN_EDITOR_SIZE).sort((a, b) => a.box.top - b.box.top);
}

/** The text of those lines, with an empty line for each gap between them. @param {Element} editor */
export function drawnCode(editor) {
  const lines = codeLines(editor);
  const lineHeight = Math.max(1, Math.min(...lines.map(({ box }) => box.height)));
  const texts = lines.map(({ line, box }, index) => {
    const gap = index ? Math.round((box.top - lines[index - 1].box.bottom) / lineHeight) : 0;
    return '\n'.repeat(Math.max(gap, 0)) + line.textContent;
  });
  return texts.join('\n').replaceAll('\xa0', ' ').replaceAll('\u200b', '');
}
