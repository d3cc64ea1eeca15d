// Starting the server: failures, the setting, restarts, and a workspace that is not trusted.
import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";
import { eventually } from "../harness/workbench.mjs";

const code = useVSCode({
  isTrusted: false,
  settings: { "security.workspace.trust.startupPrompt": "never" },
  files: {
    "typo.rulebase": "finding fever\nclass flu\nif fevre then flu\n",
    ".vscode/settings.json": JSON.stringify({ "rulelens.server.path": "./own-server" }),
    "own-server": '#!/bin/sh\ntouch "$0.ran"\necho "built for another system" >&2\nexit 1\n',
  },
});
const ownServerRan = () => existsSync(path.join(code.folder, "own-server.ran"));
const squiggle = () => code.ui.editor.locator(".squiggly-error").first();

test("an untrusted workspace gets the bundled server, not its own", async () => {
  chmodSync(path.join(code.folder, "own-server"), 0o755);
  await code.ui.status("Restricted Mode").waitFor();
  await code.ui.open("typo.rulebase");
  await squiggle().waitFor();
  assert.equal(ownServerRan(), false);
});

test("a restart starts the server again, and the log says so", async () => {
  const { ui } = code;
  await ui.command("RuleLens: Restart Server");
  await ui.command("RuleLens: Show Log");
  const starts = ui.page.locator(".part.panel .view-line", { hasText: "Starting rulelens" });
  await eventually(async () => assert.equal(await starts.count(), 2));
  await squiggle().waitFor();
  await ui.command("View: Toggle Panel Visibility");
});

test("a missing server is named, and correcting the setting is enough", async () => {
  const { ui } = code;
  code.configure({ "rulelens.server.path": "no-such-rulelens" });
  await ui.notification("RuleLens cannot start its server: no-such-rulelens was not found.").waitFor();
  await squiggle().waitFor({ state: "detached" });
  await ui.page.locator(".statusbar-item.error-kind", { hasText: "RuleLens" }).waitFor();
  await ui.screenshot("cannot-start");
  code.configure({ "rulelens.server.path": "" });
  await squiggle().waitFor();
  await ui.status("Tests not run").waitFor();
});

test("the walkthrough opens a sample that is checked and tested without being saved", async () => {
  const { ui } = code;
  await ui.command("Notifications: Clear All Notifications");
  await ui.command("View: Close All Editors");
  await ui.command("Welcome: Open Walkthrough");
  await ui.picks("Get Started with RuleLens").click();
  await ui.page.locator(".getting-started-step .monaco-button", { hasText: "Open a Sample" }).click();
  await squiggle().waitFor();
  await ui.status("Tests not run").click();
  await ui.status("3 of 5 rules fired").waitFor();
  await ui.lens("never fired").waitFor();
  assert.equal(await ui.page.locator(".tab", { hasText: "Untitled" }).count(), 1);
  await ui.screenshot("walkthrough");
});

test("once trusted, the workspace's server is used, and its failure is quoted", async () => {
  const { ui } = code;
  await ui.command("Workspaces: Manage Workspace Trust");
  await ui.page
    .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
    .first()
    .click();
  await ui.notification("own-server failed: built for another system").waitFor();
  assert.equal(ownServerRan(), true);
});
