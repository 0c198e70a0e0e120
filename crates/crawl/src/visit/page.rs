//! Visiting a page: over HTTP, then in the browser if it needs one, into a line and links.

use std::sync::Arc;
use std::time::Instant;

use url::Position::AfterQuery;
use url::Url;
use webrain_extract::passages::Outline;
use webrain_extract::{Content, Document, Format, markdown};
use webrain_load::{Body, Challenge, Page, Render, Step, office};
use webrain_net::retry::RetryCause;
use webrain_net::{MAX_REDIRECTS, Response, describe_status};
use webrain_policy::Source;

use super::failure::{cause_of, retry, signal_of};
use super::secrets::Secrets;
use super::validators::is_static;
use super::{Found, Visitor, is_web, source_of_links};
use crate::frontier::{Link, Outcome, Task, Validators, Visited};
use crate::report::{Change, Line, Record, Skip};
use crate::throttle::Signal;
use crate::unsafe_links::is_unsafe_link;
use crate::{address, to_json, traps};

/// A larger page is parsed off the runtime's threads. For a smaller one the hand-over costs more than it saves.
const INLINE_BYTES: usize = 256 * 1024;

impl Visitor {
    pub(super) async fn page(self: &Arc<Self>, task: &Task, signal: &mut Signal) -> Result<Found, webrain_net::Error> {
        let (mut request, loader, started) = (self.request(task), self.loader(&task.url), Instant::now());
        let validators = task.validators.as_ref().filter(|validators| validators.hold_for(self.plan.render));
        if let Some(validators) = validators {
            validators.add_to(&mut request);
        }
        let mut response = loader.client.hop(&request).await?;
        *signal = Signal::Answered(started.elapsed().as_millis() as i64);
        if let (304, Some(validators)) = (response.status, validators) {
            return Ok((Outcome::Unchanged { fingerprints: validators.fingerprints.clone() }, Vec::new()));
        }
        // A redirect goes back through the frontier, so that its target meets the scope, robots.txt and the duplicates.
        if let Some(next) = request.follow(&response)? {
            return self.follow(task, next.url, next.source, response.status).await;
        }
        if response.status < 300 && task.depth > 0 && is_media(&response) && !office::is_named_so(&task.url) {
            return Ok((Outcome::Skipped(Skip::NotAPage), Vec::new()));
        }
        let bytes = response.bytes().await?;
        // A crawl can start from a sitemap, a feed or a plain list of addresses.
        if response.status < 300
            && task.depth == 0
            && let Ok(found) = self.listed(task, &response, bytes.clone()).await
        {
            return Ok(found);
        }
        let large = bytes.len() > INLINE_BYTES;
        let Response { url, status, headers, zone, .. } = response;
        let mut page = match compute(large, move || Page::from_bytes(url, status, headers, zone, bytes)).await {
            Ok(page) => page,
            Err(error) => return Ok((unread(task, error.to_string(), false), Vec::new())),
        };

        let challenge = page.challenge();
        let retry_cause = passing_cause(&page, challenge);
        match retry_cause {
            Some(cause) => *signal = signal_of(task, cause),
            None if challenge.is_some() || status == 403 => *signal = Signal::Refused,
            None => {}
        }
        if let Some(outcome) = retry(task, retry_cause) {
            return Ok((outcome, Vec::new()));
        }
        let (mut problem, mut validators) = (None, if self.is_kept { Validators::of(&page) } else { None });
        match loader.next_step(&page, challenge, self.plan.render) {
            Step::Follow(target) => return self.follow(task, target, source_of_links(task, zone), status).await,
            Step::Render => match loader.render(&task.url, task.source).await {
                Ok(rendered) => {
                    if let Some(cause) = cause_of(rendered.status, &rendered.headers)
                        && rendered.challenge().is_none()
                        && let Some(outcome) = retry(task, Some(cause))
                    {
                        *signal = signal_of(task, cause);
                        return Ok((outcome, Vec::new()));
                    }
                    problem = rendered.cut_short().map(ToString::to_string);
                    validators = validators.filter(|_| is_static(&page, &rendered));
                    page = rendered;
                }
                Err(_) if task.attempts == 0 => {
                    return Ok((Outcome::Retry { wait_ms: 0, is_last: false }, Vec::new()));
                }
                Err(cause) => problem = Some(format!("the page needs a browser: {cause}")),
            },
            // With no scripts to read it, a fragment is only a place in the page.
            Step::Done if address::route(&task.url).is_some() => {
                let mut whole = task.url.clone();
                whole.set_fragment(None);
                return Ok(self.redirect(task, whole, task.source, None));
            }
            Step::Done if self.plan.render == Render::Never && page.needs_browser() => {
                problem = Some("the page needs a browser, and render is never".to_owned());
                validators = validators.map(|validators| Validators { lacks_rendering: true, ..validators });
            }
            Step::Done => {}
        }
        if self.plan.subject.signed_in {
            let has_moved = address::clean(page.url.clone()) != task.url;
            let by_address = self.sign_in_redirect(&task.url, &page.url).filter(|_| has_moved);
            if let Some(outcome) = self.signed_out(task, Self::sign_in_page(task, &page).or(by_address)).await? {
                return Ok((outcome, Vec::new()));
            }
        }
        if let Some(outcome) = Self::missing_site(task, &page.url, page.status) {
            return Ok((outcome, Vec::new()));
        }
        if matches!(page.body, Body::Pdf(_) | Body::Office(_)) {
            let text = (self.clients.documents)(page.url.clone(), page.body).await;
            problem = text.as_ref().err().cloned();
            page.body = Body::Text(text.unwrap_or_default());
        }
        let challenge = if page.rendered { page.challenge() } else { challenge };
        let (this, task, secrets) = (Arc::clone(self), task.clone(), self.secrets(&task.url).await);
        let validators = validators.filter(|it| secrets.as_ref().is_none_or(|secrets| !secrets.are_in(&to_json(it))));
        let mut found = compute(large, move || this.read(&task, page, challenge, problem, secrets)).await;
        if let (Outcome::Page(visited), Some(validators)) = (&mut found.0, validators)
            && (visited.record.error.is_none() || validators.lacks_rendering)
        {
            visited.validators = Some(Validators { fingerprints: visited.fingerprints.clone(), ..validators });
        }
        Ok(found)
    }

