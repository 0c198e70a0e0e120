//! Running the caller's script in the page's own world.

use std::time::Duration;

use serde_json::{Value, json};
use webrain_cdp::{Reply, Session};

use crate::page::logs::preview;
use crate::target::Want;
use crate::{Error, Result, Tab, Target, clip};

const LONGEST_SCRIPT: usize = 1 << 20;
const AS_DATA: &str = include_str!("../../page/value.js");

impl Tab {
    /// Runs an expression, a function or statements, awaits the result and gives it as JSON. With a target, the script
    /// runs in that element's frame and knows it as `el`.
    pub async fn eval(&self, script: &str, target: Option<&Target>, patience: Duration) -> Result<Value> {
        if script.len() > LONGEST_SCRIPT {
            return Err(Error::Invalid(format!("a script is at most {LONGEST_SCRIPT} bytes; send less")));
        }
        self.admit_script().await?;
        let group = format!("webrain-eval-{:p}", &script);
        let (session, element) = match target {
            Some(target) => {
                let node = self.find_target(target, Want::Pointer).await?.1.node;
                let world = self.world_of(node)?;
                let params = json!({ "backendNodeId": world.backend_id(node.number).await?, "objectGroup": group });
                let element =
                    self.unless_stopped(world.session.call("DOM.resolveNode", params)).await?["object"]["objectId"]
                        .take();
                (world.session.clone(), Some(element))
            }
            None => {
                let top = self.top().await?;
                top.error.map_or(Ok((top.session, None)), Err)?
            }
        };
        let run = Run { tab: self, session: &session, element, group: &group, patience };
        let value = run.script(script).await;
        session.send("Runtime.releaseObjectGroup", json!({ "objectGroup": group }));
        value
    }
}

struct Run<'a> {
    tab: &'a Tab,
    session: &'a Session,
    element: Option<Value>,
    group: &'a str,
    patience: Duration,
}

impl Run<'_> {
    /// Each form is only defined before it is run, so that a syntax error is found without running anything twice.
    async fn script(&self, script: &str) -> Result<Value> {
        let expression = format!("return ({}\n)", script.trim().trim_end_matches(';'));
        let returns = script.split(|c: char| !c.is_alphanumeric()).any(|word| word == "return");
        let mut result = self.define(&expression).await;
        if matches!(result, Err(Error::Script(_))) && self.element.is_none() {
            // The value of the last statement, as in a console.
            let params = json!({ "expression": script, "replMode": true, "awaitPromise": true, "userGesture": true, "objectGroup": self.group });
            result = self.answer(self.session.call("Runtime.evaluate", params)).await;
        }
        if matches!(&result, Err(Error::Script(words)) if self.element.is_some() || (returns && words.contains("Illegal return")))
        {
            result = self.define(script).await;
        }
        let mut result = result?;
        if result["objectId"].is_null() {
            return Ok(if result["unserializableValue"].is_null() {
                result["value"].take()
            } else {
                result["description"].take()
            });
        }
        let arguments: Vec<_> = self.element.iter().map(|id| json!({ "objectId": id })).collect();
        let params = json!({
            "objectId": result["objectId"], "functionDeclaration": AS_DATA, "arguments": arguments,
            "awaitPromise": true, "returnByValue": true, "userGesture": true,
        });
        Ok(self.answer(self.session.call("Runtime.callFunctionOn", params)).await?["value"].take())
    }

    async fn define(&self, body: &str) -> Result<Value> {
        let reply = match &self.element {
            Some(element) => {
                let maker = format!("function () {{ return async function (el, element = el) {{ {body}\n}} }}");
                self.session
                    .call("Runtime.callFunctionOn", json!({ "objectId": element, "functionDeclaration": maker }))
            }
            None => {
                let function = format!("(async function () {{ {body}\n}})");
                self.session.call("Runtime.evaluate", json!({ "expression": function, "objectGroup": self.group }))
            }
        };
        self.answer(reply).await
    }

    async fn answer(&self, reply: Reply) -> Result<Value> {
        let reply = async {
            match reply.timeout(self.patience).await {
                Err(webrain_cdp::Error::Timeout { seconds, .. }) => {
                    self.tab.page.stop_endless_scripts().await;
                    Err(Error::ScriptTimeout(seconds))
                }
                other => Ok(other?),
            }
        };
        let mut reply = self.tab.page.unless_interrupted(reply).await?;
        match &reply["exceptionDetails"]["exception"] {
            Value::Null => Ok(reply["result"].take()),
            thrown => Err(Error::Script(clip(preview(thrown).split("\n    at ").next().unwrap_or_default(), 1000))),
        }
    }
}
