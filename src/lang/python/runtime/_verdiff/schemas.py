"""Has Django and Alembic compare their models with their migrations. The project's database is untouched."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import record

if TYPE_CHECKING:
    from .protocol import Checks

DJANGO = "django.db.migrations."
# Django's steps, and the options of a field, that never reach the database.
WITHOUT_SQL = ("AlterModelOptions", "AlterModelManagers")
NOT_IN_SQL = {
    *("blank", "choices", "default", "editable", "error_messages", "help_text", "limit_choices_to"),
    *("on_delete", "related_name", "related_query_name", "upload_to", "validators", "verbose_name"),
}
# The options of a project's `env.py` that bear on a comparison.
ALEMBIC_OPTIONS = (
    *("target_metadata", "include_object", "include_name", "include_schemas", "compare_type"),
    *("compare_server_default", "render_as_batch", "version_table"),
)


def is_django_ready() -> bool:
    return "django.apps" in sys.modules and bool(sys.modules["django.apps"].apps.ready)


def _file_of(module: object) -> str | None:
    return record.relative(getattr(module, "__dict__", {}).get("__file__") or "")


def _files_that_shape(models: Iterable[type]) -> set[str]:
    """A mixin or an abstract base gives a model fields too."""
    modules = (sys.modules.get(part.__module__) for model in models for part in model.__mro__)
    return {file for file in map(_file_of, modules) if file}


def _is_for_tests(model: type) -> bool:
    return any(part in ("tests", "test") or part.startswith("test_") for part in model.__module__.split("."))


def _report(
    generator: str, files: set[str], compare: Callable[[], Iterable[str]], idle: dict[str, list[int]]
) -> None:
    differences, failure = [], None
    try:
        differences = list(compare())
    except (Exception, SystemExit) as error:
        failure = f"{type(error).__name__}: {error}".partition("\n")[0]
    record.emit(
        {
            "event": "schema",
            "differences": differences,
            "failure": failure,
            "modelFiles": files,
            "generator": generator,
            "idleSteps": idle,
        }
    )


def _django_loader() -> Any:
    settings = import_module("django.conf").settings
    # Test settings often switch the migrations off.
    modules = settings.MIGRATION_MODULES if type(settings.MIGRATION_MODULES) is dict else {}
    settings.MIGRATION_MODULES = {label: module for label, module in modules.items() if module}
    import_module("django.utils.translation").deactivate_all()
    return import_module(DJANGO + "loader").MigrationLoader(None, ignore_no_migrations=True)


def _altered_options(step: Any, label: str, state: Any) -> dict[str, object] | None:
    """What an `AlterField` sets anew, from the state before it. Any other step gives `None`."""
    if type(step).__name__ != "AlterField":
        return None
    fields = dict(state.models[label, step.model_name_lower].fields)
    _, old_class, _, old = fields[step.name].deconstruct()
    _, new_class, _, new = step.field.deconstruct()
    old, new = {**old, "class": old_class}, {**new, "class": new_class}
    return {name: new.get(name) for name in sorted({*old, *new}) if old.get(name) != new.get(name)}


def _in_djangos_words(step: Any, label: str, state: Any) -> str:
    """It names the options, so that a gap which the base has does not hide a new one in the same field."""
    options = _altered_options(step, label, state) or {}
    named = (f"{name}={value}" if isinstance(value, int) else name for name, value in options.items())
    return f"{step.describe()} ({', '.join([label, *named])})"


def _django_differences(apps: Any) -> Iterator[str]:
    """This is what `makemigrations` does, without its questions and its look at the database."""
    loader = _django_loader()
    migrated = loader.project_state()
    wanted = import_module(DJANGO + "state").ProjectState.from_apps(apps)
    for model in filter(_is_for_tests, apps.get_models()):
        key = (model._meta.app_label, model._meta.model_name)
        if key not in migrated.models:
            wanted.models.pop(key, None)
    own = {app.label for app in apps.get_app_configs() if record.relative(app.path + "/") is not None}
    # In a project that keeps migrations, an app's first model needs one too.
    asked_for = own if own & loader.migrated_apps else set()
    questioner = import_module(DJANGO + "questioner").MigrationQuestioner(specified_apps=asked_for)
    detector = import_module(DJANGO + "autodetector").MigrationAutodetector(migrated, wanted, questioner)
    for label, missing in detector.changes(graph=loader.graph, convert_apps=asked_for).items():
        steps = [step for migration in missing for step in migration.operations if label in own]
        yield from (_in_djangos_words(step, label, migrated) for step in steps)


def _lines_of_steps(file: str) -> list[int]:
    with open(file, "rb") as source:
        nodes = ast.walk(ast.parse(source.read()))
    lists = (
        node.value
        for node in nodes
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) == "operations"
    )
    return [step.lineno for steps in lists for step in getattr(steps, "elts", [])]


def _idle_steps(files: list[str]) -> Iterator[tuple[str, list[int]]]:
    """For each of these files that is a migration, the lines of the steps that leave the database alone."""
    loader = _django_loader()
    for key, migration in loader.graph.nodes.items():
        file = _file_of(sys.modules.get(migration.__module__))
        if file is None or file not in files:
            continue
        state, lines = loader.project_state(key, at_end=False), _lines_of_steps(file)
        busy = set()
        for line, step in zip(lines, migration.operations):
            options = _altered_options(step, key[0], state)
            is_idle = type(step).__name__ in WITHOUT_SQL if options is None else NOT_IN_SQL >= set(options)
            if not is_idle:
                busy.add(line)
            step.state_forwards(key[0], state)
        if len(lines) == len(migration.operations):
            yield file, sorted(set(lines) - busy)


def _compare_django(new_files: list[str]) -> None:
    apps = sys.modules["django.apps"].apps
    idle: dict[str, list[int]] = {}
    # Migrations that do not load are reported by the comparison.
    with suppress(Exception):
        idle.update(_idle_steps(new_files) if new_files else [])
    files = _files_that_shape(apps.get_models())
    _report("manage.py makemigrations", files, partial(_django_differences, apps), idle)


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
    heads = script.get_heads()
    if len(heads) > 1 and not any(script.get_revision(head).branch_labels for head in heads):
        raise LookupError(f"the revisions have several heads: {', '.join(sorted(heads))}")
    environment = import_module("alembic.runtime.environment").EnvironmentContext(
        config, script, fn=lambda revision, context: script._upgrade_revs("heads", revision)
    )
    with _scratch_database().connect() as connection, environment:
        environment.configure(connection=connection, **options)
        with environment.begin_transaction():
            environment.run_migrations()
        compare = import_module("alembic.autogenerate").compare_metadata
        yield from map(_in_words, compare(environment.get_context(), options["target_metadata"]))


def _files_with_tables() -> set[str]:
    table = sys.modules["sqlalchemy"].Table
    files = set()
    for module in list(sys.modules.values()):
        if file := _file_of(module):
            values = list(vars(module).values())
            classes = [value for value in values if issubclass(type(value), type)]
            files |= _files_that_shape(each for each in classes if "__table__" in vars(each))
            if any(issubclass(type(value), table) for value in values):
                files.add(file)
    return files


def compare_all(checks: Checks) -> None:
    if is_django_ready():
        _compare_django(checks["newMigrations"])
    for settings in checks["alembicSettings"] if "sqlalchemy" in sys.modules else []:
        compare = partial(_alembic_differences, settings)
        _report("alembic revision --autogenerate", _files_with_tables(), compare, {})
