// The entry module: every function that Rust can call. `src/script/functions.rs` has the same list, and documents it.

import { isDirty, nextChange, nextFrame, readActivity, readActivityAndIndicators, startTracking } from './activity.js';
import { confirmButton, findDay, isCalendarOpen, pressBeside, readDateHints } from './calendar.js';
import { finishCapture, prepareScreen, screenContent, scrollCapture, startCapture } from './capture.js';
import { collecting } from './changes.js';
import { guardAgainstSubmit, leaveChoice, readChoice, scrollOptions, widgetAfterLabel } from './choices.js';
import { leaveField, returnToField } from './commit.js';
import { datePartOption, datePartValue } from './date-parts.js';
import {
  caretPlaced,
  copyText,
  pasteText,
  fieldInfo,
  fieldValue,
  focusEditor,
  focusField,
  focusedTextField,
  isFocusSecret,
  isMarkedInvalid,
  replaceSelection,
  setPicker,
} from './fields.js';
import { fileInput } from './files.js';
import { continueGridScan, finishGridScan, finishPaneGridScan, startGridScan, startPaneGridScan } from './grids.js';
import { hitTest, hitTestFrame, obstacleWithoutLayout, visiblePartOf } from './hit-test.js';
import { outerHtml } from './html.js';
import { readLoginFrame } from './login.js';
import { hasElement, describePoint, findHiddenText, innermostWithText, querySelector } from './lookup.js';
import { addMarks, corners, elementTexts, maskTexts, removeMarks } from './marks.js';
import { noteReport, readMotion } from './motion.js';
import { describe } from './names.js';
import { addHints, elementOf } from './nodes.js';
import { listOptions, selectOptions } from './options.js';
import { findOverflow } from './overflow.js';
import { findOverlays, hideOverlay } from './overlays.js';
import { closeNativeList, pointerArrived, startClickGuard, stopClickGuard, watchPointer } from './pointer.js';
import { blockOffsets, metrics, scrollPane, scrollPosition } from './scroll.js';
import { hideTyping, steadyCaret } from './takeover.js';
import { chooseAuthenticator, fillIfOriginAllowed, pressDirectly, readableText, wipeSecrets } from './secrets.js';
import { readSlider, sliderThumbs } from './sliders.js';
import { dumpStorage, loadStorage } from './storage.js';
import { addStyleSheet } from './style-rules.js';
import { readToggle } from './toggles.js';
import { clearViewCache, partsToHint } from './view-cache.js';
import { readPart, readView } from './view.js';
import { isVisible, visibleText } from './visibility.js';
import { endsOfWords, pointOnWords, selectWords, selectedText, textAround } from './words.js';

/** @import * as T from './types.js' */

