// The one MutationObserver, which covers the document and the shadow roots found so far.

/** @type {((records: MutationRecord[]) => void)[]} */
const listeners = [];

/** @param {(records: MutationRecord[]) => void} listener */
export function onMutation(listener) {
  listeners.push(listener);
}

const observer = new MutationObserver((records) => {
  for (const listener of listeners) listener(records);
});

/** @param {Node} root */
const observe = (root) =>
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    characterDataOldValue: true,
    attributes: true,
    attributeOldValue: true,
  });

/**
 * The shadow roots found so far, whose changes and animations the document does not report.
 * @type {Set<ShadowRoot>}
 */
export const shadowRoots = new Set();

/** @param {ShadowRoot} root */
export function observeShadowRoot(root) {
  if (shadowRoots.has(root)) return;
  shadowRoots.add(root);
  observe(root);
}

observe(document);
