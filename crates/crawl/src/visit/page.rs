//! Visiting a page: over HTTP, then in the browser if it needs one, into a line and links.

use std::sync::Arc;
use std::time::Instant;

use url::Url;
use webrain_extract::{Document, Format};
use webrain_load::{Body, Challenge, Page, Render, Step, office};
use webrain_net::retry::RetryCause;
use webrain_net::{MAX_REDIRECTS, Response, describe_status};
use webrain_policy::Source;

use super::{Found, Visitor, is_web, retry, source_of_links};
use crate::frontier::{Line, Link, Outcome, Task, Verdict};
use crate::report::{Record, Skip};
use crate::throttle::Signal;
use crate::{address, to_json, traps};

/// A larger page is parsed off the runtime's threads. For a smaller one the hand-over costs more than it saves.
const INLINE_BYTES: usize = 256 * 1024;

impl Visitor {
    pub(super) async fn page(self: &Arc<Self>, task: &Task, signal: &mut Signal) -> Result<Found, webrain_net::Error> {
        let (request, started) = (self.request(task), Instant::now());
        let mut response = self.clients.loader.client.hop(&request).await?;
        *signal = Signal::Answered(started.elapsed().as_millis() as i64);
        // A redirect goes back through the frontier, so that its target meets the scope, robots.txt and the duplicates.
        if let Some(next) = request.follow(&response)? {
            return Ok(self.redirect(task, next.url, next.source));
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
            Err(error) => return Ok((unread(task, error.to_string()), Vec::new())),
        };

        let challenge = page.challenge();
        let is_check = challenge.is_some_and(|challenge| challenge != Challenge::Blocked);
        let retry_cause = RetryCause::of_status(status, &page.headers).filter(|_| status == 429 || !is_check);
        match retry_cause {
            // A page that fails again says more of itself than of its host.
            Some(RetryCause::ServerError) if task.attempts > 0 => {}
            Some(retry_cause) => *signal = retry_cause.into(),
            None if challenge.is_some() || status == 403 => *signal = Signal::Failed,
            None => {}
        }
        if let Some(outcome) = retry(task, retry_cause) {
            return Ok((outcome, Vec::new()));
        }
        let mut problem = None;
        let loader = &self.clients.loader;
        match loader.next_step(&page, challenge, self.plan.render) {
            Step::Follow(target) => return Ok(self.redirect(task, target, source_of_links(task, zone))),
            Step::Render => match loader.render(&task.url, task.source).await {
                Ok(rendered) => {
                    problem = rendered.cut_short().map(ToString::to_string);
                    page = rendered;
                }
                Err(_) if task.attempts == 0 => return Ok((Outcome::Retry(0), Vec::new())),
                Err(cause) => problem = Some(format!("the page needs a browser: {cause}")),
            },
            Step::Done if self.plan.render == Render::Never && page.needs_browser() => {
                problem = Some("the page needs a browser, and render is never".to_owned());
            }
            Step::Done => {}
        }
        if matches!(page.body, Body::Pdf(_) | Body::Office(_)) {
            let text = (self.clients.documents)(page.url.clone(), page.body).await;
            problem = text.as_ref().err().cloned();
            page.body = Body::Text(text.unwrap_or_default());
        }
        let challenge = if page.rendered { page.challenge() } else { challenge };
        let (this, task) = (Arc::clone(self), task.clone());
        Ok(compute(large, move || this.read(&task, page, challenge, problem)).await)
    }

    fn redirect(&self, task: &Task, target: Url, source: Source) -> Found {
        if task.hops >= MAX_REDIRECTS.into() {
            return (unread(task, format!("it still redirects after {MAX_REDIRECTS} hops, in a loop")), Vec::new());
        } else if !is_web(&target) {
            return (unread(task, format!("it redirects to a {}: address", target.scheme())), Vec::new());
        }
        let mut link = self.link(target, source, String::new);
        if task.depth == 0 {
            // The first page is wanted wherever it has moved, within the policy and the domains that were named.
            let confined = link.skip == Some(Skip::OffSite) && !self.plan.subject.allowed_domains.is_empty();
            let refusal = self.plan.policy.check_url(&link.url, source).err().map(|refusal| refusal.to_string());
            if let Some(why) = refusal.or(confined.then(|| "that is outside allowed_domains".to_owned())) {
                return (unread(task, format!("it redirects to {}: {why}", link.url)), Vec::new());
            }
            link.skip = Link::new(link.url.clone(), link.kind, source).skip;
        }
        // The place that the redirect had in the queue is the target's.
        link.score = link.score.max(i16::MAX.into());
        (Outcome::Redirect, vec![link])
    }

