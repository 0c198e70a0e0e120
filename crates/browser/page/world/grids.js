// Scrolling through virtualized grids, which draw only the rows and columns in view, to collect all of them.

import { nextFrame } from './activity.js';
import {
  GRID,
  GridRows,
  ROW,
  SLACK,
  boxOf,
  cellsWithoutSpacers,
  extentOf,
  hasText,
  horizontalPane,
  isDrawn,
  isInCanvas,
  numberIn,
  portOf,
  verticalTrack,
} from './grid-parts.js';
import { RowCollector, bandsOf } from './grid-rows.js';
import { serializeHtml } from './html.js';
import { elementOf, flatText, queryAll, selfAndAncestors } from './nodes.js';
import { isPlaceholder, paneOf } from './scroll.js';

/** @import { Track } from './grid-parts.js' */
/** @import { Band } from './grid-rows.js' */
/** @import { GridScanState, GridText } from './types.js' */

const MAX_SCREENS = 500;
/** How many frames a grid gets to draw a screen, before the page's timers and requests are waited for. */
const MAX_FRAMES = 20;
/** How many frames a grid gets to follow a change of its size, or to draw the columns at the edge of its pane. */
const RESIZE_FRAMES = 5;
/** After this many screens that get no further and show no new row, a grid is springing back from its end. */
const MAX_STALLS = 3;
/** One call scrolls for this long, so that it can be cancelled. */
const TURN_MS = 500;
/** A scan that makes no call for this long was cancelled. */
const ABANDONED_MS = 10_000;
/** A canvas renews its fallback content only after a pause, so it is enlarged to need fewer screens. */
const MAX_CANVAS_SIZE = 4000;

/** The scan of one grid: across each screen of rows, and then down. */
class GridScan {
  screens = 0;
  screensAcross = 0;
  headerLayout = '';
  /** How far it has got, and for how many screens it has got no further. */
  furthest = { top: -1, rows: 0, stalls: 0 };
  /** The frames that have passed since the last scroll. */
  frames = 0;
  /** @type {'scanning' | 'ended' | 'stopped'} */
  state = 'scanning';
  /** What the grid showed before the last scroll, for one whose rows have no boxes. @type {string | null} */
  shownBefore = null;
  /** The boxes that are enlarged, and their own styles. @type {Map<HTMLElement, string>} */
  enlarged = new Map();

  /** @param {GridRows} rows @param {Track | undefined} track @param {Element | undefined} sideways */
  constructor(rows, track, sideways) {
    this.rows = rows;
    this.track = track;
    this.sideways = sideways;
    this.inCanvas = isInCanvas(rows.grid);
    this.canvas = rows.grid.closest('canvas');
    this.collector = new RowCollector(sideways);
    this.byIndex = rows.drawn().every((row) => row.hasAttribute('aria-rowindex'));
    this.startTop = track?.pane.scrollTop ?? 0;
    this.startLeft = sideways?.scrollLeft ?? 0;
  }

  start() {
    const { track, sideways } = this;
    if (this.canvas && (this.startTop || this.startLeft)) this.shownBefore = this.canvas.textContent;
    track?.pane.scrollBy({ top: extentOf(track).top - portOf(track.pane).top, behavior: 'instant' });
    sideways?.scrollTo({ left: 0, behavior: 'instant' });
  }

  restore() {
    this.shrink();
    this.track?.pane.scrollTo({ top: this.startTop, behavior: 'instant' });
    this.sideways?.scrollTo({ left: this.startLeft, behavior: 'instant' });
  }

  /** Makes a canvas's scroller as large as its content, with the boxes that give it its size. @param {Element} pane */
  enlarge(pane) {
    const { offsetHeight, scrollWidth, scrollHeight } = /** @type {HTMLElement} */ (pane);
    const boxes = /** @type {HTMLElement[]} */ (selfAndAncestors(pane));
    const end = boxes.findIndex((box) => Math.abs(box.offsetHeight - offsetHeight) > SLACK || box === document.body);
    this.enlarged = new Map(boxes.slice(0, end).map((box) => [box, box.style.cssText]));
    for (const { style } of this.enlarged.keys()) {
      style.setProperty('min-height', `${Math.min(scrollHeight + SLACK, MAX_CANVAS_SIZE)}px`, 'important');
      if (this.sideways)
        style.setProperty('min-width', `${Math.min(scrollWidth + SLACK, MAX_CANVAS_SIZE)}px`, 'important');
    }
  }

  shrink() {
    for (const [box, style] of this.enlarged) box.style.cssText = style;
    this.enlarged.clear();
  }

