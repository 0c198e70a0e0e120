// Runs in the page's own world, before its scripts, and keeps a record of their work. `wrappers.js` feeds it.
//
// Each piece of work belongs to an epoch: that of the work whose callback started it or, where that is not known,
// the present one. Epoch 0 is the page's loading, and each action opens the next. Work is remembered until it ends.
// The tracker only reports. It leaves no global behind.

/**
 * @typedef {object} Routine Work that may come round again: one timer's callback, one address, one stream.
 * @property {number} id
 * @property {unknown} identity
 * @property {string} [family] For a timer, its identity less its delay.
 * @property {number} epoch
 * @property {boolean} fed Whether the network feeds it.
 * @property {number} rounds How often it has run.
 * @property {number} unwatchedRounds How many of those came before all changes could be seen.
 * @property {number} changingRounds In how many it changed the page.
 * @property {number} lastChangingRound
 * @property {number} lastAskingRound The last one in which it made a request.
 * @property {number} changed When it last changed the page.
 * @property {number} grew When it last added text.
 * @property {number} gap The longest time between two of its changes.
 * @property {boolean} writes Whether it has changed text.
 * @property {boolean} moves Whether it has been seen to change the page by itself.
 * @property {Set<string>} asked The requests that it has made.
 * @property {Work} [exchange] For a stream or socket, the action's wait for what comes on it.
 */

/**
 * @typedef {object} Work `Work` in `src/script/activity.rs` documents the fields that are reported.
 * @property {import('./world/types.js').WorkKind | 'socket'} kind
 * @property {string} label
 * @property {number} epoch
 * @property {number} born When its first ancestor started.
 * @property {number} started
 * @property {number} delay
 * @property {Routine[]} ancestry Its own routine and those of its ancestors, newest first.
 * @property {Routine} routine The one that is credited with its changes: the loop that it is part of, or its own.
 * @property {boolean} isRound Whether it is a round of its routine, and not a later step of one.
 * @property {boolean} loops Whether it is part of something that has come round again.
 * @property {number} repeats
 * @property {boolean} again
 * @property {boolean} retry
 * @property {boolean} [mayBeBeacon]
 * @property {number} pause
 * @property {string} [family]
 */

/** @typedef {ReturnType<typeof track>} Tracker */

/* exported track */

