"""Fit one model to cells: set knockouts and separated tokens aside, then call an engine."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varbrul_tree.base import Bools, Floats, Ints, UserError, on_one_thread
from varbrul_tree.regression.cells import Cells, sources_of
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.equations import Equations
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.knockout_search import find_absences, find_knockouts
from varbrul_tree.regression.knockouts import Absence, ruled_out
from varbrul_tree.regression.limits import require_manageable, require_residual
from varbrul_tree.regression.linear_algebra import orthonormal
from varbrul_tree.regression.mixed.fit import fit_mixed
from varbrul_tree.regression.plain import fit_plain
from varbrul_tree.regression.random_effects import RandomBlock, RandomEffect
from varbrul_tree.regression.solution import FitOptions, Solution
from varbrul_tree.regression.terms import Term

IN_FULL = FitOptions()


@on_one_thread
def estimate(cells: Cells, terms: Sequence[Term], options: FitOptions = IN_FULL) -> Fit:
    cells = cells.by(sources_of(terms, cells.blocks)).occurring()
    family = cells.family
    whole = Equations(Design.of(terms, cells.values), family)
    blocks = [block.among(cells.values).under(family) for block in cells.blocks]
    require_manageable(whole, blocks, cells)
    knockouts, kept = find_knockouts(cells, terms)
    rest = cells.only(kept)
    equations = Equations(Design.of(terms, rest.values), family) if knockouts else whole
    absences = find_absences(rest, terms)
    is_known = options.near and not (options.near.separated or family.has_sigma)
    plain = _Plain(equations, rest, absences, fitted=not is_known)
    rank = _Plain(whole, cells, (), fitted=False).rank if knockouts else plain.rank
    if family.has_sigma:
        require_residual(rest, plain.solution, rank)

    solution = plain.solution
    deviance = solution.deviance
    reml_criterion = None
    random = []
    if blocks and plain.is_informative:
        fitted = [block.among(rest.values) for block in blocks] if knockouts else blocks
        by_reml = options.reml and cells.family.has_sigma
        wanted = options.covariance and not by_reml
        solution = plain.mixed(fitted, replace(options, reml=False, covariance=wanted))
        deviance = solution.deviance
        if by_reml:
            solution = plain.mixed(fitted, FitOptions(reml=True, start=solution.theta))
            scaling = np.linalg.slogdet(plain.back[plain.back.any(1)])[1]
            reml_criterion = solution.deviance - 2 * scaling
        for block, found in zip(fitted, solution.variances, strict=True):
            random.append(
                RandomEffect(
                    block, found.covariance, found.modes, found.singular, found.conditional
                )
            )

    return Fit(
        design=equations.design,
        family=cells.family,
        tokens=int(cells.response.count.sum()),
        rank=rank,
        parameters=rank + sum(block.parameters for block in blocks) + cells.family.has_sigma,
        deviance=deviance,
        beta=plain.back @ solution.beta,
        covariance=plain.in_own_columns(solution.covariance),
        knockouts=knockouts,
        aliased=plain.aliased,
        undetermined=plain.undetermined,
        runaway=np.reshape(plain.runaway, (len(plain.runaway), equations.width)),
        separated=int(rest.response.count @ plain.separated),
        absences=absences,
        sigma=solution.sigma,
        random=tuple(random),
        theta=solution.theta,
        converged=solution.converged,
        reml_criterion=reml_criterion,
        sensitivity=plain.in_own_columns(solution.sensitivity),
    )


class _Plain:
    """The fit without random effects, to the cells that no direction separates from the rest."""

    def __init__(
        self, equations: Equations, cells: Cells, absences: Sequence[Absence], fitted: bool
    ) -> None:
        self.cells = cells
        self.rows = cells.family.rows(cells.response)
        self.response = self.rows.response
        self.x_row: Ints | None = None
        alike = cells
        if cells.family.has_sigma:  # it sets nothing aside, so needs each different row only once
            alike, self.x_row = cells.by_predictors
            self.response = alike.response
        self.x = equations.of_rows(alike.values, len(alike), self.rows)
        self._orthonormalise()
        self.aliased = self.undetermined
        self.rank = self.q.shape[1]
        if absences:
            variants = cells.family.variants
            self._set_aside(ruled_out(absences, variants, cells.values, len(cells)).ravel())
        self.separated = np.zeros(len(cells), bool)
        self.runaway: list[Floats] = []
        self.solution = Solution(np.zeros(0), 0.0, np.zeros((0, 0)))
        while fitted and self.is_informative:
            found, separated = fit_plain(self.q, self.response)
            if not separated.any():
                self.solution = found
                break
            beta = self.back @ found.beta
            self.separated[np.arange(len(cells))[self.rows.cell][separated]] = True
            self._set_aside(separated)
            # What the remaining cells cannot see of beta is what grew without bound.
            unseen = beta - self.back @ (self.q.T @ (self.x @ beta))
            weights = np.linalg.lstsq(self.undetermined, unseen, rcond=None)[0]
            self.runaway.append(self.undetermined @ weights)

    @property
    def is_informative(self) -> bool:
        return bool(self.q.size)

    def _set_aside(self, rows: Bools) -> None:
        self.response = self.response.without(rows)
        self._orthonormalise()

    def _orthonormalise(self) -> None:
        self.x = self.cells.family.informative(self.x, self.response.count)
        self.q, self.back, self.undetermined = orthonormal(self.x)

    def mixed(self, blocks: Sequence[RandomBlock], options: FitOptions) -> Solution:
        terms = [
            block.term(self.cells.values, self.cells.family, self.rows.cell, self.rows.mix)
            for block in blocks
        ]
        if near := options.near:
            options = replace(options, near=replace(near, beta=(self.x @ near.beta) @ self.q))
        response = self.response if self.x_row is None else self.rows.response
        try:
            return fit_mixed(self.q, response, terms, self.solution, options, self.x_row)
        except np.linalg.LinAlgError as error:
            raise UserError(
                "The random effects cannot be estimated from these tokens; remove a random slope "
                "or a grouping factor."
            ) from error

    def in_own_columns(self, matrix: Floats | None) -> Floats | None:
        return None if matrix is None else self.back @ matrix @ self.back.T
