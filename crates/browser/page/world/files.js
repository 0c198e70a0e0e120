// File inputs.

import { elementOf, idOf } from './nodes.js';
import { isDisabled } from './states.js';

/** @import { FileInput } from './types.js' */

/** The file input that an element is, labels or holds. @param {number} node @returns {FileInput | null} */
export function fileInput(node) {
  const element = elementOf(node);
  const inside = element.querySelectorAll('input[type=file]');
  const input = element.closest('label')?.control ?? (inside.length === 1 ? inside[0] : element);
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return null;
  return { node: idOf(input), multiple: input.multiple, disabled: isDisabled(input) };
}
