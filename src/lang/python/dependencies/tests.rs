use super::requirement::{Audience, Listed, Requirement};
use super::{fit, locks, manifests};
use crate::model::Fit;

#[test]
fn only_the_version_that_a_change_is_about_can_prove_it() {
    for (old, new, installed, expected) in [
        ("==1.0", "==2.0", Some("2.0.0"), Fit::Fits),
        ("==1.0", "==2.0", Some("1.0"), Fit::Stale),
        ("==1.0", "==2.0", None, Fit::Stale),
        ("==2.0", "==1.0", Some("1.0"), Fit::Fits),
        (">=1.0", ">=1.5", Some("3.0"), Fit::Fits),
        (">=1.5", ">=1.0", Some("3.0"), Fit::AboveTheLoweredBound),
        (">=1.5", ">=1.0", Some("1.0"), Fit::Fits),
        (">=1.5", "", Some("3.0"), Fit::AboveTheLoweredBound),
        (">=1,<2", ">=1,<3", Some("1.9"), Fit::OlderThanWhatIsNew),
        (">=1,<2", ">=1,<3", Some("2.1"), Fit::Fits),
        ("==1.0", "==2.0; sys_platform == 'win32'", None, Fit::MayNotApply),
        ("==1.0; python_version >= '3'", "==2.0; python_version >= '3'", Some("1.0"), Fit::Stale),
        ("==1.0; python_version < '3'", "==2.0; python_version < '3'", Some("3.0"), Fit::MayNotApply),
        ("==1.0", "[fast]==1.0", Some("1.0"), Fit::NewExtra),
        ("[fast]==1.0", "[Fast]==2.0", Some("2.0"), Fit::Fits),
    ] {
        let parse = |versions| Requirement::parse(&format!("money{versions}"), Audience::Everyone).unwrap();
        let installed = installed.map(|version| version.parse().unwrap());
        assert_eq!(fit(Some(&parse(old)), &parse(new), installed), expected, "{old} to {new}");
    }
}

fn entries(listed: &Listed) -> Vec<(&str, bool)> {
    listed.requirements.iter().map(|entry| (entry.text.as_str(), entry.is_for_developers())).collect()
}

#[test]
fn hashes_and_comments_are_layout_and_an_index_or_a_link_is_a_source() {
    let text = "# Pins\r\n-i https://example.invalid\r\nPy_Money[fast]==2.0 \\\r\n    --hash=sha256:00  # why\r\nx @ file:///x\r\n";
    let listed = manifests::read("requirements.txt", text).unwrap();
    assert_eq!(entries(&listed), [("Py_Money[fast]==2.0", false)]);
    assert_eq!(listed.requirements[0].name, "py-money");
    assert_eq!(Vec::from_iter(listed.sources), ["-i https://example.invalid", "x @ file:///x"]);
}

#[test]
fn poetrys_constraints_are_ranges() {
    let text = "[tool.poetry.dependencies]\na = '^0.4.1'\nb = '~1.2.3'\nc = '2.0'\n[tool.poetry.group.dev.dependencies]\nd = '*'\n";
    let listed = manifests::read("pyproject.toml", text).unwrap();
    assert_eq!(
        entries(&listed),
        [("a>=0.4.1,<0.5", false), ("b>=1.2.3,<1.3", false), ("c==2.0", false), ("d", true)]
    );
}

#[test]
fn what_only_a_developers_tool_needs_is_for_developers_too() {
    let text = r#"package = [
        { name = "shop", source = { editable = "." }, dependencies = [{ name = "money" }], dev-dependencies = { dev = [{ name = "tidy" }] } },
        { name = "money", version = "1", dependencies = [{ name = "digits" }] },
        { name = "digits", version = "1" },
        { name = "tidy", version = "1", dependencies = [{ name = "colours" }, { name = "digits" }] },
        { name = "colours", version = "1" },
    ]"#;
    let listed = locks::read("uv.lock", text).unwrap();
    assert_eq!(
        entries(&listed),
        [("money==1", false), ("digits==1", false), ("tidy==1", true), ("colours==1", true)]
    );
}

#[test]
fn the_projects_own_packages_are_no_dependencies() {
    let text = "[project]\nname = 'Shop'\ndependencies = ['money', 'core']\noptional-dependencies.all = ['shop[fast]']\n\
                [tool.uv.sources]\ncore = { workspace = true }\n";
    assert_eq!(entries(&manifests::read("pyproject.toml", text).unwrap()), [("money", false)]);
}
