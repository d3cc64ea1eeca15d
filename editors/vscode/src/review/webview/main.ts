// The review page. Users' text only ever becomes text nodes.
import { element } from "../../views/webview/dom";
import type { Asking, Scene, Verdict } from "../protocol";
import "./review.css";

const editor = acquireVsCodeApi();
/** The right answer as far as it is typed, which outlives a refusal. */
let typed = "";

function send(verdict: Verdict): void {
  // A second click must not answer a question that nobody has seen.
  for (const button of document.querySelectorAll("button")) button.disabled = true;
  editor.postMessage(verdict);
}

function correction({ question, refusal }: Asking): HTMLFormElement {
  const label =
    question.over === "parts"
      ? "The right answer: a condition, “valid” or “invalid”"
      : "The right configurations: a condition that picks them out, or “nothing”";
  const input = element("input", { value: refusal === undefined ? "" : typed, required: true, spellcheck: false });
  const onsubmit = (event: SubmitEvent) => {
    event.preventDefault();
    typed = input.value;
    send({ kind: "fail", right: typed });
  };
  return element(
    "form",
    { hidden: refusal === undefined, onsubmit },
    element("label", {}, label, input),
    element("p", { className: "refusal", role: "alert" }, refusal === undefined ? "" : `Not saved: ${refusal}`),
    element("button", {}, "Save the right answer"),
  );
}

function page(asking: Asking): Node[] {
  const { question, strength, number, count } = asking;
  const form = correction(asking);
  const choice = (label: string, key: string, act: () => void, disabled = false) =>
    element("button", { onclick: act, disabled, ariaKeyShortcuts: key, title: `Press ${key}` }, label);
  const answer = (kind: "pass" | "unknown") => () => {
    send({ kind });
  };
  const fail = () => {
    form.hidden = false;
    form.querySelector("input")?.focus();
  };
  const rows = question.given.map(([name, value]) =>
    element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, value)),
  );
  return [
    element("h1", {}, `Case ${number} of ${count} at strength ${strength}`),
    element("progress", { max: count, value: number - 1, ariaLabel: "Cases answered" }),
    element("table", {}, ...rows),
    element("h2", {}, question.headline),
    element("ul", {}, ...question.details.map((detail) => element("li", {}, detail))),
    element(
      "footer",
      {},
      element("span", {}, "Is that right?"),
      choice("Pass", "P", answer("pass"), question.claim === null),
      choice("Fail", "F", fail),
      choice("Don't know", "D", answer("unknown")),
      form,
    ),
  ];
}

window.addEventListener("message", ({ data: { tally, now } }: MessageEvent<Scene>) => {
  const saved = `Saved so far: ${tally.pass} passed, ${tally.fail} failed, ${tally.unknown} not known.`;
  const content = typeof now === "string" ? [element("h2", { ariaLive: "polite" }, now)] : page(now);
  document.body.replaceChildren(...content, element("p", { className: "tally" }, saved));
  document.querySelector<HTMLElement>("form:not([hidden]) input")?.focus();
});

window.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement || event.repeat || event.ctrlKey || event.metaKey || event.altKey)
    return;
  const buttons = [...document.querySelectorAll("button")];
  const button = buttons.find((each) => each.ariaKeyShortcuts === event.key.toUpperCase());
  if (button) event.preventDefault();
  button?.click();
});

editor.postMessage("loaded");
