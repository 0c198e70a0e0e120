// The value of a scripted slider, and the thumbs that share its track.

import { descendantsOf } from './drawn-text.js';
import { visiblePartOf } from './hit-test.js';
import { elementOf, idOf, selfAndAncestors } from './nodes.js';
import { rangeInputOf, roleOf } from './roles.js';
import { cleanText } from './text.js';

/** @import { SliderState } from './types.js' */

/** How far above a thumb its track lies. */
const MAX_TRACK_DISTANCE = 5;
/** The middles of two thumbs of one track are at most this many pixels out of line. */
const MAX_MISALIGNMENT = 3;
/** What is this many times as long as it is wide is a track. */
const MAX_THUMB_RATIO = 3;

/** @param {Element} thumb */
const isVertical = (thumb) => thumb.closest('[aria-orientation]')?.ariaOrientation === 'vertical';

/** @param {Element} thumb */
function thumbsBeside(thumb) {
  const across = (/** @type {Element} */ each) => {
    const box = visiblePartOf(/** @type {HTMLElement} */ (each)).getBoundingClientRect();
    return isVertical(thumb) ? box.left + box.width / 2 : box.top + box.height / 2;
  };
  const isThumb = (/** @type {Element} */ each) =>
    each.localName === thumb.localName && each.role === thumb.role && roleOf(each) === 'slider';
  const isInLine = (/** @type {Element} */ each) =>
    isThumb(each) && Math.abs(across(each) - across(thumb)) <= MAX_MISALIGNMENT;
  for (const track of selfAndAncestors(thumb).slice(1, MAX_TRACK_DISTANCE)) {
    const thumbs = descendantsOf(track).filter(isInLine);
    if (thumbs.length > 1) return thumbs;
  }
  return [thumb];
}

/** @param {number} node @returns {SliderState} */
export function readSlider(node) {
  const handle = elementOf(node);
  const thumb = rangeInputOf(handle) ?? handle;
  const input = thumb instanceof HTMLInputElement ? thumb : null;
  const number = (/** @type {string | null | undefined} */ text) => (text && isFinite(+text) ? +text : null);
  const { width, height } = visiblePartOf(handle).getBoundingClientRect();
  return {
    value: number(input?.value ?? thumb.ariaValueNow),
    text: cleanText(thumb.ariaValueText),
    min: number(thumb.ariaValueMin ?? input?.min),
    max: number(thumb.ariaValueMax ?? input?.max),
    vertical: isVertical(thumb),
    isThumb: Math.max(width, height) < MAX_THUMB_RATIO * Math.min(width, height),
  };
}

/** The thumbs on the same track as this one, in order. @param {number} node */
export const sliderThumbs = (node) => thumbsBeside(elementOf(node)).map(idOf);
