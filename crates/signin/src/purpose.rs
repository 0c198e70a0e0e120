//! What one field is for, by its type, its `autocomplete`, its label and its name, in that order of trust.

use crate::page::{LoginField, LoginFieldKind as Kind};
use crate::words::{self, Words};

/// A row of more boxes than this, each for one character, takes a code.
const MAX_PASSWORD_LETTERS: usize = 3;
const CODE_LENGTHS: std::ops::RangeInclusive<u32> = 6..=9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    User(Naming),
    Password,
    /// It says that it takes a one-time code.
    OneTimeCode,
    /// It takes some code, which after a password is likely to be a one-time code.
    Code,
    /// A name, a birthday or a postal code.
    Personal,
    /// Known, and nothing that a vault holds: a company, a choice, single letters of a password.
    Other,
    /// It has no part in a sign-in: a search, a newsletter, a hidden token.
    Unrelated,
    Unknown,
}

/// How plainly a field asks for the user name, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    Identifier,
    Phone,
    Email,
    UserName,
    /// By `autocomplete`.
    Declared,
}

impl LoginField {
    /// What a person reads of it.
    pub(crate) fn shown_words(&self) -> Words {
        Words::of(&format!("{} {}", self.label, self.hint))
    }

    /// What its programmer called it.
    pub(crate) fn own_words(&self) -> Words {
        Words::of(&format!("{} {}", self.name, self.id))
    }

    pub(crate) fn says(&self, list: &str) -> bool {
        self.shown_words().has(list) || self.own_words().has(list)
    }

    pub(crate) fn declares(&self, token: &str) -> bool {
        self.autocomplete.split_whitespace().any(|declared| declared.eq_ignore_ascii_case(token))
    }

    /// What to call it in a message.
    pub(crate) fn title(&self) -> &str {
        let names = [&self.label, &self.hint, &self.name, &self.id];
        names.into_iter().find(|name| !name.is_empty()).map_or("a field with no name", |name| name)
    }

    pub(crate) fn is_marked_required(&self) -> bool {
        self.required || self.label.contains('*') || self.hint.ends_with('*')
    }

    pub(crate) fn is_marked_optional(&self) -> bool {
        !self.required && self.says(words::OPTIONAL)
    }

    pub(crate) fn purpose(&self) -> Purpose {
        match self.kind {
            Kind::Hidden => self.purpose_if_hidden(),
            Kind::Select if self.says(words::USER) && !self.says("type role") => Purpose::User(Naming::UserName),
            Kind::Select | Kind::Toggle | Kind::Other => Purpose::Other,
            _ if self.own_words().has(words::DECOY) && self.shown_words().is_empty() => Purpose::Unrelated,
            _ if self.says(words::CAPTCHA) => Purpose::Other,
            _ if self.boxes > MAX_PASSWORD_LETTERS => Purpose::OneTimeCode,
            _ if self.max_length == Some(1) => Purpose::Other,
            Kind::Password => self.purpose_if_masked(),
            Kind::Text | Kind::Email | Kind::Tel | Kind::Search => self.purpose_if_plain(),
        }
    }

    fn purpose_if_hidden(&self) -> Purpose {
        // Frameworks wrap names, as in `user[email]`.
        let last_part = self.name.rsplit(['[', '.', '$', ':']).next().unwrap_or_default();
        let value = Words::of(&self.value);
        let is_setting = self.value.contains('/') || value.is(words::SETTINGS);
        let is_named = Words::of(last_part).is(words::HIDDEN_USER) || self.own_words().has("_username_ _user_name_");
        if self.declares("username") {
            Purpose::User(Naming::Declared)
        } else if is_named && !is_setting && !self.own_words().has(words::ABOUT_USER_NAME) {
            // A name such as `login` or `account` is also given to a form's action or mode.
            Purpose::User(if self.own_words().has(words::USER) { Naming::UserName } else { Naming::Email })
        } else {
            Purpose::Unrelated
        }
    }

