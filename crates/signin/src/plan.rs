//! Whether a step may be sent, and with what. A password goes only if every field that the step needs is accounted
//! for, it names the user, and no user name in it, shown or hidden, is another's.

use url::Url;

use crate::button::Sender;
use crate::page::{Element, LoginField, LoginFieldKind as Kind, LoginFrame};
use crate::progress::Progress;
use crate::purpose::{Naming, Purpose};
use crate::step::{Member, Step, contains, steps};
use crate::user_name::UserCheck;
use crate::words::{self, Words};

/// An authenticator makes no shorter code, so a shorter field is for the letters of a picture or the like.
const MIN_CODE_DIGITS: u32 = 6;

/// What is known of the account, without its secrets.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    /// The sign-in page.
    pub url: &'a Url,
    /// The name to sign in with.
    pub username: &'a str,
    /// The origins that may receive the secrets; the first is that of `url`.
    pub origins: &'a [String],
    /// Whether one-time codes can be made.
    pub has_seed: bool,
}

impl Goal<'_> {
    pub(crate) fn allows(&self, origin: &str) -> bool {
        self.origins.iter().any(|allowed| allowed == origin)
    }
}

/// The fields to fill, and how to send them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// Where the user name goes.
    pub user: Vec<Element>,
    /// Whether each of those holds it already.
    pub has_user: bool,
    /// Where the password goes.
    pub password: Option<Element>,
    /// Where a code from the seed goes: one field, or one a digit.
    pub code: Vec<Element>,
    /// What to press. Without it, Enter is pressed in `last`.
    pub button: Option<Element>,
    /// The last of the step's fields.
    pub last: Element,
    pub(crate) shape: Shape,
    pub(crate) password_title: String,
}

/// What a step asks for, whichever document shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shape {
    pub password: bool,
    pub code: bool,
    /// How many drop-downs it has.
    pub choices: usize,
}

/// A step, as far as it can be planned.
pub(crate) struct Form {
    pub plan: Plan,
    /// Why it must not be sent as it is.
    pub stop: Option<String>,
    /// The origin that it goes to.
    pub sends_to: Option<String>,
    /// Whether it says what it is, and is not just the only form around.
    pub is_certain: bool,
    /// Whether a field in it is named as the user's.
    pub names_user: bool,
    /// Whether its password or code is empty.
    pub is_emptied: bool,
    /// Among forms of one kind, the greater is the likelier.
    rank: [bool; 6],
}

pub(crate) struct Planner<'a> {
    pub goal: Goal<'a>,
    pub progress: &'a Progress,
    pub frame: &'a LoginFrame,
}

