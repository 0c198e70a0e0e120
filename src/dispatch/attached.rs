//! One connection to the user's browser for all their webrain processes, so that they are asked only once.
//!
//! The first process that needs the browser holds the connection. The others have it run their calls.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::registry::Invocation;
use crate::socket::{Client, Listener, Server};
use crate::{Access, Answer, Call, Caller, Context, Error, Result};

/// The sockets that this process serves.
static HELD: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// The clients of this process that have sessions in the holder.
static GUESTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a call on the user's browser in the process that holds the connection, unless that is this one.
pub(super) async fn route(call: &Call, invocation: &Invocation) -> Result<Option<Answer>> {
    let is_here = call.session_id().is_some_and(|id| call.app().sessions.has(id));
    if call.settings().attach_folders.is_empty() || invocation.tool.access() == Access::None || is_here {
        return Ok(None);
    }
    let path = call.settings().folders.cache.join("run/attached");
    if hold(call, &path)? {
        return Ok(None);
    }
    let connect = async || {
        let lost = || Error::new("the webrain that holds the user's browser is starting or ending").next("call again");
        Client::connect(&path).await.ok_or_else(lost)
    };
    // Each process keeps default sessions of its own there.
    let client = format!("{}:{}", std::process::id(), call.caller().client);
    if !lock(&GUESTS).contains(&client) {
        let (stay, client) = (connect().await?, client.clone());
        lock(&GUESTS).push(client.clone());
        tokio::spawn(async move {
            stay.stay(&client).await;
            lock(&GUESTS).retain(|guest| *guest != client);
        });
    }
    let mut arguments = invocation.arguments.clone();
    if let Some(id) = call.session_id().filter(|_| invocation.spec.shared.contains(&crate::Shared::Session)) {
        arguments.insert("session_id".into(), id.into());
    }
    let caller = Caller { client, ..Caller::clone(call.caller()) };
    connect().await?.call_as(&caller, call, invocation.spec.name, &arguments).await
}

/// Whether this process is the holder, which it becomes if there is none.
fn hold(call: &Call, path: &PathBuf) -> Result<bool> {
    let mut held = lock(&HELD);
    if held.contains(path) {
        return Ok(true);
    }
    let Some(listener) = Listener::bind(path).during(path.display())? else { return Ok(false) };
    let server = Server { listener, replaceable: false, dispatcher: call.dispatcher() };
    tokio::spawn(server.serve(Arc::clone(call.app()), |_| false));
    held.push(path.clone());
    Ok(true)
}
