// Packs the extension with a server.
// Usage: npm run package -- [SERVER [TARGET]], by default this platform's release build.
import { chmodSync, copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { createVSIX } from "@vscode/vsce";

const target = process.argv[3] ?? `${process.platform}-${process.arch}`;
const name = target.startsWith("win32") ? "whichrules.exe" : "whichrules";
const server = process.argv[2] ?? `../../target/release/${name}`;
if (!existsSync(server)) {
  console.error(`${server} does not exist: run \`cargo build --release\` first.`);
  process.exit(1);
}

rmSync("server", { recursive: true, force: true });
mkdirSync("server");
copyFileSync(server, `server/${name}`);
chmodSync(`server/${name}`, 0o755);
copyFileSync("../../LICENSE", "LICENSE");
await createVSIX({
  target,
  packagePath: `whichrules-${target}.vsix`,
  dependencies: false,
  allowMissingRepository: true,
});
