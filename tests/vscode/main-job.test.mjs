// Faults as you type, path counts, coverage lenses and pruning, with the packaged extension in real VS Code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";
import { eventually } from "../harness/workbench.mjs";

const fever = `finding rash, cough, coryza
finding temperature: number 30..45
class measles, flu

rule febrile: if temperature >= 38.5 then fever
rule classic: if fever and rash and (cough or coryza) then measles
rule seasonal: if fever and cough and not rash then flu

cases "fever.csv"
`;
const cases = `name,temperature,rash,cough,measles
spotty child,39.5,yes,yes,yes
mild rash,37,yes,no,no
`;
const duplicate = `finding a, b
class c
# Keep this comment.
rule one: if a or b then c
rule two: if a then c
`;

const code = useVSCode({
  examples: ["loan.rulebase", "five-paths.rulebase", "diagnosis.rulebase", "diagnosis.csv"],
  files: { "fever.rulebase": fever, "fever.csv": cases, "duplicate.rulebase": duplicate },
  settings: { "editor.hover.above": false },
});

async function saved(file, check) {
  await eventually(async () => {
    await code.ui.page.keyboard.press("Control+s");
    check(code.read(file));
  });
}

test("a contradiction is underlined, with a case that shows it", async () => {
  const { ui } = code;
  await ui.open("loan.rulebase");
  await ui.goTo(38);
  await ui.editor.locator(".squiggly-error").first().waitFor();
  const hover = await ui.hover("rule reject_young", "reject_young", "disagree");
  assert.match(await hover.innerText(), /reject_young.+accept_rich.+approved.+age = 1[67].+income = \d+/s);
  await hover.getByText("Quick Fix...").waitFor();
  await ui.screenshot("contradiction");
});

test("a diagnostic's code opens its page", async () => {
  const { ui } = code;
  const hover = await ui.hover("rule reject_young", "reject_young", "disagree");
  await hover.locator("a.code-link", { hasText: "contradiction" }).click();
  await ui.webview().locator("h1, h2", { hasText: "contradiction" }).first().waitFor();
  await ui.screenshot("help-page");
  await ui.command("View: Close All Editors");
});

test("a hover counts the execution paths", async () => {
  const { ui } = code;
  await ui.open("five-paths.rulebase");
  await ui.hover("if sub then goal", "goal", /(?<!\d)5 execution paths/);
  await ui.screenshot("paths");
});

test("a fault appears as it is typed, and a quick fix corrects it", async () => {
  const { ui } = code;
  const errors = ui.editor.locator(".squiggly-error");
  assert.equal(await errors.count(), 0);
  await ui.click("if sub then goal");
  await ui.page.keyboard.press("Control+End");
  await ui.page.keyboard.insertText("if a and subb then goal");
  await errors.first().waitFor();
  await ui.applyFix("if a and subb", "subb", /[`'"]sub[`'"]/);
  await errors.first().waitFor({ state: "detached" });
  await saved("five-paths.rulebase", (text) => assert.match(text, /if a and sub then goal$/));
});

test("fix-all removes a redundant rule and keeps the comments", async () => {
  const { ui } = code;
  await ui.open("duplicate.rulebase");
  await ui.editor.locator(".squiggly-warning").first().waitFor();
  await ui.command("RuleLens: Apply All Safe Fixes");
  await ui.line("rule two").waitFor({ state: "detached" });
  await saved("duplicate.rulebase", (text) => assert.equal(text, duplicate.replace("rule two: if a then c\n", "")));
});

test("after a run each rule has its coverage, which lists the cases", async () => {
  const { ui } = code;
  await ui.open("fever.rulebase");
  await ui.lens("not run yet").waitFor();
  await ui.lens(/run .*tests/i).click();
  await ui.lens("never fired").waitFor();
  await ui.status("2 of 3 rules fired").waitFor();
  await ui.lens("fired in 1 of 2 cases · 3 of 4 conditions covered").click();
  await ui.picks("spotty child").waitFor();
  assert.equal(await ui.picks("mild rash").count(), 0);
  await ui.screenshot("cases");
  await ui.picks("spotty child").click();
  await ui.line("spotty child").waitFor();
  await ui.status("Ln 2,").waitFor();
});

test("a run from the terminal updates the open editor", async () => {
  const { ui } = code;
  await ui.open("fever.rulebase");
  code.write("fever.csv", `${cases}winter cough,39,no,yes,no\n`);
  await code.rulelens("test", "fever.rulebase");
  await ui.lens("fired in 2 of 3 cases").waitFor();
  await ui.lens("never fired").waitFor({ state: "detached" });
  await ui.status("3 of 3 rules fired").waitFor();
});

test("an uncovered condition can be pruned", async () => {
  const { ui } = code;
  await ui.offer("rule classic", "coryza", "Add a test");
  await ui.screenshot("prune");
  await ui.applyFix("rule classic", "coryza", "Prune");
  await ui.notification("No outcome changes").waitFor();
  await ui.line("or coryza").waitFor({ state: "detached" });
  await saved("fever.rulebase", (text) =>
    assert.match(text, /classic: if fever and rash and \(?cough\)? then measles/),
  );
});

test("the diagnosis example has no faults, and its tests leave something uncovered", async () => {
  const { ui } = code;
  await ui.open("diagnosis.rulebase");
  await ui.command("RuleLens: Run Tests of This File");
  await ui.status(/\d+ of 7\d rules fired\s*$/).waitFor();
  await ui.command("Notifications: Clear All Notifications");
  await ui.goTo(code.read("diagnosis.rulebase").split("\n").indexOf("# Rashes") + 6);
  await ui.lens("never fired").waitFor();
  assert.equal(await ui.editor.locator(".squiggly-error, .squiggly-warning, .squiggly-info").count(), 0);
  await ui.page.mouse.move(0, 0);
  await ui.screenshot("coverage");
});
