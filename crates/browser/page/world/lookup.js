// Finding elements by selector, by their words, or by a point.

/**
 * The elements that a selector matches, those that can be seen first.
 * @type {(syntax: 'css' | 'xpath', selector: string) => object}
 */
function matching(syntax, selector) {
  /** @type {Element[]} */
  let found = [];
  try {
    if (syntax === 'css') found = queryAll(selector);
    else {
      const result = document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      for (let i = 0; i < result.snapshotLength; i++) {
        const node = /** @type {Node} */ (result.snapshotItem(i));
        const element = node instanceof Element ? node : node.parentElement;
        if (element) found.push(element);
      }
    }
  } catch {
    return { invalid: true, shown: [], hidden: [] };
  }
  const seen = (/** @type {Element} */ element) => isShown(faceOf(/** @type {HTMLElement} */ (element)));
  const { shown = [], hidden = [] } = Object.groupBy(found.slice(0, 500), (element) =>
    seen(element) ? 'shown' : 'hidden',
  );
  return { invalid: false, shown: shown.map(numberOf), hidden: hidden.map(numberOf) };
}

/** @param {string} text */
const squeezed = (text) => tidy(text).toLowerCase().replaceAll(' ', '');

/** The innermost element of a block that holds these words. @type {(node: number, text: string) => number} */
function holderOf(node, text) {
  const wanted = squeezed(text);
  /** @type {Element} */
  let holder = nodeOf(node);
  for (;;) {
    const inner = childrenOf(holder)
      .filter((child) => child instanceof Element)
      .filter((child) => squeezed(child.textContent ?? '').includes(wanted) && isShown(child));
    if (!inner.length) return numberOf(holder);
    holder = inner.find((child) => squeezed(child.textContent ?? '') === wanted) ?? inner[0];
  }
}

/** The element at a point. @type {(x: number, y: number) => object | null} */
function pointed(x, y) {
  const element = elementAt(x, y);
  return element && describe(element);
}

/**
 * Where words are in the document but not in view: what would reveal them, if that is known. Null if nowhere.
 * @param {string} text
 */
function hiddenMatch(text) {
  const wanted = squeezed(text);
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    /** @type {Element[]} */
    const holders = [];
    let joined = '';
    /** @type {number[]} */
    const ends = [];
    for (let node; (node = walker.nextNode());) {
      const parent = node.parentElement;
      if (!parent || UNSEEN_TAGS.has(parent.localName)) continue;
      ends.push((joined += squeezed(node.textContent ?? '')).length);
      holders.push(parent);
    }
    const at = joined.indexOf(wanted);
    if (at < 0) continue;
    const path = lineage(holders[ends.findIndex((end) => end > at)]);
    for (const each of path) {
      const id = each.getAttribute('id');
      const controller = id && root.querySelector(`[aria-controls~="${CSS.escape(id)}"], [href="#${CSS.escape(id)}"]`);
      const opener = each.matches('details:not([open])')
        ? each.querySelector('summary')
        : each.localName === 'select'
          ? each
          : controller;
      if (opener && isShown(opener)) return { opener: numberOf(opener) };
    }
    return { opener: null };
  }
  return null;
}
