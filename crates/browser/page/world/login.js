// What a document shows of a sign-in. Structure decides where it can; words, in many languages, only break ties.

import { codeBoxes } from './fields.js';
import { isControl, plainText, textOf } from './lines.js';
import { authorName } from './names.js';
import { idOf, queryAll, selfAndAncestors } from './nodes.js';
import { isSecretField } from './passwords.js';
import { isDisabled } from './states.js';
import { storageDigest } from './storage.js';
import { cleanText, truncate } from './text.js';
import { hasArea, isVisible, visibleText } from './visibility.js';
import { readElement } from './walk.js';

/** @import { LoginFrame, LoginForm, NodeId } from './types.js' */
/** @import { Part } from './lines.js' */

/** Compiled at its first use, which most documents never reach. @param {string} list */
function anyOf(list) {
  /** @type {RegExp | undefined} */
  let pattern;
  return {
    test: (/** @type {string} */ text) =>
      (pattern ??= new RegExp(list.trim().replace(/\s*\n\s*/g, '|'), 'iu')).test(text),
  };
}

const SIGN_IN_WORDS = {
  user: anyOf(String.raw`user|login|e-?mail|account|identif|benutzer|usu[aá]rio|utilisateur|utente|gebruiker|bruker|användar
    correo|courriel|e-?post|логин|пользовател|почт|ユーザ|メール|用户|账号|帳號|邮箱|아이디|이메일`),
  unrelated: anyOf(
    String.raw`search|query|^q |newsletter|subscri|coupon|promo|discount|postal|post.?code|\bzip|invite|comment|such|recherch|busca|поиск|検索|搜索`,
  ),
  otp: anyOf(String.raw`(?<![a-z])[th]?otp|otp(?![a-z])|2fa|mfa|one.?time|two.?(factor|step)|authenticat(or|ion.?code)|verification.?code|passcode
    einmal|zwei.?faktor|bestätigungscode|engangs|engångs|usage unique|c[oó]d\p{L}+ de (v[eé]rifica|autentica)|однораз|двухфактор|ワンタイム|認証コード|確認コード|动态|인증`),
  code: anyOf(
    String.raw`code|token|(?<!\p{L})pin(?!\p{L})|c[oó]digo|codice|k[oó]d|koodi|код|κωδικ|コード|验证码|驗證碼|코드|mã|رمز|קוד|कोड`,
  ),
  sent: anyOf(
    String.raw`\bsms\b|text message|texted|(we|been|was)('ve| have| just)? (sent|e-?mailed)|sent (you|to)|gesendet|geschickt|envoyé|enviad|inviato|отправ|送信しました|已发送`,
  ),
  app: anyOf(String.raw`authenticat(or|ion app)|authentifi|autentica|\bapp\b|totp|приложени|アプリ`),
  captcha: anyOf(
    String.raw`captcha|not a robot|are (you )?(a )?human|kein roboter|pas un robot|no soy un robot|не робот`,
  ),
  submit:
    anyOf(String.raw`(sign|log).?(in|on)\b|next|continue|submit|verify|confirm|anmeld|einlog|weiter|bestätig|connexion|connecter|suivant|valider
    iniciar|entrar|acce[ds]|siguiente|continua|avanti|inloggen|volgende|logg.? ?in|zaloguj|dalej|giriş|войти|вход|далее|ログイン|次へ|登录|登入|下一步|로그인|다음`),
  notSubmit:
    anyOf(String.raw`forgot|reset|show|hide|reveal|toggle|cancel|back\b|sign.?up|regist|create|resend|another|instead|passkey|help|cookie|challenge
    (with|mit|avec|con|via) (google|apple|facebook|github|microsoft|sso)|vergessen|anzeigen|abbrechen|zurück|oublié|afficher|annuler|olvid|mostrar`),
  signIn:
    anyOf(String.raw`(?<!\p{L})(sign|log).?(in|on)(?!\p{L})|\bsso\b|anmelden|einloggen|(?<!dé)connexion|se connecter|iniciar sesi|entrar|accedi|inloggen|logg.? ?inn?\b
    zaloguj|giriş yap|войти|ログイン|サインイン|(?<!退出)登录|登入|로그인`),
  signOut:
    anyOf(String.raw`(?<![a-z])(sign|log)[\s_-]?(out|off)|abmelden|ausloggen|déconne|cerrar sesi|^sair$|^salir$|^esci$|disconnetti|uitloggen|afmelden|logg?.? ?u[td]\b
    kirjaudu ulos|wyloguj|odhlásit|çıkış|выйти|выход|вийти|ログアウト|サインアウト|退出|登出|注销|로그아웃|تسجيل الخروج|התנתק|đăng xuất`),
  refusal:
    anyOf(String.raw`incorrect|invalid|wrong|fail(ed|ure)|denied|locked|suspended|disabled|too many|down for maintenance|unavailable|try again|not (recogni|match|found|valid)|enter (a|the) correct|expired
    falsch|ungültig|fehlgeschlagen|gesperrt|échec|erroné|verrouill|inv[aá]lid|incorret|bloquead|errat[ao]|onjuist|ongeldig|feil |felaktig|forkert|nieprawidł|hatalı|неверн|неправильн|заблокир|正しくありません|間違|失敗|错误|失败|잘못`),
  person:
    anyOf(String.raw`approve|check your (phone|e-?mail|inbox|device)|push notification|security key|passkey|on your (phone|device|mobile)|waiting for (approval|confirm)
    (verify|confirm) (it.s you|your identity|this sign|the sign)|magic link|scan (the|this) qr|security question|password (has )?expired|must change your password
    bestätigen sie|genehmig|ihrem (gerät|handy|telefon|smartphone)|approuve|votre (téléphone|appareil)|aprueb|[ts]u (teléfono|dispositivo|móvil)|seu (celular|dispositivo)|tuo telefono|je telefoon|godkjenn|godkänn|подтвердите|承認|批准|승인`),
  greeting:
    anyOf(String.raw`^(welcome|hello|hi)\b|(signed|logged) in as|willkommen|angemeldet als|bienvenu|connecté en tant|bienvenid|bem.vind|benvenut|welkom|velkommen|välkommen
    tervetuloa|witaj|hoş geldin|добро пожаловать|ようこそ|欢迎|歡迎|환영`),
  busy: anyOf(
    String.raw`loading|please wait|one moment|signing (you )?in|logging (you )?in|redirecting|verifying|checking|wird geladen|bitte warten|chargement|cargando|загрузка|読み込み|加载`,
  ),
};
const CAPTCHA_WIDGETS =
  '.g-recaptcha, .h-captcha, .cf-turnstile, [data-sitekey], iframe[src*=captcha i], iframe[title*=captcha i], iframe[src*="challenges.cloudflare"]';
