
// A served page has editors, and a saved one has its reports.
if (embedded("editor")) new Editor(embedded("editor"), new ReportView());
else new SavedPage(new ReportView());
