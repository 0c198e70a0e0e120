// What the page is still doing. Facts only: whether to wait is decided in Rust.

import { firstMatch } from './first-match.js';
import { contentLength, isBlank, isToast, showsLoading, showsProgress } from './indicators.js';
import { elementAround, hasMotion, isActing, isTicking, noteAction, noteWrites } from './motion.js';
import { onMutation, shadowRoots } from './mutations.js';
import { askTracker, linkTracker } from './tracker-link.js';

/** @import { Activity, Pause } from './types.js' */

/** Of the elements that an action changes, the latest so many are searched for indicators. */
const MAX_TOUCHED = 200;
/** A restyled element with more elements than this in it is not searched: its indicators were there before. */
const MAX_SEARCHED_ELEMENTS = 100;
const FRAME_TIMEOUT_MS = 100;

export const activity = {
  /** How often the document has changed since the action, the page's own motion aside. */
  changes: 0,
  /** Whether the document has changed since it was last read whole. */
  dirty: true,
  /** When a script last changed a style attribute, which may have moved something. */
  lastStyleChange: -Infinity,
  /** The animations that were running before the action. @type {WeakSet<Animation>} */
  oldAnimations: new WeakSet(),
  /** Whether the page was blank before the action. If so, that is no effect of the action. */
  wasBlank: false,
  /** The elements that have changed since the action, and whether each is new. Null before the first action. @type {Map<Element, boolean> | null} */
  touched: null,
  /** @type {Set<(isNews: boolean) => void>} */
  waiting: new Set(),
};

onMutation((records) => {
  activity.dirty = true;
  if (records.some((record) => record.attributeName === 'style')) activity.lastStyleChange = performance.now();
  const isNews = noteWrites(records);
  if (isNews) {
    activity.changes++;
    if (activity.touched) noteTouched(activity.touched, records.slice(-MAX_TOUCHED));
  }
  for (const wake of activity.waiting) wake(isNews);
});

// These change what the page shows with no mutation.
for (const name of ['animationend', 'transitionend', 'input', 'toggle']) {
  addEventListener(name, noteUnseenChange, true);
}

function noteUnseenChange() {
  activity.dirty = true;
  for (const wake of activity.waiting) wake(false);
}

/** @type {(touched: Map<Element, boolean>, records: MutationRecord[]) => void} */
function noteTouched(touched, records) {
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'childList' ? addedNodes : [target]) {
      const element = elementAround(node);
      if (element) touched.set(element, touched.get(element) || (type === 'childList' && node instanceof Element));
    }
  }
  for (const oldest of touched.keys()) {
    if (touched.size <= MAX_TOUCHED) break;
    touched.delete(oldest);
  }
}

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

/** A price that flashes, or a slide that comes in. @param {Animation} animation */
function isOwnMotion({ effect }) {
  const element = effect instanceof KeyframeEffect && effect.target && elementAround(effect.target);
  return !!element && isTicking(element);
}

/** @param {Animation} animation */
function timeLeft({ effect, currentTime, playbackRate }) {
  const end = effect?.getComputedTiming().endTime;
  return typeof end === 'number' && typeof currentTime === 'number'
    ? (end - currentTime) / Math.abs(playbackRate || 1)
    : Infinity;
}

/** Marks all work so far as older than the action that follows. @param {string} channel */
export function startTracking(channel) {
  linkTracker(channel);
  activity.oldAnimations = new WeakSet(runningAnimations());
  activity.wasBlank = isBlank();
  activity.changes = 0;
  // An action may take several steps, and the indicators of each are its own.
  if (!activity.touched || !isActing()) activity.touched = new Map();
  noteAction();
  askTracker('arm');
}

/**
 * Resolves after the next frame and a task. A hidden page draws no frames, so a timer is the fallback.
 * @returns {Promise<void>}
 */
export function nextFrame() {
  return new Promise((resolve) => {
    const fallback = setTimeout(resolve, FRAME_TIMEOUT_MS);
    requestAnimationFrame(() => {
      clearTimeout(fallback);
      setTimeout(resolve);
    });
  });
}

/**
 * Resolves on the first change to the document, or after `timeoutMs` ms. `newsOnly` passes over the page's own motion.
 * @type {(timeoutMs: number, newsOnly: boolean) => Promise<void>}
 */
export function nextChange(timeoutMs, newsOnly) {
  return new Promise((resolve) => {
    const wake = (/** @type {boolean} */ isNews) => {
      if (newsOnly && !isNews) return;
      clearTimeout(timer);
      activity.waiting.delete(wake);
      resolve();
    };
    const timer = setTimeout(wake, timeoutMs, true);
    activity.waiting.add(wake);
  });
}

/** The indicators that the action has brought up or, before any action, those of the whole page. */
function readIndicators() {
  if (!activity.touched) {
    const mayChange = document.scripts.length > 0 || document.readyState === 'loading';
    const looksLoading = mayChange && !!document.body && showsLoading(document.body, true);
    return { isBlank: isBlank(), looksLoading, textLength: contentLength() };
  }
  const touched = [...activity.touched].filter(([element]) => element.isConnected);
  const isSmall = (/** @type {Element} */ element) => !element.getElementsByTagName('*')[MAX_SEARCHED_ELEMENTS];
  return {
    isBlank: !activity.wasBlank && isBlank(),
    looksLoading: touched.some(([element, isNew]) => showsLoading(element, isNew || isSmall(element))),
    showsProgress: touched.some(([element]) => isSmall(element) && showsProgress(element)),
    showsToast: touched.some(([element]) => isSmall(element) && isToast(element)),
  };
}

/** @param {string} channel @returns {Activity} */
export function readActivity(channel) {
  linkTracker(channel);
  const report = askTracker('report');
  const animations = runningAnimations()
    .filter((animation) => !activity.oldAnimations.has(animation) && !isOwnMotion(animation))
    .filter((animation) => !isColorTransition(animation) && !hasFadedIn(animation))
    .map(timeLeft);
  return {
    work: report?.work ?? null,
    earlier: report?.earlier ?? [],
    olderRequests: report?.olderRequests ?? 0,
    animations,
    changes: activity.changes,
    readyState: document.readyState,
    hasMotion: hasMotion(),
    hadAction: !!activity.touched,
  };
}

/** Whether drawing a frame may set anything off. */
function needsFrame() {
  if (askTracker('followsFrames') !== false || window.length > 0 || runningAnimations().length > 0) return true;
  return !!firstMatch(document, '[autofocus], [onscroll], [onresize]');
}

const loaded = new Promise((resolve) => addEventListener('load', resolve, { once: true }));

/** @returns {Promise<void>} */
export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Lets the page take its turn before it is looked at. @param {Pause} pause */
async function takeTurn(pause) {
  if (pause === 'none') return;
  if (needsFrame()) return nextFrame();
  if (pause === 'change') {
    const isLoading = document.readyState !== 'complete';
    await Promise.race([nextFrame(), isLoading ? loaded : nextChange(FRAME_TIMEOUT_MS, true)]);
  }
  await nextTask();
  // The turn may have brought the first listener for frames.
  if (askTracker('followsFrames')) await nextFrame();
}

/** @type {(channel: string, pause: Pause) => Promise<Activity>} */
export async function readActivityAndIndicators(channel, pause) {
  linkTracker(channel);
  await takeTurn(pause);
  return { ...readActivity(channel), ...readIndicators() };
}
