import * as vscode from "vscode";
import { toLocation } from "../convert";
import type { Result, Run } from "../coverage/protocol";
import type { Server } from "../server";
import { errorText } from "../text";
import { CoverageReport } from "./coverage";
import { fileOf, type TestTree } from "./tree";

export class TestRunner {
  constructor(
    private readonly controller: vscode.TestController,
    private readonly server: Server,
    private readonly tree: TestTree,
  ) {}

  async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const coverage = request.profile?.kind === vscode.TestRunProfileKind.Coverage ? new CoverageReport() : undefined;
    try {
      for (const [file, items] of await this.selection(request)) {
        if (token.isCancellationRequested) break;
        const done = await this.runFile(run, file, items, token);
        if (done) coverage?.add(done.coverage);
      }
      for (const file of coverage?.files() ?? []) run.addCoverage(file);
    } finally {
      run.end();
    }
  }

  /** What to run in each file. An item that holds an excluded one stands for the rest of its children. */
  private async selection({ include, exclude = [] }: vscode.TestRunRequest) {
    const excluded = new Set(exclude);
    const partial = new Set(exclude.flatMap((item) => [item.parent, item.parent?.parent]));
    const expand = (item: vscode.TestItem): vscode.TestItem[] => {
      if (excluded.has(item)) return [];
      return partial.has(item) ? [...item.children].flatMap(([, child]) => expand(child)) : [item];
    };
    if (!include) await this.tree.discover();
    const byFile = new Map<vscode.TestItem, vscode.TestItem[]>();
    for (const item of (include ?? [...this.controller.items].map(([, file]) => file)).flatMap(expand)) {
      const items = byFile.get(fileOf(item)) ?? [];
      items.push(item);
      byFile.set(fileOf(item), items);
    }
    return byFile;
  }

  private async runFile(
    run: vscode.TestRun,
    file: vscode.TestItem,
    items: vscode.TestItem[],
    token: vscode.CancellationToken,
  ): Promise<Run | undefined> {
    const isWhole = items.includes(file);
    if (isWhole) await this.tree.resolve(file);
    if (!this.controller.items.get(file.id)) return undefined;
    const started = isWhole && file.children.size > 0 ? [...file.children].map(([, test]) => test) : items;
    for (const item of started) run.started(item);
    try {
      const params = { uri: file.id, include: isWhole ? undefined : items.map((item) => item.id) };
      const done = await this.server.request<Run>("rulelens/runTests", params, token);
      this.reportAll(run, file, done.results);
      return done;
    } catch (error) {
      for (const item of started) {
        if (token.isCancellationRequested) run.skipped(item);
        else run.errored(item, new vscode.TestMessage(errorText(error)));
      }
      return undefined;
    }
  }

  private reportAll(run: vscode.TestRun, file: vscode.TestItem, results: Result[]): void {
    const tables = new Set(results.map((row) => row.parent));
    for (const result of results.filter(({ parent }) => parent === null)) {
      const item = this.tree.place(file, result);
      // A table takes its state from its rows. With one of its own, it would count as one more test.
      if (!tables.has(result.id) || result.outcome === "errored") report(run, item, result);
    }
    for (const row of results) {
      const table = row.parent === null ? undefined : file.children.get(row.parent);
      if (table) report(run, this.tree.place(table, row), row);
    }
  }
}

function report(run: vscode.TestRun, item: vscode.TestItem, result: Result): void {
  const message = new vscode.TestMessage(result.message ?? result.outcome);
  message.location = toLocation(result.location);
  message.expectedOutput = result.expected ?? undefined;
  message.actualOutput = result.actual ?? undefined;
  if (result.outcome === "passed") run.passed(item);
  else if (result.outcome === "failed") run.failed(item, message);
  else if (result.outcome === "errored") run.errored(item, message);
  // VS Code has no inconclusive state, and such a case must never look like a pass.
  else run.skipped(item);
  if (result.kind !== "row" || result.outcome !== "passed") {
    const line = `${result.outcome}: ${result.label}${result.message ? `\n  ${result.message}` : ""}\n`;
    // The output is a terminal: control characters in users' text must not reach it.
    run.appendOutput(line.replace(/[^\P{Cc}\n]/gu, " ").replaceAll("\n", "\r\n"), undefined, item);
  }
}
