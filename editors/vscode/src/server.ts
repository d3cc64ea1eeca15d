import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { isRuleFile, ruleFiles } from "./documents";
import { helpUri } from "./pages";
import { locate, probe } from "./program";
import { errorText, literal } from "./text";

export type ServerState = "idle" | "starting" | "running" | "failed";
type Presenter = (argument: never) => Promise<unknown>;

/** The language server, across restarts. It starts with the first rule file that is opened, or the first request. */
export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("RuleLens", { log: true });
  state: ServerState = "idle";
  private readonly stateChanged = new vscode.EventEmitter<ServerState>();
  readonly onDidChangeState = this.stateChanged.event;

  private client: Promise<lsp.LanguageClient | undefined> | undefined;
  private readonly notifications = new Map<string, vscode.EventEmitter<unknown>>();
  private readonly presenters = new Map<string, Presenter>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly extensionPath: string) {
    this.subscriptions = [
      vscode.commands.registerCommand("rulelens.restartServer", () => this.restart()),
      vscode.commands.registerCommand("rulelens.showLog", () => {
        this.log.show();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (this.client && change.affectsConfiguration("rulelens.server.path")) void this.restart();
      }),
    ];
  }

  /** Call once every feature has subscribed. */
  startWithRuleFiles(): void {
    const start = (document: vscode.TextDocument) => {
      if (isRuleFile(document)) this.client ??= this.launch();
    };
    vscode.workspace.textDocuments.forEach(start);
    this.subscriptions.push(vscode.workspace.onDidOpenTextDocument(start));
  }

  async request<Result>(method: string, params: object, token?: vscode.CancellationToken): Promise<Result> {
    const client = await (this.client ??= this.launch());
    if (!client) throw new Error("The RuleLens server is not running.");
    return token ? client.sendRequest(method, params, token) : client.sendRequest(method, params);
  }

  /** Dropped unless the server is running. */
  async notify(method: string, params: object): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.sendNotification(method, params);
  }

  /** A notification of the server. Subscribe during activation. */
  notification<Params>(method: string): vscode.Event<Params> {
    const emitter = this.notifications.get(method) ?? new vscode.EventEmitter();
    this.notifications.set(method, emitter);
    return emitter.event as vscode.Event<Params>;
  }

  /** Replaces the plain-LSP behaviour of a server command, such as a lens's, with a richer presentation. */
  present(command: string, presenter: Presenter): void {
    this.presenters.set(command, presenter);
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.launch());
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    this.setState("idle");
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop in time: ${errorText(error)}`);
    });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, ...this.notifications.values(), this.stateChanged).dispose();
  }

  private async launch(): Promise<lsp.LanguageClient | undefined> {
    this.setState("starting");
    const configured = vscode.workspace.getConfiguration("rulelens").get<string | null>("server.path") ?? "";
    const program = locate(configured.trim(), this.extensionPath, vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
    try {
      this.log.info(`Starting ${await probe(program)} from ${program}`);
      const client = this.createClient(program);
      await client.start();
      return client;
    } catch (error) {
      this.setState("failed");
      void this.reportFailure(errorText(error));
      return undefined;
    }
  }

  private createClient(command: string): lsp.LanguageClient {
    const options: lsp.LanguageClientOptions = {
      documentSelector: ruleFiles,
      initializationOptions: { helpUri, showsMarkdown: true },
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: (name, args, next): unknown => {
          const presenter = this.presenters.get(name);
          return presenter ? presenter(args[0] as never) : next(name, args);
        },
      },
    };
    const client = new lsp.LanguageClient("rulelens", "RuleLens", { command, args: ["lsp", "--stdio"] }, options);
    for (const [method, emitter] of this.notifications) {
      client.onNotification(method, (params: unknown) => {
        emitter.fire(params);
      });
    }
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) this.setState("running");
      else if (newState === lsp.State.Starting) this.setState("starting");
      else if (this.state !== "idle") this.setState("failed");
    });
    return client;
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.stateChanged.fire(state);
  }

  private async reportFailure(reason: string): Promise<void> {
    const message = `RuleLens cannot start its server: ${reason}.`;
    this.log.error(message);
    const choice = await vscode.window.showErrorMessage(literal(message), "Set Server Path", "Try Again");
    if (choice === "Try Again") await this.restart();
    else if (choice) await vscode.commands.executeCommand("workbench.action.openSettings", "rulelens.server.path");
  }
}
