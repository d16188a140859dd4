# What other packages may use. Each name loads on first use.
from .methods import methods_paragraphs as methods_paragraphs
from .r_script import exportable as exportable
from .r_script import r_data_path as r_data_path