impl Planner<'_> {
    /// The frame's likeliest step.
    pub fn form(&self) -> Option<Form> {
        let forms: Vec<_> = steps(self.frame).iter().filter_map(|step| self.plan(step)).collect();
        // A password with no user name waits for a step before it that asks for one.
        let asks_user = |form: &Form| !form.plan.user.is_empty() && !form.plan.shape.password;
        let first_step = forms.iter().position(|form| asks_user(form) && form.names_user);
        let awaits_user = |at: usize, form: &Form| {
            !form.names_user
                && form.plan.user.is_empty()
                && !self.progress.sent_user()
                && first_step.is_some_and(|it| it < at)
        };
        let due = forms.into_iter().enumerate().filter(|(at, form)| !awaits_user(*at, form)).map(|(_, form)| form);
        due.rev().max_by_key(|form| (form.plan.shape.password, form.plan.shape.code && form.is_certain, form.rank))
    }

    fn plan(&self, step: &Step) -> Option<Form> {
        let password = step.password.filter(|field| !self.is_masked_code(step, field));
        let mut user = step.user_fields(self.goal.username);
        let editable: Vec<_> = step.members.iter().filter(|member| member.is_editable()).collect();
        let mut code = self.code_fields(step, password, &user);
        // A lone field with no telling name is the user name before the password, and the code after it.
        if let ([lone], None, true) = (&editable[..], password, user.is_empty() && code.is_empty()) {
            match lone.purpose {
                Purpose::Unknown | Purpose::Password if self.progress.sent_password() => code.push(lone.field),
                Purpose::Unknown | Purpose::Code => user.push(lone.field),
                _ => return None,
            }
        }
        let last = *code.last().or(password.as_ref()).or(user.last())?;
        let is_headed_sign_in = last.declares("username") || Words::of(&last.heading).has(words::SIGN_IN);
        let is_user_step = password.is_none() && code.is_empty();
        if is_user_step && (editable.len() > 2 || (last.place.aside && !step.signs_in && !is_headed_sign_in)) {
            return None;
        }

        let check = UserCheck { frame: self.frame, username: self.goal.username, was_sent: self.progress.sent_user() };
        let mut stop = check.account_for_user(step, password, &mut user).err();
        let handled: Vec<_> = user.iter().chain(&password).chain(&code).copied().collect();
        let secret = password.or(code.first().copied());
        let question = secret.filter(|field| self.is_question(field, user.is_empty()));
        stop = stop.or_else(|| question.map(|field| format!("the site asks for an answer in {:?}", field.title())));
        stop = stop.or_else(|| unanswered(step, &handled));
        let is_typed = !code.is_empty() && code.iter().all(|field| field.filled);
        stop = stop.or_else(|| if is_typed { None } else { self.missing_code(password, &code) });
        let button = match step.sender {
            Sender::Button(button) => Some(button),
            Sender::Enter => None,
            Sender::OnlyOther(other) => {
                stop.get_or_insert(format!("the form can be sent only by {:?}, which does not sign in", other.caption));
                None
            }
        };

        let choices = step.members.iter().filter(|member| member.field.kind == Kind::Select).count();
        let elements = |fields: &[&LoginField]| fields.iter().map(|field| field.element).collect();
        let makes_code = self.goal.has_seed && !(is_typed && self.progress.was_resumed());
        // Without a seed, a form that has a password is first tried with no code.
        if !makes_code && !is_typed && stop.is_none() {
            code.clear();
        }
        let plan = Plan {
            user: elements(&user),
            has_user: user.iter().all(|field| check.holds_user(field)),
            password: password.map(|field| field.element),
            code: if makes_code { elements(&code) } else { Vec::new() },
            button: button.map(|button| button.element),
            last: code.last().or(password.as_ref()).unwrap_or(&last).element,
            shape: Shape { password: password.is_some(), code: !code.is_empty(), choices },
            password_title: password.map(|field| field.title().to_owned()).unwrap_or_default(),
        };
        let has = |test: fn(Purpose) -> bool| step.members.iter().any(|member| test(member.purpose));
        let is_declared = has(|purpose| matches!(purpose, Purpose::User(Naming::Declared) | Purpose::OneTimeCode));
        let is_inside = !last.place.aside;
        let name_length = self.goal.username.chars().count();
        let has_room = user.iter().all(|field| field.max_length.is_none_or(|room| room as usize >= name_length));
        Some(Form {
            rank: [step.signs_in, last.place.dialog, step.has_own_button, !user.is_empty(), is_inside, has_room],
            is_emptied: password.iter().chain(&code).any(|field| !field.filled),
            sends_to: button.map_or(&last.place, |button| &button.place).sends_to.clone(),
            is_certain: step.signs_in || is_declared,
            names_user: has(|purpose| matches!(purpose, Purpose::User(_))),
            plan,
            stop,
        })
    }

    /// Whether a field that would get the password or a code names neither, and seems to be for a person to answer.
    fn is_question(&self, field: &LoginField, is_alone: bool) -> bool {
        let names_secret = [words::PASSWORD, words::CODE, words::ONE_TIME].iter().any(|list| field.says(list));
        let is_open = match field.purpose() {
            Purpose::Password => !field.declares("current-password") && !field.shown_words().is_empty(),
            Purpose::Unknown => !(field.filled && self.progress.was_resumed()),
            _ => false,
        };
        is_open && !names_secret && (field.says(words::ANSWER) || (is_alone && self.frame.wants_person))
    }

    /// Whether a masked field that follows the password's step asks for a code, such as a "Passcode".
    fn is_masked_code(&self, step: &Step, field: &LoginField) -> bool {
        let shown = field.shown_words();
        self.progress.password_title().is_some_and(|title| title != field.title())
            && shown.has("code token")
            && !shown.has(words::PASSWORD)
            && step.members.iter().filter(|member| member.is_editable()).count() == 1
    }

    fn code_fields<'a>(
        &self,
        step: &Step<'a>,
        password: Option<&LoginField>,
        user: &[&LoginField],
    ) -> Vec<&'a LoginField> {
        let free = step.members.iter().filter(|it| it.is_editable() && !contains(user, it.field));
        let is_code = |member: &&Member| match member.purpose {
            Purpose::OneTimeCode => true,
            Purpose::Code if member.field.says(words::OTHER_CODE) => false,
            Purpose::Code => match password {
                Some(password) => password.place.order < member.field.place.order && !member.field.says("_pin_"),
                None => self.progress.sent_anything() || self.progress.sent_password(),
            },
            _ => false,
        };
        let fields: Vec<_> = free.filter(is_code).map(|member| member.field).collect();
        let count = fields.first().map_or(0, |first| first.boxes.max(1));
        fields.into_iter().take(count).collect()
    }

    /// Why the step's code cannot be given, if it cannot.
    fn missing_code(&self, password: Option<&LoginField>, code: &[&LoginField]) -> Option<String> {
        let field = code.first()?;
        let is_short = field.boxes < 2 && field.max_length.is_some_and(|length| length < MIN_CODE_DIGITS);
        let is_unexplained = password.is_some()
            && !self.progress.sent_password()
            && !field.says(words::SECOND_FACTOR)
            && !field.declares("one-time-code")
            && !field.is_marked_optional();
        if is_short || (is_unexplained && !self.goal.has_seed) {
            return Some(format!("the form also asks for {:?}", field.title()));
        }
        // A field for a code beside the password is often optional, so the form is first tried without.
        let may_try_without = password.is_some() && !self.progress.sent_password() && !field.is_marked_required();
        if !self.goal.has_seed && may_try_without {
            None
        } else if self.frame.code_was_sent {
            Some(format!("the site has sent you a code for {:?}", field.title()))
        } else if self.goal.has_seed {
            None
        } else {
            Some(format!("the site asks for a one-time code in {:?}, and the entry has no TOTP seed", field.title()))
        }
    }
}

