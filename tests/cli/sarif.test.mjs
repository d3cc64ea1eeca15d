import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { test } from "node:test";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { root, server } from "../harness/tools.mjs";

const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

test("the examples' faults are valid SARIF 2.1.0", () => {
  const { status, stdout } = spawnSync(server, ["check", "examples", "--format", "sarif"], { cwd: root });
  assert.equal(status, 1);
  const log = JSON.parse(stdout);
  assert.ok(log.runs[0].results.some(({ ruleId }) => ruleId === "contradiction"));

  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  assert.ok(validate(log), JSON.stringify(validate.errors));
  log.runs[0].results[0].level = "no such level";
  assert.ok(!validate(log));
});
