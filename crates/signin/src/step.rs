//! Which fields belong together as one step of a sign-in.
//!
//! A form is a border. Some pages have none and some are one whole form, so a group also ends at a button that sends,
//! at another group's password, and at the edge of the smallest box, such as a fieldset, that holds all that it needs.

use crate::button::{Action, Buttons, Sender};
use crate::identity::is_same_user;
use crate::page::{LoginButton, LoginField, LoginFieldKind as Kind, LoginFrame};
use crate::purpose::{Naming, Purpose};
use crate::sign_up::is_sign_up;
use crate::words::{self, Words};

/// A field, with what it is for.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub field: &'a LoginField,
    pub purpose: Purpose,
}

impl Member<'_> {
    fn is_password(&self) -> bool {
        self.purpose == Purpose::Password
    }

    /// Whether text can be put in. A field is often read-only until it is focused, to stop autofill.
    pub fn is_editable(&self) -> bool {
        let field = self.field;
        let is_typed = !matches!(field.kind, Kind::Select | Kind::Toggle | Kind::Other | Kind::Hidden);
        // Each box of a code may open only when the one before it is full.
        let is_open = !field.disabled || (self.purpose == Purpose::OneTimeCode && field.boxes > 1);
        is_typed && field.shown && is_open && (!field.read_only || !field.filled || self.is_password())
    }

    fn may_be_user(&self) -> bool {
        self.is_editable() && matches!(self.purpose, Purpose::User(_) | Purpose::Unknown | Purpose::Code)
    }
}

/// A group of fields that may be a step of a sign-in.
pub(crate) struct Step<'a> {
    /// Its visible fields.
    pub members: Vec<Member<'a>>,
    /// Every field of its form, hidden ones too.
    pub form: Vec<Member<'a>>,
    pub password: Option<&'a LoginField>,
    pub sender: Sender<'a>,
    /// Whether its button follows it, and is not another group's.
    pub has_own_button: bool,
    /// Whether its button or its `autocomplete` says that it signs in.
    pub signs_in: bool,
}

/// The frame's groups, without those that register, recover an account or change a password.
pub(crate) fn steps(frame: &LoginFrame) -> Vec<Step<'_>> {
    let all = members(frame);
    let mut steps = Vec::new();
    for run in runs(frame, &all) {
        let members = within_smallest_box(frame, run);
        let shares_form = |other: &&Member| members.iter().any(|it| it.field.place.form == other.field.place.form);
        let form = all.iter().filter(shares_form).copied().collect();
        steps.extend(Step::new(frame, members, form));
    }
    steps
}

fn members(frame: &LoginFrame) -> Vec<Member<'_>> {
    let mut all: Vec<_> = frame.fields.iter().map(|field| Member { field, purpose: field.purpose() }).collect();
    let masked = all.iter().filter(|it| it.is_password() && it.field.kind == Kind::Password && it.is_editable());
    let real = masked.filter(|member| !member.field.skipped);
    let masked_forms: Vec<_> = real.map(|member| member.field.place.form).collect();
    for member in &mut all {
        // A plain twin of the password field is what "show password" switches to, and a skipped one is a decoy.
        let is_twin = member.field.kind != Kind::Password || member.field.skipped;
        if member.is_password() && is_twin && masked_forms.contains(&member.field.place.form) {
            member.purpose = Purpose::Unrelated;
        }
    }
    all
}

