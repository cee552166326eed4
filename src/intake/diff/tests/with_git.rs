//! For random trees and edits, the diff that git writes, in each form, gives back the edited tree.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use bstr::{BString, ByteSlice};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::super::text::pattern;
use super::*;
use crate::intake::emit::git_diff;
use crate::model::Mode;

type Files = BTreeMap<String, (Mode, BString)>;

/// `a` and `b` are also git's prefixes, and each is a file in some trees and a folder in others.
const PATHS: &[&str] =
    &["a", "a/x.py", "b", "b/a/x.py", "x.py", "with space.txt", "b/é \"q\".md", "tab\there", "d b/d b/e"];

/// Lines that a reader could take for part of the diff, or of its wrapping.
const LINES: &[&[u8]] = &[
    b"",
    b" ",
    b"pass",
    b"- ",
    b"-- a/old",
    b"++ b/new",
    b"@@ -1 +1 @@",
    b"```",
    b"\\ No newline at end of file",
    b"diff --git a/x b/x",
    b"*** End Patch",
    b"\tcaf\xe9 ",
    b"mixed\r",
];

fn line() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![select(LINES).prop_map(<[u8]>::to_vec), any::<u16>().prop_map(|n| format!("x = {n}").into())]
}

fn file() -> impl Strategy<Value = (Mode, BString)> {
    let endings = select(&["\n", "\n", "\n", "\r\n"][..]);
    let text = (prop::collection::vec(line(), 0..30), endings, prop::bool::weighted(0.8)).prop_map(
        |(mut lines, ending, is_ended)| {
            lines.extend(is_ended.then(Vec::new));
            bstr::join(ending, lines)
        },
    );
    let binary = prop::collection::vec(any::<u8>(), 0..600).prop_map(|bytes| [&[0][..], &bytes].concat());
    prop_oneof![
        8 => (select(&[Mode::File, Mode::File, Mode::Executable][..]), text.prop_map(BString::from)),
        1 => binary.prop_map(|bytes| (Mode::File, bytes.into())),
        1 => select(PATHS).prop_map(|target| (Mode::Link, target.into())),
    ]
}

