// Completes the checkout with an official TypeScript client, and prints the last answer.
// Arguments: the client (v1 or v2), the shop's address, then the webrain program or an HTTP address and its token.
import { Client as Client2, StreamableHTTPClientTransport as Http2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [version, shop, server, token] = process.argv.slice(2);
const [Client, Stdio, Http] = version === "v1" ? [Client1, Stdio1, Http1] : [Client2, Stdio2, Http2];
const options = version === "v1" ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const client = new Client({ name: "checkout", version: "1" }, options);
await client.connect(
  token
    ? new Http(new URL(server), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
    : new Stdio({ command: server, args: ["mcp"], env: process.env }),
);

const { tools } = await client.listTools();
async function call(tool, args) {
  const { name } = tools.find((listed) => listed.name === `webrain_${tool}`);
  const { isError, content } = await client.callTool({ name, arguments: args });
  if (isError) throw new Error(content[0].text);
  return content[0].text;
}

const view = await call("navigate", { url: shop });
await call("type", { target: /textbox "Full name" \[(e\d+)\]/.exec(view)[1], text: "Zoë 山田 🌊" });
await call("select", { target: "Country", value: "Portugal" });
await call("click", { target: 'checkbox "I agree"' });
console.log(await call("click", { target: "Place order" }));
await client.close();
