# What other packages may use. Each name loads on first use.
from .coding import Pseudonymised as Pseudonymised
from .coding import free_prefix as free_prefix
from .coding import new_key as new_key
from .labels import Labels as Labels
from .labels import levels_by_column as levels_by_column
from .prose import sentence as sentence
from .pseudonyms import Pseudonyms as Pseudonyms
from .reworded import with_labels as with_labels
from .reworded import with_texts as with_texts
