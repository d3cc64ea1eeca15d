import * as vscode from "vscode";
import { activeRuleFile } from "./documents";
import type { Server } from "./server";

async function testFile(server: Server): Promise<void> {
  const document = activeRuleFile();
  if (!document) return;
  const params = { command: "rulelens.runTests", arguments: [{ uri: document.uri.toString() }] };
  await server.request("workspace/executeCommand", params);
}

async function openSample(extension: vscode.Uri): Promise<void> {
  const sample = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(extension, "walkthrough/sample.rulebase"));
  // Filled only once it shows: VS Code would give unsaved text a second tab in the active group.
  const document = await vscode.workspace.openTextDocument({ language: "rulebase" });
  const editor = await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
  await editor.edit((edit) => {
    edit.insert(new vscode.Position(0, 0), new TextDecoder().decode(sample));
  });
}

/** The palette's commands on the active file, and the context key that shows them. */
export function registerCommands(server: Server, extension: vscode.Uri): vscode.Disposable {
  const updateContext = () =>
    vscode.commands.executeCommand("setContext", "rulelens.inRuleFile", activeRuleFile() !== undefined);
  void updateContext();
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(updateContext),
    // A change of language closes and opens the document.
    vscode.workspace.onDidOpenTextDocument(updateContext),
    vscode.commands.registerCommand("rulelens.testFile", () => testFile(server)),
    vscode.commands.registerCommand("rulelens.fixFile", () => vscode.commands.executeCommand("editor.action.fixAll")),
    vscode.commands.registerCommand("rulelens.openSample", () => openSample(extension)),
  );
}
