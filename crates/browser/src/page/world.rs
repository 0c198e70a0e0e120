//! Our scripts in one document, in an isolated world that the page can neither see nor alter.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use webrain_cdp::{Reply, Session};

use crate::script::{self, Call};
use crate::{Error, Result, lock, text};

const NAME: &str = "webrain";

/// Results travel as JSON text, which is quicker than CDP's own encoding and has no limit of depth. A page that may not
/// run scripts never settles a promise, so only a function that returns one gets one.
const CALL: &str = "function (name, args) {
    const result = this.api[name](...args);
    const write = (value) => JSON.stringify(value ?? null);
    return result instanceof Promise ? result.then(write) : write(result);
}";

const POINTER_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A node that listens for more types of event than this is a framework's root, which handles the whole app's events.
const MAX_EVENT_TYPES: usize = 20;
/// Each listener costs a round trip the first time that it is seen.
const MAX_LISTENERS: usize = 5000;
const MAX_REMEMBERED_HINTS: usize = 10 * MAX_LISTENERS;
/// How many levels of the DOM one reply has, since a reply may be nested only so deep.
const DOM_LEVELS_PER_REPLY: u32 = 20;

pub(crate) struct World {
    pub session: Session,
    pub frame: String,
    /// The serial number of its document.
    pub document: u64,
    context: Value,
    /// The object id of the exports of `api.js`. Calls use it because other processes reuse context ids.
    exports: String,
    /// The document as the page's own world has it. Asked for the listeners of ours, Chrome's renderer crashes.
    document_object: Value,
    /// The hints that the scripts already have: a node's backend id, and the kind of hint.
    sent_hints: Mutex<HashSet<(u64, String)>>,
    frame_owners: Mutex<HashMap<String, u64>>,
}

/// The backend ids of the nodes that listen for clicks, and for `cut`.
#[derive(Default)]
struct Listening {
    clicks: Vec<u64>,
    cuts: Vec<u64>,
}

/// Defines `start` in each document to come: sending the script takes several times as long as running it.
pub(crate) fn preload(session: &Session) {
    let source = format!("function start() {{ {} }}", script::SOURCE);
    session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source, "worldName": NAME }));
}

