
/** The values of compare.Op that the drawing needs. */
const Op = { cosmetic: 1, replace: 2 };

/** The lines of one pair of listings, some of them folded. */
class CodeView {
  /** How many rows are drawn at first, and how many more each click on a fold adds. */
  static batch = 2000;

  /** The symbols that are marked, and the side that they belong to. */
  marked = { side: 0, id: 0, symbols: new Set(/** @type {number[]} */ ([])) };
  /** The row that was last gone to. */
  target = -1;

  /** @param {Detail} detail */
  constructor(detail) {
    this.detail = detail;
    this.rows = detail.rows ?? [];
    this.sides = [0, 1].filter((side) => detail.sides[side]);
    this.shown = new Uint8Array(this.rows.length);
    this.fold();
  }

  /** Whether there are changes to fold the other lines around. */
  get foldable() {
    return this.sides.length === 2 && !this.detail.same;
  }

  fold() {
    const hunks = this.foldable && !isPressed("unfold") ? this.detail.hunks ?? [] : [[0, this.rows.length]];
    let left = CodeView.batch;
    this.shown.fill(0);
    for (const [start, end] of hunks) {
      const length = Math.min(end - start, left);
      this.shown.fill(1, start, start + length);
      left -= length;
    }
  }

  /** @param {number} side */
  listing(side) {
    return /** @type {Listing} */ (this.detail.sides[side]);
  }

  /** @param {number} side @param {number} line */
  rowOf(side, line) {
    return this.rows.findIndex((row) => row[side] === line);
  }

  /** Marks a symbol, and returns the rows that use it. @param {number} side @param {number} id */
  mark(side, id) {
    const { lines, symbols } = this.listing(side);
    const marked = new Set([id, ...(symbols[id].homes ?? [])]);
    this.marked = { side, id, symbols: marked };
    const uses = [...this.rows.keys()].filter((r) => {
      const line = this.rows[r][side];
      return line !== symbols[id].line && lines[line]?.some((piece) => marked.has(piece.s ?? 0));
    });
    for (const r of uses.slice(0, CodeView.batch)) this.shown[r] = 1;
    return uses;
  }

  /** @param {number} row */
  goTo(row) {
    this.target = row;
    this.shown.fill(1, Math.max(row - 2, 0), row + 8);
    this.draw();
    byId("code").querySelector(".target")?.scrollIntoView({ block: "center" });
  }

  /** Gives the keyboard to a name in the row that was last gone to: the marked one, if it is there. */
  focusTarget() {
    const { side, id } = this.marked;
    const name = byId("code").querySelector(`.target [data-side="${side}"] [data-symbol="${id}"]`)
      ?? byId("code").querySelector(`.target [data-side="${side}"] [data-symbol]`);
    if (name instanceof HTMLElement) name.focus({ preventScroll: true });
  }

  /** Moves the keyboard from a name to the nearest line, up or down its side, that has one. @param {HTMLElement} from @param {number} step */
  focusLine(from, step) {
    const cells = [...byId("code").querySelectorAll(byId("code").matches(".split") ? `td[data-side="${from.closest("td")?.dataset.side}"]` : "td[data-side]")];
    const firstNames = cells.map((cell) => cell.querySelector("[data-symbol]")).filter((name) => name !== null);
    const next = firstNames[firstNames.findIndex((name) => name.parentElement === from.parentElement) + step];
    if (next instanceof HTMLElement) next.focus();
  }

  /** Draws again, and keeps a row where it is on the screen. @param {number} row */
  drawAround(row) {
    const top = () => byId("code").querySelector(`[data-row="${row}"]`)?.getBoundingClientRect().top ?? 0;
    const before = top();
    this.draw();
    scrollBy(0, top() - before);
  }

