// Times `check` and `run` on large DMN tables, beside the Drools validator if DROOLS names its `jitexecutor` program
// (npm: @kie-tools/jitexecutor-native). Linux only, since CPU times come from /proc.
// Usage: node tests/benchmarks/dmn.mjs RULELENS [FOLDER_FOR_THE_FILES]
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const [rulelens, folder = mkdtempSync(path.join(tmpdir(), "rulelens-dmn-"))] = process.argv.slice(2);
const [span, caseCount] = [1000, 1_000_000];

let state = 1;
const random = (bound) => (state = (state * 48271) % 2147483647) % bound;

/** Cuts the space into boxes. One is then left out and one made wider, which plants a gap and an overlap. */
function boxes(rows, columns) {
  const all = [Array.from({ length: columns }, () => [0, span])];
  while (all.length <= rows) {
    const [box, column] = [all.shift(), random(columns)];
    const [low, high] = box[column];
    const cut = Math.floor(low + ((high - low) * (30 + random(40))) / 100);
    all.push(...(cut > low ? [box.with(column, [low, cut]), box.with(column, [cut, high])] : [box]));
  }
  all.pop();
  all.find((box) => box[0][1] < span)[0] = [0, span];
  return all;
}

function model(rows, columns) {
  const names = Array.from({ length: columns }, (_, column) => `x${column}`);
  const each = (write) => names.map(write).join("\n");
  const text = (tag, content) => `<${tag}><text>${content}</text></${tag}>`;
  const rule = (box, row) =>
    `<rule>${box.map(([low, high]) => text("inputEntry", `[${low}..${high})`)).join("")}${text("outputEntry", row)}</rule>`;
  return `<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="m" name="m" namespace="https://example.org/m">
${each((name) => `<inputData id="${name}" name="${name}"><variable name="${name}" typeRef="number"/></inputData>`)}
<decision id="d" name="d"><variable name="d" typeRef="number"/>
${each((name) => `<informationRequirement><requiredInput href="#${name}"/></informationRequirement>`)}
<decisionTable id="t" hitPolicy="UNIQUE">
${each((name) => `<input><inputExpression typeRef="number"><text>${name}</text></inputExpression>${text("inputValues", `[0..${span})`)}</input>`)}
<output/>
${boxes(rows, columns).map(rule).join("\n")}
</decisionTable></decision></definitions>`;
}

/** In seconds: a process's own time from field 14 of its status, or from field 16 that of its ended children. */
function cpuTime(pid, field) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[field - 3]) + Number(fields[field - 2])) / 100;
}

function timeRuleLens(runs, ...args) {
  const before = cpuTime(process.pid, 16);
  const outputs = Array.from({ length: runs }, () =>
    spawnSync(rulelens, args, { encoding: "utf8", maxBuffer: 2 ** 28 }),
  );
  if (![0, 1].includes(outputs[0].status)) throw new Error(outputs[0].stderr ?? outputs[0].error.message);
  return { time: (cpuTime(process.pid, 16) - before) / runs, output: outputs[0].stdout };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Only the request counts, not the start of the server. */
async function timeDrools(xml) {
  const port = await freePort();
  const options = ["-Dquarkus.http.host=127.0.0.1", `-Dquarkus.http.port=${port}`];
  const server = spawn(process.env.DROOLS, options, { stdio: "ignore" });
  const validate = (body) =>
    fetch(`http://127.0.0.1:${port}/jitdmn/validate`, {
      method: "POST",
      headers: { "content-type": "application/xml" },
      body,
    });
  try {
    while (!(await validate(model(2, 1)).catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error("Drools did not start");
      await pause(200);
    }
    const before = cpuTime(server.pid, 14);
    const messages = await (await validate(xml)).json();
    return { time: cpuTime(server.pid, 14) - before, messages: messages.length };
  } finally {
    server.kill();
  }
}

const files = [
  [1000, 3],
  [500, 5],
].map(([rows, columns]) => {
  const file = path.join(folder, `${rows}x${columns}.dmn`);
  writeFileSync(file, model(rows, columns));
  return file;
});
const cases = path.join(folder, "cases.csv");
const rows = Array.from({ length: caseCount }, () => [random(span), random(span), random(span)].join(","));
writeFileSync(cases, `x0,x1,x2\n${rows.join("\n")}\n`);

for (const file of files) {
  const { time, output } = timeRuleLens(10, "check", "--format", "json", file);
  const codes = JSON.parse(output).map(({ code }) => code);
  if (!["missing-rule", "contradiction"].every((code) => codes.includes(code)))
    throw new Error("a planted fault was missed");
  console.log(`check ${path.basename(file)}: ${time.toFixed(3)} s, ${codes.length} messages`);
  if (!process.env.DROOLS) continue;
  const drools = await timeDrools(readFileSync(file, "utf8"));
  console.log(
    `  Drools: ${drools.time.toFixed(2)} s, ${drools.messages} messages, ${(drools.time / time).toFixed(0)} times as long`,
  );
}
console.log(
  `run ${path.basename(files[0])}: ${Math.round(caseCount / timeRuleLens(1, "run", files[0], cases).time)} cases a second`,
);
