// What examples/README.md says of the two examples that the manual is built on.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { copyExamples, scratchFolder, server } from "../harness/tools.mjs";

const cwd = scratchFolder();
copyExamples(cwd);
const rulelens = (...args) => JSON.parse(spawnSync(server, [...args, "--format", "json"], { cwd }).stdout);

test("the loan policy has one fault of each kind, and one failing test", () => {
  const faults = rulelens("check", "loan.rulebase").map(({ code, subject }) => `${code}: ${subject}`);
  assert.deepEqual(faults.sort(), [
    "ambiguity: business_accounts",
    "contradiction: reject_young",
    "cycle: long_standing",
    "dangling-condition: accept_student",
    "dead-rule: early_retiree",
    "dead-value: purpose = gambling",
    "failed-assertion: no_loan_after_default",
    "forced-value: identity_checked",
    "missing-rule: rate",
    "redundant-condition: quick_decision",
    "redundant-constraint: adult_retiree",
    "redundant-rule: accept_owner",
    "unreachable-class: rate = penalty",
    "unused-finding: married",
    "useless-conclusion: senior",
  ]);
  const { passed, failed } = rulelens("test", "loan.rulebase");
  assert.deepEqual({ passed, failed }, { passed: 3, failed: 1 });
});

test("the diagnosis rules have no fault, and their tests pass but leave some unfired", () => {
  assert.deepEqual(rulelens("check", "diagnosis.rulebase"), []);
  const { passed, failed, rules } = rulelens("test", "diagnosis.rulebase");
  assert.deepEqual({ passed, failed }, { passed: 43, failed: 0 });
  assert.deepEqual(
    rules.filter(({ fired }) => fired === 0).map(({ subject }) => subject),
    ["infant_pulse", "low_oxygen_in_copd", "pertussis_by_swab", "measles_by_spots"],
  );
});
