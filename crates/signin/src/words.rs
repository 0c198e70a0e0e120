//! The words by which fields and buttons are known, in many languages.
//!
//! A list has spaces between its entries. An entry matches anywhere in a text, and `_` stands for the edge of a word.

/// A text in lower case, with `_` around each word. It holds `userName` both as one word and as two.
pub(crate) struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let (mut whole, mut split) = (String::from("_"), String::from("_"));
        let mut previous = ' ';
        for c in text.chars().chain([' ']) {
            if c.is_alphanumeric() {
                if (c.is_uppercase() && previous.is_lowercase()) || (c.is_numeric() && previous.is_alphabetic()) {
                    split.push('_');
                }
                whole.extend(c.to_lowercase());
                split.extend(c.to_lowercase());
            } else if previous.is_alphanumeric() {
                whole.push('_');
                split.push('_');
            }
            previous = c;
        }
        Self(format!("{whole} {split}"))
    }

    pub fn has(&self, list: &str) -> bool {
        list.split_ascii_whitespace().any(|entry| self.0.contains(entry))
    }

    /// Whether the whole text is one entry of the list, word edges aside.
    pub fn is(&self, list: &str) -> bool {
        let letters = self.0.split(' ').next().unwrap_or_default().replace('_', "");
        list.split_ascii_whitespace().any(|entry| entry == letters)
    }

    pub fn starts_with(&self, list: &str) -> bool {
        list.split_ascii_whitespace().any(|entry| self.0.starts_with(entry))
    }

    pub fn is_empty(&self) -> bool {
        self.0 == "_ _"
    }
}

/// Says outright that a field is for the user name.
pub(crate) const USER: &str = "username user_name userid user_id _user_ _usr _uname login_id loginid login_name \
    loginname logon_id sign_in_id online_id screen_name nickname benutzer nutzername anmeldename usuario usuário \
    utilisateur identifiant utente gebruiker brukernavn brugernavn användar käyttäjä użytkownik uživatel felhasználó \
    kullanıcı логин пользовател користувач ユーザ ログインid 用户 用戶 账号 帳號 아이디 사용자 المستخدم משתמש";
pub(crate) const EMAIL: &str = "email e_mail _mail_ correo courriel e_post _epost e_posta sähköposti почт пошт メール \
    邮箱 郵箱 邮件 郵件 이메일 البريد אימייל";
pub(crate) const PHONE: &str = "phone mobile _cell _tel_ telefon téléphone teléfono celular handy телефон 電話 手机 \
    手機 휴대폰 전화";
/// Other things that sites know their users by.
pub(crate) const IDENTIFIER: &str = "login logon account identif member customer _card _id_ loyalty rewards \
    frequent_flyer kunden mitglied konto compte cuenta _cpf_ _dni_ _rut_ 会員 账户";
/// The whole name of a hidden field that holds the user name.
pub(crate) const HIDDEN_USER: &str = "u user username userid uname usr login loginid loginname loginfmt logonid \
    identifier identity email emailaddress mail useremail userlogin loginemail loginusername jusername account \
    accountname";
/// In the name of a hidden field that says something about the user name, and does not hold it as it is typed.
pub(crate) const ABOUT_USER_NAME: &str = "remember _is_ _has_ _show_ _hide_ required type label error encrypt _hash";
/// The whole value of a hidden field that is a setting, whatever its name.
pub(crate) const SETTINGS: &str = "true false 0 1 y n yes no on off login logon signin submit default";
pub(crate) const PERSONAL: &str = "first_name firstname last_name lastname surname family_name given_name full_name \
    fullname _fname _lname birth _bday _dob_ _zip postal postcode post_code _ssn_ social_security vorname nachname \
    geburt prénom nom_de_famille naissance apellido cognome sobrenome achternaam efternamn etternavn фамилия 姓";
/// Which part of a service an account is in. It is asked for beside the user name.
pub(crate) const TENANT: &str = "company organi _org_ tenant domain workspace _team_ server _host database _realm \
    client_code branch firma mandant société entreprise empresa azienda 会社 企业";
pub(crate) const UNRELATED: &str = "_search _query_ _q_ keyword newsletter subscribe subscription coupon promo \
    discount invite comment _such recherch buscar busca_ поиск 検索 搜索";
pub(crate) const OPTIONAL: &str = "optional if_applicable if_any if_enabled if_you_have if_required not_required \
    leave_blank leave_this leave_empty honeypot facultati optionnel opcional opzionale facoltativ optioneel \
    freiwillig valgfri valfri необязательн 任意 选填 可选 선택";
/// Fields that are there to mislead password managers and bots.
pub(crate) const DECOY: &str = "_fake dummy honeypot prevent_autofill no_autofill";
pub(crate) const REMEMBER: &str = "remember keep_me stay_ save_ show_ angemeldet souvenir recordar";

pub(crate) const PASSWORD: &str = "password passwd _pwd _pass_ _pw_ passphrase passwort kennwort mot_de_passe \
    contraseña senha wachtwoord passord lösenord adgangskode salasana hasło heslo şifre пароль パスワード 密码 密碼 \
    비밀번호";
pub(crate) const REPEATED: &str = "confirm repeat retype re_type reenter re_enter again verify _new_ wiederhol \
    bestätig _neues_ nouveau repet nueva повтор 確認 确认";
