# What other packages may use. Each name loads on first use.
from .commands import Gives as Gives
from .commands import command_of as command_of
from .contents import by_default as by_default
from .contents import candidates as candidates
from .contents import chosen as chosen
from .quoting import quotes_tokens as quotes_tokens
from .reopening import Reopening as Reopening
from .replaying import replay as replay
from .script import python_script as python_script
from .session import Applied as Applied
from .session import Session as Session
from .state import Dataset as Dataset
from .state import State as State
from .write_up import REPORT_FORMATS as REPORT_FORMATS
from .write_up import WITH_TOKENS as WITH_TOKENS
from .write_up import check_report_path as check_report_path
from .write_up import write_report as write_report
