import * as path from "node:path";
import * as vscode from "vscode";
import { toLocation } from "../convert";
import type { Test } from "../coverage/protocol";
import type { Server } from "../server";
import { errorText, literal } from "../text";

export function fileOf(item: vscode.TestItem): vscode.TestItem {
  return item.parent ? fileOf(item.parent) : item;
}

/** The Test Explorer's items: files, their tests and tables, and the tables' rows. A file's id is its URI. */
export class TestTree {
  constructor(
    private readonly controller: vscode.TestController,
    private readonly server: Server,
  ) {}

  /** Lists the workspace's rule bases without reading any: a file is read when it is opened, expanded or run. */
  async discover(): Promise<void> {
    for (const uri of await vscode.workspace.findFiles("**/*.rulebase", "**/node_modules/**")) this.addFile(uri);
  }

  addFile(uri: vscode.Uri): vscode.TestItem {
    const known = this.controller.items.get(uri.toString());
    if (known) return known;
    const file = this.controller.createTestItem(uri.toString(), literal(path.posix.basename(uri.path)), uri);
    const folder = path.posix.dirname(vscode.workspace.asRelativePath(uri));
    file.description = folder === "." ? undefined : folder;
    file.canResolveChildren = true;
    this.controller.items.add(file);
    return file;
  }

  /** Removes a file, or all that were in a folder. */
  remove(uri: vscode.Uri): void {
    const gone = uri.toString();
    for (const [id] of [...this.controller.items]) {
      if (id === gone || id.startsWith(`${gone}/`)) this.controller.items.delete(id);
    }
  }

  /** Brings a file's tests up to date. A file that has none leaves the tree. */
  async refresh(uri: vscode.Uri): Promise<void> {
    try {
      const tests = await this.server.request<Test[] | null>("rulelens/tests", { uri: uri.toString() });
      if (!tests?.length) {
        this.controller.items.delete(uri.toString());
        return;
      }
      const file = this.addFile(uri);
      file.error = undefined;
      this.fill(file, tests);
      const expanded = [...file.children].filter(([, table]) => table.children.size > 0);
      await Promise.all(expanded.map(([, table]) => this.resolve(table)));
    } catch (error) {
      const file = this.controller.items.get(uri.toString());
      if (file) file.error = errorText(error);
    }
  }

  async resolve(item: vscode.TestItem): Promise<void> {
    if (!item.parent) return this.refresh(vscode.Uri.parse(item.id));
    this.fill(item, await this.server.request("rulelens/tests", { uri: fileOf(item).id, parent: item.id }));
  }

  /** The item of `test` under `parent`, updated or added. */
  place(parent: vscode.TestItem, test: Test): vscode.TestItem {
    const { uri, range } = toLocation(test.location);
    let item = parent.children.get(test.id);
    if (item?.uri?.toString() !== uri.toString()) {
      item = this.controller.createTestItem(test.id, literal(test.label), uri);
      item.canResolveChildren = test.kind === "table";
      parent.children.add(item);
    }
    item.label = literal(test.label);
    item.range = range;
    return item;
  }

  private fill(parent: vscode.TestItem, tests: Test[]): void {
    parent.children.replace(tests.map((test) => this.place(parent, test)));
  }
}
