// Runs in a shared or service worker before its own script, and gives it the user agent that the tabs have.
{
  const prototype = Object.getPrototypeOf(navigator);
  for (const name of ['userAgent', 'appVersion']) {
    const value = String(Reflect.get(navigator, name)).replace('HeadlessChrome', 'Chrome');
    Object.defineProperty(prototype, name, { get: () => value });
  }
}
