/** The server's log, which follows the level of the output channel. */
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { logLevelNotification } from "./protocol";

const LEVELS: Record<vscode.LogLevel, string> = {
  [vscode.LogLevel.Off]: "off",
  [vscode.LogLevel.Trace]: "trace",
  [vscode.LogLevel.Debug]: "debug",
  [vscode.LogLevel.Info]: "info",
  [vscode.LogLevel.Warning]: "warn",
  [vscode.LogLevel.Error]: "error",
};

export function sendLogLevel(client: LanguageClient | undefined, log: vscode.LogOutputChannel): void {
  if (client?.isRunning()) {
    client.sendNotification(logLevelNotification, { level: LEVELS[log.logLevel] }).catch((error: unknown) => {
      log.debug(String(error));
    });
  }
}

/** Copies the server's output to the log. A line without a level, such as a panic report, is logged as an error. */
export function forwardLog(output: Readable, log: vscode.LogOutputChannel): void {
  createInterface({ input: output }).on("line", (line) => {
    const [, level, message] = /^\s*[\d.]+s\s+(TRACE|DEBUG|INFO|WARN) (.*)/.exec(line) ?? [];
    const method = (["trace", "debug", "info", "warn"] as const).find((name) => name === level?.toLowerCase());
    log[method ?? "error"](message ?? line);
  });
}
