# What other packages may use. Each name loads on first use.
from .journal_column import ESTIMATES as ESTIMATES
from .journal_column import WEIGHTS as WEIGHTS
from .methods import methods_paragraphs as methods_paragraphs
from .r_export.export import exportable as exportable
from .r_export.export import r_data_path as r_data_path
