// Putting together the rows of a grid from the parts that it draws, one screen after another.

import { ROW, boxOf, cellsOf, cellsWithoutSpacers, hasText, isDrawn, isInCanvas, numberIn } from './grid-parts.js';
import { openingTag, serializeHtml } from './html.js';
import { flatText } from './nodes.js';
import { cleanText } from './text.js';

/** Cells that start within this many pixels of each other are in one column. */
const COLUMN_TOLERANCE = 6;
/** Headers are placed by the cells of this many rows. */
const SAMPLE_ROWS = 3;

/** One row, of which a grid may draw the pinned columns apart, and the others only while they are in view. */
export class Row {
  /** By their column's index or offset. @type {Map<number, {html: string, text: string}>} */
  cells = new Map();
  /** Its markup, for as long as it has come in one piece. */
  html = '';
  /** @type {string | null} */
  text = null;

  /** @param {Element} element @param {'cell' | 'columnheader'} role That of its cells. */
  constructor(element, role) {
    this.role = role;
    this.tag = element.localName;
    this.opening = openingTag(element, true, element.localName === 'tr' ? {} : { role: 'row' });
  }

  /** @type {(column: number, cell: Element) => void} */
  setCell(column, cell) {
    // The cells are written in order, and an index that counts only those in view would upset that.
    /** @type {Record<string, string>} */
    const overrides = { 'aria-colindex': '' };
    if (!cell.matches('td, th, [role]')) overrides.role = 'cell';
    const edits = { markup: new Map(), attributes: new Map([[cell, overrides]]) };
    this.cells.set(column, { html: serializeHtml(cell, true, edits), text: cleanText(flatText(cell)) });
  }

  /** @param {number[]} columns Where to write an empty cell if it has none. */
  markup(columns) {
    if (this.html) return this.html;
    const empty = this.tag === 'tr' ? '<td></td>' : `<div role="${this.role}"></div>`;
    const cells = this.columns(columns).map((column) => this.cells.get(column)?.html || empty);
    return `${this.opening}${cells.join('')}</${this.tag}>`;
  }

  /** @param {number[]} columns */
  texts = (columns) => this.columns(columns).map((column) => this.cells.get(column)?.text ?? '');

  /** @param {number[]} others */
  columns = (others) => [...new Set([...this.cells.keys(), ...others])].sort((a, b) => a - b);
}

/**
 * @typedef {object} Band The parts of one row on the screen.
 * @property {number} place Its `aria-rowindex`, or else its offset in the pane.
 * @property {number} height 1 if `place` is an index.
 * @property {Element[]} parts
 * @property {string} text
 * @property {Row} [row]
 */

/**
 * Drawn rows from the top down, with the parts that lie side by side as one.
 * @type {(rows: Element[], origin: number, byIndex: boolean) => Band[]}
 */
export function bandsOf(rows, origin, byIndex) {
  const placed = rows.map((row) => {
    const box = byIndex ? { top: numberIn(row, 'aria-rowindex') + origin, height: 1 } : boxOf(row);
    return { place: box.top - origin, height: box.height, parts: [row], text: flatText(row) };
  });
  /** @type {Band[]} */
  const bands = [];
  for (const band of placed.sort((a, b) => a.place - b.place)) {
    const last = bands.at(-1);
    const isBeside = last && band.place - last.place < Math.min(last.height, band.height) / 2;
    if (isBeside && (byIndex || last.parts[0].parentElement !== band.parts[0].parentElement)) {
      last.parts.push(...band.parts);
      last.text += band.text;
    } else bands.push(band);
  }
  return bands;
}

/** The rows of one grid so far. */
export class RowCollector {
  /** @type {Row[]} */
  headers = [];
  /** @type {Row[]} */
  rows = [];
  /** The rows of the last screen. @type {Band[]} */
  screen = [];
  /** The offsets of the columns that have no index. @type {number[]} */
  offsets = [];
  /** Whether two screens had no row in common, so that some may lie between them. */
  hasGap = false;
  hasSpans = false;

  /** @param {Element | undefined} sideways The pane that scrolls its columns, if it draws only some of them. */
  constructor(sideways) {
    this.sideways = sideways;
  }

  /** Finds the row of each band of the next screen, and adds the rows that are new. @param {Band[]} bands */
  nextScreen(bands) {
    const drift = bands[0]?.height === 1 ? 0 : driftBetween(this.screen, bands);
    const last = this.screen.at(-1);
    for (const band of bands) {
      const place = band.place - drift;
      band.row = rowAt(this.screen, place, band);
      if (band.row || (last && place < last.place)) continue;
      band.row = new Row(band.parts[0], 'cell');
      this.rows.push(band.row);
    }
    if (last && bands.length && bands[0].place - drift > last.place + last.height * 1.9) this.hasGap = true;
    if (bands.length) this.screen = bands;
  }

  /** Reads the cells that are drawn now. @param {Band[]} bands */
  readRows(bands) {
    for (const band of bands) {
      const row = band.row ?? rowAt(this.screen, band.place, band);
      if (row) this.readRow(row, band);
    }
  }

