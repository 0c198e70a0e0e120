//! `webrain mcp --dialect weles`: one text item a reply, and failures as JSON-RPC errors.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorCode, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::server::take_ticket;
use crate::queue::{Claim, SessionKey};
use crate::tools::{CATALOG, DISPATCHER};
use crate::weles::{Weles, tools};
use crate::{Access, App, Call, Caller, Error, secrets};

const FAILURE: ErrorCode = ErrorCode(-32000);

pub(super) struct Server {
    app: Arc<App>,
    caller: Arc<Caller>,
    weles: Weles,
}

impl Server {
    pub fn new(app: Arc<App>, caller: Caller) -> Self {
        secrets::learn(&caller.settings);
        Self { app, caller: Arc::new(caller), weles: Weles::default() }
    }

    fn check_enabled(&self, name: &str) -> crate::Result<()> {
        let own = tools::Tool::named(name).and_then(|tool| tool.own_name);
        own.map_or(Ok(()), |own| CATALOG.find_enabled(own, &self.caller.settings).map(drop))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("webrain", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let enabled = tools::TOOLS.iter().filter(|tool| self.check_enabled(tool.name).is_ok());
        let listed = enabled.map(|tool| Tool::new(tool.name, tool.about, tool.schema()));
        Ok(ListToolsResult::with_all_items(listed.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let ticket = take_ticket(&mut context)?;
        let call = Call::new(Arc::clone(&self.app), &DISPATCHER, Arc::clone(&self.caller));
        let arguments = request.arguments.unwrap_or_default();
        let work = async {
            self.check_enabled(&request.name)?;
            // Calls on one page, or on one browser, run in the order received.
            let ids = ["pageId", "browserId"].iter().filter_map(|name| arguments.get(*name)?.as_str());
            let claims = ids.map(|id| Claim { session: SessionKey::Named(id.into()), access: Access::Exclusive });
            ticket.wait_for_turn(claims.collect()).await?;
            self.weles.call(&call, &request.name, arguments).await
        };
        match context.ct.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled())) {
            Ok(text) => Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
            Err(error) => {
                let message = crate::invocation::fit_commands(&error.to_string());
                Err(ErrorData::new(FAILURE, webrain_redact::global().text(&message).into_owned(), None))
            }
        }
    }
}
