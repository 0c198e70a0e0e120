// Finding a point at which the pointer really reaches an element, and holding the real event to it.

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];

/**
 * What a person would point at to work a control: itself, or the label or widget drawn in its place.
 * @param {HTMLElement} element
 * @returns {HTMLElement}
 */
function faceOf(element) {
  if (
    hasArea(element) &&
    element.checkVisibility() &&
    (isShown(element) || isUnderStandIn(element, getComputedStyle(element)))
  )
    return element;
  const widget = element instanceof HTMLSelectElement && element.nextElementSibling?.querySelector('[role=combobox]');
  const face = [widget || handleOf(element) || dropDownOf(element), ...labelsOf(element)].find(
    (each) => each && isShown(each) && hasArea(each),
  );
  return /** @type {HTMLElement} */ (face ?? element);
}

/** Whether a pointer event on `hit` works `element`. @type {(element: Element, hit: Element | null) => boolean} */
function reaches(element, hit) {
  const path = lineage(hit);
  if (path.includes(element) || (!!hit && shadowOf(hit) === element.getRootNode())) return true;
  return labelsOf(element).some((label) => path.includes(label));
}

/**
 * A link or button inside the target would take the click for itself.
 * @type {(element: Element, hit: Element | null) => boolean}
 */
function isIntercepted(element, hit) {
  const path = lineage(hit);
  const inside = path.slice(0, Math.max(path.indexOf(element), 0));
  return inside.some((each) => each.matches('a[href], button, input, select') || hints.listening.has(each));
}

/** The boxes that an element draws; those of its content if it has none. @param {Element} element */
function boxesOf(element) {
  const sized = (/** @type {DOMRectList} */ list) => [...list].filter((box) => box.width >= 1 && box.height >= 1);
  const own = sized(element.getClientRects());
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(element);
  return sized(range.getClientRects());
}

/** Points in the part of each box that is in the viewport, the middle first. @param {Element} element */
function* pointsIn(element) {
  for (const box of boxesOf(element).slice(0, 4)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const down of [0.5, 0.15, 0.85]) {
      for (const across of [0.5, 0.15, 0.85, 0.03]) yield { x: left + width * across, y: top + height * down };
    }
  }
}

/**
 * What lies over the target, as the outermost layer that does not hold the target too.
 * @type {(element: Element, hit: Element) => ReturnType<typeof describe>}
 */
function describeCover(element, hit) {
  const shared = new Set(lineage(element));
  const layers = lineage(hit).filter((each) => !shared.has(each));
  const dialog = layers.find((each) => /dialog/.test(roleOf(each))) ?? queryAll('dialog:modal')[0];
  const floating = layers.findLast((each) => /fixed|sticky|absolute/.test(getComputedStyle(each).position));
  return describe(dialog && !shared.has(dialog) ? dialog : (floating ?? layers.at(-1) ?? hit));
}

/** @param {Element} element */
function isSliding(element) {
  const path = new Set(lineage(element));
  return runningAnimations().some(({ effect }) => {
    if (!(effect instanceof KeyframeEffect) || effect.pseudoElement || !effect.target || !path.has(effect.target))
      return false;
    return effect
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((key) => /transform|translate|top|left|right|bottom|margin/.test(key)));
  });
}

/** What has come under the pointer since that last moved. @type {Element | null} */
let underStillPointer = null;
addEventListener('mouseover', ({ clientX, clientY }) => (underStillPointer = elementAt(clientX, clientY)), true);
addEventListener('mousemove', () => (underStillPointer = null), true);

/**
 * Whether an entry of the same menu has opened under the still pointer. Menus hold that entry's turn back until the next
 * move, and would choose it in place of the one that the pointer jumps to.
 * @param {Element} element
 */
function awaitsMove(element) {
  const [under, own] = [lineage(underStillPointer).slice(0, 4), lineage(element).slice(0, 4)];
  return !under.includes(element) && own.some((each) => under.includes(each) && !ROOT_TAGS.has(each.localName));
}

/**
 * Scrolls an element into view and finds a point that reaches it, or says why there is none.
 * @param {number} node
 * @param {{enabled: boolean, alignment: number | null}} need `alignment` forces a scroll, for a cover in an outer frame.
 */
