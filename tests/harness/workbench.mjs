// What a person does in VS Code, as Playwright steps. Each waits for its effect, never for a fixed time.
import { mkdirSync } from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

/** How long a step may take. RULELENS_PATIENCE gives other seconds: fewer make a failing test end sooner. */
export const patience = Number(process.env.RULELENS_PATIENCE ?? 60) * 1000;

/**
 * Repeats `attempt` until it stops throwing: for steps that VS Code may drop or answer from stale state.
 * It gets Playwright options with a timeout that grows, so that a slow machine is not interrupted for ever.
 */
export async function eventually(attempt, timeout = patience) {
  const deadline = Date.now() + timeout;
  for (let turn = 1; ; turn++) {
    try {
      return await attempt({ timeout: turn * 3000 });
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(250);
    }
  }
}

/** The editor draws spaces as no-break spaces. */
export const plain = (text) => text.replaceAll("\u00a0", " ");

export class Workbench {
  constructor(page, screenshots) {
    this.page = page;
    this.screenshots = screenshots;
    this.editor = page.locator(".editor-group-container.active .editor-instance > .monaco-editor").first();
  }

  /** The rows of the open quick pick that contain `text`. */
  picks(text) {
    return this.page.locator(".quick-input-widget .monaco-list-row:visible", { hasText: text });
  }

  /** Types into Quick Open and picks the row that contains `row`. */
  async quickOpen(input, row) {
    await eventually(async (briefly) => {
      await this.page.keyboard.press("Escape");
      // From a webview or terminal the key would not reach the workbench.
      if ((await this.page.locator("iframe:focus, .xterm textarea:focus").count()) > 0) {
        await this.page.locator(".part.statusbar").focus(briefly);
      }
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-widget input").fill(input, briefly);
      await this.picks(row).first().click(briefly);
    });
  }

  /** Runs a command by its title in the Command Palette. */
  async command(title) {
    await this.quickOpen(`>${title}`, title);
  }

  async open(file) {
    const name = path.basename(file);
    await this.quickOpen(file, name);
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: name }).waitFor();
    await this.editor.locator(".view-line").first().waitFor();
  }

  async goTo(line, column = 1) {
    await this.quickOpen(`:${line}:${column}`, `line ${line}`);
    await this.status(`Ln ${line}, Col ${column}`).waitFor();
  }

  /** The lines in view that contain `text`. */
  line(text) {
    return this.editor.locator(".view-lines > .view-line", { hasText: text });
  }

  /** The middle of `word` on the first line in view that contains `text`. */
  pointOf(text, word = text) {
    const measure = (line, word) => {
      const at = line.textContent.replaceAll("\u00a0", " ").indexOf(word);
      if (at < 0) throw new Error(`"${word}" is not on the line`);
      const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
      let offset = at + Math.floor(word.length / 2);
      while (offset >= nodes.nextNode().length) offset -= nodes.currentNode.length;
      const range = new Range();
      range.setStart(nodes.currentNode, offset);
      const { x, y, height } = range.getBoundingClientRect();
      return { x: x + 1, y: y + height / 2 };
    };
    return this.line(text).first().evaluate(measure, word);
  }

  /** Puts the cursor in `word` on the line in view that contains `text`. */
  async click(text, word) {
    const { x, y } = await eventually(() => this.pointOf(text, word));
    await this.page.mouse.click(x, y);
  }

  /** Hovers `word` on the line that contains `text` until the hover shows `expected`, and returns the hover. */
  hover(text, word, expected) {
    return eventually(async (briefly) => {
      await this.page.mouse.move(0, 0);
      await this.page.keyboard.press("Escape");
      const { x, y } = await this.pointOf(text, word);
      await this.page.mouse.move(x, y, { steps: 2 });
      const hover = this.page.locator(".monaco-hover:visible", { hasText: expected }).first();
      await hover.waitFor(briefly);
      return hover;
    });
  }

  /** Opens the light bulb's menu on `word` until it offers `title`, and returns that row. */
  offer(text, word, title) {
    return eventually(async (briefly) => {
      await this.page.keyboard.press("Escape");
      await this.click(text, word);
      await this.page.keyboard.press("Control+.");
      const row = this.page.locator(".action-widget .monaco-list-row.action", { hasText: title }).first();
      await row.waitFor(briefly);
      return row;
    });
  }

  async applyFix(text, word, title) {
    const box = await (await this.offer(text, word, title)).boundingBox();
    // The menu ignores the mouse until it has moved.
    await this.page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 3 });
    await this.page.mouse.click(box.x + 44, box.y + box.height / 2);
  }

  /** Picks `title` from the context menu of `target`. */
  async menu(target, title) {
    const item = this.page.getByRole("menuitem", { name: title });
    await eventually(async (briefly) => {
      await this.page.keyboard.press("Escape");
      await target.click({ button: "right", ...briefly });
      await item.hover(briefly);
    });
    // A menu ignores clicks just after it opens, but not keys.
    await this.page.keyboard.press("Enter");
  }

  lens(text) {
    return this.editor.locator(".codelens-decoration > :visible", { hasText: text }).first();
  }

  status(text) {
    return this.page.locator(".statusbar-item:visible", { hasText: text }).first();
  }

  notification(text) {
    return this.page.locator(".notification-list-item", { hasText: text }).first();
  }

  /** The content of the webview that is showing. */
  webview() {
    return this.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }

  /** Saves NAME.png, of the window or of `clip` ({x, y, width, height}). */
  async screenshot(name, clip) {
    mkdirSync(this.screenshots, { recursive: true });
    await this.page.screenshot({ path: path.join(this.screenshots, `${name}.png`), clip, animations: "disabled" });
  }
}
