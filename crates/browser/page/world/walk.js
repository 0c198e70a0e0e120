// Walks the flat tree, and writes what is visible as lines of text and controls.

import { delegatesClicks, isDraggable, looksClickable } from './clickables.js';
import { findCodeEditors } from './code-editors.js';
import { IMAGE_PREFIX, LEAF_TAGS, describeControl, nameLineOf, textsForName, twinIn } from './controls.js';
import { firstMatch } from './first-match.js';
import { iconName } from './icons.js';
import { areasOf } from './image-maps.js';
import {
  boxRows,
  cellsFromAbove,
  childrenInVisualOrder,
  generatedText,
  isDrawing,
  isModalPanel,
  itemNumber,
  textMarkers,
} from './layout.js';
import { LineBuilder, ListFinder, isControl, isNotBlank, plainText } from './lines.js';
import { formulaOf } from './maths.js';
import { MAX_NAME_LENGTH, authorName, fieldHint, labelsOf, nameSources, withLabelIndex } from './names.js';
import { childrenOf, elementOf, focusedElement, hints, idOf } from './nodes.js';
import { CONTROL_ROLES, FIELD_ROLES, REGION_ROLES, TOGGLE_ROLES, roleOf } from './roles.js';
import { liveState } from './states.js';
import { currentStyles } from './style-rules.js';
import { cleanText, comparable, truncate } from './text.js';
import {
  UNRENDERED_TAGS,
  dropDownOf,
  handleOf,
  hasArea,
  isHiddenByStyle,
  isTransparentNativeControl,
  isVisible,
  popupsIn,
  showsText,
  toggleBoxOf,
  transparentFieldIn,
  visibleText,
} from './visibility.js';

/** @import { LineKind } from './types.js' */
/** @import { Context } from './lines.js' */
/** @import { ViewCache } from './view-cache.js' */

const MAX_ELEMENTS = 200_000;
const MAX_DEPTH = 600;
/** An element with this many nodes beside it is cached, however small. */
const MIN_CACHED_SIBLINGS = 40;

/** One walk through the document. */
class Walk {
  builder = new LineBuilder();
  remaining = MAX_ELEMENTS;
  truncated = false;
  focused = focusedElement();
  /** @type {Map<Element, string>} */
  backgrounds = new Map();
  /** @type {Set<Element>} */
  seen = new Set();
  /** The same in order, for the cache. @type {Element[]} */
  controls = [];
  /** Where the link leads that a control holds as its whole name. @type {Map<Element, string>} */
  innerLinks = new Map();
  selectorWithText = currentStyles().selectorWithText();
  /** @type {boolean | undefined} */
  spansRows;

  /** @param {ViewCache | null} cache */
  constructor(cache) {
    this.cache = cache;
    // Whether its value counts as typed is settled a moment after the value itself.
    if (this.focused?.matches(':read-write')) cache?.exclude(this.focused);
  }

  /** Writes an element, from the cache if it can. @type {(element: Element, context: Context, isOneOfMany?: boolean) => void} */
  element(element, context, isOneOfMany) {
    if (this.cache && !context.inHost) this.cache.write(this, element, context, !!isOneOfMany);
    else this.read(element, context);
  }

  /** @param {Element} control */
  addControl(control) {
    this.seen.add(control);
    this.controls.push(control);
  }

  /** Keeps a name that comes from other elements as fresh as they are. @type {(element: Element, role: string) => void} */
  noteNameSources(element, role) {
    for (const source of this.cache ? nameSources(element, role) : []) this.cache?.exclude(element, source);
  }