  /** The rows around the part in view. A grid also keeps the row that has the focus, however far off that is. */
  bands() {
    const origin = this.track ? portOf(this.track.pane).top - this.track.pane.scrollTop : 0;
    const bands = bandsOf(this.rows.drawn(), origin, this.byIndex);
    if (!this.track || this.inCanvas) return bands;
    /** @type {{top: number, bottom: number, bands: Band[]}[]} */
    const runs = [];
    for (const band of bands) {
      const { top, bottom, height } = boxOf(band.parts[0]);
      const last = runs.at(-1);
      if (last && top - last.bottom < 2 * height) {
        last.bottom = bottom;
        last.bands.push(band);
      } else runs.push({ top, bottom, bands: [band] });
    }
    const port = portOf(this.track.pane);
    const isNear = (/** @type {(typeof runs)[0]} */ run) => run.bottom > port.top && run.top < port.bottom;
    return (runs.length > 1 ? runs.filter(isNear) : runs).flatMap((run) => run.bands);
  }

  headers() {
    const drawn = this.rows.headers().filter(isDrawn);
    const byIndex = drawn.every((row) => row.hasAttribute('aria-rowindex'));
    return bandsOf(drawn, 0, byIndex);
  }

  /** Whether the headers are where they were a frame ago. Those that a script moves lag behind the rows. */
  haveHeadersStopped() {
    const cells = this.rows.headers().flatMap(cellsWithoutSpacers);
    const layout = cells.map((cell) => `${cell.getBoundingClientRect().left} ${flatText(cell)}`).join();
    const hasStopped = this.frames > 1 && layout === this.headerLayout;
    this.headerLayout = layout;
    return hasStopped;
  }

  /** Whether the grid has drawn the part that is in view. @param {Band[]} bands */
  hasDrawn(bands) {
    if (!bands.length) return false;
    if (this.enlarged.size && !this.canvasFillsPane()) return false;
    if (this.canvas) return this.canvas.textContent !== this.shownBefore;
    const last = bands[bands.length - 1];
    if (this.track) {
      const port = portOf(this.track.pane);
      const extent = extentOf(this.track);
      const { bottom, height } = boxOf(last.parts[0]);
      if (bottom + 2 * height < Math.min(port.bottom, extent.bottom)) return false;
      if (boxOf(bands[0].parts[0]).top - 4 * height > Math.max(port.top, extent.top)) return false;
      if (last.parts.every(isPlaceholder)) return false;
    }
    if (!this.sideways) return true;
    if (!this.screens && !this.haveHeadersStopped()) return false;
    const port = portOf(this.sideways);
    const cells = last.parts.filter((part) => this.sideways?.contains(part)).flatMap(cellsWithoutSpacers);
    const boxes = cells.map((cell) => cell.getBoundingClientRect());
    const covered = (/** @type {DOMRect} */ box) =>
      Math.max(Math.min(box.right, port.right) - Math.max(box.left, port.left), 0);
    return boxes.reduce((sum, box) => sum + covered(box), 0) > port.width - SLACK || this.frames >= RESIZE_FRAMES;
  }

  /**
   * Reads the screen if it is drawn, and scrolls on. Says whether the page must settle first.
   * @param {boolean} hasSettled
   */
  step(hasSettled) {
    // A canvas that has not grown with its scroller would never show its last rows.
    if (this.enlarged.size && this.frames >= RESIZE_FRAMES && !this.canvasFillsPane()) {
      this.shrink();
      this.shownBefore = null;
    }
    const bands = this.bands();
    const isStatic = !this.track && !this.sideways;
    if (!hasSettled && !isStatic && !this.hasDrawn(bands)) return ++this.frames >= MAX_FRAMES;
    this.frames = 0;
    if (!this.sideways?.scrollLeft) this.collector.nextScreen(bands);
    this.collector.readRows(bands);
    if (!this.screens || this.canvas) this.collector.readHeaders(this.headers(), bands);
    if (this.canvas) this.shownBefore = this.canvas.textContent;

    if (this.inCanvas && !this.byIndex) {
      // Nothing would tell how one screen joins the next.
      this.state = 'stopped';
      return false;
    }
    if (this.canvas && this.track && !this.screens++) {
      this.enlarge(this.track.pane);
      return false;
    }
    if (this.scrollRight(bands)) {
      if (++this.screensAcross >= MAX_SCREENS) this.state = 'stopped';
      return false;
    }
    this.screensAcross = 0;
    if (this.scrollDown(bands)) {
      if (++this.screens >= MAX_SCREENS) this.state = 'stopped';
      return false;
    }
    // A grid that does not say how many rows it has may load more at its end.
    if (this.track && !hasSettled && !this.hasAllRows()) return true;
    this.state = 'ended';
    return false;
  }

