// Putting a secret into a field, finding one in the document, and taking it out again.

/**
 * The origin is checked in the same task that inserts the text, so no navigation or change of focus can come between.
 * @type {(node: number, text: string, origins: string[], secret: boolean) => 'filled' | 'foreign' | 'refused'}
 */
function fillChecked(node, text, origins, secret) {
  if (!origins.includes(self.origin)) return 'foreign';
  const input = /** @type {HTMLInputElement} */ (nodeOf(node));
  if (secret) secrets.fields.add(input);
  if (!secret && input.value === text) return 'filled';
  input.focus();
  input.select();
  if (focusedElement() !== input) return 'refused';
  // The boxes of a code often listen for keys alone.
  const key = {
    key: text.length === 1 ? text : 'Unidentified',
    keyCode: text.length === 1 ? text.charCodeAt(0) : 0,
    bubbles: true,
    cancelable: true,
    composed: true,
  };
  const untaken = input.dispatchEvent(new KeyboardEvent('keydown', key));
  if ((untaken || text.length > 1) && focusedElement() === input) document.execCommand('insertText', false, text);
  input.dispatchEvent(new KeyboardEvent('keyup', key));
  const squeeze = (/** @type {string} */ value) => value.replace(/[\s-]/g, '').toLowerCase();
  return text.length === 1 || squeeze(input.value) === squeeze(text) ? 'filled' : 'refused';
}

/**
 * Where a form offers several devices for its code, picks the one that makes codes from a seed.
 * @param {number} node
 */
function chooseAuthenticator(node) {
  for (const select of /** @type {HTMLSelectElement[]} */ (
    within(groupOf(/** @type {HTMLInputElement} */ (nodeOf(node))), 'select')
  )) {
    const index = [...select.options].findIndex((option) =>
      /totp|authenticator/i.test(`${option.value} ${option.label}`),
    );
    if (index >= 0 && index !== select.selectedIndex) choose(numberOf(select), [index]);
  }
}

/** Presses what the pointer cannot reach, such as a button under a cookie banner. @param {number} node */
const pressDirectly = (node) => nodeOf(node).click();

const allInputs = () => /** @type {HTMLInputElement[]} */ (queryAll('input, textarea'));

function wipeSecrets() {
  for (const input of allInputs().filter((each) => holdsSecret(each) && each.value)) {
    input.removeAttribute('value');
    input.value = '';
    announceChange(input);
  }
}

/** @param {'localStorage' | 'sessionStorage'} name */
function storedText(name) {
  try {
    return Object.entries(self[name]).sort().flat().join('\n');
  } catch {
    return '';
  }
}

/** A number that changes when the origin's storage does; 0 if it is empty. */
function storageDigest() {
  const text = storedText('localStorage') + storedText('sessionStorage');
  let digest = 0;
  for (let at = 0; at < text.length; at++) digest = (digest * 31 + text.charCodeAt(at)) >>> 0;
  return digest;
}

/** What a script could read here: first from fields that people cannot, then from anywhere. */
function readable() {
  const unseen = allInputs().filter((each) => holdsSecret(each) || each.type === 'hidden');
  const markup = allRoots().map((root) =>
    root instanceof ShadowRoot ? root.innerHTML : root.documentElement.outerHTML,
  );
  const rest = [location.href, document.cookie, storedText('localStorage'), storedText('sessionStorage'), ...markup];
  return [unseen.map((each) => each.value).join('\n'), [...allInputs().map((each) => each.value), ...rest].join('\n')];
}

/** @type {HTMLElement[]} */
let textHolders = [];

/** The text of each element that has some of its own. `maskTexts` takes indexes into this list. */
function heldTexts() {
  const holds = (/** @type {Element} */ each) =>
    each.matches('input, textarea') ||
    [...each.childNodes].some((child) => child instanceof Text && /\S/.test(child.data));
  textHolders = /** @type {HTMLElement[]} */ (queryAll('title, :not(script, style, head *)').filter(holds));
  return textHolders.map((each) =>
    each instanceof HTMLInputElement || each instanceof HTMLTextAreaElement ? each.value : each.textContent,
  );
}

/** Draws those elements' text as dots, until `unmark`. @param {number[]} indexes */
function maskTexts(indexes) {
  for (const holder of indexes.map((index) => textHolders[index])) {
    if (holder instanceof HTMLTitleElement) {
      // A printed page carries its title as text.
      const { text } = holder;
      holder.text = '••••';
      unmarkers.unshift(() => (holder.text = text));
      continue;
    }
    const { style } = holder;
    const before = style.cssText;
    style.setProperty('-webkit-text-security', 'disc', 'important');
    unmarkers.unshift(() => (style.cssText = before));
  }
  textHolders = [];
}
