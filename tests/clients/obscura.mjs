#!/usr/bin/env node
// A stand-in for Obscura: its command line and its endpoint, in front of Chromium's headless shell.
// It writes its arguments and proxy to the file `obscura.json` in WEBRAIN_HOME.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";

const args = process.argv.slice(2);
const home = process.env.WEBRAIN_HOME;
writeFileSync(`${home}/obscura.json`, JSON.stringify({ args, proxy: process.env.OBSCURA_PROXY }));
const flags = ["--remote-debugging-port=0", `--user-data-dir=${home}/stand-in`, "--disable-background-networking"];
const shell = spawn("chromium-headless-shell", process.getuid() === 0 ? [...flags, "--no-sandbox"] : flags);
createInterface(shell.stderr).on("line", (line) => {
  const [, port, path] = /listening on ws:\/\/127.0.0.1:(\d+)(\S+)/.exec(line) ?? [];
  if (!port) return;
  createServer((client) => {
    client.on("error", () => {});
    client.once("data", (request) => {
      const upstream = connect(port, "127.0.0.1").on("error", () => client.end());
      upstream.write(String(request).replace("GET /devtools/browser ", `GET ${path} `));
      client.pipe(upstream).pipe(client);
    });
  }).listen(args[args.indexOf("--port") + 1], "127.0.0.1");
});
