import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient";

export function toRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function toLocation({ uri, range }: lsp.Location): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), toRange(range));
}

export async function reveal(location: lsp.Location, viewColumn?: vscode.ViewColumn): Promise<void> {
  const { uri, range } = toLocation(location);
  await vscode.window.showTextDocument(uri, { selection: range, viewColumn });
}
