//! Our scripts in one document, in an isolated world that the page can neither see nor alter.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use webrain_cdp::{Reply, Session};

use crate::{Error, Result, lock, text};

macro_rules! scripts {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../../page/world/", $name, ".js")),)*) };
}

const NAME: &str = "webrain";

/// Defines `start`, which sets our scripts up in a document.
const SCRIPT: &str = concat!(
    "function start() { 'use strict';\n",
    scripts!("shims" "forms" "nodes" "sight" "roles" "names" "layout" "sheet" "walk" "messages" "aim" "fields" "activity" "lookup" "scroll" "markup" "marks" "overlays"),
    scripts!("grids" "survey" "signin" "secrets" "storage" "api"),
    "return api }"
);

/// Results travel as JSON text, which is quicker than CDP's own encoding and has no limit of depth. A page that may not
/// run scripts never settles a promise, so only a function that returns one gets one.
const CALL: &str =
    "function (name, args) { const result = this[name](...args), write = (value) => JSON.stringify(value ?? null);
    return result instanceof Promise ? result.then(write) : write(result) }";

const POINTER_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A node that listens for more kinds of event than this is a framework's root, which hears for the whole app.
const MOST_EVENT_KINDS: usize = 20;
/// Each listener costs a round trip the first time that it is seen.
const MOST_LISTENERS: usize = 5000;

pub(crate) struct World {
    pub session: Session,
    pub frame: String,
    /// The serial number of its document.
    pub document: u64,
    context: Value,
    /// Context ids are reused by other processes and object ids are not, so calls go through the object.
    api: String,
    /// The document as the page's own world has it. Asked for the listeners of ours, Chrome's renderer crashes.
    document_object: Value,
    /// The nodes that the scripts have been told of, by their backend id and what was said of them.
    adopted: Mutex<HashSet<(u64, String)>>,
    frame_owners: Mutex<HashMap<String, u64>>,
}

/// Has the script lie ready in each document to come: sending it takes several times as long as starting it.
pub(crate) fn stock(session: &Session) {
    session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": SCRIPT, "worldName": NAME }));
}

