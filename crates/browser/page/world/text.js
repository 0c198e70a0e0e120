// Cleaning and shortening text.

/** The words of a space-separated list. */
export const wordSet = (/** @type {string} */ list) => new Set(list.split(' '));

/**
 * Text on one line, without the characters that draw nothing or only an icon.
 * @param {string | null | undefined} text
 */
export const cleanText = (text) => (text ?? '').replace(INVISIBLE_CHARACTERS, '').replace(/\s+/g, ' ').trim();

/** Control characters, invisible formatting and private-use icons. */
export const INVISIBLE_CHARACTERS =
  /[[\p{Cc}--\s]\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\ue000-\uf8ff\u{e0000}-\u{e005f}]/gv;

/** @type {(text: string, maxLength: number) => string} */
export function truncate(text, maxLength) {
  if (text.length <= maxLength) return text;
  // The cut may fall inside a surrogate pair.
  const start = text.slice(0, maxLength).toWellFormed();
  return `${start.replace(/\ufffd$/, '')}…`;
}

/** Text in a form that ignores case and spacing. @param {string} text */
export const comparable = (text) => cleanText(text).toLowerCase().replaceAll(' ', '');
