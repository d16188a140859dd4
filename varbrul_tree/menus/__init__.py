"""Numbered menus: they ask questions, and turn the answers into steps."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
