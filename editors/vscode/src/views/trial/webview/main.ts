// The "try a case" page: a form of findings, and what the rules make of it.
import type { TrialOrder, Tried } from "../../protocol";
import { connect, element, offerCases, withCode } from "../../webview/dom";
import "../../webview/controls.css";
import { Form } from "./form";
import { describeOutcome } from "./outcome";
import "./trial.css";

const cases = element("select", { ariaLabel: "Case to start from" }, new Option("Start from…", ""));
const search = element("input", { type: "search", placeholder: "Find a finding", ariaLabel: "Find a finding" });
const clear = element("button", {}, "Clear");
const form = new Form((entries) => {
  send({ kind: "order", changes: { entries, case: null } });
});
const more = element("p", { className: "quiet" });
const outcome = element("div");
const name = element("input", { placeholder: "Name of the test", ariaLabel: "Name of the test" });
const saving = element("form", { className: "bar", hidden: true }, name, element("button", {}, "Save as a test"));
document.body.append(
  element("header", { className: "bar" }, cases, search, clear),
  element("section", { ariaLabel: "Findings" }, form.list, more),
  element("section", { ariaLabel: "Result" }, outcome),
  saving,
);

let shownUri: string | undefined;
const send = connect<TrialOrder, Tried>((message) => {
  const { order } = message;
  saving.hidden = "error" in message || !message.answer.canSave || "refused" in message.answer.outcome;
  if ("error" in message) {
    outcome.replaceChildren(element("p", { className: "problem" }, ...withCode(message.error)));
    return;
  }
  const { answer } = message;
  // At other times the page's own entries are newer than the answer's.
  if (order.case !== null || order.uri !== shownUri) form.fill(answer.entries);
  if (order.uri !== shownUri) search.value = order.search;
  shownUri = order.uri;
  form.show(answer.fields);
  offerCases(cases, answer.cases);
  more.textContent = answer.moreFields > 0 ? `${answer.moreFields} more: search to find them.` : "";
  outcome.replaceChildren(...describeOutcome(answer.outcome, order.why, send));
});

cases.onchange = () => {
  send({ kind: "order", changes: { case: cases.value || null, why: null } });
  cases.value = "";
};
search.oninput = () => {
  send({ kind: "order", changes: { search: search.value } });
};
clear.onclick = () => {
  form.fill({});
  send({ kind: "order", changes: { entries: {}, case: null, why: null } });
};
saving.onsubmit = (event) => {
  event.preventDefault();
  send({ kind: "save", name: name.value });
  name.value = "";
};
