"""The learners that a study names: ours, baselines, and users' own methods and estimators."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from boostsvm.errors import BoostSVMError, quoted, suggestion
from boostsvm.methods.lookup import built_in_method, check_method_name, learner_of, usual_spelling
from boostsvm.methods.method import Method
from boostsvm.options.settings import BASELINES, METHODS, Settings
from boostsvm.study.results import BASELINE
from boostsvm.support.outside_code import imported, is_reference, local_source_keys


def _random_token() -> str:
    return os.urandom(16).hex()


@dataclass(frozen=True)
class Variant:
    name: str
    # One of our names; MODULE:NAME, until it is `loaded`; a Method; or a scikit-learn estimator.
    learner: Any
    settings: Settings = field(default_factory=Settings)
    # Whether the user chose its name, and so defined it rather than only gave it settings.
    is_named: bool = False
    # Hashes of the user's code in it: of MODULE:NAME's module, or of an estimator's own classes.
    code_hashes: tuple[str, ...] = ()
    # This keys the folds of code that cannot be hashed, so that no later run reuses them.
    token: str = field(default_factory=_random_token)

    @property
    def import_path(self) -> str | None:
        """The MODULE:NAME that is yet to be imported, if any."""
        if isinstance(self.learner, str) and is_reference(self.learner):
            return self.learner
        return None

    def loaded(self) -> "Variant":
        """The variant with its code imported and hashed."""
        if self.import_path is not None:
            found, key = imported(self.import_path)
            learner = learner_of(found)
            if not isinstance(learner, Method) and not hasattr(learner, "get_params"):
                remedy = "derive it from boostsvm.Method, or name a scikit-learn estimator"
                raise BoostSVMError(f"{quoted(self.import_path)} is not a method; {remedy}")
            return replace(self, learner=learner, code_hashes=(key or self.token,))
        if isinstance(self.learner, str | Method):
            return self
        keys = local_source_keys(self.learner)
        return replace(self, code_hashes=(self.token,) if keys is None else keys)

    @property
    def method(self) -> Method | None:
        """None for a baseline or an estimator."""
        if isinstance(self.learner, str):
            return built_in_method(self.learner) if self.learner in METHODS else None
        return self.learner if isinstance(self.learner, Method) else None


def built_in_name(name: str) -> str | None:
    word = usual_spelling(name)
    return word if word in METHODS + BASELINES else None


def _is_method(learner: Any) -> bool:
    """Whether it is a Method, or a class of them."""
    return issubclass(learner if isinstance(learner, type) else type(learner), Method)


def _checked_name(word: str) -> str:
    """One of our names in its usual spelling, or MODULE:NAME."""
    name = built_in_name(word) or word
    if not is_reference(name):
        check_method_name(name, METHODS + BASELINES)
    return name


def make_variant(name: str, learner: Any, settings: Settings) -> Variant:
    """Without a `learner`, the name must be a method's own. Nothing is imported yet."""
    if learner is None:
        if not (built_in_name(name) or is_reference(name)):
            cause = f"unknown method {quoted(name)}; {suggestion(name, METHODS + BASELINES)}"
            raise BoostSVMError(f'{cause} (a variant of your own needs method = "...")')
        learner = name
    if isinstance(learner, str):
        learner = _checked_name(learner)
    elif _is_method(learner):
        learner = learner_of(learner)
    name = built_in_name(name) or name
    is_named = not (isinstance(learner, str) and learner == name)
    if is_named and (built_in_name(name) or name.strip() in ("", BASELINE)):
        raise BoostSVMError(f"a variant cannot be called {quoted(name)}; choose another name")
    return Variant(name, learner, settings, is_named)


def _default_name(learner: Any) -> str:
    if _is_method(learner) and learner.title:
        return str(learner.title)
    return (learner if isinstance(learner, type) else type(learner)).__name__


def given_variants(methods: Any) -> tuple[Any, dict[str, Variant]]:
    """The names in the library's `methods`, and the variants that it defines.

    It may hold objects beside names, or be a dict of them and of settings by name.
    """
    if methods is None or isinstance(methods, str):
        return methods, {}
    if isinstance(methods, Mapping):
        entries = [(str(name), entry) for name, entry in methods.items()]
    else:
        many = methods if isinstance(methods, list | tuple) else [methods]
        entries = [
            (one, None) if isinstance(one, str) else (_default_name(one), one) for one in many
        ]
    variants = {}
    for name, entry in entries:
        if entry is None:
            continue
        if name in variants:
            raise BoostSVMError(f"two methods are called {name}; give a dict of them by name")
        keys = dict(entry) if isinstance(entry, Mapping) else {"method": entry}
        variant = make_variant(name, keys.pop("method", None), Settings(**keys))
        variants[variant.name] = variant
    return [name for name, _ in entries], variants
