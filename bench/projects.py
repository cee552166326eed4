"""Lists the real projects that verdiff is tried on: a pinned release of each, and changes to it.

`check_changes.py` confirms what is claimed of each change, without verdiff.
"""

from __future__ import annotations

from dataclasses import dataclass

from edits import Edit, Rename, Replace

# The gate that verdiff is compared with.
DIFF_COVER = "diff-cover==12.0.0"


@dataclass(frozen=True)
class Release:
    """A source release on PyPI, and what its suite needs besides pytest."""

    name: str
    version: str
    sha256: str
    test_dependencies: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Project(Release):
    """A release with the changes to judge."""

    # Keeps behaviour, and the tests take its condition both ways.
    refactor: Edit
    # Makes the test named by `caught_by` fail.
    bug: Edit
    caught_by: str
    # Changes one line, which no test reaches.
    untested: Edit
    # Keeps behaviour, and changes ten lines that the tests reach.
    ten_lines: Edit


CLICK = Project(
    "click",
    "8.5.1",
    "9bbfada76703fd1d784b83eea012e3e8c6a001a876543ef104fa56aaaeb072b4",
    refactor=Replace(
        "src/click/utils.py",
        "_make_default_short_help",
        'words and words[0] == "\\b"',
        'words[:1] == ["\\b"]',
    ),
    bug=Replace("src/click/formatting.py", "join_options", "x: x[0]", "x: -x[0]"),
    caught_by="test_option_help_preserve_paragraphs",
    untested=Replace("src/click/formatting.py", "HelpFormatter.write_dl", "TypeError", "ValueError"),
    ten_lines=Rename(
        "src/click/parser.py",
        "_OptionParser._match_short_opt",
        {"ch": "letter", "i": "position", "unknown_options": "unknown"},
    ),
    programs=("less",),
)

MARSHMALLOW = Project(
    "marshmallow",
    "4.4.0",
    "9e6ffa8511012ca89732324c1c253efd7b4d35632dcbdf80aa793fe01804af3e",
    refactor=Replace(
        "src/marshmallow/utils.py",
        "from_timestamp",
        "value is True or value is False",
        "isinstance(value, bool)",
    ),
    bug=Replace("src/marshmallow/validate.py", "Length.__call__", "> self.max", ">= self.max"),
    caught_by="test_length_max",
    untested=Replace("src/marshmallow/validate.py", "And._repr_args", "validators=", "checks="),
    ten_lines=Rename(
        "src/marshmallow/fields.py", "Mapping._deserialize", {"errors": "problems", "result": "loaded"}
    ),
    test_dependencies=("simplejson==4.3.0",),
)

MORE_ITERTOOLS = Project(
    "more-itertools",
    "11.2.1",
    "cbf08fd0af284dc69718b9b76a8e6203df624d70209ea511e4219d350c856f63",
    refactor=Replace("more_itertools/more.py", "divide", "q + 1 if i <= r else q", "q if i > r else q + 1"),
    bug=Replace("more_itertools/more.py", "divide", "i <= r", "i < r"),
    caught_by="test_large_n",
    # The release has full line coverage but for lines under `pragma: no cover`, and this is one of those.
    untested=Replace("more_itertools/recipes.py", "_factor_pollard", "ValueError", "ArithmeticError"),
    ten_lines=Rename("more_itertools/more.py", "split_before", {"buf": "group"}),
)

PROJECTS = {project.name: project for project in (CLICK, MARSHMALLOW, MORE_ITERTOOLS)}
