// The Neovim and Helix set-ups of editors/, installed as docs/editors.md says.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { buildParser, copyExamples, findTool, PATH, root, scratchFolder, server } from "../harness/tools.mjs";

const home = scratchFolder();
const at = (...parts) => path.join(home, ...parts);

before(() => {
  copyExamples(at("rules"));
  mkdirSync(at("site/parser"), { recursive: true });
  buildParser(at("site/parser/rulebase.so"));
});

function run(tool, ...args) {
  const folders = ["CONFIG", "CACHE", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, at(kind.toLowerCase())]);
  const env = { ...process.env, ...Object.fromEntries(folders), PATH: path.dirname(server) + path.delimiter + PATH };
  const { status, stdout, stderr } = spawnSync(findTool(tool), args, {
    cwd: at("rules"),
    env,
    encoding: "utf8",
    timeout: 300_000,
  });
  assert.equal(status, 0, stderr);
  return stripVTControlCharacters(stdout);
}

test("Neovim shows faults, colours, lenses and hovers", () => {
  const runtimePath = `set runtimepath+=${path.join(root, "editors/neovim")},${at("site")}`;
  const script = path.join(import.meta.dirname, "neovim.lua");
  assert.equal(run("nvim", "--clean", "--headless", "-n", "--cmd", runtimePath, "-l", script), "done");
});

test("Helix finds the server, the parser and the queries", () => {
  cpSync(path.join(root, "editors/helix"), at("config/helix"), { recursive: true, dereference: true });
  cpSync(at("site/parser/rulebase.so"), at("config/helix/runtime/grammars/rulebase.so"));
  const health = run("hx", "--health", "rulebase");
  for (const line of [/✓ rulelens/, /Tree-sitter parser: ✓/, /Highlight queries: ✓/]) assert.match(health, line);
});
