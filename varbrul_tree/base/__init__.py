"""What every package stands on: errors, progress, tables and charts as data, parameters."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
