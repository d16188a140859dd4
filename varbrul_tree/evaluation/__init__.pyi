# What other packages may use. Each name loads on first use.
from .group_comparison import GroupComparison as GroupComparison