    fn purpose_if_masked(&self) -> Purpose {
        let (shown, own) = (self.shown_words(), self.own_words());
        let is_called_password = shown.has(words::PASSWORD) || self.declares("current-password");
        // `one-time-code` is not asked: sites put it on passwords to keep password managers away.
        if shown.has(words::ONE_TIME) || (own.has(words::ONE_TIME) && !is_called_password) {
            return Purpose::OneTimeCode;
        }
        // Banks mask the user name too.
        let is_secret = self.says(words::PASSWORD) || self.says(words::CODE) || self.declares("current-password");
        if !is_secret && (shown.has(words::USER) || self.declares("username")) {
            return Purpose::User(Naming::UserName);
        }
        // Sites call a user name a new password, to stop autofill.
        match self.purpose_if_plain() {
            user @ Purpose::User(_) if self.unmasked && !is_secret => user,
            _ => Purpose::Password,
        }
    }

    fn purpose_if_plain(&self) -> Purpose {
        let by_label = purpose_in(&self.shown_words());
        if self.declares("username") && !matches!(by_label, Some(Purpose::Personal | Purpose::Other)) {
            return Purpose::User(Naming::Declared);
        }
        let by_name = purpose_in(&self.own_words());
        let is_user = |purpose| matches!(purpose, Some(Purpose::User(Naming::UserName | Naming::Email)));
        if self.declares("one-time-code") && !is_user(by_label) && !is_user(by_name) {
            return Purpose::OneTimeCode;
        }
        if Words::of(&self.autocomplete).has(words::PERSONAL) {
            return Purpose::Personal;
        }
        let is_email = self.kind == Kind::Email || self.declares("email");
        match (by_label, by_name) {
            (_, Some(Purpose::Unrelated)) if !is_user(by_label) || self.own_words().has("newsletter subscri") => {
                Purpose::Unrelated
            }
            (Some(Purpose::Unrelated), _) => Purpose::Unrelated,
            (Some(Purpose::User(shown)), Some(Purpose::User(own))) => Purpose::User(shown.max(own)),
            _ if is_email => Purpose::User(Naming::Email),
            (Some(Purpose::Code | Purpose::User(Naming::Identifier)), Some(Purpose::OneTimeCode)) => {
                Purpose::OneTimeCode
            }
            (Some(Purpose::Code), Some(user @ Purpose::User(Naming::UserName))) => user,
            (Some(Purpose::Password), Some(user @ Purpose::User(Naming::UserName | Naming::Email))) => user,
            (Some(purpose), _) | (None, Some(purpose)) => purpose,
            _ if self.kind == Kind::Search && self.shown_words().is_empty() => Purpose::Unrelated,
            _ if self.numeric && self.max_length.is_some_and(|length| CODE_LENGTHS.contains(&length)) => Purpose::Code,
            _ => Purpose::Unknown,
        }
    }
}

fn purpose_in(text: &Words) -> Option<Purpose> {
    let names_user = text.has(words::USER) || text.has(words::EMAIL);
    Some(if text.has(words::ONE_TIME) {
        Purpose::OneTimeCode
    } else if text.has(words::UNRELATED) && !text.has(words::USER) {
        Purpose::Unrelated
    } else if text.has(words::PERSONAL) && !text.has(words::EMAIL) && !text.has("username user_name") {
        Purpose::Personal
    } else if text.has(words::PASSWORD) && !text.has(words::EMAIL) && !text.has("name _id_") {
        Purpose::Password
    } else if text.has(words::TENANT) && !names_user {
        Purpose::Other
    } else if text.has(words::CODE) && !text.has(words::USER) {
        Purpose::Code
    } else if text.has(words::USER) {
        Purpose::User(Naming::UserName)
    } else if text.has(words::EMAIL) {
        Purpose::User(Naming::Email)
    } else if text.has(words::PHONE) {
        Purpose::User(Naming::Phone)
    } else if text.has(words::IDENTIFIER) {
        Purpose::User(Naming::Identifier)
    } else {
        return None;
    })
}
