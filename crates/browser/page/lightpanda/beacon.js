// Runs in the page's own world. Lightpanda's `sendBeacon` reports success and sends nothing, which loses what pages save.

Navigator.prototype.sendBeacon = ((send) => (url, body) => {
  send(url, { method: 'POST', body, mode: 'no-cors', credentials: 'include', keepalive: true }).catch(() => {});
  return true;
})(fetch.bind(globalThis));
