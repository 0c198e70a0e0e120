//! `webrain install`: downloads an engine into the cache, which changes only once the engine is whole.

mod release;
mod unpack;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};
use url::Url;
use webrain_browser::Engine;
use webrain_net::{Client, Options, Request, Response};
use webrain_policy::Source;

use self::release::Release;
use crate::engine_cache::{CURRENT, folder, installed};
use crate::{Call, Context, Error, Result};

const MAX_LIST_BYTES: u64 = 16 << 20;
const MAX_DOWNLOAD_BYTES: u64 = 1 << 30;
const SETUP_TIMEOUT: Duration = Duration::from_secs(30);

/// Installs the newest release of `engine` that the list at `index` offers, or else its makers'. Says what it did.
pub async fn install(engine: Engine, index: Option<Url>, call: &Call) -> Result<String> {
    let settings = call.settings();
    let client = Client::new(Options { policy: call.addresses(), proxy: call.proxy()?, user_agent: None })?;
    let index = index.unwrap_or_else(|| release::index(engine));
    let list =
        async { Ok::<_, Error>(serde_json::from_slice(&get(&client, &index, MAX_LIST_BYTES).await?.bytes().await?)?) };
    let list =
        list.await.during("cannot read the list of releases").or_try("check the network, or give --from a mirror")?;
    let release = Release::pick(engine, &list, &index)?;

    let (folder, version) = (folder(engine, settings), webrain_policy::names::safe_name(&release.version));
    // A nightly release keeps its name, but not its digest.
    let name = format!("{version}-{}", release.sha256.as_deref().and_then(|digest| digest.get(..8)).unwrap_or("0"));
    let previous = installed(engine, settings);
    if let Some(program) = previous.as_ref().filter(|program| program.starts_with(folder.join(&name))) {
        grant_sandbox_access(program).await?;
        return Ok(format!("{engine} {version} is already installed: {}", program.display()));
    }

    let cache = &settings.folders.cache;
    let staging = std::fs::create_dir_all(cache).and_then(|()| tempfile::tempdir_in(cache)).during(cache.display())?;
    let (archive, tree) = (staging.path().join("download"), staging.path().join("tree"));
    let staged = async {
        download(&client, &release, &archive, call).await?;
        call.progress(0, None, "unpacking");
        let (tree, file) = (tree.clone(), release.url.path().to_owned());
        tokio::task::spawn_blocking(move || unpack::unpack(engine, &archive, &file, &tree)).await?
    };
    let program = staged.await.during(format!("{engine} was not installed")).or_try("try again, or check --from")?;

    std::fs::create_dir_all(&folder)?;
    let _ = std::fs::remove_dir_all(folder.join(&name));
    std::fs::rename(&tree, folder.join(&name))?;
    let program = Path::new(&name).join(program);
    webrain_vault::write_private(&folder.join(CURRENT), program.to_string_lossy().as_bytes())?;
    // The release before may still be running. Older ones go.
    for old in std::fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()) {
        if !old.ends_with(&name) && !previous.as_ref().is_some_and(|program| program.starts_with(&old)) {
            let _ = std::fs::remove_dir_all(old);
        }
    }
    grant_sandbox_access(&folder.join(&program)).await?;
    let checked = if release.sha256.is_some() { "its SHA-256 digest matches" } else { "no digest is published" };
    Ok(format!("installed {engine} {version} ({checked}): {}", folder.join(program).display()))
}

/// On Windows, Chrome's sandbox can read only a folder that allows it. The installer that comes with Chrome sets that.
async fn grant_sandbox_access(program: &Path) -> Result<()> {
    let setup = program.with_file_name("setup.exe");
    let Some(folder) = program.parent().filter(|_| cfg!(windows) && setup.is_file()) else { return Ok(()) };
    let mut command = tokio::process::Command::new(&setup);
    command.arg(format!("--configure-browser-in-directory={}", folder.display())).kill_on_drop(true);
    // Its exit code is not read: it is known to report a failure after setting the permissions.
    let ended = tokio::time::timeout(SETUP_TIMEOUT, command.output()).await;
    ended.during(setup.display())?.during(setup.display())?;
    Ok(())
}

async fn get(client: &Client, url: &Url, max_bytes: u64) -> Result<Response> {
    let mut request = Request::get(url.clone(), Source::Caller);
    (request.timeout, request.max_bytes) = (None, max_bytes);
    let response = client.send(request).await?;
    if response.status != 200 {
        return Err(Error::new(format!("{url} answered with status {}", response.status)));
    }
    Ok(response)
}

async fn download(client: &Client, release: &Release, to: &Path, call: &Call) -> Result<()> {
    let mut response = get(client, &release.url, u64::MAX).await?;
    let total = release.bytes.or_else(|| response.header("content-length")?.parse().ok());
    let within_limit = |bytes| match bytes {
        0..=MAX_DOWNLOAD_BYTES => Ok(()),
        _ => Err(Error::new("its download is over 1 GB")),
    };
    within_limit(total.unwrap_or(0))?;
    let (mut file, mut digest, mut received) = (std::fs::File::create(to)?, Sha256::new(), 0);
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk)?;
        digest.update(&chunk);
        received += chunk.len() as u64;
        within_limit(received)?;
        call.progress(received >> 20, total.map(|total| total >> 20), "MB");
    }
    if let Some(bytes) = release.bytes.filter(|bytes| *bytes != received) {
        return Err(Error::new(format!("the download has {received} bytes, and the release says {bytes}")));
    }
    let digest: String = digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    if release.sha256.as_ref().is_some_and(|published| !published.eq_ignore_ascii_case(&digest)) {
        return Err(Error::new("the download does not match its published SHA-256 digest"));
    }
    Ok(())
}
