//! Runs yt-dlp with arguments that we build. It works in a folder of its own, and only finished files leave that.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::NamedTempFile;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;
use url::Url;
use webrain_policy::{AddressPolicy, Source, names};

use super::gate::Gate;
use super::naming::partial_path;
use super::transfer::{MAX_BYTES, Saved};
use crate::{Call, Context, Error, Result};

const CODECS: [&str; 8] = ["aac", "alac", "flac", "m4a", "mp3", "opus", "vorbis", "wav"];
/// Starts the lines that report progress, to tell them from the names of finished files.
const PROGRESS: &str = "progress ";
/// The most of its complaints that is read.
const MAX_LOG: u64 = 1 << 20;

/// The yt-dlp on the PATH, or how to get one.
pub fn program() -> Result<PathBuf> {
    which::which("yt-dlp").map_err(|_| {
        Error::new("yt-dlp is not on the PATH")
            .next("install it with `pipx install yt-dlp`, and ffmpeg for audio_only and for the best quality")
    })
}

pub struct Ytdlp {
    program: PathBuf,
    /// What to take of each video.
    choice: Vec<String>,
    policy: AddressPolicy,
    proxy: Option<String>,
    /// Only its owner can read it, and it is removed with this.
    cookies: NamedTempFile,
}

impl Ytdlp {
    pub async fn new(call: &Call, audio_only: bool, format: Option<&str>) -> Result<Self> {
        let choice = choice(audio_only, format);
        let program = program()?;
        let cookies = NamedTempFile::new()?;
        fs::write(&cookies, session_cookies(call).await?)?;
        let proxy = call.setup()?.proxy.map(|proxy| proxy.full().to_string());
        Ok(Self { program, choice, policy: call.addresses(), proxy, cookies })
    }

    pub async fn save(
        &self,
        url: &Url,
        folder: &Path,
        progress: &(dyn Fn(u64, Option<u64>) + Sync),
    ) -> Result<Vec<Saved>> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(webrain_policy::Refusal::Scheme(url.scheme().to_owned()).into());
        }
        let zone = self.policy.resolve(url, Source::Caller).await?;
        let gate = Gate::open(self.policy.clone(), Source::Content(zone)).await?;
        // yt-dlp goes on from the parts that an earlier try left here.
        let staging = partial_path(folder, &format!("{url} {:?}", self.choice));
        if staging.is_symlink() {
            fs::remove_file(&staging)?;
        }
        fs::create_dir_all(&staging).during(format!("cannot write in {}", folder.display()))?;

        let mut command = Command::new(&self.program);
        command.args(["--ignore-config", "--no-playlist", "--no-simulate", "--no-mtime", "--abort-on-error"]);
        command.args([
            "--abort-on-unavailable-fragments",
            "--encoding=utf-8",
            "--color=never",
            "--newline",
            "--progress",
        ]);
        command.args(["--output=%(title).150B [%(id).30B].%(ext)s", "--print=after_move:filepath"]);
        command.arg(format!("--progress-template={PROGRESS}%(progress.downloaded_bytes)d %(progress.total_bytes)d"));
        command.arg(format!("--max-filesize={MAX_BYTES}")).arg("--cookies").arg(self.cookies.path());
        match &self.proxy {
            // It may hold a password, and other users can read a command line.
            Some(proxy) => command.envs(["http_proxy", "https_proxy", "all_proxy"].map(|name| (name, proxy))),
            None => command.arg(format!("--proxy={}", gate.url())),
        };
        command.args(&self.choice).arg("--").arg(url.as_str());
        command.current_dir(&staging).env_remove("no_proxy").env_remove("NO_PROXY").kill_on_drop(true);
        let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.during(format!("cannot start {}", self.program.display()))?;

        let (stdout, mut stderr) = child.stdout.take().zip(child.stderr.take()).expect("both were piped");
        let follow = async {
            let (mut lines, mut finished) = (BufReader::new(stdout).lines(), Vec::new());
            while let Some(line) = lines.next_line().await? {
                match line.strip_prefix(PROGRESS).and_then(|counts| counts.split_once(' ')) {
                    Some((done, total)) => progress(done.parse().unwrap_or(0), total.parse().ok()),
                    None => finished.extend(Path::new(&line).file_name().map(|name| staging.join(name))),
                }
            }
            Ok(finished)
        };
        let listen = async {
            let mut log = Vec::new();
            (&mut stderr).take(MAX_LOG).read_to_end(&mut log).await?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.map(|_| log)
        };
        let (finished, log, status) = tokio::try_join!(follow, listen, child.wait())?;

        if !status.success() || finished.is_empty() {
            // Stays if it holds parts to go on from.
            let _ = fs::remove_dir(&staging);
            return Err(gate.refusal().map_or_else(|| complaint(&String::from_utf8_lossy(&log)), Error::from));
        }
        let mut saved = Vec::new();
        for file in finished.iter().filter(|file| file.is_file()) {
            let path = names::keep_as(file, folder, &file.file_name().unwrap_or_default().to_string_lossy())?;
            saved.push(Saved { bytes: path.metadata()?.len(), path, content_type: None, resumed_from: None });
        }
        fs::remove_dir_all(&staging)?;
        Ok(saved)
    }
}

/// Each value is joined to its flag, so that none can be taken for a flag of its own.
fn choice(audio_only: bool, format: Option<&str>) -> Vec<String> {
    let codec = format.map(str::to_lowercase).filter(|format| audio_only && CODECS.contains(&format.as_str()));
    let selector = format.filter(|_| codec.is_none()).map(|format| format!("--format={format}"));
    let audio = audio_only.then(|| "--extract-audio".to_owned());
    [selector, audio, codec.map(|codec| format!("--audio-format={codec}"))].into_iter().flatten().collect()
}

fn complaint(log: &str) -> Error {
    let lines = || log.lines().rev().filter(|line| !line.trim().is_empty());
    let line = lines().find(|line| line.starts_with("ERROR")).or(lines().next()).unwrap_or("it saved nothing");
    Error::new(format!("yt-dlp failed: {}", line.trim_start_matches("ERROR: ")))
        .next("check the address and the format, or upgrade yt-dlp")
}

/// In the format that yt-dlp reads. It sends each only to its own site.
async fn session_cookies(call: &Call) -> Result<String> {
    let cookies = match call.running_session().await? {
        Some(session) => session.context.cookies().await?,
        None => Vec::new(),
    };
    Ok(crate::tools::account::as_netscape(cookies))
}
