//! The Action's script, the pre-commit hook and the recipes in docs/ci.md.

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use support::{Ran, Repo, binary, venv};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

/// Runs a program with verdiff on PATH, and the folder and variables that verdiff would get.
fn run(repo: &Repo, program: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
    let (bin, verdiff) = (repo.beside("bin"), repo.command(&[]));
    if fs::create_dir(&bin).is_ok() {
        symlink(binary(), bin.join("verdiff")).unwrap();
    }
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&repo.root).env_clear();
    command.envs(verdiff.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    command.envs(variables.iter().copied()).output().unwrap().into()
}

/// The step's result, its outputs and the job's summary.
fn judge(repo: &Repo, inputs: &[(&str, &str)]) -> (Ran, String, String) {
    let files = [("GITHUB_OUTPUT", "../outputs"), ("GITHUB_STEP_SUMMARY", "../summary")];
    files.iter().for_each(|(_, path)| _ = repo.write(path, ""));
    let variables = [&files, inputs, &[("RUNNER_TEMP", repo.tmp.to_str().unwrap())]].concat();
    let ran = run(repo, &format!("{SOURCE}/scripts/action"), &["judge"], &variables);
    (ran, repo.read("../outputs"), repo.read("../summary"))
}

#[test]
fn the_action_annotates_sums_up_and_fails_as_verdiff_does() {
    let repo = Repo::depot(&[]);
    repo.change_untested().commit();
    let (ran, outputs, summary) = judge(&repo, &[("VERDIFF_BASE", "HEAD~")]);
    assert!(ran.code == 3 && ran.stdout.contains("\n::error file=depot/stock.py,line=20,"), "{ran:#?}");
    assert!(outputs.contains("verdict=UNPROVEN\n") && summary.starts_with("### verdiff: UNPROVEN"));
    let reports = outputs.lines().find_map(|line| line.strip_prefix("reports=")).unwrap();
    assert_eq!(fs::read_dir(reports).unwrap().count(), 4);

    let id = ran.stdout.split(['[', ']']).nth(1).unwrap();
    let (ran, ..) = judge(
        &repo,
        &[("VERDIFF_BASE", "HEAD~"), ("VERDIFF_ARGS", &format!("--waive={id}=it's $(fine) *\n\n"))],
    );
    assert!(ran.code == 0 && ran.stdout.contains("%0AWaived: it's $(fine) *\n"), "{ran:#?}");
    for base in ["absent", "0000000000"] {
        let (ran, outputs, _) = judge(&repo, &[("VERDIFF_BASE", base)]);
        assert_eq!((ran.code, &*outputs), (2, ""), "{ran:#?}");
    }
}

#[test]
fn the_action_passes_each_shard_and_judges_the_merge() {
    let repo = Repo::depot(&[]);
    repo.refactor().commit();
    fs::create_dir(repo.beside("evidence")).unwrap();
    for (name, command) in [("a", "pytest -k total"), ("b", "pytest -k 'not total'")] {
        let file = format!("../evidence/{name}.json");
        let shard =
            [("VERDIFF_BASE", "HEAD~"), ("VERDIFF_TEST_CMD", command), ("VERDIFF_EVIDENCE_OUT", &file)];
        let (ran, outputs, summary) = judge(&repo, &shard);
        assert!(ran.code == 0 && outputs.contains("verdict=UNPROVEN") && summary.is_empty(), "{ran:#?}");
    }
    let (ran, outputs, _) = judge(&repo, &[("VERDIFF_MERGE", "../evidence"), ("VERDIFF_ARGS", "--legs=2")]);
    assert!(ran.code == 0 && outputs.contains("verdict=SAFE\n"), "{ran:#?}");
}

#[test]
fn what_the_action_keeps_of_one_job_is_the_base_of_the_next() {
    let repo = Repo::depot(&[]);
    let folder = repo.beside("kept").display().to_string();
    let base_was_cached = || {
        let (ran, outputs, _) = judge(&repo, &[("VERDIFF_BASE", "HEAD~"), ("VERDIFF_CACHE", &folder)]);
        let reports = outputs.lines().filter_map(|line| line.strip_prefix("reports=")).next_back();
        assert_eq!(ran.code, 0, "{ran:#?}");
        fs::read_to_string(format!("{}/report.json", reports.unwrap())).unwrap().contains("\"cached\": true")
    };
    repo.refactor().commit();
    assert!(!base_was_cached());
    repo.edit("depot/stock.py", "count - wanted", "-wanted + count").commit();
    assert!(base_was_cached());
}

