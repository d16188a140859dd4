"""Files that hold no table of tokens, and what to export in their place."""

import re

from varbrul_tree.base import UserError

_KINDS = {
    rb'File type = "ooTextFile|ooBinaryFile': "a Praat file, such as a TextGrid. In Praat, choose "
    "Tabulate and Down to Table, and save that as a tab-separated file",
    rb"(?s)<\?xml.*<ANNOTATION_DOCUMENT": "an ELAN file. In ELAN, choose Export As and "
    "Tab-delimited Text, with a separate column for each tier",
    rb"\$FL[23]@": "an SPSS file. In SPSS, export it as Excel, with value labels",
    rb"(?i)\s*<(\?xml|!doctype|html)": "XML or a web page. Open it in "
    "a spreadsheet, and save it as xlsx or CSV",
    rb"%PDF-": "a PDF. Copy its table into a spreadsheet, and save that",
    rb"\{\\rtf": "rich text. Save it as plain text",
}


def refuse_foreign(start: bytes) -> None:
    for pattern, advice in _KINDS.items():
        if re.match(pattern, start):
            raise UserError(f"This is {advice}.")
