"""A model as a JSON header and named arrays, and back. Its predictor stores itself."""

from dataclasses import asdict

import numpy as np

from boostsvm.methods.lookup import built_in_method
from boostsvm.methods.method import Method
from boostsvm.model.file.migration import migrate
from boostsvm.model.file.stored_preprocessor import read_preprocessor, write_preprocessor
from boostsvm.model.file.stored_schema import schema_keys, stored_schema
from boostsvm.model.trained import HardRow, Origin, TrainedModel
from boostsvm.options.settings import METHODS, Settings
from boostsvm.predictors.error_bars import ErrorBars
from boostsvm.predictors.predictor import PREDICTORS, ModelShape
from boostsvm.support.records import decoded
from boostsvm.support.stored_parts import StoredParts
from boostsvm.tuning.winners import TunedCell
from boostsvm.version import __version__

FORMAT = "boostsvm-model"
VERSION = 3


def parts_of(model: TrainedModel) -> StoredParts:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "method": model.method.name,
        "title": model.method.title,
        "settings": model.settings.values(),
        "given": list(model.settings.given),
        "origin": asdict(model.origin),
        **schema_keys(model.schema),
        "choice": model.tuned and asdict(model.tuned),
        "hardest": [asdict(row) for row in model.hardest],
        "predictor": model.predictor.name,
        "has_error_bars": model.error_bars is not None,
    }
    parts = StoredParts(header, {"indices": model.schema.indices})
    parts.arrays["row_hashes"] = model.row_hashes.astype(np.uint32)
    write_preprocessor(model.preprocessor, parts)
    model.predictor.write(parts)
    if model.error_bars is not None:
        model.error_bars.write(parts)
    return parts


def _method(name: str, title: str) -> Method:
    """A user's own method is never imported. The model needs only its name and title."""
    if name in METHODS and built_in_method(name).title == title:
        return built_in_method(name)
    method = Method()
    method.name = name
    method.title = title
    return method


def model_of(parts: StoredParts, memory: int) -> TrainedModel:
    """Raises one of `records.DAMAGE` if the parts do not fit."""
    migrate(parts, VERSION)
    header = parts.header
    settings = Settings.stored(header["settings"], header["given"])
    schema = stored_schema(header, parts.indices("indices"))
    preprocessor = read_preprocessor(parts, settings.scale, schema)
    features = preprocessor.width(schema)
    shape = ModelShape(len(schema.classes or ()), features, memory)
    method = _method(decoded(str, header["method"]), decoded(str, header["title"]))
    method.check(settings, schema.classes is None)
    has_error_bars = decoded(bool, header["has_error_bars"])
    return TrainedModel(
        method,
        settings,
        decoded(Origin, header["origin"]),
        schema,
        preprocessor,
        PREDICTORS.named(decoded(str, header["predictor"])).read(parts, shape),
        None if header["choice"] is None else decoded(TunedCell, header["choice"]),
        decoded(tuple[HardRow, ...], header["hardest"]),
        error_bars=ErrorBars.read(parts, features) if has_error_bars else None,
        row_hashes=parts.indices("row_hashes"),
    )
