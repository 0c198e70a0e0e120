// Scrolling the pane that scrolls.

/** @type {(element: Element, across: boolean) => boolean} */
function scrolls(element, across) {
  const spare = across ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (spare < 2) return false;
  const overflow = (/** @type {Element} */ each) => getComputedStyle(each)[across ? 'overflowX' : 'overflowY'];
  if (element === document.scrollingElement)
    return ![element, document.body].some((each) => each && /hidden|clip/.test(overflow(each)));
  return /auto|scroll/.test(overflow(element));
}

/**
 * The nearest pane around or in an element; with none named, the one that a person would scroll.
 * @type {(node: number | null, across: boolean) => Element | undefined}
 */
function paneOf(node, across) {
  const area = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
  const largestIn = (/** @type {Element[]} */ elements) =>
    elements.filter((each) => scrolls(each, across) && isShown(each)).sort((a, b) => area(b) - area(a))[0];
  const page = document.scrollingElement;
  if (node) {
    const around = lineage(nodeOf(node)).find((each) => scrolls(each, across));
    return around && around !== page ? around : (largestIn([...nodeOf(node).querySelectorAll('*')]) ?? around);
  }
  const dialog = queryAll('dialog:modal, [aria-modal=true]').findLast(isShown);
  const inDialog = dialog && largestIn([dialog, ...dialog.querySelectorAll('*')]);
  const inner = () => largestIn(queryAll('*').filter((each) => each !== page));
  // A page that overflows by a few pixels around a large pane is not what is meant.
  const roomy = page && scrolls(page, across) && (across || page.scrollHeight > innerHeight * 1.2);
  return inDialog ?? (roomy ? page : (inner() ?? (page && scrolls(page, across) ? page : undefined)));
}

/**
 * Scrolls by most of a screen, or to an end. Null if nothing scrolls.
 * @type {(node: number | null, direction: string) => object | null}
 */
function scrollPane(node, direction) {
  const across = direction === 'left' || direction === 'right';
  const pane = paneOf(node, across);
  if (!pane) return null;
  const position = across ? 'scrollLeft' : 'scrollTop';
  const screen = across ? pane.clientWidth : pane.clientHeight;
  const step = direction === 'top' || direction === 'bottom' ? pane.scrollHeight : screen * 0.85;
  const before = pane[position];
  const signed = /^(up|top|left)$/.test(direction) ? -step : step;
  pane.scrollBy({ [across ? 'left' : 'top']: signed, behavior: 'instant' });
  return {
    pane: pane === document.scrollingElement ? null : describe(pane),
    moved: Math.round(Math.abs(pane[position] - before)),
  };
}

/**
 * Scrolls the list that holds an option by a screen or, if `anew` and it is not there, to its top. Says whether it moved.
 * @type {(node: number, anew: boolean) => boolean}
 */
function scrollList(node, anew) {
  const around = lineage(nodeOf(node))
    .slice(1, 6)
    .filter((each) => !ROOT_TAGS.has(each.localName));
  // A list with a scroll bar of its own making only clips.
  const clipsMore = (/** @type {Element} */ each) =>
    getComputedStyle(each).overflowY === 'hidden' && each.scrollHeight > each.clientHeight * 1.2;
  const list = around.find((each) => scrolls(each, false)) ?? around.findLast(clipsMore);
  const before = list?.scrollTop;
  list?.scrollBy({ top: anew && before ? -before : list.clientHeight * 0.9, behavior: 'instant' });
  return list?.scrollTop !== before;
}

/**
 * How far a pane, or the page, is scrolled and how far it can be.
 * @type {(node: number | null, across: boolean) => [number, number]}
 */
function scrollPosition(node, across) {
  const pane = node ? nodeOf(node) : (document.scrollingElement ?? document.documentElement);
  const [at, most] = across
    ? [pane.scrollLeft, pane.scrollWidth - pane.clientWidth]
    : [pane.scrollTop, pane.scrollHeight - pane.clientHeight];
  return [Math.round(Math.abs(at)), Math.round(most)];
}

/** The sizes of the viewport and the page, and where one is in the other. */
function metrics() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    viewport: { width: innerWidth, height: innerHeight },
    page: { width: Math.max(page.scrollWidth, innerWidth), height: Math.max(page.scrollHeight, innerHeight) },
    scroll: { x: scrollX, y: scrollY },
    scale: devicePixelRatio,
  };
}
