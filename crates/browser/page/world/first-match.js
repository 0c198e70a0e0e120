// `querySelector` for questions that are asked at every action. A miss goes through the whole document, so after one
// only what has changed since is searched.

import { unclobbered } from './clobbering.js';
import { onMutation } from './mutations.js';

/** After more changes than this, it is quicker to search everything again. */
const MAX_RECENT_CHANGES = 100;

/** The latest mutations that may make a selector match, and how many there have been in all. */
const changes = { recent: /** @type {MutationRecord[]} */ ([]), count: 0 };
/** For each root and selector, the count of changes at its last miss. @type {WeakMap<Node, Map<string, number>>} */
const misses = new WeakMap();

onMutation((records) => {
  const relevant = records.filter(({ type }) => type !== 'characterData');
  changes.recent = changes.recent.concat(relevant).slice(-MAX_RECENT_CHANGES);
  changes.count += relevant.length;
});

/** @type {(record: MutationRecord, selector: string) => boolean} */
function bringsMatch({ type, target, addedNodes }, selector) {
  if (type === 'attributes') return unclobbered(/** @type {Element} */ (target)).matches(selector);
  const added = [...addedNodes].filter((node) => node instanceof Element).map(unclobbered);
  return added.some((element) => element.matches(selector) || element.querySelector(selector));
}

/**
 * The first element in `root` that matches. The selector may depend only on an element's own tag and attributes.
 * @type {(root: Element | Document, selector: string) => Element | null}
 */
export function firstMatch(root, selector) {
  const known = misses.get(root) ?? new Map();
  const unseen = changes.count - (known.get(selector) ?? -Infinity);
  const isStillAbsent =
    root.isConnected &&
    unseen <= changes.recent.length &&
    !changes.recent.slice(changes.recent.length - unseen).some((record) => bringsMatch(record, selector));
  const found = isStillAbsent ? null : root.querySelector(selector);
  // Only the document's own tree is sure to be observed.
  if (found || root.getRootNode() !== document) known.delete(selector);
  else misses.set(root, known.set(selector, changes.count));
  return found;
}
