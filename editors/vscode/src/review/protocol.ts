// What the server, the extension and the review page say to each other.

export type Over = "parts" | "requirements";

/** It goes back to the server as it came, with fields that only the server reads. */
export interface Question {
  over: Over;
  given: [name: string, value: string][];
  headline: string;
  details: string[];
  /** Null if no test can expect the rule base's answer, so that it cannot pass. */
  claim: string | null;
}

export interface Round {
  questions: Question[];
  isLast: boolean;
}

export type Verdict = { kind: "pass" | "unknown" } | { kind: "fail"; right: string };

export type Recorded = { saved: string } | { refused: string };

export type Tally = Record<Verdict["kind"], number>;

export interface Asking {
  question: Question;
  strength: number;
  number: number;
  count: number;
  /** Why the last verdict on it was not saved. */
  refusal?: string;
}

export interface Scene {
  tally: Tally;
  /** A question, or what is going on instead. */
  now: Asking | string;
}
