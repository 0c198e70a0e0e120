/**
 * The elements that a Playwright selector matches, through open shadow roots. It knows CSS with `:has-text()`,
 * `:text()`, `:text-is()` and `:visible`; `text=`, `xpath=`, `id=`, `data-testid=`, `nth=` and `visible=`; and chains
 * joined by `>>`. Anything else throws.
 * @param {string} selector
 * @returns {Element[]}
 */
(selector) => {
  /** @typedef {Document | Element} Scope */
  const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
  const OWN_PSEUDO = new RegExp(String.raw`:(has-text|text-is|text)\(\s*(${QUOTED})\s*\)|:visible\b`, 'g');

  /**
   * Splits at separators that are outside quotes and brackets.
   * @type {(text: string, separator: RegExp) => string[]}
   */
  const split = (text, separator) => {
    const parts = [''];
    let depth = 0;
    for (const [token] of text.matchAll(new RegExp(String.raw`\\.|${QUOTED}|${separator.source}|[^]`, 'g'))) {
      depth += Number(token === '(' || token === '[') - Number(token === ')' || token === ']');
      if (depth <= 0 && new RegExp(`^(?:${separator.source})$`).test(token)) parts.push(token, '');
      else parts[parts.length - 1] += token;
    }
    return parts;
  };
  /** @type {(text: string, separator: RegExp) => string[]} */
  const pieces = (text, separator) => split(text, separator).flatMap((part, at) => (at % 2 ? [] : [part.trim()]));
  /** @type {(text: string) => string} */
  const unquote = (text) => (/^(["']).*\1$/s.test(text) ? text.slice(1, -1).replace(/\\(.)/g, '$1') : text);
  /** @type {(text: string) => string} */
  const tidy = (text) => text.replace(/\s+/g, ' ').trim();

  /** @type {(scope: Scope | ShadowRoot) => Element[]} */
  const descendants = (scope) => {
    const shadow = scope instanceof Element && scope.shadowRoot ? descendants(scope.shadowRoot) : [];
    const light = [...scope.querySelectorAll('*')];
    return shadow.concat(light.flatMap((it) => (it.shadowRoot ? [it, ...descendants(it.shadowRoot)] : [it])));
  };
  /** @type {(element: Element) => Element | null} */
  const parent = (element) =>
    element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement;
  /** @type {(element: Element) => boolean} */
  const isVisible = (element) => {
    const box = element.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && getComputedStyle(element).visibility === 'visible';
  };

  /** @type {Map<Node, string>} */
  const texts = new Map();
  /** @type {(node: Node) => string} */
  const textOf = (node) => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node.matches('head, head *, script, style, noscript')) return '';
    if (node instanceof HTMLInputElement && /^(button|submit)$/.test(node.type)) return node.value;
    const text = texts.get(node) ?? [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(textOf).join('');
    texts.set(node, text);
    return text;
  };
  /** @type {(wanted: string) => (element: Element) => boolean} */
  const contains = (wanted) => (element) => tidy(textOf(element)).toLowerCase().includes(tidy(wanted).toLowerCase());
  /** @type {(wanted: string) => (element: Element) => boolean} */
  const equals = (wanted) => (element) =>
    [element, ...element.childNodes].some((it) => tidy(textOf(it)) === tidy(wanted));
  /** @type {(test: (element: Element) => boolean) => (element: Element) => boolean} */
  const innermost = (test) => (element) =>
    test(element) && ![...element.children, ...(element.shadowRoot?.children ?? [])].some(test);

  /** A compound selector, such as `a.big:has-text("Go")`. @type {(source: string) => (element: Element) => boolean} */
  const compound = (source) => {
    /** @type {((element: Element) => boolean)[]} */
    const tests = [];
    const plain = source.replace(OWN_PSEUDO, (whole, name, quoted, at) => {
      if (split(`${source.slice(0, at)}\0`, /\0/).length === 1) return whole;
      const test = name ? (name === 'text-is' ? equals : contains)(unquote(quoted)) : isVisible;
      tests.push(name && name !== 'has-text' ? innermost(test) : test);
      return '';
    });
    document.documentElement.matches(plain || '*');
    return (element) => element.matches(plain || '*') && tests.every((test) => test(element));
  };
  /** Compounds and combinators, matched from the right. @type {(source: string) => (element: Element) => boolean} */
  const complex = (source) => {
    const parts = split(source, /\s*[>+~]\s*|\s+/);
    const tests = parts.map((part, at) => (at % 2 ? null : compound(part)));
    /** @type {(element: Element, at: number) => boolean} */
    const matches = (element, at) => {
      if (!tests[at]?.(element)) return false;
      if (at === 0) return true;
      const combinator = parts[at - 1]?.trim();
      /** @type {(from: Element) => Element | null} */
      const step = (from) => (combinator === '+' || combinator === '~' ? from.previousElementSibling : parent(from));
      for (let next = step(element); next; next = step(next)) {
        if (matches(next, at - 2)) return true;
        if (combinator === '>' || combinator === '+') break;
      }
      return false;
    };
    return (element) => matches(element, parts.length - 1);
  };

  /** @type {(scope: Scope, engine: string, body: string) => Element[]} */
  const query = (scope, engine, body) => {
    if (engine === 'css') {
      const tests = pieces(body, /,/).map(complex);
      return descendants(scope).filter((element) => tests.some((test) => test(element)));
    }
    if (engine === 'text') {
      const [, pattern, flags] = /^\/(.+)\/([a-z]*)$/s.exec(body) ?? [];
      /** @type {(element: Element) => boolean} */
      const byPattern = (element) => new RegExp(pattern ?? '', flags).test(textOf(element));
      const test = pattern ? byPattern : (unquote(body) === body ? contains : equals)(unquote(body));
      return [...(scope instanceof Element ? [scope] : []), ...descendants(scope)].filter(innermost(test));
    }
    if (engine === 'xpath') {
      const path = scope instanceof Element && body.startsWith('/') ? `.${body}` : body;
      const found = document.evaluate(path, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
      return nodes.filter((node) => node instanceof Element);
    }
    if (/^(id|data-test(-?id)?)$/.test(engine)) {
      return descendants(scope).filter((element) => element.getAttribute(engine) === unquote(body));
    }
    throw new Error(`the selector engine ${engine}= is not supported; use CSS, text= or xpath=`);
  };

  /** @type {Scope[]} */
  let found = [document];
  for (const part of pieces(selector, />>/)) {
    if (!part) throw new Error('the selector is empty');
    const implied = /^(\(*\/\/|\.\.)/.test(part) ? 'xpath' : unquote(part) === part ? 'css' : 'text';
    const [, engine = implied, body = part] = /^([\w:-]+)\s*=\s*(.*)$/s.exec(part) ?? [];
    if (engine === 'nth') found = found.slice(Number(body)).slice(0, 1);
    else if (engine === 'visible')
      found = found.filter((it) => it instanceof Element && isVisible(it) === (body === 'true'));
    else found = [...new Set(found.flatMap((scope) => query(scope, engine, body)))];
  }
  return found.filter((it) => it instanceof Element);
};
