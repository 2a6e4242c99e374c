
/** The two texts, which the server compares whenever they change. The tab keeps them. */
class Editor {
  static typingPause = 120; // milliseconds

  /** Ends the comparison under way, when a newer one starts. */
  aborter = new AbortController();
  /** Settles when the latest comparison is shown, or has failed or been overtaken. */
  pending = Promise.resolve();
  /** Fetches a part of the comparison that is shown. @type {((part: string) => Promise<Response>) | undefined} */
  fetchPart;

  /** @param {EditorSetup} setup @param {ReportView} report */
  constructor({ sources, maxLength }, report) {
    this.draft = Editor.kept(sources) ?? { sources, raw: false, pairs: [], address: location.pathname };
    this.maxLength = maxLength;
    this.report = report;
    report.pairing = new Pairing(() => this.draft.pairs, (pairs) => {
      this.draft.pairs = pairs;
      report.chosen = true;
      this.changed();
    });
    byId("edit").hidden = byId("save").hidden = false;
    onToggle("edit", () => (byId("editors").hidden = !isPressed("edit")));
    byId("editors").hidden = this.draft.sources.every((source) => source.given !== undefined || !source.text) && sources.some((source) => source.path);
    setPressed("edit", !byId("editors").hidden);
    inputById("raw").checked = this.draft.raw;
    byId("raw").onchange = () => {
      this.draft.raw = inputById("raw").checked;
      this.changed();
    };
    byId("save").onclick = () => this.save().catch(showError);
    byId("swap").onclick = () => {
      const [base, other] = this.draft.sources;
      this.draft.pairs = this.draft.pairs.map(([a, b]) => [b, a]);
      this.put(0, other);
      this.put(1, base);
    };
    for (const side of [0, 1]) this.connect(side);
    watchServer((error) => this.settle(error), () => this.changed());
  }

  /**
   * Returns the tab's texts, unless they involve the files of another run of the server.
   * @param {Both<Source>} given @returns {Draft | undefined}
   */
  static kept(given) {
    const draft = /** @type {Draft | null} */ (JSON.parse(sessionStorage.getItem("draft") ?? "null"));
    if (!draft) return undefined;
    if (draft.address !== location.pathname && [...draft.sources, ...given].some((source) => source.given !== undefined)) return undefined;
    const [base, other] = draft.sources.map((source) => (source.given === undefined ? source : given[source.given]));
    return { ...draft, sources: [base, other], address: location.pathname };
  }

  keep() {
    const sources = this.draft.sources.map((source) => (source.given === undefined ? source : { given: source.given }));
    try {
      sessionStorage.setItem("draft", JSON.stringify({ ...this.draft, sources }));
      byId("unkept").hidden = true;
    } catch {
      sessionStorage.removeItem("draft");
      byId("unkept").hidden = false;
    }
  }

  /** @param {number} side */
  connect(side) {
    const [text, picker] = [inputById(`text-${side}`), inputById(`file-${side}`)];
    text.oninput = () => {
      this.draft.sources[side] = { path: "", text: text.value };
      this.label(side);
      this.changed(Editor.typingPause);
    };
    byId(`open-${side}`).onclick = () => picker.click();
    byId(`clear-${side}`).onclick = () => this.put(side, { path: "", text: "" });
    picker.onchange = () => {
      this.open(side, picker.files?.[0]);
      picker.value = "";
    };
    text.ondrop = (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.open(side, event.dataTransfer.files[0]);
    };
    this.put(side, this.draft.sources[side]);
  }

  /** @param {number} side @param {File | undefined} file */
  async open(side, file) {
    if (!file) return;
    // The decoder refuses bytes that it could only replace, which would hide a change among them.
    const decode = async () => {
      const bytes = new Uint8Array(await file.arrayBuffer());
      const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    };
    this.put(side, { path: file.name, ...await decode().then((text) => ({ text }), () => ({ text: "", unreadable: true })) });
  }

  /** @param {number} side @param {Source} source */
  put(side, source) {
    this.draft.sources[side] = source;
    inputById(`text-${side}`).value = source.text.length > this.maxLength ? "" : source.text;
    this.label(side);
    this.changed();
  }

  /** @param {number} side */
  label(side) {
    const [{ path }, text] = [this.draft.sources[side], inputById(`text-${side}`)];
    byId(`path-${side}`).textContent = path;
    text.placeholder = path ? `${path} is not shown here. Typing replaces it.` : "Paste text, or drop a file.";
  }

  changed(pause = 0) {
    this.aborter.abort();
    const { signal } = (this.aborter = new AbortController());
    document.body.ariaBusy = "true";
    this.keep();
    this.pending = new Promise((resume) => setTimeout(resume, pause)).then(async () => {
      const error = await this.compare(signal).then(() => null, (/** @type {unknown} */ reason) => reason);
      if (!signal.aborted) this.settle(error);
    });
  }

  /** @param {AbortSignal} signal */
  async compare(signal) {
    signal.throwIfAborted();
    const unreadable = this.draft.sources.find((source) => source.unreadable);
    if (unreadable) throw new Error(`${unreadable.path} cannot be read as UTF-8, or as UTF-16 with a byte-order mark. Save it as one of those, or name it on the command line.`);
    byId("progress").textContent ||= "Comparing…";
    const { report, fetchPart } = await compareOnServer(this.draft, signal);
    signal.throwIfAborted();
    this.fetchPart = fetchPart;
    document.body.classList.remove("stale");
    await this.report.show(report, async (method) => (await fetchPart(`methods/${method}`)).json());
  }

  /** Ends the wait for a comparison. After an error, what is left of the last one is out of date. @param {unknown} error */
  settle(error) {
    showError(error);
    document.body.classList.toggle("stale", error !== null);
    inputById("save").disabled = error !== null || this.report.methods.length === 0;
    byId("progress").textContent = "";
    document.body.ariaBusy = "false";
  }

  /** Saves the comparison of the texts as they are, which may still be under way. */
  async save() {
    while (document.body.ariaBusy === "true") {
      byId("progress").textContent = "Still comparing. The page is saved when that is done.";
      await this.pending;
    }
    if (!this.fetchPart || inputById("save").disabled) return;
    const link = element("a", "");
    link.href = URL.createObjectURL(await (await this.fetchPart("page")).blob());
    link.download = "ilk-diff.html";
    link.click();
    URL.revokeObjectURL(link.href);
  }
}
