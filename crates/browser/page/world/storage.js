// An origin's local storage and IndexedDB as JSON, and back.

/** @import { Storage as SavedStorage } from './types.js' */

/**
 * @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} SavedIndex
 * @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: SavedIndex[], records: [unknown, unknown][]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase
 */

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    request.addEventListener('error', () => reject(request.error));
    request.addEventListener('blocked', () => reject(new Error('another tab holds the database open; close that tab')));
  });

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/**
 * A stored value as JSON: itself, or its kind followed by its parts. Throws on what cannot leave the browser.
 * @param {any} value
 * @returns {Promise<unknown>}
 */
async function serialize(value, depth = 0) {
  if (depth > 40) throw new Error('too deep');
  const all = (/** @type {Iterable<unknown>} */ items) =>
    Promise.all(Array.from(items, (item) => serialize(item, depth + 1)));
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (typeof value === 'string') return value.isWellFormed() ? value : ['string', JSON.stringify(value)];
  if (typeof value !== 'object') return [typeof value, String(value)];
  if (Array.isArray(value)) return ['Array', ...(await all(value))];
  if (value instanceof Set) return ['Set', ...(await all(value))];
  if (value instanceof Map) return ['Map', ...(await all([...value].flat()))];
  if (value instanceof Date) return ['Date', value.getTime()];
  if (value instanceof RegExp) return ['RegExp', value.source, value.flags];
  if (value instanceof ArrayBuffer) return ['ArrayBuffer', toBase64(new Uint8Array(value))];
  if (ArrayBuffer.isView(value)) {
    return ['View', value.constructor.name, toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))];
  }
  if (value instanceof Blob) {
    return [
      'Blob',
      toBase64(new Uint8Array(await value.arrayBuffer())),
      value.type,
      value instanceof File ? value.name : null,
    ];
  }
  if (value.constructor?.name === 'CryptoKey') {
    return ['CryptoKey', ...(await all([await crypto.subtle.exportKey('jwk', value), value.algorithm, value.usages]))];
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new Error('not portable');
  return ['Object', ...(await all(Object.entries(value).flat()))];
}

/** The reverse of `serialize`. @param {unknown} saved @returns {Promise<any>} */
async function deserialize(saved) {
  if (!Array.isArray(saved)) return saved;
  const [kind, ...parts] = [saved[0], ...(await Promise.all(saved.slice(1).map(deserialize)))];
  const [first, second, third] = parts;
  const pairs = () => parts.flatMap((part, at) => (at % 2 ? [] : [/** @type {[any, any]} */ ([part, parts[at + 1]])]));
  /** @type {Record<string, () => unknown>} */
  const makers = {
    string: () => JSON.parse(first),
    number: () => Number(first),
    bigint: () => BigInt(first),
    undefined: () => undefined,
    Array: () => parts,
    Set: () => new Set(parts),
    Map: () => new Map(pairs()),
    Object: () => Object.fromEntries(pairs()),
    Date: () => new Date(first ?? NaN),
    RegExp: () => new RegExp(first, second),
    ArrayBuffer: () => fromBase64(first).buffer,
    View: () => new (Reflect.get(globalThis, first))(fromBase64(second).buffer),
    Blob: () =>
      third === null
        ? new Blob([fromBase64(first)], { type: second })
        : new File([fromBase64(first)], third, { type: second }),
    CryptoKey: () => crypto.subtle.importKey('jwk', first, second, true, third),
  };
  return makers[kind]();
}

/** @returns {Promise<SavedStorage>} */
export async function dumpStorage() {
  /** @type {SavedStorage} */
  const saved = {
    local: Object.keys(localStorage).map((key) => [key, localStorage.getItem(key) ?? '']),
    databases: [],
    skipped: 0,
  };
  for (const { name = '' } of await indexedDB.databases()) {
    const database = await resultOf(indexedDB.open(name));
    const stores = [];
    for (const storeName of database.objectStoreNames) {
      const store = database.transaction(storeName).objectStore(storeName);
      const indexes = [...store.indexNames]
        .map((each) => store.index(each))
        .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
      const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
      const tried = await Promise.allSettled(
        keys.map((key, at) => Promise.all([serialize(key), serialize(values[at])])),
      );
      const records = tried.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
      saved.skipped += keys.length - records.length;
      stores.push({ name: storeName, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records });
    }
    saved.databases.push({ name, version: database.version, stores });
    database.close();
  }
  return saved;
}

/** Adds to what the origin has. A saved item or record replaces one with the same key. @param {SavedStorage} saved */
export async function loadStorage({ local, databases }) {
  for (const [key, value] of local) localStorage.setItem(key, value);
  const present = await indexedDB.databases();
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, Math.max(version, present.find((each) => each.name === name)?.version ?? 1));
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, autoIncrement, indexes } of stores.filter(
        (each) => !opening.result.objectStoreNames.contains(each.name),
      )) {
        const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      }
    };
    const database = await resultOf(opening);
    for (const { name, keyPath, records } of stores.filter((each) => database.objectStoreNames.contains(each.name))) {
      const pairs = await Promise.all(records.map((record) => Promise.all(record.map(deserialize))));
      const transaction = database.transaction(name, 'readwrite');
      for (const [key, value] of pairs) transaction.objectStore(name).put(value, keyPath === null ? key : undefined);
      await new Promise((resolve, reject) =>
        Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }),
      );
    }
    database.close();
  }
}

/** @param {'localStorage' | 'sessionStorage'} name */
export function storedText(name) {
  try {
    return Object.entries(self[name]).sort().flat().join('\n');
  } catch {
    return '';
  }
}

/** A number that changes when the origin's storage does; 0 if it is empty. */
export function storageDigest() {
  const text = storedText('localStorage') + storedText('sessionStorage');
  let digest = 0;
  for (let at = 0; at < text.length; at++) digest = (digest * 31 + text.charCodeAt(at)) >>> 0;
  return digest;
}
