//! The studio job: sign in to a site, submit a prompt, wait for the artifact that it makes, and download it.

mod config;
mod credential;
mod download;
mod steps;

use std::path::PathBuf;

use secrecy::ExposeSecret;
use serde::Serialize;
use url::Url;
use webrain_policy::AddressPolicy;

use crate::{Options, Session};
pub use config::Studio;
use credential::Credential;
pub use credential::{NoVault, Secret, Vault};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// One run of the job.
pub struct Job<'a> {
    /// What to ask the studio for.
    pub prompt: &'a str,
    /// Where the artifact goes.
    pub out: Out,
    /// Where `vault://` credentials are found.
    pub vault: &'a dyn Vault,
    /// What the download may reach.
    pub policy: AddressPolicy,
    /// For the client. The job adds its credentials to the redactor.
    pub options: Options,
    /// Told each step's name as it starts.
    pub on_step: &'a (dyn Fn(&'static str) + Sync),
}

/// Where an artifact is written. A failed download leaves nothing there.
#[derive(Debug, Clone)]
pub enum Out {
    /// In this folder, under the name that the studio gives it, numbered if that is taken.
    Folder(PathBuf),
    /// To this file, replacing it.
    File(PathBuf),
}

/// What a job made.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// The downloaded file.
    pub out_path: PathBuf,
    /// Where it came from.
    pub artifact_url: String,
    /// What was asked for.
    pub prompt: String,
}

/// The step at which a job failed, and why. It holds no credential.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("step {step} failed: {cause}")]
pub struct StepError {
    /// The step's name, such as `login:submit`.
    pub step: &'static str,
    /// What went wrong.
    pub cause: String,
}

impl Job<'_> {
    async fn step<T, E: ToString>(
        &self,
        step: &'static str,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, StepError> {
        (self.on_step)(step);
        work.await.map_err(|cause| self.failed(step, &cause.to_string()))
    }

    fn failed(&self, step: &'static str, cause: &str) -> StepError {
        StepError { step, cause: self.options.redactor.text(cause).into_owned() }
    }

    fn resolve(&self, step: &'static str, credential: &Credential) -> Result<Secret, StepError> {
        let secret = credential.resolve(self.vault).map_err(|cause| self.failed(step, &cause))?;
        self.options.redactor.add(secret.value.expose_secret());
        Ok(secret)
    }
}

impl Studio {
    /// Runs the job. The session is closed whatever happens, also if this future is dropped.
    pub async fn run(&self, job: Job<'_>) -> Result<Outcome, StepError> {
        // Resolved first, so that a missing credential costs no browser slot.
        let username = job.resolve("login:user", &self.username)?;
        let password = job.resolve("login:pass", &self.password)?;
        let mut headers = Vec::new();
        for (name, value) in &self.download_headers {
            headers.push((name.clone(), job.resolve("artifact:download", value)?));
        }
        // The Playwright server saves snapshots that show the password, so it gets a private folder that is removed.
        let workspace = private_folder().map_err(|error| job.failed("open-session", &error.to_string()))?;
        let options = Options { workspace: Some(workspace.path().to_owned()), ..job.options.clone() };

        let session = job.step("open-session", Session::open(&self.layer, options)).await?;
        let made = async {
            let url = self.generate(&job, &session, &username, &password).await?;
            Ok((job.step("artifact:download", download::save(self, &job, &headers, &url)).await?, url))
        };
        let made = made.await;
        if let (Err(error), Ok(_)) = (session.close().await, &made) {
            (job.options.log)(&format!("the artifact is saved, but closing the session failed: {error}"));
        }
        let (out_path, url) = made?;
        // A username is often part of an artifact's address, and is no secret there.
        let in_address = webrain_redact::Redactor::default();
        in_address.add(password.value.expose_secret());
        Ok(Outcome {
            out_path,
            artifact_url: in_address.text(url.as_str()).into_owned(),
            prompt: job.prompt.to_owned(),
        })
    }

    async fn generate(
        &self,
        job: &Job<'_>,
        session: &Session,
        username: &Secret,
        password: &Secret,
    ) -> Result<Url, StepError> {
        let selectors = &self.selectors;
        let page = &job.step("open-page", session.page()).await?;
        job.step("login:goto", page.goto(self.login_url.as_str())).await?;
        job.step("login:user", steps::fill_credential(page, &selectors.login_user, username)).await?;
        job.step("login:pass", steps::fill_credential(page, &selectors.login_password, password)).await?;
        job.step("login:submit", steps::sign_in(page, selectors)).await?;
        job.step("studio:goto", page.goto(self.generate_url.as_str())).await?;
        job.step("studio:prompt", steps::fill_prompt(page, selectors, job.prompt)).await?;
        job.step("studio:submit", page.click(&selectors.generate_submit)).await?;
        job.step("studio:artifact", steps::artifact(page, &self.expression, self.timeout)).await
    }
}

fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("webrain-studio-").tempdir()
}
