"""The state of a piece of work, as a list of steps: the lab book, undo and projects."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
