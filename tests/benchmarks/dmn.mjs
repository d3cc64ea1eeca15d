// Times `check` and `run` on large DMN tables, beside the peers that the environment names:
//   DROOLS  dist/linux/jitexecutor of the npm package @kie-tools/jitexecutor-native
//   DSNTK   the program of the crate dsntk
// Usage: node tests/benchmarks/dmn.mjs RULELENS [FOLDER_FOR_THE_FILES]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

import { boxes, cpuTimeOf, model, seeded, timed, times } from "./dmn-support.mjs";

const [rulelens, folder = mkdtempSync(path.join(tmpdir(), "rulelens-dmn-"))] = process.argv.slice(2);
const { DROOLS, DSNTK } = process.env;
const [span, caseCount, peerCaseCount] = [1000, 1_000_000, 5000];
/** Drools is stopped after this many seconds of CPU time. */
const patience = 30;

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
    while (!(await validate(model([boxes(4, 1, span)])).catch(() => undefined))) {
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
  const xml = model([boxes(rowCount, columnCount, span)]);
  const { time, output } = timed(rulelens, ["check", "--format", "json", written(`${rowCount}x${columnCount}.dmn`, xml)]);
  const codes = JSON.parse(output).map(({ code }) => code);
  if (!codes.includes("missing-rule") || !codes.includes("contradiction")) throw new Error("a planted fault was missed");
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
  const empty = written("empty.dmn", model([{ ...table, rows: table.rows.slice(0, 1) }]));
  const test = (...files) => timed(DSNTK, ["tdm", "--invocable", "d", "--summary", "--color", "never", ...files]);
  const whole = test(all, file);
  if (!whole.output.includes(`${peerCaseCount} passed`)) throw new Error(`dsntk disagrees: ${whole.output}`);
  return peerCaseCount / (whole.time - test(one, file).time - test(all, empty).time);
}

function compareRuns(rowCount, columnCount) {
  const [table, random] = [boxes(rowCount, columnCount, span), seeded()];
  const cases = times(caseCount, () => times(columnCount, () => random(span)));
  const file = written("run.dmn", model([table]));
  const csv = written("cases.csv", [table.inputs.map(({ name }) => name), ...cases].join("\n"));
  const { time, output } = timed(rulelens, ["run", file, csv, "--format", "json"], 5);
  console.log(`run ${rowCount} x ${columnCount}: ${Math.round(caseCount / time)} cases a second`);
  if (!DSNTK) return;
  const rate = dsntkRate(table, file, cases, output.split("\n", peerCaseCount));
  console.log(`  dsntk: ${Math.round(rate)} a second, ${(caseCount / time / rate).toFixed(0)} times as long`);
}

await compareChecks(1000, 3);
await compareChecks(500, 5);
compareRuns(1000, 3);
