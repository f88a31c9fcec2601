#!/usr/bin/env node
// Runs the program that npm installed for this platform, on the same standard streams.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";

const platformPackage = `whichrules-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findProgram() {
  const name = process.platform === "win32" ? "whichrules.exe" : "whichrules";
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/${name}`);
  } catch {
    return fail(
      `the package \`${platformPackage}\`, which holds the program, is not installed. ` +
        "Install again without `--omit=optional`. If there is none for this platform, build whichrules with Cargo.",
    );
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) =>
  fail(`cannot run \`${program}\`: ${error.message}. Install \`${platformPackage}\` again.`),
);

// An editor stops a server by a signal, which would otherwise end only the launcher.
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) process.on(signal, () => child.kill(signal));

child.on("exit", (status, signal) => {
  if (signal === null) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
