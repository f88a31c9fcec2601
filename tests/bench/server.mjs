// Just enough of an LSP client to time a server.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

export class Server {
  #waiting = [];
  #buffer = Buffer.alloc(0);
  #counter = 0;

  constructor(command, root) {
    this.root = root;
    this.process = spawn(command[0], command.slice(1), { cwd: root, stdio: ["pipe", "pipe", "ignore"] });
    this.process.stdout.on("data", (chunk) => this.#read(chunk));
  }

  #read(chunk) {
    this.#buffer = Buffer.concat([this.#buffer, chunk]);
    for (let end; (end = this.#buffer.indexOf("\r\n\r\n")) >= 0;) {
      const stop = end + 4 + Number(this.#buffer.subarray(0, end).toString().match(/\d+/)[0]);
      if (this.#buffer.length < stop) return;
      const message = JSON.parse(this.#buffer.subarray(end + 4, stop));
      this.#buffer = this.#buffer.subarray(stop);
      if (message.method && "id" in message && !this.process.killed) this.#send({ id: message.id, result: null });
      this.#waiting = this.#waiting.filter(({ wants, resolve }) => !(wants(message) && (resolve(message), true)));
    }
  }

  #send(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    this.process.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  until = (wants) => new Promise((resolve) => this.#waiting.push({ wants, resolve }));
  uri = (file) => pathToFileURL(path.join(this.root, file)).href;
  diagnostics = (file) =>
    this.until(
      (message) => message.method === "textDocument/publishDiagnostics" && message.params.uri === this.uri(file),
    );

  async request(method, params) {
    const id = ++this.#counter;
    this.#send({ id, method, params });
    return (await this.until((message) => message.id === id && !message.method)).result;
  }

  async start() {
    const rootUri = pathToFileURL(this.root).href;
    await this.request("initialize", {
      processId: null,
      rootUri,
      capabilities: { window: { workDoneProgress: true } },
    });
    this.#send({ method: "initialized", params: {} });
  }

  open(file) {
    const text = readFileSync(path.join(this.root, file), "utf8");
    this.#send({
      method: "textDocument/didOpen",
      params: { textDocument: { uri: this.uri(file), languageId: "markdown", version: 0, text } },
    });
    return text;
  }

  close = (file) => this.#send({ method: "textDocument/didClose", params: { textDocument: { uri: this.uri(file) } } });

  /** Sends the whole text, which every server takes. */
  change(file, text) {
    this.#send({
      method: "textDocument/didChange",
      params: { textDocument: { uri: this.uri(file), version: ++this.#counter }, contentChanges: [{ text }] },
    });
  }

  about = (method, file, line) =>
    this.request(`textDocument/${method}`, { textDocument: { uri: this.uri(file) }, position: { line, character: 0 } });
  mebibytes = (field) =>
    readFileSync(`/proc/${this.process.pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)[1] / 1024;

  /** Of the threads that are running now. */
  cpuMilliseconds() {
    const threads = `/proc/${this.process.pid}/task`;
    const nanoseconds = (thread) => {
      try {
        return Number(readFileSync(`${threads}/${thread}/schedstat`, "utf8").split(" ")[0]);
      } catch (error) {
        // A helper thread may end between the listing and this.
        if (!["ENOENT", "ESRCH"].includes(error.code)) throw error;
        return 0;
      }
    };
    return readdirSync(threads).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
  }
}
