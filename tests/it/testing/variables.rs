//! Variables in step files, filled by `--var` and `--each`.

use crate::support::{Home, Site, assert_has};

#[tokio::test]
async fn a_value_stays_one_argument_whatever_it_holds() {
    let site =
        Site::page(r#"<form><textarea name=a aria-label=Note></textarea><button>Say "it" \</button></form>"#).await;
    let home = Home::new().env("WEBRAIN_ENGINE", "headless-shell");
    home.write("a.steps", "# webrain steps 2\nnavigate ${site}\ntype Note \"${note}$${\"\nclick 'button \"${label}\"'");
    let rows = "Notes\r\n\r\nNOTE;Label\r\n--submit;\"Say \"\"it\"\" \\\"\r\n;\r\n\"'a' ${site}\r\nclick\";Say\r\n";
    home.write("a.csv", format!("\u{feff}{rows}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_has(&home.run(&format!("run a.steps --each a.csv --var site={}", site.url("/"))).await.ok(), "[row 2, 3]");
    assert_eq!(site.hits("/?a=--submit%24%7B"), 1);
    assert_eq!(site.hits("/?a=%27a%27+%24%7Bsite%7D%0D%0Aclick%24%7B"), 1);
}

#[tokio::test]
async fn a_missing_or_wrong_value_stops_all_before_the_first_step() {
    let home = Home::new();
    home.write("a.steps", "# webrain steps 2\nguide --output a.md\nguide --offset ${at}");
    home.write("a.csv", "at\n1\nfar\n");
    assert_has(&home.run("run a.steps").await.fails(2), "no value for ${at}");
    assert_has(&home.run("run a.steps --each a.csv").await.fails(2), "row 2, step 2");
    assert!(!home.path("a.md").exists());
}

#[tokio::test]
async fn version_1_has_no_variables() {
    let home = Home::new();
    for header in ["", "# webrain steps 1\n"] {
        let steps = format!("{header}guide --output '${{a}}$${{.md' --overwrite");
        home.run_with_input("run - --var a=b", steps).await.ok();
        std::fs::remove_file(home.path("${a}$${.md")).unwrap();
    }
}
