// Times `check` on DMN models and CLIPS programs of several shapes, from 100 to 100,000 rules.
// Usage: node tests/benchmarks/dmn-clips-growth.mjs RULELENS [PATTERN_OF_SHAPES] [MOST_RULES] [FOLDER_FOR_THE_FILES]
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { boxes, model, seeded, timed, times } from "./dmn-support.mjs";

const [rulelens, wanted = "", most = 100_000, folder = mkdtempSync(path.join(tmpdir(), "rulelens-growth-"))] =
  process.argv.slice(2);
/** A shape is given up once a size takes more seconds than this. */
const patience = Number(process.env.PATIENCE ?? 10);

const grades = ['"a"', '"b"', '"c"', '"d"'];
const input = (name, type, isDecision) => ({ name, type, isDecision });

/** Four rows for each product code, as in a tariff. A channel is often a wildcard. */
function tariff(policy, size) {
  const random = seeded();
  const row = (index) => [
    `"p${index >> 2}"`,
    ["< 10", "[10..50)", "[50..100)", ">= 100"][index % 4],
    ["", "", '"web"', '"shop", "phone"'][random(4)],
    grades[random(4)],
  ];
  const inputs = [input("product", "string"), input("amount", "number"), input("channel", "string")];
  return { name: "d", type: "string", policy, inputs, rows: times(size, row), ranked: grades.join(",") };
}

/** Complete tables of ten rows. Each reads an input of its own and, but for the first, the result of another. */
function decisions(size, sourceOf) {
  const table = (index) => {
    const inputs = [input(`x${index}`, "number"), input(index ? `d${sourceOf(index)}` : "start", "number", index > 0)];
    const row = (place) => [
      ["< 10", "[10..20)", "[20..30)", "[30..40)", ">= 40"][place >> 1],
      place % 2 ? "< 2" : ">= 2",
      (place + index) % 4,
    ];
    return { name: `d${index}`, policy: "UNIQUE", inputs, rows: times(10, row) };
  };
  return model(times(size / 10, table));
}

const program = (size, rule, start = "") =>
  [start, ...times(size, (index) => `(defrule r${index} ${rule(index)})`)].join("\n");

/** Five layers of rules, each of which tests three facts of the layer below. Two rules assert each fact. */
function layers(size, fact) {
  const [random, width] = [seeded(), size / 10];
  return program(size, (index) => {
    const layer = Math.floor(index / (2 * width));
    const first = random(width);
    const premises = [0, 1 + random(4), 5 + random(4)].map((step) => fact(layer, (first + step) % width));
    return `${premises.join(" ")} => (assert ${fact(layer + 1, index % width)})`;
  });
}

const shapes = {
  "ranges.dmn": (size) => model([boxes(size, 3, 1_000_000)]),
  "unique.dmn": (size) => model([tariff("UNIQUE", size)]),
  "any.dmn": (size) => model([tariff("ANY", size)]),
  "first.dmn": (size) => model([tariff("FIRST", size)]),
  "priority.dmn": (size) => model([tariff("PRIORITY", size)]),
  "collect.dmn": (size) => model([tariff("COLLECT", size)]),
  "tree.dmn": (size) => decisions(size, (index) => (index - 1) >> 1),
  "chain.dmn": (size) => decisions(size, (index) => index - 1),
  "layers.clp": (size) => layers(size, (layer, place) => `(f${layer}-${place})`),
  "one-relation.clp": (size) => layers(size, (layer, place) => `(holds level${layer} item${place})`),
  "chain.clp": (size) => program(size, (index) => `(step ${index}) => (assert (step ${index + 1}))`, "(assert (step 0))"),
  "dialogue.clp": (size) =>
    program(
      size,
      (index) => `${index ? `(q${(index - 1) >> 1} ${index % 2 ? "yes" : "no"})` : ""} (not (q${index} ?)) (not (repair ?))
        => (assert (q${index} (ask "Question ${index}?")))`,
      "(deffunction ask (?question) (printout t ?question) (read))",
    ),
  "templates.clp": (size) =>
    program(
      size,
      (index) => `?o <- (order (state s${index >> 1}) (total ?t&:(> ?t ${index}))) (customer (kind ${"ab"[index % 2]}))
        => (modify ?o (state s${index + 1}))`,
      `(deftemplate order (slot state) (slot total)) (deftemplate customer (slot kind))
       (deffacts start (order (state s0) (total 5)))`,
    ),
  "variables.clp": (size) =>
    program(size, (index) => `(value ?x a${index >> 1} ?v) (limit ?v) => (assert (value ?x a${index + 1} ?v))`),
};

for (const [name, write] of Object.entries(shapes).filter(([name]) => name.match(wanted))) {
  const seconds = [];
  for (let size = 100; size <= most && !(seconds.at(-1) > patience); size *= 10) {
    // Each CLIPS file would otherwise count as part of the others' program.
    const own = path.join(folder, `${name}-${size}`);
    mkdirSync(own, { recursive: true });
    writeFileSync(path.join(own, name), write(size));
    seconds.push(timed(rulelens, ["check", "--format", "json", path.join(own, name)], 0.2).time);
  }
  const growth = Math.max(...seconds.slice(1).map((time, step) => time / seconds[step]));
  const columns = seconds.map((time) => `${time.toFixed(3).padStart(8)} s`).join("");
  console.log(`${name.padEnd(18)}${columns}   at most ${growth.toFixed(1)} times as long for each step`);
}
