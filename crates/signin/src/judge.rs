//! Decides what a sign-in does next from what its tab shows.

use std::fmt;

use crate::button::{entrance, offers_sign_in};
use crate::evidence::{greeted_stranger, greets, is_elsewhere, names_trouble};
use crate::page::{Element, LoginFieldKind, LoginFrame, LoginPage};
use crate::plan::{Form, Goal, Plan, Planner};
use crate::progress::{Progress, Sent};

/// A page with this many links and buttons is an application, not a step of a sign-in.
const MANY_CONTROLS: usize = 6;

/// What to do next, or how the sign-in has ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Fill the form and send it.
    Send(Box<Plan>),
    /// Answer the server's own request for credentials.
    Authenticate,
    /// Press what leads to the form.
    Enter(Element),
    /// The session is signed in.
    SignedIn(Proof),
    /// The form has gone and nothing refuses, which is also how a refusal in a language that we cannot read looks.
    Unproven,
    /// What a person must do.
    NeedsPerson(String),
    /// The site's refusal, in its own words if it gave any.
    Refused(String),
    /// The form is on, or sends to, this origin, which the entry does not allow.
    Foreign(String),
    /// Nothing shows yet how it stands.
    Undecided,
}

/// What shows that a session is signed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is described by its display")]
pub enum Proof {
    SignOut,
    NewSession,
    Greeting,
    StoppedAsking,
    CredentialsAccepted,
}

impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::SignOut => "the page has a way to sign out",
            Self::NewSession => "the session has changed, and the page offers to sign out but no longer to sign in",
            Self::Greeting => "the page greets the user",
            Self::StoppedAsking => "the sign-in address has stopped asking",
            Self::CredentialsAccepted => "the server accepted the HTTP credentials",
        })
    }
}

/// A verdict, and whether to act on it at once.
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// If not, it must first hold on a quiet page.
    pub sure: bool,
}

fn sure(verdict: Verdict) -> Judgement {
    Judgement { verdict, sure: true }
}

fn likely(verdict: Verdict) -> Judgement {
    Judgement { verdict, sure: false }
}

/// All that a verdict depends on.
pub struct Judge<'a> {
    /// The account.
    pub goal: Goal<'a>,
    /// What has been done.
    pub progress: &'a Progress,
    /// What the tab shows.
    pub page: &'a LoginPage,
    /// Whether the page is a challenge.
    pub challenged: bool,
}