/// The visible fields, cut wherever one group must end and another begin.
fn runs<'a>(frame: &LoginFrame, all: &[Member<'a>]) -> Vec<Vec<Member<'a>>> {
    let buttons = frame.buttons.iter().filter(|button| button.shown && button.leads_to.is_none());
    let buttons: Vec<_> = buttons.map(|button| (button, button.action())).collect();
    let mut runs: Vec<Vec<Member<'a>>> = Vec::new();
    for member in all.iter().filter(|it| it.field.shown && it.purpose != Purpose::Unrelated) {
        if member.field.disabled && !member.is_editable() && !matches!(member.purpose, Purpose::User(_)) {
            continue;
        }
        let place = &member.field.place;
        let continues = |run: &&mut Vec<Member<'a>>| {
            let last = &run[run.len() - 1].field.place;
            let has_password = run.iter().any(Member::is_password);
            let is_user = |member: &Member| matches!(member.purpose, Purpose::User(_));
            let mut between = buttons.iter().filter(|(it, _)| (last.order..place.order).contains(&it.place.order));
            let has_border = between.any(|(button, action)| match action {
                Action::SignIn | Action::Register => true,
                Action::Next | Action::Unknown => button.submits && button.has_words(),
                Action::Recover | Action::Provider | Action::Other => is_user(member) && run.iter().any(is_user),
            });
            // A "Next" between the user name and a password that is in view already is no border.
            let completes = member.is_password() && !has_password && last.form == place.form;
            let starts_anew = has_password && is_user(member) && {
                let later = all.iter().filter(|it| it.is_editable() && it.field.place.order > place.order);
                later.take(1).any(|next| next.is_password() && next.field.place.form == place.form)
            };
            (last.aside, last.dialog) == (place.aside, place.dialog) && (!has_border || completes) && !starts_anew
        };
        // A password that opens its form goes with a user name just before it, where each has a form to itself.
        let in_form = runs.iter().rposition(|run| run[run.len() - 1].field.place.form == place.form);
        let is_lone_user = |at: &usize| matches!(runs[*at][..], [Member { purpose: Purpose::User(_), .. }]);
        let before = runs.len().checked_sub(1).filter(|at| member.is_password() && is_lone_user(at));
        match in_form.or(before).map(|at| &mut runs[at]).filter(continues) {
            Some(run) => run.push(*member),
            None => runs.push(vec![*member]),
        }
    }
    runs
}

/// Leaves out what is outside the smallest element that holds a user name, the password and a button to send them.
fn within_smallest_box<'a>(frame: &LoginFrame, mut run: Vec<Member<'a>>) -> Vec<Member<'a>> {
    let Some(password) = run.iter().find(|member| member.is_password()).map(|member| &member.field.place) else {
        return run;
    };
    let named = run.iter().filter(|member| matches!(member.purpose, Purpose::User(naming) if naming >= Naming::Email));
    let to_user = named.map(|member| member.field.place.nearness(password)).max();
    let senders = frame.buttons.iter().filter(|it| it.shown && it.leads_to.is_none() && it.action() == Action::SignIn);
    let to_button = senders.map(|button| button.place.nearness(password)).max();
    if let (Some(to_user), Some(to_button)) = (to_user, to_button) {
        run.retain(|member| member.field.place.nearness(password) >= to_user.min(to_button));
    }
    run
}

impl<'a> Step<'a> {
    fn new(frame: &'a LoginFrame, members: Vec<Member<'a>>, form: Vec<Member<'a>>) -> Option<Self> {
        let password = members.iter().find(|member| member.is_password()).map(|member| member.field);
        let last = password.or(members.iter().find(|member| member.is_editable()).map(|member| member.field))?;
        let last_member = members[members.len() - 1].field.place.order;
        let is_typed = |field: &&LoginField| field.shown && !matches!(field.kind, Kind::Toggle | Kind::Select);
        let later = frame.fields.iter().filter(is_typed).filter(|field| field.place.order > last_member);
        let next_group = later.into_iter().find(|field| !field.disabled && !field.says(words::PASSWORD));
        let end = next_group.map_or(u32::MAX, |field| field.place.order);
        let buttons = Buttons { frame, last, end, has_password: password.is_some() };
        let sender = buttons.sender();
        let (action, has_own_button) = match sender {
            Sender::Button(button) => (button.action(), buttons.is_own(button)),
            Sender::Enter | Sender::OnlyOther(_) => (Action::Unknown, false),
        };
        let declares = |token| members.iter().any(|member| member.field.declares(token));
        let signs_in = action == Action::SignIn || declares("current-password");
        let is_for_else = |button: &LoginButton| {
            let is_other_form = matches!(button.action(), Action::Register | Action::Recover);
            let is_search = Words::of(&button.caption).has(words::UNRELATED) || Words::of(&button.caption).has(SAVES);
            buttons.is_own(button) && (is_search || (is_other_form && (button.submits || password.is_none())))
        };
        let has_no_sender = !has_own_button || action == Action::Unknown;
        let only_other_buttons = has_no_sender && buttons.candidates().any(is_for_else) && {
            !matches!(sender, Sender::Button(button) if button.submits && has_own_button)
        };
        let step = Self { members, form, password, sender, has_own_button, signs_in };
        (!only_other_buttons && !step.has_other_purpose(frame, action)).then_some(step)
    }

