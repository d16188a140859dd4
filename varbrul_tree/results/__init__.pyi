# What other packages may use. Each name loads on first use.
from .brief import ever_fewer_rows as ever_fewer_rows
from .brief import with_brief as with_brief
from .brief import with_top_rows as with_top_rows
from .figure import Figure as Figure
from .figure import Plot as Plot
from .figure import bar_chart as bar_chart
from .figure import figure_names as figure_names
from .figure import plot as plot
from .result import STANDARD as STANDARD
from .result import Display as Display
from .result import Figures as Figures
from .result import Listing as Listing
from .result import Result as Result
from .result import figures_of_parts as figures_of_parts
from .result import listing as listing
from .summary import NOT_ENOUGH as NOT_ENOUGH
from .summary import Summary as Summary
