"""R's answers on the bundled vowels; from_r/vowels.R makes them."""

import json

from tests.support import ROOT

R = json.loads((ROOT / "tests" / "from_r" / "vowels.json").read_bytes())
FORMANTS = ["F1", "F2"]
PAIR = ["LOT", "THOUGHT"]
