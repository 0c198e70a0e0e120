// Actionability: finding a point at which the pointer hits an element.

import { activity, runningAnimations } from './activity.js';
import { areaBox, imageOf } from './image-maps.js';
import { describe, labelsOf } from './names.js';
import { childrenOf, elementAt, elementOf, hints, queryAll, selfAndAncestors, shadowOf } from './nodes.js';
import { CONTROL_ROLES, roleOf } from './roles.js';
import { isDisabled } from './states.js';
import {
  ROOT_TAGS,
  dropDownOf,
  handleOf,
  hasArea,
  isTransparentNativeControl,
  isVisible,
  toggleBoxOf,
} from './visibility.js';

/** @import { Description, HitTest, Obstacle } from './types.js' */

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];

/**
 * What a person would point at to operate a control: itself, or the label or widget drawn in its place.
 * @param {HTMLElement} element
 * @returns {HTMLElement}
 */
export function visiblePartOf(element) {
  const around = element.localName === 'select' && element.parentElement?.closest('[role=combobox], [role=listbox]');
  if (around instanceof HTMLElement && !isVisible(element)) return around;
  if (
    hasArea(element) &&
    element.checkVisibility() &&
    (isVisible(element) || isTransparentNativeControl(element, getComputedStyle(element)))
  ) {
    return element;
  }
  const widget = element instanceof HTMLSelectElement && element.nextElementSibling?.querySelector('[role=combobox]');
  const visible = [widget || handleOf(element) || dropDownOf(element), ...labelsOf(element), toggleBoxOf(element)].find(
    (each) => each && isVisible(each) && hasArea(each),
  );
  return /** @type {HTMLElement} */ (visible ?? element);
}

/** Whether a pointer event on `hit` operates `element`. @type {(element: Element, hit: Element | null) => boolean} */
export function reaches(element, hit) {
  const path = selfAndAncestors(hit);
  if (path.includes(element) || (!!hit && shadowOf(hit) === element.getRootNode())) return true;
  return labelsOf(element).some((label) => path.includes(label));
}

/**
 * A link or button inside the target would take the click for itself.
 * @type {(element: Element, hit: Element | null) => boolean}
 */
function isIntercepted(element, hit) {
  const path = selfAndAncestors(hit);
  const inside = path.slice(0, Math.max(path.indexOf(element), 0));
  return inside.some((each) => CONTROL_ROLES.has(roleOf(each)) || hints.listening.has(each));
}

/** The boxes that an element draws; those of its content if it has none. @param {Element} element */
export function boxesOf(element) {
  const sized = (/** @type {DOMRectList} */ list) => [...list].filter((box) => box.width >= 1 && box.height >= 1);
  const image = imageOf(element);
  if (image) return [areaBox(element, image)];
  const own = sized(element.getClientRects());
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(element);
  return sized(range.getClientRects());
}

/** The first text that is drawn in a node. @param {Node} node @returns {Text | undefined} */
function firstText(node) {
  if (node instanceof Text) return /[\p{L}\p{N}]/u.test(node.data) ? node : undefined;
  if (!(node instanceof HTMLElement) || !isVisible(node)) return undefined;
  for (const child of childrenOf(node)) {
    const text = firstText(child);
    if (text) return text;
  }
  return undefined;
}

/**
 * Where the name of a tree item, menu item or tab is drawn, if it holds more than that. Its box may also hold a whole
 * branch or submenu, or be wider than the link that does its work.
 * @param {Element} element
 */
function nameBoxes(element) {
  const hasParts =
    /^(treeitem|menuitem|tab)$/.test(roleOf(element)) && childrenOf(element).some((child) => child instanceof Element);
  const text = hasParts && firstText(element);
  if (!text) return [];
  const range = document.createRange();
  range.selectNode(text);
  return [...range.getClientRects()];
}

/** Points in the part of each box that is in the viewport, the middle first. @param {DOMRect[]} boxes */
function* pointsIn(boxes) {
  for (const box of boxes.slice(0, 4)) {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    for (const down of [0.5, 0.15, 0.85]) {
      for (const across of [0.5, 0.15, 0.85, 0.03]) yield { x: left + width * across, y: top + height * down };
    }
  }
}

/**
 * What lies over the target, as the outermost layer that does not hold the target too.
 * @type {(element: Element, hit: Element) => Description}
 */
function describeCover(element, hit) {
  const shared = new Set(selfAndAncestors(element));
  const layers = selfAndAncestors(hit).filter((each) => !shared.has(each));
  const dialog = layers.find((each) => /dialog/.test(roleOf(each))) ?? queryAll('dialog:modal')[0];
  const floating = layers.findLast((each) => /fixed|sticky|absolute/.test(getComputedStyle(each).position));
  return describe(dialog && !shared.has(dialog) ? dialog : (floating ?? layers.at(-1) ?? hit));
}

/** @param {Element} element */
function isMoving(element) {
  const path = new Set(selfAndAncestors(element));
  return runningAnimations().some(({ effect }) => {
    if (!(effect instanceof KeyframeEffect) || effect.pseudoElement || !effect.target || !path.has(effect.target)) {
      return false;
    }
    return effect
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((key) => /transform|translate|top|left|right|bottom|margin/.test(key)));
  });
}

