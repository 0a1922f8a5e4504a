"""What a study compares, on what, and how."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from boostsvm.data.dataset import Dataset
from boostsvm.data.loading import Data
from boostsvm.data.sources import samples
from boostsvm.data.sources.names import short_name
from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.lookup import check_method_name
from boostsvm.options.settings import (
    BASELINES,
    COMPARED_METHODS,
    METHODS,
    Protocol,
    ReadOptions,
    Settings,
)
from boostsvm.study.variants import Variant, built_in_name, given_variants
from boostsvm.support.outside_code import is_reference

# A point of a sweep: a value for each varied setting.
Point = Mapping[str, Any]
# A study splits its rows in only one of these ways.
_WAYS_TO_SPLIT = {"folds", "holdout"}


@dataclass(frozen=True)
class Source:
    """A data set, with the options that hold for it alone."""

    name: str
    data: Data
    test: Data | None = None
    read: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    positive: str | None = None


@dataclass(frozen=True)
class Plan:
    sources: tuple[Source, ...] = ()
    protocol: Protocol = field(default_factory=Protocol)
    settings: Settings = field(default_factory=Settings)
    variants: Mapping[str, Variant] = field(default_factory=dict)
    # The settings of the command line or call, which override the config's.
    overrides: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.protocol.given.keys() >= _WAYS_TO_SPLIT:
            raise BoostSVMError(f"give {option('folds')} or {option('holdout')}, not both")

    def spelled(self, name: str) -> str:
        """A variant's name as it is, or one of our names in its usual spelling."""
        if name in self.variants:
            return name
        return built_in_name(name) or name

    def all_variants(self) -> list[Variant]:
        """Those asked for; or else the default methods and the named variants."""
        named = [name for name, variant in self.variants.items() if variant.is_named]
        asked = self.protocol.methods or [*COMPARED_METHODS, *named]
        names = dict.fromkeys(map(self.spelled, asked))
        for name in names:
            if not is_reference(name):
                check_method_name(name, [*METHODS, *BASELINES, *named])
        return [self.variants.get(name) or Variant(name, name) for name in names]

    def variants_for(self, regression: bool) -> list[Variant]:
        """A regression leaves out the methods that need classes, unless they were asked for."""
        variants = self.all_variants()
        if self.protocol.methods or not regression:
            return variants
        return [one for one in variants if one.method is None or one.method.regresses]

    @property
    def shared_drop(self) -> tuple[str, ...]:
        """The columns that are dropped from every data set, if all sets drop the same ones."""
        first, *others = (source.read.drop for source in self.sources)
        return first if all(drop == first for drop in others) else ()

    @property
    def points(self) -> list[Point]:
        varied = self.protocol.vary or {}
        return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]

    def settings_for(
        self, name: str | None = None, source: Source | None = None, point: Point | None = None
    ) -> Settings:
        """The settings of a variant, on a data set, at a point of the sweep. Later layers win."""
        from_config = [self.settings.given, source.settings.given if source else {}]
        from_caller = [self.overrides.given, point or {}]
        variant = self.variants.get(name or "")
        own = variant.settings.given if variant else {}
        if variant and variant.is_named:
            # A named variant is defined by its settings, so nothing overrides them.
            layers = [*from_config, *from_caller, own]
        else:
            layers = [*from_config, own, *from_caller]
        return Settings.among({key: value for layer in layers for key, value in layer.items()})


def _with_distinct_names(sources: Sequence[Source]) -> tuple[Source, ...]:
    """Files of one name, as in */train.libsvm, go by their paths."""
    counts = Counter(source.name for source in sources)
    seen: Counter[str] = Counter()
    named = []
    for source in sources:
        is_path = not isinstance(source.data, Dataset)
        name = str(source.data) if counts[source.name] > 1 and is_path else source.name
        seen[name] += 1
        named.append(replace(source, name=name if seen[name] == 1 else f"{name} ({seen[name]})"))
    return tuple(named)


def _sources(data: Sequence[Data], test: Data | None, config: Plan) -> list[Source]:
    if not data and config.sources:
        sources = list(config.sources)
    else:
        sources = [
            Source(one.name if isinstance(one, Dataset) else short_name(os.fspath(one)), one)
            for one in data or samples.all_samples()
        ]
    if test is None:
        return sources
    if len(sources) != 1:
        remedy = f"for several, use {option('config')}"
        raise BoostSVMError(f"{option('test')} goes with one data file; {remedy}")
    return [replace(sources[0], test=test)]


def _overridden(stated: Protocol, asked: Protocol, settings: Settings) -> Protocol:
    """The config's protocol, as the caller changes it.

    One value replaces a sweep over it, and one way to split the rows replaces the other.
    """
    fixed = {*settings.given, *asked.given}
    if clashes := sorted(fixed & (asked.vary or {}).keys()):
        raise BoostSVMError(
            f"{option(clashes[0])} is also in {option('vary')}; give only one of them"
        )
    changes: dict[str, Any] = {}
    if _WAYS_TO_SPLIT & fixed:
        # None takes back what the config said.
        changes = dict.fromkeys(_WAYS_TO_SPLIT, None)
    changes |= asked.given
    still_varied = {name: one for name, one in (stated.vary or {}).items() if name not in fixed}
    changes["vary"] = {**still_varied, **(asked.vary or {})}
    return stated.updated(**changes)


def _with_variants_for_code(asked: Protocol, config: Plan) -> Protocol:
    """The caller's MODULE:NAME stands for the config's variants of that code, if it has any.

    If the caller names some of those variants too, only they run.
    """
    if not asked.methods:
        return asked
    names: list[str] = []
    for name in asked.methods:
        variants = [one.name for one in config.variants.values() if one.import_path == name]
        chosen = [variant for variant in variants if variant in asked.methods]
        names += chosen or variants or [name]
    return asked.updated(methods=list(dict.fromkeys(names)))


def _with_code_loaded(plan: Plan, named_by_caller: set[str | None]) -> Plan:
    """Import each MODULE:NAME that is to run. A config may come from anyone, so it alone cannot."""
    variants = dict(plan.variants)
    for variant in plan.all_variants():
        if variant.import_path and variant.import_path not in named_by_caller:
            cause = (
                f"the config names the code {variant.import_path}, which would be imported and run"
            )
            raise BoostSVMError(f"{cause}; if you trust it, name it in {option('methods')} too")
        variants[variant.name] = variant.loaded()
    return replace(plan, variants=variants)


def make_plan(
    data: Sequence[Data], test: Data | None, options: Mapping[str, Any], config: Plan
) -> Plan:
    """`data`, `test` and `options` override the config. With no data, the bundled sets run."""
    methods, variants = given_variants(options.get("methods"))
    asked = Protocol.among({**options, "methods": methods})
    read = ReadOptions.among(options).given
    settings = Settings.among(options)
    sources = [
        replace(one, read=one.read.updated(**read), positive=asked.positive or one.positive)
        for one in _sources(data, test, config)
    ]
    plan = Plan(
        _with_distinct_names(sources),
        _overridden(config.protocol, _with_variants_for_code(asked, config), settings),
        config.settings,
        {**config.variants, **variants},
        settings,
    )
    named_by_caller = {*(asked.methods or ()), *(one.import_path for one in variants.values())}
    return _with_code_loaded(plan, named_by_caller)
