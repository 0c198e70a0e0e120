//! Decides what a sign-in does next from what its tab shows. It touches no browser.

use url::Url;
use webrain_browser::signin::{Field, LoginForm, LoginFrame, LoginPage};
use webrain_vault::Entry;

use super::evidence::{greets, is_elsewhere, names_trouble};

/// The same step may come back once with more in it, such as a field for a code or a choice of device.
const MAX_PASSWORD_SENDS: usize = 2;
/// A page with this many links and buttons is an application, not a step of a sign-in.
const MANY_CONTROLS: usize = 6;

/// What the sign-in has done so far.
#[derive(Default)]
pub struct Progress {
    /// The steps sent in this call.
    sent: Vec<Sent>,
    /// The session's state before the password went, in this call or in the one that it resumes.
    before_password: Option<u64>,
    /// Whether the page offered to sign out even beside the form, so that the offer shows nothing.
    always_signs_out: bool,
    /// Whether any page with a form held a way out, even out of sight.
    held_sign_out: bool,
    /// Where the first form was, and how many links and buttons stood around it.
    first_form: Option<(Url, usize)>,
    /// Whether this is the second load of the sign-in address, after a password that went with no clear outcome.
    recheck: bool,
    code_sent: bool,
    entered: bool,
}

struct Sent {
    shape: Shape,
    field: Field,
    alerts: Vec<String>,
}

/// What a step asks for, whichever document shows it.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    password: bool,
    code: bool,
    choices: usize,
}

/// The fields to fill, and how to send them.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub user: Option<Field>,
    pub password: Option<Field>,
    pub code: Vec<Field>,
    pub step: LoginForm,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Send(Box<Plan>),
    /// Press what leads to the form.
    Enter(Field),
    SignedIn,
    /// The form has gone and nothing refuses, which is also how a refusal in a language that we cannot read looks.
    Unproven,
    /// What a person must do.
    NeedsPerson(String),
    /// The site's refusal, in its own words if it gave any.
    Refused(String),
    /// The form is on, or sends to, this origin, which the entry does not allow.
    Foreign(String),
    Undecided,
}

/// A verdict, and whether to act on it at once. One that is not sure must first hold on a quiet page.
pub struct Judgement {
    pub verdict: Verdict,
    pub sure: bool,
}

fn sure(verdict: Verdict) -> Judgement {
    Judgement { verdict, sure: true }
}

fn likely(verdict: Verdict) -> Judgement {
    Judgement { verdict, sure: false }
}

impl Judgement {
    /// Whether it leaves the sign-in short of success and of a next step.
    pub fn is_form(&self) -> bool {
        matches!(self.verdict, Verdict::Undecided | Verdict::Refused(_))
    }
}

impl Plan {
    fn shape(&self) -> Shape {
        Shape { password: self.password.is_some(), code: !self.code.is_empty(), choices: self.step.choices }
    }

    /// The field that is filled last.
    pub fn last(&self) -> Option<&Field> {
        self.code.last().or(self.password.as_ref()).or(self.user.as_ref())
    }
}

impl Progress {
    pub fn note_sent(&mut self, plan: &Plan, page: &LoginPage) {
        let alerts = page.frames.iter().flat_map(|frame| frame.alerts.clone()).collect();
        self.sent.extend(plan.last().map(|field| Sent { shape: plan.shape(), field: field.clone(), alerts }));
        if plan.password.is_some() {
            self.before_password = Some(page.state);
            self.always_signs_out = page.frames.iter().any(|frame| frame.sign_out);
        }
        self.first_form.get_or_insert_with(|| (page.url.clone(), page.frames[0].controls));
        self.held_sign_out |= page.frames.iter().any(|frame| frame.holds_sign_out);
        self.code_sent |= !plan.code.is_empty();
    }

    pub fn note_entered(&mut self) {
        self.entered = true;
    }

    /// A person has had their turn, so the form may be sent anew.
    pub fn resume(&mut self) {
        self.sent.clear();
    }

    /// What a fresh visit to the sign-in address starts from.
    pub fn for_recheck(&self) -> Self {
        let Self { always_signs_out, code_sent, .. } = *self;
        Self { always_signs_out, code_sent, first_form: self.first_form.clone(), recheck: true, ..Self::default() }
    }

    pub fn sent_anything(&self) -> bool {
        !self.sent.is_empty()
    }

    pub fn sent_password(&self) -> bool {
        self.before_password.is_some()
    }

    pub fn sent_code(&self) -> bool {
        self.code_sent
    }
}

