"""Show source code, tables, interactive figures and progress in a notebook.

Names are imported on first use, so that a progress bar does not load Matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
