# What other packages may use. Each name loads on first use.
from .batch import Batch as Batch
from .ctree import Ctree as Ctree
from .ctree import TreeModel as TreeModel
from .ctree import is_grown_by_position as is_grown_by_position
from .display import TITLES as TITLES
from .display import ShownTree as ShownTree
from .encoding import Patterns as Patterns
from .encoding import predictors_of as predictors_of
from .figure import tree_figures as tree_figures
from .forest import Forest as Forest
from .grower import Controls as Controls
from .grower import Grower as Grower
from .recipe import TreeRecipe as TreeRecipe
from .routes import Routes as Routes
from .tree import Tree as Tree
