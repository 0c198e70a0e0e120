// Putting a secret into a field, finding one in the document, and taking it out again.

import { dispatchChange } from './fields.js';
import { formOf, isUsable } from './login-controls.js';
import { allRoots, elementOf, focusedElement, idOf, queryAll } from './nodes.js';
import { selectOptions } from './options.js';
import { isPasswordField, isSecretField, privateFields } from './passwords.js';
import { storedText } from './storage.js';

/** @import { FillResult, ReadableText } from './types.js' */

/** The fields that were given a password or a code. @type {WeakSet<Node>} */
const filledSecrets = new WeakSet();

/**
 * The origin is checked in the same task that inserts the text, so no navigation or change of focus can come between.
 * @type {(node: number, text: string, origins: string[], secret: boolean) => FillResult}
 */
export function fillIfOriginAllowed(node, text, origins, secret) {
  if (!origins.includes(self.origin)) return 'wrongOrigin';
  const input = /** @type {HTMLInputElement} */ (elementOf(node));
  if (secret && !isPasswordField(input)) privateFields.add(input);
  if (secret) filledSecrets.add(input);
  if (!secret && input.value === text) return 'filled';
  if (!secret && !isUsable(input)) {
    input.value = text;
    dispatchChange(input);
    return 'filled';
  }
  input.focus();
  input.select();
  if (focusedElement() !== input) return 'refused';
  // The boxes of a code often listen for keys alone.
  const key = {
    key: text.length === 1 ? text : 'Unidentified',
    keyCode: text.length === 1 ? text.charCodeAt(0) : 0,
    bubbles: true,
    cancelable: true,
    composed: true,
  };
  const notCancelled = input.dispatchEvent(new KeyboardEvent('keydown', key));
  if ((notCancelled || text.length > 1) && focusedElement() === input) document.execCommand('insertText', false, text);
  input.dispatchEvent(new KeyboardEvent('keyup', key));
  // A page may enable its button only when the field is left.
  if (secret && text.length > 1) input.blur();
  const normalize = (/** @type {string} */ value) => value.replace(/[\s()-]/g, '').toLowerCase();
  return text.length === 1 || normalize(input.value) === normalize(text) ? 'filled' : 'refused';
}

/**
 * Where a form offers several devices for its code, picks the one that makes codes from a seed.
 * @param {number} node
 */
export function chooseAuthenticator(node) {
  const form = formOf(elementOf(node));
  for (const select of /** @type {HTMLSelectElement[]} */ (queryAll('select')).filter((it) => formOf(it) === form)) {
    const index = [...select.options].findIndex((option) =>
      /totp|authenticator/i.test(`${option.value} ${option.label}`),
    );
    if (index >= 0 && index !== select.selectedIndex) selectOptions(idOf(select), [index]);
  }
}

/** Presses what the pointer cannot reach, such as a button under a cookie banner. @param {number} node */
export const pressDirectly = (node) => elementOf(node).click();

const allInputs = () => /** @type {HTMLInputElement[]} */ (queryAll('input, textarea'));

export function wipeSecrets() {
  for (const input of allInputs().filter((each) => (isPasswordField(each) || filledSecrets.has(each)) && each.value)) {
    input.removeAttribute('value');
    input.value = '';
    dispatchChange(input);
  }
}

/** The text that a script could read in this document. @returns {ReadableText} */
export function readableText() {
  const unseen = allInputs().filter((each) => isSecretField(each) || each.type === 'hidden');
  const sources = allRoots().map((root) =>
    root instanceof ShadowRoot ? root.innerHTML : root.documentElement.outerHTML,
  );
  const rest = [location.href, document.cookie, storedText('localStorage'), storedText('sessionStorage'), ...sources];
  return {
    hiddenFields: unseen.map((each) => each.value).join('\n'),
    all: [...allInputs().map((each) => each.value), ...rest].join('\n'),
  };
}