    /// Follows a redirect that came with `status`, unless it shows that the sign-in is lost.
    async fn follow(&self, task: &Task, target: Url, source: Source, status: u16) -> Result<Found, webrain_net::Error> {
        if self.plan.subject.signed_in
            && let Some(outcome) = self.signed_out(task, self.sign_in_redirect(&task.url, &target)).await?
        {
            return Ok((outcome, Vec::new()));
        }
        // A page that is nothing but a refresh is how a static site says that it has moved.
        Ok(self.redirect(task, target, source, Some(status).filter(|status| matches!(status, 200 | 301 | 308))))
    }

    fn redirect(&self, task: &Task, target: Url, source: Source, permanent: Option<u16>) -> Found {
        let refuse = |cause| (unread(task, cause, false), Vec::new());
        if task.hops >= MAX_REDIRECTS.into() {
            return refuse(format!("it still redirects after {MAX_REDIRECTS} hops, in a loop"));
        } else if !is_web(&target) {
            return refuse(format!("it redirects to a {}: address", target.scheme()));
        }
        let mut link = self.link(target, source, String::new);
        if task.depth == 0 && link.skip != Some(Skip::Unsafe) {
            // The first page is wanted wherever it has moved, within the policy and the domains that were named.
            let confined = link.skip == Some(Skip::OffSite) && !self.plan.subject.allowed_domains.is_empty();
            let refusal = self.plan.policy.check_url(&link.url, source).err().map(|refusal| refusal.to_string());
            if let Some(why) = refusal.or(confined.then(|| "that is outside allowed_domains".to_owned())) {
                return refuse(format!("it redirects to {}: {why}", link.url));
            }
            link.skip = Link::new(link.url.clone(), link.kind, source).skip;
        }
        // The place that the redirect had in the queue is the target's.
        link.score = link.score.max(i16::MAX.into());
        (Outcome::Redirect { permanent }, vec![link])
    }

    fn read(
        &self,
        task: &Task,
        page: Page,
        challenge: Option<Challenge>,
        problem: Option<String>,
        secrets: Option<Secrets>,
    ) -> Found {
        let (url, source) = (address::clean(page.url.clone()), source_of_links(task, page.zone));
        if url != task.url && self.scope.skip_reason(&url, source, &self.moved_to).is_some() {
            return self.redirect(task, url, source, None);
        }
        let (status, rendered) = (Some(page.status), page.rendered);
        let title = page.document().and_then(Document::title);
        let mut record =
            Record { url: url.to_string(), status, depth: task.depth, title, rendered, challenge, ..Record::default() };
        let (mut links, mut outline) = (Vec::new(), Outline::default());
        match (challenge, &page.body) {
            (Some(challenge), _) => {
                record.error = Some(format!("a challenge ({}) stands in for the page", challenge.as_str()))
            }
            _ if page.status >= 300 => {
                let words = page.refusal().map(|words| format!(": {words:?}")).unwrap_or_default();
                record.error = Some(describe_status(page.status) + &words)
            }
            (None, _) if task.depth == 0 && page.is_sign_in_instead_of(&self.plan.subject.url) => {
                record.error = Some("it leads to a sign-in page; use `login`, then set signed_in".to_owned())
            }
            (None, Body::Html(document)) => {
                let mut content = self.part_of(document);
                let frames = super::frames::fill(&mut content, |frame| self.part_of(frame));
                if self.is_kept || self.plan.with_outlines {
                    outline = content.outline();
                }
                let content = record.content.insert(content.write(Format::Markdown));
                links = self.links(&page, document, source, content, &frames);
            }
            (None, Body::Text(text)) if task.depth == 0 || !is_code(page.media_type()) => {
                record.content = Some(text.clone())
            }
            _ if task.depth == 0 => {
                record.error = Some(format!("it is a file ({}); save it with `download`", page.media_type()))
            }
            _ => return (Outcome::Skipped(Skip::NotAPage), links),
        }
        if self.plan.subject.no_links && page.is_markdown() {
            record.content = record.content.as_deref().map(markdown::without_links);
        }
        if let Some(secrets) = secrets {
            secrets.remove_from_record(&mut record);
            if secrets.are_in(&to_json(&outline)) {
                outline = Outline::default();
            }
        }
        let content = record.content.as_deref().unwrap_or_default();
        let is_traceable = !self.plan.subject.ignore_traps && !links.is_empty();
        let calendar = if is_traceable { traps::calendar_key(&url, content) } else { None };
        let may_pass = problem.is_some() && page.document().is_some() && self.plan.render != Render::Never
            || passing_cause(&page, challenge).is_some();
        record.error = record.error.or(problem);
        if record.error.is_none() && content.trim().is_empty() {
            record.error = Some("the page has no text".to_owned());
        }
        let visited = Visited { calendar, ..visited(&url, record, &outline, may_pass) };
        (Outcome::Page(Box::new(visited)), links)
    }

