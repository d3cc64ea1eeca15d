import path from "node:path";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { reveal, toRange } from "../convert";
import type { Server } from "../server";
import { errorText } from "../text";
import { openPage } from "./page";
import type { FromPage, ToPage } from "./protocol";

interface Kind<Order, Answer> {
  page: string;
  title: (file: string) => string;
  method: string;
  /** What an answer settles of the order, for the next request. */
  settle: (answer: Answer) => Partial<Order>;
  save?: (order: Order, name: string) => Promise<void>;
}

/** A page that shows the server's answer to an order. The order is kept here, since a hidden page is thrown away. */
export class Panel<Order extends { uri: string }, Answer> implements vscode.Disposable {
  private open?: { view: vscode.WebviewPanel; order: Order };
  private asking?: vscode.CancellationTokenSource;
  /** The source that the page last went to. */
  revealed?: vscode.Range;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
    private readonly kind: Kind<Order, Answer>,
  ) {}

  get order(): Order | undefined {
    return this.open?.order;
  }

  show(order: Order): void {
    const wasOpen = this.open !== undefined;
    this.open = { view: this.open?.view ?? this.create(), order };
    if (!wasOpen) return;
    this.open.view.reveal(undefined, true);
    this.update({});
  }

  /** Asks again. An answer that is still awaited is dropped. */
  update(changes: Partial<Order>): void {
    if (!this.open) return;
    this.open.order = { ...this.open.order, ...changes };
    this.open.view.title = this.kind.title(path.posix.basename(vscode.Uri.parse(this.open.order.uri).path));
    this.asking?.cancel();
    this.asking = new vscode.CancellationTokenSource();
    if (this.open.view.visible) void this.ask(this.open.order, this.asking.token);
  }

  async reveal(location: Location): Promise<void> {
    const editors = vscode.window.visibleTextEditors;
    const uri = vscode.Uri.parse(location.uri).toString();
    const editor = editors.find(({ document }) => document.uri.toString() === uri) ?? editors[0];
    this.revealed = toRange(location.range);
    await reveal(location, editor?.viewColumn ?? vscode.ViewColumn.Beside);
  }

  dispose(): void {
    this.open?.view.dispose();
  }

  private create(): vscode.WebviewPanel {
    const view = openPage(this.extension, this.kind.page, "RuleLens");
    view.webview.onDidReceiveMessage(async (message: FromPage<Order>) => {
      if (message.kind === "order") this.update(message.changes);
      else if (message.kind === "reveal") await this.reveal(message.location);
      else if (this.open) await this.kind.save?.(this.open.order, message.name);
    });
    view.onDidDispose(() => {
      this.asking?.cancel();
      this.open = undefined;
    });
    return view;
  }

  private async ask(order: Order, token: vscode.CancellationToken): Promise<void> {
    const message: ToPage<Order, Answer> = await this.server.request<Answer>(this.kind.method, order, token).then(
      (answer) => ({ order, answer }),
      (error: unknown) => ({ order, error: errorText(error) }),
    );
    if (token.isCancellationRequested || !this.open) return;
    if ("answer" in message) this.open.order = { ...order, ...this.kind.settle(message.answer) };
    await this.open.view.webview.postMessage(message);
  }
}
