// Short texts that appear, which may be gone again before the page is next read.

import { unclobbered } from './clobbering.js';
import { plainText } from './lines.js';
import { isTicking } from './motion.js';
import { onMutation } from './mutations.js';
import { isVisible } from './visibility.js';
import { readElement } from './walk.js';

const MESSAGE =
  '[role=alert], [role=status], [aria-live], [class*=toast], [class*=snack], [class*=alert], [class*=notif], [class*=flash]';

const FADE_IN_MS = 250;
/** What has more lines is a part of the page, such as a calendar. */
const MAX_MESSAGE_LINES = 4;

const messages = {
  /** Elements that have changed, and may be about to be seen. @type {Set<Element>} */
  pending: new Set(),
  /** What has been seen since the last read, and whether it is marked as a message. @type {Map<string, boolean>} */
  seen: new Map(),
  /** Until the first read, every text is new. */
  watching: false,
};

onMutation(queueMessages);

/** @param {MutationRecord[]} records */
function queueMessages(records) {
  if (!messages.watching || records.length > 30) return;
  for (const { type, target, addedNodes } of records) {
    const restyled = type === 'attributes' && target instanceof Element && unclobbered(target).matches(MESSAGE);
    for (const node of restyled || type === 'characterData' ? [target] : addedNodes) {
      const element = unclobbered(node instanceof Element ? node : node.parentElement);
      const length = element?.textContent?.length ?? 0;
      if (element && length > 3 && length < 200 && messages.pending.size < 10) messages.pending.add(element);
    }
  }
  // One that fades in cannot be seen in its first frame.
  if (!messages.pending.size) return;
  requestAnimationFrame(() => {
    recordMessages(false);
    setTimeout(recordMessages, FADE_IN_MS, true);
  });
}

/** @param {boolean} lastChance */
function recordMessages(lastChance) {
  for (const element of messages.pending) {
    const shown =
      element.isConnected &&
      !isTicking(element) &&
      isVisible(element) &&
      !element.querySelector('tr') &&
      !element.closest('button, a, select, textarea, [contenteditable], li, tr, [role=option]');
    if (shown) {
      const { lines } = readElement(element);
      const text = lines.length > MAX_MESSAGE_LINES ? '' : lines.map(plainText).join(' ');
      const marked = !!element.closest(MESSAGE) || !!element.querySelector(MESSAGE);
      // "Saving…" and the like are only the wait itself, and a ticking number is no message.
      const waiting = /(…|\.\.\.|ing)\)?\s*$/.test(text) || (!marked && /\d\s*(s|sec|seconds|%)?$|\d:\d\d/.test(text));
      if (!waiting && /\p{L}{2}/u.test(text) && messages.seen.size < 10) messages.seen.set(text, marked);
    }
    if (shown || lastChance) messages.pending.delete(element);
  }
}

export function takeMessages() {
  recordMessages(true);
  const taken = [...messages.seen];
  messages.seen.clear();
  messages.watching = true;
  return taken;
}
