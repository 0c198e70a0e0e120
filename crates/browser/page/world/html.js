// The document as HTML, as it is now: shadow content in place, live values, and no passwords.

import { childrenOf, elementOf } from './nodes.js';
import { isSecretField } from './passwords.js';
import { wordSet } from './text.js';
import { UNRENDERED_TAGS } from './visibility.js';

const VOID_TAGS = wordSet('area base br col embed hr img input link meta source track wbr');
const RAW_TAGS = wordSet('script style xmp iframe noembed noframes noscript');

/** @param {string} text */
const escapeHtml = (text) =>
  text.replace(/[&<>"]/g, (mark) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt' }[mark] ?? 'quot'};`);

/** @param {Node} node */
const hasWords = (node) => node instanceof Text && /\S/.test(node.data);

/**
 * @typedef {object} Edits What to write otherwise than the document has it.
 * @property {Map<Element, string>} markup In place of whole elements.
 * @property {Map<Element, Record<string, string>>} attributes In place of their attributes of these names.
 */

/**
 * Whether an invisible element holds one that sets itself visible again, and so cannot be hidden as a whole.
 * @param {Element} element
 */
function showsOnlyParts(element) {
  if (!element.firstElementChild || getComputedStyle(element).visibility !== 'hidden') return false;
  return [...element.querySelectorAll('*')].some((part) => part.checkVisibility({ visibilityProperty: true }));
}

/** @type {(element: Element, markHidden: boolean, overrides?: Record<string, string>) => string} */
export function openingTag(element, markHidden, overrides = {}) {
  const attributes = new Map(element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? '']));
  /** @type {(name: string, on: boolean) => void} */
  const flag = (name, on) => {
    if (on) attributes.set(name, '');
    else attributes.delete(name);
  };
  if (element instanceof HTMLInputElement) {
    if (isSecretField(element)) attributes.delete('value');
    else if (/^(checkbox|radio)$/.test(element.type)) flag('checked', element.checked);
    else if (element.value && element.type !== 'file') attributes.set('value', element.value);
  } else if (element instanceof HTMLOptionElement) flag('selected', element.selected);
  for (const [name, value] of Object.entries(overrides)) attributes.set(name, value);
  if (markHidden && element.isConnected && !element.closest('head') && !UNRENDERED_TAGS.has(element.localName)) {
    const style = getComputedStyle(element);
    if (style.display === 'none' || (style.visibility === 'hidden' && !showsOnlyParts(element))) flag('hidden', true);
    // Whoever reads the table cannot know from the markup that a stylesheet has these line ends shown.
    const hasLines = element.firstChild instanceof Text && element.firstChild.data.includes('\n');
    if (hasLines && /^(pre|break)/.test(style.whiteSpace) && element.closest('td, [role$=cell]')) {
      attributes.set('style', `${attributes.get('style') ?? ''};white-space:pre-wrap`);
    }
  }
  return `<${element.localName}${[...attributes].map(([name, value]) => ` ${name}="${escapeHtml(value)}"`).join('')}>`;
}

/** @type {(node: number | null, markHidden: boolean) => string} */
export const outerHtml = (node, markHidden) =>
  serializeHtml(node ? elementOf(node) : document.documentElement, markHidden);

/**
 * @param {Element} top
 * @param {boolean} markHidden
 * @param {Edits} [edits]
 */
export function serializeHtml(top, markHidden, edits) {
  const out = top === document.documentElement && document.doctype ? ['<!DOCTYPE html>'] : [];
  /** @type {(Node | string)[]} */
  const stack = [top];
  for (let next; (next = stack.pop());) {
    if (typeof next === 'string') out.push(next);
    else if (next instanceof Text) {
      out.push(RAW_TAGS.has(next.parentElement?.localName ?? '') ? next.data : escapeHtml(next.data));
    } else if (next instanceof Element && edits?.markup.has(next)) {
      out.push(edits.markup.get(next) ?? '');
    } else if (next instanceof Element) {
      const tag = next.localName;
      if (tag !== 'slot') out.push(openingTag(next, markHidden, edits?.attributes.get(next)));
      if (VOID_TAGS.has(tag)) continue;
      if (tag !== 'slot') stack.push(`</${tag}>`);
      if (isSecretField(next)) continue;
      const content = next instanceof HTMLTemplateElement ? childrenOf(next.content) : childrenOf(next);
      if (next instanceof HTMLTextAreaElement) out.push(escapeHtml(next.value));
      else {
        const hidesText = markHidden && content.some(hasWords) && showsOnlyParts(next);
        for (const child of content.reverse()) stack.push(hidesText && hasWords(child) ? ' ' : child);
      }
    }
  }
  return out.join('');
}