const PRESSABLE = 'button, input[type=submit], input[type=button], input[type=image], [role=button], a, [onclick]';
/** A page with no more text than this has one purpose, so its words can be taken as being about the sign-in. */
const SPARSE_TEXT = 700;

/** @param {Element} element */
const isUsable = (element) => isVisible(element) && hasArea(element);

/** @param {Element} element */
function namingAttributes(element) {
  const written = ['name', 'id', 'autocomplete', 'placeholder', 'title'].map(
    (name) => element.getAttribute(name) ?? '',
  );
  return `${written.join(' ')} ${authorName(element, 'textbox')}`;
}

/** @param {Element} element */
const captionOf = (element) =>
  cleanText(element instanceof HTMLInputElement ? element.value || element.alt : visibleText(element)) ||
  cleanText(element.getAttribute('aria-label'));

/** @type {(group: Element, selector: string) => Element[]} */
export const within = (group, selector) =>
  queryAll(selector).filter(
    (each) => selfAndAncestors(each).includes(group) || ('form' in each && each.form === group),
  );

/**
 * A field's form, or else the smallest part of the page that also holds a way to send it.
 * @param {HTMLInputElement} input
 */
export function groupOf(input) {
  const path = selfAndAncestors(input);
  const form = input.form ?? path.find((each) => each instanceof HTMLFormElement);
  if (form) return form;
  const buttons = queryAll(PRESSABLE).filter((each) => isUsable(each) && buttonScore(each) > 1);
  const holders = new Set(buttons.flatMap(selfAndAncestors));
  return path.find((each) => holders.has(each)) ?? document.documentElement;
}

/** @param {Element} button */
function buttonScore(button) {
  const caption = captionOf(button);
  if (
    SIGN_IN_WORDS.notSubmit.test(`${caption} ${button.getAttribute('aria-label') ?? ''}`) ||
    button.matches('[type=reset], [aria-pressed]')
  ) {
    return 0;
  }
  const submits = 'form' in button && button.form && button.matches(':not([type=button])');
  const named = SIGN_IN_WORDS.submit.test(`${caption} ${button.getAttribute('id') ?? ''}`);
  const leaves = button.matches('a[href]:not([href^="#"], [href^=javascript])');
  if (leaves) return 0;
  return (submits ? 4 : 0) + (named ? 3 : 0) + (/\p{L}{2}/u.test(caption) && button.localName !== 'a' ? 2 : 1);
}

