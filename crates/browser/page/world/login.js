// What a document shows of a sign-in: its controls, and what its words say of how the sign-in stands.

import { isControl, plainText, textOf } from './lines.js';
import { PRESSABLE, captionOf, isUsable, readLoginControls } from './login-controls.js';
import { queryAll } from './nodes.js';
import { storageDigest } from './storage.js';
import { cleanText, truncate } from './text.js';
import { visibleText } from './visibility.js';
import { readElement } from './walk.js';

/** @import { LoginField, LoginFrame } from './types.js' */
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
  sent: anyOf(
    String.raw`\bsms\b|text message|texted|(we|been|was)('ve| have| just)? (sent|e-?mailed)|sent (you|to)|gesendet|geschickt|envoyé|enviad|inviato|отправ|送信しました|已发送`,
  ),
  app: anyOf(String.raw`authenticat(or|ion app)|authentifi|autentica|\bapp\b|totp|приложени|アプリ`),
  captcha: anyOf(
    String.raw`captcha|not a robot|are (you )?(a )?human|kein roboter|pas un robot|no soy un robot|не робот`,
  ),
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
/** A page with no more text than this has one purpose, so its words can be taken as being about the sign-in. */
const SPARSE_TEXT = 700;

/** Whether a CAPTCHA is in view and nobody has answered it. @param {LoginField[]} fields */
function awaitsCaptcha(fields) {
  const answered = queryAll('[name$="-response"]').some((each) => 'value' in each && each.value);
  const invisible = '[data-size=invisible], [src*="size=invisible"], button, input';
  if (!answered && queryAll(CAPTCHA_WIDGETS).some((each) => !each.matches(invisible) && isUsable(each))) return true;
  return fields.some(
    ({ name, id, label, hint, shown, filled }) =>
      shown && !filled && SIGN_IN_WORDS.captcha.test(`${name} ${id} ${label} ${hint}`),
  );
}

/** @type {(documentNumber: number) => LoginFrame} */
export function readLoginFrame(documentNumber) {
  const controls = readLoginControls(documentNumber);
  const hasFields = controls.fields.some(({ shown, kind }) => shown && /password|text|email|tel/.test(kind));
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
  const waysOut = pressable.filter(signsOut);
  return {
    origin: self.origin,
    title: truncate(cleanText(document.title), 200),
    stored: storageDigest(),
    ...controls,
    hasText: text.length > 0,
    greetings: lines.filter((line) => line.length < 200 && SIGN_IN_WORDS.greeting.test(line)).slice(0, 10),
    outline: drawn.slice(0, 40).map((line) => cleanText(line.parts.map(spelled).join(' '))),
    alerts: [
      ...new Set([...alerts, ...(sparse || hasFields ? lines : prominent).filter(SIGN_IN_WORDS.refusal.test)]),
    ].filter((it) => it && it.length < 2000),
    refuses: (sparse ? [text] : prominent).some(SIGN_IN_WORDS.refusal.test),
    controls: shown.length,
    signOut: waysOut.some(isUsable),
    holdsSignOut: waysOut.length > 0,
    captcha: awaitsCaptcha(controls.fields),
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
