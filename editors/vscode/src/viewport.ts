import * as vscode from "vscode";
import { isRuleFile } from "./documents";
import type { Server } from "./server";

/** In a long file the server sends lenses only for the part in view, which plain LSP does not tell it. */
export function reportVisibleRanges(server: Server): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;

  function report({ document, visibleRanges }: vscode.TextEditor): void {
    const [first, last] = [visibleRanges.at(0), visibleRanges.at(-1)];
    if (!first || !last || !isRuleFile(document)) return;
    const range = { start: { line: first.start.line, character: 0 }, end: { line: last.end.line, character: 0 } };
    void server.notify("rulelens/visibleRange", { uri: document.uri.toString(), range });
  }

  function reportSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // The active editor goes last, so that it wins when a file is open twice.
      const { visibleTextEditors, activeTextEditor } = vscode.window;
      visibleTextEditors.filter((editor) => editor !== activeTextEditor).forEach(report);
      if (activeTextEditor) report(activeTextEditor);
    }, 100);
  }

  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorVisibleRanges(reportSoon),
    vscode.window.onDidChangeActiveTextEditor(reportSoon),
    server.onDidChangeState(reportSoon),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
  );
}
