//! Stands in for the compiler. It builds the project's crates from the shadow, and reports those that do not compile.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::artifacts::{self, Artifact, Harness};
use super::session::{Ended, Session, become_command, code_of, is_in_a_test, values};
use super::shadow::{self, Shadow, Withdrawal};
use super::{failures, probes};
use crate::lang::rust::builds::SHARED_MARK;

/// How many errors a finding quotes.
const ERRORS_SHOWN: usize = 3;

/// One line of what the compiler tells cargo.
#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: String,
    spans: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    file_name: PathBuf,
    byte_start: usize,
    byte_end: usize,
    is_primary: bool,
}

/// How one run of the compiler went.
struct Attempt {
    code: u8,
    /// All that it said, but for the news of finished files, which cargo gets at once.
    lines: Vec<String>,
}

/// One crate of the project, as cargo asks for it.
struct Compilation<'a> {
    session: &'a Session,
    compiler: &'a str,
    arguments: Vec<String>,
    /// The root's place among the arguments.
    root: usize,
}

/// `command` is the compiler with its arguments. Cargo puts the lane before it for a member of the workspace.
pub fn run(session: &Session, command: &[String]) -> Ended {
    let is_in_the_lane = command.first().is_some_and(|first| Path::new(first) == session.plan.lane);
    let command = &command[usize::from(is_in_the_lane)..];
    let root = command.iter().position(|argument| argument.ends_with(".rs"));
    let is_for_cargo = values(command, "-C").any(|option| option.starts_with("metadata="));
    let Some(root) = root.filter(|_| is_for_cargo) else { return become_command(command) };
    let suffix = values(command, "-C").find_map(|option| option.strip_prefix("extra-filename="));
    let crate_name = values(command, "--crate-name").next().unwrap_or_default();
    let is_a_build_script = crate_name.starts_with("build_script_");
    let name = match suffix {
        _ if is_a_build_script => artifacts::name_of_the_build_script(),
        Some(suffix) => artifacts::name_of(suffix),
        None => format!("lib{crate_name}"),
    };
    let [package, version] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| std::env::var(name).unwrap_or_default());
    let mut artifact =
        Artifact { package, version, dependencies: artifacts::given(command), ..Artifact::default() };

    let own_root = session.in_project(command[root].as_ref());
    // The name of a library for another language has no hash in it, so that too is one file for all lanes.
    if own_root.is_some() && (!is_in_the_lane || suffix.is_none()) {
        let mark = session.plan.target.join(SHARED_MARK);
        fs::create_dir_all(mark.with_file_name("")).and_then(|()| fs::write(mark, ""))?;
    }
    let is_built_here = values(command, "--target").all(|target| target == session.plan.host);
    let is_the_compiler = Path::new(&command[0]).ends_with("rustc");
    let Some(own_root) = own_root.filter(|_| is_built_here && is_the_compiler) else {
        artifact.write(session, &name)?;
        return become_command(&[command, &probes::search_path(session)].concat());
    };
    // Every crate of the project gets these, since a macro with probes in it may be used by one that has none.
    let arguments = [&command[1..], &probes::arguments(session, &command[0])?].concat();
    let compilation = Compilation { session, compiler: &command[0], arguments, root: root - 1 };
    let attempt = compilation.build()?;
    attempt.lines.iter().for_each(|line| eprintln!("{line}"));
    if attempt.code == 0 {
        artifact.root = own_root;
        compilation.describe(&mut artifact, suffix.unwrap_or(""))?;
        artifact.write(session, &name)?;
        // What a set-up command builds, it builds for the tests.
        if session.plan.has_a_set_up && !artifact.root.contains("examples/") {
            artifacts::report(session, &artifacts::linked(session, [name]))?;
        }
    } else if !is_in_a_test() {
        compilation.report_failure(&attempt, &own_root)?;
    }
    Ok(attempt.code)
}

impl Attempt {
    fn errors(&self) -> impl Iterator<Item = Diagnostic> {
        let diagnostics = self.lines.iter().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
        diagnostics.filter(|diagnostic| {
            diagnostic.level.starts_with("error") && !diagnostic.rendered.contains("aborting due to")
        })
    }
}

