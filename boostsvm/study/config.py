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

_TABLES = {"protocol": Protocol.options, "settings": Settings.options}
_SET_KEYS = ("path", "name", "test", "positive", *ReadOptions.options, *Settings.options)


def _table(table: Any, title: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise BoostSVMError(f"{title} must be a table of keys and values, not {quoted(table)}")
    return table


def _section(table: Any, known: Collection[str], title: str) -> dict[str, Any]:
    spelled = {key.lower().replace("-", "_"): value for key, value in _table(table, title).items()}
    for key in set(spelled) - set(known):
        for home in (name for name, keys in _TABLES.items() if key in keys):
            raise BoostSVMError(f"{quoted(key)} does not belong in {title}; put it under [{home}]")
    check_names(spelled, known, f"key in {title}:")
    return spelled


def _source(table: Any, folder: Path) -> Source:
    keys = _section(table, _SET_KEYS, "[[datasets]]")
    if "path" not in keys:
        raise BoostSVMError("each [[datasets]] needs a path")

    def located(path: Any) -> str:
        is_named = str(path).startswith((samples.SAMPLE_PREFIX, UCI_PREFIX))
        return str(path) if is_named else str(folder / Path(str(path)).expanduser())

    path = located(keys["path"])
    keys |= {key: located(keys[key]) for key in ("labels", "test_labels") if key in keys}
    return Source(
        str(keys.get("name", short_name(path))),
        path,
        located(keys["test"]) if "test" in keys else None,
        ReadOptions.among(keys),
        Settings.among(keys),
        Protocol.among(keys).positive,
    )


def _variant(name: str, table: Any) -> Variant:
    keys = _section(table, ("method", *Settings.options), f"[method.{name}]")
    method = str(keys["method"]) if "method" in keys else None
    return make_variant(name, method, Settings.among(keys))


def read_config(path: PathLike, memory: int) -> Plan:
    """The file's contents, checked. Paths in it are relative to its folder."""
    text = read_text(os.fspath(path), memory).text
    try:
        top = _section(tomllib.loads(text), [*_TABLES, "method", "datasets"], "the file")
        protocol, shared = (_section(top.get(n, {}), _TABLES[n], f"[{n}]") for n in _TABLES)
        variants = [_variant(*item) for item in _table(top.get("method", {}), "[method]").items()]
        datasets = top.get("datasets", [])
        if not isinstance(datasets, list):
            raise BoostSVMError("write each data set under its own [[datasets]] line")
        plan = Plan(
            tuple(_source(table, Path(path).parent) for table in datasets),
            Protocol(**protocol),
            Settings(**shared),
            {variant.name: variant for variant in variants},
        )
        plan.variants_for(regression=False)
        return plan
    except (tomllib.TOMLDecodeError, BoostSVMError) as error:
        raise DataError(str(path), str(error)) from None
