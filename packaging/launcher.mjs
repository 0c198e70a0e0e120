#!/usr/bin/env node
// The `webrain` command of the npm package. It runs the program in this platform's package, as if that had been started
// in its place: with the same arguments and streams, the same signals and the same ending.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { isatty } from "node:tty";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const isWindows = process.platform === "win32";

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`webrain: ${message}`);
  process.exit(1);
}

function findProgram() {
  const name = `@webrain/${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/webrain${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${name} is missing. Install webrain again without --omit=optional. ` +
        "If there is no such package for this system, build it: cargo install --locked webrain",
    );
  }
}

/**
 * SIGKILL cannot be passed on, so a shell waits for its stdin to close, as it does when we die, and then ends the
 * program. Windows ends a Node process's children by itself.
 * @param {number} pid
 */
function startWatcher(pid) {
  const script = 'read -r _; kill "$0"';
  return spawn("/bin/sh", ["-c", script, String(pid)], { stdio: ["pipe", "ignore", "ignore"], detached: true });
}

const program = findProgram();

/** @param {NodeJS.Signals} signal */
function passOn(signal) {
  // A terminal sends Ctrl-C to the program too, which would take a second one as an order to stop at once.
  if (signal !== "SIGINT" || !isatty(0)) child.kill(signal);
}
for (const signal of SIGNALS) process.on(signal, passOn);

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
const watcher = child.pid && !isWindows ? startWatcher(child.pid) : undefined;

child.on("error", (error) => fail(`${program} did not start: ${error.message}`));
child.on("exit", (code, signal) => {
  watcher?.kill();
  process.exitCode = code ?? 1;
  if (signal) {
    process.off(signal, passOn);
    process.kill(process.pid, signal);
  }
});