/**
 * @typedef {object} Api Arguments and results are JSON.
 * @property {(lastRead: number) => T.DocumentView} readView
 * @property {(node: number) => T.DocumentView} readPart
 * @property {() => number[] | null} partsToHint
 * @property {() => void} clearViewCache
 * @property {(url: string, text: string | null) => void} addStyleSheet
 * @property {() => boolean} isDirty
 * @property {(node: number) => T.Description} describe
 * @property {(x: number, y: number) => T.Description | null} describePoint
 * @property {(syntax: T.SelectorSyntax, selector: string, limit: number) => T.SelectorMatches} querySelector
 * @property {(node: number, text: string) => number} innermostWithText
 * @property {(text: string) => T.HiddenMatch | null} findHiddenText
 * @property {() => T.Description[]} findOverlays
 * @property {(node: number) => void} hideOverlay
 * @property {(node: number) => boolean} isElementVisible
 * @property {(node: number) => string} visibleText
 * @property {(node: number) => string | null} nativeValue
 * @property {(node: number | null, markHidden: boolean) => string} outerHtml
 * @property {() => T.Metrics} metrics
 * @property {() => T.Overflow} findOverflow
 * @property {(node: number, scroll: boolean) => T.Point[]} corners
 * @property {() => boolean} showsPdf
 * @property {(name: string) => Promise<boolean>} isTimeZone
 * @property {(node: number, enabled: boolean, alignment: number | null) => T.HitTest} hitTest
 * @property {(frameId: string, x: number, y: number) => T.HitTest} hitTestFrame
 * @property {(node: number) => T.Obstacle | null} obstacleWithoutLayout
 * @property {(node: number) => void} startClickGuard
 * @property {() => boolean} stopClickGuard
 * @property {() => void} watchPointer
 * @property {() => boolean} pointerArrived
 * @property {() => void} closeNativeList
 * @property {(node: number) => void} pressDirectly
 * @property {(node: number | null, direction: string) => T.Scrolled | null} scrollPane
 * @property {(node: number | null, horizontal: boolean) => [number, number]} scrollPosition
 * @property {(node: number) => T.FieldInfo} fieldInfo
 * @property {(node: number) => string} fieldValue
 * @property {(byTab: boolean, next: number | null) => Promise<void>} leaveField
 * @property {() => void} returnToField
 * @property {() => Promise<void>} caretPlaced
 * @property {() => boolean} isFocusSecret
 * @property {() => string} selectedText
 * @property {(node: number) => boolean} isMarkedInvalid
 * @property {(node: number) => string[]} textAround
 * @property {(node: number, words: string) => T.Point | null} pointOnWords
 * @property {(node: number, words: string | null) => [T.Point, T.Point][]} endsOfWords
 * @property {(node: number, words: string) => number} selectWords
 * @property {(node: number, unit: T.DateUnit) => number | null} datePartValue
 * @property {(node: number, unit: T.DateUnit, number: number) => number | null} datePartOption
 * @property {(node: number) => T.DateHints} readDateHints
 * @property {(node: number, year: number, month: number, day: number) => Promise<T.CalendarDay>} findDay
 * @property {(node: number) => boolean} isCalendarOpen
 * @property {(node: number) => void} pressBeside
 * @property {(node: number) => number | null} confirmButton
 * @property {(node: number, selectAll: boolean) => boolean} focusField
 * @property {(node: number) => void} focusEditor
 * @property {() => number | null} focusedTextField
 * @property {(node: number, text: string) => void} replaceSelection
 * @property {(node: number, value: string) => {Ok: string} | {Err: string}} setPicker
 * @property {(node: number) => T.NativeList} listOptions
 * @property {(node: number, indexes: number[]) => void} selectOptions
 * @property {(node: number) => number} widgetAfterLabel
 * @property {(node: number, isFirst: boolean) => T.ChoiceState} readChoice
 * @property {(node: number, toStart: boolean) => boolean} scrollOptions
 * @property {(node: number) => void} leaveChoice
 * @property {(node: number) => void} guardAgainstSubmit
 * @property {(node: number) => T.Toggle | null} readToggle
 * @property {(node: number) => T.SliderState} readSlider
 * @property {(node: number) => number[]} sliderThumbs
 * @property {(text: string) => Promise<boolean>} pasteText
 * @property {() => string} copyText
 * @property {(node: number) => T.FileInput | null} fileInput
 * @property {(channel: string) => void} startTracking
 * @property {(channel: string) => T.Activity} readActivity
 * @property {(channel: string, pause: T.Pause) => Promise<T.Activity>} readActivityAndIndicators
 * @property {(blocks: number[], isWaiting: boolean) => T.Motion[]} readMotion
 * @property {(channel: string) => void} noteReport
 * @property {(timeoutMs: number, newsOnly: boolean) => Promise<void>} nextChange
 * @property {() => Promise<void>} nextFrame
 * @property {() => boolean} startGridScan
 * @property {(hasSettled: boolean) => Promise<T.GridScanState>} continueGridScan
 * @property {() => string} finishGridScan
 * @property {(node: number | null) => boolean} startPaneGridScan
 * @property {() => T.GridText} finishPaneGridScan
 * @property {(node: number | null, blocks: number[]) => T.BlockOffsets} blockOffsets
 * @property {() => void} startCapture
 * @property {(left: number, top: number) => void} scrollCapture
 * @property {() => Promise<T.ScreenPosition>} prepareScreen
 * @property {() => T.ScreenContent} screenContent
 * @property {() => void} finishCapture
 * @property {(labels: [number, string][]) => void} addMarks
 * @property {() => string[]} elementTexts
 * @property {(indexes: number[]) => void} maskTexts
 * @property {() => void} removeMarks
 * @property {(document: number) => T.LoginFrame} readLoginFrame
 * @property {(node: number, text: string, origins: string[], secret: boolean) => T.FillResult} fillIfOriginAllowed
 * @property {(node: number) => void} chooseAuthenticator
 * @property {() => T.ReadableText} readableText
 * @property {(selector: string) => boolean} hasElement
 * @property {() => void} wipeSecrets
 * @property {(on: boolean) => void} hideTyping
 * @property {() => void} steadyCaret
 * @property {() => Promise<T.Storage>} dumpStorage
 * @property {(storage: T.Storage) => Promise<void>} loadStorage
 */