/** @param {string} channel The name of the events by which our isolated world asks and is answered. */
function track(channel) {
  const { apply } = Reflect;
  const { stringify, parse } = JSON;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const NativeCustomEvent = CustomEvent;
  const now = performance.now.bind(performance);
  const microtask = queueMicrotask.bind(window);
  const currentEvent = Object.getOwnPropertyDescriptor(window, 'event')?.get;
  /** Microtasks run before any other task, so what an `await` chain starts within this many is provably its own. */
  const OWNED_MICROTASKS = 24;
  const MAX_ANCESTRY = 12;
  /** A callback that has been set this often in a row is a loop, even if each delay was another. */
  const MIN_UNEVEN_ROUNDS = 2;
  const MAX_REMEMBERED = 1000;
  /** For this long after an action has sent something, what comes from the server may be the answer. */
  const ANSWER_MS = 10_000;
  /** The same on a socket that is also known to carry a ticker. */
  const BUSY_SOCKET_ANSWER_MS = 1000;
  /** For this long after an action, a timer that was idle and now submits something may be saving what the action changed. */
  const AUTOSAVE_MS = 5000;
  const MAX_HOLD_MS = 1500;
  const NEVER = -1e9;

  /**
   * A collection with its own copy of its methods, since the page may replace those of the prototype.
   * @type {<T extends object>(collection: T) => T}
   */
  const hardened = (/** @type {any} */ collection) => {
    for (const name of ['add', 'get', 'set', 'has', 'delete', 'clear', 'forEach', 'push', 'shift']) {
      Object.defineProperty(collection, name, { value: collection[name] });
    }
    return collection;
  };

  /** @type {Set<Work>} */
  const pending = hardened(new Set());
  /** Whose work the listeners of a request, port or socket continue. @type {WeakMap<EventTarget, () => Work>} */
  const sources = hardened(new WeakMap());
  /** For each timer that has fired, whether it has ever changed the page or started work. @type {Map<unknown, boolean>} */
  const timerEffects = hardened(new Map());
  /** The page's own loops that the action has stopped, by identity. It may start them again. @type {Map<unknown, Work>} */
  const stoppedLoops = hardened(new Map());
  /** @type {Work | null} */
  let owner = null;
  let ownedFor = 0;
  let epoch = 0;
  let epochStarted = NEVER;
  let lastRoutine = 0;
  /** When the present action last sent a request or message. */
  let lastSent = NEVER;
  /** How many requests older work has sent since the action. */
  let olderRequests = 0;
  /** Until our isolated world reports changes, any work may have changed the page. */
  let isWatched = false;
  /** Whether the page listens for anything that the browser reports only when it draws a frame. */
  let followsFrames = false;
  let heldUntil = NEVER;

  /** The work whose callback is running. `window.event` lasts through the microtasks that follow a listener. */
  function currentOwner() {
    if (owner) return owner;
    const target = currentEvent && apply(currentEvent, window, [])?.target;
    const source = target && (sources.get(target) ?? sources.get(target.transaction));
    return source ? /** @type {Work} */ (source()) : null;
  }

  /** @type {(identity: unknown, epoch: number, fed: boolean) => Routine} */
  function newRoutine(identity, epoch, fed) {
    const counts = {
      rounds: 0,
      unwatchedRounds: 0,
      changingRounds: 0,
      lastChangingRound: -1,
      lastAskingRound: 0,
      changed: NEVER,
      grew: NEVER,
      gap: 0,
    };
    return { id: ++lastRoutine, identity, epoch, fed, ...counts, writes: false, moves: false, asked: new Set() };
  }

  /** @param {Work} work */
  function remember(work) {
    let excess = pending.size - MAX_REMEMBERED;
    if (excess >= 0) pending.forEach((oldest) => excess-- >= 0 && pending.delete(oldest));
    pending.add(work);
    return work;
  }

  /**
   * Starts a round of a routine. It is one that has run before if an ancestor had the same `identity`.
   * @type {(kind: Work['kind'], identity: unknown, details?: Partial<Work>, parent?: Work | null) => Work}
   */
  function begin(kind, identity, details = {}, parent = currentOwner()) {
    const before = parent ? parent.ancestry : [];
    const isNetwork = kind === 'request' || kind === 'stream' || kind === 'socket';
    const { family } = details;
    let relatives = 0;
    for (let i = 0; i < before.length; i++) if (family && before[i].family === family) relatives++;
    let own = null;
    let repeats = 0;
    for (let i = 0; i < before.length; i++) {
      const hasUnevenPace = relatives >= MIN_UNEVEN_ROUNDS && before[i].family === family;
      if (before[i].identity !== identity && !hasUnevenPace) continue;
      // A timer that comes round again by way of a request is the pause of a poll.
      if (!own) for (let between = 0; between < i; between++) before[i].fed ||= before[between].fed;
      own ??= before[i];
      repeats++;
    }
    own ??= { ...newRoutine(identity, parent ? parent.epoch : epoch, isNetwork), family };
    const ancestry = [own];
    for (let i = 0; i < before.length && ancestry.length < MAX_ANCESTRY; i++) ancestry[ancestry.length] = before[i];
    const isLoop = repeats > 0 || kind === 'interval' || kind === 'stream' || kind === 'socket';
    const routine = !isLoop && parent?.loops ? parent.routine : own;
    if (isNetwork) routine.fed = true;
    if (parent) noteEffect(parent);
    return remember({
      kind,
      label: kind === 'stream' && parent ? parent.label : '',
      epoch: parent ? parent.epoch : epoch,
      born: parent ? parent.born : now(),
      started: now(),
      delay: 0,
      ancestry,
      routine,
      isRound: true,
      loops: isLoop || !!parent?.loops,
      repeats,
      again: !!parent?.again,
      retry: !!parent?.retry && (parent.kind === 'request' || parent.kind === 'task'),
      pause: (parent && parent.kind !== 'request' ? parent.pause : 0) + (details.delay ?? 0),
      ...details,
    });
  }

  /** Starts a later step of the work that is running, such as reading a body. @type {(kind: Work['kind']) => Work} */
  function step(kind) {
    const parent = currentOwner();
    if (!parent) return begin(kind, {});
    noteEffect(parent);
    const pause = parent.kind === 'request' && kind !== 'request' ? 0 : parent.pause;
    return remember({ ...parent, kind, started: now(), delay: 0, isRound: false, pause });
  }

  /**
   * Starts a request. `route` is the same for the rounds of a poll and the pages of a list, `exact` only for the first.
   * @type {(label: string, route: string, exact: string, submits: boolean) => Work}
   */
  function request(label, route, exact, submits) {
    const parent = currentOwner();
    const work = begin('request', route, { label, retry: false }, parent);
    const { asked } = work.routine;
    if (parent?.routine === work.routine && parent.kind === 'interval') work.repeats = parent.repeats + 1;
    work.again = asked.has(exact);
    if (asked.size < MAX_REMEMBERED) asked.add(exact);
    const wasIdle = work.loops && work.routine.rounds - work.routine.lastAskingRound > 1;
    work.routine.lastAskingRound = work.routine.rounds;
    if (submits && wasIdle && work.epoch < epoch && now() - epochStarted < AUTOSAVE_MS) {
      Object.assign(work, { epoch, born: now(), mayBeBeacon: true });
    }
    if (work.epoch < epoch) olderRequests++;
    else if (epoch > 0) lastSent = now();
    if (submits && epoch > 0 && work.epoch === epoch) {
      // The outcome may be pushed on a connection that was open already.
      pending.forEach(({ kind, routine }) => {
        const isOlder = (kind === 'stream' || kind === 'socket') && routine.epoch < epoch;
        if (isOlder && routine.exchange?.epoch !== epoch) expectMessages(routine, 'push');
      });
    }
    return work;
  }

  /** Starts the running work's wait for messages on a connection. @type {(on: Routine, kind: 'message' | 'push') => void} */
  function expectMessages(on, kind) {
    const sender = currentOwner();
    if (sender && sender.epoch < epoch) return;
    if (epoch > 0) lastSent = now();
    if (on.exchange) pending.delete(on.exchange);
    on.exchange = begin(kind, {}, {}, null);
  }

  /** The work that the listeners of a connection continue: the action's, while it may get its answer. @param {Work} connection */
  function receiver(connection) {
    const { exchange, moves } = connection.routine;
    if (!exchange || exchange.epoch < epoch) return connection;
    const isAnswer = moves ? now() - exchange.born < BUSY_SOCKET_ANSWER_MS : isOpen(exchange);
    return isAnswer ? { ...connection, epoch } : connection;
  }

  /** @param {Work} exchange */
  const isOpen = ({ born, routine }) => now() - born < ANSWER_MS || now() - routine.changed < ANSWER_MS;

  /** @param {Work} connection */
  function noteMessage(connection) {
    const { routine } = connection;
    routine.rounds++;
    // What such a message did to the page is not known, so a reader has to wait for the next.
    if (!isWatched && connection.kind === 'stream') connection.repeats++;
    if (!routine.exchange || routine.moves) return;
    routine.exchange.repeats++;
    routine.exchange.started = now();
  }

  /** @param {Work} work */
  function noteEffect({ ancestry }) {
    if (timerEffects.has(ancestry[0].identity)) timerEffects.set(ancestry[0].identity, true);
  }

  function release() {
    if (--ownedFor > 0) microtask(release);
    else owner = null;
  }

  /** Ends `work`. @param {Work} work */
  function end(work) {
    if (!pending.delete(work) || !work.isRound) return;
    const own = work.ancestry[0];
    own.rounds++;
    if (!isWatched) {
      work.routine.grew = now();
      own.changingRounds = own.unwatchedRounds = own.rounds;
    }
    const isNewTimer = work.kind === 'timer' && !timerEffects.has(own.identity);
    if (isNewTimer && timerEffects.size < MAX_REMEMBERED) timerEffects.set(own.identity, false);
  }

  /** Forgets work that will not run after all. @param {Work | undefined} work */
  function cancel(work) {
    if (!work || !pending.delete(work)) return;
    const isOwnLoop = work.epoch === 0 && (work.kind === 'interval' || work.repeats > 0);
    if (isOwnLoop && epoch > 0 && work.delay > 0) stoppedLoops.set(work.ancestry[0].identity, work);
  }

  /** Starts a timer or frame callback. @type {(kind: Work['kind'], identity: string, details: Partial<Work>) => Work} */
  function schedule(kind, identity, details) {
    const restarted = stoppedLoops.get(identity);
    stoppedLoops.delete(identity);
    return begin(kind, identity, details, restarted ?? currentOwner());
  }

  /** Ends `work`, and makes it the owner of what starts next. @param {Work} work */
  function finish(work) {
    end(work);
    owner = work;
    if (ownedFor <= 0) microtask(release);
    ownedFor = OWNED_MICROTASKS;
  }

  /** Says whose work the listeners of `target` continue. @type {(target: EventTarget, source: () => Work) => void} */
  function ownListeners(target, source) {
    if (!sources.has(target)) apply(listen, target, [`${channel}?`, answer]);
    sources.set(target, source);
  }

  /** @type {(routine: Routine, change: import('./world/tracker-link.js').Change) => void} */
  function credit(routine, { text, grew }) {
    if (routine.changed !== NEVER && now() - routine.changed > routine.gap) routine.gap = now() - routine.changed;
    routine.changed = now();
    if (grew) routine.grew = now();
    routine.writes ||= text;
    if (routine.lastChangingRound !== routine.rounds) routine.changingRounds++;
    routine.lastChangingRound = routine.rounds;
  }

  // Pages redefine `toJSON` on arrays and objects, so only strings and numbers go through `stringify`.
  /** @param {Work} work */
  function describe(work) {
    const { kind, routine, ancestry } = work;
    let grew = routine.grew;
    for (let i = 0; i < ancestry.length; i++) if (ancestry[i].grew > grew) grew = ancestry[i].grew;
    const isIdle = kind === 'timer' && timerEffects.get(ancestry[0].identity) === false;
    return `{"kind":"${kind}","label":${stringify(work.label)},"fromLoad":${work.epoch === 0},
      "age":${now() - work.started},"lineageAge":${now() - work.born},"delay":${work.delay < 1e9 ? work.delay : 1e9},
      "repeats":${work.repeats},"again":${work.again},"retry":${work.retry},"fed":${ancestry[0].fed},
      "pause":${work.pause < 1e9 ? work.pause : 1e9},"idle":${isIdle},"writes":${routine.writes},"gap":${routine.gap},
      "mayBeBeacon":${!!work.mayBeBeacon},"sinceChange":${now() - routine.changed},"sinceGrowth":${now() - grew}}`;
  }

  /** What our isolated world can ask. `world/tracker-link.js` documents each, and the JSON that it gives. */
  const commands = {
    arm() {
      epoch++;
      epochStarted = now();
      lastSent = NEVER;
      olderRequests = 0;
      stoppedLoops.clear();
      return 'true';
    },
    watch() {
      pending.forEach(({ routine }) => (routine.changingRounds = routine.unwatchedRounds = routine.rounds));
      return 'true';
    },
    hold: () => `${(heldUntil = now() + MAX_HOLD_MS)}`,
    resume: () => `${(heldUntil = NEVER)}`,
    followsFrames: () => `${followsFrames}`,
    report() {
      let [work, earlier] = ['', ''];
      pending.forEach((each) => {
        if (each.kind === 'socket') return;
        if (each.epoch === epoch) work += `${work && ','}${describe(each)}`;
        else earlier += `${earlier && ','}${describe(each)}`;
      });
      return `{"work":[${work}],"earlier":[${earlier}],"olderRequests":${olderRequests}}`;
    },
    writer() {
      const routine = currentOwner()?.routine;
      if (!routine) return 'null';
      const { exchange, rounds, unwatchedRounds, changingRounds } = routine;
      const isPrompted = now() - lastSent < ANSWER_MS || (!!exchange && exchange.epoch > 0 && isOpen(exchange));
      return `{"routine":${routine.id},"epoch":${routine.epoch},"isHome":${routine.epoch === epoch},"round":${rounds},
        "fed":${routine.fed},"isPrompted":${isPrompted},"isFirstRound":${rounds <= unwatchedRounds + 1},
        "isSteady":${changingRounds >= rounds - 1}}`;
    },
    /** @param {import('./world/tracker-link.js').Change} change */
    wrote(change) {
      const work = currentOwner();
      if (!work) return 'true';
      noteEffect(work);
      credit(work.routine, change);
      const { exchange } = work.routine;
      if (!change.isNews) work.routine.moves = true;
      else if (exchange && isOpen(exchange)) credit(exchange.routine, change);
      return 'true';
    },
    loops() {
      let ids = '';
      pending.forEach(({ loops, ancestry, routine, kind, repeats }) => {
        // A timer that a loop has left behind does not keep that loop alive.
        const isLeftBehind = (kind === 'timer' || kind === 'sleep') && repeats === 0;
        if (!loops || isLeftBehind) return;
        ids += `${ids && ','}${routine.id}`;
        if (repeats > 0) for (let i = 0; i < ancestry.length; i++) ids += `,${ancestry[i].id}`;
      });
      return `{"routines":[${ids}],"epoch":${epoch}}`;
    },
  };

  /** @param {CustomEvent<string>} question */
  function answer(question) {
    isWatched = true;
    const { command, change } = parse(question.detail);
    const detail = commands[/** @type {keyof typeof commands} */ (command)](change);
    apply(dispatch, window, [new NativeCustomEvent(`${channel}!`, { detail })]);
  }
  apply(listen, window, [`${channel}?`, answer]);

  return {
    hardened,
    begin,
    step,
    request,
    end,
    finish,
    ownListeners,
    expectMessages,
    noteMessage,
    receiver,
    cancel,
    schedule,
    /** Whether a timer is an older loop that must stand still for now. @param {Work} work */
    isHeld: (work) => now() < heldUntil && work.loops && work.epoch < epoch,
    noteFrameListener() {
      followsFrames = true;
    },
    /** Whether an action has started this work, and no other has followed. @param {Work} work */
    isLatestAction: (work) => epoch > 0 && work.epoch === epoch,
  };
}
