# What other packages may use. Each name loads on first use.
from .autosave import Autosave as Autosave
from .autosave import state_folder as state_folder
from .book import BOOK_SUFFIX as BOOK_SUFFIX
from .book import Book as Book
from .book import on_other_data as on_other_data
from .book import relative_path as relative_path
from .book import step_text as step_text
from .project import PROJECT_SUFFIX as PROJECT_SUFFIX
from .project import Project as Project
from .project import write_project as write_project
from .settings import Settings as Settings
from .settings import store_settings as store_settings
from .settings import stored_settings as stored_settings
from .step import Reference as Reference
from .step import Step as Step
