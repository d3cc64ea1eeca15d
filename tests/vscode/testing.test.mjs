// VS Code's Testing API: the Test Explorer, the gutter, failures and native coverage.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";
import { eventually, plain } from "../harness/workbench.mjs";

const triage = `finding rash, cough, coryza
finding temperature: number 30..45
class measles, flu

rule febrile: if temperature >= 38.5 then fever
rule classic: if fever and rash and (cough or coryza) then measles
rule seasonal: if fever and cough and not rash then flu

test spots_and_cough:
  given temperature = 40, rash, cough
  expect measles

test mild_flu:
  given temperature = 38, cough
  expect flu

cases "patients.csv"
`;
const patients = `name,temperature,rash,cough,measles
spotty child,39.5,yes,yes,yes
mild rash,37,yes,no,yes
no answer yet,36.8,no,no,
`;

const code = useVSCode({
  files: {
    "triage.rulebase": triage,
    "patients.csv": patients,
    "other/never-opened.rulebase": "finding a\nclass b\nif a then b\ntest a_gives_b: given a expect b\n",
  },
  settings: { "testing.automaticallyOpenTestResults": "neverOpen", "testing.automaticallyOpenPeekView": "never" },
});

const row = (label) => code.ui.page.locator(".test-explorer .monaco-list-row", { hasText: label }).first();
const hasState = (label, state) => row(label).locator(`.codicon-testing-${state}-icon`).waitFor();

function expand(label) {
  return eventually(async () => {
    if ((await row(label).getAttribute("aria-expanded")) !== "true") {
      await row(label).locator(".monaco-tl-twistie").click();
    }
    assert.equal(await row(label).getAttribute("aria-expanded"), "true");
  });
}

test("the Test Explorer lists tests and table rows", async () => {
  const { ui } = code;
  await ui.open("triage.rulebase");
  await ui.editor.locator(".testing-run-glyph").first().waitFor();
  await ui.command("Testing: Focus on Test Explorer View");
  await expand("triage.rulebase");
  await expand("patients.csv");
  for (const label of ["spots_and_cough", "mild_flu", "spotty child", "mild rash"]) await row(label).waitFor();
});

test("the gutter runs one test", async () => {
  const { y } = await code.ui.pointOf("test spots_and_cough");
  const { x, width } = await code.ui.editor.locator(".testing-run-glyph").first().boundingBox();
  await code.ui.page.mouse.click(x + width / 2, y);
  await hasState("spots_and_cough", "passed");
  await hasState("mild_flu", "unset");
});

test("running all gives each case its outcome, also in a file that is not open", async () => {
  await code.ui.command("Test: Run All Tests");
  await hasState("mild_flu", "failed");
  await hasState("spotty child", "passed");
  await hasState("mild rash", "failed");
  await hasState("no answer yet", "skipped");
  await hasState("never-opened.rulebase", "passed");
  await hasState("patients.csv", "failed");
  await code.ui.page.locator(".result-summary", { hasText: "3/5" }).waitFor();
});

test("a failure shows expected against actual", async () => {
  const { ui } = code;
  await ui.click("test mild_flu");
  await ui.command("Test: Peek Output");
  const side = (name) => ui.page.locator(`.test-output-peek .editor.${name} .view-lines`).first();
  await eventually(async () => assert.match(plain(await side("modified").innerText()), /not flu/));
  assert.equal(plain(await side("original").innerText()).trim(), "flu");
  await ui.screenshot("test-failure");
  await ui.page.keyboard.press("Escape");
});

test("a test is explained: what stopped the conclusion", async () => {
  const { ui } = code;
  await ui.offer("test mild_flu", "mild_flu", "Explain");
  await ui.menu(row("mild_flu"), "Explain Test");
  await ui.webview().locator("body", { hasText: "temperature >= 38.5" }).waitFor();
  await ui.screenshot("explanation");
  await ui.webview().getByRole("link", { name: "line 5" }).click();
  await ui.status("Ln 5, Col 1").waitFor();
  await ui.command("View: Close All Editors");
  await ui.open("triage.rulebase");
});

test("native coverage has rules as statements and conditions as branches", async () => {
  const { ui } = code;
  await ui.command("Test: Run All Tests with Coverage");
  await ui.page.locator(".test-coverage-list-item", { hasText: "triage.rulebase" }).waitFor();
  await ui.editor.locator(".coverage-deco-gutter.coverage-deco-hit").first().waitFor();
  await ui.editor.locator(".coverage-deco-gutter.coverage-deco-miss").first().waitFor();
  await ui.command("Test: Toggle Inline Coverage");
  await ui.editor.locator(".coverage-deco-inline.coverage-deco-miss").first().waitFor();
  await ui.page.mouse.move(0, 0);
  await ui.screenshot("test-explorer");
  await code.setTheme("light");
  await ui.hover("rule classic", "coryza", /Branch.+coryza.+was not covered/);
  await ui.screenshot("test-explorer-light");
});

test("the tree follows edits and changes to the table", async () => {
  const { ui } = code;
  await ui.click("class measles");
  await ui.page.keyboard.press("Control+End");
  await ui.page.keyboard.insertText("test just_typed: given temperature = 37 expect not flu");
  await row("just_typed").waitFor();
  code.write("patients.csv", patients.replace("mild rash", "faint spots"));
  await row("faint spots").waitFor();
  await row("mild rash").waitFor({ state: "detached" });
});
