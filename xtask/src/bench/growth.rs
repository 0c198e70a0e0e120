//! Whether a call that concerns one line costs the same on a page of any size.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use webrain_testkit::{Home, Site, ref_after};

use crate::Result;
use crate::blocking::{Server, block_on};
use crate::measure::{median, time_ms};
use crate::shell::webrain;

const SIZES: [usize; 2] = [1000, 40_000];
const ELEMENTS_A_ROW: usize = 8;
const ROUNDS: usize = 15;
const MAX_RATIO: f64 = 3.0;

/// Each step, and what its answer must hold. `#` stands for the round, and `REF` for the button's ref.
const STEPS: [(&str, &str); 6] = [
    ("click REF", "Pressed #"),
    ("click 'button \"Press\"'", "Pressed #"),
    ("click 'button \"Edit\" in \"Item #\"'", "Edited"),
    ("type Note 'text for round #'", "text for round #"),
    ("find 'Item 1#'", "Item 1#"),
    ("wait 'Item 1#'", "Item 1#"),
];

fn page(elements: usize) -> String {
    let row = |n| format!("<tr><td>{n}<td>Item {n}<td>City {}<td><b>{}</b><td><button>Edit</button>", n % 97, n * 2);
    format!(
        "<!doctype html><button onclick=\"o.textContent = 'Pressed ' + ++presses\">Press</button>
         <label>Note <input></label><p id=o style='height:20px;contain:strict'></p><script>presses = 0;
         onclick = ({{ target }}) => target.closest('tr') && (o.textContent = 'Edited ' + ++presses)</script>
         <table>{}</table>",
        (0..elements / ELEMENTS_A_ROW).map(row).collect::<String>()
    )
}

pub fn run(_: &[String]) -> Result {
    let pages =
        SIZES.iter().fold(Router::new(), |router, &size| router.route(&format!("/{size}"), get(Html(page(size)))));
    let site = block_on(Site::serve(pages));
    let home = Home::with_binary(webrain()?);
    let server = Server::start(&home, "");
    let call = |step: &str| -> Result<String> { Ok(block_on(server.0.step(step)).to_result()?) };
    let median_ms = |step: &str, shows: &str, size: usize| -> Result<f64> {
        let button = ref_after(&call(&format!("navigate {}", site.url(&format!("/{size}"))))?, "\"Press\"");
        let mut times = Vec::new();
        for round in 1..=ROUNDS {
            let [step, shows] = [step, shows].map(|text| text.replace("REF", &button).replace('#', &round.to_string()));
            times.push(time_ms(|| match call(&step)? {
                answer if answer.contains(&shows) => Ok(()),
                answer => Err(format!("{step}: no {shows:?} in {answer}").into()),
            })?);
        }
        Ok(median(times))
    };

    println!("| Step | 1,000 elements | 40,000 | Ratio |\n|---|--:|--:|--:|");
    let mut worst: f64 = 0.0;
    for (step, shows) in STEPS {
        let (small, large) = (median_ms(step, shows, SIZES[0])?, median_ms(step, shows, SIZES[1])?);
        println!("| `{step}` | {small:.1} ms | {large:.1} ms | {:.1} |", large / small);
        worst = worst.max(large / small);
    }
    if worst <= MAX_RATIO { Ok(()) } else { Err(format!("a step costs {worst:.1} times as much").into()) }
}
