"""The commands: the only code that prints or exits."""

import gc

# Python collects cycles after this many allocations. Its default of 700 slows imports and readers.
_ALLOCATIONS_PER_COLLECTION = 200_000

# It is set here so that it holds for click's import too. The library never imports this package.
gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