    fn part_of<'d>(&self, document: &'d Document) -> Content<'d> {
        let part = if self.plan.subject.whole { document.whole_content() } else { document.main_content() };
        if self.plan.subject.no_links { part.without_links() } else { part }
    }

    fn links(&self, page: &Page, document: &Document, source: Source, content: &str, frames: &[Url]) -> Vec<Link> {
        let tags = page.headers.get_all("x-robots-tag").iter().filter_map(|value| value.to_str().ok());
        // A rule with a name before it is for another crawler.
        let mut rules = tags.filter(|value| !value.contains(':')).flat_map(|value| value.split([',', ' ']));
        let nofollow = document.is_nofollow() || rules.any(|rule| rule.eq_ignore_ascii_case("nofollow"));
        let nofollow_skip = (nofollow && !self.plan.subject.ignore_robots).then_some(Skip::Nofollow);
        // A page on the subject tends to link to others that are.
        let relevant = self.scope.hits(|| content).min(1);
        let judge = |found: webrain_extract::Link| {
            let link = self.link(found.url.clone(), source, || found.text());
            let acts = self.plan.subject.signed_in && link.skip != Some(Skip::OffSite) && is_unsafe_link(found.node);
            let skip = if acts { Some(Skip::Unsafe) } else { link.skip.or(nofollow_skip) };
            Link { skip, score: link.score + relevant, is_frame: frames.contains(&found.url), ..link }
        };
        // Only scripts can show another page for another fragment.
        let stays = |found: &webrain_extract::Link| {
            !page.rendered && found.url.fragment().is_some() && found.url[..AfterQuery] == page.url[..AfterQuery]
        };
        document.links().filter(|found| !stays(found)).map(judge).collect()
    }
}

/// Why another try may do better than `page`. A check that comes with a server's error does not go away by itself.
fn passing_cause(page: &Page, challenge: Option<Challenge>) -> Option<RetryCause> {
    let is_check = challenge.is_some_and(|challenge| challenge != Challenge::Blocked);
    cause_of(page.status, &page.headers).filter(|_| page.status == 429 || !is_check)
}

async fn compute<T: Send + 'static>(large: bool, work: impl FnOnce() -> T + Send + 'static) -> T {
    if large { crate::blocking(work).await } else { work() }
}

/// Whether the head of an answer is enough to know that its body is no page.
fn is_media(response: &Response) -> bool {
    let kinds = ["image/", "audio/", "video/", "font/", "application/zip", "application/gzip", "text/event-stream"];
    response.header("content-type").is_some_and(|declared| kinds.iter().any(|kind| declared.starts_with(kind)))
}

fn is_code(media_type: &str) -> bool {
    ["javascript", "css", "xml"].iter().any(|kind| media_type.ends_with(kind))
}

fn visited(url: &Url, record: Record, outline: &Outline, may_pass: bool) -> Visited {
    let hash = record.content.as_deref().and_then(Record::hash_of);
    let mut fingerprints = vec![address::key("final", url)];
    if let (Some(hash), None) = (&hash, &record.error) {
        fingerprints.push(address::content_key(url, hash));
    }
    let record = Record { hash, fetched_at: Record::now(), change: Some(Change::New), ..record };
    let line = Line { json: to_json(&record), outline: to_json(outline) };
    Visited {
        record: Record { content: None, ..record },
        line,
        may_pass,
        validators: None,
        fingerprints,
        calendar: None,
    }
}

/// The line of a page that gave no answer to read.
pub(super) fn unread(task: &Task, cause: String, may_pass: bool) -> Outcome {
    let record = Record { url: task.url.to_string(), depth: task.depth, error: Some(cause), ..Record::default() };
    Outcome::Page(Box::new(visited(&task.url, record, &Outline::default(), may_pass)))
}
