"""Fit one model to cells: set knockouts and separated tokens aside, then call an engine."""

from collections.abc import Sequence

import numpy as np

from varbrul_tree.arrays import Floats
from varbrul_tree.data.variables import Term, term_name
from varbrul_tree.errors import UserError, require
from varbrul_tree.parallel import on_one_thread
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.design import Design
from varbrul_tree.regression.fit import Fit, RandomEffect, random_term
from varbrul_tree.regression.knockouts import find_knockouts
from varbrul_tree.regression.mixed.fit import fit_mixed
from varbrul_tree.regression.plain import least_squares, newton
from varbrul_tree.regression.solution import Solution, orthonormal

MOST_COEFFICIENTS = 500
MOST_DESIGN_ENTRIES = 80_000_000
MOST_CROSSED_EFFECTS = 5_000
"""Random effects outside the largest grouping factor, which share one dense matrix."""
MOST_EFFECTS_PER_GROUP = 8


@on_one_thread
def estimate(
    cells: Cells,
    terms: Sequence[Term],
    *,
    reml: bool = False,
    errors: bool = True,
    start: Floats | None = None,
) -> Fit:
    """`errors` asks for standard errors, and `start` is the theta of a similar model."""
    variables = cells.variables
    slopes = {group: tuple(variables.slopes.get(group, ())) for group in variables.random}
    cells = cells.by(name for names in (*terms, *slopes.values(), slopes) for name in names)
    whole, tokens = Design.of(terms, cells), int(cells.response.count.sum())
    effects = {g: 1 + sum(whole.width((name,)) for name in names) for g, names in slopes.items()}
    _require_manageable(whole, cells, effects)

    knockouts, kept = find_knockouts(cells, terms)
    rest = cells.only(kept)
    design = Design.of(terms, rest) if knockouts else whole
    x = design.matrix(rest.values, len(rest))
    q, back, aliased = orthonormal(x)
    rank = (orthonormal(whole.matrix(cells.values, len(cells)))[0] if knockouts else q).shape[1]

    undetermined, runaway, unseparated = aliased, [], rest.response.count.sum()
    solution = Solution(np.zeros(0), 0.0, np.zeros((0, 0)))
    if not rest.response.binary:
        solution = least_squares(q, rest.response)
        _require_residual(rest, solution, rank)
    while rest.response.binary and len(rest):
        found, separated = newton(q, rest.response)
        if not separated.any():
            solution = found
            break
        beta, rest, x = back @ found.beta, rest.only(~separated), x[~separated]
        q, back, undetermined = orthonormal(x)
        unseen_part = beta - back @ (q.T @ (x @ beta))
        runaway.append(undetermined @ np.linalg.lstsq(undetermined, unseen_part, rcond=None)[0])

    deviance, reml_criterion, random = solution.deviance, None, []
    if slopes and len(rest):
        groups = [random_term(design, group, names, rest.values) for group, names in slopes.items()]
        plain, reml = solution, reml and not rest.response.binary
        try:
            solution = fit_mixed(
                q, rest.response, groups, plain, errors=errors and not reml, start=start
            )
            deviance = solution.deviance
            if reml:
                solution = fit_mixed(
                    q, rest.response, groups, plain, reml=True, start=solution.theta
                )
                reml_criterion = solution.deviance - 2 * np.linalg.slogdet(back[back.any(1)])[1]
        except np.linalg.LinAlgError as error:
            raise UserError(
                "The random effects cannot be estimated from these tokens; remove a random slope "
                "or a grouping factor."
            ) from error
        for (group, names), v in zip(slopes.items(), solution.variances, strict=True):
            random.append(RandomEffect(group, names, v.covariance, v.modes, v.singular))

    def in_own_columns(matrix: Floats | None) -> Floats | None:
        return None if matrix is None else back @ matrix @ back.T

    variances = sum(k * (k + 1) // 2 for k in effects.values()) + (not rest.response.binary)
    return Fit(
        design=design,
        binary=rest.response.binary,
        tokens=tokens,
        rank=rank,
        parameters=rank + variances,
        deviance=deviance,
        beta=back @ solution.beta,
        covariance=in_own_columns(solution.covariance),
        knockouts=knockouts,
        aliased=aliased,
        undetermined=undetermined,
        runaway=np.reshape(runaway, (len(runaway), len(back))),
        separated=int(unseparated - rest.response.count.sum()),
        sigma=solution.sigma,
        random=tuple(random),
        theta=solution.theta,
        converged=solution.converged,
        reml_criterion=reml_criterion,
        sensitivity=in_own_columns(solution.sensitivity),
    )


def _require_manageable(design: Design, cells: Cells, effects: dict[str, int]) -> None:
    widths = {term: design.width(term) for term in design.terms}
    total = 1 + sum(widths.values())
    if total > MOST_COEFFICIENTS or total * len(cells) > MOST_DESIGN_ENTRIES:
        widest = max(widths, key=widths.__getitem__)
        most = min(MOST_COEFFICIENTS, MOST_DESIGN_ENTRIES // len(cells))
        raise UserError(
            f"This model is too large: it has {total:,} coefficients, and the most for these "
            f"tokens is {most}. {term_name(widest)} alone has {widths[widest]:,}; make it a "
            "grouping factor, merge its levels or leave it out."
        )
    sizes = {group: count * len(design.levels[group]) for group, count in effects.items()}
    for group, count in effects.items():
        require(
            count <= MOST_EFFECTS_PER_GROUP,
            f"This model is too large: {group} has {count} random effects per level, and the most "
            f"is {MOST_EFFECTS_PER_GROUP}. Remove a slope, or merge its predictor's levels.",
        )
        require(
            cells.response.binary or sizes[group] < cells.response.count.sum(),
            f"{group} has as many random effects as there are tokens, so they cannot be told "
            "from the residuals; leave it out.",
        )
    crossed = sum(sorted(sizes.values())[:-1])
    require(
        crossed <= MOST_CROSSED_EFFECTS,
        f"This model is too large: beside its largest grouping factor it has {crossed:,} random "
        f"effects, and the most is {MOST_CROSSED_EFFECTS:,}. Remove a grouping factor or a slope.",
    )


def _require_residual(cells: Cells, plain: Solution, rank: int) -> None:
    """A linear model that leaves nothing unexplained has no likelihood."""
    name, tokens = cells.variables.response, cells.response.count.sum()
    total = cells.by([]).response.within
    require(
        tokens > rank and (plain.sigma or 0) ** 2 * tokens > 1e-18 * total,
        f"The predictors give {name} exactly, so there is nothing to test; use fewer predictors "
        "or more tokens.",
    )
    for group in cells.variables.random:
        require(
            cells.by([group]).response.within > 1e-18 * total,
            f"{name} never varies within a level of {group}, so {group} cannot be a grouping "
            "factor.",
        )
