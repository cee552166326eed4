"""Has Django and Alembic compare their models with their migrations. The project's database is untouched."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

from . import record

# The options of a project's `env.py` that bear on a comparison.
ALEMBIC_OPTIONS = (
    *("target_metadata", "include_object", "include_name", "include_schemas", "compare_type"),
    *("compare_server_default", "render_as_batch", "version_table"),
)


def is_django_ready() -> bool:
    return "django.apps" in sys.modules and bool(sys.modules["django.apps"].apps.ready)


def _file_of(model: type) -> str | None:
    return record.relative(getattr(sys.modules.get(model.__module__), "__file__", None) or "")


def _is_for_tests(model: type) -> bool:
    return any(part in ("tests", "test") or part.startswith("test_") for part in model.__module__.split("."))


def _report(generator: str, models: Iterable[type], compare: Callable[[], Iterable[str]]) -> None:
    differences, failure = [], None
    try:
        differences = list(compare())
    except (Exception, SystemExit) as error:
        failure = f"{type(error).__name__}: {error}".partition("\n")[0]
    files = {file for file in map(_file_of, models) if file}
    record.emit(
        {
            "event": "schema",
            "differences": differences,
            "failure": failure,
            "modelFiles": files,
            "generator": generator,
        }
    )


def _django_differences(apps: Any) -> Iterator[str]:
    """This is what `makemigrations` does, without its questions and its look at the database."""
    migrations = "django.db.migrations."
    settings = import_module("django.conf").settings
    # Test settings often switch the migrations off.
    modules = settings.MIGRATION_MODULES if type(settings.MIGRATION_MODULES) is dict else {}
    settings.MIGRATION_MODULES = {label: module for label, module in modules.items() if module}
    import_module("django.utils.translation").deactivate_all()
    loader = import_module(migrations + "loader").MigrationLoader(None, ignore_no_migrations=True)
    migrated = loader.project_state()
    wanted = import_module(migrations + "state").ProjectState.from_apps(apps)
    for model in filter(_is_for_tests, apps.get_models()):
        key = (model._meta.app_label, model._meta.model_name)
        if key not in migrated.models:
            wanted.models.pop(key, None)
    detector = import_module(migrations + "autodetector").MigrationAutodetector(migrated, wanted)
    for label, missing in detector.changes(graph=loader.graph).items():
        if record.relative(apps.get_app_config(label).path + "/") is not None:
            yield from (
                f"{step.describe()} ({label})" for migration in missing for step in migration.operations
            )


class _ConfiguredError(Exception):
    """Stops a project's `env.py` as soon as it has named its models."""


def _alembic_options(config: Any, script: Any) -> dict[str, Any]:
    environment = import_module("alembic.runtime.environment").EnvironmentContext(config, script, as_sql=True)

    def configure(*arguments: object, **options: object) -> None:
        raise _ConfiguredError({name: options[name] for name in ALEMBIC_OPTIONS if name in options})

    environment.configure = configure
    try:
        with environment:
            script.run_env()
    except _ConfiguredError as configured:
        return dict(configured.args[0])
    raise LookupError("env.py names no models")


def _scratch_database() -> Any:
    """An empty database: on the run's own PostgreSQL if it has one, since revisions may need that."""
    sqlalchemy = import_module("sqlalchemy")
    server = os.environ.get("VERDIFF_POSTGRES")
    if server is None:
        return sqlalchemy.create_engine("sqlite://")
    driver = "psycopg" if import_module("importlib.util").find_spec("psycopg") else "psycopg2"
    url, name = f"postgresql+{driver}://postgres@{server}/", f"verdiff_{os.getpid()}"
    with sqlalchemy.create_engine(url + "postgres", isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(sqlalchemy.text(f"CREATE DATABASE {name}"))
    return sqlalchemy.create_engine(url + name)


def _in_words(difference: Any) -> str:
    """Such as `add_index ix_item_name`. The parts that have no name are left out."""
    if isinstance(difference, list):
        return ", ".join(map(_in_words, difference))
    names = (part if isinstance(part, str) else getattr(part, "name", None) for part in difference)
    tables = (getattr(getattr(part, "table", None), "name", None) for part in difference[1:2])
    return " ".join(str(name) for name in [*names, *tables] if name)


def _alembic_differences(settings: str) -> Iterator[str]:
    path = os.path.join(record.ROOT, settings)
    os.chdir(os.path.dirname(path))
    config = import_module("alembic.config").Config(path)
    script = import_module("alembic.script").ScriptDirectory.from_config(config)
    options = _alembic_options(config, script)
    if options.get("target_metadata") is None:
        return
    environment = import_module("alembic.runtime.environment").EnvironmentContext(
        config, script, fn=lambda revision, context: script._upgrade_revs("heads", revision)
    )
    with _scratch_database().connect() as connection, environment:
        environment.configure(connection=connection, **options)
        with environment.begin_transaction():
            environment.run_migrations()
        compare = import_module("alembic.autogenerate").compare_metadata
        yield from map(_in_words, compare(environment.get_context(), options["target_metadata"]))


def _mapped_classes() -> Iterator[type]:
    for module in list(sys.modules.values()):
        if record.relative(getattr(module, "__dict__", {}).get("__file__") or ""):
            yield from (
                value
                for value in vars(module).values()
                if isinstance(value, type) and "__table__" in vars(value)
            )


def compare_all(alembic_settings: list[str]) -> None:
    if is_django_ready():
        apps = sys.modules["django.apps"].apps
        _report("manage.py makemigrations", apps.get_models(), partial(_django_differences, apps))
    for settings in alembic_settings if "sqlalchemy" in sys.modules else []:
        _report("alembic revision --autogenerate", _mapped_classes(), partial(_alembic_differences, settings))
