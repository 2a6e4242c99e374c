
/** A page with no server. It has the reports for both settings of Raw, and swaps sides itself. */
class SavedPage {
  /** @param {ReportView} view */
  constructor(view) {
    this.view = view;
    this.savedRaw = /** @type {Overview} */ (embedded("report")).raw;
    this.swapped = location.hash.includes("swapped");
    inputById("raw").checked = this.savedRaw !== location.hash.includes("other");
    byId("raw").onchange = () => this.changed();
    byId("swap").onclick = () => {
      this.swapped = !this.swapped;
      this.changed();
    };
    addEventListener("popstate", () => this.keep());
    this.changed();
  }

  get prefix() {
    return inputById("raw").checked === this.savedRaw ? "" : "other-";
  }

  /** Puts the switches in the address, for a reload. */
  keep() {
    history.replaceState(history.state, "", `#${this.prefix}${this.swapped ? "swapped" : ""}`);
  }

  async changed() {
    const { prefix, swapped } = this;
    document.body.ariaBusy = "true";
    this.keep();
    const report = await unpack(`${prefix}${swapped ? "swapped-" : ""}report`);
    if (prefix !== this.prefix || swapped !== this.swapped) return;
    await this.view.show(report, async (method) => {
      const details = /** @type {Detail[] | null} */ (await unpack(`${prefix}method-${method}`));
      return swapped && details ? details.map(mirrored) : details;
    }).catch(showError);
    document.body.ariaBusy = "false";
  }
}

/** Exchanges the sides. The drawing tells a removed line from an added one by its side alone. @param {Detail} detail @returns {Detail} */
function mirrored({ sides, summaries, rows, ...rest }) {
  return { ...rest, sides: [sides[1], sides[0]], summaries: [summaries[1], summaries[0]], rows: rows?.map(([base, other, op]) => [other, base, op]) };
}
