//! `webrain worker`: lends this machine to the crawls in a PostgreSQL store.

use std::time::Duration;

use webrain_crawl::{Error as CrawlError, Plan, Postgres, Store};
use webrain_policy::{AddressPolicy, Source};

use super::clients;
use crate::{Call, Context, Error, Result};

/// The store at `address`, once the address policy has allowed its host.
pub async fn shared_store(address: &str, policy: &AddressPolicy) -> Result<Store> {
    let store: Postgres = address.trim().parse().map_err(Error::usage)?;
    for host in store.hosts() {
        policy.resolve(&host, Source::Caller).await.during("the store cannot be used")?;
    }
    Ok(Store::Postgres(Box::new(store)))
}

/// Works until the call is cancelled or no crawl has run for `idle`, and gives the number of pages read.
pub async fn serve(call: &Call, address: &str, idle: Option<Duration>) -> Result<u64> {
    let (store, ours) = (shared_store(address, &AddressPolicy::default()).await?, call.clone());
    let make_clients = move |plan: &Plan| {
        let policy = admitted(&plan.policy, &ours.addresses()).map_err(CrawlError::Plan)?;
        clients::for_crawl(&ours, policy).map_err(|error| CrawlError::Plan(error.to_string()))
    };
    Ok(webrain_crawl::serve(store, make_clients, idle, call.cancellation()).await?)
}

/// A worker follows its crawl's policy. If its own is stricter it stays out, since a page that it refused would be
/// lost to the whole crawl.
fn admitted(crawl: &AddressPolicy, own: &AddressPolicy) -> Result<AddressPolicy, String> {
    let confined = AddressPolicy { refuse_private: false, ..own.clone() };
    let within = |host: String| {
        format!("http://{host}").parse().is_ok_and(|url| confined.check_url(&url, Source::Caller).is_ok())
    };
    if own.refuse_private && !crawl.refuse_private {
        Err("it may reach private addresses, and this worker may not".into())
    } else if !own.allow_domains.is_empty() && (crawl.allow_domains.is_empty() || !crawl.allowed_hosts().all(within)) {
        Err("it is not confined to this worker's --allow-domains; give spider the same".into())
    } else {
        Ok(crawl.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_takes_its_crawls_policy_unless_its_own_is_stricter() {
        let only = |domain: &str| AddressPolicy { allow_domains: vec![domain.into()], ..Default::default() };
        let (open, public) = (AddressPolicy::default(), AddressPolicy { refuse_private: true, ..Default::default() });
        assert_eq!(admitted(&public, &open), Ok(public.clone()));
        assert_eq!(admitted(&only("docs.a.test"), &only("a.test")), Ok(only("docs.a.test")));
        for (crawl, own) in [(&open, &public), (&open, &only("a.test")), (&only("b.test"), &only("a.test"))] {
            assert!(admitted(crawl, own).is_err());
        }
    }
}
