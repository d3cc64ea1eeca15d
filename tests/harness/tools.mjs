import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

export const root = path.join(import.meta.dirname, "../..");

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
