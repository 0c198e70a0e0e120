//! Our scripts in one document, in an isolated world that the page can neither see nor alter.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use webrain_cdp::{Reply, Session};

use super::lines::LastRead;
use crate::script::{self, Call};
use crate::{Error, Result, text};

const NAME: &str = "webrain";

/// Results travel as JSON text, which is quicker than CDP's own encoding and has no limit of depth. A page that may not
/// run scripts never settles a promise, so only a function that returns one gets one.
const CALL: &str = "function (name, args) {
    const result = this.api[name](...args);
    const write = (value) => JSON.stringify(value ?? null);
    return result instanceof Promise ? result.then(write) : write(result);
}";

pub(crate) struct World {
    pub session: Session,
    pub frame: String,
    /// The serial number of its document.
    pub document: u64,
    pub(super) context: Value,
    /// The object id of the exports of `api.js`. Calls use it because other processes reuse context ids.
    pub(super) exports: String,
    /// The document as the page's own world has it. Asked for the listeners of ours, Chrome's renderer crashes.
    pub(super) document_object: Value,
    /// The hints that the scripts already have: a node's backend id, and the kind of hint.
    pub(super) sent_hints: Mutex<HashSet<(u64, String)>>,
    pub(super) frame_owners: Mutex<HashMap<String, u64>>,
    pub last_read: Mutex<LastRead>,
}

/// Defines `start` in each document to come: sending the script takes several times as long as running it.
pub(crate) fn preload(session: &Session) {
    let source = format!("function start() {{ {} }}", script::SOURCE);
    session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source, "worldName": NAME }));
}

impl World {
    pub async fn install(session: &Session, frame: &str, document: u64, is_top: bool) -> Result<Self> {
        let session = session.clone();
        let created = session.call("Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": NAME }));
        // A command with no context goes to the page's own world in the top frame.
        let top_document = is_top.then(|| session.call("Runtime.evaluate", json!({ "expression": "document" })));
        let context = created.await?["executionContextId"].take();
        let evaluate =
            |source: &str| session.call("Runtime.evaluate", json!({ "expression": source, "contextId": context }));
        let object_id = async |reply: Reply| Ok::<_, Error>(result_of(reply.await?)?["objectId"].take());
        let preloaded = evaluate("typeof start === 'function' && start()");
        let exports = match object_id(preloaded).await? {
            Value::String(exports) => exports,
            _ => text(&object_id(evaluate(&format!("(function () {{ {} }})()", script::SOURCE))).await?),
        };
        let in_main_world = async {
            if let Some(reply) = top_document {
                return object_id(reply).await;
            }
            let ours = json!({ "objectId": object_id(evaluate("document")).await? });
            let node = session.call("DOM.describeNode", ours).await?["node"]["backendNodeId"].take();
            Ok(session.call("DOM.resolveNode", json!({ "backendNodeId": node })).await?["object"]["objectId"].take())
        };
        // Without it the scripts get no hints, and everything else works.
        let document_object = in_main_world.await.unwrap_or_default();
        Ok(Self { context, document_object, ..Self::new(&session, frame, document, exports) })
    }

    /// Scripts that have no context of their own.
    pub(super) fn new(session: &Session, frame: &str, document: u64, exports: String) -> Self {
        Self {
            session: session.clone(),
            frame: frame.into(),
            document,
            context: Value::Null,
            exports,
            document_object: Value::Null,
            sent_hints: Mutex::default(),
            frame_owners: Mutex::default(),
            last_read: Mutex::default(),
        }
    }

    /// Whether the scripts have a context of their own. Without one they get no hints.
    pub fn is_isolated(&self) -> bool {
        !self.context.is_null()
    }

    /// Calls a function of the scripts. The call is sent at once, before the future is polled.
    pub fn call<T: DeserializeOwned>(&self, call: Call<T>) -> impl Future<Output = Result<T>> + use<T> {
        let arguments = json!([{ "value": call.name }, { "value": call.arguments }]);
        let params = json!({
            "objectId": self.exports, "functionDeclaration": CALL, "arguments": arguments, "awaitPromise": true,
            "returnByValue": true,
        });
        let reply = self.session.call("Runtime.callFunctionOn", params);
        async move {
            let Value::String(json) = result_of(reply.await?)?["value"].take() else {
                return Err(Error::Navigated);
            };
            webrain_cdp::parse(json)
                .map_err(|error| Error::Protocol(format!("the page's answer could not be read: {error}")))
        }
    }

    /// The browser's own id for an element.
    pub async fn backend_id(&self, number: u32) -> Result<Value> {
        let find = "function (number) { return this.nodeApi.elementOf(number) }";
        let params =
            json!({ "objectId": self.exports, "functionDeclaration": find, "arguments": [{ "value": number }] });
        let object =
            json!({ "objectId": result_of(self.session.call("Runtime.callFunctionOn", params).await?)?["objectId"] });
        let described = self.session.call("DOM.describeNode", object.clone());
        self.session.send("Runtime.releaseObject", object);
        Ok(described.await?["node"]["backendNodeId"].take())
    }
}

pub(super) fn result_of(mut reply: Value) -> Result<Value> {
    match &reply["exceptionDetails"] {
        Value::Null => Ok(reply["result"].take()),
        thrown => match super::console_text::preview(&thrown["exception"]) {
            message if message.contains("webrain: gone") => Err(Error::Gone),
            message => Err(Error::Protocol(format!("the page could not be read: {}", crate::clip(&message, 300)))),
        },
    }
}
