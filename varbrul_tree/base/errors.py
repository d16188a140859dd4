"""The one error that a user's mistake raises."""


class UserError(Exception):
    """Something the user can put right. The message says what is wrong and what to do."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise UserError(message)