    fn read(&self, task: &Task, page: Page, challenge: Option<Challenge>, problem: Option<String>) -> Found {
        let (url, source) = (address::clean(page.url.clone()), source_of_links(task, page.zone));
        if url != task.url && self.scope.skip_reason(&url, source, &self.moved_to).is_some() {
            return self.redirect(task, url, source);
        }
        let (status, rendered) = (Some(page.status), page.rendered);
        let title = page.document().and_then(Document::title);
        let mut record =
            Record { url: url.to_string(), status, depth: task.depth, title, rendered, challenge, ..Record::default() };
        let mut links = Vec::new();
        match (challenge, &page.body) {
            (Some(challenge), _) => {
                record.error = Some(format!("a challenge ({}) stands in for the page", challenge.as_str()))
            }
            _ if page.status >= 300 => {
                let words = page.refusal().map(|words| format!(": {words:?}")).unwrap_or_default();
                record.error = Some(describe_status(page.status) + &words)
            }
            (None, _) if task.depth == 0 && page.is_sign_in_instead_of(&self.plan.subject.url) => {
                record.error = Some(
                    "it leads to a sign-in page, and a crawl is never signed in; use `login`, then `batch`".to_owned(),
                )
            }
            (None, Body::Html(document)) => {
                let content = if self.plan.subject.whole { document.whole_content() } else { document.main_content() };
                let content = record.content.insert(content.write(Format::Markdown));
                links = self.links(&page, document, source, content);
            }
            (None, Body::Text(text)) if task.depth == 0 || !is_code(page.media_type()) => {
                record.content = Some(text.clone())
            }
            _ if task.depth == 0 => {
                record.error = Some(format!("it is a file ({}); save it with `download`", page.media_type()))
            }
            _ => return (Outcome::Skipped(Skip::NotAPage), links),
        }
        let content = record.content.as_deref().unwrap_or_default();
        record.error = record.error.or(problem);
        if record.error.is_none() && content.trim().is_empty() {
            record.error = Some("the page has no text".to_owned());
        }
        let mut line = line(&url, &record);
        if record.error.is_none() {
            line.fingerprints.push(address::content_key(&url, content));
        }
        if !self.plan.subject.ignore_traps && !links.is_empty() {
            line.calendar = traps::calendar_key(&url, content);
        }
        (Outcome::Page(line), links)
    }

    fn links(&self, page: &Page, document: &Document, source: Source, content: &str) -> Vec<Link> {
        let tags = page.headers.get_all("x-robots-tag").iter().filter_map(|value| value.to_str().ok());
        // A rule with a name before it is for another crawler.
        let mut rules = tags.filter(|value| !value.contains(':')).flat_map(|value| value.split([',', ' ']));
        let nofollow = document.is_nofollow() || rules.any(|rule| rule.eq_ignore_ascii_case("nofollow"));
        let nofollow_skip = (nofollow && !self.plan.subject.ignore_robots).then_some(Skip::Nofollow);
        // A page on the subject tends to link to others that are.
        let relevant = self.scope.hits(|| content).min(1);
        let judged = document.links().map(|found| self.link(found.url.clone(), source, || found.text()));
        judged.map(|link| Link { skip: link.skip.or(nofollow_skip), score: link.score + relevant, ..link }).collect()
    }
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

fn line(url: &Url, record: &Record) -> Line {
    let verdict = match (record.challenge, &record.error) {
        (Some(_), _) => Verdict::Challenged,
        (None, Some(_)) => Verdict::Failed,
        (None, None) => Verdict::Read,
    };
    let fingerprints = vec![address::key("final", url)];
    Line { json: to_json(record), verdict, rendered: record.rendered, fingerprints, calendar: None }
}

/// The line of a page that gave no answer to read.
pub(super) fn unread(task: &Task, cause: String) -> Outcome {
    let record = Record { url: task.url.to_string(), depth: task.depth, error: Some(cause), ..Record::default() };
    Outcome::Page(line(&task.url, &record))
}
