// The extension only presents. What a rule base means, and what is wrong with it, is the server's to say.
import type * as vscode from "vscode";
import { registerCommands } from "./commands";
import { presentCases } from "./coverage/cases";
import { registerStatus } from "./coverage/status";
import { registerPages } from "./pages";
import { registerReview } from "./review/review";
import { Server } from "./server";
import { registerTesting } from "./testing/explorer";
import { reportVisibleRanges } from "./viewport";
import { registerViews } from "./views/register";
import { registerDmnTables } from "./views/dmn/panel";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context.extensionPath);
  presentCases(server);
  context.subscriptions.push(
    server,
    registerCommands(server, context.extensionUri),
    registerDmnTables(server, context.extensionUri),
    registerPages(server),
    registerReview(server, context.extensionUri),
    registerStatus(server),
    registerTesting(server),
    registerViews(server, context.extensionUri),
    reportVisibleRanges(server),
  );
  server.startWithRuleFiles();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
