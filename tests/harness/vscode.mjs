// Starts real VS Code (code-server in Chromium) with the packaged extension, on a fresh workspace and profile.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach, before } from "node:test";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { copyExamples, findTool, PATH, root } from "./tools.mjs";
import { eventually, patience, Workbench } from "./workbench.mjs";

const run = promisify(execFile);
const screenshots = path.join(root, "target/screenshots");

const quietSettings = {
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.stickyScroll.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "window.autoDetectColorScheme": true,
  "workbench.editor.enablePreview": false,
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

/**
 * One VS Code for the tests of the calling file. A failed test leaves a screenshot in target/screenshots.
 * Options: `examples` (paths under examples/ to copy in), `files` (name to text), `settings`, and `isTrusted`.
 */
export function useVSCode(options = {}) {
  const code = new VSCode(options);
  before(() => code.start());
  afterEach((test) => (test.error ? code.ui?.screenshot(`failed-${test.name.replace(/\W+/g, "-")}`) : undefined));
  after(() => code.stop());
  return code;
}

class VSCode {
  /** The Workbench, once started. */
  ui;
  #options;
  #changedSettings = {};
  #home;
  #server;
  #browser;

  constructor(options) {
    this.#options = { examples: [], files: {}, settings: {}, isTrusted: true, ...options };
  }

  get folder() {
    return path.join(this.#home, "rules");
  }

  /** The server inside the installed extension. */
  get program() {
    const extensions = path.join(this.#home, "extensions");
    const installed = readdirSync(extensions).find((name) => name.startsWith("rulelens."));
    return path.join(extensions, installed, "dist/server/rulelens");
  }

  read(file) {
    return readFileSync(path.join(this.folder, file), "utf8");
  }

  write(file, text) {
    mkdirSync(path.dirname(path.join(this.folder, file)), { recursive: true });
    writeFileSync(path.join(this.folder, file), text);
  }

  /** Runs the command line in the workspace. Rejects unless it exits with 0. */
  rulelens(...args) {
    return run(this.program, args, { cwd: this.folder });
  }

  /** Changes settings while VS Code runs. It watches the machine's settings file, but not the user's. */
  configure(settings) {
    Object.assign(this.#changedSettings, settings);
    writeFileSync(path.join(this.#home, "profile/Machine/settings.json"), JSON.stringify(this.#changedSettings));
  }

  /** "dark" or "light". */
  async setTheme(colorScheme) {
    await this.ui.page.emulateMedia({ colorScheme });
    await this.ui.page.locator(`.monaco-workbench.${colorScheme === "light" ? "vs" : "vs-dark"}`).waitFor();
  }

  async start() {
    this.#home = mkdtempSync(path.join(tmpdir(), "rulelens-"));
    mkdirSync(this.folder);
    for (const scope of ["User", "Machine"]) mkdirSync(path.join(this.#home, "profile", scope), { recursive: true });
    const settings = JSON.stringify({ ...quietSettings, ...this.#options.settings });
    writeFileSync(path.join(this.#home, "profile/User/settings.json"), settings);
    this.configure({});
    for (const example of this.#options.examples) copyExamples(this.folder, example);
    for (const [file, text] of Object.entries(this.#options.files)) this.write(file, text);

    const url = await this.#serve();
    this.#browser = await chromium.launch({
      executablePath: process.env.RULELENS_BROWSER || findTool("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const colorScheme = process.env.RULELENS_THEME ?? "dark";
    const page = await this.#browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme });
    page.setDefaultTimeout(patience);
    this.ui = new Workbench(page, screenshots);
    await page.goto(`${url}?folder=${encodeURIComponent(this.folder)}`, { waitUntil: "commit" });
    await page.locator(".explorer-folders-view").waitFor({ timeout: 5 * patience });
    // Until an extension runs, file search does not answer.
    await this.ui.command("Developer: Show Running Extensions");
    await page
      .locator(".runtime-extensions-editor .extension")
      .first()
      .waitFor({ timeout: 5 * patience });
    await this.ui.command("View: Close All Editors");
  }

  async #serve() {
    const at = (name) => path.join(this.#home, name);
    const env = {
      ...process.env,
      PATH,
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: at("data"),
      XDG_CACHE_HOME: at("cache"),
    };
    const profile = [
      "--config",
      at("config.yaml"),
      "--user-data-dir",
      at("profile"),
      "--extensions-dir",
      at("extensions"),
    ];
    const program = findTool("code-server");
    await run(program, [...profile, "--install-extension", path.join(root, "target/rulelens.vsix")], { env });

    const args = [...profile, "--auth", "none", "--bind-addr", "127.0.0.1:0"];
    args.push("--disable-telemetry", "--disable-update-check", "--disable-proxy");
    if (this.#options.isTrusted) args.push("--disable-workspace-trust");
    // In a process group of its own, so that its extension host and our server end with it.
    this.#server = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    process.once("exit", () => this.#kill());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    let output = "";
    for (const stream of [this.#server.stdout, this.#server.stderr]) stream.on("data", (data) => (output += data));
    return eventually(() => {
      const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(output)?.[0];
      if (!url) throw new Error(`code-server did not start:\n${output}`);
      return url;
    });
  }

  #kill() {
    const isRunning = this.#server?.exitCode === null && this.#server.signalCode === null;
    return isRunning && process.kill(-this.#server.pid, "SIGKILL");
  }

  async stop() {
    await this.#browser?.close();
    if (this.#kill()) await once(this.#server, "exit");
    rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }
}
