//! One suite of scenarios, run on each store.

use webrain_policy::Source;

use super::ledger::LEASE_MS;
use super::*;
use crate::report::Skip;
use crate::throttle::Signal;
use crate::{Change, Record, Start, Stop, Store, Strategy, Summary, address, to_json};

const SCENARIOS: [fn(&dyn Fn() -> Store); 13] = [
    robots_txt_comes_first_and_decides,
    a_place_under_the_page_limit_is_held_before_the_request,
    each_strategy_has_its_order,
    a_shorter_way_brings_links_within_the_depth_limit,
    breadth_first_waits_for_a_page_that_may_be_a_shorter_way,
    a_repeated_exchange_stores_nothing_twice,
    a_retry_waits_and_a_busy_host_is_left_alone,
    a_redirect_loop_runs_out_of_hops,
    sitemaps_wait_until_links_run_out,
    a_crawl_resumes_under_new_limits,
    a_link_of_any_length_is_stored,
    a_crawl_ends_without_waiting_out_a_last_delay,
    a_newer_format_is_refused,
];

#[test]
fn every_scenario_holds_on_sqlite() {
    for story in SCENARIOS {
        let folder = tempfile::tempdir().unwrap();
        story(&|| Store::Folder(folder.path().into()));
    }
}

#[test]
fn every_scenario_holds_on_postgresql_with_those_of_several_workers() {
    let (runtime, server) = (tokio::runtime::Runtime::new().unwrap(), webrain_testkit::Postgres::start());
    let store = || Store::Postgres(Box::new(server.url().parse().unwrap()));
    // Workers that start together make the tables once.
    let openings = [(); 4].map(|()| {
        let store = store();
        runtime.spawn_blocking(move || store.open().map(drop))
    });
    openings.into_iter().for_each(|opening| runtime.block_on(opening).unwrap().unwrap());
    workers_share_a_hosts_slots_and_its_delay(&store);
    a_dead_workers_pages_return_and_its_late_answer_is_dropped(&store);
    a_worker_forgets_what_it_offered_to_a_crawl_that_was_started_afresh(&store);
    a_sync_passes_over_a_locked_host_and_needs_no_lock_on_the_crawls_row(&store);
    workers_together_keep_to_the_page_limit(&store);
    SCENARIOS.iter().for_each(|story| story(&store));
}

fn link(path: &str) -> Link {
    Link::new(format!("http://site.test{path}").parse().unwrap(), Kind::Page, Source::Caller)
}

fn plan(change: impl FnOnce(&mut Plan)) -> Plan {
    let mut plan = Plan::new(link("/").url);
    change(&mut plan);
    plan
}

/// A worker whose requests the test answers.
struct TestWorker {
    frontier: Frontier,
    open: Vec<Task>,
    over: bool,
}

impl TestWorker {
    fn start(store: &Store, plan: Plan, start: Start) -> Self {
        let (mut frontier, _) = Frontier::find(store, plan, start).unwrap();
        frontier.start("", start).unwrap();
        Self { frontier, open: Vec::new(), over: false }
    }

    /// Starts a crawl, answers its robots.txt, and holds the first page.
    fn seeded(store: &dyn Fn() -> Store, robots: &str, change: impl FnOnce(&mut Plan)) -> Self {
        let mut hand = Self::start(&store(), plan(change), Start::Fresh);
        assert_eq!(hand.turn(&[]), ["/robots.txt"]);
        let rules = hand.answer("/robots.txt", Outcome::Rules(robots.into()), &[]);
        hand.turn(&[rules]);
        hand
    }

    fn join(&self, store: &dyn Fn() -> Store) -> Self {
        Self { frontier: Frontier::join(&store(), self.frontier.crawl).unwrap(), open: Vec::new(), over: false }
    }

    /// Makes a sync, and gives the paths of the new tasks.
    fn turn(&mut self, finished: &[Finished]) -> Vec<String> {
        let holding: Vec<_> = self.open.iter().map(|task| task.key).collect();
        let response =
            self.frontier.sync(&SyncRequest { finished, holding: &holding, capacity: 64, leaving: false }).unwrap();
        self.over = response.over;
        self.open.extend(response.tasks.iter().cloned());
        response.tasks.iter().map(|task| task.url.path().to_owned()).collect()
    }

    fn answer(&mut self, path: &str, outcome: Outcome, links: &[&str]) -> Finished {
        let task = self.open.remove(self.open.iter().position(|task| task.url.path() == path).expect(path));
        let links =
            links.iter().map(|path| Link { score: path.matches("good").count() as i64, ..link(path) }).collect();
        Finished { task, outcome, links, signal: Signal::Answered(1), took: Default::default() }
    }

