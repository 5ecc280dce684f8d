"""One module per study. A user's own live in `studies/` beside sepsisdb.toml, and are found the same way."""

import inspect
import json
import pkgutil
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

from sepsisdb_modeling.study import Study
from sepsisdb_warehouse.errors import SepsisdbError, suggestion
from sepsisdb_warehouse.settings import settings_file

USER_PACKAGE = "sepsisdb_user_studies"
_RECIPE = {
    "learning_rate": 0.06,
    "num_leaves": 12,
    "lambda_l2": 50,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
}


def user_package() -> ModuleType:
    """Makes the user's folder importable, so that their studies and their own estimators have a module."""
    folder = [str(settings_file().parent / "studies")]
    if getattr(sys.modules.get(USER_PACKAGE), "__path__", None) != folder:
        for name in [name for name in sys.modules if name.startswith(USER_PACKAGE)]:
            del sys.modules[name]
        sys.modules[USER_PACKAGE] = ModuleType(USER_PACKAGE)
        sys.modules[USER_PACKAGE].__path__ = folder
    return sys.modules[USER_PACKAGE]


def study_modules() -> dict[str, str]:
    """The module of each study, by the study's name. None is imported."""
    return {
        module.name.replace("_", "-"): f"{package.__name__}.{module.name}"
        for package in (sys.modules[__name__], user_package())
        for module in pkgutil.iter_modules(package.__path__)
        if not module.name.startswith("_")
    }


def describe_study(name: str) -> tuple[str, dict[str, Any]]:
    """The first line of the study's docstring, and its options with their defaults."""
    declare = _declaration(name)
    defaults = {key: parameter.default for key, parameter in inspect.signature(declare).parameters.items()}
    return (inspect.getdoc(declare) or "").partition("\n")[0], defaults


def _declaration(name: str) -> Callable[..., Study]:
    modules = study_modules()
    if name not in modules:
        raise SepsisdbError(f"There is no study '{name}'. {suggestion(name, modules)}")
    declare = getattr(import_module(modules[name]), "study", None)
    if not inspect.isfunction(declare):
        raise SepsisdbError(f"The file of '{name}' must define a function `study` that returns a Study.")
    return declare


def find_study(name: str, options: Mapping[str, Any] | None = None) -> tuple[Study, dict[str, Any]]:
    """The study under these options, and the value of every option."""
    question, chosen = describe_study(name)
    for key, value in (options or {}).items():
        if key not in chosen:
            cure = suggestion(key, chosen) if chosen else "It takes none."
            raise SepsisdbError(f"'{name}' has no option '{key}'. {cure}")
        chosen[key] = _like(chosen[key], value, key)
    study = _declaration(name)(**chosen)
    return with_estimator(replace(study, question=study.question or question)), chosen


def with_words(design: dict[str, Any], name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """A stored design. One of a shipped study that was stored without its words gets them from the study."""
    if "question" in design or study_modules().get(name, USER_PACKAGE).startswith(USER_PACKAGE):
        return design
    question, defaults = describe_study(name)
    try:
        study = _declaration(name)(**{key: value for key, value in options.items() if key in defaults})
    except SepsisdbError:
        return design
    said = {label.target: getattr(label, "description", "") for label in study.labels}
    labels = [label | {"description": said.get(label["target"], "")} for label in design["labels"]]
    return design | {"question": study.question or question, "timing": study.timing, "labels": labels}


def with_estimator(study: Study) -> Study:
    """A study that names no estimator gets calibrated trees, which take gaps, text and many rows of a patient."""
    if study.estimator is not None:
        return study
    from sepsisdb_modeling.estimators.boosted_trees import BoostedTrees  # Listing the studies does not wait for it.

    return replace(study, estimator=BoostedTrees(recipes=[_RECIPE], max_rounds=400, most_rows=64_000, shap=False))


def require_choice(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SepsisdbError(f"The option '{option}' cannot be {value!r}. {suggestion(str(value), choices)}")


def _like(default: Any, value: Any, key: str) -> Any:
    """`value` in the type of the option's default. From the command line, every value is text."""
    if isinstance(default, list | tuple):
        return tuple(map(_parsed, filter(None, value.split(",")))) if isinstance(value, str) else value
    if not isinstance(default, str):
        value = _parsed(value)
    allowed = {bool: (bool,), int: (int,), float: (int, float)}.get(type(default))
    if allowed and value is not None and type(value) not in allowed:
        raise SepsisdbError(f"The option '{key}' takes a value like {json.dumps(default)}, not {value!r}.")
    return value


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value)
    except (TypeError, ValueError):
        return value
