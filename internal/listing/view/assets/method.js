
/** One method: its summary, its lines and its graph. */
class MethodView {
  /** @type {Detail[]} */ details = [];
  /** @type {CodeView | undefined} */ code;
  /** The rows that use the marked symbol. @type {number[]} */ uses = [];
  graphSide = 1;
  flow = new FlowPane();

  /**
   * @param {() => void} leave is called before a jump, to remember the place
   * @param {(callee: number) => void} follow
   */
  constructor(leave, follow) {
    this.leave = leave;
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
    onToggle("wrap", () => byId("panes").classList.toggle("wrap", isPressed("wrap")));
    for (const side of [0, 1]) byId(`graph-${side}`).onclick = () => this.showGraph(side);
    byId("pair").onchange = () => this.showPair(Number(inputById("pair").value));
    byId("next-use").onclick = () => this.code?.goTo(this.uses.find((row) => row > (this.code?.target ?? -1)) ?? this.uses[0]);
    byId("code").onclick = (event) => !getSelection()?.isCollapsed || this.choose(/** @type {HTMLElement} */ (event.target));
    byId("code").onkeydown = (event) => this.press(event);
  }

  /** @param {MethodRow} method @param {Detail[] | null} details */
  show(method, details) {
    const isText = method.tier === "text";
    byId("title").replaceChildren(method.name, " ", element("span", "quiet", isText ? "" : method.tier));
    byId("title").hidden = isText && method.name === "(file)";
    byId("toolbar").hidden = byId("panes").hidden = !details;
    byId("panes").classList.toggle("wrap", isPressed("wrap"));
    this.details = details ?? [];
    if (!details) {
      this.code = undefined;
      fillList("summary", ["This method was left out to keep the page small."]);
      return;
    }
    byId("pair").hidden = details.length < 2;
    byId("pair").replaceChildren(...details.map((_, i) => new Option(`Compilation ${i + 1} of ${details.length}`, String(i))));
    this.showPair(Math.max(details.findIndex((detail) => !detail.same), 0));
  }

  /** @param {number} pair */
  showPair(pair) {
    const detail = this.details[pair];
    inputById("pair").value = String(pair);
    this.code = new CodeView(detail);
    fillList("summary", detail.summaries[0] ?? (detail.same ? ["No change."] : []));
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
    if (!code) return;
    const any = code.detail.sides.some((listing) => listing?.graph);
    this.graphSide = side;
    byId("show-graph").hidden = !any;
    byId("flow").hidden = !any || !isPressed("show-graph");
    for (const s of [0, 1]) setPressed(`graph-${s}`, s === side);
    this.flow.show(code.detail.sides[side]?.graph, (block) => {
      this.leave();
      const label = code.listing(side).symbols.findIndex((symbol) => symbol.line === block.line);
      if (label > 0) this.mark(code, side, label);
      code.goTo(code.rowOf(side, block.line));
      this.flow.pick(block.line);
    });
  }

  /** @param {CodeView} code @param {number} side @param {number} id */
  mark(code, side, id) {
    this.uses = code.mark(side, id);
    byId("marked").textContent = `${plural(this.uses.length, "use")} of ${code.listing(side).symbols[id].name}`;
    byId("next-use").hidden = this.uses.length === 0;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const name = /** @type {HTMLElement} */ (event.target);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "Enter": () => this.choose(name),
      " ": () => this.choose(name),
      "ArrowUp": () => this.code?.focusLine(name, -1),
      "ArrowDown": () => this.code?.focusLine(name, 1),
      "Escape": () => byId(byId("flow").hidden ? "wrap" : "graph").focus(),
    };
    if (!name.dataset.symbol || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  /** Marks the uses of a name, and goes to its definition. @param {HTMLElement} name */
  choose(name) {
    const code = this.code;
    if (!code || !name.dataset.symbol) return;
    const [id, side] = [Number(name.dataset.symbol), Number(name.closest("td")?.dataset.side)];
    const row = Number(name.closest("tr")?.dataset.row);
    const symbol = code.listing(side).symbols[id];
    code.target = row;
    this.mark(code, side, id);
    code.drawAround(row);
    if (symbol.line >= 0 && code.rowOf(side, symbol.line) !== row) {
      this.leave();
      code.goTo(code.rowOf(side, symbol.line));
    }
    if (symbol.line >= 0) {
      if (side !== this.graphSide) this.showGraph(side);
      this.flow.scrollTo(this.flow.pick(symbol.line));
    }
    code.focusTarget();
    if (symbol.method >= 0) this.follow(symbol.method);
  }

  /** @returns {Place | undefined} */
  place() {
    if (!this.code) return undefined;
    const { shown, target, marked: { side, id } } = this.code;
    return { pair: Number(inputById("pair").value), shown, target, marked: id ? { side, id } : undefined, graphSide: this.graphSide };
  }

  /** Returns to a place, unless the texts have changed so that it is gone. @param {Place} place */
  returnTo({ pair, shown, target, marked, graphSide }) {
    if (this.details[pair]?.rows?.length !== shown.length) return;
    this.showPair(pair);
    const code = /** @type {CodeView} */ (this.code);
    if (marked && code.detail.sides[marked.side]?.symbols[marked.id]) this.mark(code, marked.side, marked.id);
    code.rows.forEach((row, r) => (code.shown[r] = shown[r] || Number(code.shown[r] && row[2] >= Op.replace)));
    code.target = target;
    code.draw();
    code.focusTarget();
    if (graphSide !== this.graphSide) this.showGraph(graphSide);
  }
}
