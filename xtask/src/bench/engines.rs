//! The engines' speed and memory on pages that React builds from fetched data. Linux only: it reads /proc.

use serde_json::json;
use webrain_testkit::{Home, Site, packages};

use crate::Result;
use crate::blocking::{Server, block_on};
use crate::measure::{children, median, proportional_kb, time_ms};
use crate::shell::webrain;

const RUNS: usize = 5;
const PAGES: usize = 20;
const APP: &str = "<title>Parts</title><div id=app></div><script src=/react.js></script><script src=/react-dom.js></script>
<script>fetch('/parts.json').then((response) => response.json()).then((parts) => {
  const h = React.createElement, row = (part) => h('li', { key: part }, h('a', { href: '/' + part }, part));
  ReactDOM.createRoot(app).render([h('h1', { key: 0 }, `${parts.length} parts ${location.search}`), h('ul', { key: 1 }, parts.map(row))]);
})</script>";

pub fn run(_: &[String]) -> Result {
    let program = webrain()?;
    let script = |name: &str| std::fs::read_to_string(packages::npm(&format!("{name}/umd/{name}.production.min.js")));
    let parts = json!((0..100).map(|number| format!("Part {number}")).collect::<Vec<_>>()).to_string();
    let pages = [
        ("/", APP.into()),
        ("/react.js", script("react")?),
        ("/react-dom.js", script("react-dom")?),
        ("/parts.json", parts),
    ];
    let site = block_on(Site::pages(pages));

    println!("| Engine | First page | Each further page | Memory |\n|---|--:|--:|--:|");
    for engine in ["chrome", "headless-shell", "lightpanda"] {
        let (mut first, mut further, mut memory) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let home = Home::with_binary(&program).env("WEBRAIN_LIGHTPANDA", packages::lightpanda());
            let server = Server::start(&home, &format!("--engine {engine}"));
            for page in 0..=PAGES {
                let took = time_ms(|| {
                    let view = server.call("navigate", json!({"url": site.url(&format!("/?{page}"))}))?;
                    if view.contains(&format!("100 parts ?{page}")) {
                        Ok(())
                    } else {
                        Err(format!("{engine} shows: {view}").into())
                    }
                })?;
                if page == 0 { first.push(took) } else { further.push(took) }
            }
            memory.push(kb_below(server.0.pid()) as f64 / 1024.0);
        }
        println!("| {engine} | {:.0} ms | {:.0} ms | {:.0} MB |", median(first), median(further), median(memory));
    }
    Ok(())
}

/// The memory of the processes below `pid`.
fn kb_below(pid: u32) -> u64 {
    children(pid).into_iter().map(|child| proportional_kb(child).unwrap_or(0) + kb_below(child)).sum()
}
