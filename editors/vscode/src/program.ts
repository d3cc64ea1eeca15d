// Finds the `rulelens` program, and says in plain words why it does not run.
import { execFile, type ExecFileException } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";

/** `configured` is the setting `rulelens.server.path`. A bare name is left for the system to find on the PATH. */
export function locate(configured: string, extension: string, workspace: string | undefined): string {
  if (configured === "") {
    return path.join(extension, "dist", "server", process.platform === "win32" ? "rulelens.exe" : "rulelens");
  }
  const isBareName = path.basename(configured) === configured;
  return isBareName || workspace === undefined ? configured : path.resolve(workspace, configured);
}

/** The program's version line. The language client would report the same failures as a broken connection. */
export async function probe(program: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: 30_000 }).catch((error: unknown) => {
    throw new Error(`${program} ${failure(error as ExecFileException)}`);
  });
  if (!stdout.startsWith("rulelens ")) throw new Error(`${program} is not RuleLens`);
  return stdout.trim();
}

function failure(error: ExecFileException & { stderr?: string }): string {
  if (error.code === "ENOENT") return "was not found";
  if (error.code === "EACCES") return "is not executable";
  if (error.killed) return "did not answer";
  const [reason] = (error.stderr ?? "").trim().split("\n");
  return reason ? `failed: ${reason}` : `failed (${error.code ?? error.signal ?? "no reason given"})`;
}