/** @param {HTMLInputElement} input @returns {'captcha' | 'code' | 'password' | 'text'} */
function purposeOf(input) {
  const attributes = namingAttributes(input);
  if (SIGN_IN_WORDS.captcha.test(attributes)) return 'captcha';
  const masked = isSecretField(input) || input.autocomplete.includes('current-password');
  // Some sites claim that a password is a one-time code, only to keep password managers away.
  const otp = SIGN_IN_WORDS.otp.test(masked ? attributes.replace('one-time-code', '') : attributes);
  const short =
    input.maxLength >= 6 &&
    input.maxLength <= 9 &&
    (input.inputMode === 'numeric' || input.type === 'tel' || /\\d|0-9/.test(input.pattern));
  if (
    otp ||
    codeBoxes(input).length > 3 ||
    (short && !masked && !SIGN_IN_WORDS.unrelated.test(attributes) && !SIGN_IN_WORDS.user.test(attributes))
  ) {
    return 'code';
  }
  return masked ? 'password' : 'text';
}

/**
 * One group of fields as a step of a sign-in, with a score for how certainty it is one.
 * @type {(group: Element, inputs: HTMLInputElement[], toId: (element: Element) => NodeId) => LoginForm & {score: number}}
 */
function stepOf(group, inputs, toId) {
  const { code: codes = [], password: passwords = [], text: texts = [] } = Object.groupBy(inputs, purposeOf);
  const [password] = passwords;
  const before = password ? texts.filter((each) => inputs.indexOf(each) < inputs.indexOf(password)) : texts;
  const isUser = (/** @type {HTMLInputElement} */ each) =>
    each.type === 'email' || SIGN_IN_WORDS.user.test(namingAttributes(each));
  const user =
    before.find((each) => each.autocomplete.includes('username')) ??
    before.findLast(isUser) ??
    (password && before.at(-1));
  const rest = texts.filter((each) => each !== user);
  const namedAsCode =
    (password || inputs.length === 1) &&
    rest.find((each) => SIGN_IN_WORDS.code.test(namingAttributes(each)) && !(password && before.includes(each)));
  const boxes = codes.length ? codeBoxes(codes[0]) : [];
  const code = boxes.length > 3 ? boxes : [codes[0] ?? namedAsCode].filter((each) => each instanceof Element);
  const buttons = within(group, PRESSABLE)
    .filter(isUsable)
    .map((button) => ({ button, score: buttonScore(button) }));
  const submit = buttons.filter(({ score }) => score).sort((a, b) => b.score - a.score)[0]?.button;
  const registers =
    passwords.length > 1 ||
    (password &&
      (rest.filter((each) => !code.includes(each)).length > 2 ||
        (!submit && password.autocomplete === 'new-password')));
  const unanswered = rest.find((each) => !code.includes(each) && !each.value && each.required && inputs.length > 1);
  const form = group instanceof HTMLFormElement ? group : null;
  const action = URL.parse(submit?.getAttribute('formaction') ?? form?.getAttribute('action') ?? '', document.baseURI);
  let certainty = 1;
  if (password) certainty = password.autocomplete === 'new-password' ? 5 : 6;
  else if (codes.length) certainty = 4;
  else if (user) certainty = 2;
  const numbers = (/** @type {(Element | undefined)[]} */ ...found) =>
    found.flatMap((each) => (each ? [toId(each)] : []));
  return {
    score:
      registers || (!password && !codes.length && inputs.length > 2)
        ? 0
        : certainty + (submit && SIGN_IN_WORDS.submit.test(captionOf(submit)) ? 0.5 : 0),
    user: numbers(user)[0],
    password: numbers(password)[0],
    code: numbers(...code),
    surelyCode: codes.length > 0,
    signsIn:
      Boolean(submit && SIGN_IN_WORDS.signIn.test(captionOf(submit))) ||
      Boolean(user?.autocomplete.includes('username')),
    lone: inputs.length === 1 ? toId(inputs[0]) : null,
    submit: numbers(submit)[0],
    sendsTo: action?.protocol.startsWith('http') ? action.origin : null,
    choices: within(group, 'select').filter(isUsable).length,
    emptied: [password, ...code].some((each) => each && !each.value),
    unanswered: unanswered
      ? truncate(authorName(unanswered, 'textbox') || unanswered.placeholder || unanswered.name, 60)
      : null,
  };
}

/** Whether a CAPTCHA is in view and nobody has answered it. */
function awaitsCaptcha() {
  const answered = queryAll('[name$="-response"]').some((each) => 'value' in each && each.value);
  const invisible = '[data-size=invisible], [src*="size=invisible"], button, input';
  if (!answered && queryAll(CAPTCHA_WIDGETS).some((each) => !each.matches(invisible) && isUsable(each))) return true;
  const inputs = /** @type {HTMLInputElement[]} */ (queryAll('input:not([type=hidden])'));
  return inputs.some(
    (each) =>
      SIGN_IN_WORDS.captcha.test(namingAttributes(each)) &&
      isUsable(each) &&
      !(each.type === 'checkbox' ? each.checked : each.value),
  );
}

