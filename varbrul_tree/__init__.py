"""Regression and trees for variationist sociolinguistics."""

from varbrul_tree.change.analysis import change_over_time
from varbrul_tree.data.adjust.arithmetic import bin_numbers, calculate, transform
from varbrul_tree.data.adjust.combine import append, join
from varbrul_tree.data.adjust.levels import lump, mark_missing, mark_not_applicable, recode, reorder
from varbrul_tree.data.adjust.rows import counts_to_tokens, exclude, excluded_tokens, retain
from varbrul_tree.data.adjust.structure import (
    count_levels,
    cross,
    drop_columns,
    rename_column,
    set_kind,
    split_column,
)
from varbrul_tree.data.describe.coding import coding_check
from varbrul_tree.data.describe.overview import describe, distribution, list_tokens
from varbrul_tree.data.describe.rates import crosstab, marginals, speaker_rates
from varbrul_tree.data.describe.simple_tests import associations, chi_squared, t_test
from varbrul_tree.data.files.read import example, load, load_example, read
from varbrul_tree.data.files.write import save_data
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import UserError
from varbrul_tree.evaluation.compare import compare
from varbrul_tree.evaluation.groups import compare_groups
from varbrul_tree.evaluation.mupdar import mupdar
from varbrul_tree.evaluation.predict import add_predictions
from varbrul_tree.optimizers.methods import optimise, prindt_method, tree_count
from varbrul_tree.optimizers.prindt import prindt
from varbrul_tree.plots.figure import save_figure
from varbrul_tree.plots.models import plot_observed, plot_predicted, plot_residuals
from varbrul_tree.plots.rates import plot_apparent_time, plot_rates
from varbrul_tree.plots.results import figure_names, plot
from varbrul_tree.plots.scatter import scatterplot
from varbrul_tree.regression.check import check_model
from varbrul_tree.regression.interactions import interaction_tests
from varbrul_tree.regression.model import one_level, regress
from varbrul_tree.regression.nested import compare_nested
from varbrul_tree.regression.stepwise import stepwise
from varbrul_tree.report.documents import save_tables
from varbrul_tree.report.journal import journal_table
from varbrul_tree.report.r_script import export_r
from varbrul_tree.result import Display, details
from varbrul_tree.session.project import load_model
from varbrul_tree.session.replay import replay
from varbrul_tree.session.session import Session
from varbrul_tree.session.write_up import write_report
from varbrul_tree.trees.ctree import ctree
from varbrul_tree.trees.forest import forest
from varbrul_tree.trees.leaves import leaf_profile

__version__ = "0.1.0"
