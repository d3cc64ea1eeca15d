import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { listFiles, PackageManager } from "@vscode/vsce";

const folder = path.join(import.meta.dirname, "..");
const read = (file) => readFileSync(path.join(folder, file), "utf8");
const manifest = JSON.parse(read("package.json"));
const commands = manifest.contributes.commands.map(({ command }) => command);

test("the package holds every file that the manifest names", async () => {
  const packaged = await listFiles({ cwd: folder, packageManager: PackageManager.None });
  const named = [...read("package.json").matchAll(/"(?:\.\/)?((?:dist|media|languages|walkthrough)\/[^"]+)"/g)];
  assert.ok(named.length > 0);
  for (const [, file] of named) assert.ok(packaged.includes(file), `${file} is not packaged`);
});

test("the bundle knows every contributed command", () => {
  const bundle = read(manifest.main);
  for (const command of commands) assert.ok(bundle.includes(`"${command}"`), `${command} is not registered`);
});

test("menus and links use only contributed commands", () => {
  const inMenus = Object.values(manifest.contributes.menus).flatMap((menu) => menu.map(({ command }) => command));
  const linked = [...read("package.json").matchAll(/\(command:(rulelens\.\w+)/g)].map(([, command]) => command);
  for (const command of [...inMenus, ...linked]) assert.ok(commands.includes(command), command);
});

test("the extension has the version of its server", () => {
  assert.equal(manifest.version, /^version = "(.+)"/m.exec(read("../../Cargo.toml"))[1]);
});