  /**
   * Writes an element. If it has whole lines to itself, gives the index of the first.
   * @type {(element: Element, context: Context) => number | void}
   */
  read(element, context) {
    const tag = element.localName;
    if (UNRENDERED_TAGS.has(tag)) return;
    if (context.depth > MAX_DEPTH || --this.remaining < 0) {
      this.truncated = true;
      return;
    }
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none') return;
    if (tag === 'br') return context.kind === 'code' ? this.builder.add('\n') : this.builder.end(context);
    if (!context.inCanvas && isHiddenByStyle(element, style) && !isTransparentNativeControl(element, style)) {
      // A box that clips its content may grow with what is beside it.
      if (style.overflow !== 'visible') this.cache?.changes.watch(element, () => hasArea(element));
      const input = element.firstElementChild ?? element;
      if (handleOf(input) || dropDownOf(input)) this.emit(input, roleOf(input), authorName(input, roleOf(input)));
      const field = transparentFieldIn(element, style);
      if (field) this.emit(field, roleOf(field), authorName(field, roleOf(field)) || fieldHint(field));
      for (const popup of popupsIn(element, style)) this.element(popup, { ...context, depth: context.depth + 1 });
      return;
    }
    const visible = style.visibility === 'visible';
    const formula = !context.skipText && visible && formulaOf(element);
    if (formula) return this.builder.add(formula);
    const floating = display !== 'inline' && style.position === 'fixed' && !context.flat;
    if (floating) this.cache?.exclude(element);
    const modalWithoutRole = floating && !roleOf(element) && isModalPanel(element);
    const role = modalWithoutRole ? 'dialog' : roleOf(element);
    const pointer = /^(pointer|move|grab|\w+-resize)$/.test(style.cursor);
    const inline = display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
    const inner = { ...context, pointer, depth: context.depth + 1 };
    const holdsCells = context.kind === 'table' && role === 'row';
    const kind = holdsCells ? 'row' : kindOf(element, role, style, context.kind);
    const ownLine = !inline || (kind !== context.kind && /^(alert|status|h\d)$/.test(kind));
    if (ownLine) {
      this.builder.end(context);
      if (!context.flat) Object.assign(inner, { block: element, kind });
    } else if (display !== 'inline' && display !== 'contents') this.builder.add(' ');
    const isCell = context.kind === 'row' && /cell$|header$/.test(role);
    if (isCell) this.openCell(element);
    const from = this.builder.lines.length;
    const content = holdsCells && !element.querySelector('iframe') ? { ...inner, flat: true } : inner;
    if (visible && (CONTROL_ROLES.has(role) || LEAF_TAGS.has(tag))) this.control(element, role, style, content, inline);
    else if (tag === 'iframe' || tag === 'frame' || hints.frames.has(element)) this.frame(element, visible, context);
    else if (visible && element instanceof HTMLLabelElement && element.control) this.label(element, style, content);
    else if (
      visible &&
      !context.skipText &&
      !context.inCanvas &&
      !modalWithoutRole &&
      looksClickable(element, pointer, context)
    ) {
      this.clickable(element, style, content, inline);
    } else if (isCell) this.cell(element, () => this.content(element, style, content));
    else this.content(element, style, content);
    if (ownLine) this.builder.end(inner);
    const number = kind === 'item' && !context.flat && itemNumber(element, style);
    if (number && this.builder.lines[from]?.kind === 'item') {
      this.builder.setParts(from, [number, ...this.builder.lines[from].parts]);
    }
    if (number) this.cache?.exclude(element, element.parentElement);
    if (REGION_ROLES.has(role) && this.builder.lines.length > from) {
      const node = idOf(element);
      const name = truncate(authorName(element, role), 60);
      const modal = modalWithoutRole || element.matches(':modal, [aria-modal=true]');
      this.builder.groups.push({ node, role, name, from, to: this.builder.lines.length, items: [], modal });
      this.noteNameSources(element, role);
    }
    if (ownLine && !context.flat) return from;
  }

  /** Writes what lies between a cell and the one before it. @param {Element} cell */
  openCell(cell) {
    if (cell.previousElementSibling) this.builder.addCellBorder();
    if (!(cell instanceof HTMLTableCellElement)) return;
    this.spansRows ??= !!firstMatch(document, '[rowspan]');
    if (!this.spansRows) return;
    this.cache?.exclude(cell, cell.parentElement?.parentElement);
    for (const above of cellsFromAbove(cell)) {
      this.builder.add(truncate(visibleText(above), 40));
      this.builder.addCellBorder();
    }
  }

  /** A cell that holds only an icon is that icon's name. @type {(cell: Element, write: () => void) => void} */
  cell(cell, write) {
    const { parts } = this.builder;
    const count = parts.length;
    const last = parts.at(-1);
    write();
    const empty =
      parts.length === count && (typeof last !== 'string' || cleanText(last) === cleanText(String(parts.at(-1))));
    const icon = empty && cell.firstElementChild;
    const name = icon && !cell.textContent?.trim() && isVisible(icon) && hasArea(icon) && iconName(icon);
    if (name) this.builder.add(`${IMAGE_PREFIX}${name})`);
  }

  /** @type {(element: Element, rows: Element[][], context: Context) => void} */
  boxTable(element, rows, context) {
    const from = this.builder.lines.length;
    for (const cells of rows) {
      /** @type {Context} */
      const row = { ...context, kind: 'row', flat: true, block: rows.length > 1 ? cells[0] : element };
      cells.forEach((cell, index) => {
        if (index) this.builder.addCellBorder();
        this.cell(cell, () => this.element(cell, { ...row, kind: 'text' }));
      });
      this.builder.end({ ...row, flat: false });
    }
    const items = Array.from({ length: this.builder.lines.length - from }, (_, index) => from + index);
    if (items.length > 1) {
      this.builder.groups.push({ node: idOf(element), role: 'list', name: '', from, to: from + items.length, items });
    }
  }

