//! The results as JUnit XML, which CI services read.

use std::fmt::Write;

use super::markup::escape;
use super::run::TestResult;

pub(super) fn write(results: &[TestResult], seconds: f64) -> String {
    let failures = results.iter().filter(|result| result.failure.is_some()).count();
    let totals =
        format!(r#"name="webrain" tests="{}" failures="{failures}" errors="0" time="{seconds:.3}""#, results.len());
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n<testsuite {totals}>\n");
    for result in results {
        let name = escape(&result.name);
        let _ =
            write!(xml, r#"<testcase name="{name}" classname="webrain" file="{name}" time="{:.3}">"#, result.seconds);
        if let Some(details) = result.details() {
            let message = escape(details.lines().next().unwrap_or_default());
            let _ = write!(xml, r#"<failure message="{message}">{}</failure>"#, escape(&details));
        }
        xml += "</testcase>\n";
    }
    xml + "</testsuite>\n</testsuites>\n"
}
