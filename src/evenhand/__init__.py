"""Conjoint audits of how language models rate people, from prompt to checked paper.

The public names stand in `__init__.pyi`. Each is imported on first use, so that commands which need no statistics
start at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
