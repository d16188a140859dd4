"""What the chi-squared test and the t-test both say."""

from varbrul_tree.base import left_out

ALPHA = 0.05
INDEPENDENCE = "This test takes tokens as independent, which those of one speaker are not."
BLANKS = "Tokens with no speaker count as one of them."
TOO_FEW = "They are too few or too alike to show how speakers vary by chance, so there is no test."
NO_TEST = "The speakers are too few or too alike for a test, so nothing can be concluded."


def beneath(speaker: str | None) -> str:
    if speaker:
        return f"The test on tokens ignores {speaker}, as R does, so do not report it."
    return INDEPENDENCE


def warnings(lost: int, speaker: str | None, has_blanks: bool) -> list[str]:
    said = left_out(lost, "value")
    if not speaker:
        said.append(INDEPENDENCE)
    if has_blanks:
        said.append(f"Tokens with no {speaker} count as one speaker.")
    return said
