//! Crawling.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::reading::{LAST_WORDS, paragraph, prose};
use super::site::{Reply, Request, Site, endless, gzip, reply};
use super::trial::{Answer, Limit, Trial, limit};
use super::{KB, MB, list, pad, pad_with};

pub const LIMITS: &[Limit] = &[
    limit("Requests at once", concurrency).seconds(60).mb(150),
    limit("One request", request_size).mb(400),
    limit("One request", request_time).seconds(60).waits(),
    limit("An address that is followed", address),
    limit("`allow` and `deny`", patterns).mb(200),
    limit("robots.txt", robots),
    limit("`Crawl-delay` and `Retry-After`", delays).seconds(80).waits(),
    limit("One sitemap", one_sitemap).seconds(60).mb(300),
    limit("Sitemaps", sitemaps),
    limit("Addresses from `sitemap`", sitemap_addresses).seconds(60).mb(900),
    limit("Addresses for `batch` and `validate_urls`", address_lists).seconds(90).mb(400),
    limit("Tabs", tabs).seconds(120),
    limit("Warnings in a crawl's summary", crawl_warnings).seconds(60).waits(),
    limit("Warnings in a batch's summary", batch_warnings),
    limit("An answer from PostgreSQL", store).seconds(60).waits(),
    limit("Running jobs of one client", running_jobs),
    limit("Jobs that have ended", ended_jobs),
];

const XML: &str = "application/xml";

fn links(addresses: &[String]) -> String {
    paragraph() + &list(addresses.len(), |n| format!("<a href='{}'>Link</a> ", addresses[n])).concat()
}

fn leaf(request: Request) -> Reply {
    reply(format!("<p>This is {}.</p>{}", request.path, paragraph()))
}

fn urlset(addresses: &[String]) -> String {
    format!("<urlset><url><loc>{}</loc></url></urlset>", addresses.join("</loc></url><url><loc>"))
}

fn sitemap_index(addresses: &[String]) -> String {
    let entries = addresses.join("</loc></sitemap><sitemap><loc>");
    format!("<sitemapindex><sitemap><loc>{entries}</loc></sitemap></sitemapindex>")
}

#[track_caller]
fn spider<'a>(t: &'a Trial, url: &str, flags: &str) -> Answer<'a> {
    t.run(format!("spider {url} --render never --ignore-sitemap {flags}"))
}

/// Sites on `count` further loopback hosts, and the flag that lets a crawl reach them.
fn other_hosts(count: usize) -> (Vec<Site>, String) {
    let hosts = list(count, |n| format!("127.0.0.{}", n + 2));
    (hosts.iter().map(|host| Site::start_on(host)).collect(), format!("--allowed-domains '{}'", json!(hosts)))
}

fn set_crawl_delay(site: &Site, seconds: f64) {
    site.file("/robots.txt", "text/plain", format!("User-agent: *\nCrawl-delay: {seconds}\n"));
}

/// Holds each request until no other has arrived for a while, and counts the most that were open at once.
#[derive(Clone)]
struct Gauge {
    quiet_period: Duration,
    counts: Arc<Mutex<Counts>>,
}

struct Counts {
    open: usize,
    peak: usize,
    last_arrival: Instant,
}

impl Gauge {
    fn new(quiet_ms: u64) -> Self {
        let counts = Counts { open: 0, peak: 0, last_arrival: Instant::now() };
        Self { quiet_period: Duration::from_millis(quiet_ms), counts: Arc::new(Mutex::new(counts)) }
    }

    fn peak(&self) -> usize {
        self.counts.lock().unwrap().peak
    }

    /// Adds its route to `site`, and gives the address of that folder.
    fn serve(&self, site: &Site) -> String {
        let gauge = self.clone();
        site.route("/held/", move |request| {
            let mut counts = gauge.counts.lock().unwrap();
            counts.open += 1;
            counts.peak = counts.peak.max(counts.open);
            counts.last_arrival = Instant::now();
            while let Some(left) = gauge.quiet_period.checked_sub(counts.last_arrival.elapsed()) {
                drop(counts);
                std::thread::sleep(left);
                counts = gauge.counts.lock().unwrap();
            }
            counts.open -= 1;
            leaf(request)
        })
    }
}

