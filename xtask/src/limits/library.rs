//! A crawl that is kept: outages, refreshes, folders, passages and search.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use super::list;
use super::site::{Site, reply};
use super::trial::{Limit, Trial, limit};

pub const LIMITS: &[Limit] = &[
    limit("A host that is down", outage).seconds(170).waits(),
    limit("`chunks`", chunks),
    limit("The path of a page's file", file_paths),
    limit("Pages that a refresh names", named_pages),
    limit("A search of a crawl", search),
];

fn hub(addresses: &[String]) -> String {
    format!(
        "<p>These are the pages.<nav>{}</nav>",
        list(addresses.len(), |n| format!("<a href='{}'>On</a>", addresses[n])).concat()
    )
}

fn outage(t: &Trial) {
    let crawl = |down_seconds| {
        let (site, began) = (Site::start(), Instant::now());
        let folder = site.route("/p/", move |request| match began.elapsed().as_secs() < down_seconds {
            true => reply("Deploying").status(503),
            false => reply(format!("<p>This is {}.", request.path)),
        });
        // The first page goes down with the rest, once it has been read.
        let pages = hub(&list(30, |n| format!("{folder}{n}")));
        let start = site
            .route("/start", move |request| reply(pages.clone()).status(if request.earlier == 0 { 200 } else { 503 }));
        t.run(format!("spider {start} --output {down_seconds}.jsonl"))
    };
    let comes_back = || drop(crawl(112).works(r#""stopped":"complete","pages":31,"failed":0"#));
    let stays_down = || drop(crawl(999).fails(r#""stopped":"host_unavailable","pages":1,"failed":0"#).took(120, 130));
    t.together(&[&comes_back, &stays_down]);
}

fn chunks(t: &Trial) {
    let page = |heading: usize, id: usize| {
        let html = format!("<h1 id={}>{}</h1><p>{}", "i".repeat(id), "h".repeat(heading), "word ".repeat(1_000));
        t.site.page("/", html)
    };
    for size in [20, 10_000_000] {
        let whole = format!(r#""anchor":"{}","headings":["{}"]"#, "i".repeat(500), "h".repeat(300));
        t.run(format!("fetch {} --chunks {size}", page(300, 500))).works(&whole);
    }
    t.run(format!("fetch {} --chunks 1000", page(301, 501))).works(r#""anchor":null"#).says("h…");
    for size in [19, 10_000_001] {
        t.run(format!("fetch {} --chunks {size}", page(1, 1))).refused("chunks");
    }
}

fn file_paths(t: &Trial) {
    let folder = t.site.route("/p/", |_| reply("<p>A page."));
    let names = ["a".repeat(80), "b".repeat(3_000), list(28, |n| format!("{}{n}", "c".repeat(100))).join("/")];
    let start = t.site.page("/", hub(&names.map(|name| format!("{folder}{name}"))));
    t.run(format!("spider {start} --output out/")).works(r#""written":4"#);
    let listed = t.home().read("out/.webrain-pages.jsonl");
    let paths: Vec<_> = listed.split(r#""path":""#).skip(1).filter_map(|rest| rest.split('"').next()).collect();
    t.check(paths.iter().all(|path| path.len() < 200), "a path has 200 bytes");
    t.check(paths.contains(&&*format!("p/{}.md", "a".repeat(80))), "a name of 80 bytes was cut");
}

fn named_pages(t: &Trial) {
    let is_edited = Arc::new(AtomicBool::new(false));
    let edited = Arc::clone(&is_edited);
    let folder = t.site.route("/p/", move |_| reply(format!("<p>Edited: {}.", edited.load(SeqCst))));
    let line = format!(
        "spider {} --crawldir kept --output out/",
        t.site.page("/", hub(&list(25, |n| format!("{folder}{n}"))))
    );
    t.run(&line).succeeds();
    is_edited.store(true, SeqCst);
    (0..25).for_each(|n| drop(t.file(&format!("out/p/{n}.md"), "mine")));
    let answer = t.run(line + " --refresh").works(r#""changed":25"#).says("and more");
    t.equal((answer.count(r#""change":"changed""#), answer.count(".md")), (20, 20));
}

fn search(t: &Trial) {
    let sections = list(5_100, |n| format!("<h2>Part {n}</h2><p>The tide turns at buoy{n}x.")).concat();
    t.run(format!("spider {} --whole --crawldir kept --output out.jsonl", t.site.page("/", sections))).succeeds();
    let search = |query: &str| t.run(format!("search '{query}' --crawldir kept"));
    search("tide").works("too common");
    search("tide buoy5099x").works("Part 5099").lacks("too common");
    let after = |others| format!("{} buoy7x", list(others, |n| format!("w{n}")).join(" "));
    search(&after(63)).works("Part 7");
    search(&after(64)).works("no match");
}
