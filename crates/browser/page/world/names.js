// What a person would call an element.

const MOST_NAME = 120;

/** @param {Element} element @returns {HTMLLabelElement[]} */
function labelsOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (!field.matches('input, select, textarea, button')) return [];
  // `labels` searches the whole document for each field, so the walk of a long form passes an index instead.
  if (!labelIndex) return [...(field.labels ?? [])];
  const root = /** @type {ParentNode} */ (element.getRootNode());
  let index = labelIndex.get(root);
  if (!index) labelIndex.set(root, (index = Map.groupBy(root.querySelectorAll('label'), (label) => label.control)));
  return index.get(field) ?? [];
}
/** @type {Map<ParentNode, Map<HTMLElement | null, HTMLLabelElement[]>> | null} */
let labelIndex = null;

/** The hidden `<select>` that a scripted drop-down stands in for. @param {Element} element */
function selectBehind(element) {
  for (const ancestor of lineage(element).slice(0, 4)) {
    const before = ancestor.previousElementSibling;
    if (before instanceof HTMLSelectElement && !isShown(before)) return before;
  }
  return null;
}

/** The name that the page's author gave, if any. @type {(element: Element, role: string) => string} */
function givenName(element, role) {
  const behind = role === 'combobox' && selectBehind(element);
  const inherited = behind && givenName(behind, 'textbox');
  if (inherited) return inherited;
  const root = /** @type {Document} */ (element.getRootNode());
  const sources =
    element
      .getAttribute('aria-labelledby')
      ?.split(/\s+/)
      .map((id) => root.getElementById(id)) ?? [];
  // A drop-down that lists its own content as a label would get a new name with each choice.
  const outside = sources.filter((source) => source && !(FIELD_ROLES.has(role) && element.contains(source)));
  const editorInput = role === 'textbox' && element.matches(CODE_EDITOR) && element.querySelector('[aria-label]');
  const name =
    tidy(outside.map((source) => source && (source.getAttribute('aria-label') || drawnText(source))).join(' ')) ||
    tidy((editorInput || element).getAttribute('aria-label')) ||
    tidy(labelsOf(element).map(drawnText).join(' '));
  return FIELD_ROLES.has(role) ? name.replace(/\s*:$/, '') : name;
}

/** A name for a field that has no label. @param {Element} element */
function fieldHint(element) {
  if (element instanceof HTMLInputElement && INPUT_ROLES[element.type] === 'button' && element.type !== 'file') {
    return tidy(element.alt || element.value) || { submit: 'Submit', reset: 'Reset' }[element.type] || '';
  }
  const hint = ['placeholder', 'aria-placeholder', 'data-placeholder', 'title'].map((name) =>
    element.getAttribute(name),
  );
  return tidy(hint.find(Boolean)) || (element.matches(CODE_EDITOR) ? 'Code editor' : '');
}

const ICON_NOISE = words(
  'fa fas far fab fal bi mdi ui icon icons ico glyphicon material symbols outlined lucide feather svg img image btn ' +
    'button js solid regular sm md lg xl xs fw inline flex block relative absolute cursor pointer items center justify ' +
    'selected active',
);

/** The telling words of a class list or a file name. @param {string} source */
function tellingWords(source) {
  const split = source
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/);
  return [...new Set(split.filter((word) => /^[a-z]{2,}$/.test(word) && !ICON_NOISE.has(word)))].slice(0, 3).join(' ');
}

