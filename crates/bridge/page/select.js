/**
 * The elements that a Playwright selector matches, through open shadow roots. It knows CSS with `:has-text()`,
 * `:text()`, `:text-is()` and `:visible`; `text=`, `role=`, `xpath=`, `id=`, `data-testid=`, `internal:label=`,
 * `nth=` and `visible=`; and chains joined by `>>`. Anything else throws.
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
  const splitAndTrim = (text, separator) => split(text, separator).flatMap((part, at) => (at % 2 ? [] : [part.trim()]));
  /** @type {(text: string) => string} */
  const unquote = (text) => (/^(["']).*\1$/s.test(text) ? text.slice(1, -1).replace(/\\(.)/g, '$1') : text);
  /** @type {(text: string) => string} */
  const normalizeSpace = (text) => text.replace(/\s+/g, ' ').trim();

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
  const contains = (wanted) => (element) =>
    normalizeSpace(textOf(element)).toLowerCase().includes(normalizeSpace(wanted).toLowerCase());
  /** @type {(wanted: string) => (element: Element) => boolean} */
  const equals = (wanted) => (element) =>
    [element, ...element.childNodes].some((it) => normalizeSpace(textOf(it)) === normalizeSpace(wanted));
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

  /** The roles that HTML gives by itself. @type {Record<string, string>} */
  const IMPLIED_ROLES = {
    button: 'button, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])',
    checkbox: 'input[type=checkbox]',
    radio: 'input[type=radio]',
    slider: 'input[type=range]',
    spinbutton: 'input[type=number]',
    listbox: 'select[multiple], select[size]:not([size="1"])',
    combobox: 'select, input[list]',
    searchbox: 'input[type=search]',
    textbox: 'textarea, input:not([type=hidden])',
    link: 'a[href], area[href]',
    heading: 'h1, h2, h3, h4, h5, h6',
    img: 'img:not([alt=""])',
    list: 'ul, ol, menu',
    listitem: 'li',
    row: 'tr',
    cell: 'td',
    columnheader: 'th',
    navigation: 'nav',
    complementary: 'aside',
    banner: 'header:not(:is(article, aside, main, nav, section) *)',
    contentinfo: 'footer:not(:is(article, aside, main, nav, section) *)',
    region: 'section:is([aria-label], [aria-labelledby])',
    group: 'fieldset, details',
    paragraph: 'p',
    progressbar: 'progress',
    status: 'output',
    ...Object.fromEntries(['article', 'dialog', 'form', 'main', 'option', 'table'].map((tag) => [tag, tag])),
  };
  const NAMED_BY_CONTENT =
    /^(button|cell|checkbox|columnheader|heading|link|menuitem\w*|option|radio|row|switch|tab|treeitem)$/;

  /** @type {(element: Element) => string} */
  const roleOf = (element) =>
    element.getAttribute('role')?.trim().split(/\s+/)[0] ||
    (Object.entries(IMPLIED_ROLES).find(([, css]) => element.matches(css))?.[0] ?? '');
  /** The text that a node adds to an accessible name. @type {(node: Node) => string} */
  const textAlternative = (node) => {
    if (!(node instanceof Element)) return textOf(node);
    const { display } = getComputedStyle(node);
    if (display === 'none' || node.matches('[aria-hidden=true], select, textarea')) return '';
    const text = node.getAttribute('aria-label') || node.getAttribute('alt') || contentText(node);
    return display === 'inline' ? text : ` ${text} `;
  };
  /** @type {(element: Element) => string} */
  const contentText = (element) =>
    element instanceof HTMLSlotElement
      ? element.assignedNodes({ flatten: true }).map(textAlternative).join('')
      : [...(element.shadowRoot ?? element).childNodes].map(textAlternative).join('');
  /** What labels an element, in the order in which it counts for its name. @type {(element: Element) => string[]} */
  const labelTexts = (element) => {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
    const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
    return [
      ids
        .flatMap((id) => root.getElementById(id) ?? [])
        .map(contentText)
        .join(' '),
      element.getAttribute('aria-label') ?? '',
      [...labels].map(contentText).join(' '),
    ].map(normalizeSpace);
  };
  /** `"Email"` is the whole text, `"email"i` a part of it in any case. @type {(source: string) => (element: Element) => boolean} */
  const label = (source) => {
    const [, pattern, flags] = /^\/(.+)\/([a-z]*)$/s.exec(source) ?? [];
    const [, quoted = source, flag] = new RegExp(String.raw`^(${QUOTED})([is])?$`).exec(source) ?? [];
    const wanted = normalizeSpace(unquote(quoted));
    /** @type {(text: string) => boolean} */
    const matches = (text) => {
      if (pattern) return new RegExp(pattern, flags).test(text);
      return flag === 'i' ? text.toLowerCase().includes(wanted.toLowerCase()) : text === wanted;
    };
    return (element) => labelTexts(element).filter(Boolean).some(matches);
  };
  /** @type {(element: Element) => string} */
  const nameOf = (element) => {
    const candidates = [
      ...labelTexts(element),
      element.getAttribute('alt'),
      element.matches('input') ? textOf(element) : NAMED_BY_CONTENT.test(roleOf(element)) ? contentText(element) : '',
      element.matches('input[type=submit]') ? 'Submit' : '',
      element.getAttribute('title'),
      element.getAttribute('placeholder'),
    ];
    return candidates.map((text) => normalizeSpace(text ?? '')).find(Boolean) ?? '';
  };
  /** One `[name="Save" i]`, `[level=2]` or `[checked]`. @type {(key: string, value: string) => (element: Element) => boolean} */
  const roleFilter = (key, value) => {
    if (key === 'name') {
      const [, pattern, flags] = /^\/(.+)\/([a-z]*)$/s.exec(value) ?? [];
      if (pattern) return (element) => new RegExp(pattern, flags).test(nameOf(element));
      const [, wanted = value, flag] = new RegExp(String.raw`^(${QUOTED})\s*([is])?$`).exec(value) ?? [];
      /** @type {(text: string) => string} */
      const fold = (text) => (flag === 'i' ? text.toLowerCase() : text);
      return (element) => fold(nameOf(element)) === fold(normalizeSpace(unquote(wanted)));
    }
    if (!/^(checked|disabled|expanded|level|pressed|selected)$/.test(key)) {
      throw new Error(`role= does not support [${key}]`);
    }
    const unset = key === 'expanded' ? null : false;
    return (element) => {
      const native = key === 'level' ? /^h(\d)$/.exec(element.localName)?.[1] : Reflect.get(element, key);
      return String(element.getAttribute(`aria-${key}`) ?? native ?? unset) === value;
    };
  };
  /** Such as `button[name="Save"]`. @type {(source: string) => (element: Element) => boolean} */
  const role = (source) => {
    const filter = new RegExp(
      String.raw`\[\s*([\w-]+)\s*(?:=\s*((?:${QUOTED}|/(?:\\.|[^/\\])+/|[^\]"'])+?)\s*)?\]`,
      'g',
    );
    const wanted = source.replace(filter, '').trim().toLowerCase();
    if (!/^[a-z]+$/.test(wanted)) throw new Error('write a role as in role=button[name="Save"]');
    const tests = [...source.matchAll(filter)].map(([, key = '', value = 'true']) => roleFilter(key, value));
    return (element) =>
      roleOf(element) === wanted &&
      !element.closest('[aria-hidden=true]') &&
      (element.closest('select') ?? element).checkVisibility({ visibilityProperty: true }) &&
      tests.every((test) => test(element));
  };

  /** @type {(scope: Scope, engine: string, body: string) => Element[]} */
  const query = (scope, engine, body) => {
    if (engine === 'css') {
      const tests = splitAndTrim(body, /,/).map(complex);
      return descendants(scope).filter((element) => tests.some((test) => test(element)));
    }
    if (engine === 'text') {
      const [, pattern, flags] = /^\/(.+)\/([a-z]*)$/s.exec(body) ?? [];
      /** @type {(element: Element) => boolean} */
      const byPattern = (element) => new RegExp(pattern ?? '', flags).test(textOf(element));
      const test = pattern ? byPattern : (unquote(body) === body ? contains : equals)(unquote(body));
      return [...(scope instanceof Element ? [scope] : []), ...descendants(scope)].filter(innermost(test));
    }
    if (engine === 'role') return descendants(scope).filter(role(body));
    if (engine === 'internal:label') return descendants(scope).filter(label(body));
    if (engine === 'xpath') {
      const path = scope instanceof Element && body.startsWith('/') ? `.${body}` : body;
      const found = document.evaluate(path, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
      return nodes.filter((node) => node instanceof Element);
    }
    if (/^(id|data-test(-?id)?)$/.test(engine)) {
      return descendants(scope).filter((element) => element.getAttribute(engine) === unquote(body));
    }
    throw new Error(`the selector engine ${engine}= is not supported; use CSS, text=, role= or xpath=`);
  };

  /** @type {Scope[]} */
  let found = [document];
  for (const part of splitAndTrim(selector, />>/)) {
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
