"""Sizes past which input is refused. docs/data-formats.md states them for users."""

FILE_BYTES = 1 << 30
LINE_BYTES = 16 << 20
ROWS = 2_000_000
FEATURES = 2_000_000
TABLE_COLUMNS = 200_000
CLASSES = 500
INDEX_DIGITS = 18
NUMBER_CHARACTERS = 400
# Squares of such values can still be summed without overflow.
MAGNITUDE = 1e100
# A polynomial's degree is a C int in LIBSVM.
DEGREE = 2**31 - 1
ROUNDS = 10_000
REPEATS = 1_000
SWEEP_POINTS = 200
AXIS_VALUES = 1_000
GRID_CELLS = 100_000
JOBS = 1_024
MODEL_HEADER_BYTES = 128 << 20
