# What other packages may use. Each name loads on first use.
from .draft import Draft as Draft
from .draft import within_a_page as within_a_page
from .journal import journal_table as journal_table
from .journal_column import ESTIMATES as ESTIMATES
from .journal_column import WEIGHTS as WEIGHTS
from .methods import methods_paragraphs as methods_paragraphs
from .r_export.export import exportable as exportable
from .r_export.export import r_data_path as r_data_path
from .references import with_citations as with_citations
