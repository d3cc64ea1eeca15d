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
  examples: ["clips"],
  files: {
    "labs.rulebase": labs,
    "clinic.rulebase": clinic,
    "visits.csv": "temperature,stage,cough\n39,late,yes\n",
    "car.uvl": "features\n  Car\n    optional\n      Radio\nconstraints\n  Car => !Radio\n",
    "disk.pict": 'Type: small, large\nSize: 1, 2\nIF [Type] = "large" THEN [Size] > 5;\n',
  },
  settings: { "editor.occurrencesHighlight": "singleFile" },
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

test("a name's mentions are highlighted and listed, and what it is concluded from", async () => {
  const { ui } = code;
  await ui.goTo(5, 44);
  await ui.editor.locator(".wordHighlightStrong").waitFor();
  await ui.command("Peek Call Hierarchy");
  await ui.page.locator(".call-hierarchy .monaco-list-row", { hasText: /temperature.*tested by febrile/ }).waitFor();
  await ui.page.keyboard.press("Escape");
  await ui.goTo(5, 20);
  await ui.command("Peek References");
  await ui.page.locator(".reference-zone-widget .monaco-list-row", { hasText: "labs.rulebase" }).waitFor();
  await ui.page.keyboard.press("Escape");
});

test("a selection grows by conditions, and paths are counted in the text on request", async () => {
  const { ui } = code;
  await eventually(async (briefly) => {
    await ui.goTo(5, 20);
    for (const selected of ["temperature", "temperature >= 38.5"]) {
      await ui.page.keyboard.press("Shift+Alt+ArrowRight");
      await ui.status(`(${selected.length} selected)`).waitFor(briefly);
    }
  });
  code.configure({ "[rulebase]": { "editor.inlayHints.enabled": "on" } });
  await ui.line(/class\sflu.*2\spaths/).waitFor();
  code.configure({ "[rulebase]": {} });
  await ui.line("paths").waitFor({ state: "detached" });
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

test("saving formats the file, if that is asked for", async () => {
  const { ui } = code;
  await ui.open("clinic.rulebase");
  code.configure({ "editor.formatOnSave": true });
  await eventually(async () => {
    await ui.page.keyboard.press("Control+s");
    assert.match(code.read("clinic.rulebase"), /fever and coughing/);
  });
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

test("UVL, PICT and CLIPS files are checked, and their names found across the workspace", async () => {
  const { ui } = code;
  for (const [file, word, message] of [
    ["car.uvl", "Radio", "is a dead feature"],
    ["disk.pict", "Type", "is never allowed"],
    ["clips/printer.clp", "no-power-again", "is a duplicate of"],
  ]) {
    await ui.open(file);
    await ui.hover(word, word, message);
  }
  await ui.quickOpen("#Radio", "car.uvl");
  await ui.status("Ln 4, Col 7").waitFor();
  await ui.command("Fold All");
  await ui.line("optional").waitFor({ state: "detached" });
});
