//! Fetches the artifact. Each hop gets the headers and the trust that the config gives its origin.

use std::path::PathBuf;
use std::sync::Arc;

use secrecy::ExposeSecret;
use url::Url;
use webrain_net::download::{Download, Error};
use webrain_net::header::{HeaderName, HeaderValue};
use webrain_net::{Client, Jar, Options, Request};
use webrain_policy::{Source, names};

use super::{Failure, Job, Out, Secret, Studio};

const SIGNED_OUT: &str = "the download does not carry the browser's cookies; set artifact.downloadHeaders";

pub async fn save(
    studio: &Studio,
    job: &Job<'_>,
    headers: &[(HeaderName, Secret)],
    url: &Url,
) -> Result<PathBuf, Failure> {
    let (Out::Folder(path) | Out::File(path)) = &job.out;
    let path = std::path::absolute(path)?;
    let is_folder = matches!(job.out, Out::Folder(_));
    let folder = if is_folder { &path } else { path.parent().unwrap_or(&path) };
    let unwritable = |cause| Error::Disk { folder: folder.to_owned(), cause };
    // The next job makes another artifact, so no part of this one is kept to go on from.
    let staging = std::fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(".webrain-").tempdir_in(folder))
        .map_err(unwritable)?;

    let client = Client::new(Options { policy: job.policy.clone(), ..Options::default() })?;
    let client = client.with_cookies(Arc::new(Jar::default()));
    let download = Download {
        source: Source::Content(job.policy.resolve(&studio.generate_url, Source::Caller).await?),
        prepare: &|request| prepare(studio, headers, url, request),
        ..webrain_load::download(&client, url, staging.path())
    };
    let saved = download.save().await.map_err(|error| explain(url, error))?.path;
    if is_folder {
        let name = saved.file_name().unwrap_or_default().to_string_lossy();
        return Ok(names::keep_as(&saved, folder, &name).map_err(unwritable)?);
    }
    std::fs::rename(&saved, &path).map_err(unwritable)?;
    Ok(path)
}

fn prepare(
    studio: &Studio,
    headers: &[(HeaderName, Secret)],
    artifact: &Url,
    request: &mut Request,
) -> Result<(), String> {
    let (origin, login) = (request.url.origin(), &studio.login_url);
    if request.url != *artifact && origin == login.origin() && request.url.path() == login.path() {
        return Err(format!("it leads to the sign-in page: {SIGNED_OUT}"));
    }
    let is_named = studio.header_origins.iter().any(|named| named.origin() == origin);
    if is_named {
        request.source = Source::Caller;
    }
    for (name, secret) in headers {
        if is_named && secret.may_go_to(&origin.ascii_serialization()) {
            let value = HeaderValue::from_str(secret.value.expose_secret());
            let value = value.map_err(|_| format!("the value for {name} cannot be sent as a header"))?;
            request.headers.insert(name, value);
        } else {
            request.headers.remove(name);
        }
    }
    Ok(())
}

fn explain(url: &Url, error: Error) -> String {
    match error {
        Error::Interrupted { cause, .. } => explain(url, *cause),
        Error::Status(status @ (401 | 403)) => format!("{url} answered {status}: {SIGNED_OUT}"),
        error => format!("could not fetch {url}: {error}"),
    }
}