/** @type {Api} */
export const api = {
  readView,
  readPart,
  partsToHint,
  clearViewCache,
  addStyleSheet,
  isDirty,
  describe: (node) => describe(elementOf(node)),
  describePoint,
  querySelector,
  innermostWithText,
  findHiddenText,
  findOverlays,
  hideOverlay,
  isElementVisible: (node) => isVisible(visiblePartOf(elementOf(node))),
  visibleText: (node) => visibleText(elementOf(node)),
  nativeValue,
  outerHtml,
  metrics,
  findOverflow,
  corners,
  showsPdf,
  isTimeZone,
  hitTest,
  hitTestFrame,
  obstacleWithoutLayout,
  startClickGuard,
  stopClickGuard,
  watchPointer,
  pointerArrived,
  closeNativeList,
  pressDirectly,
  scrollPane,
  scrollPosition,
  fieldInfo,
  fieldValue,
  leaveField,
  returnToField,
  caretPlaced,
  isFocusSecret,
  selectedText,
  isMarkedInvalid,
  textAround,
  pointOnWords,
  endsOfWords,
  selectWords,
  datePartValue,
  datePartOption,
  readDateHints,
  findDay,
  isCalendarOpen,
  pressBeside,
  confirmButton,
  focusField,
  focusEditor,
  focusedTextField,
  replaceSelection,
  setPicker,
  listOptions,
  selectOptions,
  widgetAfterLabel,
  readChoice,
  scrollOptions,
  leaveChoice,
  guardAgainstSubmit,
  readToggle,
  readSlider,
  sliderThumbs,
  copyText,
  pasteText,
  fileInput,
  startTracking,
  readActivity,
  readActivityAndIndicators,
  readMotion,
  noteReport,
  nextChange,
  nextFrame,
  startGridScan,
  continueGridScan,
  finishGridScan,
  startPaneGridScan,
  finishPaneGridScan,
  blockOffsets,
  startCapture,
  scrollCapture,
  prepareScreen,
  screenContent,
  finishCapture,
  addMarks,
  elementTexts,
  maskTexts,
  removeMarks,
  readLoginFrame,
  fillIfOriginAllowed,
  chooseAuthenticator,
  readableText,
  hasElement,
  wipeSecrets,
  hideTyping,
  steadyCaret,
  dumpStorage,
  loadStorage,
};

/** These take or give DOM nodes, which CDP passes as remote objects. */
export const nodeApi = {
  /** @type {typeof addHints} */
  addHints(kind, ...nodes) {
    addHints(kind, ...nodes);
    for (const node of nodes) collecting.changes?.addSubtree(node instanceof ShadowRoot ? node.host : node);
  },
  elementOf,
};

/** @param {number} node */
function nativeValue(node) {
  const element = elementOf(node);
  return element instanceof HTMLSelectElement ? element.value : null;
}

function showsPdf() {
  return document.contentType === 'application/pdf' || /^\s*%PDF-\d/.test(document.body?.firstChild?.textContent ?? '');
}

/** @param {string} timeZone */
async function isTimeZone(timeZone) {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}
