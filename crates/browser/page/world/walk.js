// Reads a document as a person would, onto a sheet.

const MOST_ELEMENTS = 200_000;
const MOST_DEPTH = 600;
const MOST_VALUE = 2000;
const UNSEEN_TAGS = words('script style template head noscript defs title desc metadata datalist');
const LEAF_TAGS = words('input select textarea canvas video audio');

/** One reading of the document. */
class Walk {
  sheet = new Sheet();
  left = MOST_ELEMENTS;
  cut = false;
  focused = focusedElement();
  /** @type {Map<Element, string>} */
  backdrops = new Map();
  /** @type {Set<Element>} */
  seen = new Set();
  decorated = withGeneratedWords();
  spansRows = !!document.querySelector('[rowspan]');

  /** @type {(element: Element, place: Place) => void} */
  element(element, place) {
    const tag = element.localName;
    if (UNSEEN_TAGS.has(tag)) return;
    if (place.depth > MOST_DEPTH || --this.left < 0) return void (this.cut = true);
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none') return;
    if (tag === 'br') return place.kind === 'code' ? this.sheet.add('\n') : this.sheet.end(place);
    if (isConcealed(element, style) && !isUnderStandIn(element, style)) {
      const input = element.firstElementChild ?? element;
      if (handleOf(input) || dropDownOf(input)) this.emit(input, roleOf(input), givenName(input, roleOf(input)));
      return;
    }
    const floating = display !== 'inline' && style.position === 'fixed' && !place.flat;
    const bareModal = floating && !roleOf(element) && isModalPanel(element);
    const role = bareModal ? 'dialog' : roleOf(element);
    const pointer = /^(pointer|move|grab|\w+-resize)$/.test(style.cursor);
    const inline = display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
    const inner = { ...place, pointer, depth: place.depth + 1 };
    const holdsCells = place.kind === 'table' && role === 'row';
    const kind = holdsCells ? 'row' : kindOf(element, role, style, place.kind);
    const ownLine = !inline || (kind !== place.kind && /^(alert|status|h\d)$/.test(kind));
    if (ownLine) {
      this.sheet.end(place);
      if (!place.flat) Object.assign(inner, { block: element, kind });
    } else if (display !== 'inline' && display !== 'contents') this.sheet.add(' ');
    const isCell = place.kind === 'row' && /cell$|header$/.test(role);
    if (isCell) this.openCell(element);
    const from = this.sheet.lines.length;
    const content = holdsCells && !element.querySelector('iframe') ? { ...inner, flat: true } : inner;
    const visible = style.visibility === 'visible';
    if (visible && (CONTROL_ROLES.has(role) || LEAF_TAGS.has(tag))) this.control(element, role, style, content, inline);
    else if (tag === 'iframe' || tag === 'frame' || hints.frames.has(element)) this.frame(element, visible, place);
    else if (visible && element instanceof HTMLLabelElement && element.control) this.label(element, style, content);
    else if (visible && !place.mute && !bareModal && invitesClick(element, pointer, place))
      this.clickable(element, style, content, inline);
    else if (isCell) this.cell(element, () => this.content(element, style, content));
    else this.content(element, style, content);
    if (ownLine) this.sheet.end(inner);
    const number = kind === 'item' && !place.flat && itemNumber(element, style);
    if (number && this.sheet.lines[from]?.kind === 'item') this.sheet.lines[from].parts.unshift(number);
    if (REGION_ROLES.has(role) && this.sheet.lines.length > from) {
      const [node, name] = [numberOf(element), clip(givenName(element, role), 60)];
      const modal = bareModal || element.matches(':modal, [aria-modal=true]');
      this.sheet.groups.push({ node, role, name, from, to: this.sheet.lines.length, items: [], modal });
    }
  }

  /** Writes what lies between a cell and the one before it. @param {Element} cell */
  openCell(cell) {
    if (cell.previousElementSibling) this.sheet.add(' | ');
    if (!this.spansRows || !(cell instanceof HTMLTableCellElement)) return;
    for (const above of cellsFromAbove(cell)) this.sheet.add(`${clip(drawnText(above), 40)} | `);
  }

  /** A cell that holds only an icon is that icon's name. @type {(cell: Element, write: () => void) => void} */
  cell(cell, write) {
    const { parts } = this.sheet;
    const [count, last] = [parts.length, parts.at(-1)];
    write();
    const empty = parts.length === count && (typeof last !== 'string' || tidy(last) === tidy(`${parts.at(-1)}`));
    const icon = empty && cell.firstElementChild;
    const name = icon && !cell.textContent?.trim() && isShown(icon) && hasArea(icon) && iconName(icon);
    if (name) this.sheet.add(`${PICTURE}${name})`);
  }

