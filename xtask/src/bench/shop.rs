//! A checkout is recorded on a Vite, React and TypeScript shop, and run by `webrain test` and by Playwright Test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use webrain_testkit::Home;

use crate::app_server::AppServer;
use crate::blocking::{Server, block_on};
use crate::{Result, shell};

const PACKAGES: [&str; 5] =
    ["vite@8.4.6", "react@19.3.1", "react-dom@19.3.1", "@vitejs/plugin-react@6.4.0", "@playwright/test@1.66.1"];
const PARTS: [&str; 3] = ["repeat", "faults", "speed"];
const RUNS: usize = 20;
const MIN_CAUGHT: usize = 9;
const MAX_TIME_RATIO: f64 = 0.5;
/// Playwright is timed with each of these, and its best time counts.
const PLAYWRIGHT_WORKERS: [&str; 2] = ["--workers=50%", "--workers=100%"];

const CHECKOUT: [&str; 14] = [
    "click 'button \"Add to cart\" in \"Mooring rope\"'",
    "click 'button \"Add to cart\" in \"Mooring rope\"'",
    "click 'button \"Add to cart\" in \"Pine tar\"'",
    "click 'button \"Add to cart\" in \"Anchor lamp\"'",
    "click 'button \"Cart (4)\"'",
    "click 'button \"Remove\" in \"Pine tar\"'",
    "type Coupon SAIL10",
    "click Apply",
    "click 'Check out'",
    "type 'Full name' 'Zoë Yamada'",
    "type Street 'Quay 4'",
    "select Country Portugal",
    "check Express",
    "click 'Place order'",
];

/// A file of the shop, a text in it, and what takes the place of that.
type Edit = (&'static str, &'static str, &'static str);

const FAULTS: [(&str, Edit); 10] = [
    ("a wrong total", ("src/model.ts", "sum + line.cents * line.quantity", "sum + line.cents")),
    ("a dead button", ("src/main.tsx", "onClick={applyCoupon}", "")),
    ("a 500", ("vite.config.ts", "const order =", "response.statusCode = 500;\nconst order =")),
    ("a lost row", ("src/main.tsx", "<Lines lines={order.lines} />", "<Lines lines={order.lines.slice(1)} />")),
    ("the wrong row removed", ("src/model.ts", "lines.filter((line) => line.id !== id)", "lines.slice(0, -1)")),
    ("a wrong discount", ("src/main.tsx", "'SAIL10' ? 10 : 0", "'SAIL10' ? 1 : 0")),
    ("a field that is not saved", ("vite.config.ts", "...order,", "...order, country: 'Norway',")),
    ("a wrong message", ("src/main.tsx", "`Added ${product.name}`", "`Added ${product.id}`")),
    ("a wrong address", ("src/main.tsx", "history.pushState(null, '', to)", "history.pushState(null, '', '/')")),
    ("a cart that is not emptied", ("src/main.tsx", "setLines([]);", "")),
];

/// Other styles and layout, other class names, and more wrappers.
const RESTYLE: [Edit; 4] = [
    ("src/main.tsx", "./style.css", "./restyled.css"),
    ("src/main.tsx", "className=\"", "className=\"x-"),
    ("src/main.tsx", "<td>{line.name}</td>", "<td><div><b>{line.name}</b></div></td>"),
    ("src/main.tsx", "<h2>{product.name}</h2>", "<div><h3>{product.name}</h3></div>"),
];

/// `words` are any of [`PARTS`], and `--browser PROGRAM` for the one that both runners use.
pub fn run(words: &[String]) -> Result {
    let (parts, browser) = match words {
        [parts @ .., flag, program] if flag == "--browser" => (parts, program.as_str()),
        parts => (parts, "chromium-headless-shell"),
    };
    if let Some(unknown) = parts.iter().find(|part| !PARTS.contains(&part.as_str())) {
        return Err(format!("there is no part {unknown}; the parts are {PARTS:?}").into());
    }
    let is_wanted = |name: &str| parts.is_empty() || parts.iter().any(|part| part == name);
    let browser = PathBuf::from(shell::output(Command::new("which").arg(browser))?.trim());
    let home = Home::with_binary(shell::webrain()?).env("WEBRAIN_CHROME", &browser).env("SHOP_BROWSER", &browser);
    let bench = Bench { modules: shell::npm("shop", &PACKAGES)?, home };
    let recording = bench.record()?;
    let mut misses = Vec::new();

    if is_wanted("repeat") || is_wanted("speed") {
        let shop = bench.start(&[])?;
        shop.add_tests(&recording, RUNS)?;
        if is_wanted("repeat") {
            let passed =
                [shop.webrain(&["--workers=1"])?, shop.playwright(&["--workers=1"])?].map(|run| run.has_passed);
            println!("{RUNS} runs in a row all pass: webrain test {}, Playwright {}", passed[0], passed[1]);
            misses.extend(passed.contains(&false).then_some("a run failed"));
        }
        if is_wanted("speed") && !speed(&shop)? {
            misses.push("webrain test is too slow");
        }
    }
    if is_wanted("faults") {
        let mut caught = [0, 0];
        for (name, edit) in FAULTS {
            let has_failed = bench.try_variant(&recording, &[edit])?.map(|has_passed| !has_passed);
            println!("  {name}: caught by webrain test {}, by Playwright {}", has_failed[0], has_failed[1]);
            caught = [0, 1].map(|runner| caught[runner] + usize::from(has_failed[runner]));
        }
        println!("of {} faults: webrain test caught {}, Playwright {}", FAULTS.len(), caught[0], caught[1]);
        misses.extend(caught.iter().any(|&count| count < MIN_CAUGHT).then_some("too few faults were caught"));
        let passed = bench.try_variant(&recording, &RESTYLE)?;
        println!("passes after a restyle: webrain test {}, Playwright {}", passed[0], passed[1]);
        misses.extend(passed.contains(&false).then_some("the restyle broke a test"));
    }
    if misses.is_empty() { Ok(()) } else { Err(misses.join("; ").into()) }
}

/// Says whether `webrain test` is quick enough.
fn speed(shop: &Shop<'_>) -> Result<bool> {
    let own = shop.webrain(&[])?.seconds_if_passed()?;
    let mut best = f64::INFINITY;
    for workers in PLAYWRIGHT_WORKERS {
        let seconds = shop.playwright(&[workers])?.seconds_if_passed()?;
        println!("  Playwright Test with {workers}: {seconds:.1} s");
        best = best.min(seconds);
    }
    println!("{RUNS} tests: webrain test {own:.1} s, Playwright Test {best:.1} s, ratio {:.2}", own / best);
    Ok(own / best <= MAX_TIME_RATIO)
}

struct Bench {
    modules: PathBuf,
    home: Home,
}

/// What `history` wrote, and the address at which the shop then was.
struct Recording {
    steps: String,
    spec: String,
    origin: String,
}

struct Shop<'a> {
    bench: &'a Bench,
    server: AppServer,
    folder: tempfile::TempDir,
}

