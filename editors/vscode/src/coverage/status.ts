import * as vscode from "vscode";
import { activeRuleFile, onTypingPause } from "../documents";
import type { Server } from "../server";
import { errorText } from "../text";
import type { Summary } from "./protocol";

interface Look {
  text: string;
  tooltip: string;
  command: string;
  isError?: boolean;
}

const runTests = "rulelens.testFile";

function describe(summary: Summary | null): Look {
  if (!summary) return { text: "$(beaker) Tests not run", tooltip: "Run this file's tests", command: runTests };
  const parts = [`${summary.fired} of ${summary.rules} rules fired`];
  if (summary.failed > 0) parts.push(`${summary.failed} failed`);
  if (summary.stale > 0) parts.push(`${summary.stale} changed since`);
  const icon = summary.failed > 0 ? "error" : summary.stale > 0 ? "history" : "beaker";
  return {
    text: `$(${icon}) ${parts.join(" · ")}`,
    tooltip: `${summary.text}\nClick to run the tests again.`,
    command: runTests,
  };
}

async function look(server: Server, document: vscode.TextDocument): Promise<Look> {
  switch (server.state) {
    case "running":
      return describe(await server.request("rulelens/coverage", { uri: document.uri.toString() }));
    case "failed":
      return {
        text: "$(error) RuleLens",
        tooltip: "The server is not running. Click to restart it.",
        command: "rulelens.restartServer",
        isError: true,
      };
    default:
      return { text: "$(loading~spin) RuleLens", tooltip: "The server is starting", command: "rulelens.showLog" };
  }
}

/** The status bar shows the coverage of the active rule file, or why there is none. */
export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("coverage", vscode.StatusBarAlignment.Left);
  item.name = "RuleLens Coverage";
  let latest = 0;

  async function show(): Promise<void> {
    const turn = ++latest;
    const document = activeRuleFile();
    if (!document) {
      item.hide();
      return;
    }
    const { text, tooltip, command, isError } = await look(server, document);
    if (turn !== latest) return;
    const backgroundColor = isError ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    Object.assign(item, { text, tooltip, command, backgroundColor }).show();
  }

  function refresh(): void {
    show().catch((error: unknown) => {
      server.log.warn(`No coverage for the status bar: ${errorText(error)}`);
    });
  }

  return vscode.Disposable.from(
    item,
    server.onDidChangeState(refresh),
    server.notification("rulelens/coverageChanged")(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidOpenTextDocument(refresh),
    onTypingPause(refresh),
  );
}
