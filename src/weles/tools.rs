//! The Weles tools that are served, and those that are refused.

use serde_json::json;

use crate::arguments::Arguments;

/// One tool.
pub struct Tool {
    pub name: &'static str,
    /// The tool of ours whose work it does, so that `--disable` removes both.
    pub own_name: Option<&'static str>,
    pub about: &'static str,
    /// Each as `name:type`, with `!` after a required one. A page's tool also takes `pageId`.
    arguments: &'static str,
}

const fn tool(name: &'static str, own_name: &'static str, about: &'static str, arguments: &'static str) -> Tool {
    Tool { name, own_name: if own_name.is_empty() { None } else { Some(own_name) }, about, arguments }
}

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    tool("weles_browser_start", "", "Start a browser", "headless:boolean browser:string os:string locale:string proxy:string"),
    tool("weles_browser_close", "", "Close a browser and its pages", "browserId:string!"),
    tool("weles_browser_storage", "setcookies", "Apply a storage-state file", "browserId:string! path:string!"),
    tool("weles_page_new", "", "Open a page", "browserId:string!"),
    tool("weles_page_goto", "navigate", "Load an address", "url:string! waitUntil:string timeout:number"),
    tool("weles_page_reload", "nav", "Load the page again", "waitUntil:string awaitResponse:string timeout:number"),
    tool("weles_page_text", "snapshot", "The text of the page or of an element", "selector:string timeout:number"),
    tool("weles_page_query", "snapshot", "The state of an element", "selector:string! attributes:array"),
    tool("weles_page_wait", "wait", "Wait for an element's state", "selector:string! state:string timeout:number"),
    tool("weles_page_wait_for", "eval", "Wait until an expression is truthy", "expression:string! timeout:number"),
    tool("weles_page_click", "click", "Click an element", "selector:string! timeout:number"),
    tool("weles_page_fill", "type", "Set a field", "selector:string! value:string! timeout:number"),
    tool("weles_page_press", "press", "Press a key in an element", "selector:string! key:string! timeout:number"),
    tool("weles_page_check", "check", "Set a checkbox or radio button", "selector:string! checked:boolean timeout:number"),
    tool("weles_page_upload", "upload", "Give files to a file input", "selector:string! files:array! timeout:number"),
    tool("weles_page_screenshot", "screenshot", "Take a screenshot", "path:string fullPage:boolean type:string quality:number"),
    tool("weles_page_evaluate", "eval", "The awaited value of a JavaScript expression", "expression:string!"),
    tool("weles_page_viewport", "emulate", "Set the size of the window", "width:number! height:number!"),
    tool("weles_page_route", "mock", "Answer the requests that a glob matches", "pattern:string! status:number! contentType:string! body:string"),
    tool("weles_page_unroute", "mock", "Remove a route", "pattern:string!"),
    tool("weles_page_request", "fetch_http", "Send a request with the browser's cookies", "url:string! method:string headers:object body:string"),
    tool("weles_page_events", "network", "The page's console errors, failed requests and responses", "clear:boolean"),
];

/// The tools of Weles for which webrain has nothing, and what each does.
pub const REFUSED: [(&str, &str); 3] = [
    ("weles_browser_headers", "add headers to every request"),
    ("weles_page_init_script", "run a caller's script in every document"),
    ("weles_page_fill_secret", "read a Skarbiec vault"),
];

impl Tool {
    pub fn named(name: &str) -> Option<&'static Self> {
        TOOLS.iter().find(|tool| tool.name == name)
    }

    /// The JSON schema of its arguments.
    pub fn schema(&self) -> Arguments {
        let is_for_page = self.name.starts_with("weles_page_") && !self.arguments.contains("browserId");
        let page_id = is_for_page.then_some("pageId:string!");
        let mut properties = Arguments::new();
        let mut required = Vec::new();
        for (name, kind) in page_id.into_iter().chain(self.arguments.split(' ')).filter_map(|it| it.split_once(':')) {
            if kind.ends_with('!') {
                required.push(name);
            }
            let schema = match kind.trim_end_matches('!') {
                "array" => json!({"type": "array", "items": {"type": "string"}}),
                kind => json!({"type": kind}),
            };
            properties.insert(name.into(), schema);
        }
        let members = [("type", json!("object")), ("properties", json!(properties)), ("required", json!(required))];
        members.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }
}
