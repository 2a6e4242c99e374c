
/** The pane that holds a graph, with its zoom and its legend. */
class FlowPane {
  static zoomStep = 1.25;

  zoom = 1;

  constructor() {
    byId("zoom-in").onclick = () => this.zoomBy(FlowPane.zoomStep);
    byId("zoom-out").onclick = () => this.zoomBy(1 / FlowPane.zoomStep);
    onToggle("fit", () => {
      this.zoom = 1;
      this.scale();
    });
    byId("graph").addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // a pinch comes this way too
      event.preventDefault();
      this.zoomBy(FlowPane.zoomStep ** -Math.sign(event.deltaY));
    }, { passive: false });
  }

  /** @param {Graph | undefined} graph @param {(block: Block) => void} choose */
  show(graph, choose) {
    byId("block-counts").textContent = graph ? describeGraph(graph) : "No blocks";
    byId("graph").replaceChildren(...(graph && !byId("flow").hidden ? [drawGraph(graph, choose)] : []));
    for (const entry of byId("legend").querySelectorAll("li")) entry.hidden = !byId("graph").querySelector(entry.dataset.for ?? "");
    this.scale();
    this.scrollTo(byId("graph").querySelector(".block"));
  }

  scale() {
    const [frame, svg] = [byId("graph"), byId("graph").querySelector("svg")];
    if (!svg) return;
    const { width, height } = svg.viewBox.baseVal;
    const draw = (/** @type {number} */ zoom) => {
      svg.setAttribute("width", String(Math.floor(width * zoom)));
      svg.setAttribute("height", String(Math.floor(height * zoom)));
    };
    if (isPressed("fit")) {
      draw(1); // the pane grows to its limit
      this.zoom = Math.min(frame.clientWidth / width, frame.clientHeight / height, 1);
    }
    draw(this.zoom);
  }

  /** Zooms about the middle of the pane. @param {number} factor */
  zoomBy(factor) {
    const [frame, before] = [byId("graph"), this.zoom];
    const middle = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
    setPressed("fit", false);
    this.zoom = Math.min(Math.max(before * factor, Math.min(before, 0.1)), 4);
    this.scale();
    frame.scrollTo(middle[0] * this.zoom / before - frame.clientWidth / 2, middle[1] * this.zoom / before - frame.clientHeight / 2);
  }

  /** Picks out the block that starts at a line, if one does. @param {number} line */
  pick(line) {
    byId("graph").querySelector(".current")?.classList.remove("current");
    const block = byId("graph").querySelector(`[data-line="${line}"]`);
    block?.classList.add("current");
    return block;
  }

  /** @param {Element | null} block */
  scrollTo(block) {
    if (!block) return;
    const [frame, box] = [byId("graph").getBoundingClientRect(), block.getBoundingClientRect()];
    byId("graph").scrollBy(box.x + box.width / 2 - frame.x - frame.width / 2, box.y - frame.y - frame.height / 2);
  }
}
