// A document's fields and buttons, as facts for the planner of a sign-in. Nothing here guesses what one is for.

import { codeBoxes } from './fields.js';
import { authorName, fieldHint, withLabelIndex } from './names.js';
import { childrenOf, hints, idOf, parentOf, selfAndAncestors, shadowOf } from './nodes.js';
import { isPasswordField } from './passwords.js';
import { isDisabled } from './states.js';
import { cleanText, truncate } from './text.js';
import { hasArea, isVisible, visibleText } from './visibility.js';

/** @import { LoginButton, LoginField, LoginFieldKind, LoginPlace } from './types.js' */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

export const PRESSABLE =
  'button, input[type=submit], input[type=button], input[type=image], input[type=reset], [role=button], a, [onclick]';
/** What may be a button of a script's making. */
const BUTTON_LIKE = '[class*=btn i], [class*=button i], [class*=submit i], [type=submit]';
const FIELD = 'select, textarea, input:not([type=submit], [type=button], [type=image], [type=reset])';
const HEADING = 'h1, h2, h3, h4, legend, [role=heading]';
const ASIDE = 'nav, header, aside, footer, [role=navigation], [role=banner], [role=complementary], [role=contentinfo]';
/** Each holds for shown fields, hidden ones, buttons and links apart, so that many of one kind cannot hide another. */
const MAX_CONTROLS = 300;
const MAX_WORDS_CHARS = 100;
const MAX_VALUE_CHARS = 1100;
/** How far up from a field its unmarked label is looked for. */
const LABEL_DEPTH = 3;
const ADDRESS = /[^\s@<>()"',:]+@[^\s@<>()"',]+\.\p{L}{2,}/u;
/** What may stand beside an account's address in its line, as in "Enter the password for". */
const MAX_CHARS_BESIDE_ADDRESS = 40;

/** @param {Element} element */
export const isUsable = (element) => isVisible(element) && hasArea(element);

/** @param {string | null} text */
const words = (text) => truncate(cleanText(text), MAX_WORDS_CHARS);

/** @type {(element: Element | null, names: string[]) => string} */
const attributesOf = (element, names) => words(names.map((name) => element?.getAttribute(name) ?? '').join(' '));

/** @param {Element} element */
export const captionOf = (element) =>
  cleanText(element instanceof HTMLInputElement ? element.alt || element.value : visibleText(element)) ||
  authorName(element, 'button') ||
  cleanText(element.getAttribute('title'));

/** @param {Element} element */
export function formOf(element) {
  if ('form' in element && element.form instanceof HTMLFormElement) return element.form;
  return selfAndAncestors(element).find((each) => each instanceof HTMLFormElement) ?? null;
}

/** @type {(element: Element, order: number) => LoginPlace} */
function placeOf(element, order) {
  const ancestors = selfAndAncestors(element).slice(1);
  const form = formOf(element);
  const action = element.getAttribute('formaction') ?? form?.getAttribute('action') ?? '';
  const target = URL.parse(action, document.baseURI);
  // A form's own header and footer are part of it.
  const isAside = (/** @type {Element} */ each) =>
    each.matches(ASIDE) && (!form?.contains(each) || each.matches('nav, aside') || !!each.querySelector(FIELD));
  const dialog = ancestors.findIndex((each) => each.matches('dialog, [role=dialog], [aria-modal=true]'));
  return {
    order,
    path: ancestors.map(idOf).reverse(),
    form: form && idOf(form),
    aside: (dialog < 0 ? ancestors : []).some(isAside),
    dialog: dialog >= 0,
    sendsTo: target?.protocol.startsWith('http') ? target.origin : null,
  };
}

/** The words just before a field that has no label, as in a table's previous cell. @param {Element} field */
function wordsBefore(field) {
  for (const inner of selfAndAncestors(field).slice(0, LABEL_DEPTH)) {
    if (inner instanceof HTMLFormElement) break;
    for (let node = inner.previousSibling; node; node = node.previousSibling) {
      const others = `${FIELD}, ${HEADING}, button`;
      if (node instanceof HTMLInputElement && node.type === 'hidden') continue;
      if (node instanceof Element && (node.matches(others) || node.querySelector(others))) return '';
      const text = cleanText(node instanceof Text ? node.data : node instanceof Element ? visibleText(node) : '');
      if (text) return text.length < MAX_WORDS_CHARS / 2 ? text : '';
    }
  }
  return '';
}

/** @param {Field} field @returns {LoginFieldKind} */
function kindOf(field) {
  if (field instanceof HTMLSelectElement) return 'select';
  const { type } = field;
  if (type === 'hidden') return 'hidden';
  if (isPasswordField(field)) return 'password';
  if (type === 'email' || type === 'tel' || type === 'search') return type;
  if (type === 'checkbox' || type === 'radio') return 'toggle';
  return type === 'text' || type === 'number' ? 'text' : 'other';
}

/**
 * However it is drawn, nobody fills a field that a screen reader cannot reach either, or a CAPTCHA widget's own.
 * @param {Field} field
 */
const isShown = (field) =>
  isUsable(field) &&
  !(field.tabIndex < 0 && field.closest('[aria-hidden=true]')) &&
  !field.matches('textarea[name$="captcha-response"]');

/** @type {(field: Field, shown: boolean) => Omit<LoginField, 'element' | 'heading' | 'boxes' | 'place'>} */
function describeField(field, shown) {
  const kind = kindOf(field);
  const input = field instanceof HTMLInputElement ? field : null;
  const hint = fieldHint(field);
  const isTicked = input?.checked || (input?.type === 'radio' && input.required && !input.validity.valueMissing);
  return {
    kind,
    name: attributesOf(field, ['name']),
    id: attributesOf(field, ['id']),
    autocomplete: attributesOf(field, ['autocomplete']),
    label: kind === 'hidden' ? '' : words(authorName(field, 'textbox') || (hint ? '' : wordsBefore(field))),
    hint: words(hint),
    formName: attributesOf(formOf(field), ['id', 'name', 'action']),
    value: kind === 'password' || kind === 'toggle' ? '' : truncate(field.value, MAX_VALUE_CHARS),
    filled: kind === 'toggle' ? !!isTicked : field.value !== '',
    shown,
    unmasked: kind === 'password' && field.type !== 'password',
    disabled: isDisabled(field),
    skipped: field.tabIndex < 0,
    readOnly: !!input?.readOnly,
    required: field.required || field.ariaRequired === 'true',
    invalid: !!field.form && !field.form.hasAttribute('novalidate') && field.willValidate && !field.validity.valid,
    maxLength: input && input.maxLength > 0 ? input.maxLength : null,
    numeric: !!input && (input.inputMode === 'numeric' || kind === 'tel' || /\\d|0-9/.test(input.pattern)),
  };
}

/** @param {Element} element */
const submits = (element) =>
  (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
  !!element.form &&
  /^(submit|image)$/.test(element.type);

/** The page that a link leads to, unless a script handles it. @param {Element} element */
function targetOf(element) {
  if (!element.matches('a[href]:not([href=""], [href="#"], [href^="#!"], [href^=javascript i], [onclick])'))
    return null;
  const href = element.getAttribute('href') ?? '';
  return /^#[^/]/.test(href) ? null : (URL.parse(href, document.baseURI)?.href ?? null);
}

/** @type {(button: Element, shown: boolean) => Omit<LoginButton, 'element' | 'place'>} */
function describeButton(button, shown) {
  const caption = captionOf(button);
  return {
    // An icon's character says less than its label.
    caption: words(/\p{L}{2}/u.test(caption) ? caption : authorName(button, 'button') || caption),
    name: attributesOf(button, ['id', 'name', 'value', 'formaction', 'data-provider']),
    shown,
    submits: submits(button),
    toggles: button.matches('[type=reset], [aria-pressed=true], [role=tab][aria-selected=true], [role=switch]'),
    link: button.localName === 'a' || !button.matches(PRESSABLE),
    leadsTo: targetOf(button),
  };
}

/** @param {Element} element */
function isButton(element) {
  if (element.matches(PRESSABLE)) return !element.querySelector(FIELD);
  if (!element.matches(BUTTON_LIKE) && !hints.listening.has(element)) return false;
  const holdsControl = shadowOf(element) || element.querySelector(`${FIELD}, ${PRESSABLE}, ${BUTTON_LIKE}`);
  return !holdsControl && !element.closest(`${PRESSABLE}, label`) && element.textContent.length < MAX_WORDS_CHARS;
}

/** The nodes of the flat tree, in document order. */
function* flatTree() {
  /** @type {Node[]} */
  const pending = [document.documentElement];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if (node instanceof Element && node.matches('script, style, svg, select, textarea')) continue;
    for (const child of childrenOf(node).reverse()) pending.push(child);
  }
}

/** An email address that stands nearly alone in the page's main part. @param {Text} text */
function addressIn(text) {
  const line = text.length < 1000 && text.data.includes('@') ? cleanText(text.data) : '';
  const address = ADDRESS.exec(line)?.[0];
  const parent = parentOf(text);
  if (!address || !parent || line.length - address.length > MAX_CHARS_BESIDE_ADDRESS) return [];
  return parent.closest('nav, footer, label, a[href^=mailto]') || !isVisible(parent) ? [] : [address];
}

/** @param {number} documentNumber */
export function readLoginControls(documentNumber) {
  /** @type {{fields: LoginField[], buttons: LoginButton[], addresses: string[]}} */
  const found = { fields: [], buttons: [], addresses: [] };
  const counts = { shown: 0, hidden: 0, button: 0, link: 0 };
  /** @type {Element | null} */
  let heading = null;
  let isAbovePassword = true;
  /** The latest row of boxes for a code. @type {Element[]} */
  let row = [];
  /** @param {Element} element */
  const locate = (element) => ({
    element: /** @type {[number, number]} */ ([documentNumber, idOf(element)]),
    place: placeOf(element, found.fields.length + found.buttons.length),
  });
  withLabelIndex(() => {
    for (const node of flatTree()) {
      if (node instanceof Text && isAbovePassword) found.addresses.push(...addressIn(node));
      if (!(node instanceof Element)) continue;
      if (node.matches(HEADING) && isVisible(node)) heading = node;
      if (node.matches(FIELD)) {
        const field = /** @type {Field} */ (node);
        const shown = isShown(field);
        if (++counts[shown ? 'shown' : 'hidden'] > MAX_CONTROLS) continue;
        const above = words(heading && visibleText(heading));
        if (!row.includes(field)) row = shown && field instanceof HTMLInputElement ? codeBoxes(field) : [];
        found.fields.push({ ...locate(field), ...describeField(field, shown), heading: above, boxes: row.length });
        if (shown && isPasswordField(field)) isAbovePassword = false;
      } else if (isButton(node)) {
        const kind = targetOf(node) ? 'link' : 'button';
        const shown = counts[kind] < MAX_CONTROLS && isUsable(node);
        if (shown) counts[kind]++;
        if (shown || submits(node)) found.buttons.push({ ...locate(node), ...describeButton(node, shown) });
      }
    }
  });
  return { ...found, addresses: isAbovePassword ? [] : found.addresses.slice(-10) };
}
