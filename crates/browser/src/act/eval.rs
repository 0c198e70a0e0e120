//! Running the caller's script in the page's own world.

use std::time::Duration;

use serde_json::{Value, json};
use webrain_cdp::{Reply, Session};

use crate::page::console_text::preview;
use crate::target::TargetKind;
use crate::{Engine, Error, Result, Tab, Target, clip};

const MAX_SCRIPT_BYTES: usize = 1 << 20;
const TO_JSON: &str = include_str!("../../page/value.js");

impl Tab {
    /// Runs an expression, a function or statements, awaits the result and gives it as JSON. With a target, the script
    /// runs in that element's frame and knows it as `el`.
    pub async fn eval(&self, script: &str, target: Option<&Target>, time_limit: Duration) -> Result<Value> {
        if script.len() > MAX_SCRIPT_BYTES {
            return Err(Error::Invalid(format!("a script is at most {MAX_SCRIPT_BYTES} bytes; send less")));
        }
        self.admit_script().await?;
        self.page.record_user_gesture();
        let group = format!("webrain-eval-{:p}", &script);
        let (session, element) = match target {
            Some(target) => {
                let node = self.find_target(target, TargetKind::Pointer).await?.1.node;
                let world = self.world_of(node)?;
                let params = json!({ "backendNodeId": world.backend_id(node.number).await?, "objectGroup": group });
                let element =
                    self.unless_stopped(world.session.call("DOM.resolveNode", params)).await?["object"]["objectId"]
                        .take();
                (world.session.clone(), Some(element))
            }
            None => {
                let top = self.top().await?;
                if let Some(error) = top.error {
                    return Err(error);
                }
                (top.session, None)
            }
        };
        let evaluation = Evaluation { tab: self, session: &session, element, group: &group, time_limit };
        let value = evaluation.run(script).await;
        // Obscura would release every object, our scripts among them.
        if self.page.engine() != Engine::Obscura {
            session.send("Runtime.releaseObjectGroup", json!({ "objectGroup": group }));
        }
        value
    }
}

struct Evaluation<'a> {
    tab: &'a Tab,
    session: &'a Session,
    element: Option<Value>,
    group: &'a str,
    time_limit: Duration,
}

impl Evaluation<'_> {
    /// Tries the script as an expression, as console input, and as a function body. Each form is compiled before it
    /// is run, so that a syntax error is found without running anything twice.
    async fn run(&self, script: &str) -> Result<Value> {
        let expression = format!("return ({}\n)", script.trim().trim_end_matches(';'));
        let returns = script.split(|c: char| !c.is_alphanumeric()).any(|word| word == "return");
        let mut result = self.compile(&expression).await;
        if matches!(result, Err(Error::Script(_))) && self.element.is_none() {
            // The value of the last statement, as in a console.
            let params = json!({
                "expression": script, "replMode": true, "awaitPromise": true, "userGesture": true,
                "objectGroup": self.group,
            });
            result = self.result_of(self.session.call("Runtime.evaluate", params)).await;
        }
        if let Err(Error::Script(message)) = &result
            && (self.element.is_some() || (returns && message.contains("Illegal return")))
        {
            result = self.compile(script).await;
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
            "objectId": result["objectId"], "functionDeclaration": TO_JSON, "arguments": arguments,
            "awaitPromise": true, "returnByValue": true, "userGesture": true,
        });
        Ok(self.result_of(self.session.call("Runtime.callFunctionOn", params)).await?["value"].take())
    }

    async fn compile(&self, body: &str) -> Result<Value> {
        let reply = match &self.element {
            Some(element) => {
                let factory = format!("function () {{ return async function (el, element = el) {{ {body}\n}} }}");
                self.session
                    .call("Runtime.callFunctionOn", json!({ "objectId": element, "functionDeclaration": factory }))
            }
            None => {
                let function = format!("(async function () {{ {body}\n}})");
                self.session.call("Runtime.evaluate", json!({ "expression": function, "objectGroup": self.group }))
            }
        };
        self.result_of(reply).await
    }

    async fn result_of(&self, reply: Reply) -> Result<Value> {
        let reply = async {
            match reply.timeout(self.time_limit).await {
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
