// The parts of a scripted grid: its rows and cells as they are drawn now, and the panes that scroll them.

import { flatText, selfAndAncestors } from './nodes.js';
import { scrolls } from './scroll.js';
import { ROOT_TAGS } from './visibility.js';

export const GRID = 'table, [role=grid], [role=treegrid], [role=table]';
export const ROW = 'tr, [role=row]';
const CELL = 'td, th, [role$=cell], [role=columnheader], [role=rowheader]';
/** A grid that draws more rows than this draws all of them. */
const MAX_VIRTUAL_ROWS = 2000;
/** How many levels above a grid its scroller, or the body that goes with its header, may begin. */
const MAX_DISTANCE = 5;
/** Borders, padding and scroll bars may take this many pixels of a pane. */
export const SLACK = 24;

/** The number in an attribute such as `aria-rowindex`, or 0. @type {(element: Element, name: string) => number} */
export const numberIn = (element, name) => Number(element.getAttribute(name)) || 0;

/** @param {Element} element */
export const hasText = (element) => /\S/.test(flatText(element));

/** Whether an element is fallback content, which has no boxes. @param {Element} element */
export const isInCanvas = (element) => !!element.closest('canvas');

/** Grids keep unseen copies of rows and cells, to measure them or to hold their place. @param {Element} element */
export function isDrawn(element) {
  if (isInCanvas(element)) return true;
  const boxed = element.getClientRects().length ? element : element.firstElementChild;
  return !!boxed?.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && boxOf(boxed).height > 0;
}

/** @type {(scope: Element, selector: string) => Element[]} */
function outermost(scope, selector) {
  const isOutermost = (/** @type {Element} */ each) => {
    const outer = each.parentElement?.closest(selector);
    return !outer || outer === scope || !scope.contains(outer);
  };
  return [...scope.querySelectorAll(selector)].filter(isOutermost);
}

/** A row's cells, which are its children if they have no roles. @param {Element} row */
export function cellsOf(row) {
  const cells = outermost(row, CELL);
  return cells.length || row.matches(ROW) ? cells : [...row.children];
}

/** A row with `display: contents` has no box, but its cells do. @param {Element} row */
export function boxOf(row) {
  const box = row.getBoundingClientRect();
  return box.height || !row.firstElementChild ? box : row.firstElementChild.getBoundingClientRect();
}

/** The rows of a grid. */
export class GridRows {
  /** @param {Element} grid */
  constructor(grid) {
    this.grid = grid;
    /** What holds the data. That is not the grid if the grid is only a header above rows of plain boxes. */
    this.body = grid;
    const rows = outermost(grid, ROW);
    const header = rows.find((row) => isHeader(row));
    if (header && rows.every(isHeader)) this.body = bodyBelow(header, grid) ?? grid;
  }

  /** The rows of column headers, and what holds such headers where there is no row. */
  headers() {
    const loose = [...this.grid.querySelectorAll('[role=columnheader]')].filter((cell) => !cell.closest(ROW));
    const holders = new Set(loose.flatMap((cell) => cell.parentElement ?? []));
    return [...outermost(this.grid, ROW).filter(isHeader), ...holders];
  }

  /** The rows of data, and the spacers and hidden copies among them. */
  data() {
    if (this.body !== this.grid) return [...this.body.children];
    return outermost(this.grid, ROW).filter((row) => !isHeader(row) && !row.closest('tfoot'));
  }

  /** The rows of data that a person can see. */
  drawn() {
    const isSpacer = (/** @type {Element} */ row) =>
      !hasText(row) &&
      !row.hasAttribute('aria-rowindex') &&
      !cellsOf(row).some((cell) => cell.firstElementChild) &&
      cellsOf(row).length < 2;
    return this.data().filter((row) => !isSpacer(row) && isDrawn(row));
  }
}

