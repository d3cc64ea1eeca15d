// Reviewing generated cases, with the packaged extension in real VS Code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";

const code = useVSCode({
  examples: ["e-vehicle.rulebase"],
  files: { "tags.pict": "Tag: <b>bold</b>, plain\nSize: 1, 2\n" },
});
const heading = (text) => code.ui.webview().getByRole("heading", { name: text });
const press = (name) => code.ui.webview().getByRole("button", { name, exact: true }).click();

test("each verdict is saved at once, and a wrong answer ends the review at its strength", async () => {
  const { ui } = code;
  await ui.open("e-vehicle.rulebase");
  await ui.command("RuleLens: Review Generated Cases");
  const count = Number((await heading("Case 1 of").textContent()).match(/of (\d+) at strength 2/)[1]);
  await press("Pass");
  await heading("Case 2 of").waitFor();
  assert.match(code.read("e-vehicle.rulebase"), /test reviewed_1:\n {2}given motor = standard, .*\n {2}expect /);

  await press("Fail");
  const input = ui.webview().getByRole("textbox");
  await input.fill("citty");
  await input.press("Enter");
  await ui.webview().getByRole("alert").getByText("Did you mean `city`?").waitFor();
  await ui.screenshot("review");
  await input.fill("max and cooling");
  await press("Save the right answer");
  for (let number = 3; number <= count; number++) {
    await heading(`Case ${number} of`).click();
    await ui.page.keyboard.press("d");
  }
  await heading("The review ends at strength 2").waitFor();
  await ui
    .webview()
    .getByText(`1 passed, 1 failed, ${count - 2} not known`)
    .waitFor();
  assert.match(code.read("e-vehicle.rulebase"), /test reviewed_2:\n.*\n {2}expect max and cooling\n/);
});

test("requirements are reviewed with the configurations that suit them", async () => {
  const { ui } = code;
  await ui.command("View: Close All Editors");
  await ui.open("e-vehicle.rulebase");
  await ui.command("RuleLens: Review Requirements");
  await heading(/configurations? suit/).waitFor();
  await ui.screenshot("review-requirements");
  await press("Pass");
  await heading("Case 2 of").waitFor();
  assert.match(code.read("e-vehicle.rulebase"), /test reviewed_\d+:\n {2}require .*\n {2}suits /);
});

test("a model's text stays text, and its answers go into a table", async () => {
  const { ui } = code;
  await ui.command("View: Close All Editors");
  await ui.open("tags.pict");
  await ui.command("RuleLens: Review Generated Cases");
  await ui.webview().getByRole("cell", { name: "<b>bold</b>" }).waitFor();
  await press("Pass");
  await heading("Case 2 of 4").waitFor();
  assert.deepEqual(JSON.parse(code.read("tags.pict.review.jsonl")), { Tag: "<b>bold</b>", Size: 1, status: "ok" });
});