    fn page(&mut self, path: &str, links: &[&str]) -> Finished {
        let fingerprints = vec![address::digest(&[path])];
        let record =
            Record { url: path.into(), hash: Some(path.into()), change: Some(Change::New), ..Record::default() };
        let line = Line { json: to_json(&record), outline: "[]".into() };
        let page = Visited { record, line, may_pass: false, validators: None, fingerprints, calendar: None };
        self.answer(path, Outcome::Page(Box::new(page)), links)
    }

    fn read(&mut self, path: &str, links: &[&str]) -> Vec<String> {
        let done = self.page(path, links);
        self.turn(&[done])
    }

    /// Crawls a whole site, given as each page's links, and gives the lines.
    fn crawl(&mut self, site: &[(&str, &[&str])]) -> Vec<String> {
        while !self.over {
            let Some(path) = self.open.first().map(|task| task.url.path().to_owned()) else {
                self.turn(&[]);
                continue;
            };
            self.read(&path, site.iter().find(|(page, _)| *page == path).map_or(&[], |(_, links)| links));
        }
        let mut cursor = self.frontier.cursor();
        let batches =
            std::iter::from_fn(|| Some(self.frontier.next_lines(&mut cursor).unwrap()).filter(|it| !it.is_empty()));
        batches.flatten().map(|line| line.read().unwrap().0.url).collect()
    }

    fn summary(&mut self) -> Summary {
        let (counts, (skipped, warnings)) = (self.frontier.counts(), Default::default());
        let mut summary =
            Summary { stopped: Stop::Complete, counts, unchecked: 0, resumed: 0, skipped, warnings, error: None };
        self.frontier.summarise(&mut summary).unwrap();
        summary
    }
}

const TREE: &[(&str, &[&str])] =
    &[("/", &["/a", "/b", "/good"]), ("/a", &["/a1", "/"]), ("/good", &["/good/good", "/b"])];

fn robots_txt_comes_first_and_decides(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "User-agent: *\0\nUser-agent: *\nDisallow: /a", |_| {});
    assert_eq!(hand.crawl(TREE), ["/", "/b", "/good", "/good/good"]);
    let summary = hand.summary();
    assert_eq!((summary.stopped, &*summary.skipped["robots_txt"].example), (Stop::Complete, "http://site.test/a"));
}

fn a_place_under_the_page_limit_is_held_before_the_request(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "", |plan| plan.max_pages = 3);
    assert_eq!(hand.read("/", &["/1", "/1#top", "/2", "/3", "/4"]), ["/1", "/2"]);
    let no_page = hand.answer("/1", Outcome::Skipped(Skip::NotAPage), &[]);
    assert_eq!(hand.turn(&[no_page]), ["/3"]);
    assert_eq!(hand.crawl(&[]), ["/", "/2", "/3"]);
    let summary = hand.summary();
    assert_eq!((summary.stopped, summary.counts.queued), (Stop::MaxPages, 1));
}

fn each_strategy_has_its_order(store: &dyn Fn() -> Store) {
    for (strategy, order) in [
        (Strategy::Bfs, "/ /a /b /good /a1 /good/good"),
        (Strategy::Dfs, "/ /a /a1 /b /good /good/good"),
        (Strategy::Bestfirst, "/ /good /good/good /a /b /a1"),
    ] {
        let mut hand = TestWorker::seeded(store, "", |plan| (plan.subject.strategy, plan.concurrency) = (strategy, 1));
        assert_eq!(hand.crawl(TREE).join(" "), order);
    }
}

fn a_shorter_way_brings_links_within_the_depth_limit(store: &dyn Fn() -> Store) {
    let dfs = |plan: &mut Plan| (plan.subject.strategy, plan.concurrency, plan.max_depth) = (Strategy::Dfs, 1, 4);
    let mut hand = TestWorker::seeded(store, "", dfs);
    let site: &[(&str, &[&str])] = &[
        ("/", &["/long", "/short"]),
        ("/long", &["/longer"]),
        ("/longer", &["/x"]),
        ("/x", &["/y"]),
        ("/y", &["/z"]),
        ("/z", &["/beyond"]),
        ("/short", &["/x"]),
    ];
    assert_eq!(hand.crawl(site).join(" "), "/ /long /longer /x /y /short /z");
    let summary = hand.summary();
    assert_eq!((summary.stopped, summary.skipped["max_depth"].count), (Stop::MaxDepth, 1));
}