pub struct Judge<'a> {
    pub entry: &'a Entry,
    pub has_seed: bool,
    pub progress: &'a Progress,
    pub page: &'a LoginPage,
    /// Whether the page is a challenge.
    pub challenged: bool,
}

impl Judge<'_> {
    pub fn judge(&self) -> Judgement {
        let forms = self.page.frames.iter().filter_map(|frame| Some((frame, self.plan(frame)?)));
        // An advertisement's form must not hide the site's own.
        let rank = |(frame, plan): &(&LoginFrame, Plan)| (self.entry.allows(&frame.origin), plan.password.is_some());
        match forms.rev().max_by_key(rank) {
            Some((frame, plan)) => self.with_form(frame, plan),
            None => self.without_form(),
        }
    }

    fn any(&self, test: impl Fn(&LoginFrame) -> bool) -> bool {
        self.page.frames.iter().any(test)
    }

    fn plan(&self, frame: &LoginFrame) -> Option<Plan> {
        let step = frame.step.clone()?;
        let signs_out = self.any(|frame| frame.sign_out) && !self.progress.always_signs_out;
        let after_password = self.progress.sent_password();
        let bare = frame.controls < MANY_CONTROLS;
        let mut plan = Plan { user: None, password: step.password.clone(), code: step.code.clone(), step };
        if plan.password.is_some() {
            plan.user = plan.step.user.clone();
            // Inside an account, a password field belongs to some setting.
            let is_setting = signs_out && if after_password { !frame.refuses } else { plan.user.is_none() && !bare };
            return (!is_setting).then_some(plan);
        }
        if !plan.code.is_empty() && (plan.step.surely_code || (after_password && (bare || !signs_out))) {
            return Some(plan);
        }
        plan.code.clear();
        if signs_out || !self.entry.allows(&frame.origin) {
            return None;
        }
        // A lone field with no telling name is the username before the password, and the code after it.
        let lone = plan.step.lone.clone().filter(|_| bare);
        if after_password {
            plan.code.push(lone.filter(|_| self.has_seed && !self.progress.code_sent && plan.step.user.is_none())?);
        } else {
            let named = plan.step.user.clone().filter(|_| bare || plan.step.signs_in || frame.entrance.is_none());
            plan.user = Some(named.or(lone)?);
        }
        Some(plan)
    }

    fn with_form(&self, frame: &LoginFrame, plan: Plan) -> Judgement {
        let origins = [Some(&frame.origin), plan.step.sends_to.as_ref()];
        if let Some(origin) = origins.into_iter().flatten().find(|origin| !self.entry.allows(origin)) {
            return likely(Verdict::Foreign(origin.clone()));
        }
        if self.any(|frame| frame.captcha) {
            return likely(Verdict::NeedsPerson("the form has a CAPTCHA".into()));
        }
        if let Some(field) = &plan.step.unanswered {
            return sure(Verdict::NeedsPerson(format!("the form also asks for {field:?}")));
        }
        let sent = &self.progress.sent;
        let (shape, passwords) = (plan.shape(), sent.iter().filter(|sent| sent.shape.password));
        let grew = |old: Shape| shape.code && (!old.code || shape.choices > old.choices);
        let is_new = if shape.password {
            passwords.clone().count() < MAX_PASSWORD_SENDS && passwords.clone().all(|sent| grew(sent.shape))
        } else {
            sent.iter().all(|sent| sent.shape.code != shape.code || (sent.shape.password && grew(sent.shape)))
        };
        match sent.last() {
            Some(last) if !is_new => self.came_back(last, &plan),
            _ if shape.code && frame.code_was_sent => sure(Verdict::NeedsPerson("the site has sent you a code".into())),
            _ if shape.code && !self.has_seed => self.without_seed(plan),
            _ if shape.password || plan.step.surely_code || plan.step.signs_in => sure(Verdict::Send(plan.into())),
            _ => likely(Verdict::Send(plan.into())),
        }
    }

    /// A field for a code beside the password is often optional, so the form is first tried without.
    fn without_seed(&self, mut plan: Plan) -> Judgement {
        if plan.password.is_some() && !self.progress.sent_password() {
            plan.code.clear();
            return sure(Verdict::Send(plan.into()));
        }
        sure(Verdict::NeedsPerson("the site asks for a one-time code, and the entry has no TOTP seed".into()))
    }

    /// The step that was sent is still there, or there again.
    fn came_back(&self, last: &Sent, plan: &Plan) -> Judgement {
        let redrawn = plan.last() != Some(&last.field) && plan.step.emptied;
        let alerts = self.page.frames.iter().flat_map(|frame| &frame.alerts);
        match alerts.into_iter().find(|alert| redrawn || !last.alerts.contains(alert)) {
            _ if self.any(|frame| frame.wants_person && !frame.refuses) && !redrawn => self.person(),
            Some(alert) => likely(Verdict::Refused(format!("it says {alert:?}"))),
            None if redrawn => likely(Verdict::Refused("it showed the form again".into())),
            None => likely(Verdict::Undecided),
        }
    }

    fn person(&self) -> Judgement {
        likely(Verdict::NeedsPerson("the site waits for an approval or an answer".into()))
    }

    fn without_form(&self) -> Judgement {
        let Some(top) = self.page.frames.first() else { return likely(Verdict::Undecided) };
        let own = |frame: &&LoginFrame| frame.origin == top.origin || self.entry.allows(&frame.origin);
        let frames = || self.page.frames.iter().filter(own);
        let signs_out = frames().any(|frame| frame.sign_out) && !self.progress.always_signs_out;
        let bare = top.controls < MANY_CONTROLS;
        let entrance = frames().find_map(|frame| frame.entrance.clone());
        let state_changed = self.progress.before_password.is_some_and(|before| before != self.page.state);
        let status = self.page.status.unwrap_or(200);
        let troubled = frames().any(|frame| frame.refuses)
            || names_trouble(&self.page.url, &self.entry.url, self.progress.code_sent);

        if self.challenged || (!signs_out && self.any(|frame| frame.captcha)) {
            return likely(Verdict::NeedsPerson("the site shows a check for bots".into()));
        }
        // A site's usual menus surround its gates and refusals too. Only a way out says that this is the inside.
        if (bare || !signs_out) && frames().any(|frame| frame.wants_person) {
            return self.person();
        }
        if signs_out && status < 400 && (self.progress.sent_password() || self.entry.allows(&top.origin)) {
            // A gate or a refusal may offer a way out as its only button.
            if bare && troubled {
                return likely(Verdict::Unproven);
            }
            return Judgement { verdict: Verdict::SignedIn, sure: !bare && !top.busy };
        }
        // Sites do send people to a page that does not exist once they have signed in.
        let moved =
            is_elsewhere(&self.page.url, self.progress.first_form.as_ref().map_or(&self.entry.url, |form| &form.0));
        if status >= 400 && !(status == 404 && moved && (state_changed || self.progress.recheck)) {
            return likely(Verdict::Refused(format!("it answered with status {status}")));
        }
        if !self.progress.sent_password() {
            return match entrance {
                Some(entrance) if !self.progress.entered && !self.progress.sent_anything() => {
                    likely(Verdict::Enter(entrance))
                }
                None if !troubled && self.was_let_through(top, moved) => likely(Verdict::SignedIn),
                _ => likely(Verdict::Undecided),
            };
        }
        if let Some(alert) = frames().find(|frame| frame.refuses).and_then(|frame| frame.alerts.first()) {
            return likely(Verdict::Refused(format!("it says {alert:?}")));
        }
        let at_provider = self.entry.origins.iter().skip(1).any(|origin| *origin == top.origin);
        if at_provider && bare && top.controls > 0 && !top.busy {
            return likely(Verdict::NeedsPerson("the sign-on provider asks for a decision".into()));
        }

        let shows_something = frames().any(|frame| frame.has_text || frame.controls > 0);
        let holds_sign_out = frames().any(|frame| frame.holds_sign_out);
        // Some sites show their form to those who are signed in too, and then give them the same cookie again.
        let took_effect = state_changed || (moved && holds_sign_out && self.progress.held_sign_out);
        if !took_effect || !shows_something || entrance.is_some() || frames().any(|frame| frame.refuses) {
            return likely(Verdict::Undecided);
        }
        let gained_sign_out = holds_sign_out && !self.progress.held_sign_out;
        let proven = gained_sign_out || frames().any(|frame| greets(frame, &self.entry.username));
        likely(if proven && !troubled { Verdict::SignedIn } else { Verdict::Unproven })
    }

    /// The sign-in address, asked for with a state, has let the session in without asking for anything.
    fn was_let_through(&self, top: &LoginFrame, moved: bool) -> bool {
        let inside = match self.progress.first_form.as_ref().filter(|_| self.progress.recheck) {
            // Where the address stays, a refusal has the menus that the form had, and the inside has more.
            Some((_, menus)) => top.alerts.is_empty() && (moved || top.controls >= menus + MANY_CONTROLS),
            None => moved && top.controls >= MANY_CONTROLS,
        };
        let asked_nothing = self.page.state != 0 && !self.progress.sent_anything();
        asked_nothing && self.entry.allows(&top.origin) && (inside || greets(top, &self.entry.username))
    }
}

#[cfg(test)]
mod tests;
