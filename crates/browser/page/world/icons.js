// Names for controls that show no text.

import { classOf } from './roles.js';
import { cleanText, wordSet } from './text.js';
import { visibleText } from './visibility.js';

const ICON_STOP_WORDS = wordSet(
  'fa fas far fab fal bi mdi ui icon icons ico glyphicon material symbols outlined lucide feather svg img image btn ' +
    'button js solid regular sm md lg xl xs fw inline flex block relative absolute cursor pointer items center justify ' +
    'selected active',
);

/** The meaningful words of a class list or a file name. @param {string} source */
function meaningfulWords(source) {
  const split = source
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/);
  return [...new Set(split.filter((word) => /^[a-z]{2,}$/.test(word) && !ICON_STOP_WORDS.has(word)))]
    .slice(0, 3)
    .join(' ');
}

/** @param {string | null | undefined} address */
const fileWords = (address) =>
  !address || address.includes('data:')
    ? ''
    : meaningfulWords(/([\w-]+)(\.\w+)?(\?.*)?("\))?$/.exec(address)?.[1] ?? '');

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
  const high = Math.max(red, green, blue);
  const low = Math.min(red, green, blue);
  const angle = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  const hue = high - low < 24 ? 'grey' : HUES.find(([, end]) => (angle + 360) % 360 < end)?.[0];
  if (high + low > 350) return `light ${hue}`;
  return high + low < 150 ? `dark ${hue}` : `${hue}`;
}

/**
 * A name for a control that shows no words: from a title, a class, a file name or a colour.
 * @param {Element} element
 */
export function iconName(element) {
  const candidates = [element, ...[...element.querySelectorAll('*')].slice(0, 6)];
  /** @param {(each: Element) => string | null | undefined} read */
  const first = (read) => candidates.map(read).find(Boolean) ?? '';
  const attribute = (/** @type {string[]} */ ...names) =>
    first((each) => names.map((name) => cleanText(each.getAttribute(name))).find(Boolean));
  const iconClasses = (/** @type {Element} */ each) =>
    classOf(each).match(/\S*(icon|\b(fa|bi|mdi|lucide)-)\S*/gi) ?? [];
  const picture = (/** @type {Element} */ each) => {
    const { backgroundImage, content } = getComputedStyle(each);
    const styled = [content, backgroundImage].find((value) => value.startsWith('url('));
    return fileWords(each.matches('img, use') ? (each.getAttribute('src') ?? each.getAttribute('href')) : styled);
  };
  if (element instanceof SVGGeometryElement) {
    return cleanText(element.textContent) || `${colorName(element)} ${element.localName}`;
  }
  const own = meaningfulWords(classOf(element)) || meaningfulWords(element.getAttribute('id') ?? '');
  const swatch = !element.firstElementChild && !element.matches('a, button') ? colorName(element) : '';
  return (
    attribute('aria-label', 'title', 'alt', 'data-tooltip') ||
    visibleText(element) ||
    first((each) => meaningfulWords(each.getAttribute('data-icon') ?? iconClasses(each).join(' '))) ||
    first(picture) ||
    cleanText(`${swatch} ${own}`) ||
    first((each) => meaningfulWords(classOf(each))) ||
    fileWords(element.getAttribute('href'))
  );
}