/** @param {string | null | undefined} address */
const fileWords = (address) =>
  !address || address.includes('data:') ? '' : tellingWords(/([\w-]+)(\.\w+)?(\?.*)?("\))?$/.exec(address)?.[1] ?? '');

/** @type {[string, number, number, number][]} */
// prettier-ignore
const COLORS = [
  ['black', 0, 0, 0], ['white', 255, 255, 255], ['grey', 128, 128, 128], ['red', 255, 0, 0], ['lime', 0, 255, 0],
  ['green', 0, 128, 0], ['blue', 0, 0, 255], ['yellow', 255, 255, 0], ['cyan', 0, 255, 255], ['magenta', 255, 0, 255],
  ['orange', 255, 165, 0], ['purple', 128, 0, 128], ['pink', 255, 192, 203], ['brown', 150, 60, 35],
  ['olive', 128, 128, 0], ['navy', 0, 0, 128], ['teal', 0, 128, 128], ['silver', 200, 200, 200],
];

/** Each hue, and the angle at which it ends. @type {[string, number][]} */
// prettier-ignore
const HUES = [
  ['red', 18], ['orange', 45], ['yellow', 70], ['green', 165],
  ['cyan', 195], ['blue', 260], ['purple', 300], ['pink', 340], ['red', 360],
];

/** A plain name for the colour of a swatch or a shape. @param {Element} element */
function colorName(element) {
  const style = getComputedStyle(element);
  const match = /^rgb\((\d+), (\d+), (\d+)\)/.exec(element instanceof SVGElement ? style.fill : style.backgroundColor);
  if (!match) return '';
  const distance = (/** @type {(typeof COLORS)[0]} */ [, ...rgb]) =>
    Math.hypot(...rgb.map((n, i) => n - +match[i + 1]));
  const nearest = COLORS.reduce((best, color) => (distance(color) < distance(best) ? color : best));
  if (distance(nearest) < 20) return nearest[0];
  const [red, green, blue] = match.slice(1).map(Number);
  const [high, low] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const angle = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  const hue = high - low < 24 ? 'grey' : HUES.find(([, end]) => (angle + 360) % 360 < end)?.[0];
  return `${high + low > 350 ? 'light ' : high + low < 150 ? 'dark ' : ''}${hue}`;
}

/**
 * A name for a control that shows no words: from a title, a class, a file name or a colour.
 * @param {Element} element
 */
function iconName(element) {
  const family = [element, ...[...element.querySelectorAll('*')].slice(0, 6)];
  /** @param {(each: Element) => string | null | undefined} read */
  const first = (read) => family.map(read).find(Boolean) ?? '';
  const attribute = (/** @type {string[]} */ ...names) =>
    first((each) => names.map((name) => tidy(each.getAttribute(name))).find(Boolean));
  const iconClasses = (/** @type {Element} */ each) =>
    classOf(each).match(/\S*(icon|\b(fa|bi|mdi|lucide)-)\S*/gi) ?? [];
  const picture = (/** @type {Element} */ each) => {
    const { backgroundImage, content } = getComputedStyle(each);
    const styled = [content, backgroundImage].find((value) => value.startsWith('url('));
    return fileWords(each.matches('img, use') ? (each.getAttribute('src') ?? each.getAttribute('href')) : styled);
  };
  if (element instanceof SVGGeometryElement)
    return tidy(element.textContent) || `${colorName(element)} ${element.localName}`;
  const own = tellingWords(classOf(element)) || tellingWords(element.getAttribute('id') ?? '');
  const swatch = !element.firstElementChild && !element.matches('a, button') ? colorName(element) : '';
  return (
    attribute('aria-label', 'title', 'alt', 'data-tooltip') ||
    drawnText(element) ||
    first((each) => tellingWords(each.getAttribute('data-icon') ?? iconClasses(each).join(' '))) ||
    first(picture) ||
    tidy(`${swatch} ${own}`) ||
    first((each) => tellingWords(classOf(each))) ||
    fileWords(element.getAttribute('href'))
  );
}

/** An element in a few words, for messages. @param {Element} element */
function describe(element) {
  const role = roleOf(element);
  const id = element.getAttribute('id');
  const tag =
    element.localName + (id ? `#${id}` : classOf(element).trim() ? `.${classOf(element).trim().split(/\s/)[0]}` : '');
  const name = givenName(element, role) || (FIELD_ROLES.has(role) ? fieldHint(element) : drawnText(element));
  return { node: numberOf(element), role: role || clip(tidy(tag), 40), name: clip(name, 60) };
}