impl Judge<'_> {
    /// Judges the page.
    pub fn judge(&self) -> Judgement {
        if self.page.asks_credentials {
            return sure(self.with_request_for_credentials());
        }
        match self.form() {
            Some((frame, form)) => self.with_form(frame, form),
            None => self.without_form(),
        }
    }

    /// Whether the page shows a step of a sign-in.
    pub fn has_form(&self) -> bool {
        self.form().is_some()
    }

    fn any(&self, test: impl Fn(&LoginFrame) -> bool) -> bool {
        self.page.frames.iter().any(test)
    }

    fn with_request_for_credentials(&self) -> Verdict {
        let origin = self.page.url.origin().ascii_serialization();
        if !self.goal.allows(&origin) {
            Verdict::Foreign(origin)
        } else if self.progress.sent_http_credentials() {
            Verdict::Refused("it asked for HTTP credentials again".into())
        } else {
            Verdict::Authenticate
        }
    }

    fn form(&self) -> Option<(&LoginFrame, Form)> {
        let forms = self.page.frames.iter().filter_map(|frame| {
            let form = Planner { goal: self.goal, progress: self.progress, frame }.form()?;
            self.is_sign_in(frame, &form).then_some((frame, form))
        });
        // An advertisement's form must not hide the site's own.
        forms.rev().max_by_key(|(frame, form)| (self.goal.allows(&frame.origin), form.plan.shape.password))
    }

    /// Whether the frame offers to sign out. A closed menu counts only where nothing offers to sign in, since an
    /// application that has not signed in yet may hold that menu too.
    fn signs_out(&self, frame: &LoginFrame) -> bool {
        let has_menu = frame.holds_sign_out && frame.controls >= MANY_CONTROLS && !asks_password(frame);
        // With no cookie, storage or credentials, nobody is signed in.
        let is_possible = self.page.state != 0 || self.page.accepted_user.is_some() || self.progress.sent_password();
        is_possible
            && !self.progress.always_signs_out
            && (frame.sign_out || (has_menu && !offers_sign_in(frame, self.goal.url)))
    }

    /// Whether the form is a step of the sign-in, and not a setting or a search inside the account.
    fn is_sign_in(&self, frame: &LoginFrame, form: &Form) -> bool {
        let signs_out = self.any(|frame| self.signs_out(frame));
        let (after_password, bare) = (self.progress.sent_password(), frame.controls < MANY_CONTROLS);
        let (shape, has_user) = (form.plan.shape, !form.plan.user.is_empty());
        if shape.password {
            return !signs_out || if after_password { frame.refuses } else { has_user || bare || form.is_certain };
        }
        if shape.code {
            return form.is_certain || (after_password && (bare || !signs_out));
        }
        if after_password || !self.goal.allows(&frame.origin) {
            return false;
        }
        let is_at_start = !is_elsewhere(&self.page.url, self.goal.url);
        if signs_out {
            return form.names_user && !frame.sign_out && (form.is_certain || is_at_start);
        }
        let is_only_way = is_at_start || entrance(frame, self.goal.url, &[]).is_none();
        bare || form.is_certain || (form.names_user && is_only_way)
    }

    fn with_form(&self, frame: &LoginFrame, form: Form) -> Judgement {
        let origins = [Some(&frame.origin), form.sends_to.as_ref()];
        if let Some(origin) = origins.into_iter().flatten().find(|origin| !self.goal.allows(origin)) {
            return likely(Verdict::Foreign(origin.clone()));
        }
        if self.any(|frame| frame.captcha) {
            return likely(Verdict::NeedsPerson("the form has a CAPTCHA".into()));
        }
        let shape = form.plan.shape;
        if let Some(last) = self.progress.sent.last().filter(|_| !self.progress.is_new(shape)) {
            return self.came_back(last, form);
        }
        match form.stop {
            // A script may yet fill in what is missing.
            Some(reason) => Judgement { verdict: Verdict::NeedsPerson(reason), sure: shape.code },
            None => Judgement { verdict: Verdict::Send(form.plan.into()), sure: shape.password || form.is_certain },
        }
    }

    /// The step that was sent is still there, or there again.
    fn came_back(&self, last: &Sent, form: Form) -> Judgement {
        let redrawn = form.plan.last != last.last && form.is_emptied;
        let mut alerts = self.page.frames.iter().flat_map(|frame| &frame.alerts);
        match (alerts.find(|alert| redrawn || !last.alerts.contains(alert)), form.stop) {
            _ if self.any(|frame| frame.wants_person && !frame.refuses) && !redrawn => self.person(),
            (Some(alert), _) => likely(Verdict::Refused(format!("it says {alert:?}"))),
            (None, Some(reason)) => likely(Verdict::NeedsPerson(reason)),
            (None, None) if redrawn => likely(Verdict::Refused("it showed the form again".into())),
            (None, None) => likely(Verdict::Undecided),
        }
    }

    fn person(&self) -> Judgement {
        likely(Verdict::NeedsPerson("the site waits for an approval or an answer".into()))
    }

    /// The top frame, and those of the site or its providers.
    fn own_frames(&self) -> impl Iterator<Item = &LoginFrame> {
        let frames = &self.page.frames;
        frames.iter().filter(|frame| frame.origin == frames[0].origin || self.goal.allows(&frame.origin))
    }

    fn is_troubled(&self) -> bool {
        self.own_frames().any(|frame| frame.refuses)
            || names_trouble(&self.page.url, self.goal.url, self.progress.sent_code())
    }

    fn has_moved(&self) -> bool {
        is_elsewhere(&self.page.url, self.progress.first_form.as_ref().map_or(self.goal.url, |form| &form.0))
    }

    fn state_changed(&self) -> bool {
        self.progress.before_password.is_some_and(|before| before != self.page.state)
    }

    fn without_form(&self) -> Judgement {
        let Some(top) = self.page.frames.first() else { return likely(Verdict::Undecided) };
        let signs_out = self.own_frames().any(|frame| self.signs_out(frame));
        let bare = top.controls < MANY_CONTROLS;
        let status = self.page.status.unwrap_or(200);

        if self.challenged || (!signs_out && self.any(|frame| frame.captcha)) {
            return likely(Verdict::NeedsPerson("the site shows a check for bots".into()));
        }
        // A site's usual menus surround its gates and refusals too. Only a way out says that this is the inside.
        if (bare || !signs_out) && self.own_frames().any(|frame| frame.wants_person) {
            return self.person();
        }
        if signs_out && status < 400 && (self.progress.sent_password() || self.may_be_inside_already(top)) {
            // A gate or a refusal may offer a way out as its only button.
            if bare && self.is_troubled() {
                return likely(Verdict::Unproven);
            }
            if !self.progress.sent_password() && !self.progress.recheck {
                return likely(self.with_earlier_session());
            }
            let is_sure = !bare && !top.busy && self.progress.sent_password();
            return Judgement { verdict: Verdict::SignedIn(Proof::SignOut), sure: is_sure };
        }
        // Sites do send people to a page that does not exist once they have signed in.
        if status >= 400 && !(status == 404 && self.has_moved() && (self.state_changed() || self.progress.recheck)) {
            return likely(Verdict::Refused(format!("it answered with status {status}")));
        }
        likely(if self.progress.sent_password() { self.after_password(top) } else { self.before_password(top) })
    }

    /// Somebody is signed in, and not by the entry's password.
    fn with_earlier_session(&self) -> Verdict {
        let username = self.goal.username;
        if self.own_frames().any(|frame| greets(frame, username)) {
            return Verdict::SignedIn(Proof::Greeting);
        }
        match self.own_frames().find_map(|frame| greeted_stranger(frame, username)) {
            Some(name) if self.page.accepted_user.as_deref() != Some(username) => Verdict::NeedsPerson(format!(
                "the session is signed in as {name:?}, which seems to be another account; if so, sign out first"
            )),
            _ => Verdict::SignedIn(Proof::SignOut),
        }
    }

    /// Whether a way to sign out can be believed although no password has been sent.
    fn may_be_inside_already(&self, top: &LoginFrame) -> bool {
        let still_asks = !self.has_moved() && offers_sign_in(top, self.goal.url);
        self.goal.allows(&top.origin) && !still_asks && !self.any(asks_password)
    }

    fn before_password(&self, top: &LoginFrame) -> Verdict {
        let way_in = self.own_frames().find_map(|frame| entrance(frame, self.goal.url, &self.goal.origins[1..]));
        if let Some(way_in) = way_in.filter(|_| !self.progress.entered && !self.progress.sent_anything()) {
            return Verdict::Enter(way_in.element);
        }
        if self.own_frames().any(asks_password) {
            return Verdict::NeedsPerson("the page asks for a password, but not in a form that signs in".into());
        }
        // HTTP credentials may only open the way to a form, and say nothing of one that has been begun.
        let is_accepted = self.page.accepted_user.as_deref() == Some(self.goal.username);
        let has_begun = self.progress.first_form.is_some();
        if (is_accepted || self.progress.sent_http_credentials()) && !has_begun {
            return if way_in.is_none() { Verdict::SignedIn(Proof::CredentialsAccepted) } else { Verdict::Unproven };
        }
        let offers = self.own_frames().any(|frame| offers_sign_in(frame, self.goal.url));
        let asked_nothing = self.page.state != 0 && !self.progress.sent_anything() && !offers;
        if !asked_nothing || self.is_troubled() || !self.goal.allows(&top.origin) {
            return Verdict::Undecided;
        }
        if greets(top, self.goal.username) {
            return Verdict::SignedIn(Proof::Greeting);
        }
        match self.progress.first_form.as_ref().filter(|_| self.progress.recheck) {
            Some(_) if only_signs_out(top) => Verdict::SignedIn(Proof::StoppedAsking),
            // Where the address stays, a refusal has the menus that the form had, and the inside has more.
            Some((_, menus))
                if top.alerts.is_empty() && (self.has_moved() || top.controls >= menus + MANY_CONTROLS) =>
            {
                Verdict::SignedIn(Proof::StoppedAsking)
            }
            // An address that never asked has not stopped asking: this may be a choice of region, or a notice.
            None if self.has_moved() && top.controls >= MANY_CONTROLS => Verdict::Unproven,
            _ => Verdict::Undecided,
        }
    }

    fn after_password(&self, top: &LoginFrame) -> Verdict {
        if let Some(alert) = self.own_frames().find(|frame| frame.refuses).and_then(|frame| frame.alerts.first()) {
            return Verdict::Refused(format!("it says {alert:?}"));
        }
        let at_provider = self.goal.origins[1..].contains(&top.origin);
        if at_provider && (1..MANY_CONTROLS).contains(&top.controls) && !top.busy {
            return Verdict::NeedsPerson("the sign-on provider asks for a decision".into());
        }

        let shows_something = self.own_frames().any(|frame| frame.has_text || frame.controls > 0);
        let holds_sign_out = self.own_frames().any(|frame| frame.holds_sign_out);
        // Some sites show their form to those who are signed in too, and then give them the same cookie again.
        let took_effect = self.state_changed() || (self.has_moved() && holds_sign_out && self.progress.held_sign_out);
        let is_outside = self.own_frames().any(|frame| frame.refuses || offers_sign_in(frame, self.goal.url));
        if !took_effect || !shows_something || is_outside {
            Verdict::Undecided
        } else if self.is_troubled() {
            Verdict::Unproven
        } else if holds_sign_out && !self.progress.held_sign_out {
            Verdict::SignedIn(Proof::SignOut)
        } else if self.own_frames().any(|frame| greets(frame, self.goal.username)) {
            Verdict::SignedIn(Proof::Greeting)
        } else if self.state_changed() && self.has_moved() && only_signs_out(top) {
            Verdict::SignedIn(Proof::NewSession)
        } else {
            Verdict::Unproven
        }
    }
}

/// A way out that stood beside the form too counts for something once the form has gone, and nothing has gone wrong.
fn only_signs_out(frame: &LoginFrame) -> bool {
    frame.sign_out && frame.alerts.is_empty() && !asks_password(frame)
}

fn asks_password(frame: &LoginFrame) -> bool {
    frame.fields.iter().any(|field| field.shown && field.kind == LoginFieldKind::Password)
}
