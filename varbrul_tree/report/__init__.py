"""Results as tables and documents that are ready for a paper."""

TABLE_FORMATS = (".xlsx", ".docx", ".tex", ".html", ".md", ".csv", ".tsv")
