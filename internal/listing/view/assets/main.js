
// A served page has editors, and a saved one has its report.
if (embedded("editor")) {
  new Editor(embedded("editor"), new ReportView());
} else {
  new ReportView()
    .show(embedded("report"), async (method) => embedded(`method-${method}`))
    .catch(showError)
    .finally(() => (document.body.ariaBusy = "false"));
}
