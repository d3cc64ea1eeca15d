import * as vscode from "vscode";
import { toRange } from "../convert";
import type { RuleCoverage, Run } from "../coverage/protocol";

const detailsOf = new WeakMap<vscode.FileCoverage, vscode.FileCoverageDetail[]>();

export function loadDetails(file: vscode.FileCoverage): vscode.FileCoverageDetail[] {
  return detailsOf.get(file) ?? [];
}

/** VS Code's coverage of a run: rules are its statements, and their conditions its branches. */
export class CoverageReport {
  private readonly rulesByFile = new Map<string, Map<string, RuleCoverage>>();

  /** A file that several rule bases import gets the sum of their runs. */
  add(coverage: Run["coverage"]): void {
    for (const { uri, rules } of coverage) {
      const known = this.rulesByFile.get(uri) ?? new Map<string, RuleCoverage>();
      this.rulesByFile.set(uri, known);
      for (const rule of rules) {
        const key = `${rule.range.start.line}:${rule.range.start.character}`;
        const earlier = known.get(key);
        known.set(key, earlier ? sum(earlier, rule) : rule);
      }
    }
  }

  files(): vscode.FileCoverage[] {
    return [...this.rulesByFile].map(([uri, rules]) => {
      const details = [...rules.values()].map(statement);
      const file = vscode.FileCoverage.fromDetails(vscode.Uri.parse(uri), details);
      detailsOf.set(file, details);
      return file;
    });
  }
}

function sum(a: RuleCoverage, b: RuleCoverage): RuleCoverage {
  const conditions = a.conditions.map((each, at) => ({ ...each, count: each.count + (b.conditions[at]?.count ?? 0) }));
  return { ...a, fired: a.fired + b.fired, conditions };
}

function statement({ fired, range, conditions }: RuleCoverage): vscode.StatementCoverage {
  const branches = conditions.map((each) => new vscode.BranchCoverage(each.count, toRange(each.range), each.label));
  return new vscode.StatementCoverage(fired, toRange(range), branches);
}
