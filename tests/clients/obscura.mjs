#!/usr/bin/env node
// A stand-in for Obscura: Chromium's headless shell, behind Obscura's command line and with its departures from CDP and
// from the DOM, as its source has them. Layout, the timing of events and the rest of the DOM remain Chromium's.
// It writes its arguments and proxy to the file `obscura.json` in WEBRAIN_HOME.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import bundled from "playwright-core/lib/utilsBundle";

const { ws: WebSocket, wsServer: WebSocketServer } = bundled;

const ANSWERED_WITH_NOTHING_DONE =
  /^(Target\.setAutoAttach|Page\.setInterceptFileChooserDialog|Browser\.setDownloadBehavior|Emulation\.(?!setDeviceMetrics)|(Log|Security|CSS|Inspector|Debugger)\.)/;
const UNKNOWN = /^(DOMDebugger\.|Runtime\.terminateExecution|Page\.(getResourceContent|bringToFront))/;

/** Runs in each page, before anything else. */
function becomeObscura() {
  for (const name of ["", "Anchor", "Button", "IFrame", "Input", "Label", "Option", "Select", "Slot", "Template"]) {
    globalThis[`HTML${name}Element`] = globalThis.Element;
  }
  delete globalThis.CSSTransition;
  const computedStyle = globalThis.getComputedStyle;
  Object.assign(globalThis, { getComputedStyle: (element) => computedStyle(element), alert() {}, confirm: () => true });
}

/** Serves one client through a connection of its own to the shell. */
function serve(client, shellUrl) {
  const shell = new WebSocket(shellUrl).on("error", () => client.close());
  const opened = once(shell, "open");
  const tell = (message) => client.send(JSON.stringify(message));
  const waiting = new Map();
  /** The ids that were given out. Those of primitive values are the stand-in's own. */
  const objects = new Map();
  let lastId = 0;
  let heldResponse;

  const send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, ({ result, error }) => (error ? reject(error) : resolve(result)));
      shell.send(JSON.stringify({ id: lastId, method, params, sessionId }));
    });

  async function evaluate(method, params, sessionId) {
    const { objectId, functionDeclaration } = params;
    if (objectId && !objects.has(objectId)) throw new Error("the object has been released");
    const primitive = objects.get(objectId);
    const reply = await (primitive
      ? send("Runtime.evaluate", { ...params, expression: `(${functionDeclaration}).call(${primitive})` }, sessionId)
      : send(method, { ...params, contextId: undefined }, sessionId));
    const { result } = reply;
    if (result.objectId) objects.set(result.objectId, null);
    else if (!params.returnByValue) objects.set((result.objectId = `value-${lastId}`), `${JSON.stringify(result.value)}`);
    return reply;
  }

  async function answer({ method, params, sessionId }) {
    if (ANSWERED_WITH_NOTHING_DONE.test(method)) return {};
    if (UNKNOWN.test(method)) throw new Error(`Unknown method: ${method}`);
    switch (method) {
      case "LP.getMarkdown":
        throw new Error("No page");
      case "Browser.getVersion":
        return { product: "Chrome/145.0.0.0", userAgent: "Mozilla/5.0 (X11; Linux x86_64) Chrome/145.0.0.0" };
      case "Target.createTarget": {
        const target = await send(method, params);
        await send("Target.attachToTarget", { ...target, flatten: true });
        return target;
      }
      case "Page.enable":
        send("Page.addScriptToEvaluateOnNewDocument", { source: `(${becomeObscura})()` }, sessionId);
        break;
      case "Page.createIsolatedWorld":
        return { executionContextId: 100 };
      case "Page.addScriptToEvaluateOnNewDocument":
        return send(method, { source: params.source }, sessionId);
      case "Page.navigate":
        if (params.url.startsWith("file:")) throw new Error("Page.navigate to file:// is disabled");
        break;
      case "Fetch.enable":
        return send("Network.setBlockedURLs", { urls: params.patterns.map((it) => it.urlPattern ?? "*") }, sessionId);
      case "Input.dispatchKeyEvent":
        if (!params.text && params.key !== "Backspace") return {};
        break;
      case "Runtime.releaseObjectGroup":
        objects.clear();
        return {};
      case "Runtime.evaluate":
      case "Runtime.callFunctionOn":
        return evaluate(method, params, sessionId);
      case "DOM.resolveNode": {
        const reply = await send(method, { backendNodeId: params.backendNodeId }, sessionId);
        objects.set(reply.object.objectId, null);
        return reply;
      }
    }
    return send(method, params, sessionId);
  }

  client.on("close", () => shell.close());
  client.on("message", async (data) => {
    await opened;
    const command = JSON.parse(data);
    const { id, sessionId } = command;
    answer(command).then(
      (result) => tell({ id, sessionId, result }),
      ({ message }) => tell({ id, sessionId, error: { code: -32601, message } }),
    );
  });
  shell.on("message", (data) => {
    const message = JSON.parse(data);
    if (message.id) return waiting.get(message.id)(message);
    // A document's response is reported after the document, and without the address that it came from.
    if (message.method === "Network.responseReceived" && message.params.type === "Document") {
      delete message.params.response.remoteIPAddress;
      heldResponse = message;
      return;
    }
    tell(message);
    if (message.method === "Page.frameNavigated" && heldResponse) {
      tell(heldResponse);
      heldResponse = undefined;
    }
  });
}

const args = process.argv.slice(2);
const home = process.env.WEBRAIN_HOME;
writeFileSync(`${home}/obscura.json`, JSON.stringify({ args, proxy: process.env.OBSCURA_PROXY }));
const flags = ["--remote-debugging-port=0", `--user-data-dir=${home}/stand-in`, "--disable-background-networking"];
const shell = spawn("chromium-headless-shell", process.getuid() === 0 ? [...flags, "--no-sandbox"] : flags);
createInterface(shell.stderr).on("line", (line) => {
  const [, url] = /listening on (ws:\S+)/.exec(line) ?? [];
  if (!url) return;
  const port = Number(args[args.indexOf("--port") + 1]);
  new WebSocketServer({ host: "127.0.0.1", port }).on("connection", (client) => serve(client, url));
});
