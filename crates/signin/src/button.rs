//! What a button does, which one sends a step, and which one leads to the form.

use url::Url;

use crate::page::{LoginButton, LoginField, LoginFrame};
use crate::words::{self, Words};

/// A longer caption is a sentence about signing in, not an offer to.
const MAX_ENTRANCE_CHARS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    SignIn,
    Next,
    Unknown,
    Register,
    Recover,
    /// It signs in somewhere else.
    Provider,
    /// Help, a toggle, a passkey and so on.
    Other,
}

impl Action {
    pub fn may_send(self) -> bool {
        matches!(self, Self::SignIn | Self::Next | Self::Unknown)
    }
}

impl LoginButton {
    pub(crate) fn action(&self) -> Action {
        if self.toggles || self.caption.trim_end().ends_with(['?', '？']) {
            return Action::Other;
        }
        let name = Words::of(&self.name);
        match action_in(&Words::of(&self.caption)) {
            // A logo and the words "Sign in".
            Action::SignIn | Action::Next if name.has(words::PROVIDERS) => Action::Provider,
            Action::Unknown => action_in(&name),
            action => action,
        }
    }

    pub(crate) fn has_words(&self) -> bool {
        self.caption.chars().filter(|c| c.is_alphabetic()).count() > 1
    }
}

fn action_in(text: &Words) -> Action {
    let is_own_way = [words::EMAIL, words::PASSWORD, words::USER, "credentials"].iter().any(|list| text.has(list));
    let (signs_in, goes_on) = (text.has(words::SIGN_IN), text.has(words::NEXT));
    let is_by_code = text.has(words::ONE_TIME) && !text.has("verify submit confirm");
    let names_key = text.has(words::ONE_TIME) || (text.has(words::SENT_KEY) && !text.has(words::PASSWORD));
    let is_by_key =
        names_key && (text.has(words::WITH) || text.has(words::EMAIL)) && !text.has("verify submit confirm");
    if text.starts_with(
        "_sign_in_to_ _log_in_to_ _login_to_ _log_on_to_ _log_into_ _sign_into_ _log_back_in _sign_back_in",
    ) && !text.has(words::WITH)
    {
        // What follows is the site's own name, whatever words that has.
        Action::SignIn
    } else if text.has(words::RECOVER) {
        Action::Recover
    } else if [words::HELP, words::OTHER_ACTION, words::OTHER_METHOD, words::SIGN_OUT].iter().any(|it| text.has(it)) {
        Action::Other
    } else if text.has(words::PROVIDERS) || text.has(words::SINGLE_SIGN_ON) {
        Action::Provider
    } else if is_by_key {
        Action::Other
    } else if text.has(words::WITH) && !is_own_way {
        if is_by_code || text.has(words::CODE) || text.has(words::PHONE) { Action::Other } else { Action::Provider }
    } else if text.has(words::REGISTER) {
        // "Log in or sign up" takes either.
        if signs_in { Action::Next } else { Action::Register }
    } else if signs_in {
        Action::SignIn
    } else if goes_on {
        Action::Next
    } else if is_by_code {
        Action::Other
    } else {
        Action::Unknown
    }
}

/// How a step is sent.
#[derive(Clone, Copy)]
pub(crate) enum Sender<'a> {
    Button(&'a LoginButton),
    /// Enter in its last field.
    Enter,
    /// It has no button of its own, and Enter would press this one, which does something else.
    OnlyOther(&'a LoginButton),
}

/// The buttons around a step's fields.
pub(crate) struct Buttons<'a> {
    pub frame: &'a LoginFrame,
    /// The field that is filled last.
    pub last: &'a LoginField,
    /// The position of the first field after it that belongs to something else.
    pub end: u32,
    pub has_password: bool,
}

impl<'a> Buttons<'a> {
    /// Whether it follows the step's fields, before any of another step.
    pub fn is_own(&self, button: &LoginButton) -> bool {
        (self.last.place.order..self.end).contains(&button.place.order)
    }

