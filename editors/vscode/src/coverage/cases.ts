import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { reveal } from "../convert";
import type { Server } from "../server";
import { literal } from "../text";
import type { Cases } from "./protocol";

/** A click on a rule's lens lists the cases that fired it, and goes to the one that is picked. */
export function presentCases(server: Server): void {
  server.present("rulelens.showCases", async (rule: { uri: string; position: Position }) => {
    const found = await server.request<Cases | null>("rulelens/cases", rule);
    if (!found) return;
    if (found.cases.length === 0) {
      void vscode.window.showInformationMessage(literal(found.title));
      return;
    }
    const items = found.cases.map(({ label, location }) => ({ label: literal(label), location }));
    const shown = items.length < found.total ? ` (the first ${items.length} of ${found.total})` : "";
    const picked = await vscode.window.showQuickPick(items, {
      title: found.title,
      placeHolder: `Go to a case${shown}`,
    });
    if (picked?.location) await reveal(picked.location);
  });
}
