//! Routine changes that raise no alarm, each beside a look-alike that must.

mod support;

use support::{Judged, Repo};

/// Judges a file that no test runs. `depot/unit.py` is loaded; any other is not.
fn judge(path: &str, before: &str, after: &str) -> Judged {
    let loads = "import depot.unit\n\n\ndef test_loads():\n    assert depot.unit\n";
    let repo = Repo::depot(&[("depot/unit.py", ""), ("tests/test_unit.py", loads), (path, before)]);
    repo.write(path, after).verify(&[])
}

#[track_caller]
fn exempt(path: &str, before: &str, routine: &str, look_alike: &str, code: &str) {
    judge(path, before, routine).is_safe();
    judge(path, before, look_alike).is("UNPROVEN", &[code]);
}

const UNIT: &str = "depot/unit.py";

#[test]
fn a_version_number() {
    let module = |version, limit| format!("__version__ = '{version}'\nVERSION_LIMIT = {limit}\n");
    exempt(UNIT, &module("1.0", 1), &module("1.1", 1), &module("1.0", 2), "import-time-only");
    let [before, after] = ["1.0", "1.1"].map(|it| format!("[bumpversion]\ncurrent_version = {it}\n"));
    judge(".bumpversion.cfg", &before, &after).is_safe();
    judge("depot/release.cfg", &before, &after).is("UNPROVEN", &["unmeasured-file"]);
}

#[test]
fn settings_by_key() {
    let toml =
        |more| format!("[project]\nname = 'depot'\n{more}\n[tool.pytest.ini_options]\npythonpath = ['.']\n");
    exempt(
        "pyproject.toml",
        &toml(""),
        &toml("description = 'x'\n[tool.mypy]\nstrict = true"),
        &toml("[tool.unknown]\na = 1"),
        "unmeasured-file",
    );
    let cfg = |version, needs| {
        format!("[metadata]\nversion = {version}\n\n[options]\ninstall_requires =\n    attrs\n    {needs}\n")
    };
    exempt("setup.cfg", &cfg(1, "idna"), &cfg(2, "idna"), &cfg(1, "six"), "unmeasured-file");
    exempt(
        "package.json",
        r#"{"name": "a", "exports": {"node": "./a.js", "default": "./b.js"}}"#,
        r#"{"exports": {"node": "./a.js", "default": "./b.js"}, "name": "a"}"#,
        r#"{"name": "a", "exports": {"default": "./b.js", "node": "./a.js"}}"#,
        "unmeasured-file",
    );
}

#[test]
fn a_linters_task() {
    let tox = |lint, test| format!("[testenv]\ndeps = {test}\n\n[testenv:lint]\ndeps = {lint}\n");
    exempt("tox.ini", &tox("flake8", "six"), &tox("ruff", "six"), &tox("flake8", "idna"), "unmeasured-file");
    let table = |name| {
        format!("[tool.pytest.ini_options]\npythonpath = ['.']\n[tool.tox.env.{name}]\ndeps = ['six']\n")
    };
    exempt("pyproject.toml", &table("lint"), &table("style"), &table("py313"), "unmeasured-file");
    let before = ".PHONY: test lint\ntest:\n\tpytest\n\nlint:\n\tflake8\n";
    let routine = ".PHONY: test lint fix\ntest:\n\tpytest\nlint:\n\truff check\nfix: lint\n\truff format\n";
    exempt("Makefile", before, routine, &before.replace("pytest", "true"), "unmeasured-file");
    for look_alike in [format!("fix:\n\ttrue\n{before}"), format!("{before}fix:=1\n")] {
        judge("Makefile", before, &look_alike).is("UNPROVEN", &["unmeasured-file"]);
    }
}

#[test]
fn prose_and_not_data() {
    judge("docs/guide.rst", "a\n", "b\n").is_safe();
    judge("releasenotes/notes/fix.yaml", "fixes: a\n", "fixes: b\n").is_safe();
    judge("notes/fix.yaml", "fixes: a\n", "fixes: b\n").is("UNPROVEN", &["unmeasured-file"]);
    judge("changes/12.bugfix", "a\n", "b\n").is_safe();
    judge("changelog/12.sql", "select 1;\n", "select 2;\n").is("UNPROVEN", &["unmeasured-file"]);
    judge("changes/apply.py", "a = 1\n", "a = 2\n").is("UNPROVEN", &["not-executed"]);
    judge("depot/templates/mail.md", "a\n", "b\n").is("UNPROVEN", &["unmeasured-file"]);
    judge("docs/requirements.txt", "a\n", "b\n").is("UNPROVEN", &["unmeasured-file"]);
    judge(".github/workflows/ci.yml", "a: 1\n", "a: 2\n").is("UNPROVEN", &["unmeasured-file"]);
}