    /// The buttons that may belong to the step.
    pub fn candidates(&self) -> impl Iterator<Item = &'a LoginButton> {
        let place = &self.last.place;
        self.frame.buttons.iter().filter(move |button| {
            let is_in_form = button.place.form == place.form;
            let is_beside = (is_in_form || button.place.form.is_none())
                && self.is_own(button)
                && button.place.dialog == place.dialog
                && (button.place.aside == place.aside || button.action() == Action::SignIn);
            button.shown && button.leads_to.is_none() && (is_beside || (is_in_form && button.submits))
        })
    }

    /// The best of the buttons that say that they send, or else the form's default button.
    pub fn sender(&self) -> Sender<'a> {
        let place = &self.last.place;
        let usable: Vec<_> = self.candidates().filter(|button| button.action().may_send()).collect();
        let rank = |button: &&&LoginButton| {
            let action = button.action();
            let is_in_form = button.place.form == place.form;
            // Some layouts put the button above the fields. Beside them, an unnamed one is often a password's toggle.
            let is_likely = action != Action::Unknown || (button.has_words() && self.is_own(button));
            let is_final = action == Action::SignIn && self.has_password;
            let says = (action != Action::Unknown, is_final, button.submits, button.has_words(), !button.link);
            (is_in_form, is_likely, self.is_own(button), says, button.place.nearness(place))
        };
        let is_known = |button: &&&LoginButton| button.submits || button.action() != Action::Unknown;
        if let Some(button) = usable.iter().filter(is_known).rev().max_by_key(rank) {
            return Sender::Button(button);
        }
        // In a language that we cannot read, a button is pressed only if there is no other that it could be.
        let mut unread = usable.iter().filter(|it| it.has_words() && !it.link && it.place.form == place.form);
        if let (Some(only), None) = (unread.next(), unread.next()) {
            return Sender::Button(only);
        }
        match self.frame.buttons.iter().find(|button| button.submits && button.place.form == place.form) {
            Some(default) if default.action().may_send() => Sender::Enter,
            Some(default) if self.is_named_after_site(default) => Sender::Button(default),
            Some(default) => Sender::OnlyOther(default),
            None => self.link_that_signs_in().map_or(Sender::Enter, Sender::Button),
        }
    }

    /// Whether it is the step's only button and reads like "Sign in with Harbour ID", naming no provider that we know.
    fn is_named_after_site(&self, button: &LoginButton) -> bool {
        let caption = Words::of(&button.caption);
        let names_provider = caption.has(words::PROVIDERS) || caption.has(words::SINGLE_SIGN_ON);
        let is_only = self.candidates().filter(|it| it.submits || it.action() == Action::Provider).count() == 1;
        button.shown && self.is_own(button) && button.action() == Action::Provider && !names_provider && is_only
    }

    /// A link after the password that says "Sign in", whose script sends the form.
    fn link_that_signs_in(&self) -> Option<&'a LoginButton> {
        let place = &self.last.place;
        let mut links = self.frame.buttons.iter().filter(|it| it.shown && self.is_own(it) && self.has_password);
        links.find(|it| (it.place.form, it.place.aside) == (place.form, place.aside) && it.action() == Action::SignIn)
    }
}

/// What leads to the site's own sign-in form, or else to a provider at one of `providers`, which are origins.
pub(crate) fn entrance<'a>(frame: &'a LoginFrame, sign_in: &Url, providers: &[String]) -> Option<&'a LoginButton> {
    let offers = || {
        let shown = frame.buttons.iter().filter(|button| button.shown);
        shown.filter(|button| button.caption.chars().count() < MAX_ENTRANCE_CHARS)
    };
    let is_own = |button: &&LoginButton| {
        let (action, caption) = (button.action(), Words::of(&button.caption));
        let leads_there = sign_in.path() != "/" && button.leads_to.as_deref() == Some(sign_in.as_str());
        let says_so = caption.has(words::SIGN_IN) || (caption.has(words::WITH) && action == Action::Next);
        action.may_send() && (says_so || leads_there)
    };
    let is_allowed_provider = |button: &&LoginButton| {
        let (caption, target) = (Words::of(&button.caption), button.leads_to.as_deref().unwrap_or_default());
        let is_named = |origin: &String| {
            let mut labels = origin.split(['/', '.', ':']).filter(|label| label.len() > "https".len());
            target.starts_with(&format!("{origin}/")) || labels.any(|label| caption.has(label))
        };
        let is_generic = caption.has(words::SINGLE_SIGN_ON) && !caption.has(words::PROVIDERS);
        button.action() == Action::Provider && providers.iter().any(|origin| is_generic || is_named(origin))
    };
    let sole_provider = || {
        let mut all = offers().filter(|button| button.action() == Action::Provider);
        all.next().filter(|_| all.next().is_none() && !providers.is_empty())
    };
    offers().find(is_own).or_else(|| offers().find(is_allowed_provider)).or_else(sole_provider)
}

/// Whether the frame offers any way to sign in.
pub(crate) fn offers_sign_in(frame: &LoginFrame, sign_in: &Url) -> bool {
    let is_provider = |button: &LoginButton| {
        let caption = Words::of(&button.caption);
        button.shown && button.action() == Action::Provider && (caption.has(words::SIGN_IN) || caption.has("_sso_"))
    };
    entrance(frame, sign_in, &[]).is_some() || frame.buttons.iter().any(is_provider)
}
