//! Runs yt-dlp with arguments that we build. It works in a folder of its own, and only finished files leave that.

mod proxy;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::{NamedTempFile, TempPath};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;
use url::Url;
use webrain_browser::Cookie;
use webrain_net::download::{MAX_BYTES, Progress, Saved};
use webrain_policy::{AddressPolicy, Source, names};

use self::proxy::PolicyProxy;
use crate::saved_files::staging;
use crate::{Call, Context, Error, Result};

const CODECS: [&str; 8] = ["aac", "alac", "flac", "m4a", "mp3", "opus", "vorbis", "wav"];
/// An address may be a playlist, or a whole channel.
const MAX_VIDEOS: u32 = 200;
/// Its exit code once it has saved that many.
const STOPPED_AT_LIMIT: i32 = 101;
/// How much of its stderr is read.
const MAX_LOG: u64 = 1 << 20;
const GET_FFMPEG: &str = "install ffmpeg and put it on the PATH";

/// Each line that it prints starts with a word of ours. The number keeps two videos of one name apart.
const FLAGS: [&str; 14] = [
    "--ignore-config",
    "--no-playlist",
    "--no-simulate",
    "--no-mtime",
    "--abort-on-error",
    "--abort-on-unavailable-fragments",
    "--encoding=utf-8",
    "--newline",
    "--progress",
    "--progress-template=progress %(progress.downloaded_bytes)d %(progress.total_bytes)d",
    "--output=%(autonumber)s %(title).150B [%(id).30B].%(ext)s",
    "--print=after_move:saved %(filepath)s",
    "--print=pre_process:live %(is_live)s",
    "--match-filter=!is_live",
];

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
    format_flags: Vec<String>,
    policy: AddressPolicy,
    proxy: Option<String>,
    /// Only its owner can read it, also once yt-dlp has rewritten it, and it is removed with this.
    cookies: TempPath,
}

/// What one run printed, and how it ended.
#[derive(Default)]
struct Run {
    finished: Vec<PathBuf>,
    met_live_stream: bool,
    log: String,
    code: Option<i32>,
}

impl Ytdlp {
    pub async fn new(call: &Call, targets: &[Url], audio_only: bool, format: Option<&str>) -> Result<Self> {
        let program = program()?;
        // yt-dlp would find out only after the download.
        if audio_only && which::which("ffmpeg").is_err() {
            return Err(Error::new("audio_only needs ffmpeg, which is not on the PATH").next(GET_FFMPEG));
        }
        let cookies = NamedTempFile::new()?.into_temp_path();
        fs::write(&cookies, session_cookies(call, targets).await?)?;
        let proxy = call.setup()?.proxy.map(|proxy| proxy.full().to_string());
        Ok(Self { program, format_flags: format_flags(audio_only, format), policy: call.addresses(), proxy, cookies })
    }

    /// Adds each finished video to `saved`, even if a later one of the same playlist fails.
    pub async fn save(&self, url: &Url, folder: &Path, progress: Progress<'_>, saved: &mut Vec<Saved>) -> Result<()> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(webrain_policy::Refusal::Scheme(url.scheme().to_owned()).into());
        }
        let zone = self.policy.resolve(url, Source::Caller).await?;
        let policy_proxy = PolicyProxy::open(self.policy.clone(), Source::Content(zone)).await?;
        // A new folder each time: yt-dlp would go on from an old part without asking whether the video is still the same.
        let staging = staging(folder)?;
        let run = self.run(self.command(url, &policy_proxy).current_dir(&staging), progress).await?;
        for name in run.finished.iter().filter_map(|path| path.file_name()?.to_str()) {
            let unnumbered = name.split_once(' ').map_or(name, |(_, rest)| rest);
            let path = names::keep_as(&staging.path().join(name), folder, unnumbered)
                .during(format!("cannot keep {unnumbered} in {}", folder.display()))?;
            saved.push(Saved { bytes: path.metadata()?.len(), path, content_type: None, resumed_from: None });
        }
        match run.code {
            Some(0) if run.met_live_stream => {
                Err(Error::new("a live stream has no end, so it is not saved").next("download it once it is over"))
            }
            Some(0) if !run.finished.is_empty() => Ok(()),
            Some(STOPPED_AT_LIMIT) => Err(Error::new(format!("one address gives at most {MAX_VIDEOS} videos"))
                .next("name any others by their own addresses")),
            _ => Err(policy_proxy.refusal().map_or_else(|| error_from_log(&run.log), Error::from)),
        }
    }

    fn command(&self, url: &Url, policy_proxy: &PolicyProxy) -> Command {
        let mut command = Command::new(&self.program);
        command.args(FLAGS).args([format!("--max-filesize={MAX_BYTES}"), format!("--max-downloads={MAX_VIDEOS}")]);
        command.arg("--cookies").arg(&self.cookies);
        match &self.proxy {
            // It may hold a password, and other users can read a command line.
            Some(proxy) => command.envs(["http_proxy", "https_proxy", "all_proxy"].map(|name| (name, proxy))),
            None => command.arg(format!("--proxy={}", policy_proxy.url())),
        };
        command.args(&self.format_flags).arg("--").arg(url.as_str());
        // `--ignore-config` does not cover plugins, which would get the cookies and need not use the proxy.
        command.env("YTDLP_NO_PLUGINS", "1").env_remove("no_proxy").env_remove("NO_PROXY");
        command
    }

    async fn run(&self, command: &mut Command, progress: Progress<'_>) -> Result<Run> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().during(format!("cannot start {}", self.program.display()))?;
        let (stdout, mut stderr) = child.stdout.take().zip(child.stderr.take()).expect("both were piped");
        let follow = async {
            let (mut lines, mut run) = (BufReader::new(stdout).lines(), Run::default());
            while let Some(line) = lines.next_line().await? {
                match line.split_once(' ').unwrap_or_default() {
                    ("saved", path) => run.finished.push(path.into()),
                    ("live", "True") => run.met_live_stream = true,
                    ("progress", counts) => {
                        let (done, total) = counts.split_once(' ').unwrap_or_default();
                        progress(done.parse().unwrap_or(0), total.parse().ok());
                    }
                    _ => {}
                }
            }
            Ok(run)
        };
        let listen = async {
            let mut log = Vec::new();
            (&mut stderr).take(MAX_LOG).read_to_end(&mut log).await?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.map(|_| log)
        };
        let (run, log, status) = tokio::try_join!(follow, listen, child.wait())?;
        Ok(Run { log: String::from_utf8_lossy(&log).into_owned(), code: status.code(), ..run })
    }
}

