use std::path::Path;

use super::{Asked, Reading, nox, tox};

fn command(file: &str, arguments: &str) -> Reading<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lang/python/sessions/fixtures");
    let read_file = |path: &str| std::fs::read_to_string(folder.join(path)).ok().filter(|_| path == file);
    let arguments = shlex::split(arguments).unwrap();
    let asked = Asked::new("tool", &arguments, &["-e"]).unwrap();
    let session = match file {
        "noxfile.py" => nox::read(&read_file, &asked),
        _ => tox::read(&read_file, &asked, Path::new("/shop")),
    };
    session.map(|session| session.command())
}

#[test]
fn tox_gives_the_variables_and_commands_of_one_environment() {
    let shared = "export DJANGO_SETTINGS_MODULE=shop.settings && export PYTHONPATH=/shop/src";
    let commands = |paths| {
        format!(
            "python -m compileall -q shop && python -m pytest -m 'not slow' {paths} && {{ pip check || true; }}"
        )
    };
    assert_eq!(
        command("tox.ini", "").unwrap(),
        format!("{shared} && export MODE='quick run' && {}", commands("tests"))
    );
    assert_eq!(
        command("tox.ini", "-epy311-django42 -- -x api").unwrap(),
        format!("{shared} && export OLD=1 && {}", commands("-x api"))
    );
}

#[test]
fn tox_is_read_from_toml_too() {
    assert_eq!(
        command("tox.toml", "-e 3.13").unwrap(),
        "export MODE=test && cd api && pytest -m 'not slow' tests"
    );
}

#[test]
fn nox_gives_the_plain_calls_of_one_session() {
    assert_eq!(command("noxfile.py", "").unwrap(), "export MODE=test && TZ=UTC pytest tests");
    assert_eq!(command("noxfile.py", "-e tests-3.13 -- -x").unwrap(), "export MODE=test && TZ=UTC pytest -x");
}

#[test]
fn what_cannot_be_read_is_named() {
    assert_eq!(command("tox.ini", "-e lint").unwrap_err(), "verdiff does not know `{unheard_of}`");
    assert_eq!(
        command("noxfile.py", "-e by-platform").unwrap_err(),
        "verdiff does not read `if session.interactive:`"
    );
    assert_eq!(command("noxfile.py", "-e docs").unwrap_err(), "noxfile.py has no session `docs`");
    assert_eq!(command("setup.cfg", "").unwrap_err(), "the base has no settings for tox");
}