  /** @type {(element: Element, rows: Element[][], place: Place) => void} */
  boxTable(element, rows, place) {
    const from = this.sheet.lines.length;
    for (const cells of rows) {
      const row = { ...place, kind: 'row', flat: true, block: rows.length > 1 ? cells[0] : element };
      cells.forEach((cell, index) => {
        if (index) this.sheet.add(' | ');
        this.cell(cell, () => this.element(cell, { ...row, kind: 'text' }));
      });
      this.sheet.end({ ...row, flat: false });
    }
    const items = Array.from({ length: this.sheet.lines.length - from }, (_, index) => from + index);
    if (items.length > 1)
      this.sheet.groups.push({ node: numberOf(element), role: '', name: '', from, to: from + items.length, items });
  }

  /** @type {(element: Element, style: CSSStyleDeclaration, place: Place) => void} */
  content(element, style, place) {
    if (LEAF_TAGS.has(element.localName)) return;
    if (element instanceof HTMLImageElement || element.getAttribute('role') === 'img') {
      const alt = tidy(element.getAttribute('alt') ?? element.getAttribute('aria-label'));
      if (alt && !place.mute && style.visibility === 'visible') return this.sheet.add(` ${PICTURE}${clip(alt, 200)}) `);
    }
    if (element.matches('progress, meter, [role=progressbar]:empty')) {
      const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value');
      return this.sheet.add(` (progress${value === null ? '' : ` ${value}`}) `);
    }
    const folded = element instanceof HTMLDetailsElement && !element.open;
    if (element.getAttribute('hidden') === 'until-found' || style.contentVisibility === 'hidden') return;
    const rows = !place.flat && !place.mute && boxRows(element, style);
    if (rows) return this.boxTable(element, rows, place);
    if (isDrawing(element)) this.sheet.add(' (drawing: needs a screenshot) ');
    /** @type {boolean | undefined} */
    let legible;
    const runs = new Runs(element, this.sheet);
    const decorated = this.decorated.has(element) && !place.mute && showsText(element, style, this.backdrops);
    if (decorated) this.sheet.add(generatedWords(element, '::before'));
    const [open, close] = place.mute || !element.firstChild ? ['', ''] : markup(element, style);
    if (open && element.textContent?.trim()) this.sheet.add(open);
    for (const child of drawnChildren(element, style)) {
      if (child instanceof Element) {
        if (folded && child.localName !== 'summary') continue;
        const from = this.sheet.lines.length + (this.sheet.parts.some(isInk) ? 1 : 0);
        this.element(child, place);
        if (!place.flat) runs.note(child, from);
      } else if (child instanceof Text && !folded && !place.mute) {
        if (!isInk(child.data) || (legible ??= showsText(element, style, this.backdrops))) this.sheet.add(child.data);
      }
    }
    if (close && element.textContent?.trim()) this.sheet.add(close);
    if (decorated) this.sheet.add(generatedWords(element, '::after'));
    runs.close();
  }

  /**
   * An element's content on a sheet of its own.
   * @type {(element: Element, style: CSSStyleDeclaration, place: Place) => Sheet}
   */
  apart(element, style, place) {
    const outer = this.sheet;
    const sheet = (this.sheet = new Sheet());
    this.content(element, style, place);
    sheet.end({ ...place, flat: false });
    this.sheet = outer;
    return sheet;
  }

  /** @type {(element: Element, role: string, name: string, shown?: string) => void} */
  emit(element, role, name, shown = '') {
    if (this.seen.has(element)) return;
    this.seen.add(element);
    const field = /** @type {HTMLElement} */ (element);
    /** @type {Control} */
    const control = { node: numberOf(element), role, name: clip(name, MOST_NAME) };
    const value = holdsSecret(element) ? '' : shownValue(field, role) || shown;
    const state = statesOf(field, role).join(' ');
    if (value) control.value = clip(value.replace(UNDRAWN, ''), MOST_VALUE);
    if (state) control.state = state;
    if (element instanceof HTMLAnchorElement && element.href) control.href = clip(element.href, MOST_VALUE);
    if (element === this.focused || (FIELD_ROLES.has(role) && element.contains(this.focused))) control.focused = true;
    this.sheet.add(control);
  }

