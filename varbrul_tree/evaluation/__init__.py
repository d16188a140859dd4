"""Models judged on tokens that they have not seen, and compared across groups of speakers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
