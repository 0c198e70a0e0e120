//! Telling the scripts what only CDP can see: listeners, closed shadow roots, frames, and other sites' style sheets.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::world::World;
use crate::{lock, script};

const POINTER_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A node that listens for more types of event than this is a framework's root, which handles the whole app's events.
const MAX_EVENT_TYPES: usize = 20;
/// Each listener costs a round trip the first time that it is seen.
const MAX_LISTENERS: usize = 5000;
const MAX_REMEMBERED_HINTS: usize = 10 * MAX_LISTENERS;
/// How many levels of the DOM one reply has, since a reply may be nested only so deep.
const DOM_LEVELS_PER_REPLY: u32 = 20;
const MAX_STYLE_SHEETS: usize = 50;

/// The backend ids of the nodes that listen for clicks, and for `cut`.
#[derive(Default)]
struct Listening {
    clicks: Vec<u64>,
    cuts: Vec<u64>,
}

impl World {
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
        if !self.is_isolated() {
            return;
        }
        let owners = join_all(child_frames.iter().map(async |id| self.send_hints(id, self.owner_of(id).await).await));
        tokio::join!(owners, self.learn_about_changed_parts(!child_frames.is_empty()));
    }

    async fn learn_about_changed_parts(&self, has_frames: bool) {
        let is_cached = lock(&self.last_read).is_cached;
        let parts = if is_cached { self.call(script::parts_to_hint()).await.unwrap_or_default() } else { None };
        let Some(parts) = parts else { return self.learn_about(&self.document_object, has_frames).await };
        let learn_about_part = async |&number: &u32| {
            // The part as the page's own world has it.
            let node = json!({ "backendNodeId": self.backend_id(number).await.ok()? });
            let object = self.session.call("DOM.resolveNode", node).await.ok()?["object"]["objectId"].take();
            self.learn_about(&object, has_frames).await;
            self.session.send("Runtime.releaseObject", json!({ "objectId": object }));
            Some(())
        };
        join_all(parts.iter().map(learn_about_part)).await;
    }

    async fn learn_about(&self, root: &Value, has_frames: bool) {
        let listeners = async {
            let Listening { clicks, cuts } = self.listeners(root).await.unwrap_or_default();
            let send = async |kind: &str, nodes: Vec<u64>| {
                let own = if has_frames { self.without_those_of_frames(kind, nodes).await } else { nodes };
                self.send_hints(kind, own).await;
            };
            tokio::join!(send("listening", clicks), send("cutting", cuts));
        };
        tokio::join!(listeners, self.learn_closed_roots_in(root));
    }

    /// CDP lists the listeners in child frames too. Once such a node has been handed to this document's scripts, it is
    /// no `Element` to the scripts of its own frame, and would be missing from the view.
    async fn without_those_of_frames(&self, kind: &str, mut nodes: Vec<u64>) -> Vec<u64> {
        nodes.retain(|&node| !lock(&self.sent_hints).contains(&(node, kind.into())));
        let is_own = async |&node: &u64| {
            let resolved = self.session.call("DOM.resolveNode", json!({ "backendNodeId": node })).await.ok()?;
            let object = json!({ "objectId": resolved["object"]["objectId"] });
            // A call fails if its argument is of another frame.
            let call =
                json!({ "objectId": self.document_object, "functionDeclaration": "() => {}", "arguments": [object] });
            let called = self.session.call("Runtime.callFunctionOn", call);
            self.session.send("Runtime.releaseObject", object);
            Some(called.await.is_ok())
        };
        let mut own = Vec::new();
        for (&node, is_own) in nodes.iter().zip(join_all(nodes.iter().map(is_own)).await) {
            match is_own {
                Some(true) => own.push(node),
                Some(false) => {
                    lock(&self.sent_hints).insert((node, kind.into()));
                }
                None => {}
            }
        }
        own
    }

    pub async fn learn_closed_roots(&self) {
        if self.is_isolated() {
            self.learn_closed_roots_in(&self.document_object).await;
        }
    }

    async fn learn_closed_roots_in(&self, root: &Value) {
        self.send_hints("root", self.closed_roots(root).await.unwrap_or_default()).await;
    }

    /// The text comes from what the browser has loaded, and goes only to our own world.
    pub async fn learn_style_sheets(&self, urls: &[String]) {
        let learn = async |url: &String| {
            let resource = self.session.call("Page.getResourceContent", json!({ "frameId": self.frame, "url": url }));
            let resource = resource.await.ok().filter(|resource| resource["base64Encoded"] == false);
            let text = resource.and_then(|resource| Some(resource["content"].as_str()?.to_owned()));
            let _ = self.call(script::add_style_sheet(url, text)).await;
        };
        join_all(urls.iter().take(MAX_STYLE_SHEETS).map(learn)).await;
    }

    async fn listeners(&self, root: &Value) -> Option<Listening> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listener {
            r#type: String,
            backend_node_id: Option<u64>,
        }
        let params = json!({ "objectId": root, "depth": -1, "pierce": true });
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
    async fn closed_roots(&self, root: &Value) -> Option<Vec<u64>> {
        let params = json!({ "objectId": root, "includeShadowDOM": true });
        let markup = self.session.call("DOM.getOuterHTML", params).await.ok()?;
        if !markup["outerHTML"].as_str()?.contains(r#"shadowrootmode="closed""#) {
            return None;
        }
        let mut roots = Vec::new();
        let mut subtrees = vec![json!({ "objectId": root })];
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
