import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** A panel beside the editor that runs dist/webview/NAME.js with NAME.css, and can load nothing else. */
export function openPage(
  extension: vscode.Uri,
  name: string,
  title: string,
  { takesFocus = false } = {},
): vscode.WebviewPanel {
  const folder = vscode.Uri.joinPath(extension, "dist", "webview");
  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: !takesFocus };
  const options = { enableScripts: true, enableForms: true, enableFindWidget: true, localResourceRoots: [folder] };
  const panel = vscode.window.createWebviewPanel(`rulelens.${name}`, title, place, options);
  const address = (file: string) => panel.webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; form-action 'none'; style-src ${panel.webview.cspSource}; script-src 'nonce-${nonce}'`;
  panel.webview.html = `<!doctype html><html lang="en"><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address(`${name}.css`)}">
    <body><script nonce="${nonce}" src="${address(`${name}.js`)}"></script></body></html>`;
  return panel;
}
