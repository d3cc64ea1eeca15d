// What passes between the server, a panel and its page. docs/views.md describes the requests.
import type { Location, Position } from "vscode-languageclient";

export interface NamedCase {
  label: string;
  isWitness: boolean;
  location: Location | null;
}

export interface GraphOrder {
  uri: string;
  position: Position | null;
  names: string[];
  depth: number | null;
  case: string | null;
}

export interface Picture {
  svg: string;
  nodes: { name: string; location: Location | null }[];
  names: string[];
  rules: number;
  isCut: boolean;
  cases: NamedCase[];
  verdict: string | null;
}

export type Entries = Record<string, string[]>;

export interface TrialOrder {
  uri: string;
  entries: Entries;
  case: string | null;
  search: string;
  why: string | null;
}

export interface Field {
  name: string;
  doc: string | null;
  type: string;
  choices: string[];
  isSet: boolean;
  isSwitch: boolean;
  leftOut: string | null;
  problem: string | null;
}

export interface Reason {
  headline: string;
  steps: { depth: number; message: string; location: Location | null }[];
  advice: string | null;
}

export interface Ran {
  status: "ok" | "conflict" | "invalid";
  conclusions: { name: string; isClass: boolean; values: string[] }[];
  moreConclusions: number;
  reasons: Reason[];
}

export interface Tried {
  entries: Entries;
  fields: Field[];
  moreFields: number;
  cases: NamedCase[];
  canSave: boolean;
  outcome: Ran | { refused: string };
}

export type FromPage<Order> =
  { kind: "order"; changes: Partial<Order> } | { kind: "reveal"; location: Location } | { kind: "save"; name: string };

export type ToPage<Order, Answer> = { order: Order; answer: Answer } | { order: Order; error: string };
