"""Vowels: trimming and normalising formants, the overlap of two vowels, and the vowel chart."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