  /** @type {(element: Element, role: string, style: CSSStyleDeclaration, place: Place, inline: boolean) => void} */
  control(element, role, style, place, inline) {
    const given = givenName(element, role);
    const wrapsField = role === 'combobox' && element.querySelector('input:not([type=hidden]), [role=option]');
    if (LEAF_TAGS.has(element.localName) || (FIELD_ROLES.has(role) && !wrapsField)) {
      if (hasArea(element) || role === 'slider') this.emit(element, role, given || fieldHint(element));
      if (
        element instanceof HTMLSelectElement &&
        (element.multiple || element.size > 1) &&
        element.length &&
        hasArea(element)
      ) {
        const names = [...element.options].slice(0, 12).map((option) => clip(tidy(option.label), 40));
        this.sheet.add(` (options: ${names.join('; ')}${element.length > 12 ? '; …' : ''}) `);
      }
      return;
    }
    const inside = this.apart(element, style, { ...place, mute: false, delegate: null });
    // A drop-down that gives its role to its frame and to its input is one control.
    if (wrapsField && inside.controls().some((control) => control.role === role))
      return this.sheet.append(inside, place, inline);
    if (
      inside.lines.length ||
      hasArea(element) ||
      childrenOf(element).some((child) => child instanceof Element && hasArea(child))
    ) {
      this.wrapper(element, role, given, inside, place, inline);
    }
  }

  /**
   * A control that is named by its content. What does not fit in the name follows it.
   * @type {(element: Element, role: string, given: string, inside: Sheet, place: Place, inline: boolean) => void}
   */
  wrapper(element, role, given, inside, place, inline) {
    const texts = inside.lines.map((line) => withoutEmptyCells(plainText(line)).replace(PICTURES, '$1'));
    const whole = tidy(texts.join(' '));
    const wordy = /[\p{L}\p{N}]/u.test(whole);
    const heading = inside.lines.find((line) => /^h\d$/.test(line.kind) && line.kind !== place.kind);
    if (whole.length <= MOST_NAME && !inside.controls().length && !inside.lines.some((line) => line.kind === 'frame')) {
      const differs = wordy && given && !given.toLowerCase().includes(whole.toLowerCase());
      const name = given || (wordy ? whole : tidy(element.getAttribute('title')) || whole || iconName(element));
      if (heading) this.sheet.end(place);
      this.emit(element, role, name, differs ? whole : '');
      if (heading) this.sheet.end({ ...place, block: element, kind: heading.kind });
      return;
    }
    const lead = heading ? inside.lines.indexOf(heading) : texts.findIndex(Boolean);
    const name = given || texts[lead] || inside.controls()[0]?.name || iconName(element);
    const line = inside.lines[lead];
    const replacesLead =
      line && !given && name.length <= MOST_NAME && line.parts.every((part) => typeof part === 'string');
    this.emit(element, role, replacesLead ? name : clip(name, 40));
    if (replacesLead && this.sheet.parts.length) line.parts = this.sheet.parts.splice(-1);
    this.sheet.append(inside, place, inline);
  }

  /**
   * Something with no role that reacts to the pointer.
   * @type {(element: Element, style: CSSStyleDeclaration, place: Place, inline: boolean) => void}
   */
  clickable(element, style, place, inline) {
    if (delegatesClicks(element)) return this.content(element, style, { ...place, pointer: false, delegate: element });
    const inside = this.apart(element, style, { ...place, delegate: null });
    const nested = inside.controls();
    const length = inside.lines.reduce((sum, line) => sum + plainText(line).length, 0);
    // Listeners also sit on whole forms and panels, to hear what happens inside.
    const panel =
      nested.length > 4 || nested.some(({ role }) => FIELD_ROLES.has(role)) || (length > 400 && !place.pointer);
    const empty = !length && (nested.length > 0 || !hasArea(element));
    if (panel || empty) this.sheet.append(inside, place, inline);
    else
      this.wrapper(
        element,
        isDraggable(element, style) ? 'draggable' : 'clickable',
        givenName(element, ''),
        inside,
        place,
        inline,
      );
  }

  /**
   * A label's words are its control's name. If the control is hidden, the label is its stand-in.
   * @type {(label: HTMLLabelElement, style: CSSStyleDeclaration, place: Place) => void}
   */
  label(label, style, place) {
    const control = /** @type {HTMLElement} */ (label.control);
    const role = roleOf(control);
    const name = givenName(control, role);
    const drawn = (isShown(control) && hasArea(control)) || !!dropDownOf(control);
    const standsIn = !drawn && control.matches('[type=checkbox], [type=radio], [type=file]');
    if (standsIn) this.emit(control, role, name || iconName(label));
    const repeated = name.length <= MOST_NAME && name.includes(drawnText(label).replace(/\s*:$/, ''));
    this.content(label, style, {
      ...place,
      mute: repeated && (drawn || standsIn || control instanceof HTMLSelectElement),
    });
  }

