
/** Reads JSON from gzip in base64. @param {string | null} packed */
async function unpack(packed) {
  if (packed === null) return null;
  const zipped = new Blob([Uint8Array.from(atob(packed), (c) => c.charCodeAt(0))]);
  return new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A served page has editors, and a saved one has its report.
if (embedded("editor")) {
  new Editor(embedded("editor"), new ReportView());
} else {
  new ReportView()
    .show(embedded("report"), (method) => unpack(embedded(`method-${method}`)))
    .catch(showError)
    .finally(() => (document.body.ariaBusy = "false"));
}
