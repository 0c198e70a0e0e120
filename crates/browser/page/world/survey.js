// Going through a whole page one screen at a time, as a person scrolling would see it.

/** How long the pictures on one screen may take to load, in ms. */
const PICTURE_PATIENCE = 3000;

const survey = {
  /** What scrolls. @type {Element | null} */
  pane: null,
  /** What to put back when it ends. @type {(() => void)[]} */
  undo: [],
};

/** @type {(element: Element, styles: Record<string, string>) => void} */
function restyle(element, styles) {
  const { style } = /** @type {HTMLElement} */ (element);
  for (const [name, value] of Object.entries(styles)) {
    const [before, priority] = [style.getPropertyValue(name), style.getPropertyPriority(name)];
    if (before === value) continue;
    survey.undo.push(() => style.setProperty(name, before, priority));
    style.setProperty(name, value, 'important');
  }
}

/** Picks what to scroll: the page or, in an app whose window stands still, its main pane. */
function beginSurvey() {
  endSurvey();
  const [page, inner] = [document.scrollingElement ?? document.documentElement, paneOf(null, false)];
  const isMain = inner && inner.clientWidth * inner.clientHeight > innerWidth * innerHeight * 0.3;
  const pane = (survey.pane = isMain ? inner : page);
  const { scrollLeft: left, scrollTop: top } = pane;
  survey.undo.push(() => pane.scrollTo({ left, top, behavior: 'instant' }));
  restyle(pane, { 'scroll-snap-type': 'none' });
}

function endSurvey() {
  survey.undo
    .splice(0)
    .reverse()
    .forEach((undo) => undo());
  survey.pane = null;
}

/** The pane's box in the window, how far it is scrolled from its top left corner, and its whole size. */
function surveyed() {
  const pane = /** @type {Element} */ (survey.pane);
  const isPage = pane === (document.scrollingElement ?? document.documentElement);
  const box = isPage ? new DOMRect() : pane.getBoundingClientRect();
  const [x, y] = isPage
    ? [0, 0]
    : [box.left + pane.clientLeft, box.top + pane.clientTop].map((edge) => Math.max(0, Math.round(edge)));
  const frame = {
    x,
    y,
    width: Math.min(pane.clientWidth, innerWidth - x),
    height: Math.min(pane.clientHeight, innerHeight - y),
  };
  const spare = { across: pane.scrollWidth - pane.clientWidth, down: pane.scrollHeight - pane.clientHeight };
  // A few pixels too many are a slip of the layout, and not worth a column of tiles.
  const width = isPage ? frame.width + (spare.across > 32 && scrolls(pane, true) ? spare.across : 0) : innerWidth;
  // These count from the right edge and from the bottom.
  const { direction, flexDirection } = getComputedStyle(isPage ? (document.body ?? pane) : pane);
  const start = {
    x: direction === 'rtl' && width > frame.width && isPage ? -spare.across : 0,
    y: !isPage && flexDirection === 'column-reverse' ? -spare.down : 0,
  };
  const [left, top] = [isPage ? pane.scrollLeft - start.x : 0, pane.scrollTop - start.y].map((offset) =>
    Math.max(0, Math.round(offset)),
  );
  return {
    frame,
    start,
    left,
    top,
    width,
    height: y + frame.height + spare.down,
    viewport: [innerWidth, innerHeight],
    isPage,
  };
}

/** @type {(left: number, top: number) => void} */
function scrollSurvey(left, top) {
  const { start } = surveyed();
  survey.pane?.scrollTo({ left: start.x + left, top: start.y + top, behavior: 'instant' });
}

/** @param {DOMRect} box */
const isOnScreen = (box) => box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;

/**
 * Lets this screen's pictures load and shows what is pinned to the window only once: on the first screen or the last.
 */
async function dressScreen() {
  const images = /** @type {HTMLImageElement[]} */ (queryAll('img')).filter((image) => !image.complete);
  const loading = images.filter((image) => image.checkVisibility() && isOnScreen(image.getBoundingClientRect()));
  if (loading.length) {
    await Promise.race([
      Promise.allSettled(loading.map((image) => image.decode())),
      new Promise((resolve) => setTimeout(resolve, PICTURE_PATIENCE)),
    ]);
  }
  const { frame, left, top, height } = surveyed();
  const around = new Set(lineage(survey.pane));
  const pinned = queryAll('*').filter(
    (element) => !around.has(element) && /fixed|sticky/.test(getComputedStyle(element).position),
  );
  for (const element of pinned) {
    const { position, zIndex } = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const isBackdrop = Number(zIndex) < 0;
    const belongsHere =
      left === 0 && (box.top > innerHeight / 2 ? frame.y + frame.height + top >= height - 1 : top === 0);
    if (position === 'sticky')
      restyle(element, { position: 'relative', top: 'auto', bottom: 'auto', left: 'auto', right: 'auto' });
    else if (!belongsHere && !isBackdrop) conceal(element);
    else unpinned.get(element)?.();
  }
  return surveyed();
}

