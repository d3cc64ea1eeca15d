import * as vscode from "vscode";
import { isRuleFile, onTypingPause } from "../documents";
import type { Server } from "../server";
import { loadDetails } from "./coverage";
import { TestRunner } from "./run";
import { TestTree } from "./tree";

async function explain(server: Server, { uri, range }: vscode.TestItem): Promise<void> {
  if (!uri || !range) return;
  const cursor = { uri: uri.toString(), position: { line: range.start.line, character: range.start.character } };
  await server.request("workspace/executeCommand", { command: "rulelens.explain", arguments: [cursor] });
}

/** Tests and table rows in the Test Explorer and the gutter. */
export function registerTesting(server: Server): vscode.Disposable {
  const controller = vscode.tests.createTestController("rulelens", "RuleLens");
  const tree = new TestTree(controller, server);
  const runner = new TestRunner(controller, server, tree);
  const run = runner.run.bind(runner);
  controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, run, true);
  const withCoverage = controller.createRunProfile("Coverage", vscode.TestRunProfileKind.Coverage, run, true);
  withCoverage.loadDetailedCoverage = (_run, file) => Promise.resolve(loadDetails(file));

  const refresh = (document: vscode.TextDocument) => {
    if (server.state === "running" && isRuleFile(document)) void tree.refresh(document.uri);
  };
  const refreshRead = () => {
    const read = [...controller.items].filter(([, file]) => file.children.size > 0);
    return Promise.all(read.map(([, file]) => tree.resolve(file)));
  };
  controller.resolveHandler = (item) => (item ? tree.resolve(item) : tree.discover());
  controller.refreshHandler = async () => {
    await Promise.all([tree.discover(), refreshRead()]);
  };

  const rules = vscode.workspace.createFileSystemWatcher("**/*.rulebase");
  const tables = vscode.workspace.createFileSystemWatcher("**/*.{csv,tsv,xlsx,xlsm,jsonl}", false, false, true);
  // A deleted folder is one event, under the folder's name.
  const deletions = vscode.workspace.createFileSystemWatcher("**", true, true, false);
  return vscode.Disposable.from(
    controller,
    vscode.commands.registerCommand("rulelens.explainTest", (test: vscode.TestItem) => explain(server, test)),
    rules,
    tables,
    deletions,
    rules.onDidCreate((uri) => tree.addFile(uri)),
    rules.onDidChange((uri) => tree.addFile(uri).children.size > 0 && tree.refresh(uri)),
    tables.onDidCreate(refreshRead),
    tables.onDidChange(refreshRead),
    deletions.onDidDelete(tree.remove.bind(tree)),
    server.onDidChangeState(() => {
      vscode.workspace.textDocuments.forEach(refresh);
    }),
    // The language client announces the document in its own listener, which may come after this one.
    vscode.workspace.onDidOpenTextDocument((document) => setTimeout(refresh, 0, document)),
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (document.isUntitled) tree.remove(document.uri);
    }),
    onTypingPause(refresh),
  );
}
