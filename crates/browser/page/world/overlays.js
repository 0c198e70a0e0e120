// Finding what floats over the page.

import { describe } from './names.js';
import { elementAt, elementOf, parentOf, queryAll, selfAndAncestors } from './nodes.js';
import { classOf } from './roles.js';
import { hasArea, isVisible, visibleText } from './visibility.js';

/** The floating layers that cover the page's content. */
export function findOverlays() {
  /** @type {Set<Element>} */
  const layers = new Set(
    queryAll('dialog[open], [aria-modal=true], [role=alertdialog]').filter((each) => isVisible(each) && hasArea(each)),
  );
  for (const down of [0.02, 0.15, 0.3, 0.5, 0.7, 0.85, 0.93, 0.98]) {
    for (const across of [0.05, 0.25, 0.5, 0.75, 0.95]) {
      const path = selfAndAncestors(elementAt(innerWidth * across, innerHeight * down));
      const layer = path.findLast((each) => getComputedStyle(each).position === 'fixed');
      if (layer && isOverlay(layer)) layers.add(layer);
    }
  }
  const outermost = [...layers].filter((layer) => !selfAndAncestors(parentOf(layer)).some((each) => layers.has(each)));
  return outermost.map(describe);
}

/** Fixed menus, side bars and the app's own shell are the page, not something over it. @param {Element} layer */
export function isOverlay(layer) {
  const text = visibleText(layer);
  if (layer.matches('main, body') || layer.querySelector('main')) return false;
  if (
    /cookie|consent|privacy|gdpr|subscribe|newsletter/i.test(
      `${layer.getAttribute('id')} ${classOf(layer)} ${text.slice(0, 2000)}`,
    )
  ) {
    return !layer.matches('header, nav') && !layer.querySelector('nav');
  }
  if (layer.matches('header, nav, aside') || layer.querySelector('nav, header nav')) return false;
  const { left, top, right, bottom, width } = layer.getBoundingClientRect();
  const central = left < innerWidth / 2 && right > innerWidth / 2 && top < innerHeight / 2 && bottom > innerHeight / 2;
  const somethingBehind = document.body.innerText.length > /** @type {HTMLElement} */ (layer).innerText.length + 2;
  return somethingBehind && (central || (top > innerHeight / 2 && width > innerWidth / 4));
}

/** Takes a layer out of view without answering it, and frees the scrolling that it locked. @param {number} node */
export function hideOverlay(node) {
  const layer = elementOf(node);
  if (layer instanceof HTMLDialogElement) layer.close();
  layer.style.setProperty('display', 'none', 'important');
  for (const each of [document.documentElement, document.body]) {
    if (getComputedStyle(each).overflowY === 'hidden') each.style.setProperty('overflow', 'visible', 'important');
  }
  for (const each of document.querySelectorAll('body > [inert]')) each.removeAttribute('inert');
}
