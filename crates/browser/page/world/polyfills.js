// Fills in what Lightpanda lacks, in our own world only. A browser that lays pages out needs none of it.

if (!('getAnimations' in Document.prototype)) {
  /** It computes only a few properties, and gives '' for the rest. @type {Record<string, string>} */
  const initial = {
    position: 'static',
    overflow: 'visible',
    backgroundImage: 'none',
    textShadow: 'none',
    content: 'none',
    colorScheme: 'normal',
  };
  const computed = getComputedStyle;
  globalThis.getComputedStyle = (element, pseudo) =>
    new Proxy(computed(element, pseudo), {
      get(style, name) {
        const value = Reflect.get(style, name);
        return typeof value === 'function' ? value.bind(style) : value || (initial[String(name)] ?? '');
      },
    });

  const { matches } = Element.prototype;
  Object.defineProperty(Element.prototype, 'matches', {
    /** @this {Element} @param {string} selector */
    value(selector) {
      return matches.call(this, selector.replaceAll(':user-invalid', ':not(*)'));
    },
  });
  Object.assign(ShadowRoot.prototype, { elementFromPoint: () => null });
  Object.assign(globalThis, { HTMLFrameElement: class {} });
}