/// Whether nobody is meant to fill it: it cannot be reached or read, or it is the other of "email or phone".
fn is_spare(member: &Member, handled: &[&LoginField]) -> bool {
    let field = member.field;
    let is_handled = |naming| handled.iter().any(|other| other.purpose() == Purpose::User(naming));
    let has_user = handled.iter().any(|other| matches!(other.purpose(), Purpose::User(_)));
    match member.purpose {
        Purpose::User(Naming::Phone) if is_handled(Naming::Email) => true,
        Purpose::User(Naming::Email) if is_handled(Naming::Phone) => true,
        Purpose::Unknown => has_user && (field.skipped || field.read_only || field.shown_words().is_empty()),
        // The search box of a drop-down, such as that for a telephone prefix.
        _ if field.read_only && field.kind == Kind::Search => true,
        _ => has_user && field.skipped && field.shown_words().is_empty(),
    }
}

/// Names the first field that the step needs, and that is neither filled nor among `handled`.
fn unanswered(step: &Step, handled: &[&LoginField]) -> Option<String> {
    // Where a form marks what it needs, what it has not marked is optional.
    let shown: Vec<_> = handled.iter().filter(|field| field.shown).collect();
    let marks_required = shown.len() > 1 && shown.iter().take(2).all(|field| field.is_marked_required());
    let is_needed = |member: &&Member| {
        let field = member.field;
        match field.kind {
            _ if field.filled || field.disabled || field.is_marked_optional() => false,
            Kind::Toggle => field.required && !field.says(words::REMEMBER),
            Kind::Select => field.is_marked_required(),
            _ => field.is_marked_required() || !(marks_required || is_spare(member, handled)),
        }
    };
    let blocking = step.form.iter().filter(|member| step.is_validated() && member.field.shown && member.field.invalid);
    let needed = step.members.iter().filter(is_needed).chain(blocking).find(|it| !contains(handled, it.field))?;
    Some(format!("the form also asks for {:?}", needed.field.title()))
}