fn breadth_first_waits_for_a_page_that_may_be_a_shorter_way(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "", |_| {});
    hand.read("/", &["/slow", "/a"]);
    // Back in time, so that no pause of the machine can use up the wait.
    hand.frontier.clock_offset = -600_000;
    hand.frontier
        .db
        .run("UPDATE webrain_hosts SET throttle = $1", values![to_json(&crate::throttle::Throttle::default())])
        .unwrap();
    hand.read("/a", &["/b"]);
    assert!(hand.read("/b", &["/x"]).is_empty());
    assert_eq!(hand.read("/slow", &["/x"]), ["/x"]);
    assert_eq!(hand.open[0].depth, 2);
}

fn a_repeated_exchange_stores_nothing_twice(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "", |_| {});
    let done = [hand.page("/", &["/a"])];
    assert_eq!(hand.turn(&done), ["/a"]);
    // The answer is lost on its way, so the worker never hears of its new task.
    hand.open.clear();
    assert_eq!(hand.turn(&done), ["/a"]);
    assert_eq!(hand.crawl(&[]), ["/", "/a"]);
}

fn a_retry_waits_and_a_busy_host_is_left_alone(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "", |plan| plan.concurrency = 1);
    hand.read("/", &["/a", "/b"]);
    let busy = Finished {
        signal: Signal::Busy(Some(60_000)),
        ..hand.answer("/a", Outcome::Retry { wait_ms: 600_000, is_last: false }, &[])
    };
    assert!(hand.turn(&[busy]).is_empty() && !hand.over);
    hand.frontier.clock_offset = 60_000;
    assert_eq!(hand.turn(&[]), ["/b"]);
    assert!(hand.read("/b", &[]).is_empty() && !hand.over);
    hand.frontier.clock_offset = 600_000;
    assert_eq!((hand.turn(&[]), hand.open[0].attempts), (vec!["/a".to_owned()], 1));
    assert!(hand.summary().warnings[0].contains("asked for fewer requests"));
}

fn a_redirect_loop_runs_out_of_hops(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "", |_| {});
    for (hops, (from, to)) in [("/", "/a"), ("/a", "/"), ("/", "/a")].into_iter().enumerate() {
        let moved = hand.answer(from, Outcome::Redirect { permanent: None }, &[to]);
        assert_eq!(hand.turn(&[moved]), [to]);
        assert_eq!((hand.open[0].hops, hand.open[0].depth), (hops as i64 + 1, 0));
    }
}

fn sitemaps_wait_until_links_run_out(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::start(&store(), plan(|_| {}), Start::Fresh);
    hand.turn(&[]);
    let mut rules = hand.answer("/robots.txt", Outcome::Rules(String::new()), &[]);
    rules.links.push(Link::new(link("/map.xml").url, Kind::Sitemap, Source::Caller));
    assert_eq!(hand.turn(&[rules]), ["/"]);
    assert_eq!(hand.read("/", &[]), ["/map.xml"]);
    let listed = hand.answer("/map.xml", Outcome::Listed(None), &["/", "/orphan"]);
    assert_eq!(hand.turn(&[listed]), ["/orphan"]);
}

fn a_crawl_resumes_under_new_limits(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "", |plan| (plan.max_depth, plan.max_pages) = (1, 2));
    assert_eq!(hand.crawl(TREE), ["/", "/a"]);
    drop(hand);
    let mut hand = TestWorker::start(&store(), plan(|_| {}), Start::Resume);
    assert_eq!(hand.frontier.counts().pages, 2);
    // The clock went on while nobody held the crawl.
    hand.frontier.clock_offset = 10;
    assert_eq!(hand.crawl(TREE).join(" "), "/ /a /b /good /a1 /good/good");
}

fn a_link_of_any_length_is_stored(store: &dyn Fn() -> Store) {
    // Digits that do not compress, since the limit on an index row is on what is left after that.
    let noise: String = (0..400).map(|n| format!("{:x}", address::digest(&[&n.to_string()]))).collect();
    let mut hand = TestWorker::seeded(store, "", |_| {});
    let mut done = hand.page("/", &[&format!("/{noise}")]);
    done.links.push(Link::new(format!("http://{noise}.site.test/").parse().unwrap(), Kind::Page, Source::Caller));
    assert_eq!(hand.turn(&[done]), [format!("/{noise}")]);
    assert_eq!(hand.summary().skipped["not_a_page"].count, 1);
}

fn a_crawl_ends_without_waiting_out_a_last_delay(store: &dyn Fn() -> Store) {
    let mut hand = TestWorker::seeded(store, "User-agent: *\nCrawl-delay: 200", |_| {});
    hand.frontier.clock_offset = 200_000;
    assert_eq!(hand.turn(&[]), ["/"]);
    assert!(hand.read("/", &[]).is_empty() && hand.over);
}