  canvasFillsPane = () => (this.canvas?.clientHeight ?? 0) > (this.track?.pane.clientHeight ?? 0) * 0.9;

  /** @param {Band[]} bands */
  scrollRight(bands) {
    const pane = this.sideways;
    if (!pane || this.hasAllColumns()) return false;
    const before = pane.scrollLeft;
    const isRightToLeft = getComputedStyle(pane).direction === 'rtl';
    const port = portOf(pane);
    const cells = this.canvas ? [] : (bands[0]?.parts.flatMap(cellsWithoutSpacers) ?? []);
    const boxes = cells
      .filter((cell) => getComputedStyle(cell).position !== 'sticky')
      .map((cell) => cell.getBoundingClientRect());
    const drawnWidth = Math.max(
      0,
      ...boxes.map((box) => (isRightToLeft ? port.right - box.left : box.right - port.left)),
    );
    if (Math.abs(before) + drawnWidth > pane.scrollWidth - SLACK) return false;
    // Pinned columns may hide up to half of the pane.
    const distance = Math.max(drawnWidth - port.width / 2, port.width / 2);
    pane.scrollBy({ left: isRightToLeft ? -distance : distance, behavior: 'instant' });
    return pane.scrollLeft !== before;
  }

  /** @param {Band[]} bands */
  scrollDown(bands) {
    if (!this.track) return false;
    const { pane } = this.track;
    const port = portOf(pane);
    if (extentOf(this.track).bottom <= port.bottom + 1 || this.hasStalled(pane)) return false;
    // The last row stays in view, so that the next screen can be joined to this one. A header may stick above it.
    const last = bands.at(-1);
    const toLastRow = last && !this.inCanvas ? boxOf(last.parts[0]).top - port.top : port.height * 0.9;
    const before = pane.scrollTop;
    const margin = Math.min(port.height / 4, 60);
    pane.scrollBy({ top: Math.max(toLastRow - margin, port.height / 2), behavior: 'instant' });
    if (pane.scrollTop === before) return false;
    this.sideways?.scrollTo({ left: 0, behavior: 'instant' });
    return true;
  }

  /** @param {Element} pane */
  hasStalled({ scrollTop }) {
    const { top, rows, stalls } = this.furthest;
    const hasMoved = scrollTop > top || this.collector.rows.length > rows;
    this.furthest = {
      top: Math.max(top, scrollTop),
      rows: this.collector.rows.length,
      stalls: hasMoved ? 0 : stalls + 1,
    };
    return this.furthest.stalls >= MAX_STALLS;
  }

  /** Whether the last row has as many cells as the grid says that it has columns. */
  hasAllColumns() {
    const count = numberIn(this.rows.grid, 'aria-colcount');
    return count > 0 && (this.collector.rows.at(-1)?.cells.size ?? 0) >= count;
  }

  /** How many more rows the grid says that it has. Negative if it does not say. */
  missingRows() {
    const count = numberIn(this.rows.grid, 'aria-rowcount');
    if (count <= 0) return -1;
    return Math.max(count - this.headers().length - this.collector.rows.length - this.footers(), 0);
  }

  footers = () => this.rows.grid.querySelectorAll('tfoot > tr').length;

  hasAllRows = () => this.missingRows() === 0;

  isWhole = () => this.hasAllRows() || (this.missingRows() < 0 && this.state === 'ended' && !this.collector.hasGap);

  /**
   * Notes the markup to write in place of the rows that are drawn now, and the counts that say what it still lacks.
   * @param {import('./html.js').Edits} edits
   */
  edit({ markup, attributes }) {
    const { collector, rows } = this;
    const columns = collector.columns();
    /** @type {(drawn: Element[], html: string) => void} */
    const replace = (drawn, html) => {
      for (const row of drawn) markup.set(row, '');
      if (drawn.length) markup.set(drawn.find(isDrawn) ?? drawn[0], html);
    };
    const fill = collector.sideways && collector.headers.length === 1 ? columns : [];
    const head = collector.headers.map((row) => row.markup(fill)).join('');
    const body = collector.rows.map((row) => row.markup(columns)).join('');
    const isHeadMoved = isHeadLast(rows);
    replace(rows.headers(), isHeadMoved ? '' : head);
    if (rows.body === rows.grid) replace(rows.data(), isHeadMoved ? head + body : body);
    else replace(rows.data(), `<div role="table" aria-rowcount="${this.isWhole() ? '' : -1}">${body}</div>`);

    const written = collector.rows.length + collector.headers.length + this.footers();
    const missing = this.missingRows();
    /** @type {Record<string, string>} */
    const counts = { 'aria-rowcount': this.isWhole() ? '' : `${missing < 0 ? -1 : written + missing}` };
    if (this.sideways && this.state === 'ended') counts['aria-colcount'] = '';
    attributes.set(rows.grid, counts);
  }
}