struct TestRun {
    has_passed: bool,
    seconds: f64,
    output: String,
}

impl TestRun {
    fn seconds_if_passed(self) -> Result<f64> {
        if self.has_passed { Ok(self.seconds) } else { Err(self.output.into()) }
    }
}

impl Bench {
    /// Serves a copy of the shop with these edits. It lies beside the packages, where Node finds them.
    fn start(&self, edits: &[Edit]) -> Result<Shop<'_>> {
        let folder = tempfile::Builder::new().prefix("shop").tempdir_in(self.modules.with_file_name(""))?;
        shell::run(Command::new("cp").arg("-R").arg(shell::root().join("xtask/shop/.")).arg(folder.path()))?;
        for (file, old, new) in edits {
            let source = std::fs::read_to_string(folder.path().join(file))?;
            if !source.contains(old) {
                return Err(format!("{file} does not have {old}").into());
            }
            std::fs::write(folder.path().join(file), source.replace(old, new))?;
        }
        let server = AppServer::start(folder.path(), |port| {
            let mut vite = Command::new("node");
            vite.arg(self.modules.join("vite/bin/vite.js")).arg(format!("--port={port}"));
            vite
        })?;
        // Vite compiles each file when it is first asked for, which neither runner is to pay for.
        block_on(self.home.run(&format!("fetch {} --render always", server.url("/"))));
        Ok(Shop { bench: self, server, folder })
    }

    fn record(&self) -> Result<Recording> {
        let shop = self.start(&[])?;
        let client = Server::start(&self.home, "");
        client.call("navigate", json!({"url": shop.server.url("/")}))?;
        for step in CHECKOUT {
            block_on(client.0.step(step)).to_result()?;
        }
        let write = |name: &str| client.call("history", json!({"output": name})).map(|_| self.home.read(name));
        let recording = Recording { steps: write("a.steps")?, spec: write("a.spec.ts")?, origin: shop.server.url("") };
        let checks = recording.steps.lines().filter(|line| line.starts_with("expect")).count();
        println!("recorded {} actions, and {checks} assertions that nobody wrote", CHECKOUT.len() + 1);
        if std::env::var_os("TRACE").is_some() {
            println!("{}\n{}", recording.steps, recording.spec);
        }
        Ok(recording)
    }

    /// Whether the test passes on an edited shop, under `webrain test` and under Playwright.
    fn try_variant(&self, recording: &Recording, edits: &[Edit]) -> Result<[bool; 2]> {
        let shop = self.start(edits)?;
        shop.add_tests(recording, 1)?;
        Ok([shop.webrain(&[])?.has_passed, shop.playwright(&[])?.has_passed])
    }
}

impl Shop<'_> {
    fn add_tests(&self, recording: &Recording, copies: usize) -> Result {
        let folder = self.folder.path().join("tests");
        std::fs::create_dir(&folder)?;
        for number in 1..=copies {
            for (text, ending) in [(&recording.steps, "steps"), (&recording.spec, "spec.ts")] {
                let text = text.replace(&recording.origin, &self.server.url(""));
                std::fs::write(folder.join(format!("checkout{number}.{ending}")), text)?;
            }
        }
        Ok(())
    }

    fn webrain(&self, flags: &[&str]) -> Result<TestRun> {
        self.run_tests(self.bench.home.binary(), &[&["test", "tests"], flags].concat())
    }

    fn playwright(&self, flags: &[&str]) -> Result<TestRun> {
        let program = self.bench.modules.join("@playwright/test/cli.js");
        self.run_tests(Path::new("node"), &[&[&*program.to_string_lossy(), "test"], flags].concat())
    }

    /// With `TRACE` set, what the runner says is printed.
    fn run_tests(&self, program: &Path, arguments: &[&str]) -> Result<TestRun> {
        let mut command = self.bench.home.program(program);
        let started = Instant::now();
        let ended = command.args(arguments).current_dir(self.folder.path()).as_std_mut().output()?;
        let seconds = started.elapsed().as_secs_f64();
        let output = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
        if std::env::var_os("TRACE").is_some() {
            println!("{output}");
        }
        Ok(TestRun { has_passed: ended.status.success(), seconds, output })
    }
}