fn concurrency(t: &Trial) {
    let gauge = Gauge::new(1_000);
    let held = gauge.serve(&t.site);
    let start = t.site.page("/", links(&list(280, |n| format!("{held}{n}"))));
    spider(t, &start, "--concurrency 256 --max-pages 300").works("/held/279");
    t.equal(gauge.peak(), 256);
    for tool in ["spider", "validate-urls", "batch fetch"] {
        t.run(format!("{tool} {start} --concurrency 257")).refused("256");
    }

    let gauge = Gauge::new(1_000);
    let (sites, allow) = other_hosts(20);
    let folders: Vec<_> = sites.iter().map(|site| gauge.serve(site)).collect();
    let pages = list(80, |n| format!("{}{n}", folders[n / 4]));
    spider(t, &t.site.page("/", links(&pages)), &allow).works(&pages[79]);
    t.equal(gauge.peak(), 64);
}

fn request_size(t: &Trial) {
    spider(t, &t.site.page("/at", prose(32 * MB)), "").works(LAST_WORDS);
    spider(t, &t.site.route("/endless", |_| endless("", paragraph().repeat(64))), "").refused("32 MB");
    let hops = t.site.redirects(leaf);
    spider(t, &format!("{hops}20"), "").works("This is /hop/0");
    spider(t, &format!("{hops}21"), "").refused("20 hops");
}

fn request_time(t: &Trial) {
    let url = t.site.route("/after/", |request| reply(paragraph()).after(request.number as f64));
    t.together(&[
        &|| drop(spider(t, &format!("{url}18"), "").works("The tide")),
        // A request that times out is tried twice.
        &|| drop(spider(t, &format!("{url}23"), "").fails("20 s").took(40, 48)),
        &|| drop(spider(t, &format!("{url}23"), "--timeout-ms 30000").works("The tide")),
    ]);
}

fn address(t: &Trial) {
    let addresses = |path: &str, excess: usize| {
        let folder = t.site.route(path, leaf);
        [
            pad_with(&folder, "x", 4_096 + excess),
            format!("{folder}{}", list(31 + excess, |n| format!("s{n}")).join("/")),
            format!("{folder}?{}", list(32 + excess, |n| format!("p{n}=v")).join("&")),
        ]
    };
    spider(t, &t.site.page("/", links(&[addresses("/at/", 0), addresses("/past/", 1)].concat())), "").works("trap");
    t.equal((t.site.hits("/at/"), t.site.hits("/past/")), (3, 0));
    t.not_tried("a long host name", "trials name no host but their own");
}

fn patterns(t: &Trial) {
    let (client, start) = (t.mcp(""), t.site.page("/", links(&[t.site.route("/p999/", leaf) + "a"])));
    let patterns = |count| list(count, |n| format!("/p{n}/.*"));
    client.call("spider", json!({"url": start, "allow": patterns(1_000)})).works("This is /p999/a");
    client.call("spider", json!({"url": start, "deny": patterns(20_000)})).refused("deny").says("limit");
}

fn robots(t: &Trial) {
    let rules = format!("User-agent: *\n{}", list(19_000, |n| format!("Disallow: /no/*{n:06}*x$\n")).concat());
    let within_limit = pad_with(&rules, "\n", 512 * KB - 30) + &pad_with("Disallow: /p/early", "\n", 30);
    let start = within_limit + "Disallow: /p/late\n";
    t.site.route("/robots.txt", move |_| endless(&start, "# more\n".repeat(10_000)).content_type("text/plain"));
    t.site.route("/p/", leaf);
    let pages = [vec!["/p/early".into(), "/p/late".into()], list(300, |n| format!("/p/{n}"))].concat();
    let answer = spider(t, &t.site.page("/", links(&pages)), "--max-pages 400");
    answer.works("This is /p/late").says("robots_txt").lacks("This is /p/early").within(5);
}

fn delays(t: &Trial) {
    let crawl_delay = |seconds| {
        let site = Site::start();
        set_crawl_delay(&site, seconds);
        spider(t, &site.page("/", links(&[site.route("/next", leaf)])), "")
    };
    let retry_after = |seconds: u32| {
        let site = Site::start();
        let busy_once = move |request: Request| match request.earlier {
            0 => reply("Later").status(429).header("retry-after", seconds),
            _ => leaf(request),
        };
        spider(t, &site.route("/page", busy_once), "")
    };
    t.together(&[
        &|| drop(crawl_delay(25.0).works("This is /next").took(50, 54)),
        &|| drop(crawl_delay(301.0).says("300 s").lacks("This is /next").within(3)),
        &|| drop(retry_after(60).works("This is /page").took(60, 65)),
        &|| drop(retry_after(61).refused("429")),
    ]);
    t.not_tried("keeping a Crawl-delay of all 300 s", "that takes five minutes; one of 25 s is kept");
}

