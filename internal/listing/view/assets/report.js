
/** Everything below the editors. */
class ReportView {
  /** @type {MethodRow[]} */ methods = [];
  /** @type {(method: number) => Promise<Detail[] | null>} */ load = async () => null;
  /** The calls that were followed. @type {{method: number, place: Place}[]} */ trail = [];
  /** Counts requests for methods, so that only the latest is shown. */
  requests = 0;
  /** Whether the reader picked the method that is shown. */
  chosen = false;

  table = new MethodTable((method) => this.open(method, []).catch(showError));
  method = new MethodView((callee, place) => this.follow(callee, place).catch(showError));

  constructor() {
    byId("back").onclick = () => this.back().catch(showError);
  }

  /**
   * Shows a report, and stays with the reader's method if it is still there.
   * @param {Overview} report @param {ReportView["load"]} load
   */
  async show(report, load) {
    const before = this.methods[this.table.selected];
    this.methods = report.methods ?? [];
    this.load = load;
    document.title = report.sides.map((side) => side.title).filter(Boolean).join(" → ") || "ilk";
    byId("headline").textContent = report.headline;
    byId("note").textContent = report.note ?? "";
    byId("note").hidden = !report.note;
    fillList("warnings", report.warnings ?? []);
    this.showCounts(report);
    this.table.show(report);
    if (this.methods.length === 0) {
      this.requests++;
      byId("method").hidden = true;
      return;
    }
    const same = this.methods.findIndex((m) => m.name === before?.name && m.tier === before.tier);
    const stay = this.chosen && same >= 0;
    await this.open(stay ? same : this.table.order()[0], [], stay);
  }

  /** @param {Overview} report */
  showCounts(report) {
    /** @param {Counts} counts */
    const say = (counts) => `${plural(counts.lines, "line")}, ${plural(counts.words, "word")}`;
    byId("counts").replaceChildren(...report.sides.flatMap((side, s) => {
      if (!side.title) return [];
      const part = element("p", "", element("b", "path", side.title), element("span", "quiet", say(side.total)));
      if (!report.single) part.append(element("span", s ? "better" : "worse", `${say(side.changed)} ${s ? "added" : "removed"}`));
      return [part];
    }));
  }

  /**
   * Shows a method, and reports whether no later request has overtaken it.
   * @param {number} method @param {ReportView["trail"]} trail
   */
  async open(method, trail, chosen = true) {
    const request = ++this.requests;
    this.table.select(method);
    const details = await this.load(method);
    if (request !== this.requests) return false;
    [this.trail, this.chosen] = [trail, chosen];
    byId("method").hidden = false;
    byId("back").hidden = trail.length === 0;
    this.method.show(this.methods[method], details);
    return true;
  }

  /** @param {number} callee @param {Place} place */
  async follow(callee, place) {
    if (await this.open(callee, [...this.trail, { method: this.table.selected, place }])) byId("method").scrollIntoView();
  }

  async back() {
    const last = this.trail.at(-1);
    if (last && await this.open(last.method, this.trail.slice(0, -1))) this.method.returnTo(last.place);
  }
}
