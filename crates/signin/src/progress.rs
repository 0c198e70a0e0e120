//! What a sign-in has done so far.

use url::Url;

use crate::page::{Element, LoginPage};
use crate::plan::{Plan, Shape};

/// The same step may come back once with more in it, such as a field for a code or a choice of device.
const MAX_PASSWORD_SENDS: usize = 2;

/// What a sign-in has done so far.
#[derive(Clone, Default)]
pub struct Progress {
    /// The steps sent in this call.
    pub(crate) sent: Vec<Sent>,
    /// The session's state before the password went, in this call or in the one that it resumes.
    pub(crate) before_password: Option<u64>,
    password_title: Option<String>,
    /// Whether the page offered to sign out even beside the form, so that the offer shows nothing.
    pub(crate) always_signs_out: bool,
    /// Whether any page with a form held a way out, even out of sight.
    pub(crate) held_sign_out: bool,
    /// Where the first form was, and how many links and buttons stood around it.
    pub(crate) first_form: Option<(Url, usize)>,
    /// Whether this is the second load of the sign-in address, after a password that went with no clear outcome.
    pub(crate) recheck: bool,
    pub(crate) entered: bool,
    user_sent: bool,
    code_sent: bool,
    http_credentials_sent: bool,
    resumed: bool,
}

#[derive(Clone)]
pub(crate) struct Sent {
    shape: Shape,
    pub last: Element,
    pub alerts: Vec<String>,
}

impl Progress {
    /// Notes that `plan` is being sent from `page`.
    pub fn note_sent(&mut self, plan: &Plan, page: &LoginPage) {
        let alerts = page.frames.iter().flat_map(|frame| frame.alerts.clone()).collect();
        self.sent.push(Sent { shape: plan.shape, last: plan.last, alerts });
        if plan.password.is_some() {
            self.before_password = Some(page.state);
            self.always_signs_out = page.frames.iter().any(|frame| frame.sign_out);
            self.password_title = Some(plan.password_title.clone());
        }
        self.first_form.get_or_insert_with(|| (page.url.clone(), page.frames[0].controls));
        self.held_sign_out |= page.frames.iter().any(|frame| frame.holds_sign_out);
        self.user_sent |= !plan.user.is_empty();
        self.code_sent |= plan.shape.code;
    }

    /// Notes that what leads to the form was pressed.
    pub fn note_entered(&mut self) {
        self.entered = true;
    }

    /// Notes that the server's own request for credentials was answered.
    pub fn note_http_credentials(&mut self) {
        self.http_credentials_sent = true;
    }

    /// A person has had their turn, so the form may be sent anew.
    pub fn resume(&mut self) {
        self.sent.clear();
        self.resumed = true;
    }

    /// What a fresh visit to the sign-in address starts from.
    pub fn for_recheck(&self) -> Self {
        let Self { always_signs_out, code_sent, .. } = *self;
        Self { always_signs_out, code_sent, first_form: self.first_form.clone(), recheck: true, ..Self::default() }
    }

    /// Whether a step of this shape has yet to be sent.
    pub(crate) fn is_new(&self, shape: Shape) -> bool {
        let grew = |old: Shape| shape.code && (!old.code || shape.choices > old.choices);
        if shape.password {
            let mut passwords = self.sent.iter().filter(|sent| sent.shape.password);
            passwords.clone().count() < MAX_PASSWORD_SENDS && passwords.all(|sent| grew(sent.shape))
        } else {
            self.sent.iter().all(|sent| sent.shape.code != shape.code || (sent.shape.password && grew(sent.shape)))
        }
    }

    /// Whether any form was filled and pressed in this call.
    pub fn sent_anything(&self) -> bool {
        !self.sent.is_empty()
    }

    /// Whether the password went into a form.
    pub fn sent_password(&self) -> bool {
        self.before_password.is_some()
    }

    /// Whether a one-time code went.
    pub fn sent_code(&self) -> bool {
        self.code_sent
    }

    /// Whether the server's own request for credentials was answered.
    pub fn sent_http_credentials(&self) -> bool {
        self.http_credentials_sent
    }

    /// Whether a person has had a turn.
    pub fn was_resumed(&self) -> bool {
        self.resumed
    }

    pub(crate) fn sent_user(&self) -> bool {
        self.user_sent
    }

    /// The name of the field that the password went into.
    pub(crate) fn password_title(&self) -> Option<&str> {
        self.password_title.as_deref()
    }
}
