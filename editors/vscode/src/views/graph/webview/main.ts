// The graph view's page. The server draws the picture; here it is themed, moved and clicked.
import type { GraphOrder, Picture } from "../../protocol";
import { connect, element, offerCases } from "../../webview/dom";
import "../../webview/controls.css";
import { Canvas } from "./canvas";
import "./graph.css";

let shown: { order: GraphOrder; picture: Picture } | undefined;

const depths = [1, 2, 3, 5].map((depth) => new Option(depth === 1 ? "1 rule away" : `${depth} rules away`, `${depth}`));
const depth = element("select", { ariaLabel: "How much to show" }, ...depths, new Option("Everything", ""));
const cases = element("select", { ariaLabel: "Case to light up" }, new Option("Light up a case…", ""));
const fit = element("button", {}, "Fit");
const summary = element("div", { className: "quiet", role: "status" });
const legend = element("div", { className: "bar quiet" });
const canvas = new Canvas({
  open(index) {
    const location = shown?.picture.nodes[index]?.location;
    if (location) send({ kind: "reveal", location });
  },
  centre(index) {
    const node = shown?.picture.nodes[index];
    if (node) send({ kind: "order", changes: { position: null, names: [node.name], depth: shown?.order.depth ?? 2 } });
  },
});
document.body.append(
  element("header", { className: "bar" }, depth, cases, fit),
  canvas.frame,
  element("footer", {}, summary, legend),
);

const send = connect<GraphOrder, Picture>((message) => {
  const { order } = message;
  depth.value = `${order.depth ?? ""}`;
  summary.className = "error" in message ? "problem" : "quiet";
  if ("error" in message) {
    summary.textContent = `The graph cannot be drawn: ${message.error}.`;
    canvas.clear();
    return;
  }
  const picture = message.answer;
  shown = { order, picture };
  offerCases(cases, picture.cases);
  cases.value = picture.cases.some(({ label }) => label === order.case) ? (order.case ?? "") : "";
  canvas.show(picture.svg, JSON.stringify([order.uri, order.depth, order.depth && picture.names]));
  summary.textContent = describe(order, picture);
  const keys = {
    covered: "covered",
    uncovered: "not covered",
    stale: "changed since the run",
    lit: "true in the case",
  };
  const used = Object.entries(keys).filter(([look]) => canvas.frame.querySelector(`.node.${look}`));
  legend.replaceChildren(...used.map(([look, meaning]) => element("span", { className: `key ${look}` }, meaning)));
});

function describe({ depth }: GraphOrder, { rules, names, isCut, verdict }: Picture): string {
  const around = depth !== null && names.length > 0 ? ` around ${names.slice(0, 3).join(", ")}` : "";
  const count = `${rules === 1 ? "1 rule" : `${rules} rules`}${around}`;
  const hint = isCut ? "More do not fit: double-click a node to move on" : "Double-click a node to centre on it";
  return [count, verdict ?? (rules === 0 ? "Constraints are not drawn" : hint)].join(" · ");
}

depth.onchange = () => {
  send({ kind: "order", changes: { depth: depth.value ? Number(depth.value) : null } });
};
cases.onchange = () => {
  // What a test expects, or what a fault is about, is where to look.
  const location = shown?.picture.cases.find(({ label }) => label === cases.value)?.location;
  const place = location ? { uri: location.uri, position: location.range.start } : {};
  send({ kind: "order", changes: { ...place, case: cases.value || null } });
};
fit.onclick = () => {
  canvas.fit();
};
