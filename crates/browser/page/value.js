// Runs in the page's own world, to turn what a caller's script gave into plain data.

/* exported resultAsData */

/**
 * @this {unknown} The script's result: a value, a promise, or a function to call.
 * @param {Element} [element] The target, if the caller named one.
 */
async function resultAsData(element) {
  'use strict';
  let value = await (typeof this === 'function' ? this.call(element, element) : this);
  if (typeof value === 'function') value = await value.call(element, element);
  let bytesLeft = 32 * 2 ** 20;
  /** @type {(value: any, parents: unknown[]) => unknown} */
  const plain = (value, parents) => {
    bytesLeft -= typeof value === 'string' ? value.length + 2 : 8;
    if (bytesLeft < 0) throw new RangeError('its value is over 32 MB');
    if (typeof value === 'bigint' || typeof value === 'symbol' || typeof value === 'function') return String(value);
    if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
    if (typeof value !== 'object' || value === null) return value ?? null;
    if (parents.includes(value)) return '[circular]';
    if (parents.length > 50) return '[too deep]';
    if (value instanceof Error || value instanceof RegExp || value === window) return String(value);
    if (value instanceof Node)
      return value instanceof Element ? `<${value.localName}${value.id && `#${value.id}`}>` : value.textContent;
    const inner = (/** @type {unknown} */ each) => plain(each, [...parents, value]);
    if (!(value instanceof Map) && Symbol.iterator in value) return Array.from(value, inner);
    if (typeof value.toJSON === 'function') return inner(value.toJSON());
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(entries.map(([key, each]) => [String(key), inner(each)]));
  };
  return plain(value, []);
}
