// Which elements may read differently than they did at the last read.
//
// Mutations tell of most changes. The others are looked for: what a script has put into a field, animations, and style
// rules that depend on another element or on a state such as hover.

import { unclobbered } from './clobbering.js';
import { onMutation } from './mutations.js';
import { focusedElement } from './nodes.js';
import { currentStyles } from './style-rules.js';

/** After more changes than this, it is quicker to read the whole document. */
const MAX_CHANGES = 5000;

/** The changes to the document since this was made, or was last asked. */
export class Changes {
  /** Elements that may differ, with everything in them. @type {Set<Element>} */
  subtrees = new Set();
  /** Elements whose own text or list of children differs. @type {Set<Element>} */
  parents = new Set();
  /** Whether there were too many to note them all. */
  hasOverflowed = false;
  styles = currentStyles();
  window = windowState();
  focused = focusedElement();
  /** The classes that the document has had, as a selector writes them. @type {Set<string>} */
  classes = new Set();
  /** What each selector that depends on other elements has matched. @type {Map<string, Element[]>} */
  matches = new Map();
  /** Whether each animation was running. @type {Map<Animation, boolean>} */
  animations = new Map();
  /** @type {Map<Element, {read: () => unknown, value: unknown}>} */
  watched = new Map();

  constructor() {
    this.subtrees.add(document.documentElement);
    this.take();
    this.hasOverflowed = false;
  }

  /** Whether anything at all may have changed. */
  isTotal() {
    return this.hasOverflowed || this.styles !== currentStyles() || this.window !== windowState();
  }

  /** Counts it as a change to an element when `read` gives another value. @type {(element: Element, read: () => unknown) => void} */
  watch(element, read) {
    this.watched.set(element, { read, value: read() });
  }

  /** @type {(changed: Set<Element>, node: EventTarget | null) => void} */
  add(changed, node) {
    if (changed.size >= MAX_CHANGES) this.hasOverflowed = true;
    else if (node instanceof Element) changed.add(unclobbered(node));
  }

  addSubtree = (/** @type {EventTarget | null} */ node) => this.add(this.subtrees, node);
  addParent = (/** @type {EventTarget | null} */ node) => this.add(this.parents, node);

  /** @param {MutationRecord} record */
  addMutation({ type, target, attributeName, oldValue, addedNodes, previousSibling, nextSibling }) {
    if (type === 'attributes') {
      const value = unclobbered(/** @type {Element} */ (target)).getAttribute(attributeName ?? '');
      if (value !== oldValue) this.addSubtree(target);
      return;
    }
    this.addParent(type === 'childList' ? target : target.parentNode);
    for (const node of addedNodes) this.addSubtree(node);
    // Whether boxes are the cells of a row depends on the rows beside them.
    this.addParent(previousSibling instanceof Text ? previousSibling.previousElementSibling : previousSibling);
    this.addParent(nextSibling instanceof Text ? nextSibling.nextElementSibling : nextSibling);
  }

  /** Gives the changes so far, and starts again. */
  take() {
    for (const root of this.subtrees) {
      for (const element of [root, ...root.querySelectorAll('[class]')]) {
        for (const name of unclobbered(element).classList) this.classes.add(CSS.escape(name));
      }
    }
    this.addFocused();
    this.addRestyled();
    this.addAnimated();
    for (const [element, { read, value }] of this.watched) {
      if (element.isConnected && read() === value) continue;
      this.watched.delete(element);
      this.addSubtree(element);
    }
    const { subtrees, parents } = this;
    this.subtrees = new Set();
    this.parents = new Set();
    return { subtrees, parents };
  }

  addFocused() {
    const before = this.focused;
    this.focused = focusedElement();
    if (before !== this.focused) [before, this.focused].forEach(this.addParent);
  }

  addRestyled() {
    for (const [selector, alternatives] of this.styles.dependentSelectors().selectors) {
      if (!alternatives.some((classes) => classes.every((name) => this.classes.has(name)))) continue;
      const before = this.matches.get(selector) ?? [];
      const now = [...document.querySelectorAll(selector)];
      this.matches.set(selector, now);
      if (now.length === before.length && now.every((element, at) => element === before[at])) continue;
      for (const element of new Set(now).symmetricDifference(new Set(before))) this.addSubtree(element);
    }
  }

  addAnimated() {
    const before = this.animations;
    this.animations = new Map(document.getAnimations().map((each) => [each, each.playState === 'running']));
    for (const animation of new Set([...before.keys(), ...this.animations.keys()])) {
      const wasAndIsStill = before.get(animation) === false && this.animations.get(animation) === false;
      if (!wasAndIsStill && animation.effect instanceof KeyframeEffect) this.addSubtree(animation.effect.target);
    }
  }
}

/** What media queries most often ask, and the address that links are relative to. */
function windowState() {
  const features = ['print', '(prefers-color-scheme: dark)', '(prefers-reduced-motion)', '(pointer: coarse)'];
  const matches = features.map((query) => matchMedia(query).matches);
  return [innerWidth, innerHeight, devicePixelRatio, ...matches, document.baseURI.split('#')[0]].join();
}

/** The changes that are being collected, if any are. @type {{changes: Changes | null}} */
export const collecting = { changes: null };

onMutation((records) => {
  for (const record of collecting.changes ? records : []) collecting.changes?.addMutation(record);
});
// An image gets its size, and a popover opens, with no mutation.
for (const type of ['load', 'error', 'beforetoggle']) {
  document.addEventListener(type, ({ target }) => collecting.changes?.addSubtree(target), true);
}