pub(crate) const ONE_TIME: &str = "_otp _totp _hotp otp_ 2fa _mfa one_time onetime two_factor twofactor two_step \
    2_step authenticator authentication_code verification_code einmal zwei_faktor bestätigungscode engangs engångs \
    usage_unique de_verifica de_vérifica de_autentica однораз двухфактор ワンタイム 認証コード 確認コード 动态 인증";
pub(crate) const CODE: &str = "code token _pin_ código codigo codice _kod _kód koodi код κωδικ コード 验证码 驗證碼 \
    코드 _mã_ رمز קוד कोड";
/// Says that a code comes from an authenticator. A mere "verification code" is as often the letters of a picture.
pub(crate) const SECOND_FACTOR: &str = "otp 2fa mfa factor faktor facteur two_step 2_step one_time onetime \
    authenticat token einmal engangs engångs usage_unique de_autentica однораз двухфактор ワンタイム 动态";
/// Codes that no authenticator makes.
pub(crate) const OTHER_CODE: &str = "client customer access country area sort bank store referr recovery backup";
/// The answer to a security question.
pub(crate) const ANSWER: &str = "answer question antwort sicherheitsfrage réponse respuesta resposta risposta _ответ_";
pub(crate) const CAPTCHA: &str = "captcha";

pub(crate) const SIGN_IN: &str = "sign_in_ _signin_ sign_on_ _signon_ log_in_ _login_ log_on_ _logon_ sign_me_in \
    log_me_in anmelden einloggen _connexion _connecter identifier_ iniciar_sesi inicia_sesi _entrar _ingresar \
    _acceder _accedi _acessar inloggen aanmelden logg_inn logga_in log_ind kirjaudu zaloguj přihlásit bejelentkez \
    giriş войти _вход увійти ログイン サインイン 登录 登入 로그인 تسجيل_الدخول התחבר đăng_nhập _masuk_";
pub(crate) const NEXT: &str = "_next continu submit verify confirm proceed _enter_ _go_ _ok_ unlock authenticate \
    weiter fortfahren bestätig suivant valider siguiente avanti avançar próximo volgende doorgaan _neste_ _nästa_ \
    _næste_ seuraava dalej devam далее продолжить 次へ 続行 下一步 继续 다음";
pub(crate) const SIGN_OUT: &str = "sign_out signout log_out logout log_off logoff 退出";
pub(crate) const REGISTER: &str = "sign_up signup regist create _join enrol get_started open_an_account new_account \
    free_trial subscribe erstellen inscri créer crear criar cadastr iscriv регистр создать 登録 注册 註冊 가입";
/// What only the page of a sign-up form says.
pub(crate) const SIGN_UP_PHRASES: &str = "_create_your_ _create_an_account_ _create_account_ _sign_up_ _join_ \
    _register_ _already_have_ _already_a_ _already_registered _konto_erstellen _crea_tu_ _créez_votre_ _crie_sua_";
/// What the label of a new password says about it.
pub(crate) const PASSWORD_RULES: &str = "at_least _minimum _min_ or_more must_ mindestens au_moins al_menos";
pub(crate) const TERMS: &str = "_terms_ privacy_policy i_agree i_accept _agb_ conditions condiciones términos termos";
pub(crate) const RECOVER: &str = "forgot reset recover remind _lost_ retrieve vergessen zurücksetzen oublié \
    réinitialiser olvid recuper esquec dimentica vergeten glemt glömt unohd забыл восстанов 忘れ 忘记 忘記 찾기";
pub(crate) const HELP: &str = "help trouble problem can_t cant_ cannot unable _why_ _what_ learn_more _info support \
    hilfe _aide ayuda ajuda aiuto помощь ヘルプ 帮助";
/// What else stands in sign-in forms.
pub(crate) const OTHER_ACTION: &str = "_show _hide reveal toggle visib _eye_ cancel _back_ close dismiss _clear \
    _edit _change _switch _save_ update delete remove _skip not_you resend another different _other instead cookie \
    _search guest _demo language _menu challenge captcha anzeigen abbrechen zurück schließen afficher annuler retour \
    fermer mostrar cancelar volver annulla показать отмена 表示 取消";
/// Ways to sign in without the password.
pub(crate) const OTHER_METHOD: &str = "passkey magic passwordless without_password without_a_password one_time_link \
    login_link sign_in_link a_link email_me text_me send_me send_a_ send_code get_a_code get_code security_key \
    _qr_ biometric fingerprint face_id touch_id smart_card certificate webauthn";
/// What a site sends to the user, to sign in with in place of the password.
pub(crate) const SENT_KEY: &str = "_link_ _lien_ _enlace_ _code_ _passcode_ _código_ _codigo_ _codice_";
pub(crate) const SINGLE_SIGN_ON: &str = "_sso_ single_sign saml openid _oidc oauth institution";
pub(crate) const PROVIDERS: &str = "google facebook _fb_ _apple microsoft github gitlab bitbucket twitter linkedin amazon \
    yahoo paypal discord _slack _okta _azure office_365 wechat weibo kakao naver yandex _vk_ _steam twitch spotify \
    bankid _orcid";
pub(crate) const WITH: &str = "_with_ _via_ _using_ _through_ _mit_ _über_ _avec_ _con_ _com_ _met_ _med_ _przez_ \
    _через_ _ile_";