    /// Whether it registers, recovers an account or sets a password.
    fn has_other_purpose(&self, frame: &LoginFrame, action: Action) -> bool {
        let mut further_passwords = self.members.iter().filter(|member| member.is_password()).skip(1);
        let repeats = |it: &Member| it.field.says(words::REPEATED) || !it.field.says(words::CODE);
        if further_passwords.any(repeats) {
            return true;
        }
        if action == Action::SignIn && self.has_own_button {
            return false;
        }
        let first = self.members[0].field;
        let is_about_else = |text: &str| {
            let words = Words::of(text);
            let lists = [words::REGISTER, words::RECOVER, "newsletter"];
            lists.iter().any(|list| words.has(list)) && !words.has(words::SIGN_IN) && !words.has("registered")
        };
        let personal = self.members.iter().filter(|member| member.purpose == Purpose::Personal).count();
        let is_new = self.password.is_some_and(|password| password.shown_words().has("_new_ create choose"));
        let is_declared_new = self.password.is_some_and(|password| password.declares("new-password"));
        let is_under_other_heading = !first.heading.contains('?') && is_about_else(&first.heading);
        let names_sign_in = Words::of(&format!("{} {}", first.heading, first.form_name)).has(words::SIGN_IN);
        // Sign-in forms declare a new password too, to stop autofill. They are short, and their button says so or goes on.
        let is_plain = match self.members.iter().filter(|member| member.is_editable()).count() {
            0 | 1 => true,
            2 => action != Action::Unknown || !self.has_own_button,
            _ => false,
        };
        let fields: Vec<_> = self.members.iter().map(|member| member.field).collect();
        is_new
            || (!self.signs_in && self.password.is_some_and(|password| is_sign_up(frame, &fields, password)))
            || personal > 1
            || (is_declared_new && !is_plain && !names_sign_in)
            || (!self.signs_in && (is_under_other_heading || (is_about_else(&first.form_name) && !names_sign_in)))
    }

    /// Whether the browser checks the form's fields before it lets the step go.
    pub fn is_validated(&self) -> bool {
        !matches!(self.sender, Sender::Button(button) if !button.submits)
    }

    /// The fields that take the user name: one, or several that ask for it in the same words.
    pub fn user_fields(&self, username: &str) -> Vec<&'a LoginField> {
        let is_before_password = |it: &&Member| self.password.is_none_or(|p| it.field.place.order < p.place.order);
        let rank = |member: &&Member| match member.purpose {
            Purpose::User(naming) => {
                Some((!member.field.is_marked_optional(), fits(naming, username), naming, is_before_password(member)))
            }
            _ => None,
        };
        let candidates = || self.members.iter().filter(|member| member.may_be_user());
        let named = candidates().filter(|member| rank(member).is_some_and(|(is_needed, ..)| is_needed));
        if let Some(best) = named.rev().max_by_key(rank) {
            let is_twin = |member: &&Member| {
                rank(member) == rank(&best)
                    && (&member.field.label, &member.field.hint) == (&best.field.label, &best.field.hint)
            };
            let is_labelled = !best.field.shown_words().is_empty();
            let twins = candidates().filter(is_twin).map(|member| member.field);
            return if is_labelled { twins.collect() } else { vec![best.field] };
        }
        // With no word that we know, it is the only field that could be, unless the form holds the user name already.
        let holds_user =
            |it: &Member| matches!(it.purpose, Purpose::User(_)) && is_same_user(&it.field.value, username);
        let is_named = self.form.iter().any(holds_user);
        let mut possible = candidates().filter(is_before_password).filter(|it| !it.field.is_marked_optional());
        match (possible.next(), possible.next()) {
            (Some(only), None) if self.password.is_some() && (only.field.filled || !is_named) => vec![only.field],
            _ => Vec::new(),
        }
    }
}

/// What the button of a settings form says.
const SAVES: &str = "_save_ update change speichern enregistrer guardar";

/// Whether a field that is named so can take this user name.
fn fits(naming: Naming, username: &str) -> bool {
    match naming {
        Naming::Email => username.contains('@'),
        Naming::Phone => !username.contains(char::is_alphabetic),
        Naming::Identifier | Naming::UserName | Naming::Declared => true,
    }
}

pub(crate) fn contains(fields: &[&LoginField], field: &LoginField) -> bool {
    fields.iter().any(|other| other.element == field.element)
}