  draw() {
    const split = this.sides.length === 2 && isPressed("split");
    const layout = split ? ["number", "text", "number", "text"] : [...this.sides.map(() => "number"), "text"];
    const body = element("tbody", "");
    for (let start = 0, end = 0; start < this.rows.length; start = end) {
      while (end < this.rows.length && this.shown[end] === this.shown[start]) end++;
      if (!this.shown[start]) body.append(this.foldRow(start, end, layout.length));
      else if (split) for (let r = start; r < end; r++) body.append(this.splitRow(r));
      else this.appendUnified(body, start, end);
    }
    byId("code").className = split ? "split" : "unified";
    byId("code").replaceChildren(element("colgroup", "", ...layout.map((kind) => element("col", kind))), body);
  }

  /** @param {number} start @param {number} end @param {number} columns */
  foldRow(start, end, columns) {
    const unchanged = this.foldable && this.rows.slice(start, end).every((row) => row[2] < Op.replace);
    const cell = element("td", "", element("button", "", plural(end - start, unchanged ? "unchanged line" : "more line")));
    cell.colSpan = columns;
    cell.onclick = () => {
      this.shown.fill(1, start, Math.min(end, start + CodeView.batch));
      this.drawAround(start - 1);
    };
    return element("tr", "fold", cell);
  }

  /** @param {number} r */
  splitRow(r) {
    return this.tableRow(r, [0, 1].flatMap((side) => [this.numberCell(r, side), this.textCell(r, side)]));
  }

  /**
   * Appends each run of changes as its old lines and then its new ones. The lines around
   * them are the new side's, unless they hold a mark of the base's.
   * @param {HTMLElement} body @param {number} start @param {number} end
   */
  appendUnified(body, start, end) {
    const added = new DocumentFragment();
    for (let r = start; r < end; r++) {
      const present = this.sides.filter((side) => this.rows[r][side] >= 0);
      if (this.rows[r][2] < Op.replace) {
        const side = this.hasMark(r) ? this.marked.side : present[present.length - 1];
        body.append(added, this.tableRow(r, [...this.sides.map((s) => this.numberCell(r, s)), this.textCell(r, side)]));
        continue;
      }
      for (const side of present) {
        const numbers = this.sides.map((s) => (s === side ? this.numberCell(r, s) : element("td", `number ${this.tint(r, side)}`)));
        (side === 0 ? body : added).append(this.tableRow(r, [...numbers, this.textCell(r, side)]));
      }
    }
    body.append(added);
  }

  /** @param {number} r */
  hasMark(r) {
    const { side, symbols } = this.marked;
    return this.detail.sides[side]?.lines[this.rows[r][side]]?.some((piece) => symbols.has(piece.s ?? 0));
  }

  /** @param {number} r @param {HTMLElement[]} cells */
  tableRow(r, cells) {
    const row = element("tr", r === this.target ? "target" : "", ...cells);
    row.dataset.row = String(r);
    return row;
  }

  /** @param {number} r @param {number} side */
  tint(r, side) {
    if (this.rows[r][side] < 0) return "absent";
    if (this.rows[r][2] >= Op.replace) return side === 0 ? "removed" : "added";
    return this.rows[r][2] === Op.cosmetic ? "cosmetic" : "";
  }

  /** @param {number} r @param {number} side */
  numberCell(r, side) {
    const line = this.rows[r][side];
    return element("td", `number ${this.tint(r, side)}`, line < 0 ? "" : String(this.listing(side).firstLine + line));
  }

  /** @param {number} r @param {number} side */
  textCell(r, side) {
    const cell = element("td", `text ${this.tint(r, side)}`);
    cell.dataset.side = String(side);
    for (const piece of this.listing(side).lines[this.rows[r][side]] ?? []) {
      if (!piece.c && !piece.x) {
        cell.append(piece.t);
        continue;
      }
      const span = element(piece.x ? "mark" : "span", piece.c ?? "", piece.t);
      if (piece.s) {
        span.dataset.symbol = String(piece.s);
        span.tabIndex = 0;
        span.role = "link";
        span.classList.toggle("use", side === this.marked.side && this.marked.symbols.has(piece.s));
      }
      cell.append(span);
    }
    return cell;
  }
}
