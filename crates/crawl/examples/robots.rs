//! Scores the robots.txt matcher on a JSON file of cases: `[{robots, agent, url, allowed, google_specific}]`.
#![expect(clippy::print_stdout, reason = "the score is this program's output")]

use serde::Deserialize;
use webrain_crawl::robots::Robots;

#[derive(Deserialize)]
struct Case {
    robots: String,
    agent: String,
    url: String,
    allowed: bool,
    #[serde(default)]
    google_specific: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the file of cases")?;
    let mut cases: Vec<Case> = serde_json::from_slice(&std::fs::read(path)?)?;
    cases.retain(|case| !case.google_specific);
    let verdict = |case: &Case| case.url.parse().ok().map(|url| Robots::parse(&case.robots, &case.agent).allows(&url));
    let wrong: Vec<_> = cases.iter().filter(|case| verdict(case) != Some(case.allowed)).collect();
    for Case { robots, agent, url, allowed, .. } in &wrong {
        println!("expected allowed = {allowed} for {agent} at {url} under {robots:?}");
    }
    println!("{} of {} standard cases", cases.len() - wrong.len(), cases.len());
    Ok(())
}
