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
from boostsvm.data.sources.files import short_name
from boostsvm.errors import BoostSVMError, option, quoted
from boostsvm.methods import method_named
from boostsvm.options.declaration import check_names
from boostsvm.options.settings import (
    BASELINES,
    COMPARED_METHODS,
    METHODS,
    Protocol,
    ReadOptions,
    Settings,
)
from boostsvm.study.results import BASELINE

# A value for each varied setting.
Point = Mapping[str, Any]
_SPLITS = {"folds", "holdout"}


@dataclass(frozen=True)
class Source:
    name: str
    data: Data
    test: Data | None = None
    read: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    positive: str | None = None


@dataclass(frozen=True)
class Variant:
    name: str
    # The name of a method or baseline, or a scikit-learn estimator.
    learner: Any
    settings: Settings = field(default_factory=Settings)
    # Keys the folds of an estimator that cannot be hashed, so that no later run reuses them.
    token: str = field(default_factory=lambda: os.urandom(16).hex())

    @property
    def is_named(self) -> bool:
        """Whether the user defined it, rather than only gave settings to a method."""
        return not (isinstance(self.learner, str) and self.learner == self.name)


def _built_in(name: str) -> str | None:
    word = name.strip().lower().replace("_", "-")
    return word if word in METHODS + BASELINES else None


def make_variant(name: str, learner: Any, settings: Settings) -> Variant:
    """Without a `learner`, the name must be a method's own."""
    if learner is None or isinstance(learner, str):
        word = name if learner is None else learner
        if _built_in(word) is None:
            try:
                check_names([word], METHODS + BASELINES, "method")
            except BoostSVMError as error:
                hint = ' (a variant of your own needs method = "...")' * (learner is None)
                raise BoostSVMError(error.message + hint) from None
        learner = _built_in(word)
    variant = Variant(_built_in(name) or name, learner, settings)
    if variant.is_named and (_built_in(name) or name.strip() in ("", BASELINE)):
        raise BoostSVMError(f"a variant cannot be called {quoted(name)}; choose another name")
    return variant


@dataclass(frozen=True)
class Plan:
    sources: tuple[Source, ...] = ()
    protocol: Protocol = field(default_factory=Protocol)
    settings: Settings = field(default_factory=Settings)
    variants: Mapping[str, Variant] = field(default_factory=dict)
    # The settings of the command line or call, which override the config's.
    overrides: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.protocol.given.keys() >= _SPLITS:
            raise BoostSVMError(f"give {option('folds')} or {option('holdout')}, not both")

    def spelled(self, name: str) -> str:
        return name if name in self.variants else _built_in(name) or name

    def variants_for(self, regression: bool) -> list[Variant]:
        """Those asked for; or else the default methods and named variants that suit the task."""
        asked = self.protocol.methods
        named = [name for name, variant in self.variants.items() if variant.is_named]
        names = dict.fromkeys(map(self.spelled, asked or [*COMPARED_METHODS, *named]))
        check_names(names, dict.fromkeys([*METHODS, *BASELINES, *named]), "method")
        variants = [self.variants.get(name) or Variant(name, name) for name in names]
        if asked or not regression:
            return variants
        return [
            v for v in variants if v.learner not in METHODS or method_named(v.learner).regresses
        ]

    @property
    def shared_drop(self) -> tuple[str, ...]:
        """The columns that every set loses, which the user may have meant for one."""
        first, *others = (source.read.drop for source in self.sources)
        return first if all(drop == first for drop in others) else ()

    @property
    def points(self) -> list[Point]:
        varied = self.protocol.vary or {}
        return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]

    def settings_for(
        self, name: str | None = None, source: Source | None = None, point: Point | None = None
    ) -> Settings:
        """Later layers win. A named variant is defined by its settings, so they come last."""
        variant = self.variants.get(name or "")
        layers = [self.settings.given, source.settings.given if source else {}]
        layers += [self.overrides.given, point or {}]
        if variant is not None:
            layers.insert(len(layers) if variant.is_named else 2, variant.settings.given)
        return Settings.among({key: value for layer in layers for key, value in layer.items()})


def _with_distinct_names(sources: Sequence[Source]) -> tuple[Source, ...]:
    """Files of one name, as in */train.libsvm, go by their paths."""
    counts = Counter(source.name for source in sources)
    met: Counter[str] = Counter()
    named = []
    for source in sources:
        is_path = not isinstance(source.data, Dataset)
        name = str(source.data) if counts[source.name] > 1 and is_path else source.name
        met[name] += 1
        named.append(replace(source, name=name if met[name] == 1 else f"{name} ({met[name]})"))
    return tuple(named)


def _overridden(stated: Protocol, asked: Protocol, settings: Settings) -> Protocol:
    """One value replaces a sweep over it, and one way to split the rows replaces the other."""
    fixed = {*settings.given, *asked.given}
    for name in fixed & (asked.vary or {}).keys():
        raise BoostSVMError(f"{option(name)} is also in {option('vary')}; give only one of them")
    kept = {name: values for name, values in (stated.vary or {}).items() if name not in fixed}
    dropped = dict.fromkeys(_SPLITS if _SPLITS & fixed else ())
    return stated.updated(**{**dropped, **asked.given, "vary": {**kept, **(asked.vary or {})}})


def _with_variants(methods: Any) -> tuple[Any, dict[str, Variant]]:
    """The library's `methods`, which may hold estimators and settings: the names and variants."""
    if isinstance(methods, Mapping):
        entries = [(str(name), entry) for name, entry in methods.items()]
    elif methods is None or isinstance(methods, str):
        return methods, {}
    else:
        many = methods if isinstance(methods, list | tuple) else [methods]
        entries = [(e, None) if isinstance(e, str) else (type(e).__name__, e) for e in many]
    variants = {}
    for name, entry in (pair for pair in entries if pair[1] is not None):
        if name in variants:
            raise BoostSVMError(f"two methods are called {name}; give a dict of them by name")
        keys = dict(entry) if isinstance(entry, Mapping) else {"method": entry}
        variant = make_variant(name, keys.pop("method", None), Settings(**keys))
        variants[variant.name] = variant
    return [name for name, _ in entries], variants


def make_plan(
    data: Sequence[Data], test: Data | None, options: Mapping[str, Any], config: Plan
) -> Plan:
    """`data`, `test` and `options` override the config. With no data, the bundled sets run."""
    sources = [
        Source(one.name if isinstance(one, Dataset) else short_name(os.fspath(one)), one)
        for one in data or ([] if config.sources else samples.all_samples())
    ] or list(config.sources)
    if test is not None:
        if len(sources) != 1:
            remedy = f"for several, use {option('config')}"
            raise BoostSVMError(f"{option('test')} goes with one data file; {remedy}")
        sources = [replace(sources[0], test=test)]
    methods, variants = _with_variants(options.get("methods"))
    asked = Protocol.among({**options, "methods": methods})
    read, settings = ReadOptions.among(options).given, Settings.among(options)
    sources = [
        replace(one, read=one.read.updated(**read), positive=asked.positive or one.positive)
        for one in sources
    ]
    protocol = _overridden(config.protocol, asked, settings)
    variants = {**config.variants, **variants}
    return Plan(_with_distinct_names(sources), protocol, config.settings, variants, settings)
