"""The endings of the files that can be written. The menus need them before any writer."""

TABLE_FORMATS = (".xlsx", ".docx", ".tex", ".html", ".md", ".csv", ".tsv")
FIGURE_FORMATS = (".png", ".svg", ".pdf")