#[test]
fn the_hook_stops_a_breaking_commit_and_no_other() {
    let hooks = fs::read_to_string(format!("{SOURCE}/.pre-commit-hooks.yaml")).unwrap();
    let entry = hooks.lines().find_map(|line| line.trim().strip_prefix("entry: ")).unwrap();
    let repo = Repo::depot(&[]);
    let hook = |more: &str| run(&repo, "sh", &["-c", &format!("{entry} {more}")], &[]).code;
    assert_eq!(hook(""), 0);
    repo.break_total().git(&["add", "-u"]);
    assert_eq!((hook(""), hook("--affected --allow=scope-narrowed")), (1, 1));
    repo.git(&["reset", "-q", "--hard"]);
    repo.refactor().git(&["add", "-u"]);
    assert_eq!((hook(""), hook("--affected --allow=scope-narrowed")), (0, 0));
    assert_eq!(hook("--base absent"), 2);
}

#[test]
fn the_action_and_the_recipes_fit_their_schemas() {
    let (repo, guide) = (Repo::empty(), fs::read_to_string(format!("{SOURCE}/docs/ci.md")).unwrap());
    let recipes = guide.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let recipes = recipes.filter(|recipe| !recipe.starts_with("repos:"));
    let action = fs::read_to_string(format!("{SOURCE}/action.yml")).unwrap();
    let schema = |recipe: &str| if recipe.contains("\njobs:") { "github-workflows" } else { "gitlab-ci" };
    let files =
        Vec::from_iter(recipes.map(|recipe| (schema(recipe), recipe)).chain([("github-actions", &*action)]));
    assert_eq!(files.len(), 9);
    for (schema, text) in files {
        repo.write("file.yml", text);
        let check = venv().join("bin/check-jsonschema");
        let ran = run(&repo, check.to_str().unwrap(), &["--builtin-schema", schema, "file.yml"], &[]);
        assert_eq!(ran.code, 0, "{ran:#?}");
    }
}

#[test]
fn the_action_installs_a_release_with_the_right_digest_and_otherwise_asks_for_a_build() {
    let (repo, tag) = (Repo::of(&[("file", "")]), concat!("v", env!("CARGO_PKG_VERSION")));
    repo.git(&["tag", "--annotate", "--message", "Release", tag]);
    let pack = format!(
        "mkdir -p releases/download/{tag} && cd releases/download/{tag} && cp /bin/true verdiff && \
         tar -czf verdiff-x86_64-unknown-linux-gnu.tar.gz verdiff && sha256sum *.gz >SHA256SUMS"
    );
    assert!(Command::new("sh").args(["-c", &pack]).current_dir(&repo.root).status().unwrap().success());
    // The exit code, whether a binary is put on PATH, and whether a build is asked for.
    let find = |variables: &[(&str, &str)]| {
        repo.write("../path", "").write("../outputs", "");
        let mut step = Command::new(format!("{SOURCE}/scripts/action"));
        step.arg("find").current_dir(&repo.root).env_clear().env("PATH", "/usr/bin:/bin");
        step.env("GITHUB_SERVER_URL", format!("file://{}", repo.root.parent().unwrap().display()));
        step.envs([
            ("VERDIFF_REPOSITORY", "repo"),
            ("VERDIFF_REF", tag),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        step.envs([("GITHUB_PATH", "../path"), ("GITHUB_OUTPUT", "../outputs")]);
        step.envs([("RUNNER_TEMP", &repo.tmp), ("RUNNER_TOOL_CACHE", &repo.tmp)]);
        let ran: Ran = step.envs(variables.iter().copied()).output().unwrap().into();
        let is_installed = fs::exists(format!("{}/verdiff", repo.read("../path").trim())).unwrap();
        (ran.code, is_installed, repo.read("../outputs").starts_with("build-key="))
    };
    let (installs, builds) = ((0, true, false), (0, false, true));
    assert_eq!(find(&[]), installs);
    assert_eq!(find(&[("VERDIFF_REF", repo.git(&["rev-parse", "HEAD"]).trim())]), installs);
    assert_eq!(find(&[("VERDIFF_SHA256", "0123")]), (2, false, false));
    for other in [("VERDIFF_REF", "main"), ("VERDIFF_REF", &"a".repeat(40)), ("RUNNER_ARCH", "ARM64")] {
        assert_eq!(find(&[other]), builds, "{other:?}");
    }
}
