
/** Everything below the editors. Each jump is an entry in the tab's history, which also outlasts a reload. */
class ReportView {
  /** The buttons whose state a reload keeps. */
  static switches = ["split", "unified", "unfold", "wrap", "show-graph", "fit"];

  /** @type {Overview | undefined} */ report;
  /** @type {MethodRow[]} */ methods = [];
  /** @type {(method: number) => Promise<Detail[] | null>} */ load = async () => null;
  /** @type {Pairing | undefined} */ pairing;
  /** Counts requests for methods, so that only the latest is shown. */
  requests = 0;
  /** The method whose code is on the screen. @type {MethodRow | undefined} */ shown;
  /** Whether the reader picked it. */
  chosen = false;
  timer = 0;

  table = new MethodTable((method) => this.go(method));
  method = new MethodView(() => this.leave(), async (callee) => {
    if (!await this.go(callee)) return;
    byId("method").scrollIntoView();
    byId("back").focus({ preventScroll: true });
  });

  constructor() {
    history.scrollRestoration = "manual";
    byId("back").onclick = () => history.back();
    addEventListener("popstate", () => this.revisit(history.state).catch(showError));
    addEventListener("beforeunload", () => this.remember());
    for (const kind of ["click", "keyup", "scroll"]) document.addEventListener(kind, () => this.rememberSoon());
    const visit = /** @type {Visit | null} */ (history.state);
    if (!visit) return;
    for (const id of ReportView.switches) setPressed(id, visit.pressed.includes(id));
    inputById("filter").value = visit.filter;
  }

  /**
   * Shows a report, and stays with the reader's method if it is still there.
   * @param {Overview} report @param {ReportView["load"]} load
   */
  async show(report, load) {
    const [first, before] = [!this.report, this.methods[this.table.selected]];
    [this.report, this.methods, this.load, this.shown] = [report, report.methods ?? [], load, undefined];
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
    } else if (first && history.state) {
      await this.revisit(history.state);
    } else {
      const same = this.chosen && before ? this.successorOf(before) : -1;
      await this.open(same >= 0 ? same : this.table.order()[0], same >= 0);
      this.rememberSoon();
    }
  }

  /** Finds a row of an earlier report, whose sides may since have been swapped or paired otherwise. @param {MethodRow} before */
  successorOf(before) {
    const same = this.methods.findIndex((m) => titleOf(m) === titleOf(before));
    return same >= 0 ? same : this.methods.findIndex((m) => m.titles.some((title) => title && before.titles.includes(title)));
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
   * @param {number} method @param {boolean} chosen
   */
  async open(method, chosen) {
    const request = ++this.requests;
    this.shown = undefined;
    this.table.select(method);
    byId("method").ariaBusy = "true";
    const details = await this.load(method).catch((error) => {
      if (request !== this.requests) return null;
      byId("method").hidden = true; // what is there belongs to another row
      throw error;
    });
    if (request !== this.requests || !this.report) return false;
    [this.shown, this.chosen] = [this.methods[method], chosen];
    byId("method").hidden = false;
    byId("method").ariaBusy = "false";
    byId("back").hidden = !history.state?.depth;
    this.method.show(this.shown, details);
    this.pairing?.show(this.report, this.shown);
    return true;
  }

  /** Goes to a method that the reader picked. @param {number} method */
  async go(method) {
    this.leave();
    const arrived = await this.open(method, true).catch(showError);
    this.remember();
    return arrived;
  }

  /** @returns {Visit | undefined} */
  visit() {
    return this.shown && {
      method: titleOf(this.shown), chosen: this.chosen, place: this.method.place(), scroll: scrollY, depth: history.state?.depth ?? 0,
      pressed: ReportView.switches.filter(isPressed), filter: inputById("filter").value,
    };
  }

  remember() {
    const visit = this.visit();
    if (visit) history.replaceState(visit, "");
  }

  /** Browsers refuse a page that rewrites its history at every key. */
  rememberSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.remember(), 300);
  }

  /** Starts a new entry in the history. */
  leave() {
    const visit = this.visit();
    if (!visit) return;
    history.replaceState(visit, "");
    history.pushState({ ...visit, depth: visit.depth + 1 }, "");
    byId("back").hidden = false;
  }

  /** @param {Visit | null} visit */
  async revisit(visit) {
    if (this.methods.length === 0) return;
    const method = this.methods.findIndex((m) => titleOf(m) === visit?.method);
    if (!visit || method < 0) {
      await this.open(this.table.order()[0], false);
    } else if (await this.open(method, visit.chosen)) {
      if (visit.place) this.method.returnTo(visit.place);
      scrollTo(0, visit.scroll);
    }
  }
}
