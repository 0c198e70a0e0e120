// What is drawn on the page for the moment of a screenshot.

/** @type {(() => void)[]} */
let unmarkers = [];

/** Keeps passwords as dots even where the page has revealed them. */
function maskSecrets() {
  for (const input of queryAll('input').filter(
    (each) => holdsSecret(each) && each.getAttribute('type') !== 'password',
  )) {
    const { style } = /** @type {HTMLElement} */ (input);
    const before = style.cssText;
    style.setProperty('-webkit-text-security', 'disc', 'important');
    unmarkers.push(() => (style.cssText = before));
  }
}

/** Outlines controls and writes their refs on them. @param {[number, string][]} labels */
function annotate(labels) {
  const layer = document.createElement('div');
  layer.popover = 'manual';
  layer.style.cssText = 'all:initial;position:absolute;left:0;top:0;pointer-events:none';
  const root = layer.attachShadow({ mode: 'closed' });
  for (const [node, label] of labels) {
    const element = numbered.get(node)?.deref();
    const box = element instanceof Element && boxesOf(faceOf(/** @type {HTMLElement} */ (element)))[0];
    if (!box) continue;
    const [outline, tag] = [document.createElement('div'), document.createElement('span')];
    const place = `left:${box.left + scrollX}px;top:${box.top + scrollY}px;width:${box.width}px;height:${box.height}px`;
    outline.style.cssText = `position:absolute;outline:1px solid #d0006f;${place}`;
    tag.style.cssText = `position:absolute;left:-1px;top:${box.top + scrollY < 12 ? 0 : -12}px;font:bold 11px/12px sans-serif;color:#fff;background:#d0006f;padding:0 2px`;
    tag.textContent = label;
    outline.append(tag);
    root.append(outline);
  }
  document.documentElement.append(layer);
  layer.showPopover();
  unmarkers.push(() => layer.remove());
}

/** @param {[number, string][]} labels */
function mark(labels) {
  unmark();
  maskSecrets();
  if (labels.length) annotate(labels);
}

function unmark() {
  unmarkers.forEach((undo) => undo());
  unmarkers = [];
}

/** The corners of an element's box. @type {(node: number, scroll: boolean) => object[]} */
function corners(node, scroll) {
  const face = faceOf(nodeOf(node));
  if (scroll) face.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { left, top, right, bottom } = face.getBoundingClientRect();
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: left, y: bottom },
    { x: right, y: bottom },
  ];
}
