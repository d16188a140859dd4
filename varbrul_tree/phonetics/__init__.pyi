# What other packages may use. Each name loads on first use.
from .likely import likely_formants as likely_formants
from .likely import likely_talker as likely_talker
from .likely import likely_vowel as likely_vowel