/** What has come under the pointer since that last moved. @type {Element | null} */
let underRestingPointer = null;
addEventListener('mouseover', ({ clientX, clientY }) => (underRestingPointer = elementAt(clientX, clientY)), true);
addEventListener('mousemove', () => (underRestingPointer = null), true);

/**
 * Whether another entry of the same menu has appeared under the resting pointer. Menus delay that entry's hover until
 * the next move, and would then choose it in place of the entry that the pointer jumps to.
 * @param {Element} element
 */
function needsMoveFirst(element) {
  const under = selfAndAncestors(underRestingPointer).slice(0, 4);
  const own = selfAndAncestors(element).slice(0, 4);
  return !under.includes(element) && own.some((each) => under.includes(each) && !ROOT_TAGS.has(each.localName));
}

/**
 * Scrolls an element into view and finds a point that reaches it, or says why there is none.
 * @param {number} node
 * @param {boolean} enabled Whether it must be enabled.
 * @param {number | null} alignment Forces a scroll, for a cover in an outer frame.
 * @returns {HitTest}
 */
export function hitTest(node, enabled, alignment) {
  const element = elementOf(node);
  const visible = visiblePartOf(element);
  if (
    enabled &&
    selfAndAncestors(element).some((each) => (each === element || each.matches('button')) && isDisabled(each))
  ) {
    return { obstacle: 'disabled' };
  }
  if (element.parentElement?.closest('canvas')) return { obstacle: 'unreachable' };
  if (!boxesOf(visible).length || getComputedStyle(visible).visibility !== 'visible') return { obstacle: 'hidden' };
  if (
    enabled &&
    visible.matches('a, button') &&
    getComputedStyle(visible).pointerEvents === 'none' &&
    getComputedStyle(document.body).pointerEvents !== 'none'
  ) {
    return { obstacle: 'disabled' };
  }
  if (isMoving(visible)) return { obstacle: 'moving' };
  /** @type {Element | null} */
  let cover = null;
  const before = selfAndAncestors(visible).map(
    (each) => /** @type {const} */ ([each, each.scrollLeft, each.scrollTop]),
  );
  for (const block of alignment === null ? [null, ...ALIGNMENTS] : [ALIGNMENTS[alignment % 3], ...ALIGNMENTS]) {
    if (block) {
      const drawn = imageOf(visible) ?? visible;
      drawn.scrollIntoView({ block, inline: block === 'center' ? 'nearest' : 'center', behavior: 'instant' });
    }
    const names = nameBoxes(visible);
    const boxes = names.length && block !== ALIGNMENTS.at(-1) ? names : [...names, ...boxesOf(visible)];
    let point, firstHit;
    for (const tried of pointsIn(boxes)) {
      const hit = elementAt(tried.x, tried.y);
      if (firstHit === undefined) firstHit = hit;
      if (!reaches(visible, hit) && !reaches(element, hit) && !isOwnDecoration(element, hit)) continue;
      const isFree = names.length > 0 || !isIntercepted(visible, hit);
      if (isFree || !point) point = tried;
      if (isFree) break;
    }
    const mayBeMoving = performance.now() - activity.lastStyleChange < 60;
    if (point) return { point, scrolled: !!block, mayBeMoving, needsMoveFirst: needsMoveFirst(visible) };
    cover ??= (block && firstHit) || null;
  }
  for (const [each, left, top] of before) each.scrollTo({ left, top, behavior: 'instant' });
  return cover ? { obstacle: 'covered', cover: describeCover(visible, cover) } : { obstacle: 'unreachable' };
}

/**
 * A placeholder, floating label or row of tags that a field's own widget draws over it.
 * @type {(element: Element, hit: Element | null) => boolean}
 */
export function isOwnDecoration(element, hit) {
  const field = 'input:not([type=checkbox], [type=radio], [type=submit], [type=button]), textarea, [role=combobox]';
  if (!hit || !element.matches(field)) return false;
  const widget = selfAndAncestors(element)
    .slice(1, 3)
    .find((each) => each.contains(hit));
  if (!widget || widget.getBoundingClientRect().height > 80 || hit.closest('button, a, [role=dialog]')) return false;
  return getComputedStyle(hit).position !== 'fixed';
}

/** What covers a frame at a point, if anything. @type {(frameId: string, x: number, y: number) => HitTest} */
export function hitTestFrame(frameId, x, y) {
  const hit = elementAt(x, y);
  if (hit && hints.frames.get(hit) === frameId) return { point: { x, y } };
  const frame = queryAll('iframe, frame').find((each) => hints.frames.get(each) === frameId);
  return hit && frame ? { obstacle: 'covered', cover: describeCover(frame, hit) } : { obstacle: 'unreachable' };
}

/** What keeps an element from being used, as far as is known with no layout. @param {number} node @returns {Obstacle | null} */
export function obstacleWithoutLayout(node) {
  const element = elementOf(node);
  if (!isVisible(visiblePartOf(element))) return 'hidden';
  return selfAndAncestors(element).some((each) => (each === element || each.matches('button')) && isDisabled(each))
    ? 'disabled'
    : null;
}
