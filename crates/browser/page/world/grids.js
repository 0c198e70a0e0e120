// Collecting the rows of virtualized grids, which draw only the rows in view, for the document's markup.

import { serializeHtml } from './html.js';
import { queryAll, selfAndAncestors } from './nodes.js';
import { scrolls } from './scroll.js';

const GRID = 'table, [role=grid], [role=treegrid], [role=table]';
const GRID_ROW = 'tr, [role=row]';

/**
 * @typedef {object} GridScan
 * @property {Element} grid
 * @property {Element} pane What scrolls its rows.
 * @property {number} start Where that was scrolled to.
 * @property {boolean} ended
 * @property {Map<Element, {bottom: number, text: string, rows: string[]}>} groups The rows so far by their parent,
 *   with where the last one ends and what it says.
 */

/** @type {GridScan[]} */
let scans = [];

/** The rows that hold data, from the top down. Spacers have no text. @param {Element} scope */
function renderedRows(scope) {
  const isData = (/** @type {Element} */ row) =>
    (row.hasAttribute('aria-rowindex') || !!row.textContent?.trim()) &&
    !row.closest('thead, tfoot') &&
    !row.querySelector('[role=columnheader]') &&
    !row.parentElement?.closest(GRID_ROW);
  const rows = [...scope.querySelectorAll(GRID_ROW)].filter(isData);
  const placed = rows.map((row) => ({ row, box: row.getBoundingClientRect() }));
  return placed.filter(({ box }) => box.height > 0).sort((a, b) => a.box.top - b.box.top);
}

/**
 * The pane in which a grid keeps room for rows that it has not drawn.
 * @type {(grid: Element, lengths: Map<Element, number>) => Element | null}
 */
function virtualizedPane(grid, lengths) {
  const around = selfAndAncestors(grid.querySelector('td, [role=gridcell], [role=cell]'));
  const pane = around.find((each) => each !== document.scrollingElement && scrolls(each, false));
  // One pane may hold many tables.
  const length = (/** @type {Element} */ each) => {
    if (!lengths.has(each)) lengths.set(each, (each.textContent ?? '').replace(/\s+/g, '').length);
    return lengths.get(each) ?? 0;
  };
  if (!pane || !(grid.contains(pane) || length(pane) < length(grid) * 1.05)) return null;
  const boxes = renderedRows(pane).map(({ box }) => box);
  const drawn = boxes.length ? boxes[boxes.length - 1].bottom - boxes[0].top : Infinity;
  const heads = [...pane.querySelectorAll('thead, tfoot')].reduce((sum, each) => sum + each.clientHeight, 0);
  return pane.scrollHeight - heads - drawn > 1.5 * boxes[0]?.height ? pane : null;
}

/** What holds a row among the others: some grids wrap each on its own. @type {(row: Element, pane: Element) => Element} */
function rowGroupOf(row, pane) {
  const holdsRows = (/** @type {Element} */ each) =>
    each === pane || each.childElementCount > 1 || each.matches(`tbody, [role=rowgroup], ${GRID}`);
  return selfAndAncestors(row).slice(1).find(holdsRows) ?? pane;
}

/** Scrolls every such grid to its top, and says whether there is one. */
export function startGridScan() {
  const lengths = new Map();
  scans = [];
  for (const grid of queryAll(GRID).filter((each) => !each.parentElement?.closest(GRID))) {
    const pane = virtualizedPane(grid, lengths);
    if (pane) scans.push({ grid, pane, start: pane.scrollTop, ended: false, groups: new Map() });
    pane?.scrollTo({ top: 0, behavior: 'instant' });
  }
  return scans.length > 0;
}

/** Keeps the rows below those kept so far and scrolls on. Says whether any grid moved. */
export function continueGridScan() {
  for (const scan of scans.filter(({ ended }) => !ended)) {
    const { pane, groups } = scan;
    const before = pane.scrollTop;
    const origin = pane.getBoundingClientRect().top - pane.scrollTop;
    const drawn = renderedRows(pane);
    for (const [parent, rows] of Map.groupBy(drawn, ({ row }) => rowGroupOf(row, pane))) {
      const group = groups.get(parent) ?? { bottom: -Infinity, text: '', rows: [] };
      groups.set(parent, group);
      // A grid that only estimates the room for undrawn rows shifts them a little, so the last one is found again.
      const again = rows.filter(({ row }) => row.textContent === group.text).map(({ box }) => box.bottom - origin);
      const seen = again.sort((a, b) => Math.abs(a - group.bottom) - Math.abs(b - group.bottom))[0] ?? group.bottom;
      const isNew = (/** @type {DOMRect} */ box) => !group.rows.length || box.top + box.height / 2 - origin > seen;
      for (const { row, box } of rows.filter(({ box }) => isNew(box))) {
        group.bottom = box.bottom - origin;
        group.text = row.textContent;
        group.rows.push(serializeHtml(row, true));
      }
    }
    const last = (drawn.at(-1)?.box.top ?? origin) - origin;
    // Half a screen is left above the last row, in which a header that sticks may lie.
    pane.scrollTo({ top: Math.max(last - pane.clientHeight / 2, before + pane.clientHeight / 2), behavior: 'instant' });
    scan.ended = pane.scrollTop <= before;
  }
  return scans.some(({ ended }) => !ended);
}

/** Scrolls the grids back, and gives the document with all their rows. One that is not at its end says so. */
export function finishGridScan() {
  const groups = scans.flatMap((scan) => [...scan.groups]);
  const rows = new Map(groups.map(([parent, { rows }]) => [parent, rows.join('')]));
  const isWhole = (/** @type {GridScan} */ { ended, groups }) =>
    ended && groups.keys().every((each) => each.isConnected);
  const unfinished = new Set(scans.filter((scan) => !isWhole(scan)).map(({ grid }) => grid));
  const page = serializeHtml(document.documentElement, true, { rows, unfinished });
  for (const { pane, start } of scans.splice(0)) pane.scrollTo({ top: start, behavior: 'instant' });
  return page;
}
