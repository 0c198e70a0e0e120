// The watch page: shows a session's tab and status, and passes the user's input on while they have control.
// All that comes from the session is set as text.

/** A finger that moves further than this scrolls the page, and does not tap it. */
const TAP_PIXELS = 8;
const WHEEL_LINE_PIXELS = 40;
const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Escape|Arrow\w+|Home|End|Page(Up|Down))$/;

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const picture = byId('picture');
const keys = byId('keys');
let hasControl = false;
/** The size of the tab's viewport. */
let tabSize = { width: 0, height: 0 };

/** @type {(id: string, text: string) => void} */
function showNotice(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

/** @param {{url: string, dialog: string | null, request: string, actions: string[], userHasControl: boolean}} status */
function showStatus(status) {
  hasControl = status.userHasControl;
  document.body.classList.toggle('in-control', hasControl);
  byId('state').textContent = hasControl ? 'You have control' : 'The agent has control';
  byId('control').textContent = hasControl ? 'Hand back' : 'Take over';
  byId('control').disabled = false;
  byId('address').textContent = status.url || 'No page is open';
  byId('keyboard').hidden = !hasControl;
  showNotice('request', status.request && `You are needed: ${status.request}`);
  byId('dialog').hidden = !status.dialog;
  byId('question').textContent = `The page shows ${status.dialog}`;
  byId('answer').hidden = !status.dialog?.startsWith('a prompt');
  byId('accept').disabled = byId('dismiss').disabled = !hasControl;
  const items = status.actions.map((step) => Object.assign(document.createElement('li'), { textContent: step }));
  byId('actions').replaceChildren(...items);
}

const events = new EventSource('events');
events.addEventListener('status', ({ data }) => showStatus(JSON.parse(data)));
events.addEventListener('picture', ({ data }) => {
  const { jpeg, ...size } = JSON.parse(data);
  tabSize = size;
  picture.src = `data:image/jpeg;base64,${jpeg}`;
});
events.addEventListener('error', () => {
  byId('state').textContent = 'Not connected: the session may have ended';
  byId('control').disabled = true;
});

/** Requests go one after another, so that input keeps its order and arrives before a hand-back. */
let lastRequest = Promise.resolve();
/** Input that waits for the request before it. @type {{kind: string}[]} */
const waiting = [];

/** @type {(path: string, body?: () => string) => void} */
function post(path, body) {
  lastRequest = lastRequest
    .then(() => fetch(path, { method: 'POST', body: body?.() }))
    .then(async (response) => showNotice('problem', response.ok ? '' : await response.text()))
    .catch(() => showNotice('problem', 'That did not reach the session.'));
}

/** @param {{kind: string, [field: string]: unknown}} input */
function send(input) {
  if (!hasControl) return;
  if (waiting.push(input) === 1) post('input', () => JSON.stringify(waiting.splice(0)));
}

byId('control').addEventListener('click', () => {
  post(hasControl ? 'hand-back' : 'take-over');
  // Input may follow before the server has answered.
  hasControl = !hasControl;
  byId('control').blur();
});
byId('zoom').addEventListener('click', () => {
  byId('zoom').ariaPressed = String(document.body.classList.toggle('zoomed'));
});
for (const id of ['accept', 'dismiss']) {
  byId(id).addEventListener('click', () => {
    send({ kind: 'dialog', accept: id === 'accept', text: byId('answer').value || null });
    byId('answer').value = '';
  });
}
for (const button of document.querySelectorAll('button')) {
  if (!button.dataset.key) continue;
  // A phone would close its keyboard if the focus moved.
  button.addEventListener('mousedown', (event) => event.preventDefault());
  button.addEventListener('click', () => send({ kind: 'key', chord: button.dataset.key }));
}

/** Where an event is in the tab's viewport. @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const { x, y, width, height } = picture.getBoundingClientRect();
  return { x: ((clientX - x) * tabSize.width) / width, y: ((clientY - y) * tabSize.height) / height };
}

/** The held keys. Command counts as the session's own key for shortcuts. @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  const held = { Mod: event.ctrlKey || event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/** @type {(event: MouseEvent, down: boolean) => void} */
function sendButton(event, down) {
  const { button, detail } = event;
  send({ kind: 'button', ...pointOf(event), button, down, count: detail || 1, modifiers: modifiersOf(event) });
}

// A tap on a phone arrives as these mouse events too.
let isPressed = false;
picture.addEventListener('mousedown', (event) => {
  event.preventDefault();
  if (matchMedia('(pointer: fine)').matches) keys.focus({ preventScroll: true });
  isPressed = true;
  sendButton(event, true);
});
addEventListener('mouseup', (event) => {
  if (isPressed) sendButton(event, false);
  isPressed = false;
});
addEventListener('mousemove', (event) => {
  if (isPressed || event.target === picture) send({ kind: 'move', ...pointOf(event), held: isPressed });
});
picture.addEventListener('contextmenu', (event) => hasControl && event.preventDefault());
picture.addEventListener('wheel', (event) => {
  if (!hasControl || event.ctrlKey) return;
  event.preventDefault();
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
  send({ kind: 'wheel', ...pointOf(event), across: event.deltaX * scale, down: event.deltaY * scale });
});

/** Where a finger was when it last scrolled. @type {PointerEvent | null} */
let touch = null;
picture.addEventListener('pointerdown', (event) => {
  touch = event.pointerType === 'touch' && event.isPrimary ? event : null;
});
picture.addEventListener('pointermove', (event) => {
  if (!touch || event.pointerId !== touch.pointerId || Math.abs(event.clientY - touch.clientY) < TAP_PIXELS) return;
  send({ kind: 'wheel', ...pointOf(event), across: 0, down: pointOf(touch).y - pointOf(event).y });
  touch = event;
});

/** Whether a key or a paste is for the tab, and not for a control of this page. @param {Event} event */
const isForTab = ({ target }) => hasControl && (target === keys || target === document.body);

addEventListener('keydown', (event) => {
  if (!isForTab(event) || event.isComposing) return;
  const isCharacter = [...event.key].length === 1;
  // AltGr comes as Control and Alt.
  const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
  if (isCharacter && !isShortcut) send({ kind: 'text', text: event.key });
  else if (NAMED_KEYS.test(event.key) || /^[azy]$/i.test(event.key)) {
    send({ kind: 'key', chord: [...modifiersOf(event), event.key].join('+') });
  } else return;
  event.preventDefault();
});
addEventListener('paste', (event) => {
  if (!isForTab(event)) return;
  event.preventDefault();
  send({ kind: 'text', text: event.clipboardData?.getData('text/plain') ?? '' });
});

/** Phones and input methods give text with no keys. */
function sendComposed() {
  if (keys.value) send({ kind: 'text', text: keys.value });
  keys.value = '';
}
keys.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || sendComposed());
keys.addEventListener('compositionend', sendComposed);
