import { execFileSync } from "node:child_process";
import { accessSync, constants, cpSync, mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";

export const root = path.join(import.meta.dirname, "../..");

/** The server under test: the one that was last packaged, unless another is named. */
export const server = path.resolve(
  process.env.RULELENS_SERVER || path.join(root, "editors/vscode/dist/server/rulelens"),
);

/** Where scripts/install-test-tools.sh puts its programs. */
const tools = path.join(process.env.RULELENS_TOOLS || path.join(homedir(), ".cache/rulelens/tools"), "bin");

/** The tools come first: code-server needs the Node that is installed beside it. */
export const PATH = [tools, process.env.PATH].join(path.delimiter);

export function findTool(name) {
  const found = PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find(isExecutable);
  if (!found) throw new Error(`${name} is not installed: run scripts/install-test-tools.sh`);
  return found;
}

function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A folder that is removed after the tests of the calling file. */
export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "rulelens-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Builds the tree-sitter parser as docs/editors.md says to. */
export function buildParser(library) {
  for (const args of [["generate"], ["build", "--output", library]]) {
    execFileSync(findTool("tree-sitter"), args, { cwd: path.join(root, "grammar/tree-sitter"), stdio: "pipe" });
  }
}

/** Copies examples/, or one `example` in it, into `folder`, without the runs that someone has stored there. */
export function copyExamples(folder, example = "") {
  const filter = (file) => path.basename(file) !== ".rulelens";
  cpSync(path.join(root, "examples", example), path.join(folder, example), { recursive: true, filter });
}