  /** @type {(element: Element, style: CSSStyleDeclaration, context: Context) => void} */
  content(element, style, context) {
    if (LEAF_TAGS.has(element.localName) && !context.inCanvas) return;
    if (element instanceof HTMLImageElement && element.useMap && style.visibility === 'visible') {
      for (const area of areasOf(element)) this.emit(area, 'link', authorName(area, 'link') || iconName(area));
    }
    if (element instanceof HTMLImageElement || (element.getAttribute('role') === 'img' && !context.inCanvas)) {
      const alt = cleanText(element.getAttribute('alt') ?? element.getAttribute('aria-label'));
      if (alt && !context.skipText && style.visibility === 'visible') {
        return this.builder.add(` ${IMAGE_PREFIX}${truncate(alt, 200)}) `);
      }
    }
    if (element.matches('progress, meter, [role=progressbar]:empty')) {
      const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value');
      return this.builder.add(` (progress${value === null ? '' : ` ${value}`}) `);
    }
    const collapsed = element instanceof HTMLDetailsElement && !element.open;
    if (element.getAttribute('hidden') === 'until-found' || style.contentVisibility === 'hidden') return;
    const rows = !context.flat && !context.skipText && !context.inCanvas && boxRows(element, style);
    if (rows) return this.boxTable(element, rows, context);
    if (isDrawing(element)) this.builder.add(' (drawing: needs a screenshot) ');
    /** @type {boolean | undefined} */
    let textVisible;
    const lists = new ListFinder(element, this.builder);
    const mayHaveText = !!this.selectorWithText && !context.skipText && element.matches(this.selectorWithText);
    const hasGeneratedText = mayHaveText && showsText(element, style, this.backgrounds);
    if (hasGeneratedText) this.builder.add(generatedText(element, '::before'));
    const [open, close] = context.skipText || !element.firstChild ? ['', ''] : textMarkers(element, style);
    if (open && element.textContent?.trim()) this.builder.add(open);
    const children = childrenInVisualOrder(element, style);
    for (const child of children) {
      if (child instanceof Element) {
        if (collapsed && child.localName !== 'summary') continue;
        const from = this.builder.lines.length + (this.builder.parts.some(isNotBlank) ? 1 : 0);
        this.element(child, context, children.length > MIN_CACHED_SIBLINGS);
        if (!context.flat) lists.add(child, from);
      } else if (child instanceof Text && !collapsed && !context.skipText) {
        if (!isNotBlank(child.data) || (textVisible ??= showsText(element, style, this.backgrounds))) {
          this.builder.add(child.data);
        }
      }
    }
    if (close && element.textContent?.trim()) this.builder.add(close);
    if (hasGeneratedText) this.builder.add(generatedText(element, '::after'));
    lists.close();
  }

  /**
   * An element's content in a builder of its own.
   * @type {(element: Element, style: CSSStyleDeclaration, context: Context) => LineBuilder}
   */
  contentAlone(element, style, context) {
    const outer = this.builder;
    const builder = new LineBuilder();
    this.builder = builder;
    this.content(element, style, context);
    builder.end({ ...context, flat: false });
    this.builder = outer;
    return builder;
  }

  /** @type {(element: Element, role: string, name: string, more?: {value?: string, guessed?: boolean, isText?: boolean}) => void} */
  emit(element, role, name, more = {}) {
    if (this.seen.has(element)) return;
    this.addControl(element);
    this.noteNameSources(element, role);
    const field = /** @type {HTMLElement} */ (element);
    if (FIELD_ROLES.has(role) || element instanceof HTMLInputElement) {
      this.cache?.changes.watch(element, () => liveState(field, role));
    }
    const control = describeControl(field, role, name, more);
    if (!control.href && this.innerLinks.has(element)) control.href = this.innerLinks.get(element);
    if (element === this.focused || (FIELD_ROLES.has(role) && element.contains(this.focused))) control.focused = true;
    this.builder.add(control);
  }

