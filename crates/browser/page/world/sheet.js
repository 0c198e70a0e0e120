// What a reading is made of: lines of text and controls, and the groups that they form.

/**
 * @typedef {object} Control
 * @property {number} node
 * @property {string} role
 * @property {string} name
 * @property {string} [value]
 * @property {string} [state]
 * @property {string} [href]
 * @property {boolean} [focused]
 *
 * @typedef {object} Line
 * @property {number} node The block that holds it.
 * @property {string} kind text, item, term, row, code, alert, status, h1 to h6, or frame.
 * @property {(string | Control)[]} parts For a frame: its id, then its name.
 *
 * @typedef {object} Group
 * @property {number} node
 * @property {string} role A region's role, or '' for a run of like items.
 * @property {string} name
 * @property {number} from Its first line.
 * @property {number} to The line after its last.
 * @property {number[]} items The first line of each repeated item.
 * @property {boolean} [modal]
 *
 * @typedef {object} Place What an element passes down to its content.
 * @property {Element} block
 * @property {string} kind
 * @property {boolean} flat Whether blocks run on in one line, as in a table's row.
 * @property {boolean} pointer Whether the pointer cursor is merely inherited.
 * @property {boolean} mute Whether text is shown elsewhere already, as a label's is in its control.
 * @property {Element | null} delegate An ancestor whose listener makes its like children clickable.
 * @property {number} depth
 */

/** Lines under construction. */
class Sheet {
  /** @type {Line[]} */
  lines = [];
  /** @type {Group[]} */
  groups = [];
  /** @type {(string | Control)[]} */
  parts = [];

  /** @param {string | Control} part */
  add(part) {
    const last = this.parts.length - 1;
    if (typeof part === 'string' && typeof this.parts[last] === 'string') this.parts[last] += part;
    else this.parts.push(part);
  }

  /** Ends the line in progress. @param {Place} place */
  end({ block, kind, flat }) {
    if (flat) return this.add(' ');
    if (!this.parts.length) return;
    const clean = (/** @type {string} */ text) => text.replace(UNDRAWN, '');
    const spaced = (/** @type {string} */ text) => (kind === 'code' ? text : text.replace(/\s+/g, ' '));
    const parts = this.parts.map((part) => (typeof part === 'string' ? spaced(clean(part)) : part));
    this.parts = [];
    const blank = kind === 'row' ? /^[\s|]*$/ : /^\s*$/;
    if (parts.every((part) => typeof part === 'string' && blank.test(part))) return;
    this.lines.push({ node: numberOf(block), kind, parts });
  }

  /** Takes over another sheet's lines. @type {(other: Sheet, place: Place, inline: boolean) => void} */
  append(other, place, inline) {
    if (place.flat || (inline && other.lines.length === 1 && !other.groups.length && other.lines[0].kind !== 'frame')) {
      for (const line of other.lines) [' ', ...line.parts].forEach((part) => this.add(part));
      return;
    }
    this.end(place);
    const shift = this.lines.length;
    for (const line of other.lines) this.lines.push(line);
    for (const { from, to, items, ...rest } of other.groups) {
      this.groups.push({ ...rest, from: from + shift, to: to + shift, items: items.map((item) => item + shift) });
    }
  }

  controls = () => this.lines.flatMap((line) => line.parts.filter((part) => typeof part !== 'string'));
}

/** @param {Line} line */
const plainText = (line) =>
  line.kind === 'frame' ? '' : tidy(line.parts.filter((part) => typeof part === 'string').join(' '));

/** @param {string | Control} part */
const isInk = (part) => typeof part !== 'string' || /\S/.test(part);

/** Finds the runs of like siblings among an element's children: rows, cards, menu entries. */
class Runs {
  shape = '';
  /** @type {number[]} */
  starts = [];
  to = 0;

  /** @param {Element} parent @param {Sheet} sheet */
  constructor(parent, sheet) {
    this.parent = parent;
    this.sheet = sheet;
  }

  /** @type {(child: Element, from: number) => void} */
  note(child, from) {
    const to = this.sheet.lines.length;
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
      this.sheet.groups.push({ node: numberOf(this.parent), role: '', name: '', from: items[0], to: this.to, items });
    }
    if (items.length) this.starts = [];
  }
}