#[test]
fn a_type_checking_block() {
    let module = |guard, name| format!("{guard}\nif TYPE_CHECKING:\n    from decimal import {name}\n");
    let (real, fake) = ("from typing import TYPE_CHECKING", "from depot.flags import TYPE_CHECKING");
    judge("depot/idle.py", &module(real, "Decimal"), &module(real, "Context")).is_safe();
    judge("depot/idle.py", &module(fake, "Decimal"), &module(fake, "Context"))
        .is("UNPROVEN", &["not-executed"]);
    let (before, own) = (module(real, "Decimal"), |flag| module(flag, "Decimal"));
    judge(UNIT, &before, &own("TYPE_CHECKING = False")).is_safe();
    exempt(UNIT, "", "TYPE_CHECKING = False\n", "TYPE_CHECKING = True\n", "import-time-only");
}

#[test]
fn an_annotation_that_cannot_fail() {
    let module = |hint| format!("def f(x{hint}):\n    y{hint} = x\n    return y\n");
    exempt("depot/idle.py", &module(""), &module(": list[int]"), &module(": Undefined"), "not-executed");
}

#[test]
fn placeholders_of_protocols_and_abstract_methods() {
    let before = "import abc\nfrom typing import Protocol\n";
    let routine = format!(
        "{before}\n\nclass Sized(Protocol):\n    name: str\n\n    def size(self) -> int: ...\n\n\nclass Base(abc.ABC):\n    @abc.abstractmethod\n    def run(self): ...\n"
    );
    exempt(
        UNIT,
        before,
        &routine,
        &format!("{before}\n\nclass Base:\n    def run(self): ...\n"),
        "not-executed",
    );
}

#[test]
fn type_aliases() {
    let module =
        |alias: &str| format!("import typing as t\n{alias}\n\n\ndef f(x: 'Number'):\n    return x\n");
    let routine = "Number = t.Union[int, float]\nT = t.TypeVar('T')\nText: t.TypeAlias = str";
    exempt(
        UNIT,
        &module("Number = int"),
        &module(routine),
        &module("Number = int\nLIMITS = [1, 2]"),
        "import-time-only",
    );
    let either = |value| module(&format!("from functools import partial\nBITS = [1, 2]\nNumber = {value}"));
    judge(UNIT, &either("t.Union[int, 'partial[int]']"), &either("int | partial[int]")).is_safe();
    judge(UNIT, &either("BITS[0]"), &either("BITS[0] | BITS[1]")).is("UNPROVEN", &["import-time-only"]);
    let stub =
        |decorator, kinds| module(&format!("Number = {kinds}\n\n\n@{decorator}\ndef f(x: Number): ..."));
    let widened = |decorator| judge(UNIT, &stub(decorator, "int"), &stub(decorator, "int | float"));
    widened("t.overload").is_safe();
    widened("t.cast(t.Any, id)").is("UNPROVEN", &["import-time-only"]);
    let checked = |kinds| format!("Number = {kinds}\n\n\ndef f(x):\n    return isinstance(x, Number)\n");
    judge(UNIT, &checked("int"), &checked("int | float")).is("UNPROVEN", &["import-time-only"]);
}

#[test]
fn imports_sorted_or_dropped() {
    let before = "import sys\nimport os\nfrom math import pi, e\n\n\ndef f():\n    return os, sys, pi\n";
    let routine = "import os\nimport sys\nfrom math import pi\n\n\ndef f():\n    return os, sys, pi\n";
    exempt(UNIT, before, routine, &routine.replace("import os\n", ""), "not-executed");
}

#[test]
fn exports() {
    let init = "depot/__init__.py";
    exempt(init, "from .stock import total\n", "from .stock import take, total\n", "", "removed-unwitnessed");
}

#[test]
fn functions_reordered_and_not_statements() {
    let (f, g) = ("def f(log):\n    log.clear()\n    log.append(1)\n\n\n", "def g():\n    return 2\n\n\n");
    let swapped = "def f(log):\n    log.append(1)\n    log.clear()\n\n\n";
    exempt(UNIT, &[f, g].concat(), &[g, f].concat(), &[swapped, g].concat(), "not-executed");
}