impl World {
    pub async fn install(session: &Session, frame: &str, document: u64) -> Result<Self> {
        let session = session.clone();
        let created = session.call("Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": NAME }));
        let context = created.await?["executionContextId"].take();
        let evaluate =
            |source: &str| session.call("Runtime.evaluate", json!({ "expression": source, "contextId": context }));
        let object = async |reply: Reply| Ok::<_, Error>(result_of(reply.await?)?["objectId"].take());
        let (document_reply, stocked) = (evaluate("document"), evaluate("typeof start === 'function' && start()"));
        let described = session.call("DOM.describeNode", json!({ "objectId": object(document_reply).await? }));
        let api = match object(stocked).await? {
            Value::String(api) => api,
            _ => text(&object(evaluate(&format!("({SCRIPT})()"))).await?),
        };
        let theirs = async {
            let node = described.await?["node"]["backendNodeId"].take();
            session.call("DOM.resolveNode", json!({ "backendNodeId": node })).await
        };
        // Without it the scripts get no hints, and see all else.
        let document_object = theirs.await.unwrap_or_default()["object"]["objectId"].take();
        let (adopted, frame_owners) = Default::default();
        Ok(Self { session, frame: frame.into(), document, context, api, document_object, adopted, frame_owners })
    }

    fn send(&self, name: &str, args: Value) -> Reply {
        let arguments = json!([{ "value": name }, { "value": args }]);
        let params =
            json!({ "objectId": self.api, "functionDeclaration": CALL, "arguments": arguments, "awaitPromise": true });
        self.session.call("Runtime.callFunctionOn", params)
    }

    /// Calls a function of `page/world/api.js`. The call is sent at once, before the future is polled.
    pub fn call<T: DeserializeOwned>(&self, name: &str, args: Value) -> impl Future<Output = Result<T>> + use<T> {
        let reply = self.send(name, args);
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
        let find = "function (number) { return this.nodeOf(number) }";
        let params = json!({ "objectId": self.api, "functionDeclaration": find, "arguments": [{ "value": number }] });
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

    /// Tells the scripts what only CDP can see. An engine that cannot say leaves them without it.
    pub async fn learn_hints(&self, child_frames: &[String]) {
        let owners = join_all(child_frames.iter().map(async |id| self.adopt(id, self.owner_of(id).await).await));
        let listeners = async { self.adopt("listening", self.listening().await.unwrap_or_default()).await };
        tokio::join!(owners, listeners, self.learn_closed_roots());
    }

    pub async fn learn_closed_roots(&self) {
        self.adopt("root", self.closed_roots().await.unwrap_or_default()).await;
    }

    async fn listening(&self) -> Option<Vec<u64>> {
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
        let mut kinds = HashMap::<_, HashSet<_>>::new();
        listeners.iter().for_each(|each| _ = kinds.entry(each.backend_node_id).or_default().insert(&each.r#type));
        let pressed = listeners.iter().filter(|each| POINTER_EVENTS.contains(&&*each.r#type));
        let own = pressed.filter(|each| kinds[&each.backend_node_id].len() <= MOST_EVENT_KINDS);
        Some(own.filter_map(|each| each.backend_node_id).take(MOST_LISTENERS).collect())
    }

    /// Listing every node is slow and closed roots are rare, so the markup is searched for one first.
    async fn closed_roots(&self) -> Option<Vec<u64>> {
        let params = json!({ "objectId": self.document_object, "includeShadowDOM": true });
        let markup = self.session.call("DOM.getOuterHTML", params).await.ok()?;
        if !markup["outerHTML"].as_str()?.contains(r#"shadowrootmode="closed""#) {
            return None;
        }
        // The tree comes in slices, since a reply may be nested only so deep.
        let mut roots = Vec::new();
        let mut slices = vec![json!({ "objectId": self.document_object })];
        while !slices.is_empty() {
            let replies = slices.drain(..).map(|mut params| {
                (params["depth"], params["pierce"]) = (20.into(), true.into());
                self.session.call("DOM.describeNode", params).into_future()
            });
            for reply in join_all(replies.collect::<Vec<_>>()).await.iter().flatten() {
                let mut nodes = vec![&reply["node"]];
                while let Some(node) = nodes.pop() {
                    roots.extend(node["backendNodeId"].as_u64().filter(|_| node["shadowRootType"] == "closed"));
                    if node["children"].is_null() && node["childNodeCount"].as_u64() > Some(0) {
                        slices.push(json!({ "backendNodeId": node["backendNodeId"] }));
                    }
                    let inner = ["children", "shadowRoots"].iter().filter_map(|key| node[key].as_array()).flatten();
                    nodes.extend(inner.filter(|node| node["shadowRootType"] != "user-agent"));
                }
            }
        }
        Some(roots)
    }

    async fn adopt(&self, kind: &str, nodes: impl IntoIterator<Item = u64>) {
        let nodes: HashSet<_> =
            nodes.into_iter().filter(|&node| !lock(&self.adopted).contains(&(node, kind.into()))).collect();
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
        let adopt = "function (...args) { this.adopt(...args) }";
        self.session.send(
            "Runtime.callFunctionOn",
            json!({ "objectId": self.api, "functionDeclaration": adopt, "arguments": arguments }),
        );
        self.session.send("Runtime.releaseObjectGroup", json!({ "objectGroup": group }));
        let mut adopted = lock(&self.adopted);
        if adopted.len() > 10 * MOST_LISTENERS {
            adopted.clear();
        }
        adopted.extend(nodes.into_iter().map(|node| (node, kind.into())));
    }
}

fn result_of(mut reply: Value) -> Result<Value> {
    match &reply["exceptionDetails"] {
        Value::Null => Ok(reply["result"].take()),
        thrown => match super::logs::preview(&thrown["exception"]) {
            words if words.contains("webrain: gone") => Err(Error::Gone),
            words => Err(Error::Protocol(format!("the page could not be read: {}", crate::clip(&words, 300)))),
        },
    }
}
