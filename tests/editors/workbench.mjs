// Real VS Code: code-server on loopback, driven through Chromium.
import { execFileSync, spawn } from "node:child_process";
import path from "node:path";
import { chromium } from "playwright-core";
import { eventually, repository } from "../project.mjs";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.enableExperiments": false,
  "workbench.colorTheme": "Light Modern",
  "workbench.settings.enableNaturalLanguageSearch": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "typescript.validate.enable": false,
  "typescript.tsserver.useSyntaxServer": "never",
  "npm.fetchOnlinePackageInfo": false,
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
};
const CHROMIUM =
  "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
const SERVE = "--bind-addr 127.0.0.1:0 --disable-proxy --ignore-last-opened --disable-getting-started-override";

export const openBrowser = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [...CHROMIUM.split(" "), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

/** `workspace` is a `.code-workspace` file to open in place of the project's folder. */
export async function openWorkbench(
  { scratch, root, home, write },
  file,
  { workspace, settings, isTrusted = true } = {},
) {
  write(`${scratch}/data/User/settings.json`, JSON.stringify({ ...SETTINGS, ...settings }));
  write(`${scratch}/config.yaml`, "auth: none\n");
  const node = `${process.env.CODE_SERVER}/bin/node`;
  const options = { env: { HOME: home, PATH: "/usr/bin:/bin", EXTENSIONS_GALLERY: "{}" } };
  const common = [
    `${process.env.CODE_SERVER}/share/code-server/out/node/entry.js`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  common.push(
    "--config",
    `${scratch}/config.yaml`,
    "--user-data-dir",
    `${scratch}/data`,
    "--extensions-dir",
    `${scratch}/extensions`,
  );
  const vsix = path.join(repository, `editors/vscode/whichrules-${process.platform}-${process.arch}.vsix`);
  execFileSync(node, [...common, "--install-extension", vsix], options);

  const trust = isTrusted ? ["--disable-workspace-trust"] : [];
  const server = spawn(node, [...common, ...SERVE.split(" "), ...trust], {
    ...options,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  let browser, page;
  const close = async () => {
    await browser?.close();
    if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid);
  };
  try {
    let output = "";
    server.stdout.on("data", (chunk) => (output += chunk));
    const host = await eventually(() => output.match(/listening on http:\/\/(127\.0\.0\.1:\d+)/)[1]);
    browser = await openBrowser();
    page = await browser.newPage({ viewport: { width: 1180, height: 620 } });
    page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 90_000));
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${encodeURI(path.join(root, file))}`]]);
    const opened = workspace ? `workspace=${encodeURIComponent(workspace)}` : `folder=${encodeURIComponent(root)}`;
    await page.goto(`http://${host}/?${opened}&payload=${encodeURIComponent(payload)}`);
    await page.locator('[id="whichrules.whichrules.whichrules"]').waitFor({ timeout: 120_000 });
  } catch (error) {
    // Whatever is left running would keep the test from ending.
    await close();
    throw error;
  }

  const pick = (text, options) =>
    page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click(options);
  const palette = (typed, text) =>
    eventually(async () => {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(typed, { timeout: 5000 });
      await pick(text, { timeout: 5000 });
    });
  const activeTab = (text) => page.locator(".editor-group-container.active .tab.active", { hasText: text });
  const popup = page.locator(".monaco-resizable-hover .monaco-hover:visible");
  return {
    page,
    pick,
    status: (text) => page.locator('[id="whichrules.whichrules.whichrules"]', { hasText: text }),
    message: (text) => page.locator(".notification-list-item-message", { hasText: text }),
    isAt: async (file, line) => {
      await activeTab(file).waitFor();
      await page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
    },
    /** The process id of the extension's server. */
    serverId: () =>
      Number(execFileSync("pgrep", ["-f", `^${scratch}/extensions/.*/whichrules lsp`], { encoding: "utf8" })),
    command: (title) => palette(`>${title}`, title),
    /** Opens a menu of code actions until it offers `title`. It is filled once, maybe before the server has caught up. */
    offer: (command, title) =>
      eventually(async () => {
        await palette(`>${command}`, command);
        const action = page.locator(".action-widget .monaco-list-row", { hasText: title });
        await action.waitFor({ timeout: 10_000 }).catch(async (error) => {
          await page.keyboard.press("Escape");
          throw error;
        });
      }),
    open: async (name) => {
      await palette(name, path.basename(name));
      await activeTab(path.basename(name)).waitFor();
    },
    /** Tries again, since the Explorer drops its input box when it redraws. */
    renameInExplorer: async (name, newName) => {
      await eventually(async () => {
        await page.locator(".explorer-folders-view .label-name", { hasText: name }).last().click({ timeout: 5000 });
        await page.keyboard.press("F2");
        await page.locator(".explorer-folders-view input").fill(newName, { timeout: 5000 });
      });
      await page.keyboard.press("Enter");
    },
    /** Wait for a lens before moving the focus: VS Code drops a pending refresh when its editor loses the focus. */
    lens: (text) => page.locator(".codelens-decoration a:visible", { hasText: text }),
    /** The text of the hover on a word, once it holds `expected`. */
    hover: (word, expected, occurrence = 0) =>
      eventually(async () => {
        await page.mouse.move(600, 5);
        const box = await page.locator(".view-line span span", { hasText: word }).nth(occurrence).boundingBox();
        await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 4 });
        await popup.filter({ hasText: expected }).waitFor({ timeout: 4000 });
        return popup.innerText();
      }),
    leaveHover: async () => {
      await page.mouse.move(600, 5, { steps: 4 });
      await page.keyboard.press("Escape");
      await popup.waitFor({ state: "hidden" });
    },
    /** The webview that shows `text`. */
    webview: (text) =>
      eventually(async () => {
        for (const frame of page.frames().slice(1)) {
          if (await frame.locator("main", { hasText: text }).count()) return frame;
        }
        throw new Error(`no page shows ${text}`);
      }),
    /** The ratio that WCAG defines. */
    contrastOnWhite: async (element) => {
      const channels = await element.evaluate((text) => {
        const canvas = text.ownerDocument.createElement("canvas").getContext("2d");
        canvas.fillStyle = text.ownerDocument.defaultView.getComputedStyle(text).color;
        canvas.fillRect(0, 0, 1, 1);
        return [...canvas.getImageData(0, 0, 1, 1).data];
      });
      const [red, green, blue] = channels.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
      return 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
    },
    screenshot: (name) =>
      process.env.SCREENSHOTS &&
      page.screenshot({ animations: "disabled", path: path.resolve(process.env.SCREENSHOTS, `${name}.png`) }),
    close,
  };
}