  /** Reads the headers that are drawn now, above these rows. @type {(headers: Band[], bands: Band[]) => void} */
  readHeaders(headers, bands) {
    const below = bands.slice(0, SAMPLE_ROWS).flatMap((band) => this.cellsIn(band));
    // A row of filters names nothing.
    for (const [index, band] of headers.filter((each) => each.parts.some(hasText)).entries()) {
      const row = (this.headers[index] ??= new Row(band.parts[0], 'columnheader'));
      for (const cell of band.parts.flatMap(cellsOf).filter(isDrawn)) {
        // Headers may scroll apart from the rows, and some grids number only those in view.
        const placed = this.sideways && !isInCanvas(cell) ? below.find((each) => areAligned(cell, each)) : cell;
        const column = placed && this.columnOf(placed);
        if (column !== undefined && !row.cells.get(column)?.text) row.setCell(column, cell);
      }
    }
  }

  /** @type {(row: Row, band: Band) => void} */
  readRow(row, band) {
    if (row.text === band.text && !this.sideways) return;
    row.text = band.text;
    if (!this.sideways) row.cells.clear();
    const cells = this.cellsIn(band);
    const [part, ...others] = band.parts;
    const isWhole = !others.length && !this.sideways && part.matches(ROW) && cells.every(isDrawn);
    row.html = isWhole ? serializeHtml(part, true) : '';
    for (const cell of cells) {
      const column = this.columnOf(cell);
      const known = row.cells.get(column);
      const text = cleanText(flatText(cell));
      if (known && (known.html || isWhole) && (!text || known.text === text)) continue;
      if (isWhole) row.cells.set(column, { html: '', text });
      else if (isDrawn(cell)) row.setCell(column, cell);
      this.hasSpans ||= Math.max(numberIn(cell, 'colspan'), numberIn(cell, 'aria-colspan')) > 1;
    }
  }

  /** The cells of a band whose column can be told now. @param {Band} band */
  cellsIn({ parts }) {
    const pane = this.sideways;
    if (!pane) return parts.flatMap(cellsOf);
    const isPinned = (/** @type {Element} */ cell) =>
      !pane.contains(cell) || getComputedStyle(cell).position === 'sticky';
    const cells = parts.flatMap(cellsWithoutSpacers);
    return cells.filter(
      (cell) => !pane.scrollLeft || cell.hasAttribute('aria-colindex') || isInCanvas(cell) || !isPinned(cell),
    );
  }

  /** A cell's `aria-colindex`, or else its offset in the direction of reading. @param {Element} cell */
  columnOf(cell) {
    const index = numberIn(cell, 'aria-colindex');
    if (index) return index;
    if (isInCanvas(cell)) return cellsOf(cell.parentElement ?? cell).indexOf(cell) + 1;
    const { left, right } = cell.getBoundingClientRect();
    const scrolled = this.sideways?.scrollLeft ?? 0;
    const isRightToLeft = getComputedStyle(cell.parentElement ?? cell).direction === 'rtl';
    const offset = isRightToLeft ? -(right + scrolled) : left + scrolled;
    const known = this.offsets.find((each) => Math.abs(each - offset) <= COLUMN_TOLERANCE);
    if (known === undefined) this.offsets.push(offset);
    return known ?? offset;
  }

  /** The columns that every row is to have. None where cells span several, or columns may shift with their content. */
  columns() {
    if (this.hasSpans || (this.offsets.length && !this.sideways)) return [];
    return [...new Set(this.rows.flatMap((row) => [...row.cells.keys()]))];
  }
}

/** @type {(a: Element, b: Element) => boolean} */
function areAligned(a, b) {
  const [first, second] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  const edge = getComputedStyle(a).direction === 'rtl' ? 'right' : 'left';
  return Math.abs(first[edge] - second[edge]) <= COLUMN_TOLERANCE;
}

/** @type {(screen: Band[], place: number, band: Band) => Row | undefined} */
function rowAt(screen, place, band) {
  const there = screen.filter((known) => Math.abs(known.place - place) < Math.min(known.height, band.height) / 2);
  return (there.find((known) => known.text === band.text) ?? there[0])?.row;
}

/**
 * How far the rows have shifted in the pane, as they do where a grid only estimates the room for undrawn ones.
 * @type {(before: Band[], now: Band[]) => number}
 */
function driftBetween(before, now) {
  const byText = (/** @type {Band[]} */ bands) => Map.groupBy(bands, (band) => band.text);
  const earlier = byText(before);
  const shifts = [];
  for (const [text, bands] of byText(now)) {
    const known = earlier.get(text);
    if (bands.length === 1 && known?.length === 1) shifts.push(bands[0].place - known[0].place);
  }
  // Two records may be equal, and then the shift between them is the greater.
  return shifts.sort((a, b) => Math.abs(a) - Math.abs(b))[(shifts.length - 1) >> 1] ?? 0;
}
