// What the benchmarks of DMN and CLIPS share. Linux only, since CPU times come from /proc.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** A function that gives whole numbers below its bound, the same ones on every run. */
export function seeded() {
  let state = 1;
  return (bound) => (state = (state * 48271) % 2147483647) % bound;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** In seconds, from two fields of a process's status. */
function ticks(pid, firstField) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[firstField - 3]) + Number(fields[firstField - 2])) / 100;
}

export const cpuTimeOf = (pid) => ticks(pid, 14);

/** The mean CPU time of a command, which is repeated until that is well above the clock's step, and what it printed. */
export function timed(program, args, leastSeconds = 0.5) {
  const ofChildren = () => ticks(process.pid, 16);
  const before = ofChildren();
  for (let runs = 1; ; runs++) {
    const ran = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 29 });
    if (![0, 1].includes(ran.status)) throw new Error(`${program} ${args.join(" ")}: ${ran.error ?? ran.stderr}`);
    const spent = ofChildren() - before;
    if (spent >= leastSeconds) return { time: spent / runs, output: ran.stdout };
  }
}

const text = (tag, content) => `<${tag}><text>${String(content).replaceAll("<", "&lt;")}</text></${tag}>`;

/** `inputs` are `{name, type, allowed}`, and each row is its tests followed by its output. */
function decision({ name, type = "number", policy, inputs, rows, ranked }) {
  const requirement = ({ name, isDecision }) =>
    `<informationRequirement><required${isDecision ? "Decision" : "Input"} href="#${name}"/></informationRequirement>`;
  const column = ({ name, type, allowed }) =>
    `<input><inputExpression typeRef="${type}"><text>${name}</text></inputExpression>${allowed ? text("inputValues", allowed) : ""}</input>`;
  const cell = (content, place) => text(place < inputs.length ? "inputEntry" : "outputEntry", content);
  return `<decision id="${name}" name="${name}"><variable name="${name}" typeRef="${type}"/>
${inputs.map(requirement).join("\n")}
<decisionTable id="${name}_table" hitPolicy="${policy}">
${inputs.map(column).join("\n")}
<output>${ranked ? text("outputValues", ranked) : ""}</output>
${rows.map((row) => `<rule>${row.map(cell).join("")}</rule>`).join("\n")}
</decisionTable></decision>`;
}

export function model(tables) {
  const given = tables.flatMap(({ inputs }) => inputs).filter(({ isDecision }) => !isDecision);
  const declare = ([name, type]) =>
    `<inputData id="${name}" name="${name}"><variable name="${name}" typeRef="${type}"/></inputData>`;
  return `<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="m" name="m" namespace="https://example.org/m">
${[...new Map(given.map(({ name, type }) => [name, type]))].map(declare).join("\n")}
${tables.map(decision).join("\n")}
</definitions>`;
}

/** A UNIQUE table of boxes that fill `[0..span)`, but for one that is left out and one that reaches into the next. */
export function boxes(rowCount, columnCount, span) {
  const [random, all] = [seeded(), [times(columnCount, () => [0, span])]];
  let next = 0;
  while (all.length - next <= rowCount) {
    const [box, column] = [all[next++], random(columnCount)];
    const [low, high] = box[column];
    const cut = Math.floor(low + ((high - low) * (30 + random(40))) / 100);
    all.push(...(cut > low ? [box.with(column, [low, cut]), box.with(column, [cut, high])] : [box]));
  }
  const kept = all.slice(next, -1);
  const wider = kept.findLast((box) => box[0][1] < span);
  wider[0] = [wider[0][0], wider[0][1] + 1];
  return {
    name: "d",
    policy: "UNIQUE",
    inputs: times(columnCount, (column) => ({ name: `x${column}`, type: "number", allowed: `[0..${span})` })),
    rows: kept.map((box, row) => [...box.map(([low, high]) => `[${low}..${high})`), row]),
  };
}
