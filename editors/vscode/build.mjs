// Bundles the extension into dist/, with the grammars and licences that it ships.
import { cpSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const root = path.join(here, "../..");
const dist = path.join(here, "dist");

/** Each src/…/NAME/webview/main.ts runs in a webview, as dist/webview/NAME.js; CSS that it imports becomes NAME.css. */
function webviewScripts() {
  return readdirSync(path.join(here, "src"), { recursive: true })
    .filter((file) => file.endsWith(path.join("webview", "main.ts")))
    .map((file) => ({ in: path.join(here, "src", file), out: file.split(path.sep).at(-3) }));
}

rmSync(dist, { recursive: true, force: true });
const common = { bundle: true, minify: true, keepNames: true, target: "es2023", logLevel: "warning" };
await build({
  ...common,
  entryPoints: [path.join(here, "src/extension.ts")],
  outdir: dist,
  platform: "node",
  external: ["vscode"],
});
await build({ ...common, entryPoints: webviewScripts(), outdir: path.join(dist, "webview"), platform: "browser" });

cpSync(path.join(root, "grammar/textmate"), path.join(dist, "grammar"), {
  recursive: true,
  filter: (file) => path.basename(file) !== "tests",
});
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) cpSync(path.join(root, licence), path.join(dist, licence));