  /** @type {(element: Element, visible: boolean, place: Place) => void} */
  frame(element, visible, place) {
    if (!visible || !hasArea(element)) return;
    this.sheet.end({ ...place, flat: false });
    const name = clip(tidy(element.getAttribute('title') ?? element.getAttribute('aria-label')), 60);
    const lazy =
      element instanceof HTMLIFrameElement &&
      /^http/.test(element.src) &&
      element.contentDocument?.URL === 'about:blank';
    this.sheet.lines.push({
      node: numberOf(element),
      kind: 'frame',
      parts: [(!lazy && hints.frames.get(element)) || '', name],
    });
  }
}

/** Boxes side by side are written as cells, and a name has no use for the empty ones. @param {string} text */
const withoutEmptyCells = (text) => (/[^|\s]/.test(text) ? text.replace(/^(\| )+|( \|)+(?= \||$)/g, '') : text);

const PICTURE = '(image: ';
const PICTURES = /\(image: (.*?)\)(?= |$)/g;

/** @type {(element: Element, role: string, style: CSSStyleDeclaration, outer: string) => string} */
function kindOf(element, role, style, outer) {
  if (role === 'heading')
    return `h${/^[1-6]$/.exec(element.getAttribute('aria-level') ?? element.localName.slice(1)) ?? 2}`;
  if (role === 'alert' || role === 'status') return role;
  if (/^(table|grid|treegrid)$/.test(role)) return 'table';
  if (outer !== 'text' && outer !== 'item') return outer;
  if (role === 'listitem') return 'item';
  if (element.localName === 'dt') return 'term';
  return style.whiteSpace === 'pre' || element.localName === 'pre' ? 'code' : outer;
}

/**
 * A transparent native control that lies over or under what the page draws in its place.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
function isUnderStandIn(element, style) {
  if (style.opacity !== '0' || !hasArea(element) || element.getBoundingClientRect().right < 0) return false;
  return element.matches('select, [type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]');
}

/** @type {(element: Element, pointer: boolean, place: Place) => boolean} */
function invitesClick(element, pointer, place) {
  if (ROOT_TAGS.has(element.localName)) return false;
  if (place.delegate) {
    if (element.matches('li, tr') || parentOf(element) === place.delegate)
      return !element.matches('thead, tbody, tfoot');
  }
  if ((pointer && !place.pointer) || hints.listening.has(element)) return true;
  return element.matches('[onclick], [draggable=true], [class*=sortable-handle]');
}

/** Whether a listener on a list is meant for its items. @param {Element} element */
function delegatesClicks(element) {
  if (!hints.listening.has(element)) return false;
  if (element.matches('ul, ol, table, tbody')) return true;
  const children = childrenOf(element).filter((child) => child instanceof Element);
  const alike = (/** @type {Element} */ child) =>
    child.localName === children[0].localName && classOf(child) === classOf(children[0]);
  const simple =
    classOf(children[0] ?? element) !== '' ||
    children.every((child) => !child.firstElementChild && getComputedStyle(child).display === 'block');
  return children.length > 2 && simple && children.every(alike);
}

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
const isDraggable = (element, style) =>
  /^(move|grab)$/.test(style.cursor) ||
  element.matches('[draggable=true], [class*=draggable], [class*=sortable-handle]');

/** @param {Element | null} top */
function readElement(top) {
  const walk = new Walk();
  if (top) {
    const kind = top.matches('tr, tbody, thead') ? 'table' : 'text';
    const place = { block: top, kind, flat: false, pointer: false, mute: false, delegate: null, depth: 0 };
    labelIndex = new Map();
    try {
      walk.element(top, place);
      walk.sheet.end(place);
    } finally {
      labelIndex = null;
    }
  }
  return { lines: walk.sheet.lines, groups: walk.sheet.groups, cut: walk.cut };
}

/** The whole document, or one element of it. @param {number | null} node */
function read(node) {
  const reading = readElement(node ? nodeOf(node) : document.documentElement);
  activity.unread &&= !!node;
  const [title, anchor] = [clip(tidy(document.title), 200), anchorOf(reading.lines)];
  return { ...reading, title, anchor, passwords: [...secrets.values], messages: takeMessages() };
}

/** The first block that the window shows, if the page is scrolled. @param {Line[]} lines */
function anchorOf(lines) {
  if (scrollY < innerHeight / 2) return null;
  const blocks = new Set(lines.map((line) => line.node));
  for (let y = 4; y < innerHeight; y += 24) {
    const path = lineage(elementAt(innerWidth / 2, y) ?? null).concat(lineage(elementAt(innerWidth / 8, y)));
    if (path.some((each) => /fixed|sticky/.test(getComputedStyle(each).position) && each.clientWidth > innerWidth / 2))
      continue;
    const block = path.find(
      (each) => blocks.has(numbers.get(each) ?? 0) && each.getBoundingClientRect().height < innerHeight,
    );
    if (block) return numberOf(block);
  }
  return null;
}
