// The answer to `rulelens/dmnTables`, and what the table view's page and the extension tell each other.
import type { Range } from "vscode-languageclient";

export interface Fault {
  code: string;
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  range: Range;
}

export interface Cell {
  text: string;
  range: Range;
  faults: Fault[];
  /** In how many cases of the last run its test was true. */
  count: number | null;
}

export interface Row {
  number: number;
  range: Range;
  note: string | null;
  cells: Cell[];
  faults: Fault[];
  /** Null when the last run does not describe the row as it is now. */
  fired: number | null;
}

export interface Column {
  heading: string;
  /** An input's expression, or an output's default. */
  formula: string;
  isInput: boolean;
  range: Range;
}

export interface Table {
  name: string;
  hitPolicy: string;
  range: Range;
  columns: Column[];
  /** The first rows, and later ones that have faults. */
  rows: Row[];
  rowCount: number;
  firedCount: number | null;
  faults: Fault[];
}

export interface Tables {
  tables: Table[];
  /** Those that belong to no table. */
  faults: Fault[];
}

export type ToPage = { kind: "tables"; content: Tables } | { kind: "cursor"; line: number };
export type FromPage = { kind: "loaded" } | { kind: "more" } | { kind: "reveal"; range: Range };
