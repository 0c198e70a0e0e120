// What Rust may call, by name. Arguments arrive as values.

// prettier-ignore
const api = {
  adopt, aim, arm, awaitPointer, choose, clipboard, closeNativeList, corners, field, fileInput, focusEditor, focusField, focusedEntry,
  frameAt, guard, held, hiddenMatch, hindrance, hideOverlay, holderOf, html, mark, matching, metrics, nextChange, nextFrame,
  nodeOf, options, overlays, pointed, pointerArrived, probe, read, replaceSelection, scrollList, scrollPane, scrollPosition, setPicker,
  unguard, unmark,
  beginSweep, endSweep, sweepOn,
  beginSurvey, dressScreen, endSurvey, screenContent, scrollSurvey,
  showsPdf: () => document.contentType === 'application/pdf' || /^\s*%PDF-\d/.test(document.body?.firstChild?.textContent ?? ''),
  chooseAuthenticator, dumpStorage, fillChecked, heldTexts, loadStorage, maskTexts, pressDirectly, readable, surveySignIn,
  wipeSecrets,
  describe: (/** @type {number} */ node) => describe(nodeOf(node)),
  isTimeZone: (/** @type {string} */ timeZone) => Promise.try(() => !!new Intl.DateTimeFormat('en', { timeZone })).catch(() => false),
  isUnread: () => activity.unread,
  isThere: (/** @type {number} */ node) => isShown(faceOf(nodeOf(node))),
};
