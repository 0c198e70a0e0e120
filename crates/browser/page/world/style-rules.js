// What the page's style sheets can do to the view: add words, and restyle elements that have not changed themselves.

/** @typedef {{selector: () => string, style: CSSStyleDeclaration}} StyleRule Writing a selector out is slow. */

/** A selector whose matches depend on siblings, descendants or a state such as hover. */
const DEPENDS_ON_OTHERS = /[+~](?!=)|(?<![:\\]):(?!:|not\(|is\(|where\(|root\b)/;
/** The properties that decide what is in the view, and in which order. */
const SHAPES_VIEW =
  /^(display|visibility|opacity|position|content|order|flex-direction|overflow|clip|transform$|translate|scale|(max-|min-)?(width|height)|top|right|bottom|left|inset|font-size|text-indent|text-decoration-line|white-space|grid-template|cursor)/;
/** Text can also be hidden by its colour, and anything by a variable. Those count where a state sets them. */
const MAY_SHAPE_VIEW = /^(color$|--)/;
const STATE = /:(checked|hover|focus|has|target|open)/;
const PSEUDO_ELEMENT = /::(before|after)/g;
/** A class, a string, an escape, or a mark that nests or separates selectors. */
const SELECTOR_TOKEN = /\.(?:\\[\da-f]+ ?|\\.|[-\w\P{ASCII}])+|"(?:\\.|[^"])*"|\\.|[(),[\]]/gu;
const MAX_SELECTORS_WITH_TEXT = 200;

/** Copies of the sheets of other sites, which a script may not read. @type {Map<string, CSSStyleSheet | null>} */
const copies = new Map();

/** Null stands for a sheet whose text cannot be had. @type {(url: string, text: string | null) => void} */
export function addStyleSheet(url, text) {
  const copy = text === null ? null : new CSSStyleSheet();
  copy?.replaceSync(text ?? '');
  copies.set(url, copy);
  current.dependent = undefined;
}

/** @param {CSSStyleSheet} sheet */
function readableRules(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

/** The rules of some sheets, with nested ones written out. */
class RuleList {
  /** @type {StyleRule[]} */
  rules = [];
  /** The addresses of the sheets that could not be read. @type {string[]} */
  unread = [];
  hasContainerQueries = false;

  /** @param {CSSStyleSheet[]} sheets @param {typeof copies} [standIns] */
  constructor(sheets, standIns) {
    this.standIns = standIns;
    for (const sheet of sheets) this.addSheet(sheet);
  }

  /** @param {CSSStyleSheet} sheet */
  addSheet(sheet) {
    const rules = readableRules(sheet) ?? this.standIns?.get(sheet.href ?? '')?.cssRules;
    if (rules) this.addRules(rules, null);
    else this.unread.push(sheet.href ?? '');
  }

  /** @type {(rules: CSSRuleList, outer: StyleRule['selector'] | null) => void} */
  addRules(rules, outer) {
    for (const rule of rules) {
      const selector = rule instanceof CSSStyleRule ? () => resolveNesting(rule.selectorText, outer?.()) : outer;
      if (selector && 'style' in rule) this.rules.push({ selector, style: /** @type {CSSStyleRule} */ (rule).style });
      if ('styleSheet' in rule && rule.styleSheet) this.addSheet(/** @type {CSSStyleSheet} */ (rule.styleSheet));
      if ('containerQuery' in rule) this.hasContainerQueries = true;
      if ('cssRules' in rule) this.addRules(/** @type {CSSRuleList} */ (rule.cssRules), selector);
    }
  }
}

/** @type {(selector: string, outer?: string) => string} */
function resolveNesting(selector, outer) {
  if (!outer) return selector;
  return selector.replaceAll('&', (_, at) => (at === 0 && !outer.includes(',') ? outer : `:is(${outer})`));
}

/** The sheets that the document uses, and what has been found out about them. */
class Styles {
  /** @type {string | undefined} */
  withText;
  /** @type {{selectors: Map<string, string[][]>, unread: string[], hasContainerQueries: boolean} | undefined} */
  dependent;

  constructor() {
    this.sheets = [...document.styleSheets, ...(document.adoptedStyleSheets ?? [])].filter((sheet) => !sheet.disabled);
    this.counts = this.sheets.map((sheet) => readableRules(sheet)?.length);
  }

  /** @param {Styles} other */
  isSameAs({ sheets, counts }) {
    const isSameSheet = (/** @type {CSSStyleSheet} */ sheet, /** @type {number} */ at) =>
      sheet === this.sheets[at] && counts[at] === this.counts[at];
    return sheets.length === this.sheets.length && sheets.every(isSameSheet);
  }

  /** A selector for the elements to which a rule adds words. Asking every element for its pseudo-elements is slow. */
  selectorWithText() {
    if (this.withText === undefined) {
      const addsWords = (/** @type {StyleRule} */ { style }) =>
        /^attr|"[^"]*[\p{L}\p{Sc}]/u.test(style.content ?? '') && !style.content.startsWith('url');
      const rules = new RuleList(this.sheets).rules.filter(addsWords).slice(0, MAX_SELECTORS_WITH_TEXT);
      const selectors = rules.map(({ selector }) => selector().replace(PSEUDO_ELEMENT, ''));
      this.withText = selectors.length ? `:is(${selectors})` : '';
    }
    return this.withText;
  }

  /**
   * The selectors by which an element can be shown, hidden or reshaped with no change to it or its ancestors, each with
   * the classes that it needs. The list is whole only if no sheet is `unread`.
   */
  dependentSelectors() {
    if (!this.dependent) {
      const { rules, unread, hasContainerQueries } = new RuleList(this.sheets, copies);
      this.dependent = { selectors: new Map(), unread, hasContainerQueries };
      for (const { selector: write, style } of rules) {
        const selector = write();
        const counts = (/** @type {string} */ name) =>
          SHAPES_VIEW.test(name) || (MAY_SHAPE_VIEW.test(name) && STATE.test(selector));
        if (!DEPENDS_ON_OTHERS.test(selector) || ![...style].some(counts)) continue;
        this.dependent.selectors.set(`:is(${selector.replace(PSEUDO_ELEMENT, '')})`, neededClasses(selector));
      }
    }
    return this.dependent;
  }
}

/** For each selector of a list, the classes that a page must have for it to match. @param {string} list */
function neededClasses(list) {
  /** @type {string[][]} */
  const selectors = [[]];
  let depth = 0;
  for (const [token] of list.matchAll(SELECTOR_TOKEN)) {
    if (token === '(' || token === '[') depth++;
    else if (token === ')' || token === ']') depth--;
    else if (depth === 0 && token === ',') selectors.push([]);
    else if (depth === 0 && token.startsWith('.')) selectors[selectors.length - 1].push(token.slice(1));
  }
  return selectors;
}

let current = new Styles();

/** The same object for as long as no sheet or rule comes or goes. */
export function currentStyles() {
  const now = new Styles();
  if (!now.isSameAs(current)) current = now;
  return current;
}

/** The sheets of other sites whose text has not been asked for yet. */
export const missingStyleSheets = () => current.dependent?.unread.filter((url) => !copies.has(url)) ?? [];
