// What an element is to a person: its role, its value and its state.

const words = (/** @type {string} */ list) => new Set(list.split(' '));

const CONTROL_ROLES = words(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem ' +
    'textbox searchbox combobox slider spinbutton',
);
/** Controls whose content is their value, not their name. */
const FIELD_ROLES = words('textbox searchbox combobox slider spinbutton');
const REGION_ROLES = words(
  'navigation banner contentinfo complementary dialog alertdialog menu menubar listbox radiogroup tablist tree table grid treegrid',
);
/** @type {Record<string, string | undefined>} */
const TAG_ROLES = {
  button: 'button',
  summary: 'button',
  textarea: 'textbox',
  select: 'combobox',
  nav: 'navigation',
  dialog: 'dialog',
  output: 'status',
  canvas: 'canvas',
  video: 'video',
  audio: 'audio',
  tr: 'row',
  td: 'cell',
  th: 'cell',
  li: 'listitem',
};
/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  file: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
};
/** Inputs that take a value in a fixed format, not keys. */
const PICKER_TYPES = words('date time datetime-local month week color');
const CODE_EDITOR = '.CodeMirror, .cm-editor, .monaco-editor, .ace_editor';
const CODE_LINES = '.CodeMirror-line, .cm-line, .view-line, .ace_line';
const SLIDER_HANDLE = /slider[-_]*(handle|thumb)|noUi-handle/i;

/** @param {Element} element */
const classOf = (element) => element.getAttribute('class') ?? '';

/** @param {Element} element */
const isEditable = (element) => element instanceof HTMLElement && element.isContentEditable;

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const tag = element.localName;
  const given = element.getAttribute('role')?.trim().split(' ')[0].toLowerCase();
  if (element instanceof HTMLInputElement) {
    return given && CONTROL_ROLES.has(given) ? given : (INPUT_ROLES[element.type] ?? 'textbox');
  }
  const classes = classOf(element);
  if (/editor|CodeMirror/.test(classes) && element.matches(CODE_EDITOR)) return 'textbox';
  if (given && (CONTROL_ROLES.has(given) || !/^(a|button|select|textarea)$/.test(tag))) return given;
  if (SLIDER_HANDLE.test(classes)) return 'slider';
  if (element.hasAttribute('contenteditable') && isEditable(element)) return 'textbox';
  switch (tag) {
    case 'a':
      return element.hasAttribute('href') ? 'link' : '';
    case 'body':
      return document.designMode === 'on' ? 'textbox' : '';
    case 'table':
      return element.querySelector('table, h1, h2, form, iframe') ? '' : 'table';
    case 'aside':
      return parentOf(element)?.closest('article, section, aside') ? '' : 'complementary';
    case 'header':
    case 'footer':
      if (parentOf(element)?.closest('main, article, section, aside, nav, dialog')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return /^h[1-6]$/.test(tag) ? 'heading' : (TAG_ROLES[tag] ?? '');
  }
}

/** Fields that are, or ever were, password fields; and what they held, which a "reveal" may copy to a new field. */
const secrets = {
  fields: /** @type {WeakSet<Node>} */ (new WeakSet()),
  values: /** @type {Set<string>} */ (new Set()),
};

/** @param {Element} element */
function holdsSecret(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const { type, value } = element;
  if (type === 'password' || /(current|new)-password/.test(element.getAttribute('autocomplete') ?? '')) {
    secrets.fields.add(element);
  }
  if (!secrets.fields.has(element)) return type === 'text' && secrets.values.has(value);
  if (value.length >= 4 && secrets.values.size < 100) secrets.values.add(value);
  return true;
}

/** The lines that a code editor has drawn, in order. @param {Element} editor */
function drawnCode(editor) {
  const lines = [...editor.querySelectorAll(CODE_LINES)].filter(isShown);
  lines.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
  return lines.map((line) => (line.textContent ?? '').replaceAll('\xa0', ' ').replaceAll('\u200b', '')).join('\n');
}

