
/** The two texts, which the server compares whenever they change. */
class Editor {
  static typingPause = 120; // milliseconds

  timer = 0;
  /** Ends the comparison under way, when a newer one starts. */
  aborter = new AbortController();
  /** Fetches a part of the comparison that is shown. @type {((part: string) => Promise<Response>) | undefined} */
  fetchPart;

  /** @param {EditorSetup} setup @param {ReportView} report */
  constructor({ sources, maxLength }, report) {
    this.sources = sources;
    this.maxLength = maxLength;
    this.report = report;
    byId("actions").hidden = false;
    onToggle("edit", () => (byId("editors").hidden = !isPressed("edit")));
    byId("editors").hidden = sources.some((source) => source.path);
    setPressed("edit", !byId("editors").hidden);
    byId("raw").onchange = () => this.changed();
    byId("save").onclick = () => this.save().catch(showError);
    byId("swap").onclick = () => {
      const [base, other] = this.sources;
      this.put(0, other);
      this.put(1, base);
    };
    for (const side of [0, 1]) this.connect(side);
  }

  /** @param {number} side */
  connect(side) {
    const [text, picker] = [inputById(`text-${side}`), inputById(`file-${side}`)];
    text.oninput = () => {
      this.sources[side] = { path: "", text: text.value };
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
    this.put(side, this.sources[side]);
  }

  /** @param {number} side @param {File | undefined} file */
  open(side, file) {
    if (!file) return;
    const reader = new FileReader(); // unlike File.text, it heeds a byte-order mark
    reader.onload = () => this.put(side, { path: file.name, text: String(reader.result) });
    reader.onerror = () => showError(new Error(`${file.name} could not be read.`));
    reader.readAsText(file);
  }

  /** @param {number} side @param {Source} source */
  put(side, source) {
    this.sources[side] = source;
    inputById(`text-${side}`).value = source.text.length > this.maxLength ? "" : source.text;
    this.label(side);
    this.changed();
  }

  /** @param {number} side */
  label(side) {
    const [{ path }, text] = [this.sources[side], inputById(`text-${side}`)];
    byId(`path-${side}`).textContent = path;
    text.placeholder = path ? `${path} is not shown here. Typing replaces it.` : "Paste text, or drop a file.";
  }

  changed(pause = 0) {
    clearTimeout(this.timer);
    this.aborter.abort();
    const { signal } = (this.aborter = new AbortController());
    document.body.ariaBusy = "true";
    this.timer = setTimeout(async () => {
      const error = await this.compare(signal).then(() => null, (/** @type {unknown} */ reason) => reason);
      if (signal.aborted) return;
      showError(error);
      document.body.classList.toggle("stale", error !== null);
      inputById("save").disabled = error !== null || this.report.methods.length === 0;
      document.body.ariaBusy = "false";
    }, pause);
  }

  /** @param {AbortSignal} signal */
  async compare(signal) {
    const sources = this.sources.map(({ path, text, given }, side) =>
      given === undefined ? { path: path || ["Base", "New"][side], text } : { given });
    const body = JSON.stringify({ sources, raw: inputById("raw").checked });
    /** @param {AbortSignal} [signal] @returns {Promise<{id: string, report: Overview}>} */
    const post = async (signal) => (await succeeded(await ask("comparisons", { method: "POST", body, signal }))).json();
    let { id, report } = await post(signal);
    /** @param {string} part */
    const fetchPart = async (part) => {
      const reply = await ask(`comparisons/${id}/${part}`);
      if (reply.status !== 410) return succeeded(reply);
      ({ id } = await post()); // other tabs have pushed it out
      return succeeded(await ask(`comparisons/${id}/${part}`));
    };
    this.fetchPart = fetchPart;
    await this.report.show(report, async (method) => (await fetchPart(`methods/${method}`)).json());
  }

  async save() {
    if (!this.fetchPart) return;
    const link = element("a", "");
    link.href = URL.createObjectURL(await (await this.fetchPart("page")).blob());
    link.download = "ilk-diff.html";
    link.click();
    URL.revokeObjectURL(link.href);
  }
}

/** @param {string} path @param {RequestInit} [options] */
function ask(path, options) {
  return fetch(path, options).catch(() => {
    throw new Error("ilk view does not answer. Is it still running?");
  });
}

/** @param {Response} reply */
async function succeeded(reply) {
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}