/** @type {(signInUrl: string, documentNumber: number) => LoginFrame} */
export function readLoginFrame(signInUrl, documentNumber) {
  /** @type {(element: Element) => NodeId} */
  const toId = (element) => [documentNumber, idOf(element)];
  const fields =
    'input:not([type]), input:is([type=text i], [type=email i], [type=password i], [type=tel i], [type=number i], [type=""])';
  const inputs = /** @type {HTMLInputElement[]} */ (queryAll(fields).slice(0, 200)).filter(
    (each) => !isDisabled(each) && isUsable(each),
  );
  // A password field is often read-only until it is focused, to stop autofill.
  const open = inputs.filter(
    (each) => purposeOf(each) !== 'text' || !(each.readOnly || SIGN_IN_WORDS.unrelated.test(namingAttributes(each))),
  );
  const steps = [...Map.groupBy(open, groupOf)].map(([group, members]) => stepOf(group, members, toId));
  const drawn = readElement(document.documentElement).lines.filter((line) => line.kind !== 'frame');
  const lines = drawn.map(plainText).filter(Boolean);
  const spelled = (/** @type {Part} */ part) =>
    isControl(part) ? `(${cleanText(`${part.role} ${part.name}`)})` : textOf(part);
  const text = lines.join('\n');
  const sparse = text.length <= SPARSE_TEXT;
  const flagged = queryAll(
    '[role=alert], [aria-live=assertive], [class*=error i], [class*=danger i], [class*=invalid i], [id*=error i]',
  ).slice(0, 50);
  const alerts = flagged.filter((each) => isUsable(each) && !each.querySelector('input')).map(visibleText);
  const prominent = [...alerts, ...drawn.filter((line) => line.kind === 'h1').map(plainText)];
  const pressable = queryAll(`${PRESSABLE}, form, [role=menuitem]`).slice(0, 3000);
  const shown = pressable.filter((each) => each.localName !== 'form' && isUsable(each));
  const leadsTo = (/** @type {Element} */ each) => each.getAttribute('href') ?? each.getAttribute('action') ?? '';
  const signsOut = (/** @type {Element} */ each) => {
    const caption = each.localName === 'form' ? '' : cleanText(each.textContent) || captionOf(each);
    return [leadsTo(each), each.getAttribute('id') ?? '', caption].some(
      (it) => it.length < 200 && SIGN_IN_WORDS.signOut.test(it),
    );
  };
  const signsIn = (/** @type {Element} */ each) =>
    (captionOf(each).length < 40 && SIGN_IN_WORDS.signIn.test(captionOf(each))) ||
    (/^[^#]/.test(leadsTo(each)) &&
      new URL(signInUrl).pathname !== '/' &&
      URL.parse(leadsTo(each), document.baseURI)?.href === signInUrl);
  const entrance = shown.find((each) => !signsOut(each) && signsIn(each));
  // A way out is often in a closed menu, but an application that has not signed in yet may hold that menu too.
  const menusCount = shown.length > 5 && !entrance && !steps.some((step) => step.password && step.user);
  const signOut = pressable.some((each) => signsOut(each) && (menusCount || isUsable(each)));
  return {
    origin: self.origin,
    stored: storageDigest(),
    step: steps.filter(({ score }) => score).sort((a, b) => b.score - a.score)[0],
    hasText: text.length > 0,
    greetings: lines.filter((line) => line.length < 200 && SIGN_IN_WORDS.greeting.test(line)).slice(0, 10),
    outline: drawn.slice(0, 40).map((line) => cleanText(line.parts.map(spelled).join(' '))),
    alerts: [
      ...new Set([...alerts, ...(sparse || steps.length ? lines : prominent).filter(SIGN_IN_WORDS.refusal.test)]),
    ].filter((it) => it && it.length < 2000),
    refuses: (sparse ? [text] : prominent).some(SIGN_IN_WORDS.refusal.test),
    controls: shown.length,
    signOut,
    holdsSignOut: signOut || pressable.some(signsOut),
    entrance: entrance && toId(entrance),
    captcha: awaitsCaptcha(),
    wantsPerson: (sparse ? [text] : prominent).some(SIGN_IN_WORDS.person.test),
    codeWasSent: SIGN_IN_WORDS.sent.test(text) && !SIGN_IN_WORDS.app.test(text),
    busy:
      document.readyState === 'loading' ||
      (text.length < 200 && SIGN_IN_WORDS.busy.test(text)) ||
      (sparse &&
        queryAll(
          '[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow]), [class*=spinner i]',
        ).some(isUsable)),
  };
}
