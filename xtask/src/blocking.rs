//! The test harness for chores, which are not async.

use std::sync::LazyLock;

use serde_json::Value;
use tokio::runtime::Runtime;
use webrain_testkit::Home;

use crate::Result;

/// Runs a future on the one runtime, which also keeps sites and clients going between calls.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("a runtime starts"));
    RUNTIME.block_on(future)
}

/// A running `webrain mcp`, which is closed and awaited when this is dropped.
pub struct Server(pub webrain_testkit::Server);

impl Server {
    /// Starts it with `flags`.
    pub fn start(home: &Home, flags: &str) -> Self {
        Self(block_on(home.mcp(flags)))
    }

    /// Calls a tool, named without its prefix, and gives its text. A failed call is an error.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<String> {
        Ok(block_on(self.0.try_call(tool, arguments))?)
    }

    /// The same for a tool that answers with JSON.
    pub fn json(&self, tool: &str, arguments: Value) -> Result<Value> {
        let answer = block_on(self.0.call(tool, arguments));
        let text = answer.to_result()?;
        Ok(serde_json::from_str(answer.json_text().ok_or(text)?)?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        block_on(self.0.close());
    }
}
