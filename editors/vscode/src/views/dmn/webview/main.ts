// Draws the tables. All text from the model goes in as text nodes.
import type { Range } from "vscode-languageclient";
import { element, withCode } from "../../webview/dom";
import "./style.css";
import type { Cell, Fault, FromPage, Row, Table, Tables, ToPage } from "../protocol";

const host = acquireVsCodeApi();
const signs = { error: "✖", warning: "▲", info: "ℹ", hint: "·" };
const severities = ["error", "warning", "info", "hint"] as const;
let rowRanges: [Range, HTMLElement][] = [];

function send(message: FromPage): void {
  host.postMessage(message);
}

/** Leads to the source, by mouse or keyboard. */
function linked(made: HTMLElement, range: Range): HTMLElement {
  const follow = () => {
    send({ kind: "reveal", range });
  };
  made.tabIndex = 0;
  made.classList.add("link");
  made.addEventListener("click", follow);
  made.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") follow();
  });
  return made;
}

function worst(faults: Fault[]): string {
  return severities.find((severity) => faults.some((fault) => fault.severity === severity)) ?? "";
}

function drawFault({ severity, message, code, range }: Fault): HTMLElement {
  const sign = element("span", { className: "sign" }, signs[severity]);
  const aside = element("span", { className: "aside" }, code);
  return linked(element("div", { className: `fault ${severity}` }, sign, ...withCode(message), " ", aside), range);
}

function drawCell({ text, range, faults, count }: Cell, isInput: boolean): HTMLElement {
  const isWildcard = isInput && ["", "-"].includes(text);
  const state = [isInput ? "input" : "output", worst(faults), isWildcard ? "aside" : "", count === 0 ? "untested" : ""];
  const cell = element(
    "td",
    { className: state.join(" ") },
    element("div", { className: "text" }, isWildcard ? "–" : text),
  );
  const tested = count === null ? [] : [count === 0 ? "Never true in the last run" : `True in ${String(count)} cases`];
  cell.title = [text, ...tested].join("\n\n");
  return linked(cell, range);
}

function drawRow(table: Table, row: Row, hasNotes: boolean): HTMLElement[] {
  const faults = [...row.faults, ...row.cells.flatMap((cell) => cell.faults)];
  const cells = [linked(element("th", { className: `number ${worst(faults)}` }, String(row.number)), row.range)];
  if (table.firedCount !== null) {
    const state = row.fired === null ? "aside" : row.fired > 0 ? "covered" : "untested";
    cells.push(element("td", { className: `fired ${state}` }, row.fired === null ? "edited" : String(row.fired)));
  }
  cells.push(...row.cells.map((cell, place) => drawCell(cell, table.columns[place]?.isInput ?? false)));
  if (hasNotes)
    cells.push(element("td", { className: "note aside" }, element("div", { className: "text" }, row.note ?? "")));
  const drawn = element("tr", { className: "row" }, ...cells);
  rowRanges.push([row.range, drawn]);
  if (faults.length === 0) return [drawn];
  const explanation = element("td", {}, ...faults.map(drawFault));
  explanation.setAttribute("colspan", String(cells.length - 1));
  return [
    drawn,
    element("tr", { className: "explanation" }, element("th", { className: `number ${worst(faults)}` }), explanation),
  ];
}

function drawTable(table: Table): HTMLElement {
  const hasNotes = table.rows.some((row) => row.note !== null);
  const headings = table.columns.map(({ heading, formula, isInput, range }) => {
    const detail = formula === "" || formula === heading ? "" : isInput ? formula : `default: ${formula}`;
    const made = element(
      "th",
      { className: isInput ? "input" : "output" },
      heading,
      element("div", { className: "text aside" }, detail),
    );
    made.title = formula;
    return linked(made, range);
  });
  const fired = table.firedCount === null ? [] : [element("th", { className: "fired" }, "Cases")];
  const notes = hasNotes ? [element("th", { className: "note" }, "Note")] : [];
  const head = element(
    "thead",
    {},
    element("tr", {}, element("th", { className: "number" }, "#"), ...fired, ...headings, ...notes),
  );
  const body = element("tbody", {}, ...table.rows.flatMap((row) => drawRow(table, row, hasNotes)));
  const rows = `${String(table.rowCount)} ${table.rowCount === 1 ? "row" : "rows"}`;
  const size = table.firedCount === null ? rows : `${String(table.firedCount)} of ${rows} fired`;
  const title = element("h2", {}, table.name, element("span", { className: "aside" }, `${table.hitPolicy} · ${size}`));
  const section = element("section", {}, linked(title, table.range), ...table.faults.map(drawFault));
  section.append(element("table", {}, head, body));
  if (table.rows.length < table.rowCount) {
    const more = element("button", {}, `Show more (${String(table.rowCount - table.rows.length)} rows are hidden)`);
    more.addEventListener("click", () => {
      send({ kind: "more" });
    });
    section.append(more);
  }
  return section;
}

function draw({ tables, faults }: Tables): void {
  rowRanges = [];
  const isBlank = tables.length === 0 && faults.length === 0;
  const content = isBlank
    ? [element("p", { className: "aside" }, "This model has no decision tables.")]
    : tables.map(drawTable);
  document.body.replaceChildren(...faults.map(drawFault), ...content);
}

function follow(line: number): void {
  for (const [{ start, end }, row] of rowRanges) {
    const isCurrent = row.classList.toggle("current", start.line <= line && line <= end.line);
    if (isCurrent) row.firstElementChild?.scrollIntoView({ block: "nearest" });
  }
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.kind === "tables") draw(data.content);
  else follow(data.line);
});
send({ kind: "loaded" });
