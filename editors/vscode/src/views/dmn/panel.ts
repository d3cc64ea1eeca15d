// Shows a DMN file's tables beside its XML. It is a panel and no editor, so other DMN extensions keep the file.
import * as path from "node:path";
import * as vscode from "vscode";
import { reveal } from "../../convert";
import type { Server } from "../../server";
import { errorText } from "../../text";
import { openPage } from "../page";
import type { FromPage, Tables, ToPage } from "./protocol";

const rowsAtFirst = 200;

export function registerDmnTables(server: Server, extension: vscode.Uri): vscode.Disposable {
  const panels = new Map<string, TablePanel>();
  const refresh = ({ uri }: { uri: string }) => void panels.get(vscode.Uri.parse(uri).toString())?.refresh();
  const show = async (clicked?: vscode.Uri) => {
    const uri = clicked ?? vscode.window.activeTextEditor?.document.uri;
    if (!uri) return;
    // The server checks only the files that are open, and a graphical editor does not open one as text.
    await vscode.workspace.openTextDocument(uri);
    const key = uri.toString();
    const panel = panels.get(key) ?? new TablePanel(server, uri, extension, () => panels.delete(key));
    panels.set(key, panel);
    panel.view.reveal(undefined, true);
  };
  return vscode.Disposable.from(
    vscode.commands.registerCommand("rulelens.showDmnTables", show),
    server.notification<{ uri: string }>("rulelens/analyzed")(refresh),
    server.notification<{ uri: string }>("rulelens/coverageChanged")(refresh),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      const { document, selection } = textEditor;
      panels.get(document.uri.toString())?.post({ kind: "cursor", line: selection.active.line });
    }),
  );
}

class TablePanel {
  readonly view: vscode.WebviewPanel;
  private rows = rowsAtFirst;
  private requests = 0;
  private isClosed = false;

  constructor(
    private readonly server: Server,
    private readonly uri: vscode.Uri,
    extension: vscode.Uri,
    onClose: () => void,
  ) {
    this.view = openPage(extension, "dmn", `Tables of ${path.basename(uri.fsPath)}`);
    this.view.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    this.view.onDidDispose(() => {
      this.isClosed = true;
      onClose();
    });
  }

  async refresh(): Promise<void> {
    const request = ++this.requests;
    try {
      const params = { uri: this.uri.toString(), rows: this.rows };
      const content = await this.server.request<Tables>("rulelens/dmnTables", params);
      if (request === this.requests) this.post({ kind: "tables", content });
    } catch (error) {
      this.server.log.error(`The tables of ${this.uri.fsPath} cannot be shown: ${errorText(error)}`);
    }
  }

  post(message: ToPage): void {
    if (!this.isClosed) void this.view.webview.postMessage(message);
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.kind === "reveal") {
      const uri = this.uri.toString();
      const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
      await reveal({ uri, range: message.range }, editor?.viewColumn ?? vscode.ViewColumn.Beside);
      return;
    }
    if (message.kind === "more") this.rows *= 5;
    await this.refresh();
  }
}
