"""The names by which a source is known in reports and in default output files."""

import re
from pathlib import Path

from boostsvm.data.sources.samples import SAMPLE_PREFIX

# A source such as uci:53 is no path. The prefix is here so that telling it imports nothing heavy.
UCI_PREFIX = "uci:"
# A format's ending, and then that of a compression. Either may be absent.
_ENDINGS = re.compile(
    r"(\.(libsvm|svm|csv|tsv|txt|data|dat|arff|xls[xmb]?|ods|parquet|mat))?(\.(gz|bz2|xz|zip))?$",
    re.IGNORECASE,
)


def file_name(source: str) -> str:
    """What default output files are named after."""
    if source == "-" or source.startswith(("/dev/", "/proc/")):
        return "stdin"
    if source.startswith(UCI_PREFIX):
        return source.replace(":", "-")
    return Path(source.removeprefix(SAMPLE_PREFIX)).name


def short_name(source: str) -> str:
    """The data set's name in reports: iris for data/iris.csv.gz."""
    name = file_name(source)
    return _ENDINGS.sub("", name, count=1) or name
