// Builds target/rulelens.vsix, which contains the server. `--install` installs it into VS Code.
// RULELENS_SERVER names a server that is already built; without it, Cargo makes a release build.
import { execFileSync, execSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";

const { values: options } = parseArgs({
  options: {
    install: { type: "boolean" },
    // Another editor of the VS Code family, such as codium.
    editor: { type: "string", default: "code" },
    // The platform that the server was built for, as VS Code names it.
    target: { type: "string", default: `${process.platform}-${process.arch}` },
  },
});
const root = path.join(import.meta.dirname, "..");
const extension = path.join(root, "editors/vscode");
const vsix = path.join(root, "target/rulelens.vsix");

function buildServer() {
  const args = ["build", "--release", "--package=rulelens", "--message-format=json-render-diagnostics"];
  const output = execFileSync("cargo", args, { cwd: root, stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity });
  const messages = output.toString().trim().split("\n").map(JSON.parse);
  return messages.findLast((message) => message.executable).executable;
}

const server = process.env.RULELENS_SERVER || buildServer();
await import("../editors/vscode/build.mjs");
cpSync(server, path.join(extension, "dist/server", options.target.startsWith("win32") ? "rulelens.exe" : "rulelens"));
mkdirSync(path.dirname(vsix), { recursive: true });
await createVSIX({
  cwd: extension,
  packagePath: vsix,
  target: options.target,
  dependencies: false,
  skipLicense: true,
  allowMissingRepository: true,
});

if (options.install) {
  try {
    // Through the shell, because on Windows `code` is a batch file.
    execSync(`${options.editor} --install-extension target/rulelens.vsix --force`, { cwd: root, stdio: "inherit" });
  } catch {
    console.error(
      `\`${options.editor}\` could not install it. In VS Code, run "Extensions: Install from VSIX" on ${vsix}`,
    );
    process.exitCode = 1;
  }
}
