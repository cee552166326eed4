//! What the program says about itself agrees with the manual.

mod support;

use std::fs;
use std::path::Path;

use support::Repo;

fn published(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)).unwrap()
}

#[test]
fn the_published_pages_are_the_programs_own() {
    for (command, name) in
        [(&["explain", "--markdown"][..], "findings.md"), (&["schema"], "report.schema.json")]
    {
        let is_current = Repo::empty().run(command).stdout == published(name);
        assert!(is_current, "run: cargo run -- {} > docs/{name}", command.join(" "));
    }
}

#[test]
fn explain_has_the_manuals_words() {
    let (repo, manual) = (Repo::empty(), published("findings.md"));
    let list = repo.run(&["explain"]).stdout;
    assert_eq!(list.lines().count(), manual.matches("\n### ").count());
    let text = repo.run(&["explain", "branch-not-taken"]).stdout;
    let parts: Vec<&str> = text.trim_end().split("\n\n").collect();
    assert_eq!(parts[0], "branch-not-taken: UNPROVEN, from level branch, needs code");
    assert!(parts[2].starts_with("Example: ") && manual.contains(&parts[1..].join("\n\n")), "{text}");
    repo.run(&["explain", "not-execute"]).refuses("not-executed");
}

#[test]
fn bash_completes_a_format() {
    let script = Repo::empty().run(&["completions", "bash"]).stdout
        + "COMP_WORDS=(verdiff show --format ma); COMP_CWORD=3; _verdiff verdiff ma --format; echo $COMPREPLY";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, script).unwrap();
    let output = std::process::Command::new("bash").arg(file.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "markdown\n");
}
