// Which fields hold a password, even after the page has revealed it.

import { onMutation } from './mutations.js';

/** Fields that are, or ever were, password fields; and what they held, which a "reveal" may copy to a new field. */
export const passwords = {
  fields: /** @type {WeakSet<Node>} */ (new WeakSet()),
  values: /** @type {Set<string>} */ (new Set()),
};

onMutation((records) => {
  for (const { attributeName, oldValue, target } of records) {
    if (attributeName === 'type' && oldValue?.toLowerCase() === 'password') passwords.fields.add(target);
  }
});

/** @param {Element} element */
export function isPasswordField(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const { type, value } = element;
  // Drop-downs ask for a new password too, only to keep the browser's suggestions away.
  const hint = element.role === 'combobox' ? '' : element.getAttribute('autocomplete');
  if (type === 'password' || /(current|new)-password/.test(hint ?? '')) {
    passwords.fields.add(element);
  }
  if (!passwords.fields.has(element)) return type === 'text' && passwords.values.has(value);
  if (value.length >= 4 && passwords.values.size < 100) passwords.values.add(value);
  return true;
}

/** Fields that hold a one-time code, or what a person has typed. @type {WeakSet<Node>} */
export const privateFields = new WeakSet();

/** Whether its value must not be shown. @param {Element} element */
export const isSecretField = (element) => isPasswordField(element) || privateFields.has(element);
