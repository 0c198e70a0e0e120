/** Matches these words in any layout, with no number cut and no word's start. A bar stands between cells or lines. */
function words(text: string, { whole = false, anyCase = false } = {}): RegExp {
  const escaped = (c: string) => (/\w/.test(c) ? c : `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const cases = (c: string) => [...new Set([c, c.toLowerCase(), c.toUpperCase()])].filter((it) => it.length === 1);
  const letter = (c: string) => (anyCase && cases(c).length > 1 ? `[${cases(c).map(escaped).join('')}]` : escaped(c));
  const literal = (word: string) => word.split('').map(letter).join('');
  const parts = text.split(/[\s|]+/).filter(Boolean);
  const gap = (part: string, at: number) => (/\d$/.test(parts[at - 1]) && /^\d/.test(part) ? '[\\s|]+' : '[\\s|]*');
  const body = parts.map((part, at) => (at ? gap(part, at) : '') + literal(part)).join('');
  // The texts of two elements may have no space between them, so a capital after a small letter starts a word too.
  const [anyLetter, capital] = ['[A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ]', '[A-ZÀ-ÖØ-ÞΑ-ΩА-Я]'];
  const wordStart = new RegExp(`^${anyLetter}`).test(text) ? `(?:(?<!${anyLetter})|(?<!${capital})(?=${capital}))` : '';
  const notNegative = /^[$€£¥₹]*\d/.test(text) ? '(?<!(?<!\\w)[-−])' : '';
  const start = whole ? '^[\\s|]*' : wordStart + notNegative + (/^\d/.test(text) ? '(?<!\\d[.,:]?)' : '');
  const end = whole ? '[\\s|]*$' : /\d$/.test(text) ? '(?![.,:]?\\d)' : '';
  return new RegExp(start + body + end);
}

/** A control in the innermost row or card that has both it and the text. */
function inRow(scope: Page | FrameLocator, text: Locator, control: Locator): Locator {
  return scope.locator('*').filter({ has: text }).filter({ has: control }).last().locator(control);
}

/** Chooses an option of a native or a scripted list, or sets a range. */
async function choose(scope: Page | FrameLocator, field: Locator, wanted: string) {
  const kind = await field.evaluate((element: HTMLInputElement) => element.type ?? '');
  if (kind === 'range' || kind === 'number') return field.fill(wanted);
  if (kind.startsWith('select')) {
    const labels = await field.locator('option').evaluateAll((all: HTMLOptionElement[]) => all.map((it) => [it.label, it.value]));
    const indexOf = (name: string) => {
      const exact = labels.findIndex((names) => names.some((it) => it.toLowerCase() === name.toLowerCase()));
      return exact >= 0 ? exact : labels.findIndex(([label]) => label.toLowerCase().includes(name.toLowerCase()));
    };
    const names = kind === 'select-multiple' && indexOf(wanted) < 0 ? wanted.split(/\s*,\s*/) : [wanted];
    return field.selectOption(names.map((name) => (indexOf(name) < 0 ? { label: name } : { index: indexOf(name) })));
  }
  await field.click();
  if (/^(text|search)$/.test(kind) && (await field.isEditable())) await field.fill(wanted);
  const options = scope.getByRole('option', { name: wanted });
  await options.first().waitFor();
  const exact = scope.getByRole('option', { name: wanted, exact: true });
  await ((await exact.count()) ? exact : options).click();
}

/** Leaves the field that has the focus and comes back, so that the page takes its value. */
async function commitField(page: Page) {
  await page.evaluate(() => {
    const field = document.activeElement as HTMLElement;
    field.blur();
    field.focus();
  });
}

/** Sets a checkbox, radio button or switch, even one that the page hides and draws for itself. */
async function setChecked(boxes: Locator, checked: boolean) {
  await boxes.first().waitFor({ state: 'attached' });
  const visible = boxes.filter({ visible: true });
  const box = (await visible.count()) ? visible : boxes;
  await expect(box).toBeEnabled();
  const isHit = await box.click({ trial: true, timeout: 1000 }).then(() => true, () => false);
  if (isHit) return box.setChecked(checked);
  if ((await box.isChecked()) !== checked) await box.dispatchEvent('click');
  await expect(box).toBeChecked({ checked });
}

/** Gives files to a file input, or to whatever opens a chooser. */
async function upload(page: Page, target: Locator, paths: string[]) {
  if (await target.evaluate((element) => element.matches('input, label'))) return target.setInputFiles(paths);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), target.click()]);
  await chooser.setFiles(paths);
}

/** What a field holds: its value and, for a list, the text of the chosen option. */
function valuesOf(field: Locator): Promise<string[]> {
  return field.evaluate((it: HTMLSelectElement) => [it.value ?? it.innerText, it.selectedOptions?.[0]?.label]);
}

/** Whether a control is pressed, expanded and disabled, in the words of `expect --state`. */
function statesOf(control: Locator): Promise<string[]> {
  return control.evaluate((it) => [
    it.closest('[aria-pressed=true]') ? 'pressed' : 'unpressed',
    it.closest('summary, [aria-expanded]')?.matches('[open] > summary, [aria-expanded=true]') ? 'expanded' : 'collapsed',
    it.closest(':disabled, [aria-disabled=true]') ? 'disabled' : 'enabled',
  ]);
}

/** Runs an expression, a function or statements in the page, where `el` is the element. */
async function runScript(element: Locator, js: string) {
  await element.evaluate(async (el, js) => {
    const AsyncFunction = (0, eval)('(async () => {}).constructor');
    let script;
    try {
      script = AsyncFunction('el', `return (${js}\n)`);
    } catch {
      script = AsyncFunction('el', js);
    }
    const value = await script(el);
    if (typeof value === 'function') await value(el);
  }, js);
}

/** Answers, delays or fails each request of a route. */
function mock(how: { status?: number; header?: string[]; body?: unknown; file?: string; delay_ms?: number; abort?: boolean }) {
  return async (route: Route) => {
    await new Promise((done) => setTimeout(done, how.delay_ms ?? 0));
    if (how.abort) return route.abort();
    if (!how.status && !how.header?.length && how.body === undefined && !how.file) return route.continue();
    const body = typeof how.body === 'string' ? how.body : (JSON.stringify(how.body) ?? '');
    const byRequest: Record<string, string> = { script: 'text/javascript', stylesheet: 'text/css', document: 'text/html' };
    const type = byRequest[route.request().resourceType()] ?? (/^\s*[[{]/.test(body) ? 'application/json' : 'text/plain');
    const headers: Record<string, string> = how.file ? {} : { 'content-type': `${type}; charset=utf-8` };
    for (const [name, ...value] of (how.header ?? []).map((line) => line.split(':'))) {
      headers[name.trim().toLowerCase()] = value.join(':').trim();
    }
    await route.fulfill({ status: how.status, headers, ...(how.file ? { path: how.file } : { body }) });
  };
}

/** A secret that the recording does not hold, from the environment. */
function secret(variable: string): string {
  const value = process.env[variable];
  if (value === undefined) throw new Error(`set the environment variable ${variable}`);
  return value;
}
