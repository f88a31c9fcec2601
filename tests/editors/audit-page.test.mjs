// The file that `audit --format html` writes, in a real browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createProject } from "../project.mjs";
import { openBrowser } from "./workbench.mjs";

test("the page needs no network, fits a narrow window, and shows an odd name as text", async (t) => {
  const { scratch, root, home, write } = createProject("shop", "shop");
  const name = `<img src=x onerror="document.title='ran'">`;
  write(`${name}/CLAUDE.md`, "Keep it simple.\n".repeat(200));
  const options = { cwd: root, env: { HOME: home, PATH: process.env.PATH } };
  write(`${scratch}/audit.html`, execFileSync(process.env.WHICHRULES, ["audit", "--format", "html"], options));

  const browser = await openBrowser();
  t.after(() => browser.close());
  for (const colorScheme of ["light", "dark"]) {
    const page = await browser.newPage({ viewport: { width: 400, height: 700 }, colorScheme });
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(`${scratch}/audit.html`).href);
    assert.equal(requests.length, 1);
    assert.equal(await page.locator("img, script").count(), 0);
    assert.ok((await page.locator("main").innerText()).includes(name));
    assert.equal(await page.locator("html").evaluate((box) => box.scrollWidth - box.clientWidth), 0);
    for (const picture of [".segment", ".tile"])
      assert.ok((await page.locator(picture).first().boundingBox()).width > 0);
  }
});
