"""How the inner loops of synthesis are compiled, and the rules that follow from it.

A kernel calls only kernels of its own file, and reads only that file's constants: Numba's cache
would not notice a change in any other. None allocates memory, so they run without reference counts,
which would cost more than a small node does. The hottest loops cast an index to `unsigned`, to
spare the test for a negative one.
"""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]
