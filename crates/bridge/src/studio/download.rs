//! Fetches the artifact. Redirects are followed by hand, because headers and the address policy apply hop by hop.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::Response;
use reqwest::header::{CONTENT_DISPOSITION, HeaderName, HeaderValue, LOCATION};
use secrecy::ExposeSecret;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use url::Url;
use webrain_policy::{Source, Zone, names};

use super::{Job, Out, Secret, Studio};

const MAX_REDIRECTS: usize = 10;
const MAX_BYTES: u64 = 16 << 30;
const SILENCE_LIMIT: Duration = Duration::from_secs(120);
const SIGNED_OUT: &str = "the download does not carry the browser's cookies; set artifact.downloadHeaders";

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Download<'a> {
    pub studio: &'a Studio,
    pub job: &'a Job<'a>,
    pub headers: Vec<(HeaderName, Secret)>,
}

impl Download<'_> {
    pub async fn save(&self, url: &Url) -> Result<PathBuf, Failure> {
        let mut response = self.follow(url.clone()).await?;
        let name = given_name(&response);
        let (Out::Folder(path) | Out::File(path)) = &self.job.out;
        let path = std::path::absolute(path)?;
        let is_folder = matches!(self.job.out, Out::Folder(_));
        let folder = if is_folder { &path } else { path.parent().unwrap_or(&path) };
        let unwritable = |error: std::io::Error| format!("could not write in {}: {error}", folder.display());

        let draft = std::fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder)).map_err(unwritable)?;
        let mut file = tokio::fs::File::from_std(draft.reopen().map_err(unwritable)?);
        let (announced, mut size) = (response.content_length().unwrap_or(0), 0);
        while let Some(chunk) = response.chunk().await.map_err(|error| network_failure(url, &error))? {
            size += chunk.len() as u64;
            if size.max(announced) > MAX_BYTES {
                return Err("the artifact is larger than 16 GB".into());
            }
            file.write_all(&chunk).await.map_err(unwritable)?;
        }
        file.flush().await.map_err(unwritable)?;
        if is_folder {
            return Ok(names::keep_as(draft.path(), folder, &name).map_err(unwritable)?);
        }
        draft.persist(&path).map_err(|failure| unwritable(failure.error))?;
        Ok(path)
    }

    async fn follow(&self, mut url: Url) -> Result<Response, Failure> {
        let mut from = self.job.policy.resolve(&self.studio.generate_url, Source::Caller).await?;
        for _ in 0..=MAX_REDIRECTS {
            let (response, zone) = self.get(&url, from).await?;
            let status = response.status();
            let location = response.headers().get(LOCATION).filter(|_| status.is_redirection());
            match location.map(|location| url.join(&String::from_utf8_lossy(location.as_bytes()))) {
                Some(next) => (url, from) = (next?, zone),
                None if status.is_success() => return Ok(response),
                None if matches!(status.as_u16(), 401 | 403) => {
                    return Err(format!("{url} answered {status}: {SIGNED_OUT}").into());
                }
                None => return Err(format!("{url} answered {status}").into()),
            }
            let login = &self.studio.login_url;
            if url.origin() == login.origin() && url.path() == login.path() {
                return Err(format!("the artifact's address leads to the sign-in page: {SIGNED_OUT}").into());
            }
        }
        Err(format!("the artifact's address redirects more than {MAX_REDIRECTS} times").into())
    }

    async fn get(&self, url: &Url, from: Zone) -> Result<(Response, Zone), Failure> {
        let named = self.studio.header_origins.iter().any(|named| named.origin() == url.origin());
        let source = if named { Source::Caller } else { Source::Content(from) };
        let mut zone = self.job.policy.check_url(url, source)?;
        // An error means that the program has chosen its own provider.
        #[expect(deprecated, reason = "ring builds with no further tools on every platform")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(concat!("webrain/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(SILENCE_LIMIT)
            .read_timeout(SILENCE_LIMIT);
        // Connect only to the addresses that were checked. A name that does not resolve may be a proxy's to look up.
        if let (None, Some(name)) = (zone, url.domain()) {
            let found: Vec<SocketAddr> = tokio::net::lookup_host((name, 0)).await.into_iter().flatten().collect();
            for address in &found {
                let checked = self.job.policy.check_ip(address.ip(), source)?;
                zone = zone.filter(|zone| *zone == Zone::Public).or(Some(checked));
            }
            client = client.resolve_to_addrs(name, &found);
        }
        let mut request = client.build()?.get(url.clone());
        let origin = url.origin().ascii_serialization();
        for (name, secret) in self.headers.iter().filter(|(_, secret)| named && secret.may_go_to(&origin)) {
            let value = HeaderValue::from_str(secret.value.expose_secret());
            request =
                request.header(name, value.map_err(|_| format!("the value for {name} cannot be sent as a header"))?);
        }
        Ok((request.send().await.map_err(|error| network_failure(url, &error))?, zone.unwrap_or(Zone::Public)))
    }
}

fn network_failure(url: &Url, error: &dyn std::error::Error) -> String {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    format!("could not fetch {url}: {cause}")
}

fn given_name(response: &Response) -> String {
    let disposition =
        response.headers().get(CONTENT_DISPOSITION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let parameter = |name: &str| {
        let rest = disposition.as_deref()?.split_once(name)?.1;
        rest.strip_prefix('"').map_or_else(|| rest.split(';').next(), |quoted| quoted.split('"').next())
    };
    let extended = parameter("filename*=").and_then(|value| value.rsplit('\'').next());
    let name = extended.or_else(|| parameter("filename=")).unwrap_or(response.url().path());
    percent_decode_str(name).decode_utf8_lossy().into_owned()
}
