"""Lists the real crates that verdiff is tried on, with changes to each, and clones them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from environments import CACHE
from processes import check, git, progress
from real_js_projects import Replace

SUITE = ("cargo", "test", "--workspace")


@dataclass(frozen=True, kw_only=True)
class Crate:
    """A repository on GitHub, and the changes to judge."""

    repository: str
    commit: str
    refactor: Replace
    bug: Replace
    untested: Replace


CRATES = {
    "humantime": Crate(
        repository="chronotope/humantime",
        commit="76c8929b4cc286f675322475a8e1841f35bafc57",
        refactor=Replace("src/duration.rs", "if value > 1 {", "if value >= 2 {"),
        bug=Replace("src/date.rs", "y % 4 == 0 &&", "y % 8 == 0 &&"),
        untested=Replace("src/date.rs", "timestamp format is invalid", "the format is invalid"),
    ),
    "semver": Crate(
        repository="dtolnay/semver",
        commit="8591f2344b52b31d85b538de58b76a676fe9ff90",
        refactor=Replace(
            "src/eval.rs", "    if ver.pre.is_empty() {", "    if ver.pre.as_str().is_empty() {"
        ),
        bug=Replace("src/eval.rs", "ver.pre == cmp.pre\n", "ver.pre != cmp.pre\n"),
        untested=Replace(
            "src/error.rs", 'formatter.write_str("Error(\\"")', 'formatter.write_str("Fault(\\"")'
        ),
    ),
    # A workspace.
    "walkdir": Crate(
        repository="BurntSushi/walkdir",
        commit="6fd031c82ba5a4204b4ce6eae73dacb00dc072ec",
        refactor=Replace(
            "src/lib.rs", "self.depth < self.opts.min_depth ||", "self.opts.min_depth > self.depth ||"
        ),
        bug=Replace(
            "src/lib.rs", "self.depth < self.opts.min_depth ||", "self.depth <= self.opts.min_depth ||"
        ),
        untested=Replace(
            "src/error.rs",
            "ErrorInner::Io { err, .. } => Some(err),",
            "ErrorInner::Io { err, .. } => err.into(),",
        ),
    ),
}


def check_out(name: str, mirror: str, commit: str | None = None) -> Path:
    """Brings a crate's clone to a commit, by default the pinned one, and downloads what that depends on."""
    source = CACHE / name / "source"
    if not source.exists():
        progress(f"{name}: cloning")
        owner, repository = CRATES[name].repository.split("/")
        check(["git", "clone", "--quiet", mirror.format(owner=owner, name=repository), source])
    git(source, "checkout", "--quiet", "--force", commit or CRATES[name].commit)
    check(["cargo", "fetch"], source)
    return source