fn a_newer_format_is_refused(store: &dyn Fn() -> Store) {
    store().open().unwrap().run("UPDATE webrain_format SET version = version + 1", values![]).unwrap();
    assert!(matches!(store().open(), Err(Error::Newer { found: 3, known: 2 })));
}

fn workers_share_a_hosts_slots_and_its_delay(store: &dyn Fn() -> Store) {
    let mut first = TestWorker::seeded(store, "", |_| {});
    let mut second = first.join(store);
    assert_eq!(first.read("/", &["/1", "/2", "/3", "/4", "/5", "/6", "/7"]).len(), 4);
    // From the future, so that no pause of the machine makes it look gone.
    second.frontier.clock_offset = LEASE_MS / 2;
    assert!(second.turn(&[]).is_empty());
    let done = [first.page("/1", &[]), first.page("/2", &[])];
    assert!(first.turn(&done).is_empty());
    assert_eq!(second.turn(&[]), ["/5", "/6"]);

    let mut first = TestWorker::seeded(store, "User-agent: *\nCrawl-delay: 200", |_| {});
    let mut second = first.join(store);
    assert!(first.open.is_empty() && second.turn(&[]).is_empty());
    (first.frontier.clock_offset, second.frontier.clock_offset) = (200_000, 200_000);
    assert_eq!(second.turn(&[]), ["/"]);
    assert!(second.read("/", &["/1", "/2"]).is_empty() && first.turn(&[]).is_empty());
    first.frontier.clock_offset = 400_000;
    assert_eq!(first.turn(&[]), ["/1"]);
}

fn a_sync_passes_over_a_locked_host_and_needs_no_lock_on_the_crawls_row(store: &dyn Fn() -> Store) {
    let mut first = TestWorker::seeded(store, "", |_| {});
    let mut second = first.join(store);
    // From the future, so that no pause of the machine makes either look gone.
    (first.frontier.clock_offset, second.frontier.clock_offset) = (0, LEASE_MS / 2);
    second.turn(&[]);
    let mut done = first.page("/", &[]);
    let link_to = |host| Link::new(format!("http://{host}.test/").parse().unwrap(), Kind::Page, Source::Caller);
    done.links.extend(["busy", "free"].map(link_to));
    first.frontier.clock_offset = LEASE_MS / 2;
    first.frontier.sync(&SyncRequest { finished: &[done], ..SyncRequest::default() }).unwrap();

    let mut holder = store().open().unwrap();
    holder.begin().unwrap();
    holder.run("SELECT crawl FROM webrain_crawls FOR UPDATE", values![]).unwrap();
    holder.run("SELECT crawl FROM webrain_hosts WHERE origin = 'http://busy.test' FOR UPDATE", values![]).unwrap();
    assert_eq!(second.turn(&[]), ["/robots.txt"]);
    assert_eq!(second.open[0].url.host_str(), Some("free.test"));
    holder.commit().unwrap();
}

fn workers_together_keep_to_the_page_limit(store: &dyn Fn() -> Store) {
    let mut first = TestWorker::seeded(store, "", |plan| (plan.max_pages, plan.concurrency) = (6, 8));
    let mut second = first.join(store);
    second.turn(&[]);
    first.read("/", &["/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8"]);
    second.turn(&[]);
    assert_eq!(first.open.len() + second.open.len(), 5);
    while let Some(task) = second.open.first().cloned() {
        assert!(second.read(task.url.path(), &[]).is_empty());
    }
    assert_eq!(first.crawl(&[]).len(), 6);
}

fn a_dead_workers_pages_return_and_its_late_answer_is_dropped(store: &dyn Fn() -> Store) {
    let mut frozen = TestWorker::seeded(store, "", |_| {});
    let mut other = frozen.join(store);
    assert!(other.turn(&[]).is_empty() && !other.over);
    other.frontier.clock_offset = LEASE_MS;
    assert_eq!(other.turn(&[]), ["/"]);
    frozen.read("/", &["/never"]);
    assert_eq!(other.crawl(&[]), ["/"]);
}

fn a_worker_forgets_what_it_offered_to_a_crawl_that_was_started_afresh(store: &dyn Fn() -> Store) {
    let mut old = TestWorker::seeded(store, "", |_| {});
    assert_eq!(old.crawl(&[("/", &["/a"])]), ["/", "/a"]);
    let mut new = TestWorker::seeded(store, "", |_| {});
    new.frontier.sync(&SyncRequest { leaving: true, ..SyncRequest::default() }).unwrap();
    old.over = false;
    assert_eq!(old.crawl(&[("/", &["/a"])]), ["/", "/a"]);
}
