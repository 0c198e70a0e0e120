// Passes requests on to webrain with the token added and nothing else changed, until its stdin closes.
import { createServer, request } from "node:http";

const [target, token] = process.argv.slice(2);
const server = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  const onward = request(new URL(incoming.url ?? "/", target), { method: incoming.method, headers }, (response) => {
    outgoing.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
    response.pipe(outgoing);
  });
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
  outgoing.on("close", () => onward.destroy());
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
process.stdin.on("end", () => process.exit()).resume();