/** @type {(element: HTMLElement, role: string) => string} */
function shownValue(element, role) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((each) => tidy(each.label)).join(', ');
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return FIELD_ROLES.has(role) ? element.value : '';
  }
  if (!FIELD_ROLES.has(role)) return '';
  if (element.matches(CODE_EDITOR)) return drawnCode(element);
  if (isEditable(element)) return element.innerText.replaceAll('\xa0', ' ').replace(/\n\n/g, '\n').replace(/\n$/, '');
  const announced = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return announced ?? element.querySelector('input')?.value ?? drawnText(element).replace(/^×\s*/, '');
}

/** @param {Element} element */
const isDisabled = (element) => element.matches(':disabled') || !!element.closest('[aria-disabled=true]');

/** @param {Element} element */
const isReadOnly = (element) =>
  element.matches('input[readonly], textarea[readonly], [aria-readonly=true]') ||
  !!element.querySelector('.cm-content[contenteditable=false], .cm-content[aria-readonly=true], textarea[readonly]');

/** What a native box and its `aria-checked` last agreed on. @type {WeakMap<Element, boolean>} */
const agreedStates = new WeakMap();

/** @type {(element: Element) => boolean | 'mixed' | null} */
function checkedState(element) {
  const given = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    if (element.indeterminate) return 'mixed';
    if (given === `${element.checked}`) agreedStates.set(element, element.checked);
    // A page that draws the box itself may update only one of the two, so the one that has changed is right.
    else if (given === `${!element.checked}` && agreedStates.has(element) && !(isShown(element) && hasArea(element)))
      return !agreedStates.get(element);
    return element.checked;
  }
  return given === null ? null : given === 'mixed' ? given : given === 'true';
}

/** The words that follow a control's value in the view. @type {(element: HTMLElement, role: string) => string[]} */
function statesOf(element, role) {
  const states = [];
  const is = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  if (element instanceof HTMLInputElement) {
    const { type, min, max } = element;
    if (holdsSecret(element)) states.push(element.value ? 'password filled' : 'password');
    else if (PICKER_TYPES.has(type) || type === 'file') states.push(type);
    else if (type === 'range') states.push(`${min || 0}..${max || 100}`);
  } else if (role === 'slider' && is('valuemax')) states.push(`${is('valuemin') ?? 0}..${is('valuemax')}`);
  if (role === 'canvas') states.push('(needs a screenshot)');
  if (element instanceof HTMLSelectElement && element.multiple) states.push('multiple');
  const checked = checkedState(element);
  if (checked) states.push(checked === 'mixed' ? checked : is('pressed') ? 'pressed' : 'checked');
  // Many pages mark a state only by a class.
  const marked = (/** @type {RegExp} */ name) => name.test(classOf(element));
  const chosen = checked === null && !FIELD_ROLES.has(role) && marked(/(^|\s|is-|--)(active|selected|checked)(\s|$)/);
  if (is('selected') ? is('selected') === 'true' : chosen && !is('current')) states.push('selected');
  if (is('current') && is('current') !== 'false') states.push('current');
  const expanded = element.localName === 'summary' ? `${element.parentElement?.hasAttribute('open')}` : is('expanded');
  if (expanded === 'true') states.push('expanded');
  else if (expanded === 'false' && role !== 'combobox') states.push('collapsed');
  if (isDisabled(element)) states.push('disabled');
  if (FIELD_ROLES.has(role) || role === 'checkbox') {
    if (isReadOnly(element)) states.push('readonly');
    if (element.matches(':required, [aria-required=true]')) states.push('required');
    const invalid = element.matches(':user-invalid') && /** @type {HTMLInputElement} */ (element).validationMessage;
    // The browser's own message is drawn outside the page, and may quote the value.
    if (invalid && !holdsSecret(element)) states.push(`invalid (${clip(tidy(invalid), 100)})`);
    else if (invalid || is('invalid') === 'true' || marked(/(^|\s|is-|--)(invalid|error)(\s|$)/))
      states.push('invalid');
  }
  return states;
}
