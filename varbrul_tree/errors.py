"""The one error that a user's mistake raises, and the checks that many analyses share."""

MOST_REPLICATES = 100_000


class UserError(Exception):
    """Something the user can put right. The message says what is wrong and what to do."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise UserError(message)


def require_seed(seed: int) -> None:
    require(seed >= 0, "The seed cannot be negative.")


def require_threshold(threshold: float | None) -> None:
    """None is automatic."""
    require(threshold is None or 0 < threshold <= 1, "The threshold must be above 0 and at most 1.")


def require_replicates(replicates: int) -> None:
    most = MOST_REPLICATES
    require(0 <= replicates <= most, f"The replicates must number from 0 to {most:,}.")
