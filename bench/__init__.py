"""Which method tells cause from effect in time series, and when.

``__init__.pyi`` lists all that a user or a plugin needs. Each name is imported on first use.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
