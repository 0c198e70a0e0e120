// A click that needs no point. Obscura's mouse events go to whatever its own layout puts at theirs.

/* exported clickElement */

/** @param {HTMLElement} element */
function clickElement(element) {
  /** @param {string} type */
  const send = (type) =>
    element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
  send('pointerdown');
  if (send('mousedown')) element.focus();
  send('pointerup');
  send('mouseup');
  // An SVG element has no `click`.
  if (element.click) element.click();
  else send('click');
}
