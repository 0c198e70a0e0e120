// Reading the view of a document.

import { activity } from './activity.js';
import { finishRead } from './history.js';
import { CELL_BORDER } from './lines.js';
import { takeMessages } from './messages.js';
import { elementAt, elementOf, idByElement, idOf, selfAndAncestors } from './nodes.js';
import { passwords } from './passwords.js';
import { missingStyleSheets } from './style-rules.js';
import { cleanText, truncate } from './text.js';
import { openViewCache } from './view-cache.js';
import { readElement } from './walk.js';

/** @import { Control, DocumentView, KeptLines } from './types.js' */
/** @import { Line, Part } from './lines.js' */

/** The number of the last read of the whole document, and the index of each of its lines. */
let lastRead = { number: 0, indexes: /** @type {Map<Line, number>} */ (new Map()) };

/** What goes with the lines of an element or a document. @param {ReturnType<typeof readElement>} read */
function describeRead({ lines, groups, truncated }) {
  const title = truncate(cleanText(document.title), 200);
  return {
    groups,
    truncated,
    title,
    anchor: anchorOf(lines),
    passwords: [...passwords.values],
    messages: takeMessages(),
  };
}

/** The whole document. Lines that the read with the number `known` gave are only referred to. @param {number} known @returns {DocumentView} */
export function readView(known) {
  const cache = openViewCache();
  const read = readElement(document.documentElement, cache);
  activity.dirty = false;
  const oldIndexes = known === lastRead.number ? lastRead.indexes : new Map();
  lastRead = { number: lastRead.number + 1, indexes: new Map() };
  const lines = [];
  /** @type {KeptLines[]} */
  const kept = [];
  for (const [at, line] of read.lines.entries()) {
    if (cache) lastRead.indexes.set(line, at);
    const from = oldIndexes.get(line);
    const run = kept.at(-1);
    if (from === undefined) lines.push(viewLine(line));
    else if (run && run.at + run.count === at && run.from + run.count === from) run.count++;
    else kept.push({ at, from, count: 1 });
  }
  const patch = { number: lastRead.number, kept, isCached: !!cache, missingSheets: missingStyleSheets() };
  return { ...describeRead(read), lines, hidden: finishRead(read.controls), patch };
}

/** @param {number} node @returns {DocumentView} */
export function readPart(node) {
  const read = readElement(elementOf(node));
  return { ...describeRead(read), lines: read.lines.map(viewLine), hidden: [] };
}

/** @param {Line} line */
const viewLine = ({ node, kind, parts, frame }) => ({ node, kind, cells: cellsOf(parts), frame });

/** @param {Part[]} parts */
function cellsOf(parts) {
  /** @type {(string | Control)[][]} */
  const cells = [[]];
  for (const part of parts) {
    if (part === CELL_BORDER) cells.push([]);
    else cells[cells.length - 1].push(part);
  }
  return cells;
}

/** The first block that the window shows, if the page is scrolled. @param {Line[]} lines */
function anchorOf(lines) {
  if (scrollY < innerHeight / 2) return null;
  const blocks = new Set(lines.map((line) => line.node));
  for (let y = 4; y < innerHeight; y += 24) {
    const path = selfAndAncestors(elementAt(innerWidth / 2, y) ?? null).concat(
      selfAndAncestors(elementAt(innerWidth / 8, y)),
    );
    if (
      path.some((each) => /fixed|sticky/.test(getComputedStyle(each).position) && each.clientWidth > innerWidth / 2)
    ) {
      continue;
    }
    const block = path.find(
      (each) => blocks.has(idByElement.get(each) ?? 0) && each.getBoundingClientRect().height < innerHeight,
    );
    if (block) return idOf(block);
  }
  return null;
}
