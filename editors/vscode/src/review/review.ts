// The pass, fail or don't-know loop over generated cases, in a page beside the rules.
import path from "node:path";
import * as vscode from "vscode";
import { activeRuleFile } from "../documents";
import type { Server } from "../server";
import { errorText } from "../text";
import { openPage } from "../views/page";
import type { Asking, Over, Recorded, Round, Scene, Verdict } from "./protocol";

export function registerReview(server: Server, extension: vscode.Uri): vscode.Disposable {
  // Two reviews of one file would ask the same questions.
  const panels = new Map<string, vscode.WebviewPanel>();
  const start = (over: Over) => async () => {
    const rules = activeRuleFile()?.uri;
    if (!rules) return;
    panels.get(rules.toString())?.dispose();
    const panel = openPage(extension, "review", `Review ${path.posix.basename(rules.path)}`, { takesFocus: true });
    panels.set(rules.toString(), panel);
    panel.onDidDispose(() => panels.delete(rules.toString()));
    await new Review(server, rules, panel).run(over);
  };
  return vscode.Disposable.from(
    vscode.commands.registerCommand("rulelens.reviewCases", start("parts")),
    vscode.commands.registerCommand("rulelens.reviewRequirements", start("requirements")),
  );
}

class Review {
  private readonly scene: Scene = { tally: { pass: 0, fail: 0, unknown: 0 }, now: "" };
  private readonly closed = new vscode.CancellationTokenSource();
  private awaiting?: (verdict: Verdict | undefined) => void;

  constructor(
    private readonly server: Server,
    private readonly rules: vscode.Uri,
    private readonly panel: vscode.WebviewPanel,
  ) {
    // The page is loaded anew whenever its tab comes back into view.
    panel.webview.onDidReceiveMessage((message: Verdict | "loaded") => {
      if (message === "loaded") this.show(this.scene.now);
      else this.awaiting?.(message);
    });
    panel.onDidDispose(() => {
      this.closed.cancel();
      this.awaiting?.(undefined);
    });
  }

  async run(over: Over): Promise<void> {
    this.show(await this.raiseStrength(over).catch((error: unknown) => `The review stopped: ${errorText(error)}`));
  }

  /** Says how the review ended. */
  private async raiseStrength(over: Over): Promise<string> {
    for (let strength = 2; ; strength++) {
      this.show(`Generating the cases for strength ${strength}…`);
      const order = { uri: this.rules.toString(), over, strength };
      const { questions, isLast } = await this.server.request<Round>("rulelens/review", order, this.closed.token);
      for (const [index, question] of questions.entries()) {
        await this.settle({ question, strength, number: index + 1, count: questions.length });
      }
      if (this.scene.tally.fail > 0) {
        return `The review ends at strength ${strength}, where the rules gave a wrong answer. Run the tests to see where.`;
      }
      if (isLast) return "Nothing is left to ask.";
    }
  }

  /** Asks until there is a verdict that can be saved, and saves it. */
  private async settle(asking: Asking): Promise<void> {
    this.show(asking);
    const verdict = this.closed.token.isCancellationRequested
      ? undefined
      : await new Promise<Verdict | undefined>((resolve) => (this.awaiting = resolve));
    if (!verdict) throw new vscode.CancellationError();
    const order = { uri: this.rules.toString(), question: asking.question, verdict };
    const recorded = await this.server.request<Recorded>("rulelens/recordVerdict", order);
    if ("refused" in recorded) return this.settle({ ...asking, refusal: recorded.refused });
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(recorded.saved));
    if (document.isDirty && !document.isUntitled && !(await document.save())) {
      throw new Error(`${document.fileName} could not be saved`);
    }
    this.scene.tally[verdict.kind]++;
  }

  private show(now: Scene["now"]): void {
    this.scene.now = now;
    if (!this.closed.token.isCancellationRequested) void this.panel.webview.postMessage(this.scene);
  }
}
