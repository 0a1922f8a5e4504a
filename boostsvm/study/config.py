"""A study's plan, from TOML."""

import os
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from boostsvm.data.sources import samples
from boostsvm.data.sources.names import UCI_PREFIX, short_name
from boostsvm.data.sources.unpacking import read_text
from boostsvm.errors import BoostSVMError, DataError, quoted
from boostsvm.options.declaration import check_names
from boostsvm.options.settings import Protocol, ReadOptions, Settings
from boostsvm.study.plan import Plan, Source
from boostsvm.study.variants import Variant, make_variant
from boostsvm.support.files import PathLike

# The keys that each of these two tables may hold.
_TABLE_KEYS = {"protocol": Protocol.options, "settings": Settings.options}
_DATASET_KEYS = ("path", "name", "test", "positive", *ReadOptions.options, *Settings.options)
# These keys of a data set name files.
_PATH_KEYS = ("path", "test", "labels", "test_labels")


def _table(table: Any, title: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise BoostSVMError(f"{title} must be a table of keys and values, not {quoted(table)}")
    return table


def _section(table: Any, known: Collection[str], title: str) -> dict[str, Any]:
    """The table with its keys spelled as options are. Each must be a `known` one."""
    spelled = {key.lower().replace("-", "_"): value for key, value in _table(table, title).items()}
    for key in spelled:
        homes = [name for name, keys in _TABLE_KEYS.items() if key in keys]
        if key not in known and homes:
            remedy = f"put it under [{homes[0]}]"
            raise BoostSVMError(f"{quoted(key)} does not belong in {title}; {remedy}")
    check_names(spelled, known, f"key in {title}:")
    return spelled


def _located(path: str, folder: Path) -> str:
    """A path in the config, which is relative to its folder."""
    if path.startswith((samples.SAMPLE_PREFIX, UCI_PREFIX)):
        return path
    return str(folder / Path(path).expanduser())


def _source(table: Any, folder: Path) -> Source:
    keys = _section(table, _DATASET_KEYS, "[[datasets]]")
    if "path" not in keys:
        raise BoostSVMError("each [[datasets]] needs a path")
    keys |= {key: _located(str(keys[key]), folder) for key in _PATH_KEYS if key in keys}
    return Source(
        name=str(keys.get("name", short_name(keys["path"]))),
        data=keys["path"],
        test=keys.get("test"),
        read=ReadOptions.among(keys),
        settings=Settings.among(keys),
        positive=Protocol.among(keys).positive,
    )


def _variant(name: str, table: Any) -> Variant:
    keys = _section(table, ("method", *Settings.options), f"[method.{name}]")
    method = str(keys["method"]) if "method" in keys else None
    return make_variant(name, method, Settings.among(keys))


def _plan(document: dict[str, Any], folder: Path) -> Plan:
    top = _section(document, [*_TABLE_KEYS, "method", "datasets"], "the file")
    protocol = _section(top.get("protocol", {}), Protocol.options, "[protocol]")
    settings = _section(top.get("settings", {}), Settings.options, "[settings]")
    methods = _table(top.get("method", {}), "[method]")
    variants = [_variant(name, table) for name, table in methods.items()]
    datasets = top.get("datasets", [])
    if not isinstance(datasets, list):
        raise BoostSVMError("write each data set under its own [[datasets]] line")
    plan = Plan(
        tuple(_source(table, folder) for table in datasets),
        Protocol(**protocol),
        Settings(**settings),
        {variant.name: variant for variant in variants},
    )
    # This refuses an unknown method now, while the message can still name the file.
    plan.all_variants()
    return plan


def read_config(path: PathLike, memory: int) -> Plan:
    """The file's contents, checked. Paths in it are relative to its folder."""
    text = read_text(os.fspath(path), memory).text
    try:
        return _plan(tomllib.loads(text), Path(path).parent)
    except (tomllib.TOMLDecodeError, BoostSVMError) as error:
        raise DataError(str(path), str(error)) from None
