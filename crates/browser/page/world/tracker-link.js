// Asking the tracker, which runs in the page's own world. It answers at once, by an event.

/** @import { Work } from './types.js' */

/**
 * @typedef {object} Writer The routine that has just changed the document: a timer's callback, an address or a stream.
 * @property {number} routine
 * @property {number} epoch That of the action which started it, or 0 for the page's loading.
 * @property {boolean} isHome Whether no action has followed that one.
 * @property {number} round
 * @property {boolean} fed Whether the network feeds it.
 * @property {boolean} isPrompted Whether an action has lately sent something to which this may be the answer.
 * @property {boolean} isFirstRound Whether this is the first round whose changes could be seen.
 * @property {boolean} isSteady Whether each of its rounds has changed the page.
 *
 * @typedef {object} Change
 * @property {boolean} text Whether any text has changed.
 * @property {boolean} grew Whether text was added.
 * @property {boolean} isNews Whether it is more than the page's own motion.
 *
 * @typedef {object} Answers
 * @property {true} arm Opens the epoch of a new action.
 * @property {{work: Work[], earlier: Work[], olderRequests: number}} report The pending work.
 * @property {true} watch Says that the changes of the rounds so far may have gone unseen.
 * @property {number} hold Makes the page's own timer loops stand still for a moment.
 * @property {number} resume Ends that early.
 * @property {boolean} followsFrames Whether the page listens for what is reported only with a frame.
 * @property {Writer} writer Null if the running script descends from no known work.
 * @property {true} wrote Credits that writer with a change.
 * @property {{routines: number[], epoch: number}} loops The routines that will come round again.
 */

let trackerChannel = '';

/** @param {string} channel The name of the events that the tracker listens for. */
export function linkTracker(channel) {
  trackerChannel = channel;
}

/**
 * Null if this document has no tracker.
 * @type {<Command extends keyof Answers>(command: Command, change?: Change) => Answers[Command] | null}
 */
export function askTracker(command, change) {
  /** @type {string | undefined} */
  let reply;
  const onReply = (/** @type {Event} */ event) => (reply = /** @type {CustomEvent} */ (event).detail);
  const question = () => new CustomEvent(`${trackerChannel}?`, { detail: JSON.stringify({ command, change }) });
  addEventListener(`${trackerChannel}!`, onReply);
  // The tracker knows a listener's work by the target of `window.event`, which our own event replaces.
  const source = window.event?.target;
  if (source && source !== window && !(source instanceof Node)) source.dispatchEvent(question());
  if (reply === undefined) dispatchEvent(question());
  removeEventListener(`${trackerChannel}!`, onReply);
  return JSON.parse(reply ?? 'null');
}
