//! What each tool is timed on. `Inputs::fill` knows the placeholders.

/// One tool's job. It finds the shop's page open, and leaves it so.
pub struct Job {
    /// The step that is timed.
    pub step: &'static str,
    /// The same as a command.
    pub line: &'static str,
    /// What its answer must hold.
    pub shows: &'static str,
    /// Steps before each round, which are not timed and may fail.
    pub before: &'static [&'static str],
    /// Steps after the last round, so that later jobs do not pay for what this one left.
    pub undo: &'static [&'static str],
    /// The same job as a tool of Playwright MCP, with its arguments.
    pub playwright: Option<(&'static str, &'static str)>,
    /// The same job, or its floor, as another program's command.
    pub command: Option<&'static str>,
}

const fn job(step: &'static str, shows: &'static str) -> Job {
    Job { step, line: step, shows, before: &[], undo: &[], playwright: None, command: None }
}

impl Job {
    pub fn tool(&self) -> &'static str {
        self.step.split(' ').next().unwrap_or_default()
    }

    const fn after(self, before: &'static [&'static str]) -> Self {
        Self { before, ..self }
    }

    const fn undone_by(self, undo: &'static [&'static str]) -> Self {
        Self { undo, ..self }
    }

    const fn playwright(self, tool: &'static str, arguments: &'static str) -> Self {
        Self { playwright: Some((tool, arguments)), ..self }
    }

    const fn beside(self, command: &'static str) -> Self {
        Self { command: Some(command), ..self }
    }
}

/// The tools that have no job, and why.
pub const NOT_TIMED: &[(&str, &str)] = &[];

