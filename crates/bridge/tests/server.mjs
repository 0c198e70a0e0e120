// A stand-in MCP server for both layers. Its one argument is a JSON script:
//   log: a file that gets a line for the start and for each message received
//   stubborn: outlive a closed stdin, and ignore SIGTERM
//   on: { METHOD or TOOL: { say, noise, flood, exit, signal, silent, error, quote, result, text } }
import { appendFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { setInterval } from "node:timers";
import { runInNewContext } from "node:vm";

const script = JSON.parse(process.argv[2] ?? "{}");
const record = (entry) => script.log && appendFileSync(script.log, `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const item = (text) => ({ content: [{ type: "text", text }] });

let visits = 0;
const evaluate = (source) =>
  source.includes("location.origin")
    ? { href: `https://studio.example/${visits++}`, origin: "https://studio.example", visible: [true] }
    : runInNewContext(source);
const usual = {
  initialize: () => ({ protocolVersion: "2024-11-05", capabilities: { tools: {} } }),
  "tools/list": (_, params) => (params.cursor ? { tools: [{ name: "b" }] } : { tools: [{ name: "a" }], nextCursor: "2" }),
  weles_browser_start: () => item('{"browserId":"browser-1"}'),
  weles_page_new: () => item('{"pageId":"page-1"}'),
  weles_page_text: () => item("not JSON"),
  weles_page_evaluate: ({ expression }) => item(JSON.stringify(evaluate(expression) ?? null)),
  browser_evaluate: (args) => {
    const value = args.function.includes("innerText") ? "not JSON" : evaluate(`(${args.function})()`);
    return item(`### Result\n${JSON.stringify(value, null, 2)}\n### Ran Playwright code\n...`);
  },
};

record({ pid: process.pid, env: process.env });
if (script.stubborn) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, ...answer } = JSON.parse(line);
  const name = params?.name ?? method;
  record({ name, args: params?.arguments, answer });
  if (id === undefined || !method) continue;
  const rule = script.on?.[name] ?? {};
  if (rule.say) send(rule.say);
  if (rule.noise) process.stdout.write(`${rule.noise}\n`);
  if (rule.flood) process.stdout.write(`${"x".repeat(rule.flood)}\n`);
  if (rule.signal) process.kill(process.pid, rule.signal);
  if (rule.exit !== undefined) process.exit(rule.exit);
  if (rule.quote) {
    process.stderr.write(`bad request ${line}\n`);
    process.stdout.write(`filling ${encodeURIComponent(params.arguments.value)}\n`);
    send({ id, result: { ...item(`cannot ${line}`), isError: true } });
  } else if (rule.error) send({ id, error: rule.error });
  else if (rule.text) send({ id, result: item(rule.text) });
  else if (!rule.silent) send({ id, result: rule.result ?? usual[name]?.(params.arguments, params) ?? item("{}") });
}
