// Obscura shows no dialogs and opens no tabs. Left alone, it would agree to each `confirm` and tell nobody.

/* exported reportDialogs */

/** @param {string} binding The function by which Rust hears of each. */
function reportDialogs(binding) {
  const report = Reflect.get(globalThis, binding);
  const answers = { alert: undefined, confirm: false, prompt: null, open: null };
  for (const [kind, answer] of Object.entries(answers)) {
    Reflect.set(globalThis, kind, (message = '') => {
      report(JSON.stringify([kind, String(message)]));
      return answer;
    });
  }
}
