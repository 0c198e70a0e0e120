//! Tiles of real pages, and finding them again.

use axum::routing::{get, post};
use axum::{Json, Router};
use image::RgbImage;
use serde_json::{Value, json};

use crate::support::{Home, Server, Site, assert_has, assert_lacks};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const YELLOW: [u8; 3] = [255, 255, 0];

/// For each tile, how many pixels of `colour` it has in the column `x`.
fn rows_of(tiles: &[RgbImage], x: u32, colour: [u8; 3]) -> Vec<usize> {
    tiles.iter().map(|tile| (0..tile.height()).filter(|y| tile[(x, *y)].0 == colour).count()).collect()
}

async fn tiles(server: &Server, step: &str) -> (Value, Vec<RgbImage>) {
    let answer = server.step(step).await;
    (answer.json(), answer.images().iter().map(|png| image::load_from_memory(png).unwrap().into_rgb8()).collect())
}

#[tokio::test]
async fn tiles_have_lazy_content_and_each_pinned_bar_once() {
    let page = "<!doctype html><style>body { margin: 0; height: 1000px } div { height: 40px; width: 100% }</style>
        <div style='position: fixed; top: 0; background: red'></div>
        <div style='position: fixed; bottom: 0; background: yellow'></div>
        <div></div><div style='position: sticky; top: 40px; background: blue'></div>
        <div id=late style='position: absolute; top: 780px'></div>
        <script>new IntersectionObserver(async ([seen]) => {
            if (seen.isIntersecting) late.innerHTML = await (await fetch('/late')).text();
        }).observe(late)</script>";
    let app = "<!doctype html><body style='margin: 0; height: 100vh; overflow: hidden; display: flex; flex-direction: column'>
        <div style='height: 40px; background: red; flex: none'></div>
        <main style='overflow: auto'><div style='height: 700px'></div><div style='height: 60px; background: lime'></div></main>";
    let router = Router::new()
        .route("/", get(async move || axum::response::Html(page)))
        .route("/app", get(async move || axum::response::Html(app)))
        .route("/late", get(async || "<img loading=lazy src=/green.svg width=300 height=40>"))
        .route(
            "/green.svg",
            get(async || {
                (
                    [("content-type", "image/svg+xml")],
                    "<svg xmlns='http://www.w3.org/2000/svg'><rect width='300' height='40' fill='lime'/></svg>",
                )
            }),
        );
    let (site, server) = (Site::serve(router).await, Server::start().await);
    server.ok("emulate --width 400 --height 300").await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    server.ok("eval 'scrollTo(0, 50)'").await;

    let (data, cut) = tiles(&server, "pixel --tile-height 400").await;
    assert_eq!([&data["height"], &data["tiles"][2]["y"], &data["tiles"][2]["height"]], [1000, 800, 200]);
    assert_eq!(rows_of(&cut, 10, RED), [40, 0, 0]);
    assert_eq!(rows_of(&cut, 10, BLUE), [40, 0, 0]);
    assert_eq!(rows_of(&cut, 10, GREEN), [0, 20, 20]);
    assert_eq!(rows_of(&cut, 10, YELLOW), [0, 0, 40]);
    let restored =
        "[scrollY, document.getAnimations().length, getComputedStyle(document.body.children[3]).position].join()";
    assert_has(&server.call("eval", json!({"js": restored})).await.ok(), "50,0,sticky");

    let (data, cut) = tiles(&server, "pixel --tile-width 256 --tile-height 256 --max-tiles 3").await;
    assert_eq!((cut.len(), &data["tiles"][1]["x"], &data["tiles"][2]["y"]), (3, &json!(256), &json!(256)));
    assert_has(&data["notes"].to_string(), "only the first 3 of 8 tiles");
    assert_has(&server.fails("pixel --tile-width 5").await, "must be from 64 to 4096");

    server.ok(&format!("navigate {}", site.url("/app"))).await;
    let (_, cut) = tiles(&server, "pixel --tile-height 400").await;
    assert_eq!((rows_of(&cut, 10, RED), rows_of(&cut, 10, GREEN)), (vec![40, 0], vec![0, 60]));
}

const HARBOUR: &str =
    "<!doctype html><title>Harbour</title><style>body { margin: 0 } section { height: 300px; overflow: hidden }</style>
    <section><p>Diesel is sold at the <b>fuel</b> dock.<p hidden>Concealed anchor</section>
    <section><table><tr><td>Winter berth<td>480</table></section>
    <section><iframe srcdoc='Lifeboat crew wanted'></iframe></section>";

