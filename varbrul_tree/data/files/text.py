"""A text file goes to the reader that suits it."""

import re
from dataclasses import replace

from varbrul_tree.base import require
from varbrul_tree.data.files.cells import Rules, Sheet
from varbrul_tree.data.files.corpus_search import is_corpus_search, read_corpus_search
from varbrul_tree.data.files.decoding import decode
from varbrul_tree.data.files.delimited import SAMPLE_CHARACTERS, read_delimited
from varbrul_tree.data.files.foreign import refuse_foreign
from varbrul_tree.data.files.goldvarb import is_goldvarb, read_goldvarb

OUR_START = b'\xef\xbb\xbf"'
"""A byte-order mark and a quoted header mark a file that we saved."""


def read_text(raw: bytes, rules: Rules, suffix: str) -> Sheet:
    decoded = decode(raw, rules.encoding)
    text = decoded.text.rstrip("\x1a")  # DOS ends a file so
    require("\0" not in text, "The file is not text, a workbook or R data; or name its encoding.")
    refuse_foreign(text[:1000].encode())
    lines = [line for line in re.split("[\r\n]+", text[:SAMPLE_CHARACTERS]) if line.strip()]
    if not rules.separator and is_goldvarb(lines, suffix):
        sheet = read_goldvarb(text)
    elif not rules.separator and is_corpus_search(lines, suffix):
        sheet = read_corpus_search(text, rules)
    else:
        sheet = read_delimited(text, rules, raw.startswith(OUR_START))
    return replace(
        sheet,
        how=f"{sheet.how}, {decoded.encoding}",
        notes=decoded.notes + sheet.notes,
        readings=decoded.readings,
    )
