//! Checks every user name that would go with a password, shown or hidden.

use crate::identity::{is_opaque, is_personal_address, is_same_user};
use crate::page::{LoginField, LoginFieldKind as Kind, LoginFrame};
use crate::purpose::{Naming, Purpose};
use crate::step::{Member, Step, contains};
use crate::words;

pub(crate) struct UserCheck<'a> {
    pub frame: &'a LoginFrame,
    pub username: &'a str,
    /// Whether an earlier step has told the site who this is.
    pub was_sent: bool,
}

impl UserCheck<'_> {
    pub fn holds_user(&self, field: &LoginField) -> bool {
        let letters = |text: &str| text.to_lowercase().replace([' ', '-', '(', ')'], "");
        // The value of a masked field is not reported.
        letters(&field.value) == letters(self.username) || (field.kind == Kind::Password && field.filled)
    }

    /// Checks each user name that would go with the password. An empty hidden one may be added to `user`.
    pub fn account_for_user<'a>(
        &self,
        step: &Step<'a>,
        password: Option<&LoginField>,
        user: &mut Vec<&'a LoginField>,
    ) -> Result<(), String> {
        if let Some(field) = user.iter().find(|field| step.is_validated() && field.invalid && self.holds_user(field)) {
            return Err(format!("the field {:?} does not accept the entry's user name", field.title()));
        }
        let Some(password) = password else { return Ok(()) };
        let (username, was_sent) = (self.username, self.was_sent);
        // A field that is only taken for the user's, for want of another, does not outweigh any that may be.
        let is_asked = user.iter().any(|field| matches!(field.purpose(), Purpose::User(_)));
        // A script may copy the user name into a hidden field as it is typed, so those are judged afterwards.
        if !user.iter().all(|field| self.holds_user(field)) {
            return Ok(());
        }
        let is_near = |field: &LoginField| {
            let to_step = step.members.iter().map(|it| it.field.place.nearness(&password.place)).min().unwrap_or(0);
            password.place.form.is_some() || user.is_empty() || field.place.nearness(&password.place) >= to_step
        };
        let mut empty = Vec::new();
        let mut is_named = is_asked;
        let is_other = |member: &&Member| !(contains(user, member.field) || (is_asked && member.is_editable()));
        for member in step.form.iter().filter(is_other).filter(|member| is_near(member.field)) {
            let (field, value) = (member.field, member.field.value.trim());
            let naming = match member.purpose {
                Purpose::User(naming) if field.shown || naming >= Naming::Email => Some(naming),
                _ if is_personal_address(value) && !is_asked => None,
                Purpose::Unknown if field.shown && !is_asked && is_kept_by_page(step, member) => None,
                _ => continue,
            };
            let is_plain = naming >= Some(Naming::UserName) || is_personal_address(value);
            let is_binding = !is_asked || (is_plain && (field.shown || !field.disabled));
            if value.is_empty() {
                let is_open = member.is_editable() && !user.is_empty();
                let real = user.first().filter(|_| is_asked);
                if !is_open && !real.is_some_and(|real| is_something_else(field, real, password)) {
                    empty.push(field);
                }
            } else if is_same_user(value, username) {
                is_named = true;
            } else if is_binding && !((was_sent || is_asked) && is_opaque(value, username)) {
                return Err(format!("the form is for another account: {:?} holds {value:?}", field.title()));
            }
        }
        let addresses = || self.frame.addresses.iter().filter(|address| is_personal_address(address));
        let is_comparable = !was_sent || username.contains('@');
        if let Some(other) = addresses().next().filter(|_| is_comparable && user.is_empty() && !is_named)
            && !addresses().any(|address| is_same_user(address, username))
        {
            return Err(format!("the form is for another account: the page shows {other:?}"));
        }
        // The page would fill these itself as the form is sent, or leaves them to a password manager.
        let may_fill = |field: &LoginField| {
            !field.shown && ((was_sent && !is_asked) || (is_named && carries_user_name(field, user)))
        };
        if let Some(field) = empty.iter().find(|field| !may_fill(field)) {
            return Err(format!("the form's user name, {:?}, is empty", field.title()));
        }
        user.extend(empty);
        Ok(())
    }
}

/// Whether a field of unknown purpose could be a user name: it is the page's to fill, or stands with the password.
fn is_kept_by_page(step: &Step, member: &Member) -> bool {
    let is_member = step.members.iter().any(|other| other.field.element == member.field.element);
    !member.is_editable() || (is_member && member.field.filled)
}

/// Whether an empty field that is named like a user name is something else, beside the field that holds the real one.
fn is_something_else(field: &LoginField, real: &LoginField, password: &LoginField) -> bool {
    // `email`, `login` and `account` name many things. They are the user name if nothing else is sent as that.
    let is_vague = !matches!(field.purpose(), Purpose::User(Naming::UserName | Naming::Declared));
    let is_real_sent = !real.name.is_empty() && real.name != field.name;
    if is_vague && is_real_sent {
        return true;
    }
    if field.kind == Kind::Hidden || field.shown {
        return false;
    }
    // Such as the closed panel for a forgotten password, in a page-wide form.
    let is_apart = field.place.nearness(&password.place) < real.place.nearness(&password.place);
    let is_marked_unused = field.disabled || field.says(words::DECOY) || field.is_marked_optional();
    // A trap for bots is kept from the Tab key or from autofill, a decoy for autofill has no name to be sent under, and
    // the field of a closed tab has a label. A person leaves each of them empty.
    let is_left_empty = field.skipped || field.declares("off") || field.name.is_empty() || !field.label.is_empty();
    is_apart || is_marked_unused || (is_real_sent && is_left_empty && !field.declares("username"))
}

/// Whether a field that nobody sees is there to carry the user name. Any other may be a trap for bots.
fn carries_user_name(field: &LoginField, user: &[&LoginField]) -> bool {
    let is_namesake = !field.name.is_empty() && user.iter().any(|real| real.name == field.name);
    field.kind == Kind::Hidden || field.declares("username") || is_namesake
}
