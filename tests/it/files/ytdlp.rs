//! Videos, through the real yt-dlp and ffmpeg.

use axum::Router;
use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use serde_json::json;
use webrain_testkit::packages;

use super::names_in;
use crate::support::{Home, Site, assert_has};

pub fn home_with_ytdlp() -> Home {
    let (ytdlp, path) = (packages::python("yt-dlp"), std::env::var_os("PATH").unwrap());
    let folders = ytdlp.parent().map(Into::into).into_iter().chain(std::env::split_paths(&path));
    Home::new().env("PATH", std::env::join_paths(folders).unwrap())
}

/// `/watch` shows `/clip.mp4`, and `/embed` shows the same from this server's other name.
async fn video_site(video: Vec<u8>) -> Site {
    Site::serve_with(|port| {
        let page =
            |source: String| get(async move || Html(format!("<title>../A clip</title><video src='{source}'></video>")));
        Router::new()
            .route("/watch", page("/clip.mp4".into()))
            .route("/embed", page(format!("http://localhost:{port}/clip.mp4")))
            .route("/clip.mp4", get(async move || ([("content-type", "video/mp4")], video)))
    })
    .await
}

#[tokio::test]
async fn ytdlp_saves_the_video_or_the_sound_of_a_page() {
    let home = home_with_ytdlp();
    home.write("config/yt-dlp/plugins/own/yt_dlp_plugins/extractor/stop.py", "raise SystemExit('a plugin ran')");
    let server = home.clone().env("XDG_CONFIG_HOME", home.path("config")).mcp("").await;
    let mut ffmpeg = server.home.program("ffmpeg");
    ffmpeg.args("-f lavfi -i color=red:s=32x32:d=0.2 -f lavfi -i sine=d=0.2 -c:v mpeg4 clip.mp4".split(' '));
    assert!(ffmpeg.output().await.expect("ffmpeg is installed").status.success());
    let video = std::fs::read(server.home.path("clip.mp4")).unwrap();
    let site = video_site(video.clone()).await;
    server.home.write("config/yt-dlp/config", "--write-info-json --skip-download");

    let step = format!("download {} --engine ytdlp --dir got", site.url("/watch"));
    let sound = format!("{step} --audio-only --format wav");
    let (saved, sound) = tokio::join!(server.json(&step), server.json(&sound));
    let read = |saved: &serde_json::Value| std::fs::read(saved["files"][0]["path"].as_str().unwrap()).unwrap();
    assert!(read(&saved) == video);
    assert!(read(&sound).starts_with(b"RIFF"));
    assert_eq!(names_in(&server.home.path("got")).len(), 2);
}

#[tokio::test]
async fn a_playlist_keeps_the_videos_before_a_failure_and_a_live_stream_is_refused() {
    let feed = |port| {
        let item =
            |path| format!("<item><title>Talk</title><link>http://127.0.0.1:{port}/{path}/clip.mp4</link></item>");
        format!("<rss><channel>{}</channel></rss>", ["one", "two", "gone/for/good"].map(item).concat())
    };
    let live = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n/part.ts\n";
    let site = Site::serve_with(|port| {
        let feed = ([("content-type", "application/rss+xml")], feed(port));
        Router::new()
            .route("/feed", get(async move || feed))
            .route("/{name}/clip.mp4", get(async |Path(name): Path<String>| ([("content-type", "video/mp4")], name)))
            .route("/live.m3u8", get(async move || ([("content-type", "application/x-mpegurl")], live)))
    })
    .await;
    let server = home_with_ytdlp().mcp("").await;
    let [list, stream] =
        ["/feed", "/live.m3u8"].map(|path| format!("download {} --engine ytdlp --dir got", site.url(path)));
    let (list, stream) = tokio::join!(server.fails(&list), server.fails(&stream));
    assert_has(&list, r#""count":3,"failed":1"#);
    assert_has(&list, "404");
    assert_has(&stream, "a live stream has no end");
    let mut saved: Vec<_> =
        names_in(&server.home.path("got")).iter().map(|name| server.home.read(&format!("got/{name}"))).collect();
    saved.sort();
    assert_eq!(saved, ["one", "two"]);
}

#[tokio::test]
async fn ytdlp_takes_no_flags_and_obeys_the_address_policy() {
    let site = video_site(b"video".to_vec()).await;
    let server = home_with_ytdlp().mcp("--allow-domains 127.0.0.1").await;
    let download = async |url: String, format: &str| {
        server.call("download", json!({"urls": [url], "engine": "ytdlp", "format": format, "dir": "got"})).await.fails()
    };
    let (embedded, flagged) = tokio::join!(download(site.url("/embed"), ""), download(site.url("/watch"), "--version"));
    assert_has(&embedded, "localhost");
    assert_has(&flagged, "yt-dlp failed");
    assert_has(&download(site.other_url("/watch"), "").await, "localhost");
    assert_has(&download("file:///clip.mp4".into(), "").await, "file");
    assert!(site.requests().iter().all(|seen| seen.header("host").unwrap().starts_with("127.0.0.1")));
    assert_eq!((site.hits("/embed"), site.hits("/clip.mp4")), (1, 0));
    assert_eq!(names_in(&server.home.path("got")), [""; 0]);
}

#[tokio::test]
async fn without_ytdlp_or_ffmpeg_the_error_says_how_to_get_it() {
    let home = Home::new();
    let home = home.clone().env("PATH", home.path("nothing"));
    assert_has(&home.run("download http://127.0.0.1/watch --engine ytdlp").await.fails(1), "pipx install yt-dlp");
    let home = home.env("PATH", packages::python("yt-dlp").parent().unwrap());
    assert_has(&home.run("download http://127.0.0.1/watch --engine ytdlp --audio-only").await.fails(1), "needs ffmpeg");
}
