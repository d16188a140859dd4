from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from varbrul_tree.regression.families import Binomial, Gaussian
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.mixed.factorisation import Factorisation
from varbrul_tree.regression.mixed.fit import fit_mixed
from varbrul_tree.regression.mixed.laplace import Laplace
from varbrul_tree.regression.mixed.minimise import minimise
from varbrul_tree.regression.mixed.profiled import Profiled
from varbrul_tree.regression.mixed.random_design import RandomDesign, RandomTerm
from varbrul_tree.regression.mixed.structure import Diagonal
from varbrul_tree.regression.plain import irls
from varbrul_tree.regression.response import Response
from varbrul_tree.regression.solution import FitOptions

ROWS = 900


def problem(slopes):
    """Words with Zipf's frequencies, so that the coupling has a dense and a sparse part."""
    rng = np.random.default_rng(4)
    x = orthonormal(np.column_stack([np.ones(ROWS), rng.normal(size=(ROWS, 2))]))[0]
    levels = [rng.zipf(1.3, ROWS) % 300, rng.integers(60, size=ROWS), rng.integers(5, size=ROWS)]
    terms = [
        RandomTerm(
            level, level.max() + 1, np.vstack([np.ones(ROWS), rng.normal(size=(count, ROWS))])
        )
        for level, count in zip(levels, slopes, strict=False)
    ]
    signal = sum(rng.normal(size=term.levels)[term.level] for term in terms)
    return x, terms, signal + rng.logistic(size=ROWS)


@pytest.mark.parametrize("slopes", [[0], [2], [0, 0], [1, 1, 0]])
@pytest.mark.parametrize("kind", ["logistic", "ml", "reml"])
def test_the_gradient_is_the_finite_difference(kind, slopes):
    x, terms, y = problem(slopes)
    design, ones = RandomDesign(terms), np.ones(ROWS)
    point = 0.3 + 0.5 * design.is_diagonal
    rows = np.arange(ROWS)
    criterion = Profiled(design, rows, x, rows, Response(Gaussian(), ones, y), kind == "reml")
    if kind == "logistic":
        criterion, point = (
            Laplace(design, x, Response(Binomial(), ones, (y > 0) * 1.0)),
            np.append(point, [1, -2, 3]),
        )
    steps = 1e-5 * np.eye(len(point))
    differences = [
        (criterion(point + step)[0] - criterion(point - step)[0]) / 2e-5 for step in steps
    ]
    assert criterion(point)[1] == approx(differences, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("structure", [Diagonal()])
def test_so_it_is_with_other_covariance_structures(structure):
    x, terms, y = problem([1, 2])
    design = RandomDesign([replace(term, structure=structure) for term in terms])
    criterion = Laplace(design, x, Response(Binomial(), np.ones(ROWS), (y > 0) * 1.0))
    point = np.append(np.linspace(0.4, 0.9, design.thetas), [1, -2, 3])
    differences = [
        (criterion(point + h)[0] - criterion(point - h)[0]) / 2e-5
        for h in 1e-5 * np.eye(len(point))
    ]
    assert criterion(point)[1] == approx(differences, rel=1e-4, abs=1e-4)


def test_the_selected_inverse_is_that_of_the_dense_matrix():
    design = RandomDesign(problem([1, 1, 0])[1])
    entries, weight = design.entries(0.3 + 0.5 * design.is_diagonal), np.linspace(0.1, 2, ROWS)
    a = design.matrix(entries).toarray()
    h = a.T @ (weight[:, None] * a) + np.eye(design.size)
    ours = Factorisation(design, entries, weight)
    assert ours.log_determinant == approx(np.linalg.slogdet(h)[1])
    assert ours.selected_inverse() == approx((a @ np.linalg.inv(h))[np.arange(ROWS), design.column])


def test_with_one_grouping_factor_the_expected_hessian_is_that_of_the_dense_covariance():
    design = RandomDesign(problem([1])[1])
    theta = np.array([0.8, 0.3, 0.5])

    def covariance(theta):
        a = design.matrix(design.entries(theta))
        return (a @ a.T).toarray() + np.eye(ROWS)

    inverse = np.linalg.inv(covariance(theta))
    changes = [inverse @ (covariance(theta + h) - covariance(theta - h)) / 2 for h in np.eye(3)]
    traces = [[np.sum(one * other.T) for one in changes] for other in changes]
    ours = Factorisation(design, design.entries(theta), np.ones(ROWS))
    assert ours.expected_hessian(theta) == approx(np.array(traces))


def test_a_crossed_fit_needs_few_evaluations(monkeypatch):
    points, evaluate = [], Laplace.__call__
    monkeypatch.setattr(Laplace, "__call__", lambda self, p: points.append(p) or evaluate(self, p))
    x, terms, y = problem([0, 0])
    response = Response(Binomial(), np.ones(ROWS), (y > 0) * 1.0)
    solution = fit_mixed(x, response, terms, irls(x, response)[0], FitOptions(covariance=False))
    assert solution.converged
    assert len(points) <= 25 + 1  # the last one reads the modes


def test_a_fit_tries_a_fresh_hessian_before_it_gives_up():
    """One quick step leads to a floor, from which every further step fails."""
    renewals = []

    def criterion(point):
        if point[0] > 0.9:
            return point[0] ** 2, 2 * point
        return (0.0 if abs(point[0] - 0.5) < 1e-12 else 1.0), np.array([0.1])

    def beta_hessian():
        renewals.append(None)
        return np.zeros((0, 0))

    found = minimise(criterion, np.ones(1), np.array([True]), beta_hessian, 1e-9)
    assert found.point == approx([0.5])
    assert not found.converged
    assert len(renewals) == 2


@pytest.mark.parametrize("gap", [1, 1e-2, 2e-3, 1e-3, 1e-5, 1e-8])
def test_orthonormal_columns_give_least_squares_however_close_two_predictors_are(gap):
    rng = np.random.default_rng(0)
    year, other, y = rng.normal(size=(3, 500))
    x = np.column_stack([np.ones(500), year, year + gap * other])
    q, back, null = orthonormal(x)
    assert not null.size
    assert np.allclose(q.T @ q, np.eye(3), rtol=0, atol=1e-7)
    assert np.allclose(back @ q.T @ y, np.linalg.lstsq(x, y)[0], rtol=1e-6)
