# What other packages may use. Each name loads on first use.
from .desk import Desk as Desk
from .main import run_menus as run_menus
from .navigator import unforeseen as unforeseen
from .unattended import demo as demo
from .unattended import show_comparison as show_comparison
from .unattended import show_crosstab as show_crosstab
from .unattended import show_replay as show_replay
