
/** @typedef {{pair: number, side: number, id: number, row: number}} Place */

/** One method: its summary, its lines and its graph. */
class MethodView {
  /** @type {Detail[]} */ details = [];
  /** @type {CodeView | undefined} */ code;
  /** The rows that use the marked symbol. @type {number[]} */ uses = [];
  graphSide = 1;

  /** @param {(callee: number, from: Place) => void} follow */
  constructor(follow) {
    this.follow = follow;
    for (const layout of ["split", "unified"]) {
      byId(layout).onclick = () => {
        setPressed("split", layout === "split");
        setPressed("unified", layout === "unified");
        this.code?.draw();
      };
    }
    onToggle("unfold", () => {
      this.code?.fold();
      this.code?.draw();
    });
    onToggle("show-graph", () => this.showGraph(this.graphSide));
    onToggle("wrap", () => byId("panes").classList.toggle("wrap"));
    onToggle("fit", () => byId("graph").classList.toggle("fit"));
    for (const side of [0, 1]) byId(`graph-${side}`).onclick = () => this.showGraph(side);
    byId("pair").onchange = () => this.showPair(Number(inputById("pair").value));
    byId("next-use").onclick = () => this.code?.goTo(this.uses.find((row) => row > (this.code?.target ?? -1)) ?? this.uses[0]);
    byId("code").onclick = (event) => this.click(/** @type {HTMLElement} */ (event.target));
  }

  /** @param {MethodRow} method @param {Detail[] | null} details */
  show(method, details) {
    const isText = method.tier === "text";
    byId("title").replaceChildren(method.name, " ", element("span", "quiet", isText ? "" : method.tier));
    byId("title").hidden = isText && method.name === "(file)";
    byId("toolbar").hidden = byId("panes").hidden = !details;
    if (!details) {
      fillList("summary", ["This method is unchanged, and was left out to keep the page small."]);
      return;
    }
    this.details = details;
    byId("pair").hidden = details.length < 2;
    byId("pair").replaceChildren(...details.map((_, i) => new Option(`Compilation ${i + 1} of ${details.length}`, String(i))));
    this.showPair(Math.max(details.findIndex((detail) => !detail.same), 0));
  }

  /** @param {number} pair */
  showPair(pair) {
    const detail = this.details[pair];
    inputById("pair").value = String(pair);
    this.code = new CodeView(detail);
    fillList("summary", detail.same ? ["No change."] : detail.summary ?? []);
    byId("layouts").hidden = byId("graph-sides").hidden = this.code.sides.length < 2;
    byId("unfold").hidden = !this.code.foldable;
    byId("marked").textContent = "";
    byId("next-use").hidden = true;
    this.code.draw();
    this.showGraph(detail.sides[1]?.graph ? 1 : 0);
  }

  /** @param {number} side */
  showGraph(side) {
    const code = this.code;
    const graph = code?.detail.sides[side]?.graph;
    const any = code?.detail.sides.some((listing) => listing?.graph);
    this.graphSide = side;
    byId("show-graph").hidden = !any;
    byId("flow").hidden = !any || !isPressed("show-graph");
    for (const s of [0, 1]) setPressed(`graph-${s}`, s === side);
    byId("legend").textContent = graph ? describeGraph(graph) : "No blocks";
    byId("graph").replaceChildren();
    if (!code || !graph || byId("flow").hidden) return;
    byId("graph").append(drawGraph(graph, (block) => {
      const label = code.listing(side).symbols.findIndex((symbol) => symbol.line === block.line);
      if (label > 0) this.mark(code, side, label);
      code.goTo(code.rowOf(side, block.line));
      this.showBlock(block.line);
    }));
    this.scrollGraphTo(byId("graph").querySelector(".block"));
  }

  /** Picks out the block that starts at a line, if one does. @param {number} line */
  showBlock(line) {
    byId("graph").querySelector(".current")?.classList.remove("current");
    const block = byId("graph").querySelector(`[data-line="${line}"]`);
    block?.classList.add("current");
    return block;
  }

  /** @param {Element | null} block */
  scrollGraphTo(block) {
    if (!block) return;
    const [frame, box] = [byId("graph").getBoundingClientRect(), block.getBoundingClientRect()];
    byId("graph").scrollBy(box.x + box.width / 2 - frame.x - frame.width / 2, box.y - frame.y - frame.height / 2);
  }

  /** @param {CodeView} code @param {number} side @param {number} id */
  mark(code, side, id) {
    this.uses = code.mark(side, id);
    byId("marked").textContent = `${plural(this.uses.length, "use")} of ${code.listing(side).symbols[id].name}`;
    byId("next-use").hidden = this.uses.length === 0;
  }

  /** Marks the uses of what was clicked, and goes to its definition. @param {HTMLElement} clicked */
  click(clicked) {
    const code = this.code;
    if (!code || !clicked.dataset.symbol || !getSelection()?.isCollapsed) return;
    const [id, side] = [Number(clicked.dataset.symbol), Number(clicked.closest("td")?.dataset.side)];
    const row = Number(clicked.closest("tr")?.dataset.row);
    const symbol = code.listing(side).symbols[id];
    this.mark(code, side, id);
    if (symbol.line >= 0) {
      code.goTo(code.rowOf(side, symbol.line));
      if (side !== this.graphSide) this.showGraph(side);
      this.scrollGraphTo(this.showBlock(symbol.line));
      return;
    }
    code.target = row;
    code.drawAround(row);
    if (symbol.method >= 0) this.follow(symbol.method, { pair: Number(inputById("pair").value), side, id, row });
  }

  /** Returns to a call that was followed. @param {Place} place */
  returnTo({ pair, side, id, row }) {
    this.showPair(pair);
    if (!this.code) return;
    this.mark(this.code, side, id);
    this.code.goTo(row);
  }
}
