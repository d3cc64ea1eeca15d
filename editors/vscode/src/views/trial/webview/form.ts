import type { Entries, Field } from "../../protocol";
import { element, withCode } from "../../webview/dom";

/** A control for each finding. They are made anew only when the findings change, so that typing goes on undisturbed. */
export class Form {
  readonly list = element("div", { className: "fields" });
  private entries = new Map<string, string[]>();
  private problems: HTMLElement[] = [];
  private shape = "";

  constructor(private readonly onChange: (entries: Entries) => void) {}

  /** Takes effect with the next `show`. */
  fill(entries: Entries): void {
    this.entries = new Map(Object.entries(entries));
    this.shape = "";
  }

  show(fields: Field[]): void {
    const shape = JSON.stringify(fields.map((field) => ({ ...field, problem: null })));
    if (shape !== this.shape) {
      this.shape = shape;
      this.problems = [];
      this.list.replaceChildren(...fields.flatMap((field, index) => this.row(field, `field-${index}`)));
    }
    fields.forEach(({ problem }, index) =>
      this.problems[index]?.replaceChildren(...(problem ? withCode(problem) : [])),
    );
  }

  private row(field: Field, id: string): HTMLElement[] {
    const problem = element("div", { className: "problem" });
    this.problems.push(problem);
    const control = Object.assign(this.control(field), { id });
    return [element("label", { htmlFor: id, title: field.doc ?? "" }, field.name), control, problem];
  }

  private control({ name, type, choices, isSet, isSwitch, leftOut }: Field): HTMLElement {
    const values = this.entries.get(name) ?? [];
    const enter = (entered: string[]) => {
      this.entries.set(name, entered);
      this.onChange(Object.fromEntries(this.entries));
    };
    if (isSwitch) {
      const box = element("input", { type: "checkbox", checked: values.includes("true") });
      box.onchange = () => {
        enter(box.checked ? ["true"] : []);
      };
      return box;
    }
    if (choices.length > 0) {
      const blank = isSet ? [] : [new Option(leftOut === null ? "" : `left out (${leftOut})`, "")];
      const options = choices.map((choice) => new Option(choice, choice, false, values.includes(choice)));
      const list = element("select", { multiple: isSet }, ...blank, ...options);
      list.onchange = () => {
        enter([...list.selectedOptions].map(({ value }) => value));
      };
      return list;
    }
    const hints = [type, ...(isSet ? ["separated by ;"] : []), ...(leftOut === null ? [] : [`or ${leftOut}`])];
    const input = element("input", { value: values.join("; "), placeholder: hints.join(", "), spellcheck: false });
    input.oninput = () => {
      enter(isSet ? input.value.split(";") : [input.value]);
    };
    return input;
  }
}
