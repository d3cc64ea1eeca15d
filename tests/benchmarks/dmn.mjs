// Times `check` and `run` on large DMN tables, beside the peers that the environment names:
//   DROOLS  dist/linux/jitexecutor of the npm package @kie-tools/jitexecutor-native
//   DSNTK   the program of the crate dsntk
// Linux only, since CPU times come from /proc.
// Usage: node tests/benchmarks/dmn.mjs RULELENS [FOLDER_FOR_THE_FILES]
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const [rulelens, folder = mkdtempSync(path.join(tmpdir(), "rulelens-dmn-"))] = process.argv.slice(2);
const { DROOLS, DSNTK } = process.env;
const [span, caseCount, peerCaseCount] = [1000, 1_000_000, 5000];
/** Drools is stopped after this many seconds of CPU time. */
const patience = 30;

/** A function that gives whole numbers below its bound, the same ones on every run. */
function seeded() {
  let state = 1;
  return (bound) => (state = (state * 48271) % 2147483647) % bound;
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** In seconds, from two fields of a process's status. */
function ticks(pid, firstField) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[firstField - 3]) + Number(fields[firstField - 2])) / 100;
}

const cpuTimeOf = (pid) => ticks(pid, 14);

/** The mean CPU time of a command, which is repeated until that is well above the clock's step, and what it printed. */
function timed(program, args, leastSeconds = 0.5) {
  const ofChildren = () => ticks(process.pid, 16);
  const before = ofChildren();
  for (let runs = 1; ; runs++) {
    const ran = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 29 });
    if (![0, 1].includes(ran.status)) throw new Error(`${program} ${args.join(" ")}: ${ran.error ?? ran.stderr}`);
    const spent = ofChildren() - before;
    if (spent >= leastSeconds) return { time: spent / runs, output: ran.stdout };
  }
}

const text = (tag, content) => `<${tag}><text>${content}</text></${tag}>`;

/** Each row is its tests followed by its output. */
function model({ inputs, rows }) {
  const each = (write) => inputs.map(write).join("\n");
  const cell = (content, place) => text(place < inputs.length ? "inputEntry" : "outputEntry", content);
  return `<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="m" name="m" namespace="https://example.org/m">
${each((name) => `<inputData id="${name}" name="${name}"><variable name="${name}" typeRef="number"/></inputData>`)}
<decision id="d" name="d"><variable name="d" typeRef="number"/>
${each((name) => `<informationRequirement><requiredInput href="#${name}"/></informationRequirement>`)}
<decisionTable id="t" hitPolicy="UNIQUE">
${each((name) => `<input><inputExpression typeRef="number"><text>${name}</text></inputExpression>${text("inputValues", `[0..${span})`)}</input>`)}
<output/>
${rows.map((row) => `<rule>${row.map(cell).join("")}</rule>`).join("\n")}
</decisionTable></decision></definitions>`;
}

/** Boxes that fill `[0..span)`, but for one that is left out and one that reaches into the next. */
function boxes(rowCount, columnCount) {
  const [random, all] = [seeded(), [times(columnCount, () => [0, span])]];
  let next = 0;
  while (all.length - next <= rowCount) {
    const [box, column] = [all[next++], random(columnCount)];
    const [low, high] = box[column];
    const cut = Math.floor(low + ((high - low) * (30 + random(40))) / 100);
    all.push(...(cut > low ? [box.with(column, [low, cut]), box.with(column, [cut, high])] : [box]));
  }
  const kept = all.slice(next, -1);
  const wider = kept.find((box) => box[0][1] < span);
  wider[0] = [wider[0][0], wider[0][1] + 1];
  return {
    inputs: times(columnCount, (column) => `x${column}`),
    rows: kept.map((box, row) => [...box.map(([low, high]) => `[${low}..${high})`), row]),
  };
}

function written(name, content) {
  writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Only the request counts, not the start of the server. There are no messages if it was stopped. */
async function timeDrools(xml) {
  const port = await freePort();
  const server = spawn(DROOLS, ["-Dquarkus.http.host=127.0.0.1", `-Dquarkus.http.port=${port}`], { stdio: "ignore" });
  const validate = async (body) => {
    const request = { method: "POST", headers: { "content-type": "application/xml" }, body };
    return (await fetch(`http://127.0.0.1:${port}/jitdmn/validate`, request)).json();
  };
  try {
    while (!(await validate(model(boxes(4, 1))).catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error("Drools did not start");
      await pause(200);
    }
    const [before, answer] = [cpuTimeOf(server.pid), validate(xml)];
    for (;;) {
      const messages = await Promise.race([answer, pause(200)]);
      const time = cpuTimeOf(server.pid) - before;
      if (messages || time > patience) return { time, messages };
    }
  } finally {
    server.kill("SIGKILL");
  }
}

async function compareChecks(rowCount, columnCount) {
  const xml = model(boxes(rowCount, columnCount));
  const { time, output } = timed(rulelens, [
    "check",
    "--format",
    "json",
    written(`${rowCount}x${columnCount}.dmn`, xml),
  ]);
  const codes = JSON.parse(output).map(({ code }) => code);
  if (!codes.includes("missing-rule") || !codes.includes("contradiction"))
    throw new Error("a planted fault was missed");
  console.log(`check ${rowCount} x ${columnCount}: ${time.toFixed(3)} s, ${codes.length} messages`);
  if (!DROOLS) return;
  const drools = await timeDrools(xml);
  const outcome = drools.messages ? `${drools.messages.length} messages` : "stopped unfinished";
  console.log(`  Drools: ${drools.time.toFixed(2)} s, ${outcome}, ${(drools.time / time).toFixed(0)} times as long`);
}

/** dsntk must give RuleLens's results. What it spends on loading the model and reading the cases is taken off. */
function dsntkRate(table, file, cases, results) {
  const line = (values, row) => {
    const { status, conclusions } = JSON.parse(results[row]);
    const expected = status === "ok" ? (conclusions.d ?? null) : null;
    return `% { ${values.map((value, column) => `x${column}: ${value}`).join(", ")} }, ${expected}`;
  };
  const lines = cases.slice(0, peerCaseCount).map(line);
  const [all, one] = [written("all.ctx", lines.join("\n")), written("one.ctx", lines[0])];
  const empty = written("empty.dmn", model({ ...table, rows: table.rows.slice(0, 1) }));
  const test = (...files) => timed(DSNTK, ["tdm", "--invocable", "d", "--summary", "--color", "never", ...files]);
  const whole = test(all, file);
  if (!whole.output.includes(`${peerCaseCount} passed`)) throw new Error(`dsntk disagrees: ${whole.output}`);
  return peerCaseCount / (whole.time - test(one, file).time - test(all, empty).time);
}

function compareRuns(rowCount, columnCount) {
  const [table, random] = [boxes(rowCount, columnCount), seeded()];
  const cases = times(caseCount, () => times(columnCount, () => random(span)));
  const file = written("run.dmn", model(table));
  const csv = written("cases.csv", [table.inputs, ...cases].join("\n"));
  const { time, output } = timed(rulelens, ["run", file, csv, "--format", "json"], 5);
  console.log(`run ${rowCount} x ${columnCount}: ${Math.round(caseCount / time)} cases a second`);
  if (!DSNTK) return;
  const rate = dsntkRate(table, file, cases, output.split("\n", peerCaseCount));
  console.log(`  dsntk: ${Math.round(rate)} a second, ${(caseCount / time / rate).toFixed(0)} times as long`);
}

await compareChecks(1000, 3);
await compareChecks(500, 5);
compareRuns(1000, 3);
