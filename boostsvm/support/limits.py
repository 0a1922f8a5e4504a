"""Sizes past which input is refused. docs/data-formats.md states them for users."""

# A data file, once it is unpacked.
FILE_BYTES = 1 << 30
# One line of a text file.
LINE_BYTES = 16 << 20
# The rows of a data set.
ROWS = 2_000_000
# The distinct features of a file in LIBSVM's format.
FEATURES = 2_000_000
# The columns of a table.
TABLE_COLUMNS = 200_000
# The classes of a target. An SVM has a decision function for every pair of them.
CLASSES = 500
# A feature's index has at most this many digits, so that it fits 64 bits.
INDEX_DIGITS = 18
# The text of one number in LIBSVM's format.
NUMBER_CHARACTERS = 400
# A value's absolute size. The squares of such values can still be summed without overflow.
MAGNITUDE = 1e100
# A polynomial's degree is a C int in LIBSVM.
DEGREE = 2**31 - 1
# An ensemble's rounds.
ROUNDS = 10_000
# How often a study repeats its folds.
REPEATS = 1_000
# The combinations of values in a sweep.
SWEEP_POINTS = 200
# The values on one axis of a grid.
AXIS_VALUES = 1_000
# The cells of a whole grid.
GRID_CELLS = 100_000
# The threads that may be asked for.
JOBS = 1_024
# The JSON part of a model file.
MODEL_HEADER_BYTES = 128 << 20