function aim(node, { enabled, alignment }) {
  const element = nodeOf(node);
  const face = faceOf(element);
  if (enabled && lineage(element).some((each) => (each === element || each.matches('button')) && isDisabled(each)))
    return { obstacle: 'disabled' };
  if (!boxesOf(face).length || getComputedStyle(face).visibility !== 'visible') return { obstacle: 'hidden' };
  if (
    enabled &&
    face.matches('a, button') &&
    getComputedStyle(face).pointerEvents === 'none' &&
    getComputedStyle(document.body).pointerEvents !== 'none'
  )
    return { obstacle: 'disabled' };
  if (isSliding(face)) return { obstacle: 'moving' };
  /** @type {Element | null} */
  let cover = null;
  const before = lineage(face).map((each) => /** @type {const} */ ([each, each.scrollLeft, each.scrollTop]));
  for (const block of alignment === null ? [null, ...ALIGNMENTS] : [ALIGNMENTS[alignment % 3], ...ALIGNMENTS]) {
    if (block) face.scrollIntoView({ block, inline: block === 'center' ? 'nearest' : 'center', behavior: 'instant' });
    const tried = [...pointsIn(face)].map((point) => ({ point, hit: elementAt(point.x, point.y) }));
    const good = tried.filter(
      ({ hit }) => reaches(face, hit) || reaches(element, hit) || isOwnDecoration(element, hit),
    );
    const best = good.find(({ hit }) => !isIntercepted(face, hit)) ?? good[0];
    const restless = performance.now() - activity.lastMove < 60;
    if (best) return { point: best.point, scrolled: !!block, restless, stir: awaitsMove(face) };
    cover ??= block && tried.length ? tried[0].hit : null;
  }
  for (const [each, left, top] of before) each.scrollTo({ left, top, behavior: 'instant' });
  return cover ? { obstacle: 'covered', cover: describeCover(face, cover) } : { obstacle: 'unreachable' };
}

/**
 * A placeholder or floating label that a field's own widget draws over it.
 * @type {(element: Element, hit: Element | null) => boolean}
 */
function isOwnDecoration(element, hit) {
  if (!hit || !element.matches('input:not([type=checkbox], [type=radio], [type=submit], [type=button]), textarea'))
    return false;
  const widget = lineage(element)
    .slice(1, 3)
    .find((each) => each.contains(hit));
  if (!widget || widget.getBoundingClientRect().height > 80 || hit.closest('button, a, [role=dialog]')) return false;
  return getComputedStyle(hit).position !== 'fixed';
}

/** What covers a frame at a point, if anything. @type {(frameId: string, x: number, y: number) => object} */
function frameAt(frameId, x, y) {
  const hit = elementAt(x, y);
  if (hit && hints.frames.get(hit) === frameId) return { point: { x, y } };
  const frame = queryAll('iframe, frame').find((each) => hints.frames.get(each) === frameId);
  return hit && frame ? { obstacle: 'covered', cover: describeCover(frame, hit) } : { obstacle: 'unreachable' };
}

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
const guarded = { stop: new AbortController(), missed: false };

/** Until `unguard`, a press that a late shift puts on another element is kept from the page. @param {number} node */
function guard(node) {
  const element = nodeOf(node);
  const face = faceOf(element);
  unguard();
  Object.assign(guarded, { stop: new AbortController(), missed: false });
  // A call that is cancelled never unguards, and a person may use this window next.
  const options = { capture: true, signal: AbortSignal.any([guarded.stop.signal, AbortSignal.timeout(5000)]) };
  const onTarget = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const hit = elementAt(clientX, clientY);
    return reaches(face, hit) || reaches(element, hit) || isOwnDecoration(element, hit);
  };
  let judged = false;
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted) return;
    if (!judged) guarded.missed = !onTarget(/** @type {MouseEvent} */ (event));
    judged = true;
    if (!guarded.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const name of PRESS_EVENTS) addEventListener(name, check, options);
}

/** The open list of a `<select>` lies outside the page, and takes the next press anywhere as its cue to close. */
function closeNativeList() {
  const focused = focusedElement();
  const isNative = focused instanceof HTMLSelectElement && getComputedStyle(focused).appearance !== 'base-select';
  if (isNative && focused.matches(':open')) focused.blur();
}

let pointerMoved = false;

function awaitPointer() {
  pointerMoved = false;
  addEventListener('pointermove', () => (pointerMoved = true), { capture: true, once: true });
}

/** Whether the pointer is in this frame. A sandboxed one runs no listeners, but it still styles what is hovered. */
const pointerArrived = () =>
  pointerMoved || !!document.querySelector(':hover:not(html, body, :has(iframe:hover), iframe)');

/** Ends the guard, and says whether it had to stop the press. */
function unguard() {
  guarded.stop.abort();
  return guarded.missed;
}