#[derive(Clone, Debug)]
enum Edit {
    Write(&'static str, (Mode, BString)),
    Splice { at: Index, removed: usize, added: Vec<Vec<u8>> },
    Delete,
    Rename(&'static str),
    Copy(&'static str),
    MakeExecutable,
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let splice = (any::<Index>(), 0..3usize, prop::collection::vec(line(), 0..3));
    let edit = prop_oneof![
        8 => splice.prop_map(|(at, removed, added)| Edit::Splice { at, removed, added }),
        2 => (select(PATHS), file()).prop_map(|(path, file)| Edit::Write(path, file)),
        1 => Just(Edit::Delete),
        2 => select(PATHS).prop_map(Edit::Rename),
        1 => select(PATHS).prop_map(Edit::Copy),
        1 => Just(Edit::MakeExecutable),
    ];
    prop::collection::vec((any::<Index>(), edit), 1..6)
}

fn put(files: &mut Files, path: &str, file: (Mode, BString)) {
    files.retain(|other, _| !Path::new(other).starts_with(path) && !Path::new(path).starts_with(other));
    files.insert(path.to_owned(), file);
}

fn edited(files: &Files, edits: Vec<(Index, Edit)>) -> Files {
    let mut files = files.clone();
    for (which, edit) in edits {
        let Some(path) = files.keys().nth(which.index(files.len().max(1))).cloned() else { break };
        let (mode, contents) = files[&path].clone();
        match edit {
            Edit::Write(path, file) => put(&mut files, path, file),
            Edit::Copy(to) => put(&mut files, to, (mode, contents)),
            Edit::Delete => files.retain(|other, _| *other != path),
            Edit::Rename(to) => {
                files.remove(&path);
                put(&mut files, to, (mode, contents));
            }
            _ if mode == Mode::Link => put(&mut files, &path, (mode, "elsewhere".into())),
            Edit::MakeExecutable => put(&mut files, &path, (Mode::Executable, contents)),
            Edit::Splice { at, removed, added } => {
                let mut lines = Vec::from_iter(contents.split_str("\n").map(<[u8]>::to_vec));
                let at = at.index(lines.len());
                lines.splice(at..lines.len().min(at + removed), added);
                put(&mut files, &path, (mode, bstr::join("\n", lines).into()));
            }
        }
    }
    files
}

fn lay_out(files: &Files, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (path, (mode, contents)) in files {
        let path = folder.join(path);
        if *mode == Mode::Link {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            symlink(OsStr::from_bytes(contents), path).unwrap();
        } else {
            write(&path, contents);
            fs::set_permissions(path, fs::Permissions::from_mode(mode.git())).unwrap();
        }
    }
}

/// Three commits of a repository, each in a folder of its own, with the first as the project.
struct History {
    scratch: TempDir,
    base: Files,
    candidate: Files,
}

impl History {
    fn new(trees: [Files; 3]) -> Self {
        let history =
            Self { scratch: TempDir::new().unwrap(), base: trees[0].clone(), candidate: trees[2].clone() };
        for (folder, files) in ["old", "middle", "new"].into_iter().zip(&trees) {
            lay_out(files, &history.scratch.path().join(folder));
            if folder == "old" {
                history.git(folder, &["init", "--template="]);
            }
            history.git(folder, &["add", "--all"]);
            history.git(folder, &["commit", "--allow-empty", "-m", "Step\n\n- one\n+ two"]);
        }
        history
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Vec<u8> {
        let output = Command::new("git")
            .args(["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "maintenance.auto=false"])
            .args(arguments)
            .current_dir(self.scratch.path().join(folder))
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs([("GIT_DIR", "../repository"), ("GIT_WORK_TREE", "."), ("GIT_CONFIG_NOSYSTEM", "1")])
            .output()
            .unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", output.stderr.as_bstr());
        output.stdout
    }

    fn diff(&self, flags: &[&str]) -> Vec<u8> {
        self.git("new", &[&["diff", "--binary", "HEAD~2", "HEAD"], flags].concat())
    }

    fn read(&self, diff: &[u8]) -> Result<Change> {
        super::super::read(diff, &self.scratch.path().join("old"), "")
    }

    #[track_caller]
    fn check(&self, form: &str, diff: &[u8]) -> Change {
        let shown = diff.to_str_lossy();
        let change = self.read(diff).unwrap_or_else(|error| panic!("{form}: {error}\n{shown}"));
        let mut files = self.base.clone();
        for old in change.files.iter().filter_map(|file| file.old.clone()) {
            assert_eq!(files.remove(&old.path), Some((old.mode, old.contents.into())), "{form}\n{shown}");
        }
        for new in change.files.iter().filter_map(|file| file.new.clone()) {
            assert_eq!(files.insert(new.path, (new.mode, new.contents.into())), None, "{form}\n{shown}");
        }
        assert_eq!(files, self.candidate, "{form}\n{shown}");
        change
    }

    /// For forms that lose what may be the only thing to tell two readings apart.
    #[track_caller]
    fn check_unless_ambiguous(&self, form: &str, diff: &[u8]) {
        if !self.read(diff).is_err_and(|error| error.cause.contains("ambiguous")) {
            self.check(form, diff);
        }
    }
}

fn renumbered(diff: &[u8], start: usize, count: isize) -> Vec<u8> {
    let header = pattern(r"(?m)^@@ -(\d+),(\d+) \+(\d+),(\d+) @@");
    let rewrite = |found: &regex::bytes::Captures| {
        let [a, b, c, d] = [1, 2, 3, 4].map(|group| found[group].to_str().unwrap().parse::<usize>().unwrap());
        let (b, d) = (b.saturating_add_signed(count), d.saturating_add_signed(count));
        format!("@@ -{},{b} +{},{d} @@", a + start, c + start)
    };
    header.replace_all(diff, rewrite).into_owned()
}

fn check_every_form(history: &History) {
    for flags in [
        &["--no-renames"][..],
        &["-B", "--no-renames"],
        &["-C", "--find-copies-harder"],
        &["--no-prefix"],
        &["--src-prefix=c/", "--dst-prefix=i/"],
        &["--src-prefix=before/", "--dst-prefix=the/after/"],
        &["-U0"],
        &["--color=always"],
        &["--stat", "--summary", "-p", "-W"],
    ] {
        history.check(&flags.join(" "), &history.diff(flags));
    }
    history.check("series", &history.git("new", &["format-patch", "--stdout", "-2"]));
    history.check("log", &history.git("new", &["log", "-p", "--binary", "--reverse", "-2"]));

    let diff = history.diff(&[]);
    let replaced = |from: &str, to: &str| pattern(from).replace_all(&diff, to.as_bytes()).into_owned();
    history.check("CRLF", &diff.replace("\n", "\r\n"));
    history.check("BOM", &[b"\xef\xbb\xbf", &*diff].concat());
    if let Ok(text) = diff.to_str() {
        let wide = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        history.check("UTF-16", &Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)));
    }
    history.check("fenced", &[b"Here:\n\n```diff\n", &*diff, b"```\n\n- Tell me.\n"].concat());
    history.check(
        "indented",
        &Vec::from_iter(diff.lines_with_terminator().flat_map(|line| [b"    ", line].concat())),
    );
    history.check("no final newline", diff.trim_end_with(|end| end == '\n'));
    history.check("blank context stripped", &replaced("(?m)^ $", ""));
    history.check("no index", &replaced("(?m)^index .*[0-9a-f] 100644\n(---)", "$1"));
    history.check_unless_ambiguous("counts too low", &renumbered(&diff, 0, -2));
    history.check_unless_ambiguous("counts too high", &renumbered(&diff, 0, 1));
    history.check_unless_ambiguous("wrong offsets", &renumbered(&diff, 100, 0));
    history.check_unless_ambiguous("bare headers", &replaced("(?m)^@@.*", "@@"));

    // A plain diff has no way to show modes, links, binary or empty files, or a file that becomes a folder.
    let files = || history.base.iter().chain(&history.candidate);
    let is_plain = |(path, (mode, contents)): (&String, &(Mode, BString))| {
        let is_also_folder = files().any(|(other, _)| other.starts_with(&format!("{path}/")));
        *mode == Mode::File && !contents.is_empty() && !contents.contains(&0) && !is_also_folder
    };
    if files().all(is_plain) {
        let plain = Command::new("diff").args(["-ruN", "old", "new"]).current_dir(&history.scratch).output();
        history.check("diff -ruN", &plain.unwrap().stdout);
    }
}

fn check_emitted(history: &History) {
    let change = history.check("git", &history.diff(&[]));
    assert_eq!(change.notes, [""; 0]);
    let emitted = git_diff(&change, "").unwrap();
    assert_eq!(history.check("emitted", &emitted), change);

    write(&history.scratch.path().join("emitted.diff"), &emitted);
    history.git("new", &["read-tree", "HEAD~2"]);
    history.git("new", &["apply", "--cached", "../emitted.diff"]);
    assert_eq!(history.git("new", &["diff", "--cached", "HEAD"]).as_bstr(), "");
}

proptest! {
    // `PROPTEST_CASES` asks for a longer run.
    #![proptest_config(ProptestConfig {
        cases: 32,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_form_gives_back_the_edited_tree(
        files in prop::collection::vec((select(PATHS), file()), 1..5),
        first in edits(),
        second in edits(),
    ) {
        let mut base = Files::new();
        files.into_iter().for_each(|(path, file)| put(&mut base, path, file));
        let middle = edited(&base, first);
        let candidate = edited(&middle, second);
        prop_assume!(candidate != base);
        let history = History::new([base, middle, candidate]);
        check_every_form(&history);
        check_emitted(&history);
    }
}