/** Whether a row names the columns, or lies beside one that does and only holds their filters. @param {Element} row */
function isHeader(row) {
  if (row.closest('thead') || row.querySelector('[role=columnheader]')) return true;
  if (
    row.querySelector(':scope > th:not([role=rowheader], [scope=row])') &&
    !row.querySelector('td') &&
    !row.previousElementSibling
  )
    return true;
  return (
    !hasText(row) && !!row.querySelector('input') && !!row.previousElementSibling?.querySelector('[role=columnheader]')
  );
}

/**
 * The box near a grid with only a header whose children are laid out as rows under that header.
 * @type {(header: Element, grid: Element) => Element | undefined}
 */
function bodyBelow(header, grid) {
  const columns = cellsOf(header).filter(hasText);
  if (columns.length < 2) return undefined;
  const startsColumn = (/** @type {Element} */ column, /** @type {Element} */ row) =>
    [...row.children].some(
      (cell) => Math.abs(cell.getBoundingClientRect().left - column.getBoundingClientRect().left) < SLACK,
    );
  const isRow = (/** @type {Element} */ each) =>
    each.childElementCount >= columns.length &&
    each.childElementCount <= header.childElementCount &&
    !each.closest(GRID) &&
    (columns.every((column) => startsColumn(column, each)) || isOneOfEqualRows(each, header.childElementCount));
  for (const ancestor of selfAndAncestors(grid).slice(0, MAX_DISTANCE)) {
    const below = ancestor.nextElementSibling;
    if (below) return [...below.querySelectorAll('div')].slice(0, 20).find(isRow)?.parentElement ?? undefined;
  }
  return undefined;
}

/** Whether a box and the one below it each have this many children side by side. @type {(box: Element, count: number) => boolean} */
function isOneOfEqualRows(box, count) {
  const hasCells = (/** @type {Element | null} */ row) => {
    const cells = [...(row?.children ?? [])].map((cell) => cell.getBoundingClientRect());
    return cells.length === count && cells.every((cell, at) => !at || cell.left >= cells[at - 1].right - 1);
  };
  const next = box.nextElementSibling;
  const isBelow = !!next && next.getBoundingClientRect().top >= box.getBoundingClientRect().bottom - 1;
  return isBelow && hasCells(box) && hasCells(next);
}

/** The part of the viewport through which a pane's content is seen. @param {Element} pane */
export function portOf(pane) {
  if (pane === document.scrollingElement) return new DOMRect(0, 0, pane.clientWidth, innerHeight);
  const { left, top } = pane.getBoundingClientRect();
  return new DOMRect(left + pane.clientLeft, top + pane.clientTop, pane.clientWidth, pane.clientHeight);
}

/** A grid with scroll bars of its own making only clips. @type {(element: Element, horizontal: boolean) => boolean} */
function canScroll(element, horizontal) {
  if (ROOT_TAGS.has(element.localName)) return scrolls(element, horizontal);
  const extra = horizontal ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  return extra > SLACK && /auto|scroll|hidden/.test(getComputedStyle(element)[horizontal ? 'overflowX' : 'overflowY']);
}

/**
 * An empty scroller that lies over a grid, which draws whatever that is scrolled to.
 * @type {(grid: Element, horizontal: boolean) => Element | undefined}
 */
function overlaidScroller(grid, horizontal) {
  const drawn = grid.closest('canvas') ?? grid;
  const box = drawn.getBoundingClientRect();
  const liesOver = (/** @type {Element} */ each) => {
    const { left, top, right, bottom } = each.getBoundingClientRect();
    return left < box.right && right > box.left && top < box.bottom && bottom > box.top;
  };
  for (const ancestor of selfAndAncestors(drawn).slice(0, MAX_DISTANCE)) {
    for (const sibling of [ancestor.nextElementSibling, ancestor.previousElementSibling]) {
      if (!sibling || hasText(sibling) || !liesOver(sibling)) continue;
      const scroller = [sibling, ...sibling.querySelectorAll('div')].find((each) => scrolls(each, horizontal));
      if (scroller) return scroller;
    }
  }
  return undefined;
}

