//! Serves one client on stdin and stdout.

use std::sync::Arc;

use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};

use super::server::Server;
use super::weles;
use crate::protocol::Lines;
use crate::{App, Caller, Result};

/// Serves webrain's tools until the client leaves or the app stops.
pub async fn serve_stdio(app: Arc<App>, caller: Caller) -> Result<()> {
    serve(Server::new(Arc::clone(&app), caller), &app).await
}

/// Like [`serve_stdio`], with the nine Weles tools in place of ours.
pub async fn serve_weles(app: Arc<App>, caller: Caller) -> Result<()> {
    serve(weles::Server::new(Arc::clone(&app), caller), &app).await
}

async fn serve(server: impl ServerHandler, app: &App) -> Result<()> {
    let (stdin, stdout) = rmcp::transport::io::stdio_pipes();
    let transport = Lines::new(stdin, stdout).ordered_by(app.queue.clone());
    match server.serve_with_ct(transport, app.stopping.child_token()).await {
        Ok(running) => drop(running.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
