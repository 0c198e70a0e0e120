//! Takes a sign-in from step to step: look, judge, act, until there is an outcome or time is up.

use std::time::{Duration, SystemTime};

use tokio::time::{Instant, sleep, timeout, timeout_at};
use webrain_browser::{Context, Error as BrowserError, Tab, TabOptions, Visit};
use webrain_signin::{Element, Goal, Judge, Judgement, LoginPage, Plan, Progress, Proof, Verdict};
use webrain_vault::{Credentials, Entry, ExposeSecret};

use crate::rendering::{OwnTab, challenge_of};
use crate::{Error, Result};

/// How long one step may take to show an outcome.
const STEP_LIMIT: Duration = Duration::from_secs(15);
/// How long the second load of the sign-in address may take to show that it no longer asks.
const RECHECK_LIMIT: Duration = Duration::from_secs(7);
/// A page between two steps can look like an outcome. The tab is uninstrumented, so its timers cannot be seen.
const HOLD: Duration = Duration::from_millis(800);
/// An application may poll or show a spinner for ever, and a challenge may clear by itself.
const LONG_HOLD: Duration = Duration::from_secs(5);
const POLL_EVERY: Duration = Duration::from_millis(150);
/// A code with less time left could expire on its way.
const MIN_CODE_LIFE: Duration = Duration::from_secs(2);
const CLEAN_UP_LIMIT: Duration = Duration::from_secs(4);
/// How often a form may change while it is being filled.
const MAX_REDRAWS: u32 = 3;
const QUOTED_CHARS: usize = 300;

pub enum Ending {
    SignedIn(String),
    /// What they must do, and what the page shows.
    NeedsPerson {
        what: String,
        page: String,
    },
    /// It may have worked, so the page is kept.
    Unsure(String),
    /// The site turned the credentials down.
    Refused(String),
    Failed(String),
}

pub struct SignIn<'a> {
    pub context: &'a Context,
    pub tab: &'a Tab,
    pub entry: &'a Entry,
    pub credentials: &'a Credentials,
    pub progress: Progress,
    /// When a form was last pressed.
    pub pressed: Option<std::time::Instant>,
}