fn one_sitemap(t: &Trial) {
    let read_repeated = |xml: String, times| {
        let url = t.site.file("/map.xml.gz", "application/gzip", gzip(xml.as_bytes()).repeat(times));
        t.run(format!("sitemap {url} --max-urls 300000"))
    };
    let read = |xml| read_repeated(xml, 1);
    let one = urlset(&[t.site.url("/last")]);
    read(one.replace("<url>", &(" ".repeat(50 * MB - one.len()) + "<url>"))).works("/last");
    read(pad(&one, 50 * MB + 1)).refused("50 M");
    read_repeated(pad(&one, 10 * MB), 200).refused("50 M");
    let many = |count| urlset(&list(count, |n| t.site.url(&format!("/p{n}"))));
    read(many(200_000)).works("/p199999").lacks("only its first");
    read(many(200_001)).works("first 200,000").lacks("/p200000");
    for depth in [255, 256, 1_000_000] {
        let answer = read(one.replace("</urlset>", &("<a>".repeat(depth) + &"</a>".repeat(depth) + "</urlset>")));
        t.equal(answer.works("/last").text.contains("nested too deeply"), depth > 255);
    }
}

fn sitemaps(t: &Trial) {
    let page = t.site.url("/p");
    let file =
        t.site.route("/file/", move |request| reply(urlset(&[format!("{page}{}", request.number)])).content_type(XML));
    let wide = |count| t.site.file("/wide.xml", XML, sitemap_index(&list(count, |n| format!("{file}{n}"))));
    t.run(format!("sitemap {}", wide(999))).works("/p998").lacks("more than");
    t.run(format!("sitemap {}", wide(50_000))).works("more than 1,000 sitemaps").within(5);
    t.check(t.site.hits("/file/") <= 2_000, "over 1,000 files were read");
    let mut chain = vec![t.site.file("/0.xml", XML, urlset(&[t.site.route("/bottom", leaf)]))];
    for depth in 1..=6 {
        chain.push(t.site.file(&format!("/{depth}.xml"), XML, sitemap_index(&chain[depth - 1..])));
    }
    for tool in ["sitemap", "spider"] {
        t.run(format!("{tool} {}", chain[5])).works("/bottom");
        t.run(format!("{tool} {}", chain[6])).says("5 indexes deep").lacks("/bottom");
    }
}

fn sitemap_addresses(t: &Trial) {
    let template = urlset(&list(50_000, |n| t.site.url(&format!("/@/{n}"))));
    let file = t
        .site
        .route("/file/", move |request| reply(template.replace('@', &request.number.to_string())).content_type(XML));
    let index = t.site.file("/index.xml", XML, sitemap_index(&list(50, |n| format!("{file}{n}"))));
    for (count, flag) in [(100_000, ""), (2_000_000, "--max-urls 2000000")] {
        t.run(format!("sitemap {index} --output {count}.txt {flag}")).works("max_urls");
        t.equal(t.home().read(&format!("{count}.txt")).matches("http://").count(), count);
    }
    t.run(format!("sitemap {index} --max-urls 2000001")).refused("2,000,000");
}

fn address_lists(t: &Trial) {
    let live = t.site.route("/live", leaf) + "\n";
    // These have a scheme that is refused without a request, so that the time is webrain's and not this site's.
    let refused = list(99_999, |n| t.site.url(&format!("/{n}")).replace("http", "ftp"));
    let with_live = |count| json!([refused.clone(), vec![live.trim().into(); count]].concat()).to_string();
    let (at, past) = (t.file("at.json", with_live(1)), t.file("past.json", with_live(2)));
    for tool in ["validate-urls", "batch fetch"] {
        t.run(format!("{tool} {at} --output out.jsonl --overwrite")).succeeds();
        let rows = t.home().read("out.jsonl");
        let last: Value = serde_json::from_str(rows.lines().last().unwrap()).unwrap();
        t.equal((rows.lines().count(), last["status"].as_u64()), (100_000, Some(200)));
        t.run(format!("{tool} {past}")).refused("100,000");
        t.run(format!("{tool} {}", t.sparse_file("huge.txt", &live, 64 * MB + 1))).refused("64 MB");
    }
    t.run(format!("validate-urls {}", t.file("full.txt", "\n".repeat(64 * MB - live.len()) + &live))).works("200");
    t.run(format!("validate-urls {}", t.file("many.txt", live.repeat(2_000_000)))).refused("100,000");
}

