// The records that the scripts give to Rust. Each has a type of the same name in `src/script`, which documents it.

/**
 * @typedef {[document: number, id: number]} NodeId
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number}} Size
 * @typedef {{x: number, y: number, width: number, height: number}} Rectangle
 * @typedef {{x: number, y: number, width: number, height: number}} Area
 * @typedef {{viewport: Size, page: Size, scroll: Point, scale: number}} Metrics
 * @typedef {{width: number, elements: OverflowingElement[]}} Overflow
 * @typedef {{element: string, text: string, by: number}} OverflowingElement
 * @typedef {{node: number, role: string, name: string}} Description
 */

/**
 * @typedef {'text' | 'item' | 'term' | 'table' | 'row' | 'code' | 'alert' | 'status' | 'h1' | 'h2' | 'h3' | 'h4' | 'h5' | 'h6' | 'frame'} LineKind
 * @typedef {{node: number, role: string, name: string, value?: string, state?: string, href?: string, focused?: boolean, guessed?: boolean, labelled?: boolean, inserted?: boolean, typed?: boolean}} Control
 * @typedef {{id: string, name: string}} FrameLink
 * @typedef {{node: number, kind: LineKind, cells: (string | Control)[][], frame?: FrameLink}} ViewLine
 * @typedef {{node: number, role: string, name: string, from: number, to: number, items: [number, number][], modal?: boolean}} Group
 * @typedef {{title: string, lines: ViewLine[], groups: Group[], truncated: boolean, hidden: number[], passwords: string[], messages: [string, boolean][], anchor: number | null, patch?: Patch}} DocumentView
 * @typedef {{number: number, kept: KeptLines[], isCached: boolean, missingSheets: string[]}} Patch
 * @typedef {{at: number, from: number, count: number}} KeptLines
 */

/**
 * @typedef {'css' | 'xpath'} SelectorSyntax
 * @typedef {{invalid: boolean, shown: number[], hidden: number[]}} SelectorMatches
 * @typedef {{opener: number | null}} HiddenMatch
 * @typedef {'disabled' | 'hidden' | 'moving' | 'covered' | 'unreachable'} Obstacle
 * @typedef {{point?: Point, obstacle?: Obstacle, cover?: Description, scrolled?: boolean, mayBeMoving?: boolean, needsMoveFirst?: boolean}} HitTest
 * @typedef {{pane: Description | null, moved: number}} Scrolled
 * @typedef {{offsets: (number | null)[], filled: boolean}} BlockOffsets
 * @typedef {'scrolling' | 'waiting' | 'done'} GridScanState
 * @typedef {{rows: string[][], whole: boolean}} GridText
 */

/**
 * @typedef {'line' | 'lines' | 'rich' | 'code' | 'terminal' | 'boxes' | 'picker' | 'select' | 'dropdown' | 'slider' | 'none'} Pattern
 * @typedef {{node: number, pattern: Pattern, format: string, boxes: number[], dates: DatePart[][], part: number | null, suggests: boolean, mayOpenCalendar: boolean, isInlineEditor: boolean, maxLength: number | null, min: number | null, max: number | null, readonly: boolean, secret: boolean}} FieldInfo
 */

/**
 * @typedef {'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'period'} DateUnit
 * @typedef {{node: number, unit: DateUnit, isList: boolean}} DatePart
 * @typedef {{samples: string[], isDayFirst: boolean, rangeEnd: number | null, isInline: boolean}} DateHints
 * @typedef {'noCalendar' | 'turned' | 'unavailable' | 'shown' | 'selected'} DayState
 * @typedef {{state: DayState, node: number | null}} CalendarDay
 */

/**
 * @typedef {{node?: number, lines: string[], value: string, checked?: boolean, selected: boolean, disabled: boolean, expander?: number | null, expanded?: boolean}} ListOption
 * @typedef {{multiple: boolean, options: ListOption[]}} NativeList
 * @typedef {{opener: number, options: ListOption[], inline?: boolean, single?: boolean, unreadable?: boolean, open?: boolean, shown?: string[], added?: string[], removed?: string[], search?: number | null, text?: string, hasMessage?: boolean, hasButtons?: boolean, mayTakeTags?: boolean, escapeIsSafe?: boolean}} ChoiceState
 * @typedef {{pressable: number, checked: boolean | null, radio: boolean, disabled: boolean}} Toggle
 * @typedef {{value: number | null, text: string, min: number | null, max: number | null, vertical: boolean, isThumb: boolean}} SliderState
 * @typedef {{node: number, multiple: boolean, disabled: boolean}} FileInput
 */

/**
 * @typedef {'timer' | 'sleep' | 'interval' | 'frame' | 'task' | 'request' | 'stream' | 'reply' | 'message' | 'push'} WorkKind
 * @typedef {{kind: WorkKind, label: string, fromLoad: boolean, age: number, lineageAge: number, delay: number, repeats: number, again: boolean, retry: boolean, mayBeBeacon: boolean, fed: boolean, pause: number, idle: boolean, writes: boolean, gap: number, sinceChange: number, sinceGrowth: number}} Work
 * @typedef {{work: Work[] | null, earlier: Work[], olderRequests: number, animations: number[], changes: number, readyState: DocumentReadyState, hasMotion: boolean, hadAction: boolean, isBlank?: boolean, looksLoading?: boolean, textLength?: number, showsProgress?: boolean, showsToast?: boolean}} Activity
 * @typedef {'none' | 'turn' | 'change'} Pause
 * @typedef {'none' | 'numbers' | 'own'} Motion
 */

/**
 * @typedef {{frame: Area, left: number, top: number, width: number, height: number, viewport: [number, number], isPage: boolean}} ScreenPosition
 * @typedef {{text: string, x: number, y: number, paragraph: number}} Word
 * @typedef {{words: Word[], figures: Rectangle[], frames: [string, Rectangle][]}} ScreenContent
 */

/**
 * @typedef {{origin?: string, local: [string, string][], databases: import('./storage.js').SavedDatabase[], skipped: number}} Storage
 * @typedef {'filled' | 'wrongOrigin' | 'refused'} FillResult
 * @typedef {{hiddenFields: string, all: string}} ReadableText
 * @typedef {{order: number, path: number[], form: number | null, aside: boolean, dialog: boolean, sendsTo: string | null}} LoginPlace
 * @typedef {'text' | 'email' | 'tel' | 'search' | 'password' | 'hidden' | 'select' | 'toggle' | 'other'} LoginFieldKind
 * @typedef {{element: NodeId, kind: LoginFieldKind, name: string, id: string, autocomplete: string, label: string, hint: string, heading: string, formName: string, value: string, filled: boolean, shown: boolean, unmasked: boolean, disabled: boolean, skipped: boolean, readOnly: boolean, required: boolean, invalid: boolean, maxLength: number | null, numeric: boolean, boxes: number, place: LoginPlace}} LoginField
 * @typedef {{element: NodeId, caption: string, name: string, shown: boolean, submits: boolean, toggles: boolean, link: boolean, leadsTo: string | null, place: LoginPlace}} LoginButton
 * @typedef {{origin: string, title: string, fields: LoginField[], buttons: LoginButton[], addresses: string[], hasText: boolean, greetings: string[], outline: string[], alerts: string[], refuses: boolean, controls: number, signOut: boolean, holdsSignOut: boolean, captcha: boolean, wantsPerson: boolean, codeWasSent: boolean, busy: boolean, stored: number}} LoginFrame
 */

export {};
