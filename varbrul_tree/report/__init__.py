"""For a paper: the journal table, the methods, and scripts for R."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
