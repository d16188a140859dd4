# What other packages may use. Each name loads on first use.
from .groups import GroupComparison as GroupComparison