fn tabs(t: &Trial) {
    // A script that has not arrived holds its tab. Each has its own port, since a browser opens six connections to one.
    let script_sites: Vec<_> = (0..36).map(|_| Site::start()).collect();
    let shells = |gauge: &Gauge, count| {
        let fill = format!("<script>app.innerHTML = {} + location.pathname</script>", json!(paragraph()));
        list(count, |n| {
            let html = format!("<div id=app></div><script src='{}a.js'></script>{fill}", gauge.serve(&script_sites[n]));
            t.site.page(&format!("/shell{n}"), html)
        })
    };
    let gauge = Gauge::new(1_500);
    let start = t.site.page("/", links(&shells(&gauge, 6)));
    t.run(format!("spider {start} --concurrency 16 --ignore-sitemap")).works("/shell5");
    t.equal(gauge.peak(), 4);
    let gauge = Gauge::new(3_000);
    t.run(format!("batch fetch {} --concurrency 64 --render always", shells(&gauge, 36).join(" "))).works("/shell35");
    t.check((9..=32).contains(&gauge.peak()), format!("{} tabs were open at once", gauge.peak()));
}

fn crawl_warnings(t: &Trial) {
    let (sites, allow) = other_hosts(50);
    let pages = list(sites.len(), |n| {
        set_crawl_delay(&sites[n], if n % 2 == 1 { 301.0 } else { 0.1 });
        sites[n].route("/page", leaf)
    });
    let answer = spider(t, &t.site.page("/", links(&pages)), &format!("{allow} --output out.jsonl")).works("and more");
    t.equal((answer.count("over the limit of 300 s"), answer.count("set the pace")), (20, 20));
}

fn batch_warnings(t: &Trial) {
    // Each page lacks another field.
    let all = list(25, |n| format!("<b class=f{n}>1</b>"));
    let urls = list(25, |n| t.site.page(&format!("/{n}"), format!("<p>{}", all.concat().replace(&all[n], ""))));
    let fields: Value = (0..25).map(|n| json!({"name": format!("f{n}"), "selector": format!(".f{n}")})).collect();
    let arguments =
        json!({"op": "extract", "urls": urls, "base_selector": "p", "fields": fields, "output": "out.jsonl"});
    t.equal(t.mcp("").call("batch", arguments).works("and 5 more").count("no match for"), 20);
}

fn store(t: &Trial) {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let store = format!("--store postgres://ann@{}/crawls", silent.local_addr().unwrap());
    spider(t, &t.site.route("/", leaf), &store).fails("20 s").took(20, 24);
    t.not_tried("30 minutes", "no setting shortens them");
}

fn job_id(answer: &Answer<'_>) -> String {
    answer.json()["id"].to_string()
}

fn running_jobs(t: &Trial) {
    let (client, fetch) = (t.mcp("--job-after-ms 1"), format!("fetch_http {}", t.site.url("/never")));
    let ids = list(64, |_| job_id(&client.step(&fetch)));
    client.step(&fetch).refused("64 jobs");
    client.step(format!("job cancel --id {}", ids[0])).works("cancelled");
    client.step(&fetch).works("running");
}

fn ended_jobs(t: &Trial) {
    let (client, fetch) = (t.mcp("--job-after-ms 1"), format!("fetch_http {}", t.site.url("/slow/50")));
    let ids = list(70, |_| {
        let id = job_id(&client.step(&fetch));
        client.step(format!("job status --id {id} --wait-ms 5000")).works("done");
        id
    });
    client.step(format!("job results --id {}", ids[70 - 64])).works("Answered after");
    client.step(format!("job results --id {}", ids[70 - 65])).refused("64");
}