  /** @type {(element: Element, role: string, style: CSSStyleDeclaration, context: Context, inline: boolean) => void} */
  control(element, role, style, context, inline) {
    const explicitName = authorName(element, role);
    const wrapsField = role === 'combobox' && element.querySelector('input:not([type=hidden]), [role=option]');
    if (LEAF_TAGS.has(element.localName) || (FIELD_ROLES.has(role) && !wrapsField)) {
      const isDrawn = hasArea(element) || role === 'slider' || context.inCanvas;
      if (isDrawn) this.emit(element, role, explicitName || fieldHint(element));
      // Bare text in a canvas is for browsers that cannot draw one.
      if (isDrawn && element.localName === 'canvas' && element.firstElementChild) {
        this.content(element, style, { ...context, inCanvas: true });
      }
      if (
        element instanceof HTMLSelectElement &&
        (element.multiple || element.size > 1) &&
        element.length &&
        hasArea(element)
      ) {
        const names = [...element.options].slice(0, 12).map((option) => truncate(cleanText(option.label), 40));
        this.builder.add(` (options: ${names.join('; ')}${element.length > 12 ? '; …' : ''}) `);
      }
      return;
    }
    const inside = this.contentAlone(element, style, { ...context, skipText: false, delegate: null });
    const nested = inside.controls();
    // A drop-down's frame and its input are one control.
    const input = wrapsField && nested.find((control) => FIELD_ROLES.has(control.role));
    if (input) {
      Object.assign(input, { role, name: input.name || explicitName });
      return this.builder.append(inside, context, inline);
    }
    const twin = twinIn(inside, explicitName);
    if (twin && TOGGLE_ROLES.has(twin.role) && role === 'button') return this.builder.append(inside, context, inline);
    if (twin?.href) this.innerLinks.set(element, twin.href);
    if (twin) inside.replace(twin, elementOf(twin.node).textContent?.trim() || !explicitName ? twin.name : '');
    if (
      inside.lines.length ||
      context.inCanvas ||
      hasArea(element) ||
      childrenOf(element).some((child) => child instanceof Element && hasArea(child))
    ) {
      this.wrapper(element, role, explicitName, inside, context, inline);
    }
  }

  /**
   * A control that is named by its content. What does not fit in the name follows it.
   * @type {(element: Element, role: string, explicitName: string, inside: LineBuilder, context: Context, inline: boolean) => void}
   */
  wrapper(element, role, explicitName, inside, context, inline) {
    const texts = textsForName(inside);
    const whole = cleanText(texts.join(' '));
    const hasWords = /[\p{L}\p{N}]/u.test(whole);
    const heading = inside.lines.find((line) => /^h\d$/.test(line.kind) && line.kind !== context.kind);
    if (
      whole.length <= MAX_NAME_LENGTH &&
      !inside.controls().length &&
      !inside.lines.some((line) => line.kind === 'frame')
    ) {
      const differs = hasWords && explicitName && !explicitName.toLowerCase().includes(whole.toLowerCase());
      const name =
        explicitName || (hasWords ? whole : cleanText(element.getAttribute('title')) || whole || iconName(element));
      if (heading) this.builder.end(context);
      const isText = name === whole && !(element.firstElementChild && element.querySelector('img, [role=img]'));
      this.emit(element, role, name, { value: differs ? whole : '', guessed: !explicitName && !hasWords, isText });
      if (heading) this.builder.end({ ...context, block: element, kind: heading.kind });
      return;
    }
    const nameLine = heading ? inside.lines.indexOf(heading) : nameLineOf(texts);
    const name = explicitName || texts[nameLine] || inside.controls()[0]?.name || iconName(element);
    const line = inside.lines[nameLine];
    // Words that are spread between controls stay where they are.
    const isOneRun =
      line &&
      (!line.parts.some(isControl) ||
        line.parts.filter((part) => typeof part === 'string' && isNotBlank(part)).length === 1);
    const replacesNameLine = isOneRun && name === texts[nameLine] && name.length <= MAX_NAME_LENGTH;
    this.emit(element, role, replacesNameLine ? name : truncate(name, 40));
    if (replacesNameLine && this.builder.parts.length) {
      inside.setParts(nameLine, [...this.builder.parts.splice(-1), ...line.parts.filter(isControl)]);
    }
    this.builder.append(inside, context, inline);
  }