/** Whether a grid's headers follow its data in the markup, outside any `<thead>`. @param {GridRows} rows */
function isHeadLast(rows) {
  const [header] = rows.headers();
  const [row] = rows.data();
  if (!header || !row || header.closest('thead')) return false;
  return !!(row.compareDocumentPosition(header) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/**
 * Whether a grid's markup would read wrongly as it stands: its rows come in parts, or its headers last or in no row.
 * @param {GridRows} rows
 */
function isIrregular(rows) {
  if (rows.body !== rows.grid) return true;
  if (rows.grid.localName === 'table' || rows.grid.querySelector('[rowspan]:not([rowspan="1"]), [aria-rowspan]'))
    return false;
  const data = rows.data();
  const indexes = new Set(data.map((row) => row.getAttribute('aria-rowindex') ?? row));
  return (
    indexes.size < data.length || isHeadLast(rows) || rows.headers().some((row) => !row.matches(ROW) || !hasText(row))
  );
}

/** @type {GridScan[]} */
let scans = [];
let abandonTimer = 0;

function findGrids() {
  /** One pane may hold many tables. @type {Map<Element, number>} */
  const lengths = new Map();
  const lengthOf = (/** @type {Element} */ element) => {
    if (!lengths.has(element)) lengths.set(element, flatText(element).replace(/\s+/g, '').length);
    return lengths.get(element) ?? 0;
  };
  const found = [];
  for (const grid of queryAll(GRID)) {
    if (grid.parentElement?.closest(GRID) || !isDrawn(grid)) continue;
    const rows = new GridRows(grid);
    const track = verticalTrack(rows, lengthOf);
    const sideways = horizontalPane(rows);
    if (track || sideways || isIrregular(rows)) found.push(new GridScan(rows, track, sideways));
  }
  return found;
}

/** @param {() => GridScan[]} find */
function startScans(find) {
  // A scan that was cancelled has not been scrolled back.
  for (const scan of scans) scan.restore();
  scans = find();
  scans[0]?.start();
  return scans.length > 0;
}

/** Starts on every such grid, and says whether there is one. */
export const startGridScan = () => startScans(findGrids);

/** Starts on the grid of a pane, if it is wider than it draws or lies in a canvas. @param {number | null} node */
export function startPaneGridScan(node) {
  const pane = paneOf(node, false);
  const around = node ? selfAndAncestors(elementOf(node)) : [];
  const isMeant = (/** @type {GridScan} */ { rows, canvas, track, sideways }) =>
    around.includes(canvas ?? rows.grid) || (!!pane && (pane === track?.pane || pane === sideways));
  return startScans(() =>
    findGrids()
      .filter((scan) => (scan.sideways || scan.canvas) && isMeant(scan))
      .slice(0, 1),
  );
}

/** @param {boolean} hasSettled @returns {Promise<GridScanState>} */
export async function continueGridScan(hasSettled) {
  clearTimeout(abandonTimer);
  abandonTimer = setTimeout(() => scans.forEach((scan) => scan.shrink()), ABANDONED_MS);
  const deadline = performance.now() + TURN_MS;
  // Grids take turns, since several may scroll with the window.
  for (let scan; (scan = scans.find(({ state }) => state === 'scanning'));) {
    if (performance.now() > deadline) return 'scrolling';
    // The page gets the scroll event only at its next frame.
    if (!hasSettled) await nextFrame();
    if (scan.step(hasSettled)) return 'waiting';
    hasSettled = false;
    if (scan.state !== 'scanning') scans[scans.indexOf(scan) + 1]?.start();
  }
  return 'done';
}

/** Gives the document with all the rows of its grids, and scrolls those back. */
export function finishGridScan() {
  const edits = { markup: new Map(), attributes: new Map() };
  for (const scan of scans) scan.edit(edits);
  const page = serializeHtml(document.documentElement, true, edits);
  for (const scan of scans.splice(0).reverse()) scan.restore();
  return page;
}

/** @returns {GridText} */
export function finishPaneGridScan() {
  const [scan] = scans.splice(0);
  const { headers, rows } = scan.collector;
  const columns = scan.collector.columns();
  const text = {
    rows: [...headers.map((row) => row.texts([])), ...rows.map((row) => row.texts(columns))],
    whole: scan.isWhole(),
  };
  scan.restore();
  return text;
}
