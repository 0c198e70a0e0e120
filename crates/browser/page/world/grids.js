// Gathering the rows of grids that draw only those in view, for the document's markup.

const GRID = 'table, [role=grid], [role=treegrid], [role=table]';
const GRID_ROW = 'tr, [role=row]';

/**
 * @typedef {object} Sweep
 * @property {Element} grid
 * @property {Element} pane What scrolls its rows.
 * @property {number} start Where that was scrolled to.
 * @property {boolean} ended
 * @property {Map<Element, {bottom: number, words: string, rows: string[]}>} groups The rows so far by their parent,
 *   with where the last one ends and what it says.
 */

/** @type {Sweep[]} */
let sweeps = [];

/** The rows that hold data, from the top down. Spacers have no words. @param {Element} scope */
function drawnRows(scope) {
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
function roomyPane(grid, lengths) {
  const around = lineage(grid.querySelector('td, [role=gridcell], [role=cell]'));
  const pane = around.find((each) => each !== document.scrollingElement && scrolls(each, false));
  // One pane may hold many tables.
  const length = (/** @type {Element} */ each) => {
    if (!lengths.has(each)) lengths.set(each, (each.textContent ?? '').replace(/\s+/g, '').length);
    return lengths.get(each) ?? 0;
  };
  if (!pane || !(grid.contains(pane) || length(pane) < length(grid) * 1.05)) return null;
  const boxes = drawnRows(pane).map(({ box }) => box);
  const drawn = boxes.length ? boxes[boxes.length - 1].bottom - boxes[0].top : Infinity;
  const heads = [...pane.querySelectorAll('thead, tfoot')].reduce((sum, each) => sum + each.clientHeight, 0);
  return pane.scrollHeight - heads - drawn > 1.5 * boxes[0]?.height ? pane : null;
}

/** What holds a row among the others: some grids wrap each on its own. @type {(row: Element, pane: Element) => Element} */
function rowGroupOf(row, pane) {
  const holdsRows = (/** @type {Element} */ each) =>
    each === pane || each.childElementCount > 1 || each.matches(`tbody, [role=rowgroup], ${GRID}`);
  return lineage(row).slice(1).find(holdsRows) ?? pane;
}

/** Scrolls every such grid to its top, and says whether there is one. */
function beginSweep() {
  const lengths = new Map();
  sweeps = [];
  for (const grid of queryAll(GRID).filter((each) => !each.parentElement?.closest(GRID))) {
    const pane = roomyPane(grid, lengths);
    if (pane) sweeps.push({ grid, pane, start: pane.scrollTop, ended: false, groups: new Map() });
    pane?.scrollTo({ top: 0, behavior: 'instant' });
  }
  return sweeps.length > 0;
}

/** Keeps the rows below those kept so far and scrolls on. Says whether any grid moved. */
function sweepOn() {
  for (const sweep of sweeps.filter(({ ended }) => !ended)) {
    const { pane, groups } = sweep;
    const [before, origin] = [pane.scrollTop, pane.getBoundingClientRect().top - pane.scrollTop];
    const drawn = drawnRows(pane);
    for (const [parent, rows] of Map.groupBy(drawn, ({ row }) => rowGroupOf(row, pane))) {
      const group = groups.get(parent) ?? { bottom: -Infinity, words: '', rows: [] };
      groups.set(parent, group);
      // A grid that only estimates the room for undrawn rows shifts them a little, so the last one is found again.
      const again = rows.filter(({ row }) => row.textContent === group.words).map(({ box }) => box.bottom - origin);
      const seen = again.sort((a, b) => Math.abs(a - group.bottom) - Math.abs(b - group.bottom))[0] ?? group.bottom;
      for (const { row, box } of rows.filter(
        ({ box }) => !group.rows.length || box.top + box.height / 2 - origin > seen,
      ))
        Object.assign(group, { bottom: box.bottom - origin, words: row.textContent }).rows.push(markupOf(row, true));
    }
    const last = (drawn.at(-1)?.box.top ?? origin) - origin;
    // Half a screen is left above the last row, in which a header that sticks may lie.
    pane.scrollTo({ top: Math.max(last - pane.clientHeight / 2, before + pane.clientHeight / 2), behavior: 'instant' });
    sweep.ended = pane.scrollTop <= before;
  }
  return sweeps.some(({ ended }) => !ended);
}

/** Scrolls the grids back, and gives the document with all their rows. One that is not at its end says so. */
function endSweep() {
  const groups = sweeps.flatMap((sweep) => [...sweep.groups]);
  const rows = new Map(groups.map(([parent, { rows }]) => [parent, rows.join('')]));
  const isWhole = (/** @type {Sweep} */ { ended, groups }) => ended && groups.keys().every((each) => each.isConnected);
  const unfinished = new Set(sweeps.filter((sweep) => !isWhole(sweep)).map(({ grid }) => grid));
  const markup = markupOf(document.documentElement, true, { rows, unfinished });
  for (const { pane, start } of sweeps.splice(0)) pane.scrollTo({ top: start, behavior: 'instant' });
  return markup;
}
