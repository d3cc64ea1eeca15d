import * as vscode from "vscode";

/** Other formats go by file name, not language: another extension may own their language, as XML does for DMN. */
const otherFormats = "**/*.{dmn,clp,uvl,pict,acts}";

export const ruleFiles = [
  { scheme: "file", language: "rulebase" },
  { scheme: "untitled", language: "rulebase" },
  { scheme: "file", pattern: otherFormats },
];

export function isRuleFile(document: vscode.TextDocument): boolean {
  return vscode.languages.match(ruleFiles, document) > 0;
}

export function activeRuleFile(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && isRuleFile(document) ? document : undefined;
}

/** Calls `listener` once typing in a rule file pauses. */
export function onTypingPause(listener: (document: vscode.TextDocument) => void): vscode.Disposable {
  const timers = new Map<vscode.TextDocument, NodeJS.Timeout>();
  const subscription = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (contentChanges.length === 0 || !isRuleFile(document)) return;
    clearTimeout(timers.get(document));
    const fire = () => {
      timers.delete(document);
      if (!document.isClosed) listener(document);
    };
    timers.set(document, setTimeout(fire, 300));
  });
  return new vscode.Disposable(() => {
    subscription.dispose();
    timers.forEach(clearTimeout);
  });
}
