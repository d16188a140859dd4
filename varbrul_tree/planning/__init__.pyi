# What other packages may use. Each name loads on first use.
from .from_pilot import TOO_LARGE as TOO_LARGE
from .pilot import Pilot as Pilot
from .pilot import pilot_tokens as pilot_tokens
from .scenario import number_text as number_text
