// The table view of a DMN file: its faults, its coverage, and its link with the XML.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";

const rule = (...cells) =>
  `      <rule>\n${cells
    .map((text, place) => [place < 2 ? "inputEntry" : "outputEntry", text.replaceAll("<", "&lt;")])
    .map(([tag, text]) => `        <${tag}><text>${text}</text></${tag}>\n`)
    .join("")}      </rule>\n`;

const fares = `<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="fares" namespace="fares">
  <decision id="fare" name="Fare">
    <decisionTable hitPolicy="UNIQUE">
      <input label="Age"><inputExpression><text>traveller.age</text></inputExpression></input>
      <input label="Pass">
        <inputExpression><text>pass</text></inputExpression>
        <inputValues><text>"none", "student", "annual"</text></inputValues>
      </input>
      <output name="price"/>
      <output name="ticket"/>
${rule("< 18", "-", "5", '"<b>child</b>"')}${rule("[18..65]", '"none"', "12", '"full"')}${rule("[18..26]", '"studnet"', "7", '"reduced"')}${rule(">= 18", '"annual"', "0", '"pass"')}${rule(">= 65", 'not("annual")', "6", '"senior"')}    </decisionTable>
  </decision>
</definitions>
`;

const code = useVSCode({
  files: {
    "fares.dmn": fares,
    "fares-tests.csv": "traveller.age,pass,Fare.price\n9,none,5\n12,student,5\n40,none,12\n",
  },
});

const row = (number) =>
  code.ui
    .webview()
    .locator("tr.row")
    .nth(number - 1);

test("the tables show faults on their rows and cells, and a model's text stays text", async () => {
  const { ui } = code;
  await ui.open("fares.dmn");
  await ui.command("RuleLens: Show Decision Tables");
  await ui.webview().locator("section > .fault", { hasText: "no row of Fare matches" }).waitFor();
  await row(3).locator("td.warning", { hasText: "studnet" }).waitFor();
  await row(5).locator("th.error").waitFor();
  assert.equal(await row(1).locator("td.output").last().innerText(), '"<b>child</b>"');
});

test("a test run colours the rows", async () => {
  await code.rulelens("test", "fares.dmn");
  await row(1).locator("td.fired.covered", { hasText: "2" }).waitFor();
  await row(4).locator("td.input.untested", { hasText: "annual" }).waitFor();
  for (const theme of ["light", "dark"]) {
    await code.setTheme(theme);
    await code.ui.webview().locator(`body.vscode-${theme}`).waitFor();
    await code.ui.screenshot(`dmn-tables-${theme}`);
  }
});

test("a cell leads to its text, and the view follows an edit there", async () => {
  const { ui } = code;
  await row(3).locator("td.warning").click();
  await ui.status("(9 selected)").waitFor();
  await ui.webview().locator("tr.current", { hasText: "studnet" }).waitFor();
  // Within the quotes, which the editor would double if they were typed.
  for (const key of ["ArrowRight", "ArrowLeft", "Backspace", "Backspace", "Backspace"])
    await ui.page.keyboard.press(key);
  await ui.page.keyboard.insertText("ent");
  await row(3).locator("td.input:not(.warning)", { hasText: '"student"' }).waitFor();
  await row(3).locator("td.fired", { hasText: "edited" }).waitFor();
});

test("the rows are drawn as a graph, and a case is tried on them", async () => {
  const { ui } = code;
  await ui.command("View: Close Editors in Other Groups");
  await ui.goTo(1);
  await ui.command("RuleLens: Show Graph");
  await ui.webview().locator(".node.rule", { hasText: "Fare#5" }).locator(".fault.error").waitFor();
  await ui.command("View: Close Editors in Other Groups");
  await ui.command("RuleLens: Try a Case");
  await ui.webview().getByLabel("traveller.age", { exact: true }).fill("9");
  await ui.webview().getByRole("button", { name: "Fare.price = 5" }).waitFor();
});
