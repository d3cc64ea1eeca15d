// The tree-sitter grammar against the real parser: they accept the same texts, and group expressions alike.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { buildParser, findTool, root, scratchFolder, server } from "../harness/tools.mjs";

const scratch = scratchFolder();
const library = path.join(scratch, "rulebase.so");
const file = path.join(scratch, "text.rulebase");
before(() => buildParser(library));

const declarations = "finding a, b, c, d\nfinding x, y, z: int -3..3\nclass r\n";
const wellFormed = [
  "FINDING größe, `joint pain`: Number .5..1e3 If größe ≥ 2 × 3 Then r CF 0.5",
  'optional class advice: set of rest | `hot tea` | "a # b" | -1 | true',
  "finding date: date 2024-01-01.. finding text: text | number hypothesis h: int ..-1",
  "finding first, max, at, exactly, set, cf if first and max or at and exactly and set then r cf 1",
  "let sure = 0.8 if a then r cf sure",
  "if at most 1 of (a, b) and at least 1 of (c, d) and exactly 2 of (a, b, c) then r",
  "if x in 1..2 or x in ..0 or y in (1, 2) or 0 <= z < 3 or z in 1.. then r",
  "first { rule: if a then v = min(x, -y) + 1, not r # why\n if known b then v = count(a, b) } default v = 0",
  "let n = “quoted” constraint: a iff b assert named: cf(r) >= 0.5 implies a",
  "test t: given a, not b, x = -1 expect invalid test u: given a test v: expect r",
  "requirement need: r | not r test w: require r suits nothing",
];
const malformed = [
  "if a then",
  "if a and then r",
  "if (a then r",
  "if a == b then r",
  "if a b then r",
  "if 2 of a, b then r",
  "rule name if a then r",
  "finding then",
  "finding n:",
  "first { if a then r",
  "import labs",
  'cases "unclosed',
  "test t: require r",
];
const ungrouped = [
  "a or b and c",
  "a and b or c and not d",
  "not a and b",
  "not x = y or a",
  "a implies b implies c",
  "a or b implies c iff d",
  "a iff b implies c",
  "x - y - z = 1",
  "x + y * z > -x + 2",
  "x / y / z = 1",
  "x + 1 in 1..2 and a",
];

function treeSitter(...args) {
  const options = ["--lib-path", library, "--lang-name", "rulebase"];
  return spawnSync(findTool("tree-sitter"), [args[0], ...options, ...args.slice(1)], { encoding: "utf8" });
}

/** The nodes of a text's tree, with offsets in bytes. */
function parse(text) {
  writeFileSync(file, text);
  const { status, stdout } = treeSitter("parse", file);
  const lineStarts = [0];
  for (const line of text.split("\n")) lineStarts.push(lineStarts.at(-1) + Buffer.byteLength(line) + 1);
  const nodes = [...stdout.matchAll(/\((\w+) \[(\d+), (\d+)\] - \[(\d+), (\d+)\]/g)].map(([, kind, ...at]) => ({
    kind,
    start: lineStarts[at[0]] + Number(at[1]),
    end: lineStarts[at[2]] + Number(at[3]),
  }));
  assert.equal(nodes[0]?.kind, "source_file");
  return { isAccepted: status === 0, nodes };
}

/** The text with tree-sitter's grouping spelt out in parentheses. */
function parenthesised(text) {
  const operations = parse(text).nodes.filter(({ kind }) => kind === "binary" || kind === "unary");
  const bytes = [...Buffer.from(text).toString("latin1"), ""];
  for (const { start, end } of operations) {
    bytes[start] = `(${bytes[start]}`;
    bytes[end - 1] += ")";
  }
  return Buffer.from(bytes.join(""), "latin1").toString();
}

function rulelens(command, text) {
  writeFileSync(file, text);
  return JSON.parse(spawnSync(server, [command, file, "--format", "json"], { encoding: "utf8" }).stdout);
}

const faults = (text) => rulelens("check", text).map(({ code, subject }) => `${code} ${subject}`);
const hasSyntaxError = (text) => faults(text).some((fault) => fault.startsWith("syntax-error"));

for (const [texts, isAccepted] of [
  [wellFormed, true],
  [malformed, false],
]) {
  test(`both parsers ${isAccepted ? "accept every form of the language" : "refuse the same mistakes"}`, () => {
    for (const text of texts) {
      assert.equal(parse(declarations + text).isAccepted, isAccepted, `tree-sitter: ${text}`);
      assert.equal(!hasSyntaxError(declarations + text), isAccepted, `rulelens: ${text}`);
    }
  });
}

test("tree-sitter's grouping is proved to mean the same", () => {
  const differs = (one, other) =>
    faults(`${declarations}assert same: (${one}) iff (${other})`).includes("failed-assertion same");
  assert.ok(differs("a or b and c", "(a or b) and c"));
  for (const condition of ungrouped) {
    const grouped = parenthesised(`assert: ${condition}`).slice("assert: ".length);
    assert.notEqual(grouped, condition);
    assert.equal(hasSyntaxError(`${declarations}assert: ${grouped}`), false, grouped);
    assert.equal(differs(condition, grouped), false, `${condition} is not ${grouped}`);
  }
});

const examples = readdirSync(path.join(root, "examples"), { recursive: true }).filter((name) =>
  name.endsWith(".rulebase"),
);
for (const example of examples) {
  test(`both parsers read ${example} alike`, () => {
    const text = readFileSync(path.join(root, "examples", example), "utf8").replace(/^cases .*/gm, "");
    const { isAccepted, nodes } = parse(text);
    assert.ok(isAccepted);
    const rules = nodes.filter(({ kind }) => kind === "rule" || kind === "default");
    const lineOf = ({ start }) => Buffer.from(text).subarray(0, start).toString().split("\n").length;
    const lines = new Set(rules.map(lineOf));
    const real = rulelens("test", `${text}\ntest nothing_given: require true suits true`).rules.map(({ line }) => line);
    assert.deepEqual(
      real.filter((line) => !lines.has(line)),
      [],
    );
    assert.ok(real.length >= nodes.filter(({ kind }) => kind === "rule").length);
    assert.deepEqual(faults(parenthesised(text)), faults(text));
  });
}

test("the highlight queries tell keywords from names that are spelt like them", () => {
  writeFileSync(file, "rule r: IF first and max(x, 1) > 2 then set\ntest t: given a expect invalid\n");
  const { stdout } = treeSitter(
    "query",
    "--captures",
    path.join(root, "grammar/tree-sitter/queries/highlights.scm"),
    file,
  );
  const colours = new Map(
    [...stdout.matchAll(/capture: \d+ - ([\w.]+),.*text: `(.*)`/g)].map(([, name, text]) => [text, name]),
  );
  assert.deepEqual(
    ["r", "IF", "first", "and", "max", "set", "invalid"].map((word) => colours.get(word)),
    ["label", "keyword", "variable", "keyword.operator", "function.builtin", "variable", "constant.builtin"],
  );
});