#[tokio::test]
async fn indexed_tiles_are_found_by_their_text_and_replaced_when_indexed_again() {
    let (site, server) = (Site::page(HARBOUR).await, Server::start().await);
    assert_has(&server.fails("vision_retrieve berth").await, "no page has been indexed yet");
    server.ok("emulate --width 400 --height 300").await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    let indexed = server.json("vision_index --tag Port").await;
    assert_eq!((&indexed["tiles"], &indexed["ranked_by"]), (&json!(3), &json!(["text"])));

    for (query, y, line) in [
        ("fuel", 0, "Diesel is sold at the fuel dock."),
        ("berths", 300, "Winter berth 480"),
        ("crew", 600, "Lifeboat crew wanted"),
    ] {
        let (found, images) = tiles(&server, &format!("vision_retrieve {query} --tag port")).await;
        let best = &found["results"][0];
        assert_eq!((&best["url"], &best["y"], &best["text"]), (&json!(site.url("/")), &json!(y), &json!(line)));
        assert_eq!((images.len(), images[0].height()), (1, 300));
    }
    assert_has(&server.ok("vision_retrieve anchor").await, "no match for");
    assert_has(&server.fails("vision_retrieve fuel --tag other").await, "the tags are port");

    server
        .call("eval", json!({"js": "location.hash = 'top'; document.body.innerHTML = 'Closed for winter'"}))
        .await
        .ok();
    assert_eq!(server.json("vision_index --tag port").await["replaced"], 3);
    let found = server.home.run("vision-retrieve winter").await.json();
    assert_eq!((&found["count"], &found["results"][0]["text"]), (&json!(1), &json!("Closed for winter")));
    assert_eq!(image::image_dimensions(found["results"][0]["path"].as_str().unwrap()).unwrap().1, 300);
}

/// A stand-in for an embeddings service, which knows that petrol is like diesel and quotes a key that it refuses.
/// Its gateway fails the first request.
async fn service() -> Site {
    let is_up = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let embed = async move |headers: axum::http::HeaderMap, Json(body): Json<Value>| {
        if !is_up.swap(true, std::sync::atomic::Ordering::Relaxed) {
            return Err((axum::http::StatusCode::BAD_GATEWAY, [("retry-after", "0")], String::new()));
        }
        if body["model"] == "rationed" {
            return Err((axum::http::StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3600")], "quota".into()));
        }
        let key = headers["authorization"].to_str().unwrap();
        if key != "Bearer right-key-0123" {
            return Err((
                axum::http::StatusCode::UNAUTHORIZED,
                [("www-authenticate", "Bearer")],
                format!("unknown key {key}"),
            ));
        }
        let is_fuel = |text: &Value| ["Diesel", "petrol"].iter().any(|word| text.to_string().contains(word));
        let vector = |text| json!({"embedding": if is_fuel(text) { [1, 0] } else { [0, 1] }});
        Ok(Json(
            json!({"model": body["model"], "data": body["input"].as_array().unwrap().iter().map(vector).collect::<Vec<_>>()}),
        ))
    };
    Site::serve(Router::new().route("/v1/embeddings", post(embed))).await
}

#[tokio::test]
async fn a_service_finds_tiles_by_meaning_and_only_with_the_model_that_indexed_them() {
    let (site, service) = (Site::page(HARBOUR).await, service().await);
    let plain = Home::new();
    let home = plain
        .clone()
        .env("EMBED_URL", service.url("/v1/"))
        .env("EMBED_API_KEY", "right-key-0123")
        .env("EMBED_MODEL", "small");
    let server = home.mcp("").await;
    server.ok("emulate --width 400 --height 300").await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    server.ok("vision_index").await;
    let found = server.json("vision_retrieve petrol --k 1").await;
    assert_eq!((&found["results"][0]["y"], &found["ranked_by"]), (&json!(0), &json!(["text", "service"])));

    let other = home.clone().env("EMBED_MODEL", "large").run("vision-retrieve petrol").await;
    assert_has(&other.stderr, "the current model has not seen");
    assert_eq!(other.json()["count"], 0);
    let refused = home.clone().env("EMBED_API_KEY", "wrong-key-4567").run("vision-retrieve petrol").await.fails(1);
    assert_has(&refused, "the embeddings service answered 401");
    assert_lacks(&refused, "wrong-key-4567");

    let asked = service.requests().len() + 1;
    assert_has(
        &home.env("EMBED_MODEL", "rationed").run("vision-retrieve petrol").await.fails(1),
        "answered 429: quota",
    );
    assert_eq!(plain.run("vision-retrieve diesel").await.json()["count"], 1);
    assert_eq!(service.requests().len(), asked);
    assert_has(
        &plain.env("WEBRAIN_VISION_MODEL", "no such model").run("vision-retrieve diesel").await.fails(1),
        "WEBRAIN_VISION_MODEL",
    );
}
