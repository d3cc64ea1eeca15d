// The graph view and the "try a case" panel.
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { activeRuleFile, isRuleFile, onTypingPause } from "../documents";
import type { Server } from "../server";
import { errorText, literal } from "../text";
import { Panel } from "./panel";
import type { GraphOrder, Picture, TrialOrder, Tried } from "./protocol";

const cursorPause = 150;

export function registerViews(server: Server, extension: vscode.Uri): vscode.Disposable {
  const graph = new Panel<GraphOrder, Picture>(server, extension, {
    page: "graph",
    title: (file) => `Graph of ${file}`,
    method: "rulelens/graph",
    settle: ({ names }) => ({ names }),
  });
  const trial: Panel<TrialOrder, Tried> = new Panel<TrialOrder, Tried>(server, extension, {
    page: "trial",
    title: (file) => `Try ${file}`,
    method: "rulelens/tryCase",
    settle: ({ entries }) => ({ entries, case: null }),
    save: async ({ uri, entries }, name) => {
      try {
        const location = await server.request<Location | null>("rulelens/saveCase", { uri, entries, name });
        if (location) await trial.reveal(location);
      } catch (error) {
        void vscode.window.showErrorMessage(literal(`The test was not added: ${errorText(error)}`));
      }
    },
  });
  // The edited file may be one that the shown file imports.
  const refresh = () => {
    graph.update({});
    trial.update({});
  };
  return vscode.Disposable.from(
    graph,
    trial,
    vscode.commands.registerCommand("rulelens.showGraph", () => {
      const editor = vscode.window.activeTextEditor;
      if (editor && isRuleFile(editor.document)) graph.show({ ...cursorOf(editor), names: [], depth: 2, case: null });
    }),
    vscode.commands.registerCommand("rulelens.tryCase", () => {
      const uri = activeRuleFile()?.uri.toString();
      if (uri)
        trial.show(trial.order?.uri === uri ? trial.order : { uri, entries: {}, case: null, search: "", why: null });
    }),
    followCursor(graph),
    onTypingPause(refresh),
    server.notification("rulelens/analyzed")(refresh),
    server.notification("rulelens/coverageChanged")(refresh),
  );
}

function cursorOf({ document, selection }: vscode.TextEditor): Pick<GraphOrder, "uri" | "position"> {
  const { line, character } = selection.active;
  return { uri: document.uri.toString(), position: { line, character } };
}

function followCursor(graph: Panel<GraphOrder, Picture>): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const follow = (editor: vscode.TextEditor | undefined) => {
    if (!editor || !graph.order || !isRuleFile(editor.document)) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      // The picture stays as it is while its nodes are clicked.
      if (!graph.revealed?.isEqual(editor.selection)) graph.update(cursorOf(editor));
    }, cursorPause);
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      follow(textEditor);
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor?.document.uri.toString() !== graph.order?.uri) follow(editor);
    }),
  );
}
