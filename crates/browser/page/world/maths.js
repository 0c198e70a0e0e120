// Mathematics as TeX, and the marks that keep the meaning of raised and lowered text.

import { cleanText } from './text.js';

/** What MathML, KaTeX, MathJax and MediaWiki put around the several forms of one formula. */
const FORMULA = 'math, mjx-container, .katex, .mwe-math-element, [id^=MathJax-Element-][id$=-Frame]';
const DISPLAYED = '[display=block], [display=true], .katex-display, [class*=MathJax_][class$=Display], .MJXc-display';
/** Raised text that reads the same on the line: an ordinal's ending, a sign such as ®, or a mark in brackets. */
const SAME_ON_THE_LINE = /^(st|nd|rd|th|[^\p{L}\p{N}+−-]*|\[.*\])$/u;
/** Deeper MathML is given as its text. */
const MAX_DEPTH = 50;

/**
 * The formula that an element shows, as TeX between dollar signs. Empty for any other element.
 * @param {Element} element
 */
export function formulaOf(element) {
  if (!element.matches(FORMULA)) return '';
  const math = element.localName === 'math' ? element : element.querySelector('math');
  const script = element.id.endsWith('-Frame') ? document.getElementById(element.id.replace(/-Frame$/, '')) : null;
  const source =
    (script?.matches('[type^="math/tex"]') && script.textContent) ||
    element.querySelector('annotation[encoding="application/x-tex" i]')?.textContent ||
    math?.getAttribute('alttext') ||
    element.querySelector('[data-latex]')?.getAttribute('data-latex') ||
    (math && texOf(math, 0));
  const tex = cleanText(source);
  const sign = (math ?? element).closest(DISPLAYED) ? '$$' : '$';
  return tex && sign + tex + sign;
}

/** Presentation MathML as TeX. @type {(element: Element, depth: number) => string} */
function texOf(element, depth) {
  const text = cleanText(element.textContent);
  if (depth > MAX_DEPTH) return text;
  const parts = [...element.children].map((child) => texOf(child, depth + 1));
  const [first = '', second = '', third = ''] = parts;
  const base = [...first].length > 1 && element.firstElementChild?.firstElementChild ? `{${first}}` : first;
  switch (element.localName) {
    case 'mi':
    case 'mn':
    case 'mo':
      return text.replace(/[\u2061-\u2064]/g, ' ').replace(/[{}%#&$_]/g, '\\$&');
    case 'mtext':
    case 'ms':
      return text && `\\text{${text}}`;
    case 'mfrac':
      return parseFloat(element.getAttribute('linethickness') ?? '') === 0
        ? `{${first} \\atop ${second}}`
        : `\\frac{${first}}{${second}}`;
    case 'msqrt':
      return `\\sqrt{${parts.join('')}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'msup':
      return `${base}^{${second}}`;
    case 'msub':
      return `${base}_{${second}}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_{${second}}^{${third}}`;
    case 'mover':
      return `\\overset{${second}}{${first}}`;
    case 'munder':
      return `\\underset{${second}}{${first}}`;
    case 'mfenced':
      return `${element.getAttribute('open') ?? '('}${parts.join(',')}${element.getAttribute('close') ?? ')'}`;
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    case 'semantics':
      return first;
    case 'mphantom':
      return '';
    default:
      return parts.length ? parts.join('') : text;
  }
}

/**
 * What to write around raised or lowered text: `10^4`, `x_i`, and with braces where its end would be unclear, `H_{2}O`.
 * @param {Element} element
 * @returns {string[] | null}
 */
export function scriptMarkers(element) {
  const sign = { sup: '^', sub: '_' }[element.localName];
  if (!sign || element.querySelector('a')) return null;
  const text = cleanText(element.textContent);
  if (SAME_ON_THE_LINE.test(text)) return null;
  const runsOn = /^[\p{L}\p{N}]/u.test(element.nextSibling?.textContent ?? '');
  return runsOn || !/^[+−-]?[\p{L}\p{N}]*$/u.test(text) ? [`${sign}{`, '}'] : [sign, ''];
}
