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
/** @import { Group, Line, Part } from './lines.js' */

/** The number of the last read of the whole document, and its lines. */
let lastRead = { number: 0, lines: /** @type {Line[]} */ ([]) };

/** What goes with the lines of an element or a document. @param {ReturnType<typeof readElement>} read */
function describeRead({ lines, groups, truncated }) {
  const title = truncate(cleanText(document.title), 200);
  return {
    groups: groups.map((group) => ({ ...group, items: itemRuns(group) })),
    truncated,
    title,
    anchor: anchorOf(lines),
    passwords: [...passwords.values],
    messages: takeMessages(),
  };
}

/**
 * The items of a list as runs of `[lines in each, how many]`, which for a long table is a single one.
 * @param {Group} group
 */
function itemRuns({ items, to }) {
  /** @type {[number, number][]} */
  const runs = [];
  items.forEach((start, index) => {
    const [length, last] = [(items[index + 1] ?? to) - start, runs.at(-1)];
    if (last?.[0] === length) last[1]++;
    else runs.push([length, 1]);
  });
  return runs;
}

/** The whole document. Lines that the read with the number `known` gave are only referred to. @param {number} known @returns {DocumentView} */
export function readView(known) {
  const cache = openViewCache();
  const read = readElement(document.documentElement, cache);
  activity.dirty = false;
  const oldLines = known === lastRead.number ? lastRead.lines : [];
  lastRead = { number: lastRead.number + 1, lines: cache ? read.lines : [] };
  const lines = [];
  /** @type {KeptLines[]} */
  const kept = [];
  for (let at = 0; at < read.lines.length; at++) {
    const line = read.lines[at];
    const from = line.index !== undefined && oldLines[line.index] === line ? line.index : undefined;
    line.index = at;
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
