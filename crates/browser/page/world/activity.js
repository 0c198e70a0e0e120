// What the page is still doing. Facts only: whether to wait is decided in Rust.

import { onMutation, shadowRoots } from './mutations.js';
import { queryAll, selfAndAncestors } from './nodes.js';
import { hasArea, isVisible, visibleText } from './visibility.js';

/** @import { Activity, Work } from './types.js' */

export const activity = {
  changes: 0,
  /** Whether the document has changed since it was last read whole. */
  dirty: true,
  /** When a script last changed a style attribute, which may have moved something. */
  lastStyleChange: -Infinity,
  /** The animations that were running before the action. @type {WeakSet<Animation>} */
  oldAnimations: new WeakSet(),
  /** Whether the page looked as if it was loading before the action. If so, that is no effect of the action. */
  wasLoading: false,
  /** @type {(() => void)[]} */
  waiting: [],
};

onMutation((records) => {
  activity.changes++;
  activity.dirty = true;
  for (const wake of activity.waiting.splice(0)) wake();
  if (records.some((record) => record.attributeName === 'style')) activity.lastStyleChange = performance.now();
});

export const isDirty = () => activity.dirty;

/** The animations that are running and will end. */
export function runningAnimations() {
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  const all = [document, ...[...shadowRoots].slice(-200)].flatMap((root) => root.getAnimations?.() ?? []);
  return all.filter((animation) => animation.playState === 'running' && timeLeft(animation) < Infinity);
}

/**
 * Most buttons fade their colours on hover and focus, which changes nothing that we read.
 * @param {Animation} animation
 */
const isColorTransition = (animation) =>
  animation instanceof CSSTransition && /color|shadow|outline|fill|stroke/.test(animation.transitionProperty);

/** What is fading in can be read well before it is opaque. @param {Animation} animation */
function hasFadedIn(animation) {
  if (!(animation instanceof CSSTransition) || animation.transitionProperty !== 'opacity') return false;
  const effect = /** @type {KeyframeEffect} */ (animation.effect);
  return (
    effect.getKeyframes().at(-1)?.opacity === '1' && !!effect.target && +getComputedStyle(effect.target).opacity > 0.05
  );
}

/** @param {Animation} animation */
function timeLeft({ effect, currentTime, playbackRate }) {
  const end = effect?.getComputedTiming().endTime;
  return typeof end === 'number' && typeof currentTime === 'number'
    ? (end - currentTime) / Math.abs(playbackRate || 1)
    : Infinity;
}

/**
 * The tracker's pending work, or null if this document has no tracker.
 * @type {(channel: string, command: string) => Work[] | null}
 */
function queryTracker(channel, command) {
  let report = null;
  const onReply = (/** @type {Event} */ event) => (report = JSON.parse(/** @type {CustomEvent} */ (event).detail));
  addEventListener(`${channel}!`, onReply);
  dispatchEvent(new CustomEvent(`${channel}?`, { detail: JSON.stringify(command) }));
  removeEventListener(`${channel}!`, onReply);
  return report;
}

/** Marks all work so far as older than the action that follows. @param {string} channel */
export function startTracking(channel) {
  activity.oldAnimations = new WeakSet(runningAnimations());
  activity.wasLoading = looksLoading();
  activity.changes = 0;
  queryTracker(channel, 'arm');
}

/**
 * Resolves after the next frame and a task. A hidden page draws no frames, so a timer is the fallback.
 * @returns {Promise<void>}
 */
export function nextFrame() {
  return new Promise((resolve) => {
    const fallback = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(fallback);
      setTimeout(resolve);
    });
  });
}

/** Resolves on the first change to the document, or after `timeoutMs` ms. @param {number} timeoutMs @returns {Promise<void>} */
export function nextChange(timeoutMs) {
  return new Promise((resolve) => {
    activity.waiting = [...activity.waiting.slice(-20), resolve];
    setTimeout(resolve, timeoutMs);
  });
}

/** Whether the page shows nothing yet, or says that it is loading. */
function looksLoading() {
  const { body } = document;
  if (!body) return document.contentType === 'text/html';
  if (!document.scripts.length && document.readyState !== 'loading') return false;
  const indicators = body.querySelectorAll(
    '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner], [class*=skeleton], .loader, .loading, ' +
      ':is([role=img], svg):is([aria-label$="ing..."], [aria-label$="ing…"])',
  );
  if ([...indicators].slice(0, 20).some((indicator) => isVisible(indicator) && hasArea(indicator))) return true;
  const text = body.innerText;
  if (/^(loading|please wait|one moment|redirecting)\b(.{0,30}(…|\.\.\.)|\W*)$/im.test(text.slice(0, 20_000))) {
    return true;
  }
  const main = body.querySelector('main, #root, #app, #__next') ?? body;
  if ((main === body ? text : /** @type {HTMLElement} */ (main).innerText).trim()) return false;
  const widgets = queryAll('input, button, select, textarea, canvas, img, svg, iframe, video, embed');
  return !widgets.some((widget) => selfAndAncestors(widget).includes(main) && hasArea(widget)) && !visibleText(main);
}

/** @type {(channel: string, afterFrame: boolean) => Promise<Activity>} */
export async function readActivity(channel, afterFrame) {
  if (afterFrame) await nextFrame();
  const work = queryTracker(channel, 'report');
  const animations = runningAnimations()
    .filter(
      (animation) => !activity.oldAnimations.has(animation) && !isColorTransition(animation) && !hasFadedIn(animation),
    )
    .map(timeLeft);
  const showsLoader = afterFrame && !activity.wasLoading && looksLoading();
  return { work, animations, changes: activity.changes, readyState: document.readyState, looksLoading: showsLoader };
}
