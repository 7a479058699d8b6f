"""Replicate two studies of synthetic census data, and judge any release the same way.

`__init__.pyi` lists the names. Each loads on first use, so that `replication --help` stays quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