/**
 * @typedef {object} Track What scrolls a grid's rows.
 * @property {Element} pane
 * @property {Element | null} room What keeps room for the rows, if the pane holds more than the grid.
 */

/** The top and bottom of the room for a grid's rows, in the viewport. @param {Track} track */
export function extentOf({ pane, room }) {
  if (room) return room.getBoundingClientRect();
  const top = portOf(pane).top - pane.scrollTop;
  return { top, bottom: top + pane.scrollHeight };
}

/**
 * The pane in which a grid keeps room for rows that it has not drawn. `lengthOf` measures an element's text.
 * @type {(rows: GridRows, lengthOf: (element: Element) => number) => Track | undefined}
 */
export function verticalTrack(rows, lengthOf) {
  const all = rows.data();
  const drawn =
    all.length > MAX_VIRTUAL_ROWS ? [] : all.filter((row) => hasText(row) && (isInCanvas(row) || boxOf(row).height));
  if (!drawn.length) return undefined;
  if (!isInCanvas(rows.grid)) {
    const boxes = drawn.map(boxOf);
    const height = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
    const heads = [...rows.grid.querySelectorAll('thead, tfoot, caption')].reduce(
      (sum, each) => sum + each.clientHeight,
      0,
    );
    const hasRoom = (/** @type {number} */ total) => total - heads - height > 1.5 * boxes[0].height;
    // Rows may come in parts, of which the pinned one has no scroller.
    for (const row of new Set([drawn[0], drawn[drawn.length >> 1], drawn[drawn.length - 1]])) {
      let room = row;
      let holdsMore = false;
      for (const pane of selfAndAncestors(row).slice(1)) {
        holdsMore ||= !rows.body.contains(pane) && lengthOf(pane) > lengthOf(rows.body) * 1.05;
        if (!canScroll(pane, false)) {
          if (!holdsMore) room = pane;
          continue;
        }
        if (!holdsMore && hasRoom(pane.scrollHeight)) return { pane, room: null };
        const total = room.getBoundingClientRect().height;
        if (holdsMore && total > portOf(pane).height && hasRoom(total)) return { pane, room };
        if (scrolls(pane, false)) break;
      }
    }
  }
  const pane = overlaidScroller(rows.grid, false);
  return pane && { pane, room: null };
}

/** The cells of a row without the empty ones that keep room for undrawn columns. @param {Element} row */
export function cellsWithoutSpacers(row) {
  const isSpacer = (/** @type {Element} */ cell) => !cell.firstChild && !cell.hasAttribute('aria-colindex');
  return cellsOf(row).filter((cell) => !isSpacer(cell));
}

/** The pane in which a grid keeps room for columns that it has not drawn. @param {GridRows} rows */
export function horizontalPane(rows) {
  if (isInCanvas(rows.grid)) return overlaidScroller(rows.grid, true);
  const data = rows.data();
  if (data.length > MAX_VIRTUAL_ROWS) return undefined;
  const sample = data.filter(hasText);
  for (const row of new Set([sample[0], sample[sample.length >> 1], sample[sample.length - 1]])) {
    const pane =
      row &&
      selfAndAncestors(row)
        .slice(1)
        .find((each) => canScroll(each, true));
    if (!pane || ROOT_TAGS.has(pane.localName)) continue;
    // An empty cell may be a spacer, or just empty, so the fullest row counts.
    const widthOf = (/** @type {Element} */ each) =>
      cellsWithoutSpacers(each).reduce((sum, cell) => sum + cell.getBoundingClientRect().width, 0);
    const inPane = [...rows.headers(), ...sample.slice(0, 20), row].filter((each) => pane.contains(each));
    if (Math.max(...inPane.map(widthOf)) < pane.scrollWidth * 0.95 - SLACK) return pane;
  }
  return undefined;
}