#[test]
fn a_renamed_class_with_an_untested_method() {
    let module = |name| {
        format!(
            "class {name}:\n    def a(self):\n        return 1\n\n    def b(self):\n        return 2\n\n\ndef make():\n    return {name}().a()\n"
        )
    };
    let test = "from depot.unit import make\n\n\ndef test_make():\n    assert make() == 1\n";
    let repo = Repo::depot(&[(UNIT, &module("_Old")), ("tests/test_unit.py", test)]);
    repo.write(UNIT, &module("_New")).verify(&[]).is_safe();
    repo.edit(UNIT, "return 2", "return 3").verify(&[]).is("UNPROVEN", &["not-executed"]);
}

#[test]
fn a_tested_function_moved_to_another_module() {
    let repo = Repo::depot(&[]);
    let total = "def total(counts):\n    return sum(counts)\n";
    repo.edit("depot/stock.py", total, "from depot.sums import total\n").write("depot/sums.py", total);
    repo.verify(&[]).is_safe();
}

#[test]
fn a_test_named_file_that_source_imports_is_source() {
    let repo = Repo::depot(&[("tests/helpers.py", "def spare():\n    return 1\n")]);
    repo.edit("tests/helpers.py", "1", "2").verify(&[]).is_safe();
    repo.write("depot/cli.py", "from tests import helpers\n").commit();
    repo.edit("tests/helpers.py", "2", "3").verify(&[]).is("UNPROVEN", &["not-executed"]);
    judge("depot/test_mode.py", "def on():\n    return 1\n", "def on():\n    return 2\n")
        .is("UNPROVEN", &["not-executed"]);
}

#[test]
fn tests_that_fail_for_one_cause_are_one_finding() {
    let repo = Repo::depot(&[]);
    let judged = repo.write("tests/test_many.py", "import pytest\n\n\n@pytest.mark.parametrize('n', range(16))\ndef test_n(n):\n    raise KeyError(n)\n").verify(&[]);
    assert_eq!(judged.findings().len(), 1);
    assert_eq!(judged.finding("test-regressed")["tests"].as_array().unwrap().len(), 16);
}

#[test]
fn a_dropped_import_of_any_kind_leaves_no_use_unproven() {
    for (before, after) in [
        ("def f():\n    import os\n    return os.sep\n", "def f():\n    return os.sep\n"),
        ("from math import *\n\n\ndef f():\n    return int(pi)\n", "def f():\n    return int(pi)\n"),
        (
            "import os\n\n\ndef f():\n    import os\n    return os\n\n\ndef g():\n    return os\n",
            "def f():\n    import os\n    return os\n\n\ndef g():\n    return os\n",
        ),
    ] {
        assert_eq!(judge(UNIT, before, after).is("UNPROVEN", &["not-executed"]).findings().len(), 1);
    }
}

#[test]
fn constants_reordered_and_not_two_values_of_one() {
    exempt(
        UNIT,
        "A = 1\nB = 2\nB = 3\n",
        "B = 2\nB = 3\nA = 1\n",
        "A = 1\nB = 3\nB = 2\n",
        "import-time-only",
    );
}

#[test]
fn a_migration_that_loads() {
    let module = |base: &str, steps| {
        format!(
            "import argparse as {base}\n{base}.Migration = object\n\n\nclass Migration({base}.Migration):\n    operations = {steps}\n"
        )
    };
    judge(UNIT, &module("migrations", "[]"), &module("migrations", "[1]")).is_safe();
    judge(UNIT, &module("birds", "[]"), &module("birds", "[1]")).is("UNPROVEN", &["import-time-only"]);
}

#[test]
fn a_route_whose_view_is_called() {
    let routes = |list| format!("from depot.stock import restock, total\n\nurlpatterns = [{list}]\n");
    exempt(UNIT, &routes(""), &routes("('sum', total)"), &routes("('fill', restock)"), "import-time-only");
}

#[test]
fn a_type_imported_from_its_new_home() {
    let module = |import| format!("{import}\n\n\ndef f(x):\n    return isinstance(x, Sized)\n");
    let [before, routine, look_alike] = [
        "from typing import Sized",
        "from collections.abc import Sized",
        "from collections.abc import Set as Sized",
    ]
    .map(module);
    exempt(UNIT, &before, &routine, &look_alike, "import-time-only");
}