impl SignIn<'_> {
    pub async fn run(&mut self, fresh: bool, deadline: Option<Instant>) -> Result<Ending> {
        let Some(due) = deadline else { return self.steps(fresh).await };
        timeout_at(due, self.steps(fresh)).await.unwrap_or_else(|_| {
            Err(Error::new(format!("the sign-in was still under way at {} when time ran out", self.tab.url()))
                .next("call login again, or run it as a command, which has no time limit"))
        })
    }

    async fn steps(&mut self, fresh: bool) -> Result<Ending> {
        if fresh {
            self.tab.navigate(&Visit::to(self.entry.url.clone())).await?;
        }
        let mut redraws = 0;
        loop {
            let (verdict, page) = match self.outcome(STEP_LIMIT).await? {
                Seen::Page(verdict, page) => (verdict, page),
                Seen::Dialog(dialog) => return Ok(Ending::Refused(format!("the site answered with {dialog}"))),
            };
            let tab = self.tab.frontmost();
            let acted = match verdict {
                Verdict::Send(plan) => self.send(&tab, &plan).await,
                Verdict::Authenticate => {
                    self.progress.note_http_credentials();
                    let password = self.credentials.password.expose_secret();
                    tab.authenticate(&page.url, &self.entry.username, password).await.map(|()| Sending::Done)
                }
                Verdict::Enter(entrance) => {
                    self.progress.note_entered();
                    tab.click_field(entrance).await.map(|()| Sending::Done)
                }
                Verdict::Unproven if self.progress.sent_password() && self.is_let_in().await => {
                    return Ok(self.ending(Verdict::SignedIn(Proof::StoppedAsking), &page));
                }
                last => return Ok(self.ending(last, &page)),
            };
            match acted {
                Ok(Sending::Done) => {}
                Ok(Sending::FormChanged) | Err(BrowserError::Gone | BrowserError::Navigated)
                    if redraws < MAX_REDRAWS =>
                {
                    redraws += 1;
                }
                Ok(Sending::FormChanged) => {
                    let what = "the form does not keep what is filled in, so it was not sent";
                    return Ok(self.ending(Verdict::NeedsPerson(what.into()), &page));
                }
                Err(BrowserError::Disabled(button)) => {
                    let what = format!("the form was not sent, since {button} stays disabled");
                    return Ok(self.ending(Verdict::NeedsPerson(what), &page));
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Whether the sign-in address, loaded again in a background tab, has stopped asking. That needs no words.
    async fn is_let_in(&self) -> bool {
        let Ok(background) =
            self.context.new_tab(TabOptions { uninstrumented: true, background: true }).await.map(OwnTab)
        else {
            return false;
        };
        let again = SignIn { tab: &background.0, progress: self.progress.for_recheck(), ..*self };
        background.0.navigate(&Visit::to(self.entry.url.clone())).await.is_ok()
            && matches!(again.outcome(RECHECK_LIMIT).await, Ok(Seen::Page(Verdict::SignedIn(_), _)))
    }

    /// Looks until a verdict is sure, or has held, or `limit` is up.
    async fn outcome(&self, limit: Duration) -> Result<Seen> {
        let started = Instant::now();
        let mut held: Option<(Verdict, Instant)> = None;
        loop {
            let (tab, late) = (self.tab.frontmost(), started.elapsed() > limit);
            let page = match tab.read_login_page().await {
                Ok(page) => page,
                Err(BrowserError::DialogOpen(dialog)) if !late => {
                    tab.answer_dialog(false, None).await?;
                    let verdict = self.judge(&tab.read_login_page().await?, false).judge().verdict;
                    if self.progress.sent_password() && matches!(verdict, Verdict::Undecided | Verdict::Refused(_)) {
                        return Ok(Seen::Dialog(dialog));
                    }
                    continue;
                }
                Err(BrowserError::Navigated | BrowserError::TabClosed) if !late && self.tab.is_open() => continue,
                Err(error) => return Err(error.into()),
            };
            let challenged = !self.judge(&page, false).has_form() && matches!(challenge_of(&tab).await, Ok(Some(_)));
            let Judgement { verdict, sure } = self.judge(&page, challenged).judge();
            let since =
                held.take().filter(|(before, _)| *before == verdict).map_or_else(Instant::now, |(_, since)| since);
            let quiet = !page.waiting && !page.frames[0].busy;
            let settled = match verdict {
                Verdict::Undecided => false,
                _ if challenged => since.elapsed() > 2 * LONG_HOLD,
                Verdict::NeedsPerson(_) if !quiet => since.elapsed() > LONG_HOLD,
                Verdict::SignedIn(_) | Verdict::Unproven if !quiet => {
                    since.elapsed() > LONG_HOLD && page.frames.iter().any(|frame| frame.holds_sign_out)
                }
                Verdict::Send(_) | Verdict::Enter(_) if !quiet => since.elapsed() > 2 * HOLD,
                _ => quiet && since.elapsed() > HOLD,
            };
            if sure || settled || late {
                let hopeful = matches!(verdict, Verdict::SignedIn(_) | Verdict::Unproven);
                let unsettled = !(sure || settled) && hopeful && page.frames[0].busy;
                return Ok(Seen::Page(if unsettled { Verdict::Undecided } else { verdict }, page));
            }
            held = Some((verdict, since));
            tab.wait_for_change(POLL_EVERY).await;
        }
    }

    fn judge<'a>(&'a self, page: &'a LoginPage, challenged: bool) -> Judge<'a> {
        let Entry { url, username, origins, .. } = self.entry;
        let goal = Goal { url, username, origins, has_seed: self.credentials.seed.is_some() };
        Judge { goal, progress: &self.progress, page, challenged }
    }

    /// The plan for the page as it is now, if it is still for the same step and has the user name in place.
    async fn confirmed(&self, tab: &Tab, plan: &Plan) -> Result<Option<(Box<Plan>, LoginPage)>, BrowserError> {
        let page = tab.read_login_page().await?;
        Ok(match self.judge(&page, false).judge().verdict {
            Verdict::Send(now) if now.has_user && (now.password, now.last) == (plan.password, plan.last) => {
                Some((now, page))
            }
            _ => None,
        })
    }

    /// Typing can change a form: reveal a field, put back another user name, enable a button. So it is judged again
    /// before the password goes in, and once more before it is sent.
    async fn send(&mut self, tab: &Tab, plan: &Plan) -> Result<Sending, BrowserError> {
        let origins = &self.entry.origins;
        for field in &plan.user {
            if !tab.fill_user(*field, &self.entry.username, origins).await? {
                return Ok(Sending::FormChanged);
            }
        }
        let Some((mut plan, page)) = self.confirmed(tab, plan).await? else { return Ok(Sending::FormChanged) };
        let started = std::time::Instant::now();
        let mut is_under_way = false;
        if let Some(field) = plan.password {
            tab.fill_secret(field, self.credentials.password.expose_secret(), origins).await?;
            match self.confirmed(tab, &plan).await {
                Ok(Some((now, _))) => plan = now,
                // A form may send itself as soon as it is full.
                _ if tab.made_request_since(started)
                    && !tab.read_login_page().await.is_ok_and(|now| is_still_filled(&now, field)) =>
                {
                    is_under_way = true
                }
                _ => return Ok(Sending::FormChanged),
            }
        }
        // From here on the step is never filled again.
        self.progress.note_sent(&plan, &page);
        self.pressed = Some(started);
        if is_under_way || (!plan.code.is_empty() && self.fill_code(tab, &plan, &page).await?) {
            return Ok(Sending::Done);
        }
        match plan.button {
            Some(button) => tab.click_field(button).await?,
            None => tab.press_enter_in(plan.last).await?,
        }
        Ok(Sending::Done)
    }

    /// Fills a code from the seed, and says whether the form then sent itself.
    async fn fill_code(&self, tab: &Tab, plan: &Plan, before: &LoginPage) -> Result<bool, BrowserError> {
        let Some(seed) = &self.credentials.seed else { return Ok(false) };
        let left = seed.time_left(SystemTime::now());
        if left < MIN_CODE_LIFE {
            sleep(left).await;
        }
        tab.fill_code(&plan.code, seed.code_at(SystemTime::now()).expose_secret(), &self.entry.origins).await?;
        let now = tab.read_login_page().await?;
        let is_untouched = is_still_filled(&now, plan.last);
        let alerts = |page: &LoginPage| page.frames.iter().map(|frame| frame.alerts.len()).sum::<usize>();
        Ok(!is_untouched || alerts(&now) > alerts(before) || (now.waiting && !before.waiting))
    }

    fn ending(&self, verdict: Verdict, page: &LoginPage) -> Ending {
        let (url, account) = (&page.url, &self.entry.account);
        let gave_password = self.progress.sent_password() || self.progress.sent_http_credentials();
        let made_request = self.pressed.is_some_and(|at| self.tab.frontmost().made_request_since(at));
        match verdict {
            Verdict::SignedIn(proof) => {
                let who = if gave_password {
                    format!("signed in as {}", self.entry.username)
                } else if self.progress.was_resumed() || self.progress.sent_anything() {
                    "signed in without the entry's password".into()
                } else {
                    "already signed in, so nothing was filled".into()
                };
                let is_known = gave_password || matches!(proof, Proof::Greeting | Proof::CredentialsAccepted);
                let doubt = if is_known { "" } else { ", but whose account it is remains unverified" };
                Ending::SignedIn(format!("{who}: {proof}{doubt}; the current tab is at {url}"))
            }
            Verdict::Unproven => Ending::Unsure(format!(
                "unsure: nothing proves that the site let the user in, and it may have refused. The current tab is at \
                 {url}, and shows {}. If that is the inside, go on; do not call login again before reading it",
                shown(page)
            )),
            Verdict::NeedsPerson(what) => Ending::NeedsPerson { what, page: format!("{url} shows {}", shown(page)) },
            Verdict::Refused(words) if !self.progress.sent_anything() && !gave_password => Ending::Failed(format!(
                "{url} shows no sign-in form: {words}. Check the address of the entry {account}"
            )),
            Verdict::Refused(words) if page.status >= Some(500) => {
                Ending::Failed(format!("the site has a fault: {}. Try again later", cut(&words)))
            }
            // It still counts as a refusal: a form can also go over a socket.
            Verdict::Refused(words) if self.pressed.is_some() && !made_request => Ending::Refused(format!(
                "the page refused the form, and made no request: {}. Have the user check the entry {account}",
                cut(&words)
            )),
            Verdict::Refused(words) => {
                let code = if self.progress.sent_code() { ", and the clock; a code also works only once" } else { "" };
                Ending::Refused(format!(
                    "the site refused the sign-in: {}. Have the user check the entry {account}{code}",
                    cut(&words)
                ))
            }
            Verdict::Foreign(origin) => Ending::Failed(format!(
                "the sign-in belongs to {origin}, which the entry {account} does not allow, so nothing was filled there. \
                 If that is the site's single sign-on, the user can add it with webrain vault set --origin"
            )),
            _ => {
                let done = if made_request {
                    "the form was filled and its button pressed once, with no outcome"
                } else if self.progress.sent_anything() {
                    "the form was filled and its button pressed, but the page made no request"
                } else {
                    "no sign-in form appeared"
                };
                Ending::Failed(format!(
                    "{done} within {} s; {url} shows {}. Check with `navigate` whether the session is signed in already, and \
                     else have the user check the entry {account}",
                    STEP_LIMIT.as_secs(),
                    shown(page)
                ))
            }
        }
    }

    /// Leaves no secret in the page. After a failure only a new document is sure to hold none.
    pub async fn clean_up(self, ending: &Result<Ending>) -> Progress {
        let front = self.tab.frontmost();
        let wiped = async { tokio::join!(self.tab.wipe_secrets(), front.wipe_secrets()) };
        let _ = timeout(CLEAN_UP_LIMIT / 4, wiped).await;
        match ending {
            Ok(Ending::NeedsPerson { .. }) => return self.progress,
            Ok(Ending::SignedIn(_) | Ending::Unsure(_)) => {
                drop(timeout(CLEAN_UP_LIMIT / 4, self.tab.forget_history()).await)
            }
            _ if self.tab.was_given_secret() || front.was_given_secret() => {
                if front.id() != self.tab.id() {
                    front.discard();
                }
                let anew = timeout(CLEAN_UP_LIMIT, self.tab.start_over(&self.entry.url)).await;
                if !matches!(anew, Ok(Ok(()))) {
                    self.tab.discard();
                    return self.progress;
                }
            }
            _ => {}
        }
        self.tab.unguard();
        self.progress
    }
}

enum Sending {
    Done,
    /// Nothing was sent.
    FormChanged,
}

enum Seen {
    Page(Verdict, LoginPage),
    /// A dialog that answered the form, which is still there.
    Dialog(String),
}

fn is_still_filled(page: &LoginPage, field: Element) -> bool {
    let mut fields = page.frames.iter().flat_map(|frame| &frame.fields);
    fields.any(|it| it.element == field && it.filled && it.shown && !it.disabled)
}

fn shown(page: &LoginPage) -> String {
    let text: Vec<_> = page.frames.iter().flat_map(|frame| &frame.outline).map(String::as_str).collect();
    if text.is_empty() { "nothing".into() } else { format!("{:?}", cut(&text.join(" / "))) }
}

fn cut(text: &str) -> String {
    crate::text::shorten(&webrain_redact::global().text(text), QUOTED_CHARS).into_owned()
}
