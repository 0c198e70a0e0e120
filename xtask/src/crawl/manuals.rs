//! Two real manuals as a library: crawled to a folder, refreshed and searched.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::Value;
use webrain_testkit::Site;

use crate::{Result, measure, shell};

const QUESTIONS: &str = include_str!("../../crawl/questions.tsv");
const MIN_SHARE_RIGHT: f64 = 0.9;
const NEW_SENTENCE: &str = "</h1><p>This sentence was added to the manual after it had been crawled.</p>";

/// A name, where Debian puts it, and the three pages that change.
const MANUALS: [(&str, &str, [&str; 3]); 2] = [
    (
        "python",
        "/usr/share/doc/python3.11/html",
        ["/howto/unicode.html", "/library/json.html", "/tutorial/classes.html"],
    ),
    (
        "django",
        "/usr/share/doc/python-django-doc/html",
        ["/ref/signals.html", "/topics/logging.html", "/topics/settings.html"],
    ),
];

#[derive(Default)]
struct Served {
    edited: Vec<&'static str>,
    bodies: BTreeSet<String>,
}

pub fn run(_: &[String]) -> Result {
    let (webrain, runtime) = (shell::webrain()?, tokio::runtime::Runtime::new()?);
    let (mut right, mut asked) = (0, 0);
    for (name, root, edited) in MANUALS {
        let (folder, served) = (tempfile::tempdir()?, Arc::<Mutex<Served>>::default());
        let site = runtime.block_on(Site::serve(router(root, Arc::clone(&served))));
        let run = |words: &[&str]| -> Result<Value> {
            let mut command = Command::new(&webrain);
            command.args(words).args(["--crawldir", "kept"]).current_dir(&folder);
            Ok(shell::output(command.env("WEBRAIN_HOME", folder.path().join("home")))?.parse()?)
        };
        let spider = ["spider", &site.url("/"), "--max-pages", "5000", "--output", "pages/"];
        let crawled = run(&spider)?;
        let links = check_links(&folder.path().join("pages"), &site.url("/"))?;
        println!(
            "{name}: {} pages in {} files, whose {links} links to each other work",
            crawled["pages"], crawled["files"]["written"]
        );

        *served.lock().unwrap() = Served { edited: edited.to_vec(), ..Served::default() };
        let refreshed = run(&[&spider[..], &["--refresh"]].concat())?;
        let changes = refreshed["changes"].as_array().into_iter().flatten();
        let named: BTreeSet<_> =
            changes.filter_map(|it| Some(it["url"].as_str()?.replace(&site.url(""), ""))).collect();
        let bodies = std::mem::take(&mut served.lock().unwrap().bodies);
        println!(
            "{name}: a refresh downloaded {bodies:?}, named {named:?} and rewrote {} files",
            refreshed["files"]["written"]
        );
        if !bodies.iter().eq(edited) || named != bodies {
            return Err("those are not the pages that changed".into());
        }

        for line in QUESTIONS.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix('\t')) {
            let (question, sections) = line.split_once('\t').ok_or("a question has no sections")?;
            let found = run(&["search", question, "--limit", "3"])?;
            let results = found["results"].as_array().into_iter().flatten();
            let best: Vec<_> =
                results.filter_map(|hit| Some(hit["url"].as_str()?.replace(&site.url("/"), ""))).collect();
            asked += 1;
            if sections.split(' ').any(|section| best.iter().any(|url| url == section)) {
                right += 1;
            } else {
                println!("{name}: {question:?} gave {best:?}");
            }
        }
    }
    println!("The right section is in the top three for {right} of {asked} questions");
    if f64::from(right) >= f64::from(asked) * MIN_SHARE_RIGHT { Ok(()) } else { Err("that is under 90%".into()) }
}

/// Serves the files under `root` with an `ETag`, and notes which it sends whole.
fn router(root: &'static str, served: Arc<Mutex<Served>>) -> Router {
    Router::new().fallback(async move |uri: Uri, headers: HeaderMap| {
        let path = if uri.path().ends_with('/') { format!("{}index.html", uri.path()) } else { uri.path().to_owned() };
        let Ok(mut body) = fs::read(format!("{root}{path}")) else { return StatusCode::NOT_FOUND.into_response() };
        let mut served = served.lock().unwrap();
        if served.edited.contains(&path.as_str()) {
            body = String::from_utf8_lossy(&body).replace("</h1>", NEW_SENTENCE).into();
        }
        let tag = format!("\"{:x}\"", BuildHasherDefault::<DefaultHasher>::default().hash_one(&body));
        if headers.get("if-none-match").is_some_and(|known| *known == tag) {
            return StatusCode::NOT_MODIFIED.into_response();
        }
        let kind = if path.ends_with(".html") { "text/html" } else { "text/plain" };
        served.bodies.insert(path);
        ([("etag", tag.as_str()), ("content-type", kind)], body).into_response()
    })
}

/// Fails if a relative link leads to no file, or a link to a crawled page is not relative. Counts the relative ones.
fn check_links(folder: &Path, origin: &str) -> Result<usize> {
    let texts = markdown_files(folder)?.into_iter().map(|path| Ok((fs::read_to_string(&path)?, path)));
    let texts = texts.collect::<Result<Vec<_>>>()?;
    let crawled: HashSet<_> = texts.iter().filter_map(|(text, _)| text.split('"').nth(1)).collect();
    let mut count = 0;
    for (text, path) in &texts {
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let is_relative = target.ends_with(".md") && !target.contains("://");
            count += usize::from(is_relative);
            let is_broken = is_relative && !path.with_file_name(target).is_file();
            if is_broken || (target.starts_with(origin) && crawled.contains(target)) {
                return Err(format!("{} links to {target}", path.display()).into());
            }
        }
    }
    Ok(count)
}

fn markdown_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(markdown_files(&path)?);
        } else if path.extension().is_some_and(|ending| ending == "md") {
            files.push(path);
        }
    }
    Ok(files)
}

/// Whole `search` commands on a crawl of 50,000 pages, from words that one page has to words that all have.
pub fn search_time(_: &[String]) -> Result {
    const MAX_MS: f64 = 50.0;
    let (webrain, folder) = (shell::webrain()?, tempfile::tempdir()?);
    let site = super::Site::start(50_000, &["--terms", "60"])?;
    shell::run(site.spider(&webrain, folder.path()).args(["--crawldir", "state"]))?;
    println!("| Query | First, ms | Median of 11, ms |\n|---|--:|--:|");
    let mut slowest = 0.0_f64;
    for query in [
        "marker31415x",
        "term900x term4000x",
        "term12x term40x term300x",
        "term1x term2x",
        "harbour pilot marker7x",
        "tide",
    ] {
        let mut search = Command::new(&webrain);
        search
            .args(["search", query, "--crawldir", "state"])
            .current_dir(&folder)
            .env("WEBRAIN_HOME", folder.path().join("home"));
        let mut found = || match shell::output(&mut search)?.contains("/docs/") {
            true => Ok(()),
            false => Err(format!("{query} found nothing").into()),
        };
        let times = (0..11).map(|_| measure::time_ms(&mut found)).collect::<Result<Vec<_>>>()?;
        let (first, median) = (times[0], measure::median(times));
        println!("| `{query}` | {first:.0} | {median:.0} |");
        slowest = slowest.max(median);
    }
    if slowest < MAX_MS { Ok(()) } else { Err(format!("a search took {slowest:.0} ms").into()) }
}