impl Compilation<'_> {
    fn build(&self) -> io::Result<Attempt> {
        const LENIENT: &[&str] = &["--cap-lints=allow"];
        let plan = &self.session.plan;
        if plan.files.is_empty() {
            return self.compile(None, &[]);
        }
        let package = std::env::var_os("CARGO_MANIFEST_DIR").map_or(plan.root.clone(), PathBuf::from);
        let shadow = Shadow::prepare(self.session, &package)?;
        if !plan.mutants.is_empty() {
            loop {
                let before = self.withdrawn()?;
                let attempt = self.compile(Some(&shadow), LENIENT)?;
                if attempt.code == 0 || !self.withdraw_mutants(&shadow, &attempt, &before)? {
                    return Ok(attempt);
                }
            }
        }
        let probed = self.compile(Some(&shadow), &[])?;
        if probed.code == 0 {
            return Ok(probed);
        }
        // The text as it is written decides, and gives the message. A lint that only probes set off does not count.
        let plain = self.compile(None, &[])?;
        if plain.code == 0 { self.compile(Some(&shadow), LENIENT) } else { Ok(plain) }
    }

    fn compile(&self, shadow: Option<&Shadow>, more: &[&str]) -> io::Result<Attempt> {
        let mut command = Command::new(self.compiler);
        let mut arguments = self.arguments.clone();
        if let Some(shadow) = shadow {
            command.current_dir(shadow.of(&std::env::current_dir()?));
            arguments[self.root] = shadow.of(arguments[self.root].as_ref()).display().to_string();
            arguments.push(format!(
                "--remap-path-prefix={}={}",
                shadow.top.display(),
                self.session.plan.top.display()
            ));
        }
        // Cargo caps the lints of a crate that is no member of the workspace, and the option cannot be given twice.
        let is_capped = values(&arguments, "--cap-lints").next().is_some();
        let mut compiler = command
            .args(arguments)
            .args(if is_capped { &[] } else { more })
            .stderr(Stdio::piped())
            .spawn()?;
        let mut lines = Vec::new();
        for line in compiler
            .stderr
            .take()
            .into_iter()
            .flat_map(|said| BufReader::new(said).lines())
            .map_while(Result::ok)
        {
            if line.starts_with(r#"{"$message_type":"artifact""#) {
                eprintln!("{line}")
            } else {
                lines.push(line)
            }
        }
        Ok(Attempt { code: code_of(compiler.wait()?), lines })
    }

    fn withdrawn(&self) -> io::Result<BTreeSet<usize>> {
        Ok(&shadow::withdrawn(self.session, Withdrawal::Unviable)?
            | &shadow::withdrawn(self.session, Withdrawal::Suspect)?)
    }

    /// Takes out the mutants that the errors point at. `before` were out already. Returns whether any was left to take.
    fn withdraw_mutants(
        &self,
        shadow: &Shadow,
        attempt: &Attempt,
        before: &BTreeSet<usize>,
    ) -> io::Result<bool> {
        let in_file =
            |place: &Place, range: Option<&Range<usize>>| match self.session.in_project(&place.file_name) {
                Some(file) => shadow.mutants_in(&file, range).map(|slots| &slots - before),
                None => Ok(BTreeSet::new()),
            };
        let (mut unviable, mut suspects) = (BTreeSet::new(), BTreeSet::new());
        for mut error in attempt.errors() {
            error.spans.sort_by_key(|place| !place.is_primary);
            for place in &error.spans {
                suspects.append(&mut in_file(place, None)?);
                let mut found = in_file(place, Some(&(place.byte_start..place.byte_end)))?;
                if found.len() > 1 {
                    // The error is about a whole expression, which begins with the text of its outermost mutant.
                    found = Some(in_file(place, Some(&(place.byte_start..place.byte_start + 1)))?)
                        .filter(|first| !first.is_empty())
                        .unwrap_or(found);
                }
                if !found.is_empty() {
                    unviable.append(&mut found);
                    break;
                }
            }
        }
        if suspects.is_empty() {
            suspects = &self.session.plan.mutants - before;
        }
        let (slots, why) = if unviable.is_empty() {
            (suspects, Withdrawal::Suspect)
        } else {
            (unviable, Withdrawal::Unviable)
        };
        shadow.withdraw(&slots, why)?;
        Ok(self.withdrawn()?.len() > before.len())
    }

    /// Fills in what the compiler knows of a crate that it has built.
    fn describe(&self, artifact: &mut Artifact, suffix: &str) -> io::Result<()> {
        let arguments = &self.arguments;
        let value = |option| values(arguments, option).next().unwrap_or_default();
        let list = Path::new(value("--out-dir")).join(format!("{}{suffix}.d", value("--crate-name")));
        // Cargo is to look at the times of the real files.
        let top = self.session.plan.top.display().to_string().replace(' ', "\\ ");
        let inputs = fs::read_to_string(&list)?
            .replace(&self.session.folder("shadow")?.display().to_string().replace(' ', "\\ "), &top);
        fs::write(&list, &inputs)?;
        let files =
            inputs.lines().filter_map(|line| line.strip_suffix(':')).map(|file| file.replace("\\ ", " "));
        artifact.files = files.filter_map(|file| self.session.in_project(file.as_ref())).collect();
        artifact.harness = match (
            arguments.iter().any(|argument| argument == "--test"),
            values(arguments, "--cfg").any(|cfg| cfg == "test"),
        ) {
            (true, _) => Harness::Libtest,
            (_, true) => Harness::Custom,
            _ => Harness::None,
        };
        let cfg =
            Command::new(self.compiler).args(arguments).arg("--print=cfg").stderr(Stdio::null()).output()?;
        artifact.cfg = String::from_utf8_lossy(&cfg.stdout).lines().map(str::to_owned).collect();
        artifact.unviable = shadow::withdrawn(self.session, Withdrawal::Unviable)?;
        artifact.left_out = shadow::withdrawn(self.session, Withdrawal::Suspect)?;
        Ok(())
    }

    fn report_failure(&self, attempt: &Attempt, root: &str) -> io::Result<()> {
        let errors = Vec::from_iter(attempt.errors().take(ERRORS_SHOWN));
        // A compiler that was killed, or ran out of space, has said nothing about the code.
        if errors.is_empty() || attempt.code != 1 {
            return Ok(());
        }
        let places = errors.iter().flat_map(|error| &error.spans).filter(|place| place.is_primary);
        let file = places.filter_map(|place| self.session.in_project(&place.file_name)).next();
        let message =
            String::from_iter(errors.iter().map(|error| strip_ansi_escapes::strip_str(&error.rendered)));
        self.session.cannot_load(file.as_deref().unwrap_or(root), failures::of_a_build(&message))
    }
}
