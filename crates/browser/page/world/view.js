// Reading the view of a document.

import { activity } from './activity.js';
import { finishRead } from './history.js';
import { CELL_BORDER } from './lines.js';
import { takeMessages } from './messages.js';
import { elementAt, elementOf, idByElement, idOf, selfAndAncestors } from './nodes.js';
import { passwords } from './passwords.js';
import { cleanText, truncate } from './text.js';
import { readElement } from './walk.js';

/** @import { Control, DocumentView } from './types.js' */
/** @import { Line, Part } from './lines.js' */

/** The whole document, or one element of it. @param {number | null} node */
export function readDocument(node) {
  const { lines, groups, truncated, controls } = readElement(node ? elementOf(node) : document.documentElement);
  if (!node) activity.dirty = false;
  const title = truncate(cleanText(document.title), 200);
  const anchor = anchorOf(lines);
  return {
    lines,
    groups,
    truncated,
    controls,
    title,
    anchor,
    passwords: [...passwords.values],
    messages: takeMessages(),
  };
}

/** @param {number | null} node @returns {DocumentView} */
export function readView(node) {
  const { controls, ...view } = readDocument(node);
  return {
    ...view,
    hidden: node ? [] : finishRead(controls),
    lines: view.lines.map(({ node, kind, parts, frame }) => ({ node, kind, cells: cellsOf(parts), frame })),
  };
}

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
