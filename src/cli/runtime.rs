//! What every command sets up: its settings, and the runtime with its signals.

use std::sync::Arc;

use crate::arguments::Arguments;
use crate::settings::Settings;
use crate::tools::CATALOG;
use crate::{App, Error, Result};

/// The settings, with `flags` laid over those of the environment and the file.
pub(super) fn load_settings(flags: Arguments) -> Result<Settings> {
    let settings = Settings::load(flags)?;
    CATALOG.check_names(&settings)?;
    Ok(settings)
}

/// Runs `work` on a new [`App`], and closes what it opened. A signal cancels its calls; a second one ends it at once.
pub(super) fn with_app<T>(work: impl AsyncFnOnce(Arc<App>) -> Result<T>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let app = Arc::new(App::default());
        let mut signals = crate::platform::Signals::new()?;
        let interrupted = async {
            signals.next().await;
            app.stopping.cancel();
            signals.next().await;
        };
        let outcome = tokio::select! {
            outcome = work(Arc::clone(&app)) => outcome,
            () = interrupted => Err(Error::new("interrupted")),
        };
        app.shut_down().await;
        outcome
    });
    // A read of stdin cannot be cancelled, so waiting for the runtime's threads could take for ever.
    runtime.shutdown_background();
    outcome
}