/** For each pinned element that is out of sight, how to bring it back. @type {WeakMap<Element, () => void>} */
const unpinned = new WeakMap();

/** @param {Element} element */
function conceal(element) {
  if (unpinned.has(element)) return;
  // An animation leaves the style attribute alone, and no transition delays it.
  const effect = element.animate({ opacity: [0, 0] }, { duration: 0, fill: 'forwards' });
  const reveal = () => {
    effect.cancel();
    unpinned.delete(element);
  };
  unpinned.set(element, reveal);
  survey.undo.push(reveal);
}

/** The words, pictures and frames in the window now. A word's place is its middle. */
function screenContent() {
  /** @type {{ text: string, x: number, y: number, passage: number }[]} */
  const words = [];
  /** @type {DOMRect[]} */
  const figures = [];
  /** @type {[string, DOMRect][]} */
  const frames = [];
  const [range, backdrops] = [new Range(), new Map()];
  let passage = 0;
  /** @type {(text: string, box: DOMRect, clip: DOMRect) => void} */
  const add = (text, box, clip) => {
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    if (box.width && x >= clip.left && x < clip.right && y >= clip.top && y < clip.bottom)
      words.push({ text, x, y, passage });
  };
  const space = () => {
    const last = words.at(-1);
    if (last && !last.text.endsWith(' ')) last.text += ' ';
  };
  /** @type {(node: Text, clip: DOMRect) => void} */
  const readText = (node, clip) => {
    range.selectNodeContents(node);
    if (!isOnScreen(range.getBoundingClientRect())) return space();
    for (const { 0: piece, index } of node.data.matchAll(/\s+|\S{1,40}/gu)) {
      if (!piece.trim()) {
        space();
        continue;
      }
      range.setStart(node, index);
      range.setEnd(node, index + piece.length);
      add(tidy(piece), range.getBoundingClientRect(), clip);
    }
  };
  /** @type {(element: Element, clip: DOMRect, depth: number) => void} */
  const visit = (element, clip, depth) => {
    const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
    const spills =
      !box.height || element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
    if (depth > 500 || style.display === 'none' || !(isOnScreen(box) || spills) || isConcealed(element, style)) return;
    if (style.display !== 'contents' && !element.checkVisibility()) return;
    const isBlock = element.localName === 'br' || !/^(inline|contents|table-cell)/.test(style.display);
    if (isBlock) passage++;
    else if (style.display === 'table-cell') space();
    const frame = hints.frames.get(element);
    const isPicture = /^(img|svg|canvas|video)$/.test(element.localName);
    if (style.visibility === 'visible' && isOnScreen(box)) {
      if (frame)
        frames.push([frame, new DOMRect(box.x + element.clientLeft, box.y + element.clientTop, box.width, box.height)]);
      if (isPicture || (!ROOT_TAGS.has(element.localName) && style.backgroundImage.includes('url('))) figures.push(box);
      const label = isPicture && tidy(element.getAttribute('alt') ?? element.getAttribute('aria-label'));
      if (label) add(` ${label} `, box, clip);
    }
    const clips = style.overflow !== 'visible' && isBlock && !ROOT_TAGS.has(element.localName);
    const [left, top] = [Math.max(clip.left, box.left), Math.max(clip.top, box.top)];
    const inner = clips
      ? new DOMRect(
          left,
          top,
          Math.max(0, Math.min(clip.right, box.right) - left),
          Math.max(0, Math.min(clip.bottom, box.bottom) - top),
        )
      : clip;
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, inner, depth + 1);
      else if (child instanceof Text && !isFolded && showsText(element, style, backdrops)) readText(child, inner);
    }
    if (isBlock) passage++;
  };
  visit(document.documentElement, new DOMRect(0, 0, innerWidth, innerHeight), 0);
  return { words, figures, frames };
}
