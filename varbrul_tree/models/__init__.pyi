# What other packages may use. Each name loads on first use.
from .model import Model as Model
from .model import Predicting as Predicting
from .model import Recipe as Recipe
from .parameters import LEVEL as LEVEL
from .parameters import REML as REML
from .parameters import REPLICATES as REPLICATES
from .parameters import SPLIT_GROUPS as SPLIT_GROUPS
from .parameters import THRESHOLD as THRESHOLD
from .prediction_figure import QUANTILES_OF_LINES as QUANTILES_OF_LINES
from .prediction_figure import SECOND_PREDICTOR as SECOND_PREDICTOR
from .prediction_figure import prediction_plot as prediction_plot
from .scatter import model_columns as model_columns
