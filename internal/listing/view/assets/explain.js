
/** The page of ilk explain. One spot is chosen at a time, and all three panes follow it. */
class ExplanationView {
  /** An index in the spots. The first are those of the report's lines. */
  spot = -1;
  /** The file and the compilation that are drawn. @type {string | undefined} */ file;
  compilation = -1;

  /** @param {Explanation} explanation */
  constructor({ headline, report, facts, detail }) {
    this.lines = report.lines;
    this.spots = detail.spots ?? [];
    this.files = detail.files;
    this.code = detail.code ?? [];
    document.title = `${report.program}, explained`;
    byId("headline").textContent = headline;
    fillList("warnings", report.notices);
    byId("hot").replaceChildren(...this.lines.map((line, i) => this.entry(line, facts[i] ?? [], i)));
    byId("compilation").onchange = () => this.showCode(Number(inputById("compilation").value), true);
    addEventListener("hashchange", () => this.choose(Number(location.hash.slice(1))));
    this.choose(Number(location.hash.slice(1)));
    document.body.ariaBusy = "false";
  }

  /** Makes an element choose a spot, which the address keeps. @param {HTMLElement} target @param {number} spot */
  link(target, spot) {
    target.onclick = () => !getSelection()?.isCollapsed || (location.hash = String(spot));
    if (target instanceof HTMLTableRowElement) {
      target.tabIndex = 0;
      target.onkeydown = (event) => event.key !== "Enter" || (location.hash = String(spot));
    }
    return target;
  }

  /** @param {HotLine} line @param {string[]} facts @param {number} spot */
  entry(line, facts, spot) {
    const title = element("button", "", element("i", "time", `${line.time_percent.toFixed(1)}%`), element("i", "allocation", `${line.allocation_percent.toFixed(1)}%`),
      element("b", "", line.label), element("span", "quiet", line.file ? ` in ${line.method}` : ""));
    const notes = element("ul", "", ...facts.map((fact) => element("li", "quiet", fact)), ...line.remarks.map((remark) => element("li", "remark", remark.text)));
    return this.link(element("li", "", title, element("code", "", line.source ?? ""), notes), spot);
  }

  /** @param {number} spot */
  choose(spot) {
    if (!this.spots[spot]) return;
    this.spot = spot;
    [...byId("hot").children].forEach((entry, i) => entry.classList.toggle("chosen", i === spot));
    reveal(byId("hot").querySelector(".chosen"));
    this.showSource();
    /** @param {MachineCode} code */
    const timeIn = (code) => code.rows.reduce((sum, row) => (row.spots?.includes(spot) ? Math.max(sum, 0) + (row.time ?? 0) : sum), -1);
    const holders = this.code.map((code, i) => ({ i, time: timeIn(code) })).filter(({ time }) => time >= 0).sort((a, b) => b.time - a.time).map(({ i }) => i);
    byId("compilation").replaceChildren(...holders.map((i) => new Option(`${this.code[i].time.toFixed(1)}%  ${this.code[i].title}`, String(i))));
    byId("compilation").hidden = holders.length === 0;
    byId("from").textContent = holders.length === 0 ? "Only optimized code is kept, and this line ran in none for long." : "";
    const fromCode = byId("machine").contains(document.activeElement) && holders.includes(this.compilation);
    this.showCode(fromCode ? this.compilation : holders[0] ?? -1, !fromCode);
  }

  showSource() {
    const { file = "", line = 0 } = this.spots[this.spot];
    const text = this.files[file];
    byId("file").textContent = text ? file : `${file || this.spots[this.spot].label} has no source to show.`;
    if (file !== this.file) {
      this.file = file;
      const spotAt = new Map(this.spots.flatMap((spot, i) => (spot.file === file ? [[spot.line, i]] : [])));
      byId("source").replaceChildren(element("tbody", ""));
      (text ?? []).forEach((code, i) => byId("source").firstChild?.appendChild(this.sourceRow(code, i + 1, spotAt.get(i + 1))));
    }
    byId("source").querySelectorAll("tr").forEach((row, i) => row.classList.toggle("chosen", i + 1 === line));
    reveal(byId("source").querySelector(".chosen"));
  }

  /** @param {string} code @param {number} number @param {number | undefined} spot */
  sourceRow(code, number, spot = -1) {
    const remarks = (this.lines[spot]?.remarks ?? []).map((remark) => element("p", "remark", remark.text));
    const row = element("tr", "", shareCell("time", this.spots[spot]?.time_percent), shareCell("allocation", this.spots[spot]?.allocation_percent),
      element("td", "figure quiet", String(number)), element("td", "", code, ...remarks));
    return spot < 0 ? row : this.link(row, spot);
  }

  /** @param {number} compilation @param {boolean} scroll whether to go to the spot's hottest instruction */
  showCode(compilation, scroll) {
    const rows = this.code[compilation]?.rows ?? [];
    if (compilation !== this.compilation) {
      this.compilation = compilation;
      byId("machine").replaceChildren(element("tbody", ""));
      for (const row of rows) byId("machine").firstChild?.appendChild(this.machineRow(row));
    }
    inputById("compilation").value = String(compilation);
    const drawn = byId("machine").querySelectorAll("tr");
    let hottest = -1;
    rows.forEach((row, i) => {
      const chosen = drawn[i].classList.toggle("chosen", row.spots?.includes(this.spot) ?? false);
      if (chosen && (hottest < 0 || (row.time ?? 0) > (rows[hottest].time ?? 0))) hottest = i;
    });
    if (scroll) reveal(drawn[hottest]);
  }

  /** @param {MachineRow} row */
  machineRow({ label, mnemonic = "", operands = "", comment, time, spots }) {
    const text = label ? [element("span", "label", `${label}:`)] : [element("span", "mnemonic", mnemonic), operands, element("span", "comment", comment ? `  ; ${comment}` : "")];
    const drawn = element("tr", "", shareCell("time", time), element("td", "", ...text), element("td", "from", spots ? this.spots[spots[0]].label : ""));
    return spots ? this.link(drawn, spots[0]) : drawn;
  }
}

/** @param {"time" | "allocation"} kind @param {number | undefined} percent */
function shareCell(kind, percent = 0) {
  const cell = element("td", `figure ${kind}`, percent >= 0.05 ? `${percent.toFixed(1)}%` : "");
  cell.style.setProperty("--heat", `${10 * Math.sqrt(percent)}%`);
  return cell;
}

/** Scrolls an element to the middle of its pane, unless it can be seen. @param {Element | null | undefined} target */
function reveal(target) {
  const pane = target?.closest(".pane");
  if (!target || !pane) return;
  const [frame, box] = [pane.getBoundingClientRect(), target.getBoundingClientRect()];
  if (box.top < frame.top || box.bottom > frame.bottom) pane.scrollBy(0, box.top - frame.top - Math.max(frame.height - box.height, 0) / 2);
}

new ExplanationView(embedded("explanation"));
