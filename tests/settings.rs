//! `verdiff.toml`, and the limits on what verdiff reads.

mod support;

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use support::Repo;

const MIB: u64 = 1 << 20;

/// The settings are committed; the change is not.
fn with_settings(bytes: &[u8]) -> Repo {
    let repo = Repo::depot(&[]);
    fs::write(repo.root.join("verdiff.toml"), bytes).unwrap();
    repo.commit().change_untested();
    repo
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (text, words) in [
        ("levle = 'branch'", "unknown field `levle`"),
        ("test_cmd = 'pytest'", "`test-cmd`"),
        ("level = 'deep'", "`statement`"),
        ("\ntimeout = '60'", "line 2"),
        ("timeout = -1", "timeout"),
        ("timeout = 0", "at least 1 second"),
        ("min-proven = 101", "from 0 to 100"),
        ("min-proven = nan", "from 0 to 100"),
        ("test-cmd = ' '", "test-cmd is empty"),
        ("test-cmd = pytest -q", "line 1"),
        ("allow = ['test-regressed']", "nothing excuses"),
        ("allow = ['uncovered']", "no finding code"),
        ("allow = [{ code = 'timeout', path = ['a'] }]", "unknown field `path`"),
        ("inert = ['docs/[']", "docs/["),
        ("[tool.verdiff]\nlevel = 'branch'", "unknown field `tool`"),
    ] {
        with_settings(text.as_bytes()).run(&["verify"]).refuses(words);
    }
    with_settings(b"# caf\xe9\n").run(&["verify"]).refuses("not UTF-8");
    with_settings(&vec![b'#'; 2 << 20]).run(&["verify"]).refuses("limit of 1 MiB");
}

#[test]
fn the_file_cannot_open_the_sandbox() {
    for (text, flag) in [
        ("pass-env = ['TOKEN']", "--pass-env"),
        ("bind = ['/home']", "--bind"),
        ("allow_network = true", "--allow-network"),
        ("isolation = 'copy'", "--isolation"),
        ("cache-dir = 'cache'", "--cache-dir"),
    ] {
        with_settings(text.as_bytes()).run(&["verify"]).refuses(&format!("give {flag} on the command line"));
    }
}

#[test]
fn a_link_in_its_place_is_not_followed() {
    let repo = Repo::depot(&[]);
    fs::write(repo.home.join("key"), "sample-secret").unwrap();
    symlink(repo.home.join("key"), repo.root.join("verdiff.toml")).unwrap();
    let diff = repo.commit().refactor().stash_as_diff();
    repo.run(&["verify", "--diff", &diff]).refuses("verdiff.toml is not a plain file");
    repo.refactor().run(&["verify"]).refuses("verdiff.toml is not a plain file");
}

#[test]
fn the_file_is_read_as_windows_saves_it() {
    let text = "\u{feff}# Réglages\r\ntest-cmd = 'pytest -q'\r\n";
    for bytes in [text.into(), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))] {
        let ran = with_settings(&bytes).run(&["doctor"]);
        assert!(ran.stdout.contains(" pytest -q\n"), "{ran:#?}");
    }
}

#[test]
fn the_base_decides_and_the_command_line_overrides_it() {
    let repo = with_settings(b"level = 'statement'\ntest-cmd = 'false'\n");
    repo.write("verdiff.toml", "level = 'branch'\nallow = ['not-executed']\n");
    let judged = repo.verify(&["--test-cmd", "pytest", "--timeout", &u64::MAX.to_string()]);
    judged.finding("not-executed");
    assert_eq!((judged.code, &judged.report["level"]), (3, &"statement".into()));
}

#[test]
fn with_base_the_named_commit_decides_and_not_the_merge_base() {
    let repo = Repo::depot(&[]);
    repo.git(&["branch", "topic"]);
    repo.write("verdiff.toml", "allow = ['not-executed']\n").commit().git(&["checkout", "-q", "topic"]);
    let judged = repo.change_untested().commit().verify(&["--base", "main"]);
    assert_eq!(judged.is("UNPROVEN", &["not-executed"]).code, 0);
}

#[test]
fn a_diff_or_a_file_past_its_limit_is_refused() {
    let repo = Repo::depot(&[]);
    repo.run(&["verify", "--diff", "/dev/zero"]).refuses("32 MiB");
    File::create(repo.root.join("dump.bin")).unwrap().set_len(33 * MIB).unwrap();
    repo.run(&["verify"]).refuses("dump.bin is over the limit of 32 MiB");
}

#[test]
fn code_past_its_limits_is_never_safe() {
    let repo = Repo::depot(&[]);
    repo.write("depot/deep.py", &format!("X = {}1\n", "1 + ".repeat(1_500)));
    repo.write("depot/long.py", &format!("X = 1\n#{}\n", " ".repeat(8 * MIB as usize)));
    let judged = repo.verify(&[]);
    let findings = judged.report["findings"].to_string();
    assert!(judged.code != 0 && findings.contains("1000 levels") && findings.contains("8 MiB"), "{findings}");
}

#[test]
fn evidence_past_its_limit_is_refused() {
    let repo = Repo::depot(&[]);
    repo.refactor();
    for (size, words) in [("2G", "over 1024 MiB of evidence"), ("65M", "event of over 64 MiB")] {
        let command = format!("truncate -s {size} \"$VERDIFF_RUN/out/events-0\"");
        repo.run(&["verify", "--test-cmd", &command]).refuses(words);
    }
}

#[test]
fn only_the_end_of_a_long_output_is_kept() {
    let repo = Repo::depot(&[]);
    let command = "head -c 50000000 /dev/zero | tr '\\0' x; echo last words; exit 1";
    let findings = repo.refactor().verify(&["--test-cmd", command]).report["findings"].to_string();
    assert!(findings.contains("xlast words") && findings.len() < 64 * 1024, "{} bytes", findings.len());
}
