import type { FromPage, Ran, Reason, TrialOrder, Tried } from "../../protocol";
import { element, withCode } from "../../webview/dom";

type Send = (message: FromPage<TrialOrder>) => void;

const headings = { ok: "Conclusions", conflict: "The rules conflict", invalid: "A constraint rules this case out" };

export function describeOutcome(outcome: Tried["outcome"], why: string | null, send: Send): HTMLElement[] {
  if ("refused" in outcome) return [element("p", { className: "quiet" }, ...withCode(outcome.refused))];
  const { status, conclusions, moreConclusions, reasons } = outcome;
  const buttons = conclusions.map((conclusion) => conclusionButton(conclusion, conclusion.name === why, send));
  const more = moreConclusions > 0 ? [`and ${moreConclusions} more`] : [];
  return [
    element("h3", { className: status === "ok" ? "" : "problem" }, headings[status]),
    element("div", { className: "bar" }, ...buttons, ...more),
    ...reasons.flatMap((reason) => describeReason(reason, send)),
  ];
}

function conclusionButton({ name, isClass, values }: Ran["conclusions"][number], isAsked: boolean, send: Send) {
  const given = values.join(", ");
  const text = values.length === 0 ? `${name}: no value` : given === "true" ? name : `${name} = ${given}`;
  const className = values.length === 0 ? "absent" : isClass ? "class" : "hypothesis";
  const title = values.length === 0 ? "Why not?" : "Why?";
  const button = element("button", { className, title, ariaPressed: String(isAsked) }, text);
  button.onclick = () => {
    send({ kind: "order", changes: { why: isAsked ? null : name } });
  };
  return button;
}

function describeReason({ headline, steps, advice }: Reason, send: Send): HTMLElement[] {
  const rows = steps.map(({ depth, message, location }) => {
    const row = element("li", {}, ...withCode(message));
    row.style.marginLeft = `${Math.min(depth, 10)}em`;
    if (location) {
      const link = element("button", { className: "link" }, `line ${location.range.start.line + 1}`);
      link.onclick = () => {
        send({ kind: "reveal", location });
      };
      row.append(" (", link, ")");
    }
    return row;
  });
  const closing = advice === null ? [] : [element("p", {}, ...withCode(advice))];
  return [element("h4", {}, ...withCode(headline)), element("ul", {}, ...rows), ...closing];
}
