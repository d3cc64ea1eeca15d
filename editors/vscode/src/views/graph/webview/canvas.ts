import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, type ZoomTransform } from "d3-zoom";
import { element } from "../../webview/dom";

/** Below this, labels cannot be read, so a new picture starts at its focus instead of showing all. */
const smallestLegible = 0.75;
/** A picture that nearly fits is better seen whole. */
const smallestWhole = 0.6;

/** Both take the place of a node in the picture's list. */
interface Actions {
  open: (node: number) => void;
  centre: (node: number) => void;
}

/** A picture that can be dragged and zoomed. */
export class Canvas {
  readonly frame = element("main");
  private readonly svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  private readonly layer = document.createElementNS("http://www.w3.org/2000/svg", "g");
  private readonly zoom = zoom<SVGSVGElement, unknown>().scaleExtent([0.05, 3]).clickDistance(4);
  private shown = { source: "", subject: "" };
  private isMovedByUser = false;

  constructor(actions: Actions) {
    this.svg.append(this.layer);
    this.frame.append(this.svg);
    this.zoom.on("zoom", ({ transform, sourceEvent }: D3ZoomEvent<SVGSVGElement, unknown>) => {
      this.layer.setAttribute("transform", transform.toString());
      this.shadeCutSides(transform);
      if (sourceEvent) this.isMovedByUser = true;
    });
    select(this.svg).call(this.zoom).on("dblclick.zoom", null);
    const act = (action: (node: number) => void, { target }: Event) => {
      const node = (target as Element).closest<SVGElement>(".node");
      if (node) action(Number(node.dataset.node));
    };
    this.svg.onclick = (event) => {
      act(event.detail > 1 ? actions.centre : actions.open, event);
    };
    this.svg.onkeydown = (event) => {
      if (event.key === "Enter") act(event.shiftKey ? actions.centre : actions.open, event);
    };
    new ResizeObserver(() => {
      if (!this.isMovedByUser) this.fit(smallestLegible);
    }).observe(this.frame);
  }

  /** While the subject stays the same, so does the part that the user has moved to. */
  show(source: string, subject: string): void {
    if (subject !== this.shown.subject) this.isMovedByUser = false;
    if (source !== this.shown.source) {
      this.layer.replaceChildren(
        ...new DOMParser().parseFromString(source, "image/svg+xml").querySelectorAll(".drawing"),
      );
      for (const node of this.layer.querySelectorAll<SVGElement>(".node")) {
        node.tabIndex = 0;
        node.role = "link";
      }
    }
    this.shown = { source, subject };
    if (!this.isMovedByUser) this.fit(smallestLegible);
  }

  /** Shows where the picture goes on. */
  private shadeCutSides(transform: ZoomTransform): void {
    const { x, y, width, height } = this.layer.getBBox();
    const { classList, clientWidth, clientHeight } = this.frame;
    classList.toggle("cut-left", transform.applyX(x) < 0);
    classList.toggle("cut-top", transform.applyY(y) < 0);
    classList.toggle("cut-right", transform.applyX(x + width) > clientWidth);
    classList.toggle("cut-bottom", transform.applyY(y + height) > clientHeight);
  }

  clear(): void {
    this.show('<svg xmlns="http://www.w3.org/2000/svg"/>', "");
  }

  fit(smallest = 0): void {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const box = this.layer.getBBox();
    const fitting = Math.min(1.2, (width - 24) / box.width, (height - 24) / box.height);
    if (!(fitting > 0)) return;
    const scale = fitting >= smallestWhole ? fitting : Math.max(fitting, smallest);
    const focus = this.layer.querySelector<SVGGElement>(".focus")?.transform.baseVal.getItem(0).matrix;
    // As near to the focus as it can be without leaving part of the frame empty.
    const middle = (start: number, length: number, room: number, wanted: number) => {
      const slack = Math.max(0, length - (room - 24) / scale) / 2;
      return Math.min(Math.max(wanted, start + length / 2 - slack), start + length / 2 + slack);
    };
    const x = middle(box.x, box.width, width, focus?.e ?? Infinity);
    const y = middle(box.y, box.height, height, focus?.f ?? 0);
    const transform = zoomIdentity
      .translate(width / 2, height / 2)
      .scale(scale)
      .translate(-x, -y);
    this.zoom.transform(select(this.svg), transform);
    this.isMovedByUser = scale < smallestWhole;
  }
}