/// Each value is joined to its flag, so that none can be taken for a flag of its own.
fn format_flags(audio_only: bool, format: Option<&str>) -> Vec<String> {
    let mut flags = Vec::new();
    if audio_only {
        flags.push("--extract-audio".to_owned());
    }
    if let Some(format) = format {
        let codec = format.to_lowercase();
        let is_codec = audio_only && CODECS.contains(&codec.as_str());
        flags.push(if is_codec { format!("--audio-format={codec}") } else { format!("--format={format}") });
    }
    flags
}

fn error_from_log(log: &str) -> Error {
    // A warning is no cause, and one about the cookie file quotes the cookie.
    let lines = || log.lines().rev().filter(|line| !line.trim().is_empty() && !line.starts_with("WARNING"));
    let line = lines().find(|line| line.starts_with("ERROR")).or(lines().next()).unwrap_or("it saved nothing");
    let lacks_ffmpeg = line.contains("ffmpeg is not installed");
    Error::new(format!("yt-dlp failed: {}", line.trim_start_matches("ERROR: "))).next(if lacks_ffmpeg {
        GET_FFMPEG
    } else {
        "check the address and the format, or upgrade yt-dlp"
    })
}

/// In the format that yt-dlp reads. It sends each only to its own site. Of the user's own browser it gets only those
/// of the targets' sites, and of the origins that the session has visited.
async fn session_cookies(call: &Call, targets: &[Url]) -> Result<String> {
    let is_needed = |cookie: &Cookie| targets.iter().any(|target| is_of_site(&cookie.domain, target));
    let mut cookies = match call.session_with_cookies().await? {
        Some(session) => session.context.visited_cookies_and(is_needed).await?,
        None => Vec::new(),
    };
    // Python looks for the cookies of a host with no dot, such as localhost, under this other name.
    for Cookie { domain, .. } in cookies.iter_mut().filter(|cookie| !cookie.domain.contains('.')) {
        domain.push_str(".local");
    }
    Ok(crate::session::cookie_file::as_netscape(cookies))
}

/// Whether a cookie's domain is the target's host, or has the same registrable domain.
fn is_of_site(domain: &str, target: &Url) -> bool {
    let domain = domain.trim_start_matches('.');
    let site = target.domain().and_then(psl::domain_str);
    target.host_str() == Some(domain) || (site.is_some() && site == psl::domain_str(domain))
}

#[test]
fn only_cookies_of_the_targets_site_are_needed() {
    for (domain, target, expected) in [
        (".films.co.uk", "https://www.films.co.uk/1", true),
        ("api.films.co.uk", "https://www.films.co.uk/1", true),
        ("localhost", "http://localhost:81/", true),
        (".bank.co.uk", "https://www.films.co.uk/1", false),
        ("10.0.0.1", "http://127.0.0.1/", false),
    ] {
        assert_eq!(is_of_site(domain, &target.parse().unwrap()), expected, "{domain}");
    }
}
