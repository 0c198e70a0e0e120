/**
 * Says where the page is and which selectors match something visible, all at one moment.
 * @param {(selector: string) => Element[]} select
 * @param {string[]} selectors
 * @param {string | null} mark lets a later selector name this very document
 */
(select, selectors, mark) => {
  if (mark) document.documentElement.setAttribute('data-webrain-checked', mark);
  const visible = selectors.map((selector) => {
    try {
      return select(`${selector} >> visible=true`).length > 0;
    } catch {
      return null;
    }
  });
  return { href: location.href, origin: location.origin, visible };
};
