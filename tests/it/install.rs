//! `webrain install`, from a mirror on loopback.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use crate::support::{Home, Output, Site, assert_has};

const SCRIPT: &str = "#!/bin/sh\necho the cached engine ran >&2\nexit 3\n";

async fn install(home: &Home, engine: &str, list: Value, file: Vec<u8>) -> Output {
    let mirror = Router::new().route("/list", get(list.to_string())).route("/files/{name}", get(file));
    let mirror = Site::serve(mirror).await;
    home.run(&format!("install --engine {engine} --from {}", mirror.url("/list"))).await
}

fn chrome_list(version: &str) -> Value {
    let files =
        json!([{"platform": "win64", "url": "/no"}, {"platform": "linux64", "url": "/files/chrome-linux64.zip"}]);
    json!({"channels": {"Stable": {"version": version, "downloads": {"chrome": files}}}})
}

fn github_list(name: &str, file: &[u8]) -> Value {
    let digest: String = Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect();
    let asset =
        json!({"name": name, "browser_download_url": format!("/files/{name}"), "digest": format!("sha256:{digest}")});
    json!({"tag_name": "v1", "assets": [asset]})
}

fn zip(extra: &str, link_to: &str) -> Vec<u8> {
    let (mut zip, options) = (zip::ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for name in ["chrome-linux64/chrome", extra] {
        zip.start_file(name, options).unwrap();
        zip.write_all(SCRIPT.as_bytes()).unwrap();
    }
    zip.add_symlink("chrome-linux64/link", link_to, options).unwrap();
    zip.finish().unwrap().into_inner()
}

fn tar(extra: &str) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for name in ["obscura", extra] {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(SCRIPT.len() as u64);
        header.set_mode(0o755);
        header.set_cksum();
        tar.append(&header, SCRIPT.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn tree(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries.flat_map(|path| tree(&path).into_iter().chain([path])).collect();
    paths.sort();
    paths
}

#[tokio::test]
async fn an_installed_engine_is_the_one_that_starts() {
    let home = Home::new().env("WEBRAIN_CHROME", "").env("WEBRAIN_LIGHTPANDA", "");
    let archive = zip("chrome-linux64/data", "data");
    assert_has(&install(&home, "chrome", chrome_list("1.2"), archive.clone()).await.ok(), "installed chrome 1.2");
    assert_has(&install(&home, "chrome", chrome_list("1.2"), archive).await.ok(), "already installed");
    let list = github_list("lightpanda-x86_64-linux", SCRIPT.as_bytes());
    assert_has(&install(&home, "lightpanda", list, SCRIPT.into()).await.ok(), "digest matches");
    let archive = tar("obscura-worker");
    install(&home, "obscura", github_list("obscura-x86_64-linux.tar.gz", &archive), archive).await.ok();
    for engine in ["chrome", "lightpanda", "obscura"] {
        let server = home.mcp(&format!("--engine {engine}")).await;
        assert_has(&server.fails("navigate about:blank").await, "the cached engine ran");
    }
}

#[tokio::test]
async fn a_damaged_or_escaping_download_leaves_the_cache_as_it_was() {
    let home = Home::new();
    let good = zip("chrome-linux64/data", "data");
    install(&home, "chrome", chrome_list("1"), good.clone()).await.ok();
    let before = tree(&home.state());

    for archive in [good[..good.len() - 30].to_vec(), zip("../../marker", "chrome"), zip("data", "../../..")] {
        assert_has(&install(&home, "chrome", chrome_list("2"), archive).await.fails(1), "its archive is refused");
    }
    let whole = tar("obscura-worker");
    for archive in [whole[..whole.len() - 4].to_vec(), tar("../../marker")] {
        let list = github_list("obscura-x86_64-linux.tar.gz", &archive);
        assert_has(&install(&home, "obscura", list, archive).await.fails(1), "its archive is refused");
    }
    let list = github_list("lightpanda-x86_64-linux", b"what was published");
    assert_has(&install(&home, "lightpanda", list, SCRIPT.into()).await.fails(1), "SHA-256");
    assert_has(
        &install(&home, "lightpanda", github_list("other", b""), vec![]).await.fails(1),
        "no download for this machine",
    );
    assert_eq!(tree(&home.state()), before);
}