impl World {
    pub async fn install(session: &Session, frame: &str, document: u64) -> Result<Self> {
        let session = session.clone();
        let created = session.call("Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": NAME }));
        let context = created.await?["executionContextId"].take();
        let evaluate =
            |source: &str| session.call("Runtime.evaluate", json!({ "expression": source, "contextId": context }));
        let object_id = async |reply: Reply| Ok::<_, Error>(result_of(reply.await?)?["objectId"].take());
        let document_reply = evaluate("document");
        let preloaded = evaluate("typeof start === 'function' && start()");
        let described = session.call("DOM.describeNode", json!({ "objectId": object_id(document_reply).await? }));
        let exports = match object_id(preloaded).await? {
            Value::String(exports) => exports,
            _ => text(&object_id(evaluate(&format!("(function () {{ {} }})()", script::SOURCE))).await?),
        };
        let in_main_world = async {
            let node = described.await?["node"]["backendNodeId"].take();
            session.call("DOM.resolveNode", json!({ "backendNodeId": node })).await
        };
        // Without it the scripts get no hints, and everything else works.
        let document_object = in_main_world.await.unwrap_or_default()["object"]["objectId"].take();
        Ok(Self {
            session,
            frame: frame.into(),
            document,
            context,
            exports,
            document_object,
            sent_hints: Mutex::default(),
            frame_owners: Mutex::default(),
        })
    }

    /// Calls a function of the scripts. The call is sent at once, before the future is polled.
    pub fn call<T: DeserializeOwned>(&self, call: Call<T>) -> impl Future<Output = Result<T>> + use<T> {
        let arguments = json!([{ "value": call.name }, { "value": call.arguments }]);
        let params = json!({
            "objectId": self.exports, "functionDeclaration": CALL, "arguments": arguments, "awaitPromise": true,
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

    /// The backend id of the element that holds a child frame.
    pub async fn owner_of(&self, frame: &str) -> Option<u64> {
        if let Some(&known) = lock(&self.frame_owners).get(frame) {
            return Some(known);
        }
        let owner = self.session.call("DOM.getFrameOwner", json!({ "frameId": frame })).await.ok()?["backendNodeId"]
            .as_u64()?;
        lock(&self.frame_owners).insert(frame.into(), owner);
        Some(owner)
    }

    /// Gives the scripts what only CDP can see. An engine that cannot report it leaves them without it.
    pub async fn learn_hints(&self, child_frames: &[String]) {
        let owners = join_all(child_frames.iter().map(async |id| self.send_hints(id, self.owner_of(id).await).await));
        let listeners = async {
            let Listening { clicks, cuts } = self.listeners().await.unwrap_or_default();
            tokio::join!(self.send_hints("listening", clicks), self.send_hints("cutting", cuts));
        };
        tokio::join!(owners, listeners, self.learn_closed_roots());
    }

    pub async fn learn_closed_roots(&self) {
        self.send_hints("root", self.closed_roots().await.unwrap_or_default()).await;
    }

    async fn listeners(&self) -> Option<Listening> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listener {
            r#type: String,
            backend_node_id: Option<u64>,
        }
        let params = json!({ "objectId": self.document_object, "depth": -1, "pierce": true });
        let mut found: HashMap<String, Vec<Listener>> =
            self.session.call("DOMDebugger.getEventListeners", params).read().await.ok()?;
        let listeners = found.remove("listeners")?;
        let mut event_types = HashMap::<_, HashSet<_>>::new();
        for listener in &listeners {
            event_types.entry(listener.backend_node_id).or_default().insert(&listener.r#type);
        }
        let is_for_own_clicks = |listener: &&Listener| {
            POINTER_EVENTS.contains(&&*listener.r#type)
                && event_types[&listener.backend_node_id].len() <= MAX_EVENT_TYPES
        };
        let nodes = |is_wanted: &dyn Fn(&&Listener) -> bool| {
            listeners.iter().filter(is_wanted).filter_map(|it| it.backend_node_id).take(MAX_LISTENERS).collect()
        };
        Some(Listening { clicks: nodes(&is_for_own_clicks), cuts: nodes(&|listener| listener.r#type == "cut") })
    }

    /// Listing every node is slow and closed roots are rare, so the markup is searched for one first.
    async fn closed_roots(&self) -> Option<Vec<u64>> {
        let params = json!({ "objectId": self.document_object, "includeShadowDOM": true });
        let markup = self.session.call("DOM.getOuterHTML", params).await.ok()?;
        if !markup["outerHTML"].as_str()?.contains(r#"shadowrootmode="closed""#) {
            return None;
        }
        let mut roots = Vec::new();
        let mut subtrees = vec![json!({ "objectId": self.document_object })];
        while !subtrees.is_empty() {
            let replies = subtrees.drain(..).map(|mut params| {
                params["depth"] = DOM_LEVELS_PER_REPLY.into();
                params["pierce"] = true.into();
                self.session.call("DOM.describeNode", params).into_future()
            });
            for reply in join_all(replies.collect::<Vec<_>>()).await.iter().flatten() {
                let mut nodes = vec![&reply["node"]];
                while let Some(node) = nodes.pop() {
                    if node["shadowRootType"] == "closed"
                        && let Some(id) = node["backendNodeId"].as_u64()
                    {
                        roots.push(id);
                    }
                    if node["children"].is_null() && node["childNodeCount"].as_u64() > Some(0) {
                        subtrees.push(json!({ "backendNodeId": node["backendNodeId"] }));
                    }
                    let inner = ["children", "shadowRoots"].iter().filter_map(|key| node[key].as_array()).flatten();
                    nodes.extend(inner.filter(|node| node["shadowRootType"] != "user-agent"));
                }
            }
        }
        Some(roots)
    }

    async fn send_hints(&self, kind: &str, nodes: impl IntoIterator<Item = u64>) {
        let nodes: HashSet<_> =
            nodes.into_iter().filter(|&node| !lock(&self.sent_hints).contains(&(node, kind.into()))).collect();
        if nodes.is_empty() {
            return;
        }
        let group = format!("webrain-{kind}");
        let resolve = |&node: &u64| {
            let params = json!({ "backendNodeId": node, "executionContextId": self.context, "objectGroup": group });
            self.session.call("DOM.resolveNode", params).into_future()
        };
        let resolved = join_all(nodes.iter().map(resolve)).await;
        let objects = resolved.iter().flatten().filter_map(|node| node["object"]["objectId"].as_str());
        let arguments: Vec<_> =
            [json!({ "value": kind })].into_iter().chain(objects.map(|id| json!({ "objectId": id }))).collect();
        let add = "function (...args) { this.nodeApi.addHints(...args) }";
        self.session.send(
            "Runtime.callFunctionOn",
            json!({ "objectId": self.exports, "functionDeclaration": add, "arguments": arguments }),
        );
        self.session.send("Runtime.releaseObjectGroup", json!({ "objectGroup": group }));
        let mut sent_hints = lock(&self.sent_hints);
        if sent_hints.len() > MAX_REMEMBERED_HINTS {
            sent_hints.clear();
        }
        sent_hints.extend(nodes.into_iter().map(|node| (node, kind.into())));
    }
}

fn result_of(mut reply: Value) -> Result<Value> {
    match &reply["exceptionDetails"] {
        Value::Null => Ok(reply["result"].take()),
        thrown => match super::logs::preview(&thrown["exception"]) {
            message if message.contains("webrain: gone") => Err(Error::Gone),
            message => Err(Error::Protocol(format!("the page could not be read: {}", crate::clip(&message, 300)))),
        },
    }
}
