// Short texts that appear, which may be gone again before the page is next read.

const MESSAGE =
  '[role=alert], [role=status], [aria-live], [class*=toast], [class*=snack], [class*=alert], [class*=notif], [class*=flash]';

const messages = {
  /** Elements that have changed, and may be about to be seen. @type {Set<Element>} */
  due: new Set(),
  /** What has been seen since the last reading, and whether it is marked as a message. @type {Map<string, boolean>} */
  seen: new Map(),
  /** Until the first reading, every text is new. */
  watching: false,
};

/** @param {MutationRecord[]} records */
function noteMessages(records) {
  if (!messages.watching || records.length > 30) return;
  for (const { type, target, addedNodes } of records) {
    const restyled = type === 'attributes' && target instanceof Element && unhidden(target).matches(MESSAGE);
    for (const node of restyled || type === 'characterData' ? [target] : addedNodes) {
      const element = unhidden(node instanceof Element ? node : node.parentElement);
      const length = element?.textContent?.length ?? 0;
      if (element && length > 3 && length < 200 && messages.due.size < 10) messages.due.add(element);
    }
  }
  // One that fades in cannot be seen in its first frame.
  if (messages.due.size) requestAnimationFrame(() => (catchMessages(false), setTimeout(catchMessages, 250, true)));
}

/** @param {boolean} lastChance */
function catchMessages(lastChance) {
  for (const element of messages.due) {
    const shown =
      element.isConnected &&
      isShown(element) &&
      !element.querySelector('tr') &&
      !element.closest('button, a, select, textarea, [contenteditable], li, tr, [role=option]');
    if (shown) {
      const text = readElement(element).lines.map(plainText).join(' ');
      const marked = !!element.closest(MESSAGE) || !!element.querySelector(MESSAGE);
      // "Saving…" and the like are only the wait itself, and a ticking number is no message.
      const waiting = /(…|\.\.\.|ing)\)?\s*$/.test(text) || (!marked && /\d\s*(s|sec|seconds|%)?$|\d:\d\d/.test(text));
      if (!waiting && /\p{L}{2}/u.test(text) && messages.seen.size < 10) messages.seen.set(text, marked);
    }
    if (shown || lastChance) messages.due.delete(element);
  }
}

function takeMessages() {
  catchMessages(true);
  const taken = [...messages.seen];
  messages.seen.clear();
  messages.watching = true;
  return taken;
}
