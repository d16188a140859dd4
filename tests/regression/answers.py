"""R's answers for the newer models, and the tables that from_r/make_model_answers.R fits."""

import json
from functools import cache

import numpy as np
import pandas as pd

from tests.support import ROOT, example

R = json.loads((ROOT / "tests" / "from_r" / "model_answers.json").read_bytes())
BOTH = ["speaker", "word"]


@cache
def interviews():
    data = example("interviews")
    return data.assign(
        rank=pd.Categorical(data["variant"], ["zero", "glottal", "stop"], ordered=True),
        rating=pd.Categorical(
            np.digitize(data["duration"], [140, 165, 190, 220]).astype(str), ordered=True
        ),
    )
