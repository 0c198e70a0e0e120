// What the page is still doing. Facts only: whether to wait is decided in Rust.

const activity = {
  changes: 0,
  /** Whether the document has changed since it was last read whole. */
  unread: true,
  lastMove: -Infinity,
  /** The animations that were running before the action. @type {WeakSet<Animation>} */
  old: new WeakSet(),
  /** Whether the page looked unready before the action, so that looking so now means nothing. */
  wasUnready: false,
  /** @type {(() => void)[]} */
  waiting: [],
};

const observer = new MutationObserver((records) => {
  activity.changes++;
  activity.unread = true;
  noteMessages(records);
  for (const wake of activity.waiting.splice(0)) wake();
  for (const { attributeName, oldValue, target } of records) {
    if (attributeName === 'style') activity.lastMove = performance.now();
    if (attributeName === 'type' && oldValue?.toLowerCase() === 'password') secrets.fields.add(target);
  }
});
/** @param {Node} root */
const watch = (root) =>
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
  });
watch(document);

/**
 * The shadow roots that readings have met, whose changes and animations the document does not report.
 * @type {Set<ShadowRoot>}
 */
const shadowRoots = new Set();

/** @param {ShadowRoot} root */
function watchShadow(root) {
  if (shadowRoots.has(root)) return;
  shadowRoots.add(root);
  watch(root);
}

/** The animations that are running and will end. */
function runningAnimations() {
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  const all = [document, ...[...shadowRoots].slice(-200)].flatMap((root) => root.getAnimations?.() ?? []);
  return all.filter((animation) => animation.playState === 'running' && timeLeft(animation) < Infinity);
}

/**
 * Most buttons fade their colours on hover and focus, which changes nothing that we read.
 * @param {Animation} animation
 */
const isTint = (animation) =>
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
 * @type {(channel: string, question: string) => object[] | null}
 */
function askTracker(channel, question) {
  let report = null;
  const hear = (/** @type {Event} */ event) => (report = JSON.parse(/** @type {CustomEvent} */ (event).detail));
  addEventListener(`${channel}!`, hear);
  dispatchEvent(new CustomEvent(`${channel}?`, { detail: JSON.stringify(question) }));
  removeEventListener(`${channel}!`, hear);
  return report;
}

/** Marks all work so far as older than the action that follows. @param {string} channel */
function arm(channel) {
  activity.old = new WeakSet(runningAnimations());
  activity.wasUnready = looksUnready();
  activity.changes = 0;
  askTracker(channel, 'arm');
}

/**
 * Resolves after the next frame and a task. A hidden page draws no frames, so a timer stands by.
 * @returns {Promise<void>}
 */
function nextFrame() {
  return new Promise((resolve) => {
    const standBy = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(standBy);
      setTimeout(resolve);
    });
  });
}

/** Resolves on the first change to the document, or after `most` ms. @param {number} most @returns {Promise<void>} */
function nextChange(most) {
  return new Promise((resolve) => {
    activity.waiting = [...activity.waiting.slice(-20), resolve];
    setTimeout(resolve, most);
  });
}

/** Whether the page shows nothing yet, or says that it is loading. */
function looksUnready() {
  const { body } = document;
  if (!body) return document.contentType === 'text/html';
  if (!document.scripts.length && document.readyState !== 'loading') return false;
  const signs = body.querySelectorAll(
    '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner], [class*=skeleton], .loader, .loading, ' +
      ':is([role=img], svg):is([aria-label$="ing..."], [aria-label$="ing…"])',
  );
  if ([...signs].slice(0, 20).some((sign) => isShown(sign) && hasArea(sign))) return true;
  const text = body.innerText;
  if (/^(loading|please wait|one moment|redirecting)\b(.{0,30}(…|\.\.\.)|\W*)$/im.test(text.slice(0, 20_000)))
    return true;
  const main = body.querySelector('main, #root, #app, #__next') ?? body;
  if ((main === body ? text : /** @type {HTMLElement} */ (main).innerText).trim()) return false;
  const things = queryAll('input, button, select, textarea, canvas, img, svg, iframe, video, embed');
  return !things.some((thing) => lineage(thing).includes(main) && hasArea(thing)) && !drawnText(main);
}

/** @type {(channel: string, afterFrame: boolean) => Promise<object>} */
async function probe(channel, afterFrame) {
  if (afterFrame) await nextFrame();
  const work = askTracker(channel, 'report');
  const animations = runningAnimations()
    .filter((animation) => !activity.old.has(animation) && !isTint(animation) && !hasFadedIn(animation))
    .map(timeLeft);
  const unready = afterFrame && !activity.wasUnready && looksUnready();
  return { work, animations, changes: activity.changes, ready: document.readyState, unready };
}
