//! The record of how the address policy judged the documents that a tab loads.
//!
//! A document's host name is checked before its request is sent, at every redirect. The IP address that the browser
//! really connected to is checked when the response arrives, and a document that fails then is never shown.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use url::Url;
use webrain_policy::{AddressPolicy, Source, Zone};

use crate::{Error, Result};

const MAX_CHECKS: usize = 200;

/// Says whether a local file may be loaded, and if not, why not and what to do.
pub type FileRule = Arc<dyn Fn(&Path) -> Result<(), String> + Send + Sync>;

/// What a tab does not load, to save time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blocking {
    /// Images, media and fonts.
    pub resources: bool,
    /// The best-known advertising and analytics hosts.
    pub trackers: bool,
    /// Requests with a method that may change something, such as `POST`.
    pub writes: bool,
    /// Tells the addresses at which even a `GET` may change something. One that the caller names is still loaded.
    pub actions: Option<fn(&url::Url) -> bool>,
}

impl Blocking {
    pub(crate) fn pauses_same_requests(self, other: Self) -> bool {
        let kinds = |it: Self| [it.resources, it.trackers, it.writes, it.actions.is_some()];
        kinds(self) == kinds(other)
    }
}

/// The policy's decisions about one tab's navigations.
#[derive(Default)]
pub(crate) struct PolicyChecks {
    /// The address that we have sent the top frame to, and who named it. If the page navigates elsewhere meanwhile,
    /// that navigation does not get this trust.
    pub requested: Option<(String, Source)>,
    /// Why the top frame's last navigation was refused.
    pub refusal: Option<Error>,
    checks: VecDeque<Check>,
}

/// The decision about one hop of a document's request.
struct Check {
    loader: String,
    source: Source,
    zone: Result<Zone>,
}

impl PolicyChecks {
    fn latest(&mut self, loader: &str) -> Option<&mut Check> {
        self.checks.iter_mut().rfind(|check| check.loader == loader)
    }

    pub fn record(&mut self, loader: String, source: Source, zone: Result<Zone>) {
        if self.checks.len() == MAX_CHECKS {
            self.checks.pop_front();
        }
        self.checks.push_back(Check { loader, source, zone });
    }

    /// Checks the IP address that a document came from, since a name can resolve differently for the browser than it
    /// did for us.
    pub fn check_response(
        &mut self,
        policy: &AddressPolicy,
        loader: String,
        url: &Url,
        source: Source,
        ip: Option<IpAddr>,
    ) {
        // A document from a service worker or a prefetch was never paused, so its name is checked only now.
        if self.latest(&loader).is_none() {
            let zone = policy.check_url(url, source).map(|zone| zone.unwrap_or(Zone::Public)).map_err(Error::from);
            self.record(loader.clone(), source, zone);
        }
        if let Some(ip) = ip
            && let Some(check) = self.latest(&loader)
            && check.zone.is_ok()
        {
            check.zone = policy.check_ip(ip, check.source).map_err(Error::from);
        }
    }

    /// The latest decision about the document with this loader: its zone, or why it is refused.
    pub fn result_of(&mut self, loader: &str) -> Option<Result<Zone>> {
        Some(self.latest(loader)?.zone.clone())
    }

    /// Why the document with this loader must not be shown, if so.
    pub fn refusal_of(&mut self, loader: &str) -> Option<Error> {
        self.result_of(loader)?.err()
    }

    /// The zone that the document with this loader is allowed to come from.
    pub fn zone_of(&mut self, loader: &str) -> Option<Zone> {
        self.result_of(loader)?.ok()
    }

    /// The zone of a committed document, unless a script made it, and why it must not be shown, if so.
    pub fn verdict(&mut self, loader: &str, url: &str, files: Option<&FileRule>) -> (Option<Zone>, Option<Error>) {
        let result = match Url::parse(url) {
            Ok(url) if url.scheme() == "file" => Some(check_file(&url, files)),
            _ => self.result_of(loader),
        };
        match result {
            Some(Ok(zone)) => (Some(zone), None),
            Some(Err(refusal)) => (Some(Zone::Public), Some(refusal)),
            None if url.starts_with("data:") => (Some(Zone::Public), None),
            None => (None, None),
        }
    }
}

pub(crate) fn check_file(url: &Url, files: Option<&FileRule>) -> Result<Zone> {
    let (Ok(path), Some(rule)) = (url.to_file_path(), files) else {
        return Err(Error::Blocked("a page cannot lead to a local file; `navigate` to the file yourself".into()));
    };
    rule(&path).map_err(Error::Blocked)?;
    Ok(Zone::Private)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_that_was_never_paused_is_checked_when_its_response_arrives() {
        let verdict = |url: &str, source, ip: Option<&str>| {
            let mut checks = PolicyChecks::default();
            let ip = ip.map(|ip| ip.parse().unwrap());
            checks.check_response(&AddressPolicy::default(), "1".into(), &url.parse().unwrap(), source, ip);
            let (zone, refusal) = checks.verdict("1", url, None);
            (zone.unwrap(), refusal.is_some())
        };
        let public = Source::Content(Zone::Public);
        assert_eq!(verdict("https://app.example/", Source::Caller, None), (Zone::Public, false));
        assert_eq!(verdict("https://wiki.example/", Source::Caller, Some("10.0.0.7")), (Zone::Private, false));
        assert_eq!(verdict("http://localhost:3000/", Source::Caller, None), (Zone::Private, false));
        assert!(verdict("http://localhost:3000/", public, None).1);
        assert!(verdict("https://wiki.example/", public, Some("10.0.0.7")).1);
    }
}
