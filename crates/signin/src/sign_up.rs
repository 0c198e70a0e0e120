//! Tells a sign-up form from a sign-in form where its button does not, as "Continue" does not.

use crate::button::Action;
use crate::page::{LoginButton, LoginField, LoginFieldKind as Kind, LoginFrame};
use crate::words::{self, Words};

/// Whether the form of these fields shows a sign of making an account, and none of entering one.
pub(crate) fn is_sign_up(frame: &LoginFrame, fields: &[&LoginField], password: &LoginField) -> bool {
    let form = Surroundings { frame, fields, password };
    form.has_sign_of_signing_up() && !form.has_sign_of_signing_in()
}

struct Surroundings<'a> {
    frame: &'a LoginFrame,
    fields: &'a [&'a LoginField],
    password: &'a LoginField,
}

impl Surroundings<'_> {
    fn has_sign_of_signing_up(&self) -> bool {
        let title = Words::of(&self.frame.title);
        // The outline writes controls in brackets. A link "Sign up" is no sign, but the same words as plain text are.
        let is_sign_up_text =
            |line: &String| Words::of(line.split('(').next().unwrap_or_default()).starts_with(words::SIGN_UP_PHRASES);
        let leads_to_sign_in = |link: &LoginButton| {
            link.link && Words::of(&link.caption).has(words::SIGN_IN) && link.action() == Action::SignIn
        };
        self.password.declares("new-password")
            || self.password.shown_words().has(words::PASSWORD_RULES)
            || self.fields.iter().any(|field| field.own_words().has("sign_up signup regist _new_"))
            || self.has_toggle(words::TERMS)
            || (title.has(words::REGISTER) && !title.has(words::SIGN_IN))
            || self.frame.outline.iter().any(is_sign_up_text)
            || self.buttons_below().any(leads_to_sign_in)
    }

    fn has_sign_of_signing_in(&self) -> bool {
        let first = self.fields[0];
        let names = Words::of(&format!("{} {} {}", first.heading, first.form_name, self.frame.title));
        let recovers = |button: &LoginButton| button.shown && Words::of(&button.caption).has(words::RECOVER);
        (names.has(words::SIGN_IN) && !names.has(words::REGISTER))
            || names.has("welcome_back enter_your_password")
            || self.has_toggle("remember keep_me_signed keep_me_logged stay_signed stay_logged angemeldet")
            || self.frame.buttons.iter().any(recovers)
            || self.buttons_below().any(|button| button.action() == Action::Register)
    }

    fn has_toggle(&self, list: &str) -> bool {
        self.fields.iter().any(|field| field.kind == Kind::Toggle && field.says(list))
    }

    /// Where a form points to its opposite. Tabs and menus above it offer both.
    fn buttons_below(&self) -> impl Iterator<Item = &LoginButton> {
        let place = &self.password.place;
        let buttons = self.frame.buttons.iter().filter(|button| button.shown);
        buttons.filter(|button| button.place.order > place.order && button.place.aside == place.aside)
    }
}
