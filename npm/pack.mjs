// Writes one of the npm packages as a tarball, at the crate's version.
// Usage: node npm/pack.mjs FOLDER                     the launcher, `whichrules`
//        node npm/pack.mjs FOLDER --only PLATFORM     the same, asking for no other platform's package
//        node npm/pack.mjs FOLDER PROGRAM PLATFORM    the program, as in `whichrules-linux-x64`
import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** @typedef {{ manifest: object, files: Record<string, string>, executable: string }} Package */

const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];
const repository = path.resolve(import.meta.dirname, "..");
const crate = readFileSync(path.join(repository, "Cargo.toml"), "utf8");

/** @param {string} key */
const ofCrate = (key) => crate.match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1];
const common = { version: ofCrate("version"), license: ofCrate("license") };

/**
 * @param {string[]} platforms
 * @returns {Package}
 */
function launcher(platforms) {
  return {
    manifest: {
      name: "whichrules",
      ...common,
      description: ofCrate("description"),
      bin: { whichrules: "launcher.mjs" },
      engines: { node: ">=18" },
      optionalDependencies: Object.fromEntries(platforms.map((platform) => [`whichrules-${platform}`, common.version])),
    },
    files: {
      "launcher.mjs": "npm/launcher.mjs",
      "README.md": "README.md",
      "whichrules.schema.json": "whichrules.schema.json",
    },
    executable: "launcher.mjs",
  };
}

/**
 * @param {string} program
 * @param {string} platform
 * @returns {Package}
 */
function forPlatform(program, platform) {
  const [os, cpu] = platform.split("-");
  const executable = os === "win32" ? "whichrules.exe" : "whichrules";
  return {
    manifest: {
      name: `whichrules-${platform}`,
      ...common,
      description: `The whichrules program for ${platform}. Install \`whichrules\`, which chooses it.`,
      os: [os],
      cpu: [cpu],
      preferUnplugged: true,
    },
    files: { [executable]: path.resolve(program) },
    executable,
  };
}

/**
 * @param {Package} contents
 * @param {string} destination
 */
function pack({ manifest, files, executable }, destination) {
  const staging = mkdtempSync(path.join(tmpdir(), "whichrules-npm-"));
  try {
    writeFileSync(path.join(staging, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const [name, source] of Object.entries({ ...files, LICENSE: "LICENSE" })) {
      copyFileSync(path.resolve(repository, source), path.join(staging, name));
    }
    chmodSync(path.join(staging, executable), 0o755);
    // Through a shell, since npm is a batch file on Windows.
    const tarball = execSync("npm pack --silent", { cwd: staging, encoding: "utf8" }).trim();
    mkdirSync(destination, { recursive: true });
    copyFileSync(path.join(staging, tarball), path.join(destination, tarball));
    console.log(path.join(destination, tarball));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

const [destination, program, platform = ""] = process.argv.slice(2);
if (destination === undefined || (program !== undefined && !PLATFORMS.includes(platform))) {
  console.error(`Usage: node npm/pack.mjs FOLDER [PROGRAM|--only ${PLATFORMS.join("|")}]`);
  process.exit(2);
}
if (program === undefined) pack(launcher(PLATFORMS), destination);
else if (program === "--only") pack(launcher([platform]), destination);
else pack(forPlatform(program, platform), destination);
