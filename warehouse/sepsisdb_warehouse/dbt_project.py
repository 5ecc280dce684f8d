"""The files that dbt builds from: our project, or the user's with ours as a package."""

import hashlib
import os
import re
import shutil
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from sepsisdb_warehouse.errors import SepsisdbError
from sepsisdb_warehouse.package_data import DBT_PROJECT
from sepsisdb_warehouse.private_files import try_chown
from sepsisdb_warehouse.settings import Settings

_PACKAGE = Path("dbt_packages", "sepsisdb")
_OUTPUTS = ("target", "logs")
_DEFAULT_PATHS = ("models", "macros", "seeds", "tests", "snapshots", "analyses", "functions")
# dbt refuses a ref() to a disabled model.
_DISABLED = re.compile(rb"enabled\s*=\s*[Ff]alse")
_SOURCE_SUFFIXES = {".sql", ".yml", ".yaml", ".csv", ".md", ".py"}
_PARSES_KEPT = 20


def project_folder(settings: Settings) -> Path:
    """The user's own dbt project if `sepsisdb init` made one, else ours."""
    own = settings.folder / "dbt"
    return own if (own / "dbt_project.yml").exists() else DBT_PROJECT


def declared_variables(project: Path) -> dict[str, Any]:
    return _declared(project).get("vars") or {}


def variables(settings: Settings) -> dict[str, Any]:
    """The value of each variable of our dbt project, as the settings leave it."""
    return declared_variables(DBT_PROJECT) | settings.vars


def project_digest(settings: Settings) -> str:
    """Changes with every variable, and with every file of the user's project and of ours."""
    digest = hashlib.sha256(repr(sorted(settings.vars.items())).encode())
    for project in dict.fromkeys([DBT_PROJECT, project_folder(settings)]):
        for file in source_files(project):
            digest.update(os.path.relpath(file, project).encode() + file.read_bytes())
    return digest.hexdigest()


def source_files(project: Path) -> list[Path]:
    """What dbt reads for a project, but for the copy of ours in a user's.

    A folder that dbt is pointed to can be a link, or lie outside. Like dbt, this follows no link below such a folder.
    """
    declared = _declared(project)
    lists = [value for key, value in declared.items() if key.endswith("-paths") and isinstance(value, list)]
    packages = project / str(declared.get("packages-install-path", _PACKAGE.parent))
    folders = {*(project / str(name) for name in chain(_DEFAULT_PATHS, *lists)), *packages.glob("*")}
    files = {*project.glob("[!.]*"), *(file for folder in folders - {project / _PACKAGE} for file in folder.rglob("*"))}
    return sorted(file for file in files if file.suffix in _SOURCE_SUFFIXES and file.name[0] != "." and file.is_file())


def parse_cache(settings: Settings, database: str) -> Path | None:
    """A folder in the user's cache for dbt to save its parse in, or None for an account with no writable home.

    Any edit gets a new folder, since dbt's partial parsing misses a changed macro that a hook calls.
    """
    key = hashlib.sha256(repr((project_folder(settings), database, project_digest(settings))).encode())
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "sepsisdb" / "dbt"
        folder = cache / key.hexdigest()[:16]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
        for least_used in sorted(cache.iterdir(), key=os.path.getmtime)[:-_PARSES_KEPT]:
            shutil.rmtree(least_used)
    except (OSError, RuntimeError):
        return None
    return folder


def install_package(settings: Settings) -> None:
    """Give a user's project the installed version of ours, with no `dbt deps` to remember after an upgrade."""
    project = project_folder(settings)
    if project == DBT_PROJECT:
        return
    package, ref_macros = project / _PACKAGE, project / "macros" / "ref.sql"
    if package.is_symlink():
        package.unlink()
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(DBT_PROJECT, package, ignore=shutil.ignore_patterns(*_OUTPUTS))
    # Whoever may write the project must be able to replace the package.
    for folder in [package.parent, *package.glob("**")]:
        if folder.is_dir() and folder.stat().st_uid == os.geteuid():
            try_chown(folder, -1, project.stat().st_gid)
            shutil.copymode(project, folder)
    _name_own_models(project, package / "dbt_project.yml")
    if not ref_macros.exists():
        ref_macros.parent.mkdir(exist_ok=True)
        shutil.copyfile(DBT_PROJECT / "macros" / "engine" / ref_macros.name, ref_macros)


def _declared(project: Path) -> dict[str, Any]:
    file = project / "dbt_project.yml"
    try:
        return yaml.safe_load(file.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise SepsisdbError(f"{file} is not valid YAML: {error}") from None


def _name_own_models(project: Path, package_file: Path) -> None:
    """Tell the package which cohorts and definitions to ref(), so that dbt builds them first, as plain dbt too."""
    package = yaml.safe_load(package_file.read_text(encoding="utf-8"))
    for folder in ("cohorts", "definitions"):
        files = project.glob(f"models/**/{folder}/**/*.sql")
        package["vars"][f"own_{folder}"] = sorted(
            file.stem for file in files if not _DISABLED.search(file.read_bytes())
        )
    package_file.write_text(yaml.safe_dump(package, sort_keys=False), encoding="utf-8")
