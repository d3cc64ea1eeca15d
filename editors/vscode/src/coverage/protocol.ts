// The server's requests about tests and coverage, as docs/protocol.md describes them.
import type { Location, Range } from "vscode-languageclient";

export interface Test {
  id: string;
  label: string;
  kind: "test" | "table" | "row";
  location: Location;
}

export interface Result extends Test {
  parent: string | null;
  outcome: "passed" | "failed" | "inconclusive" | "errored" | "skipped";
  message: string | null;
  expected: string | null;
  actual: string | null;
}

export interface Summary {
  passed: number;
  failed: number;
  inconclusive: number;
  rules: number;
  fired: number;
  stale: number;
  text: string;
}

export interface RuleCoverage {
  label: string;
  range: Range;
  fired: number;
  conditions: { label: string; range: Range; count: number }[];
}

export interface Run {
  results: Result[];
  coverage: { uri: string; rules: RuleCoverage[] }[];
}

export interface Cases {
  title: string;
  total: number;
  cases: { label: string; location: Location | null }[];
}
