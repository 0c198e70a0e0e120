// Building the lines of text and controls that make up a view, and the groups that they form.

import { idOf } from './nodes.js';
import { classOf } from './roles.js';
import { INVISIBLE_CHARACTERS, cleanText } from './text.js';

/** @import { Control, FrameLink, LineKind } from './types.js' */

/**
 * @typedef {string | Control | typeof CELL_BORDER} Part
 *
 * @typedef {object} Line
 * @property {number} node The block that holds it.
 * @property {LineKind} kind
 * @property {Part[]} parts
 * @property {FrameLink} [frame] For a line of the kind `frame`.
 * @property {number} [index] Its place in the last read that had it.
 *
 * @typedef {Omit<import('./types.js').Group, 'items'> & {items: number[]}} Group Its items are their first lines.
 *
 * @typedef {object} Context What an element passes down to its content.
 * @property {Element} block
 * @property {LineKind} kind
 * @property {boolean} flat Whether blocks run on in one line, as in a table's row.
 * @property {boolean} pointer Whether the pointer cursor is merely inherited.
 * @property {boolean} skipText Whether text is shown elsewhere already, as a label's is in its control.
 * @property {Element | null} delegate An ancestor whose listener makes its similar children clickable.
 * @property {boolean} inCanvas Whether it is a canvas's fallback content, which stands for the drawing and has no boxes.
 * @property {boolean} inHost Whether it is in a shadow root or one of its slots, whose styles are not followed.
 * @property {number} depth
 */

/** The part between two cells of a row. */
export const CELL_BORDER = Symbol('cell border');

/** @param {Part} part @returns {part is Control} */
export const isControl = (part) => typeof part === 'object';

/** @param {string | typeof CELL_BORDER} part */
export const textOf = (part) => (part === CELL_BORDER ? '|' : part);

/** Lines under construction. A line that has ended may be in the cache, so its content is never altered. */
export class LineBuilder {
  /** @type {Line[]} */
  lines = [];
  /** @type {Group[]} */
  groups = [];
  /** @type {Part[]} */
  parts = [];

  /** @param {Part} part */
  add(part) {
    const last = this.parts.length - 1;
    if (typeof part === 'string' && typeof this.parts[last] === 'string') this.parts[last] += part;
    else this.parts.push(part);
  }

  addCellBorder() {
    this.add(' ');
    this.add(CELL_BORDER);
    this.add(' ');
  }

  /** Ends the line in progress. @param {Context} context */
  end({ block, kind, flat }) {
    if (flat) return this.add(' ');
    if (!this.parts.length) return;
    const clean = (/** @type {string} */ text) => text.replace(INVISIBLE_CHARACTERS, '');
    const spaced = (/** @type {string} */ text) => (kind === 'code' ? text : text.replace(/\s+/g, ' '));
    const parts = this.parts.map((part) => (typeof part === 'string' ? spaced(clean(part)) : part));
    this.parts = [];
    const blank = kind === 'row' ? /^[\s|]*$/ : /^\s*$/;
    if (parts.every((part) => !isControl(part) && blank.test(textOf(part)))) return;
    this.lines.push({ node: idOf(block), kind, parts });
  }

  /** Takes over another builder's lines. @type {(other: LineBuilder, context: Context, inline: boolean) => void} */
  append(other, context, inline) {
    if (
      context.flat ||
      (inline && other.lines.length === 1 && !other.groups.length && other.lines[0].kind !== 'frame')
    ) {
      for (const line of other.lines) {
        this.add(' ');
        for (const part of line.parts) this.add(part);
      }
      return;
    }
    this.end(context);
    const shift = this.lines.length;
    for (const line of other.lines) this.lines.push(line);
    for (const group of other.groups) this.groups.push(shifted(group, shift));
  }

  /** A copy of the lines and groups from these indexes on. @type {(line: number, group: number) => LineBuilder} */
  slice(line, group) {
    const copy = new LineBuilder();
    copy.lines = this.lines.slice(line);
    copy.groups = this.groups.slice(group).map((each) => shifted(each, -line));
    return copy;
  }

  /** @type {(index: number, parts: Part[]) => void} */
  setParts(index, parts) {
    this.lines[index] = { ...this.lines[index], parts };
  }

  /** Puts text in the place of a control. @type {(control: Control, text: string) => void} */
  replace(control, text) {
    const index = this.lines.findIndex((line) => line.parts.includes(control));
    this.setParts(
      index,
      this.lines[index].parts.map((part) => (part === control ? text : part)),
    );
  }

  controls() {
    return this.lines.flatMap((line) => line.parts.filter(isControl));
  }
}

/** @type {(group: Group, lines: number) => Group} */
function shifted(group, lines) {
  return { ...group, from: group.from + lines, to: group.to + lines, items: group.items.map((item) => item + lines) };
}

/** @param {Line} line */
export const plainText = (line) =>
  cleanText(line.parts.flatMap((part) => (isControl(part) ? [] : textOf(part))).join(' '));

/** @param {Part} part */
export const isNotBlank = (part) => typeof part !== 'string' || /\S/.test(part);

/** Finds the lists of similar siblings among an element's children: rows, cards, menu entries. */
export class ListFinder {
  shape = '';
  /** @type {number[]} */
  starts = [];
  to = 0;

  /** @param {Element} parent @param {LineBuilder} builder */
  constructor(parent, builder) {
    this.parent = parent;
    this.builder = builder;
  }

  /** @type {(child: Element, from: number) => void} */
  add(child, from) {
    const to = this.builder.lines.length;
    if (to <= from) return;
    const tag = child.localName;
    const shape = /^(li|tr|article)$/.test(tag) ? tag : `${tag} ${classOf(child).split(' ', 1)[0].replace(/\d+/g, '')}`;
    if (shape !== this.shape) this.close();
    this.shape = shape;
    if (!/^(p|section|h\d|pre|dl|blockquote)$/.test(tag)) this.starts.push(from);
    this.to = to;
  }

  close() {
    const items = this.starts;
    if (items.length > 1) {
      this.builder.groups.push({ node: idOf(this.parent), role: 'list', name: '', from: items[0], to: this.to, items });
    }
    if (items.length) this.starts = [];
  }
}
