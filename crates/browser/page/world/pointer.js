// Checking that real pointer events land on the element that they were meant for.

import { isOwnDecoration, reaches, visiblePartOf } from './hit-test.js';
import { elementAt, elementOf, focusedElement } from './nodes.js';
import { askTracker } from './tracker-link.js';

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
const clickGuard = { controller: new AbortController(), missed: false };

/** Until `stopClickGuard`, a press that a late shift puts on another element is kept from the page. @param {number} node */
export function startClickGuard(node) {
  const element = elementOf(node);
  const visible = visiblePartOf(element);
  clickGuard.controller.abort();
  askTracker('hold');
  Object.assign(clickGuard, { controller: new AbortController(), missed: false });
  // A call that is cancelled never stops the guard, and a person may use this window next.
  const options = { capture: true, signal: AbortSignal.any([clickGuard.controller.signal, AbortSignal.timeout(5000)]) };
  const onTarget = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const hit = elementAt(clientX, clientY);
    return reaches(visible, hit) || reaches(element, hit) || isOwnDecoration(element, hit);
  };
  let checked = false;
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted) return;
    if (!checked) clickGuard.missed = !onTarget(/** @type {MouseEvent} */ (event));
    checked = true;
    if (!clickGuard.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const name of PRESS_EVENTS) addEventListener(name, check, options);
}

/** Ends the guard, and says whether it had to stop the press. */
export function stopClickGuard() {
  clickGuard.controller.abort();
  // A ticker that pushes the target about stays still until the next try, which a busy machine would miss as well.
  askTracker(clickGuard.missed ? 'hold' : 'resume');
  return clickGuard.missed;
}

/** The open list of a `<select>` lies outside the page, and swallows the next press anywhere in order to close. */
export function closeNativeList() {
  const focused = focusedElement();
  const isNative = focused instanceof HTMLSelectElement && getComputedStyle(focused).appearance !== 'base-select';
  if (isNative && focused.matches(':open')) focused.blur();
}

let pointerMoved = false;

export function watchPointer() {
  pointerMoved = false;
  addEventListener('pointermove', () => (pointerMoved = true), { capture: true, once: true });
}

/** Whether the pointer is in this frame. A sandboxed one runs no listeners, but it still styles what is hovered. */
export const pointerArrived = () =>
  pointerMoved || !!document.querySelector(':hover:not(html, body, :has(iframe:hover), iframe)');
