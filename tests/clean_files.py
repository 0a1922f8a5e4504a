"""Small, clean files of each format, which tests respell and damage."""

CLEAN = "+1 1:0.5 3:-2\n-1 2:1e-3\n+1\n-1 1:7 2:8 3:9\n"

NAMES = ["length", "colour", "weight", "kind"]


ROWS = [
    [
        f"{1.25 + 0.5 * n}",
        ("red", "blue", "green")[n % 3],
        f"{(n * 7) % 11 - 3.5}",
        ("Yes", "No")[n % 2],
    ]
    for n in range(24)
]


ROWS[5][0] = ROWS[6][1] = "?"


ARFF_HEAD = """% A comment
@RELATION things
@attribute length numeric
@attribute 'colour' { red, blue,'green'}
@ATTRIBUTE "weight" REAL % kilograms
@attribute kind {Yes,No}

@data
"""


def joined(rows, separator=",", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + "\n" for row in rows)


CSV = joined([NAMES, *ROWS])
BODY = joined(ROWS)


SPARSE = "".join(
    "{"
    + ", ".join(f"{j} {cell}" for j, cell in enumerate(row) if cell not in ("red", "Yes"))
    + "}\n"
    for row in ROWS
)
