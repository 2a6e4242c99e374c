
/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(m: MethodRow) => string | number | null} value
 * @property {"text" | "figure" | "delta"} kind
 */

/** @param {MethodRow} m */
function titleOf(m) {
  return `${m.name} (${m.tier})`;
}

/** @param {Both<number | null>} figures */
function delta([from, to]) {
  return from === null && to === null ? null : (to ?? 0) - (from ?? 0);
}

/** @param {MethodRow} m @param {number} side */
function bytesOf(m, side) {
  return m.bytes[side] ?? (m.damaged && m.titles[side] ? "unknown" : null);
}

/** @param {boolean} single @returns {Column[]} */
function columnsFor(single) {
  /** @type {Column[]} */
  const names = [
    { title: "Method", kind: "text", value: (m) => m.name },
    { title: "Tier", kind: "text", value: (m) => m.tier },
  ];
  if (single) {
    return [
      ...names,
      { title: "Bytes", kind: "figure", value: (m) => bytesOf(m, 0) ?? bytesOf(m, 1) },
      { title: "PerfScore", kind: "figure", value: (m) => m.perfScore[0] ?? m.perfScore[1] },
    ];
  }
  return [
    ...names,
    { title: "Status", kind: "text", value: (m) => (m.damaged && m.status === "same" ? "cut off" : m.status) },
    { title: "Base bytes", kind: "figure", value: (m) => bytesOf(m, 0) },
    { title: "New bytes", kind: "figure", value: (m) => bytesOf(m, 1) },
    { title: "Δ bytes", kind: "delta", value: (m) => (m.damaged ? null : delta(m.bytes)) },
    { title: "Δ PerfScore", kind: "delta", value: (m) => (m.damaged ? null : delta(m.perfScore)) },
    { title: "Changed lines", kind: "figure", value: (m) => m.changedLines },
  ];
}

/** The sortable table of methods. */
class MethodTable {
  static mostRows = 500;

  /** @type {MethodRow[]} */ methods = [];
  /** @type {Column[]} */ columns = [];
  /** The title of the column to sort by. Without one, the largest changes are first. */
  sortedBy = "";
  descending = false;
  selected = -1;

  /** @param {(method: number) => void} choose */
  constructor(choose) {
    this.choose = choose;
    byId("filter").oninput = () => this.draw();
  }

  /** @param {Overview} report */
  show(report) {
    this.methods = report.methods ?? [];
    this.columns = columnsFor(report.single).filter((c) => this.methods.some((m) => c.value(m) !== null));
    byId("methods").hidden = this.methods.length < 2;
    this.draw();
  }

  /** @param {number} method */
  select(method) {
    this.selected = method;
    for (const row of byId("table").querySelectorAll("tbody tr")) {
      row.classList.toggle("selected", row.getAttribute("data-method") === String(method));
    }
  }

  /** Returns the indices of the methods, in the table's order. */
  order() {
    const column = this.columns.find((c) => c.title === this.sortedBy);
    const rank = { changed: 0, added: 1, removed: 2, same: 3 };
    const collator = new Intl.Collator(undefined, { numeric: true });
    /** @param {MethodRow} a @param {MethodRow} b */
    const compare = (a, b) => {
      if (!column) return rank[a.status] - rank[b.status] || b.changedLines - a.changedLines;
      const [x, y] = [column.value(a), column.value(b)];
      const [lacksX, lacksY] = [x, y].map((value) => column.kind !== "text" && typeof value !== "number");
      if (lacksX || lacksY) return Number(lacksX) - Number(lacksY);
      const sign = column.kind === "text" ? collator.compare(String(x), String(y)) : Number(x) - Number(y);
      return this.descending ? -sign : sign;
    };
    return [...this.methods.keys()].sort((a, b) => compare(this.methods[a], this.methods[b]));
  }

  draw() {
    const wanted = inputById("filter").value.toLowerCase().split(/\s+/);
    const rows = this.order()
      .filter((i) => wanted.every((word) => titleOf(this.methods[i]).toLowerCase().includes(word)))
      .slice(0, MethodTable.mostRows);
    const all = plural(this.methods.length, "method");
    byId("shown").textContent = rows.length < this.methods.length ? `${rows.length} of ${all}` : all;
    byId("table").replaceChildren(
      element("thead", "", element("tr", "", ...this.columns.map((c) => this.heading(c)))),
      element("tbody", "", ...rows.map((i) => this.row(i))),
    );
    this.select(this.selected);
  }

  /** @param {Column} column */
  heading(column) {
    const cell = element("th", column.kind, element("button", "", column.title));
    if (column.title === this.sortedBy) cell.ariaSort = this.descending ? "descending" : "ascending";
    cell.onclick = () => {
      this.descending = column.title === this.sortedBy ? !this.descending : column.kind !== "text";
      this.sortedBy = column.title;
      this.draw();
      /** @type {HTMLElement} */ (byId("table").querySelector("[aria-sort] button")).focus();
    };
    return cell;
  }

  /** @param {number} method */
  row(method) {
    const m = this.methods[method];
    const cells = this.columns.map((column, i) => {
      const value = column.value(m) ?? "";
      if (typeof value === "string") return element("td", column.kind, i === 0 ? element("button", "", value) : value);
      const rounded = Math.round(value * 100) / 100;
      if (column.kind !== "delta" || rounded === 0) return element("td", "figure", String(rounded));
      return rounded > 0 ? element("td", "figure worse", `+${rounded}`) : element("td", "figure better", String(rounded));
    });
    const row = element("tr", m.status, ...cells);
    row.title = m.name;
    row.dataset.method = String(method);
    row.onclick = () => this.choose(method);
    return row;
  }
}
