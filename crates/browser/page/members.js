// Writes the members of an object that the page has logged. It runs in the page's own world, and calls no getter.

/* exported listMembers */

/** @this {object} @returns {{name: string, text: string}[]} */
function listMembers() {
  const MAX_DEPTH = 5;
  /** A message is cut anyway, so a huge or circular object is not read to its end. */
  let membersLeft = 200;

  /** @type {(object: object, ancestors: object[]) => {name: string, text: string}[]} */
  function membersOf(object, ancestors) {
    const members = [];
    for (const name of Object.keys(object)) {
      if (membersLeft-- <= 0) return [...members, { name: '…', text: '…' }];
      const property = Object.getOwnPropertyDescriptor(object, name);
      members.push({ name, text: property?.get ? '(getter)' : write(property?.value, [...ancestors, object]) });
    }
    return members;
  }

  /** @type {(value: any, ancestors: object[]) => string} */
  function write(value, ancestors) {
    if (typeof value === 'function') return '(function)';
    if (typeof value !== 'object' || value === null) return String(value).slice(0, 2000);
    if (ancestors.includes(value)) return '(circular)';
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (value instanceof Error || value instanceof Date || value instanceof RegExp) return String(value);
    if (ArrayBuffer.isView(value)) return `(${value.byteLength} bytes)`;
    if (ancestors.length > MAX_DEPTH) return '…';
    if (value instanceof Map || value instanceof Set) return write([...value], [...ancestors, value]);
    const members = membersOf(value, ancestors);
    if (Array.isArray(value)) return `[${members.map(({ text }) => text).join(', ')}]`;
    return `{${members.map(({ name, text }) => `${name}: ${text}`).join(', ')}}`;
  }

  /** Each entry of a map or a set is written whole in its `text`. @param {Map<unknown, unknown> | Set<unknown>} all */
  function entriesOf(all) {
    const entries = [];
    for (const [key, value] of all.entries()) {
      if (membersLeft-- <= 0) return [...entries, { name: '', text: '…' }];
      const prefix = all instanceof Map ? `${write(key, [all])} => ` : '';
      entries.push({ name: '', text: prefix + write(value, [all]) });
    }
    return entries;
  }

  return this instanceof Map || this instanceof Set ? entriesOf(this) : membersOf(this, []);
}
