// Runs in the page's own world, before its scripts, and records the work that they start.
//
// Each piece of work belongs to an epoch: that of the work whose callback started it or, where that is not known,
// the present one. An action opens a new epoch, so "new work" is all that does not provably descend from older work.
// The tracker only reports. It leaves no global behind, and wrapped functions behave and print as native ones.

/**
 * @typedef {'timer' | 'frame' | 'task' | 'request' | 'stream' | 'reply' | 'message'} WorkKind
 * @typedef {object} Work
 * @property {WorkKind} kind
 * @property {string} label
 * @property {number} epoch
 * @property {number} started
 * @property {number} delay How long a timer was set for, or how long after the question a message came.
 * @property {unknown[]} ancestry What its ancestors ran or asked for, newest first.
 * @property {number} repeats How many of those were the same as this one.
 * @property {string} asked For a request, its address without time stamps; for other work, that of its last ancestor.
 * @property {boolean} again Whether it is a request for the address that its ancestors asked for last.
 */

/* exported track */

/** @param {string} channel The name of the events by which our isolated world asks and is answered. */
function track(channel) {
  const { apply } = Reflect;
  const { stringify, parse } = JSON;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const { then } = Promise.prototype;
  const NativeProxy = Proxy;
  const NativeCustomEvent = CustomEvent;
  const NativeMessageChannel = MessageChannel;
  const post = MessagePort.prototype.postMessage;
  const now = performance.now.bind(performance);
  const microtask = queueMicrotask.bind(window);
  /** Microtasks run before any other task, so what an `await` chain starts within this many is provably its own. */
  const OWNED_MICROTASKS = 24;
  const MAX_ANCESTRY = 12;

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
  /** @type {Work | null} */
  let owner = null;
  let ownedFor = 0;
  let epoch = 0;

  /** @type {(kind: WorkKind, identity: unknown, label?: string, delay?: number) => Work} */
  function begin(kind, identity, label = '', delay = 0) {
    const before = owner ? owner.ancestry : [];
    const ancestry = [identity];
    let repeats = 0;
    for (let i = 0; i < before.length; i++) {
      if (before[i] === identity) repeats++;
      if (ancestry.length < MAX_ANCESTRY) ancestry[ancestry.length] = before[i];
    }
    const inherited = { epoch: owner ? owner.epoch : epoch, started: now(), asked: owner ? owner.asked : '' };
    const work = { kind, label, ...inherited, delay, ancestry, repeats, again: false };
    if (work.epoch === epoch && pending.size < 1000) pending.add(work);
    return work;
  }

  function release() {
    if (--ownedFor > 0) microtask(release);
    else owner = null;
  }

  /** Ends `work`, and makes it the owner of what starts next. @param {Work} work */
  function finish(work) {
    pending.delete(work);
    owner = work;
    if (ownedFor <= 0) microtask(release);
    ownedFor = OWNED_MICROTASKS;
  }

  /** @type {(holder: any, name: string, call: (native: Function, self: any, args: any[]) => unknown) => void} */
  function wrap(holder, name, call) {
    if (typeof holder?.[name] === 'function') holder[name] = new NativeProxy(holder[name], { apply: call });
  }

  /** @type {(target: EventTarget, names: string[], work: Work) => void} */
  function finishOn(target, names, work) {
    for (const name of names) apply(listen, target, [name, () => pending.delete(work), { once: true }]);
  }

  /** @type {(set: string, clear: string[], kind: WorkKind, scheduled: Map<unknown, Work>) => void} */
  function wrapScheduler(set, clear, kind, scheduled) {
    wrap(window, set, (native, self, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(native, self, args);
      const delay = kind === 'timer' && typeof args[1] === 'number' && args[1] > 0 ? args[1] : 0;
      // Closures are new each round, so a callback is known by its size and delay.
      let work = begin(kind, `${set} ${delay} ${sizeOf(callback)}`, '', delay);
      /** @this {unknown} @param {unknown[]} given */
      args[0] = function (...given) {
        finish(work);
        if (set === 'setInterval') scheduled.set(id, (work = begin(kind, work.ancestry[0], '', delay)));
        else scheduled.delete(id);
        return apply(callback, this, given);
      };
      const id = apply(native, self, args);
      scheduled.set(id, work);
      return id;
    });
    for (const name of clear) {
      wrap(window, name, (native, self, args) => {
        const work = scheduled.get(args[0]);
        if (work) pending.delete(work);
        scheduled.delete(args[0]);
        return apply(native, self, args);
      });
    }
  }
  const { toString } = Function.prototype;
  /** @param {Function} callback */
  const sizeOf = (callback) => apply(toString, callback, []).length;
  /** @type {Map<unknown, Work>} */
  const timers = hardened(new Map());
  wrapScheduler('setTimeout', ['clearTimeout', 'clearInterval'], 'timer', timers);
  wrapScheduler('setInterval', [], 'timer', timers);
  wrapScheduler('requestAnimationFrame', ['cancelAnimationFrame'], 'frame', hardened(new Map()));
  wrapScheduler('requestIdleCallback', ['cancelIdleCallback'], 'frame', hardened(new Map()));

  /** @type {(holder: any, names: string[], start: (self: any, args: any[]) => Work | null) => void} */
  function wrapPromised(holder, names, start) {
    for (const name of names) {
      wrap(holder, name, (native, self, args) => {
        const promise = apply(native, self, args);
        const work = start(self, args);
        if (!work) return promise;
        // The page gets a derived promise, so that a rejection which it ignores is still reported as unhandled.
        return apply(then, promise, [
          (/** @type {unknown} */ value) => {
            finish(work);
            return value;
          },
          (/** @type {unknown} */ error) => {
            finish(work);
            throw error;
          },
        ]);
      });
    }
  }
  /** @param {unknown} address */
  function request(address) {
    let url = '';
    if (typeof address === 'string') url = address;
    else if (address instanceof URL) url = address.href;
    // A poll may differ from the last in a counter, but so does the next page of a list: only the count of rounds distinguishes them.
    const work = begin('request', url.replace(/\d+/g, ''), url.slice(0, 200));
    const asked = url.replace(/\d{10,}/g, '');
    work.again = work.repeats > 0 && work.asked === asked;
    work.asked = asked;
    return work;
  }
  const bodies = ['text', 'json', 'arrayBuffer', 'blob', 'bytes', 'formData'];
  const task = () => begin('task', {});
  wrapPromised(window, ['fetch'], (_, [input, init]) =>
    init?.keepalive ? null : request(input instanceof Request ? input.url : input),
  );
  wrapPromised(Response.prototype, bodies, (response) => begin('request', {}, response.url.slice(0, 200)));
  wrapPromised(window.Blob?.prototype, bodies, task);
  wrapPromised(
    window.SubtleCrypto?.prototype,
    ['digest', 'importKey', 'deriveKey', 'encrypt', 'decrypt', 'sign'],
    task,
  );
  wrapPromised(window.ReadableStreamDefaultReader?.prototype, ['read'], () => begin('stream', 'read'));

  /** @type {WeakMap<XMLHttpRequest, {url: unknown, work?: Work}>} */
  const requests = hardened(new WeakMap());
  wrap(XMLHttpRequest.prototype, 'open', (native, xhr, args) => {
    const result = apply(native, xhr, args);
    const earlier = requests.get(xhr);
    if (earlier?.work) pending.delete(earlier.work);
    requests.set(xhr, { url: args[1] });
    const done = () => {
      const work = requests.get(xhr)?.work;
      if (work && xhr.readyState === 4) finish(work);
    };
    // A microtask checkpoint follows each listener, so ownership is not provable in the page's own; only the end is.
    if (!earlier) apply(listen, xhr, ['readystatechange', done]);
    return result;
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, xhr, args) => {
    const result = apply(native, xhr, args);
    const entry = requests.get(xhr);
    if (entry && xhr.readyState !== 4) entry.work = request(entry.url);
    return result;
  });

  /** @type {(holder: any, names: string[], kind: WorkKind, events: string[], onResult?: boolean) => void} */
  function wrapEvented(holder, names, kind, events, onResult) {
    for (const name of names) {
      wrap(holder, name, (native, self, args) => {
        const result = apply(native, self, args);
        const work = begin(kind, name);
        if (pending.has(work)) finishOn(onResult ? result : self, events, work);
        return result;
      });
    }
  }
  wrapEvented(window.Worker?.prototype, ['postMessage'], 'reply', ['message']);
  wrapEvented(window.FileReader?.prototype, ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'], 'task', ['loadend']);
  wrapEvented(window.IDBFactory?.prototype, ['open'], 'task', ['success', 'error', 'blocked'], true);
  wrapEvented(window.IDBDatabase?.prototype, ['transaction'], 'task', ['complete', 'abort'], true);

  /** For each socket, the last message that new work sent, and the latest one received since. @type {WeakMap<WebSocket, Work[]>} */
  const exchanges = hardened(new WeakMap());
  wrap(window.WebSocket?.prototype, 'send', (native, socket, args) => {
    const result = apply(native, socket, args);
    const question = begin('reply', 'send');
    if (!pending.has(question)) return result;
    const earlier = exchanges.get(socket);
    if (earlier) pending.delete(earlier[1]);
    else apply(listen, socket, ['message', () => onSocketMessage(socket)]);
    exchanges.set(socket, [question, question]);
    return result;
  });
  /** @param {WebSocket} socket */
  function onSocketMessage(socket) {
    const exchange = /** @type {Work[]} */ (exchanges.get(socket));
    if (!pending.delete(exchange[1])) return;
    exchange[1] = { ...exchange[0], kind: 'message', started: now(), delay: now() - exchange[0].started };
    pending.add(exchange[1]);
  }

  // Frameworks slice their rendering with MessageChannel. A message of our own, sent right after, marks its arrival.
  /** @type {Work[]} */
  const slices = hardened([]);
  /** @type {MessageChannel | undefined} */
  let echo;
  wrap(MessagePort.prototype, 'postMessage', (native, port, args) => {
    const result = apply(native, port, args);
    if (!echo) {
      echo = new NativeMessageChannel();
      echo.port1.onmessage = () => pending.delete(/** @type {Work} */ (slices.shift()));
    }
    slices.push(task());
    apply(post, echo.port2, [0]);
    return result;
  });

  /** @param {CustomEvent<string>} question */
  function answer(question) {
    if (parse(question.detail) === 'arm') {
      epoch++;
      pending.clear();
    }
    // Pages redefine `toJSON` on arrays and objects, so only strings and numbers go through `stringify`.
    let report = '';
    pending.forEach(({ kind, label, started, delay, repeats, again }) => {
      const timing = `"age":${now() - started},"delay":${delay < 1e9 ? delay : 1e9}`;
      const rounds = `"repeats":${repeats},"again":${again}`;
      report += `${report && ','}{"kind":"${kind}","label":${stringify(label)},${timing},${rounds}}`;
    });
    apply(dispatch, window, [new NativeCustomEvent(`${channel}!`, { detail: `[${report}]` })]);
  }
  apply(listen, window, [`${channel}?`, answer]);
}
