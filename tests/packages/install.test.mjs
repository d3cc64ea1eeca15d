// `cargo install` as users run it, then the main job outside the checkout. Each test compiles the whole server.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { copyExamples, root, scratchFolder } from "../harness/tools.mjs";

const scratch = scratchFolder();
const target = path.join(scratch, "target");

function cargo(cwd, ...args) {
  return execFileSync("cargo", args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}

/** What is tested is whether the sources are complete, so the build is as quick as it can be. */
function install(name, ...source) {
  const folder = path.join(scratch, name);
  const quick = ["--debug", "--config=profile.dev.debug=false", '--config=profile.dev.package."*".opt-level=0'];
  cargo(scratch, "install", ...source, ...quick, "--root", folder, "--target-dir", target);
  return folder;
}

function doesTheMainJob(folder) {
  copyExamples(folder);
  const rulelens = (...args) => {
    const { status, stdout } = spawnSync(path.join(folder, "bin/rulelens"), [...args, "--format", "json"], {
      cwd: folder,
    });
    return { status, output: JSON.parse(stdout) };
  };
  const check = rulelens("check", "loan.rulebase");
  assert.equal(check.status, 1);
  assert.equal(check.output.find(({ code }) => code === "contradiction").subject, "reject_young");
  const run = rulelens("test", "diagnosis.rulebase");
  assert.equal(run.status, 0);
  assert.ok(run.output.passed > 0);
}

test("from a git URL", () => {
  const commit = execFileSync("git", ["rev-parse", "HEAD"], { cwd: root, encoding: "utf8" }).trim();
  doesTheMainJob(install("git", "--git", pathToFileURL(root).href, "--rev", commit, "rulelens"));
});

test("from the packaged crates", () => {
  const { packages } = JSON.parse(cargo(root, "metadata", "--no-deps", "--format-version=1"));
  const published = packages.filter(({ publish }) => publish === null);
  const selection = published.map(({ name }) => `--package=${name}`);
  cargo(root, "package", ...selection, "--no-verify", "--allow-dirty", "--target-dir", target);
  for (const crate of readdirSync(path.join(target, "package")).filter((file) => file.endsWith(".crate"))) {
    execFileSync("tar", ["-xzf", path.join(target, "package", crate), "-C", scratch]);
  }
  const unpacked = ({ name, version }) => path.join(scratch, `${name}-${version}`);
  // The unpacked libraries stand in for the published ones.
  const patches = published
    .filter(({ name }) => name !== "rulelens")
    .map((library) => `--config=patch.crates-io.${library.name}.path=${JSON.stringify(unpacked(library))}`);
  doesTheMainJob(install("crates", "--path", unpacked(published.find(({ name }) => name === "rulelens")), ...patches));
});
