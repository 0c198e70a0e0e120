// Image maps: an `<area>` has no box of its own, and is drawn as a part of the image that uses its map.

/** The links of the map that an image uses. @param {HTMLImageElement} image @returns {HTMLAreaElement[]} */
export function areasOf(image) {
  if (!image.useMap) return [];
  const name = CSS.escape(image.useMap.replace('#', ''));
  const map = /** @type {Document} */ (image.getRootNode()).querySelector(`map[name="${name}"], map[id="${name}"]`);
  return [...(map?.querySelectorAll('area') ?? [])].filter((area) => area.hasAttribute('href'));
}

/** The image in which an element is drawn, if it is an area. @param {Element} element */
export function imageOf(element) {
  if (element.localName !== 'area') return undefined;
  const images = /** @type {Document} */ (element.getRootNode()).querySelectorAll('img');
  return [...images].find((image) => areasOf(image).some((area) => area === element));
}

/** The box around an area's shape, in the viewport. @type {(area: Element, image: Element) => DOMRect} */
export function areaBox(area, image) {
  const imageBox = image.getBoundingClientRect();
  const shape = area.getAttribute('shape')?.toLowerCase() ?? 'rect';
  let coords = (area.getAttribute('coords')?.match(/-?[\d.]+/g) ?? []).map(Number);
  if (shape === 'default' || coords.length < 3) return imageBox;
  if (shape.startsWith('circ')) {
    const [x, y, radius] = coords;
    coords = [x - radius, y - radius, x + radius, y + radius];
  }
  const xs = coords.filter((_, index) => index % 2 === 0);
  const ys = coords.filter((_, index) => index % 2 === 1);
  const left = Math.min(...xs);
  const top = Math.min(...ys);
  return new DOMRect(imageBox.left + left, imageBox.top + top, Math.max(...xs) - left, Math.max(...ys) - top);
}
