// Navigation, completion, renaming and formatting, through the keys that people use for them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";
import { eventually } from "../harness/workbench.mjs";

const labs = `finding temperature: number 30..45
finding stage: early | late
`;
const clinic = `import "labs.rulebase"
finding cough
class flu

rule febrile: if temperature >= 38.5 then fever
rule seasonal: if fever   and cough then flu
rule impossible: if temperature > 50 then flu

cases "visits.csv"
`;
const code = useVSCode({
  files: { "labs.rulebase": labs, "clinic.rulebase": clinic, "visits.csv": "temperature,stage,cough\n39,late,yes\n" },
});

test("a dead rule is dimmed, and the outline lists the rules", async () => {
  const { ui } = code;
  await ui.open("clinic.rulebase");
  await ui.line("rule impossible").locator(".mtki").first().waitFor();
  assert.equal(await ui.line("rule seasonal").locator(".mtki").count(), 0);
  await ui.screenshot("semantic-colours");
  await ui.quickOpen("@seasonal", "seasonal");
  await ui.status("Ln 6,").waitFor();
});

test("F12 goes to a declaration in an imported file", async () => {
  const { ui } = code;
  await ui.click("rule febrile", "temperature");
  await ui.page.keyboard.press("F12");
  await ui.line("finding temperature").waitFor();
});

test("F2 renames a finding, also in its case table", async () => {
  const { ui } = code;
  await ui.open("clinic.rulebase");
  await ui.click("rule seasonal", "cough");
  await ui.page.keyboard.press("F2");
  await ui.page.locator(".rename-input:focus").fill("coughing");
  await ui.page.keyboard.press("Enter");
  await ui.line("finding coughing").waitFor();
  await eventually(async () => {
    await ui.command("File: Save All");
    assert.equal(code.read("visits.csv"), "temperature,stage,coughing\n39,late,yes\n");
  });
});

test("Format Document tidies the spacing", async () => {
  const { ui } = code;
  await ui.open("clinic.rulebase");
  await ui.command("Format Document");
  await ui.line(/fever\sand\scoughing/).waitFor();
});

test("completion offers a finding's values", async () => {
  const { ui } = code;
  await ui.click("class flu");
  await ui.page.keyboard.press("Control+End");
  await ui.page.keyboard.insertText("if stage = ");
  await eventually(async (briefly) => {
    await ui.page.keyboard.press("Control+Space");
    await ui.page.locator(".suggest-widget .monaco-list-row", { hasText: "early" }).waitFor(briefly);
  });
  await ui.screenshot("completion");
});
