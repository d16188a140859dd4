# What other packages may use. Each name loads on first use.
from .by_name import tree_count as tree_count
from .engine.best_tree import BestTree as BestTree
from .engine.forbidden import Rule as Rule
from .engine.parameters import trees_grown as trees_grown
from .methods import METHODS as METHODS
from .methods import NUMERIC as NUMERIC
from .methods import SEVERAL as SEVERAL
from .methods import TABLES as TABLES
from .methods import TWO as TWO
from .methods import response_kind as response_kind
from .one_outcome.multi_class import BestTrees as BestTrees
from .one_outcome.prindt import search_for as search_for
from .one_outcome.two_class import TwoClass as TwoClass
