import type { FromPage, NamedCase, ToPage } from "../protocol";

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** Messages put names and conditions in backticks. */
export function withCode(message: string): (Node | string)[] {
  return message.split("`").map((piece, index) => (index % 2 === 1 ? element("code", {}, piece) : piece));
}

/** Hands each answer to `show`, and asks for the first. */
export function connect<Order, Answer>(
  show: (message: ToPage<Order, Answer>) => void,
): (message: FromPage<Order>) => void {
  const editor = acquireVsCodeApi();
  window.addEventListener("message", ({ data }: MessageEvent<ToPage<Order, Answer>>) => {
    show(data);
  });
  editor.postMessage({ kind: "order", changes: {} });
  return (message) => {
    editor.postMessage(message);
  };
}

/** Fills a list with the tests and witnesses, after its first option. An open list is not disturbed needlessly. */
export function offerCases(list: HTMLSelectElement, cases: NamedCase[]): void {
  const labels = JSON.stringify(cases.map(({ label }) => label));
  if (list.dataset.labels === labels) return;
  list.dataset.labels = labels;
  const group = (label: string, areWitnesses: boolean) => {
    const options = cases.filter((it) => it.isWitness === areWitnesses).map((it) => new Option(it.label, it.label));
    return options.length > 0 ? [element("optgroup", { label }, ...options)] : [];
  };
  list.replaceChildren(...[...list.children].slice(0, 1), ...group("Tests", false), ...group("Witnesses", true));
}
