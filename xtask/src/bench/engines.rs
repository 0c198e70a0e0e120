//! The engines' speed and memory on pages that React builds from fetched data. Linux only: it reads /proc.

use serde_json::json;
use webrain_testkit::{Site, packages};

use super::sessions::{at_home, median, timed};
use crate::Result;
use crate::mcp::Client;
use crate::shell::webrain;

const RUNS: usize = 5;
const PAGES: usize = 20;
const APP: &str = "<title>Parts</title><div id=app></div><script src=/react.js></script><script src=/react-dom.js></script>
<script>fetch('/parts.json').then((response) => response.json()).then((parts) => {
  const h = React.createElement, row = (part) => h('li', { key: part }, h('a', { href: '/' + part }, part));
  ReactDOM.createRoot(app).render([h('h1', { key: 0 }, `${parts.length} parts ${location.search}`), h('ul', { key: 1 }, parts.map(row))]);
})</script>";

pub fn run(_: &[String]) -> Result {
    let (program, runtime) = (webrain()?, tokio::runtime::Runtime::new()?);
    let script = |name: &str| std::fs::read_to_string(packages::npm(&format!("{name}/umd/{name}.production.min.js")));
    let parts = json!((0..100).map(|number| format!("Part {number}")).collect::<Vec<_>>()).to_string();
    let pages = [
        ("/", APP.into()),
        ("/react.js", script("react")?),
        ("/react-dom.js", script("react-dom")?),
        ("/parts.json", parts),
    ];
    let site = runtime.block_on(Site::pages(pages));

    println!("| Engine | First page | Each further page | Memory |\n|---|--:|--:|--:|");
    for engine in ["chrome", "headless-shell", "lightpanda"] {
        let (mut first, mut further, mut memory) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let home = tempfile::tempdir()?;
            let mut server = at_home(&program, home.path());
            server.env("WEBRAIN_LIGHTPANDA", packages::lightpanda());
            let mut client = Client::start(server.args(["mcp", "--engine", engine]))?;
            for page in 0..=PAGES {
                let took = timed(|| {
                    let view = client.call("navigate", json!({"url": site.url(&format!("/?{page}"))}))?;
                    if view.contains(&format!("100 parts ?{page}")) {
                        Ok(())
                    } else {
                        Err(format!("{engine} shows: {view}").into())
                    }
                })?;
                if page == 0 { first.push(took) } else { further.push(took) }
            }
            memory.push(megabytes_below(client.pid()));
        }
        println!("| {engine} | {:.0} ms | {:.0} ms | {:.0} MB |", median(first), median(further), median(memory));
    }
    Ok(())
}

/// The proportional set size of the processes below `pid`, in which shared pages count once.
fn megabytes_below(pid: u32) -> f64 {
    let read = |path: std::path::PathBuf| std::fs::read_to_string(path).unwrap_or_default();
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String = threads.map(|thread| read(thread.path().join("children"))).collect();
    let own = |child: u32| {
        let rollup = read(format!("/proc/{child}/smaps_rollup").into());
        let kilobytes =
            rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.trim_end_matches("kB").trim().parse().ok());
        kilobytes.unwrap_or(0.0) / 1024.0
    };
    children.split_whitespace().flat_map(str::parse).map(|child| own(child) + megabytes_below(child)).sum()
}
