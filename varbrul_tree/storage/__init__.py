"""Lab books, projects and settings: their formats, and the migrations between them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
