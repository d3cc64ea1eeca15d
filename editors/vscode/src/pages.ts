// Markdown from the server: each diagnostic's page, and explanations. The pages work offline and match its version.
import { posix } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

const scheme = "rulelens-page";
const explanation = vscode.Uri.from({ scheme, path: "/Explanation.md" });

/** Where the server points a diagnostic's code. */
export const helpUri = "command:rulelens.showHelp?%22{code}%22";

/** The Markdown preview refuses `file:` links, but follows a path from the first workspace folder. */
function withPreviewLinks(markdown: string): string {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  return markdown.replace(/\[(line \d+)\]\(<([^>]+)>\)/g, (_link, text: string, target: string) => {
    const { scheme, path, fragment } = vscode.Uri.parse(target);
    if (!folder || scheme !== "file") return text;
    const steps = posix.relative(folder.path, path).split("/");
    return `[${text}](</${steps.map(encodeURIComponent).join("/")}#${fragment}>)`;
  });
}

export function registerPages(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  // A restored window may ask for an explanation that was made before the restart.
  let explained = "Ask for the explanation again.";

  const show = (page: vscode.Uri) => vscode.commands.executeCommand("markdown.showPreviewToSide", page);
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: (page, token) =>
        page.path === explanation.path
          ? explained
          : server.request<string | null>("rulelens/help", { code: page.path.slice("/".length, -".md".length) }, token),
    }),
    vscode.commands.registerCommand("rulelens.showHelp", (code: string) =>
      show(vscode.Uri.from({ scheme, path: `/${code}.md` })),
    ),
    server.notification<{ title: string; markdown: string }>("rulelens/showMarkdown")(({ title, markdown }) => {
      explained = `## ${title.replace(/[!-/:-@[-`{-~]/g, "\\$&")}\n\n${withPreviewLinks(markdown)}`;
      changed.fire(explanation);
      void show(explanation);
    }),
  );
}