const LAUNCH: &str = "launch shop main --headless";
const CLOSE_LAUNCH: &str = "close_launch shop main";
const OPEN_SESSION: &str = "open_session --session-id other";
const CLOSE_SESSION: &str = "close_session --session-id other";
const SET_COOKIES: &str = "setcookies --cookies '{cookies}'";
const PANDAS: &str = "python -c \"import pandas; pandas.read_html('{site}/')[0].to_csv('peer.csv')\"";

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    job("navigate {site}/?{round}", "Chandlery")
        .playwright("browser_navigate", r#"{"url": "{site}/?{round}"}"#).beside("agent-browser open {site}/?{round}"),
    job("snapshot", "Chandlery").playwright("browser_snapshot", "{}").beside("agent-browser snapshot"),
    job("find 'last line'", "last line").playwright("browser_find", r#"{"text": "last line"}"#),
    job("click Order", "ordered").playwright("browser_click", r##"{"target": "#order"}"##).beside("agent-browser click #order"),
    job("type Name 'Ann Smith {round}'", "Ann Smith")
        .playwright("browser_type", r##"{"target": "#buyer", "text": "Ann Smith {round}"}"##)
        .beside("agent-browser fill #buyer 'Ann Smith {round}'"),
    job("select Country Portugal", "Portugal").after(&["select Country Norway"])
        .playwright("browser_select_option", r##"{"target": "#country", "values": ["Portugal"]}"##)
        .beside("agent-browser select #country Portugal"),
    job("press Tab", "pressed").playwright("browser_press_key", r#"{"key": "Tab"}"#).beside("agent-browser press Tab"),
    job("hover Help", "hovered").after(&["hover Order"])
        .playwright("browser_hover", r##"{"target": "#help"}"##).beside("agent-browser hover #help"),
    job("scroll", "scrolled").after(&["eval 'scrollTo(0, 0)'"]).beside("agent-browser scroll down"),
    job("check Gift", "checked").after(&["eval 'gift.checked = false'"]).beside("agent-browser check #gift"),
    job("drag Crate Hold", "stowed").beside("agent-browser drag #crate #hold"),
    job("wait 'last line'", "last line")
        .playwright("browser_wait_for", r#"{"text": "last line"}"#).beside("agent-browser wait --text 'last line'"),
    job("expect --contains 'The last line'", "as expected"),
    job("dialog accept", "true").after(&["click Ask"]),
    job("upload Plan plan.txt", "got plan.txt").after(&["eval 'plan.value = null'"]).beside("agent-browser upload #plan plan.txt"),
    job("tab new --url {site}/article", "Knots").undone_by(&["tab close"; super::ROUNDS]),
    job("nav reload", "Chandlery").beside("agent-browser reload"),
    job("screenshot --output view.png --overwrite", "view.png")
        .playwright("browser_take_screenshot", "{}").beside("agent-browser screenshot peer.png"),
    job("eval document.links.length", "00")
        .playwright("browser_evaluate", r#"{"function": "() => document.links.length"}"#)
        .beside("agent-browser eval document.links.length"),
    job("history", "navigate"),
    job("dismiss_overlays", "Reject all").after(&["eval cover()"]),
    job("scan --max-scrolls {scale}", "Part"),
    Job { line: "run order.steps", ..job("run 'type Name Bo' 'click Order'", "ordered") },
    job("page_info", "Shop"),
    job("a11y --role button", "Order"),
    job("semantic_tree", "Chandlery"),
    job("get_html", "<select").beside("agent-browser get html body"),
    job("console", "line").after(&["eval 'for (let n = 0; n < 10 * {scale}; n++) console.log(`line`, {n})'"]),
    job("network", "200"),
    job("emulate --width 50{round}", "50").undone_by(&["emulate --width 1280"])
        .playwright("browser_resize", r#"{"width": 50{round}, "height": 720}"#),
    job("mock /api/{round} --status 503", "status 503").undone_by(&["mock --clear"]),

    job("fetch {site}/article", "Knots").beside("curl -s {site}/article"),
    job("fetch_http {site}/article", "Knots").beside("curl -s {site}/article"),
    job("clean", "Chandlery"),
    job("search rope --limit 50", "shop.test").beside("curl -s {site}/search"),
    job("table {site}/ --output parts.csv --overwrite", "parts.csv").beside(PANDAS),
    job("autoschema {site}/cards", "base_selector").beside("curl -s {site}/cards"),
    job("extract_json {site}/cards", "shop.test").beside("curl -s {site}/cards"),
    job("extract_regex {site}/cards --patterns email", "sales0@shop.test").beside("curl -s {site}/cards"),
    job("get_jsonld {site}/cards", "Product").beside("curl -s {site}/cards"),
    job("get_images {site}/cards", "0.png").beside("curl -s {site}/cards"),
    job("media {site}/cards", "0.mp4").beside("curl -s {site}/cards"),
    job("bm25 rudder '{texts}'", "rudder"),

    job("spider {site}/page/0 --max-pages 1000 --output site.jsonl --overwrite", "site.jsonl").beside("curl -s {pages}"),
    job("batch fetch {pages} --output pages.jsonl --overwrite", "pages.jsonl").beside("curl -s {pages}"),
    job("sitemap {site}/", "/page/0").beside("curl -s {site}/sitemap.xml"),
    job("validate_urls {pages}", "200").beside("curl -sI {pages}"),
    job("job list", "[]"),

    job("pdf --output shop.pdf --overwrite", "shop.pdf").beside("agent-browser pdf peer.pdf"),
    job("pdf_extract report.pdf", "rudder").beside("pdftotext report.pdf -"),
    job("pdf_render report.pdf --dpi 50 --dir pages", ".png").beside("pdftoppm -png -r 50 report.pdf peer"),
    job("pdf_images report.pdf --dir images", ".png").beside("pdfimages -png report.pdf peer"),
    job("download {site}/large.txt --dir got{round}", "large.txt").beside("curl -sO {site}/large.txt"),
    job("pixel --max-tiles {scale}", "tiles"),
    job("vision_index --tag shop --max-tiles {scale}", "shop"),
    job("vision_retrieve rudder", "rudder").after(&["vision_index --tag shop --max-tiles {scale}"]),

    job("login shop main", "true").after(&[CLOSE_LAUNCH, LAUNCH]).undone_by(&[CLOSE_LAUNCH]),
    job("profiles", "ann"),
    job(LAUNCH, "shop:main").after(&[CLOSE_LAUNCH]).undone_by(&[CLOSE_LAUNCH]),
    job(CLOSE_LAUNCH, "shop:main").after(&[LAUNCH]),
    job("solve_challenge {site}/", "challenge_cleared"),
    job("watch", "http://127.0.0.1:"),
    job(SET_COOKIES, "cookies"),
    job("cookies", "c0").after(&[SET_COOKIES]),
    job("save_state shop main", "cookies").after(&[SET_COOKIES]),
    job("restore_state shop main", "cookies").after(&[SET_COOKIES, "save_state shop main"]),
    job(OPEN_SESSION, "other").after(&[CLOSE_SESSION]).undone_by(&[CLOSE_SESSION]),
    job(CLOSE_SESSION, "other").after(&[OPEN_SESSION]),
    job("list_sessions", "default"),
    job("guide", "fetch"),
];

/// Those of `tools` that have neither a job nor a reason for having none.
pub fn missing<'a>(tools: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let known: Vec<_> = JOBS.iter().map(Job::tool).chain(NOT_TIMED.iter().map(|(tool, _)| *tool)).collect();
    tools.filter(|tool| !known.contains(tool)).collect()
}

#[test]
fn every_tool_has_a_job_or_a_reason() {
    let reference = std::fs::read_to_string(crate::shell::root().join("docs/tools.md")).unwrap();
    let tools: Vec<_> = reference.lines().filter_map(|line| line.strip_prefix("### `")?.split('`').next()).collect();
    assert!(tools.contains(&"navigate"));
    assert_eq!(missing(tools.into_iter()), [] as [&str; 0]);
}
