// The graph view and the "try a case" panel, with the packaged extension in real VS Code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useVSCode } from "../harness/vscode.mjs";
import { eventually } from "../harness/workbench.mjs";

const chain = Array.from({ length: 10_000 }, (_, at) => `rule r${at}: if hub and h${at} then h${at + 1}\n`).join("");
const code = useVSCode({
  examples: ["loan.rulebase"],
  files: {
    "large.rulebase": `finding hub, h0\nclass h10000\n${chain}`,
    "markup.rulebase": "finding `<img src=x>`\nclass seen\nif `<img src=x>` then seen\n",
  },
});
const page = () => code.ui.webview();
const node = (text, classes = "") =>
  page()
    .locator(`.node${classes}`)
    .filter({ has: page().getByText(text, { exact: true }) });
const summary = (text) => page().getByRole("status").getByText(text).waitFor();
const button = (name) => page().getByRole("button", { name, exact: true });

async function inBothThemes(name) {
  for (const theme of ["light", "dark"]) {
    await code.setTheme(theme);
    await page().locator(`body.vscode-${theme}`).waitFor();
    await code.ui.screenshot(`${name}-${theme}`);
  }
}

/** Opens a file in the first group, wherever the focus is. */
async function open(file) {
  await code.ui.command("View: Focus First Editor Group");
  await code.ui.open(file);
}

test("the graph shows the name under the cursor, with its faults and coverage", async () => {
  const { ui } = code;
  await ui.open("loan.rulebase");
  await ui.command("View: Toggle Primary Side Bar Visibility");
  await ui.goTo(17, 8);
  await ui.command("RuleLens: Show Graph");
  await summary("around approved");
  await node("reject_young").locator(".fault.error").waitFor();
  await assert.rejects(code.rulelens("test", "loan.rulebase"), { code: 1 });
  await node("accept_secured", ".covered").waitFor();
  await node("accept_rich", ".uncovered").waitFor();
  await page().getByLabel("How much to show").selectOption("1");
  await summary("6 rules around approved");
  await button("Fit").click();
  await page().locator("main:not([class*=cut])").waitFor();
  await inBothThemes("graph");
});

test("a click goes to the source, and a double click moves on", async () => {
  await node("reject_young").click();
  await code.ui.status("Ln 38,").waitFor();
  await button("Fit").click();
  await node("good_credit").dblclick();
  await summary("around good_credit");
  await node("quick_decision").waitFor();
});

test("a witness and a test light up their paths", async () => {
  await page().getByLabel("How much to show").selectOption("2");
  await page().getByLabel("Case to light up").selectOption("contradiction: reject_young");
  await summary("Status: conflict");
  for (const rule of ["accept_rich", "reject_young"]) await node(rule, ".lit").waitFor();
  await inBothThemes("graph-witness");
  await page().getByLabel("Case to light up").selectOption("owner_is_accepted");
  await node("accept_rich", ".unlit").waitFor();
  await node("accept_secured", ".lit").waitFor();
  await page().getByLabel("Case to light up").selectOption("");
});

test("the graph follows edits", async () => {
  const { ui } = code;
  await open("loan.rulebase");
  await ui.goTo(34);
  await ui.page.keyboard.insertText("rule typed: if married and senior then fast_track");
  await node("typed", ".stale").waitFor();
});

test("10,000 rules are shown by neighbourhoods, and names stay text", async () => {
  const { ui } = code;
  await open("large.rulebase");
  await ui.goTo(5003, 7);
  await summary("4 rules around h5001");
  await button("Fit").click();
  await node("hub").dblclick();
  await summary("More do not fit");
  await page().locator("main[class*=cut]").waitFor();
  await ui.screenshot("graph-large");
  await open("markup.rulebase");
  await node("<img src=x>", ".finding").waitFor();
  assert.equal(await page().locator("img").count(), 0);
});

test("a case is tried, explained and saved as a test", async () => {
  const { ui } = code;
  await ui.command("View: Close Editors in Other Groups");
  await open("loan.rulebase");
  await ui.command("RuleLens: Try a Case");
  await page().getByText("Give a value to").waitFor();
  await page().getByLabel("Case to start from").selectOption("owner_is_accepted");
  await button("rate = standard").waitFor();
  const field = (name) => page().getByLabel(name, { exact: true });
  await field("credit_score").fill("9000");
  await page().locator(".fields").getByText("takes int 300..850").waitFor();
  await field("credit_score").fill("790");
  await button("rate = low").waitFor();
  await inBothThemes("try-a-case");

  await field("homeowner").uncheck();
  await button("fast_track: no value").click();
  await page().getByText("The smallest change that concludes it: homeowner.").waitFor();
  await field("Name of the test").fill("tenant");
  await button("Save as a test").click();
  await ui.line("test tenant:").waitFor();
  await ui.screenshot("try-a-case-saved");
  await ui.command("File: Save All");
  const saved = /test tenant:\n {2}given age = 40, income = 52000, credit_score = 790, employment = employed\n/;
  await eventually(() => assert.match(code.read("loan.rulebase"), saved));
});
