//! The benchmarks behind docs/benchmarks.md: `cargo xtask bench NAME`. To add one, add its module and its row.

mod all;
mod apps;
mod django;
mod download;
mod engines;
pub mod gauntlet;
mod growth;
mod pdf;
mod reading;
mod sessions;
mod shop;
mod tables;
mod vision;
mod watch;
mod widgets;

use crate::{Chore, Result};

const BENCHMARKS: &[Chore] = &[
    ("all", "[TOOL...]: every tool over MCP and as a command, at two sizes, beside peers; needs Poppler", all::run),
    ("clients", "16 HTTP clients run the checkout at once, 20 times each", sessions::parallel),
    ("commands", "A warm command beside the same call over MCP", sessions::commands),
    ("engines", "Each engine's speed and memory on scripted pages", engines::run),
    (
        "crawl",
        "[--beside WEBRAIN | --spider-cli]: the crawl's rate beside its peers, or another build",
        crate::crawl::speed::compare,
    ),
    ("crawl-scale", "[STORE]: rate and memory at 5,000 and 100,000 pages", crate::crawl::speed::scale),
    ("crawl-search", "Whole `search` commands on a crawl of 50,000 pages", crate::crawl::manuals::search_time),
    ("crawl-workers", "[STORE]: one worker and four, on 40 hosts with 300 ms of latency", crate::crawl::speed::workers),
    (
        "manuals",
        "Crawl, refresh and search two manuals; needs python3.11-doc and python-django-doc",
        crate::crawl::manuals::run,
    ),
    ("crawl-rendered", "A crawl in which every page needs the browser, beside Crawl4AI", crate::crawl::speed::rendered),
    ("crawl-shells", "A crawl in which every 13th page needs the browser", crate::crawl::speed::shells),
    (
        "apps",
        "[APP...] [--beside WEBRAIN | --replay]: whole jobs on real applications; needs micromamba and python3.11-doc",
        apps::run,
    ),
    ("download", "A 2 GB download that is cut half-way", download::run),
    ("gauntlet", "[SERVER...]: hard pages, beside three other browser servers", gauntlet::run),
    ("growth", "Calls about one line, on a page of 1,000 elements and on one of 40,000", growth::run),
    ("pdf", "FOLDER: its PDFs beside pdftotext and pdftoppm", pdf::run),
    ("pdf-tables", "FOLDER: the tables of its PDFs against their known cells", tables::run),
    ("reading", "FOLDER [--beside WEBRAIN]: labelled pages, beside trafilatura or another build", reading::corpus),
    ("shop", "[repeat|faults|speed] [--browser PROGRAM]: a recorded test, beside Playwright Test", shop::run),
    ("table", "A four-page Django admin list exported to CSV", django::table),
    ("vision", "Top-1 and top-3 of vision_retrieve, with and without SigLIP", vision::run),
    ("watch", "From a key on the watch page to its picture, and the pictures of a still page", watch::run),
    ("widgets", "[--only LIBRARIES] [--case CASES] [--trace]: requests on real UI libraries", widgets::run),
];

pub fn run(words: &[String]) -> Result {
    if words.is_empty() { gauntlet::run(words) } else { crate::dispatch(BENCHMARKS, words) }
}
