//! The pages and files of each size. Their words are drawn anew for each run, so that nothing can be tuned to them.

use rand::seq::IndexedRandom;
use serde_json::json;
use webrain_testkit::{Home, Site, pdf};

use crate::blocking::block_on;

/// At scale 1, a page has this many records, a site this many pages, and a PDF this many.
const RECORDS: usize = 100;
const SITE_PAGES: usize = 20;
const PDF_PAGES: usize = 3;
const PDF_LINES: u32 = 45;
const DOWNLOAD_BYTES: usize = 2 << 20;
const WORDS: &str = "anchor ballast cleat davit ensign fender galley halyard inlet jetty knot lanyard mooring nautical \
    oar pennant quay rudder shackle tiller uphaul vessel winch yawl the a of and with for under beside carries holds";

const CONTROLS: &str = r#"<p id=out role=status></p>
    <label>Name <input id=buyer></label><label><input type=checkbox id=gift>Gift</label>
    <label>Country <select id=country><option>Norway<option>Portugal</select></label>
    <label>Plan <input type=file id=plan onchange="say('got ' + files[0].name)"></label>
    <button id=order onclick="say('ordered')">Order</button>
    <button id=help onmouseenter="say('hovered')">Help</button><button onclick="say(confirm('Sure?'))">Ask</button>
    <p id=crate draggable=true>Crate</p><p id=hold ondragover="event.preventDefault()" ondrop="say('stowed')">Hold</p>
    <script>count = 0; say = (words) => out.textContent = `${words} ${++count}`;
    cover = () => void document.body.insertAdjacentHTML('beforeend', `<div role=dialog style="position: fixed; inset: 0;
      background: white">We use cookies. <button onclick="parentNode.remove()">Reject all</button></div>`)</script>"#;

const SIGN_IN: &str = r#"<title>Sign in</title><form onsubmit="location = '/account'; return false">
    <label>User <input name=username></label><label>Password <input type=password></label><button>Sign in</button></form>"#;

/// The inputs at one scale.
pub struct Inputs {
    pub site: Site,
    scale: usize,
    pdf: Vec<u8>,
    texts: String,
}

fn words(count: usize) -> String {
    let all: Vec<_> = WORDS.split_whitespace().collect();
    (0..count).map(|_| *all.choose(&mut rand::rng()).expect("there are words")).collect::<Vec<_>>().join(" ")
}

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

impl Inputs {
    pub fn new(scale: usize) -> Self {
        let (records, site_pages) = (RECORDS * scale, SITE_PAGES * scale);
        let rows = repeated(records, |n| {
            format!(
                "<tr><td><a href=/page/{}>{}</a><td>{}<td>{n}.50<td><button>Edit</button>",
                n % site_pages,
                words(2),
                words(4)
            )
        });
        let table = format!("<table><tr><th>Part<th>About<th>Price<th>Action{rows}</table><p>The last line");
        let cards = repeated(records, |n| {
            let (name, about) = (words(2), words(12));
            format!(
                "<li><h2>{name}</h2><img src=/{n}.png alt='{name}'><p>{about} sales{n}@shop.test</p><b>${n}</b><a href=/{n}.mp4>Film</a>"
            )
        });
        let products = json!((0..records).map(|_| json!({"@type": "Product", "name": words(2)})).collect::<Vec<_>>());
        let prose = |paragraphs| repeated(paragraphs, |_| format!("<p>{}.</p>", words(60)));
        let locations = repeated(site_pages, |n| format!("<url><loc>http://127.0.0.1:{{port}}/page/{n}</loc></url>"));
        let found: Vec<_> =
            (0..5 * scale).map(|n| json!({"title": words(5), "url": format!("https://shop.test/{n}")})).collect();
        let mut pages = vec![
            ("/".to_owned(), format!("<!doctype html><title>Shop</title><h1>Chandlery</h1>{CONTROLS}{table}")),
            (
                "/cards".into(),
                format!("<title>Cards</title><ul>{cards}</ul><script type=application/ld+json>{products}</script>"),
            ),
            ("/article".into(), format!("<title>Knots</title><article><h1>Knots</h1>{}</article>", prose(records))),
            ("/sign-in".into(), format!("{SIGN_IN}{table}")),
            ("/account".into(), format!("<title>Account</title><h1>Welcome, Ann</h1><a href=/out>Sign out</a>{table}")),
            ("/sitemap.xml".into(), format!("<urlset>{locations}</urlset>")),
            ("/search".into(), json!({"results": found}).to_string()),
            ("/large.txt".into(), "x".repeat(DOWNLOAD_BYTES * scale)),
        ];
        pages.extend(
            (0..site_pages)
                .map(|n| (format!("/page/{n}"), format!("<title>Page {n}</title><main>{}</main>", prose(10)))),
        );

        let pdf_page = |_| {
            let lines: String = (0..PDF_LINES).map(|line| pdf::text(50, 130 + 14 * line, &words(12))).collect();
            format!("{}{lines}", pdf::IMAGE)
        };
        let pdf = pdf::document(&(0..PDF_PAGES * scale).map(pdf_page).collect::<Vec<_>>());
        let texts = json!((0..records).map(|_| words(8)).collect::<Vec<_>>()).to_string();
        Self { site: block_on(Site::pages(pages)), scale, pdf, texts }
    }

    /// Gives a home the files, the search engine and the vault entry that the jobs name.
    pub fn furnish(&self, home: Home) -> Home {
        home.write("plan.txt", "a plan");
        home.write("order.steps", "type Name Bo\nclick Order\n");
        home.write("report.pdf", &self.pdf);
        let entry = format!("vault set shop main --url {} --username ann", self.site.url("/sign-in"));
        block_on(home.run_with_input(&entry, "a made-up password")).ok();
        home.env("SEARXNG_URL", self.site.url("/"))
    }

    /// Fills in the placeholders of a job's text.
    pub fn fill(&self, text: &str, round: usize) -> String {
        let pages: Vec<_> = (0..SITE_PAGES * self.scale).map(|n| self.site.url(&format!("/page/{n}"))).collect();
        let cookie = |n| json!({"name": format!("c{n}"), "value": "1", "domain": "127.0.0.1"});
        text.replace("{site}", &self.site.url(""))
            .replace("{round}", &round.to_string())
            .replace("{scale}", &self.scale.to_string())
            .replace("{pages}", &pages.join(" "))
            .replace("{texts}", &self.texts)
            .replace("{cookies}", &json!((0..10 * self.scale).map(cookie).collect::<Vec<_>>()).to_string())
    }
}
