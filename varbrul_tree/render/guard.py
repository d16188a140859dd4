"""Keep a code in a CSV file from becoming a formula, a number or a date in a spreadsheet."""

import re

from varbrul_tree.base import label, loose_number

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_RISKY = re.compile(
    r"[=+\-@].*|NA|[0-9]+[-/:][0-9].*|[0-9]{16,}"
    r"|\([0-9.,]+\)|[0-9.,]+ ?[%$€£]|[$€£][0-9.,]+"
    rf"|(?i:true|false|[0-9]+ ?[ap]m|{_MONTH}[-/ ]?[0-9]+|[0-9]+[-/ ]?{_MONTH}([-/ ][0-9]+)?)",
    re.DOTALL,
)


def _at_risk(code: str) -> bool:
    bare = code.lstrip("'")
    number = loose_number(bare)
    return bool(_RISKY.fullmatch(bare)) or (number is not None and label(number) != bare)


def guard(code: str) -> str:
    return f"'{code}" if _at_risk(code) else code


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _at_risk(text) else text