  /**
   * Something with no role that reacts to the pointer.
   * @type {(element: Element, style: CSSStyleDeclaration, context: Context, inline: boolean) => void}
   */
  clickable(element, style, context, inline) {
    if (delegatesClicks(element)) {
      return this.content(element, style, { ...context, pointer: false, delegate: element });
    }
    const inside = this.contentAlone(element, style, { ...context, delegate: null });
    const nested = inside.controls();
    // Listeners also sit on whole forms and panels, to handle the events of their content.
    if (nested.length > 4 || nested.some(({ role }) => FIELD_ROLES.has(role))) {
      return this.builder.append(inside, context, inline);
    }
    const length = inside.lines.reduce((sum, line) => sum + plainText(line).length, 0);
    const toggle = !nested.length && length <= MAX_NAME_LENGTH && element.querySelector('input');
    if (toggle && !this.seen.has(toggle) && toggleBoxOf(toggle) && !hasVisibleLabel(toggle)) {
      const role = roleOf(toggle);
      return this.wrapper(toggle, role, authorName(toggle, role), inside, context, inline);
    }
    const panel = length > 400 && !context.pointer;
    const isOnlyBorders = inside.lines.every((line) => /^[|\s]*$/.test(plainText(line)));
    const empty = isOnlyBorders && (nested.length > 0 || !hasArea(element));
    const words = comparable(inside.lines.map(plainText).join(''));
    const isLabel = nested.length === 1 && comparable(nested[0].name) === words;
    if (panel || empty || isLabel) this.builder.append(inside, context, inline);
    else
      this.wrapper(
        element,
        isDraggable(element, style) ? 'draggable' : 'clickable',
        authorName(element, ''),
        inside,
        context,
        inline,
      );
  }

  /**
   * A label's words are its control's name. If the control is hidden, the label is shown in place of it.
   * @type {(label: HTMLLabelElement, style: CSSStyleDeclaration, context: Context) => void}
   */
  label(label, style, context) {
    const control = /** @type {HTMLElement} */ (label.control);
    this.cache?.exclude(label, control);
    const role = roleOf(control);
    const name = authorName(control, role);
    const drawn = (isVisible(control) && hasArea(control)) || !!dropDownOf(control);
    const replacesControl = !drawn && control.matches('[type=checkbox], [type=radio], [type=file]');
    if (replacesControl) this.emit(control, role, name || iconName(label));
    // A scripted combobox takes the name of the hidden `<select>` beside it.
    const namesAnother =
      control instanceof HTMLSelectElement && !!control.parentElement?.querySelector('[role=combobox]');
    const repeated = name.length <= MAX_NAME_LENGTH && name.includes(visibleText(label).replace(/\s*:$/, ''));
    this.content(label, style, {
      ...context,
      skipText:
        repeated &&
        (drawn || replacesControl || namesAnother || (control instanceof HTMLSelectElement && hasArea(control))),
    });
  }

  /** @type {(element: Element, visible: boolean, context: Context) => void} */
  frame(element, visible, context) {
    this.cache?.exclude(element);
    if (!visible || !hasArea(element)) return;
    this.builder.end({ ...context, flat: false });
    const name = truncate(cleanText(element.getAttribute('title') ?? element.getAttribute('aria-label')), 60);
    const lazy =
      element instanceof HTMLIFrameElement &&
      /^http/.test(element.src) &&
      element.contentDocument?.URL === 'about:blank';
    this.builder.lines.push({
      node: idOf(element),
      kind: 'frame',
      parts: [],
      frame: { id: (!lazy && hints.frames.get(element)) || '', name },
    });
  }
}

/** @param {Element} control */
const hasVisibleLabel = (control) => labelsOf(control).some((label) => isVisible(label) && hasArea(label));

/** @type {(element: Element, role: string, style: CSSStyleDeclaration, outer: LineKind) => LineKind} */
function kindOf(element, role, style, outer) {
  if (role === 'heading') {
    return /** @type {LineKind} */ (
      `h${/^[1-6]$/.exec(element.getAttribute('aria-level') ?? element.localName.slice(1)) ?? 2}`
    );
  }
  if (role === 'alert' || role === 'status') return role;
  if (/^(table|grid|treegrid)$/.test(role)) return 'table';
  if (outer !== 'text' && outer !== 'item') return outer;
  if (role === 'listitem') return 'item';
  if (element.localName === 'dt') return 'term';
  return style.whiteSpace === 'pre' || element.localName === 'pre' ? 'code' : outer;
}

/** @param {Element | null} top @param {ViewCache | null} [cache] */
export function readElement(top, cache = null) {
  findCodeEditors();
  const walk = new Walk(cache);
  if (top) {
    const kind = top.matches('tr, tbody, thead') ? 'table' : 'text';
    /** @type {Context} */
    const context = {
      block: top,
      kind,
      flat: false,
      pointer: false,
      skipText: false,
      delegate: null,
      inCanvas: false,
      inHost: false,
      depth: 0,
    };
    withLabelIndex(() => {
      walk.element(top, context);
      walk.builder.end(context);
    });
  }
  return { lines: walk.builder.lines, groups: walk.builder.groups, truncated: walk.truncated, controls: walk.seen };
}
