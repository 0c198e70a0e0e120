// Wraps the functions by which a page starts work, so that `tracker.js` hears of it. They behave and print as native ones.

/** @import { Tracker, Work } from './tracker.js' */

/* exported wrapApis */

/** @param {Tracker} tracker */
function wrapApis(tracker) {
  const { hardened, begin, step, end, cancel, ownListeners } = tracker;
  const { apply, construct } = Reflect;
  const { addEventListener: listen } = EventTarget.prototype;
  const { then } = Promise.prototype;
  const { toString } = Function.prototype;
  const NativePromise = Promise;
  const NativeProxy = Proxy;
  const NativeMessageChannel = MessageChannel;
  const post = MessagePort.prototype.postMessage;
  /** A timer up to this long only yields to the event loop. */
  const MAX_YIELD_MS = 20;
  /** A callback with these words starts more work, so it is not just clearing up. */
  const GOES_ON = /^async\b|\bfetch\(|\.then\(/;
  const HOLD_CHECK_MS = 20;
  const MAX_LABEL_LENGTH = 200;
  const MAX_COMPARED_BODY_LENGTH = 500;

  /** The messages on their way between two ports, oldest first. @type {Work[]} */
  const slices = hardened([]);

  /** @param {Work} work */
  function finish(work) {
    tracker.finish(work);
    // A framework draws the action's result in the slice of rendering that it has scheduled already.
    if (tracker.isLatestAction(work)) slices.forEach((slice) => (slice.epoch = work.epoch));
  }

  /** @type {(holder: any, name: PropertyKey, call: (native: Function, self: any, args: any[]) => unknown) => void} */
  function wrap(holder, name, call) {
    if (typeof holder?.[name] === 'function') holder[name] = new NativeProxy(holder[name], { apply: call });
  }

  /** @type {(name: string, onCreated: (created: any) => void) => void} */
  function wrapConstructor(name, onCreated) {
    const holder = /** @type {any} */ (window);
    if (typeof holder[name] !== 'function') return;
    holder[name] = new NativeProxy(holder[name], {
      construct(native, args, asked) {
        const created = construct(native, args, asked === wrapped ? native : asked);
        onCreated(created);
        return /** @type {object} */ (created);
      },
    });
    const wrapped = holder[name];
    wrapped.prototype.constructor = wrapped;
  }

  /** @type {(target: EventTarget, name: string, listener: () => void, options?: object) => void} */
  const on = (target, name, listener, options) => apply(listen, target, [name, listener, options]);

  // Timers and frame callbacks.

  /** @type {(set: string, clear: string[], kind: Work['kind'], scheduled: Map<unknown, Work>) => void} */
  function wrapScheduler(set, clear, kind, scheduled) {
    wrap(window, set, (native, self, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(native, self, args);
      const delay = kind !== 'frame' && typeof args[1] === 'number' && args[1] > 0 ? args[1] : 0;
      const source = apply(toString, callback, []);
      // Closures are new each round, so a callback is known by its size and delay.
      const identity = `${set} ${delay} ${source.length}`;
      const family = kind === 'timer' && delay > MAX_YIELD_MS ? `${source.length}` : undefined;
      const resolvesPromise = !callback.name && source.endsWith('[native code] }') && source.startsWith('function ()');
      const goesOn = kind === 'timer' && delay > MAX_YIELD_MS && (resolvesPromise || GOES_ON.test(source));
      let work = tracker.schedule(goesOn ? 'sleep' : kind, identity, { delay, family });
      /** @this {unknown} @param {unknown[]} given */
      args[0] = function run(...given) {
        if (kind !== 'frame' && tracker.isHeld(work)) {
          // An interval loses the tick, as it would on a busy machine.
          const resume = () => scheduled.has(id) && apply(run, this, given);
          if (kind !== 'interval') apply(native, self, [resume, HOLD_CHECK_MS]);
          return;
        }
        finish(work);
        if (kind === 'interval') scheduled.set(id, (work = begin(kind, identity, { delay, pause: delay })));
        else scheduled.delete(id);
        return apply(callback, this, given);
      };
      const id = apply(native, self, args);
      scheduled.set(id, work);
      return id;
    });
    for (const name of clear) {
      wrap(window, name, (native, self, args) => {
        cancel(scheduled.get(args[0]));
        scheduled.delete(args[0]);
        return apply(native, self, args);
      });
    }
  }
  /** @type {Map<unknown, Work>} */
  const timers = hardened(new Map());
  wrapScheduler('setTimeout', ['clearTimeout', 'clearInterval'], 'timer', timers);
  wrapScheduler('setInterval', [], 'interval', timers);
  wrapScheduler('requestAnimationFrame', ['cancelAnimationFrame'], 'frame', hardened(new Map()));
  wrapScheduler('requestIdleCallback', ['cancelIdleCallback'], 'frame', hardened(new Map()));

  // Requests, and other functions that give a promise.

  /**
   * Finishes the work that `workOf` gives, if any, when `promise` settles. The page gets a derived promise, so that a
   * rejection which it ignores is still reported as unhandled.
   * @type {(promise: unknown, workOf: () => Work | undefined, isFetch?: boolean) => Promise<unknown>}
   */
  function follow(promise, workOf, isFetch) {
    return apply(then, promise, [
      (/** @type {any} */ value) => {
        const work = workOf();
        if (work && isFetch) noteStatus(work, value?.status);
        if (work) finish(work);
        return value;
      },
      (/** @type {any} */ error) => {
        const work = workOf();
        if (work && isFetch && error?.name !== 'AbortError') noteStatus(work, 0);
        if (work) finish(work);
        throw error;
      },
    ]);
  }

  /** @type {(holder: any, names: string[], start: (self: any) => Work) => void} */
  function wrapPromised(holder, names, start) {
    for (const name of names) {
      wrap(holder, name, (native, self, args) => {
        const promise = apply(native, self, args);
        const work = start(self);
        return follow(promise, () => work);
      });
    }
  }

  /**
   * A `keepalive` request is a beacon, but may be a save if the page waits for its answer. Both `await` and
   * `then` read a promise's constructor.
   * @type {(promise: unknown, start: () => Work) => Promise<unknown>}
   */
  function followIfAwaited(promise, start) {
    /** @type {Work | undefined} */
    let work;
    let mayStart = true;
    const workAtEnd = () => {
      mayStart = false;
      return work;
    };
    const derived = follow(promise, workAtEnd, true);
    const get = () => {
      if (mayStart) work ??= Object.assign(start(), { mayBeBeacon: true });
      return NativePromise;
    };
    const ignoreFailure = (/** @type {unknown} */ handler) => {
      const before = mayStart;
      mayStart = false;
      const caught = apply(then, derived, [undefined, handler]);
      mayStart = before;
      return caught;
    };
    const properties = {
      constructor: { get, configurable: true },
      catch: { value: ignoreFailure, configurable: true },
    };
    return Object.defineProperties(derived, properties);
  }

  /** @type {(address: unknown, method: unknown, body: unknown) => Work} */
  function request(address, method, body) {
    let url = '';
    if (typeof address === 'string') url = address;
    else if (address instanceof URL) url = address.href;
    const verb = typeof method === 'string' ? method.toUpperCase() : 'GET';
    const sent = typeof body === 'string' ? body.slice(0, MAX_COMPARED_BODY_LENGTH) : '';
    const route = `${verb} ${url.replace(/\?.*|\d+/g, '')}`;
    // Time stamps and random numbers only keep a poll out of the cache.
    const exact = `${verb} ${url} ${sent}`.replace(/\d{10,}/g, '');
    return tracker.request(url.slice(0, MAX_LABEL_LENGTH), route, exact, verb !== 'GET');
  }

  /** Notes an answer that a script may follow with another try. @type {(work: Work, status: number) => void} */
  function noteStatus(work, status) {
    // A request to another site that gets no answer at all is most often a blocked tracker.
    const isOwnSite = !/^(\w+:)?\/\//.test(work.label) || work.label.startsWith(origin);
    work.retry = status === 202 || status === 408 || status === 429 || status >= 500 || (status === 0 && isOwnSite);
  }

  /** @type {(work: Work, label: string) => Work} */
  function labelled(work, label) {
    work.label ||= label.slice(0, MAX_LABEL_LENGTH);
    return work;
  }

  const bodies = ['text', 'json', 'arrayBuffer', 'blob', 'bytes', 'formData'];
  const task = () => step('task');
  wrap(window, 'fetch', (native, self, args) => {
    const [input, init] = args;
    const promise = apply(native, self, args);
    const [address, method] = input instanceof Request ? [input.url, input.method] : [input];
    const start = () => request(address, init?.method ?? method, init?.body);
    if (init?.keepalive) return followIfAwaited(promise, start);
    const work = start();
    return follow(promise, () => work, true);
  });
  wrapPromised(Response.prototype, bodies, (response) => labelled(step('request'), response.url));
  wrapPromised(window.Blob?.prototype, bodies, task);
  wrapPromised(window.Clipboard?.prototype, ['write', 'writeText'], task);
  wrapPromised(
    window.SubtleCrypto?.prototype,
    ['digest', 'importKey', 'deriveKey', 'encrypt', 'decrypt', 'sign'],
    task,
  );

  /** @type {WeakMap<XMLHttpRequest, {method: unknown, url: unknown, work?: Work}>} */
  const requests = hardened(new WeakMap());
  wrap(XMLHttpRequest.prototype, 'open', (native, xhr, args) => {
    const result = apply(native, xhr, args);
    const earlier = requests.get(xhr);
    cancel(earlier?.work);
    requests.set(xhr, { method: args[0], url: args[1] });
    if (earlier) return result;
    on(xhr, 'readystatechange', () => {
      const work = requests.get(xhr)?.work;
      if (!work || xhr.readyState !== 4) return;
      if (xhr.status) noteStatus(work, xhr.status);
      end(work);
    });
    on(xhr, 'error', () => noteStatus(/** @type {Work} */ (requests.get(xhr)?.work), 0));
    return result;
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, xhr, args) => {
    const result = apply(native, xhr, args);
    const entry = requests.get(xhr);
    if (!entry || xhr.readyState === 4) return result;
    const work = (entry.work = request(entry.url, entry.method, args[0]));
    ownListeners(xhr, () => work);
    return result;
  });

  // Streams and sockets.

  /** @param {object} reader */
  const read = (reader) => begin('stream', reader);
  wrapPromised(window.ReadableStreamDefaultReader?.prototype, ['read'], read);
  wrapPromised(window.ReadableStreamBYOBReader?.prototype, ['read'], read);
  wrapPromised(window.ReadableStream?.prototype, ['pipeTo'], read);
  const iterator = window.ReadableStream && /** @type {any} */ (new ReadableStream()).values?.();
  wrapPromised(iterator && Object.getPrototypeOf(iterator), ['next'], read);

  /** @type {(connection: EventTarget, work: Work) => void} */
  function watchMessages(connection, work) {
    ownListeners(connection, () => tracker.receiver(work));
    on(connection, 'message', () => tracker.noteMessage(work));
  }

  /** @type {WeakMap<object, Work>} */
  const connections = hardened(new WeakMap());
  wrapConstructor('EventSource', (events) => {
    const work = begin('stream', events, { label: events.url.slice(0, MAX_LABEL_LENGTH) });
    connections.set(events, work);
    watchMessages(events, work);
    // The browser reconnects after the server has ended the stream, which is then the page's own subscription.
    on(events, 'error', () => cancel(work));
  });
  wrap(window.EventSource?.prototype, 'close', (native, events, args) => {
    cancel(connections.get(events));
    return apply(native, events, args);
  });

  wrapConstructor('WebSocket', (socket) => {
    const work = begin('socket', socket);
    connections.set(socket, work);
    watchMessages(socket, work);
    tracker.expectMessages(work.routine, 'message');
    on(socket, 'close', () => {
      cancel(work);
      cancel(work.routine.exchange);
    });
  });
  wrap(window.WebSocket?.prototype, 'send', (native, socket, args) => {
    const result = apply(native, socket, args);
    const work = connections.get(socket);
    if (work && socket.readyState === 1) tracker.expectMessages(work.routine, 'message');
    return result;
  });

  // Work that ends with an event.

  /** @type {(holder: any, names: string[], kind: Work['kind'], events: string[], onResult?: boolean) => void} */
  function wrapEvented(holder, names, kind, events, onResult) {
    for (const name of names) {
      wrap(holder, name, (native, self, args) => {
        const result = apply(native, self, args);
        const target = onResult ? result : self;
        const work = step(kind);
        ownListeners(target, () => work);
        for (const event of events) on(target, event, () => end(work), { once: true });
        return result;
      });
    }
  }
  wrapEvented(window.Worker?.prototype, ['postMessage'], 'reply', ['message']);
  wrapConstructor('Worker', (worker) => {
    const work = step('reply');
    // The workers that a page starts as it loads mostly wait to be asked.
    if (!tracker.isLatestAction(work)) return cancel(work);
    ownListeners(worker, () => work);
    for (const event of ['message', 'error']) on(worker, event, () => end(work), { once: true });
  });
  wrapEvented(window.FileReader?.prototype, ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'], 'task', ['loadend']);
  wrapEvented(window.IDBFactory?.prototype, ['open'], 'task', ['success', 'error', 'blocked'], true);
  wrapEvented(window.IDBDatabase?.prototype, ['transaction'], 'task', ['complete', 'abort'], true);

  for (const name of ['back', 'forward', 'go']) {
    wrap(window.History?.prototype, name, (native, self, args) => {
      const result = apply(native, self, args);
      const work = task();
      on(window, 'popstate', () => end(work), { once: true });
      return result;
    });
  }

  // What the browser reports only when it draws. A page that listens for none of it need not be given a frame to settle.

  /** @type {(native: Function, self: any, args: any[]) => unknown} */
  function followFrames(native, self, args) {
    tracker.noteFrameListener();
    return apply(native, self, args);
  }
  wrap(window.ResizeObserver?.prototype, 'observe', followFrames);
  wrap(window.IntersectionObserver?.prototype, 'observe', followFrames);
  wrap(Document.prototype, 'startViewTransition', followFrames);
  wrap(window, 'matchMedia', followFrames);
  wrap(EventTarget.prototype, 'addEventListener', (native, self, args) => {
    if (args[0] === 'scroll' || args[0] === 'scrollend' || args[0] === 'resize') tracker.noteFrameListener();
    return apply(native, self, args);
  });
  for (const holder of [window, Document.prototype, HTMLElement.prototype]) {
    for (const name of ['onscroll', 'onscrollend', 'onresize']) {
      const property = Object.getOwnPropertyDescriptor(holder, name);
      wrap(property, 'set', followFrames);
      if (property?.set) Object.defineProperty(holder, name, property);
    }
  }

  // Frameworks slice their rendering with MessageChannel. A message of our own, sent right after, marks its arrival.

  /** @type {WeakMap<MessagePort, MessagePort>} */
  const otherEnds = hardened(new WeakMap());
  wrapConstructor('MessageChannel', ({ port1, port2 }) => {
    otherEnds.set(port1, port2);
    otherEnds.set(port2, port1);
  });
  /** @type {MessageChannel | undefined} */
  let echo;
  wrap(MessagePort.prototype, 'postMessage', (native, port, args) => {
    const result = apply(native, port, args);
    if (!echo) {
      echo = new NativeMessageChannel();
      echo.port1.onmessage = () => cancel(slices.shift());
    }
    const slice = task();
    const otherEnd = otherEnds.get(port);
    if (otherEnd) ownListeners(otherEnd, () => slice);
    slices.push(slice);
    apply(post, echo.port2, [0]);
    return result;
  });
}
