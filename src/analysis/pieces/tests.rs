//! How files that are not code are cut, and what each revert leaves.

use super::split;
use crate::model::{FileChange, Mode, Piece, Split, Version};

fn change(path: &str, base: Option<&str>, candidate: Option<&str>) -> FileChange {
    let version = |text: &str| Version { path: path.to_owned(), mode: Mode::File, contents: text.into() };
    FileChange { old: base.map(version), new: candidate.map(version) }
}

fn pieces(file: &FileChange) -> Vec<Piece> {
    match split(0, file) {
        Split::Pieces(pieces) => pieces,
        Split::TooMany(count) => panic!("{count} pieces"),
    }
}

/// The text that a way to revert the piece leaves.
fn left_by(piece: &Piece, way: usize, file: &FileChange) -> String {
    let version = piece.reverts[way].version(0, file).expect("the file is still there");
    String::from_utf8(version.contents).unwrap()
}

/// `expected` has each piece's name, and the text that is left without it.
#[track_caller]
fn check(path: &str, base: &str, candidate: &str, expected: &[(&str, &str)]) {
    let file = change(path, Some(base), Some(candidate));
    let found: Vec<_> =
        pieces(&file).iter().map(|piece| (piece.name.clone(), left_by(piece, 0, &file))).collect();
    let found: Vec<_> = found.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert_eq!(found, expected);
}

#[test]
fn keys_on_one_line_of_json_are_separate_pieces() {
    let expected = [("`a`", r#"{"a": 1, "b": 3}"#), ("`b`", r#"{"a": 2}"#)];
    check("x.json", r#"{"a": 1}"#, r#"{"a": 2, "b": 3}"#, &expected);
}

#[test]
fn each_leaf_of_a_new_value_is_a_piece() {
    let expected = [("`b.c`", r#"{"a": 1, "b": {"d": [2]}}"#), ("`b.d[0]`", r#"{"a": 1, "b": {"c": 1}}"#)];
    check("x.json", r#"{"a": 1}"#, r#"{"a": 1, "b": {"c": 1, "d": [2]}}"#, &expected);
}

#[test]
fn each_removed_element_is_put_back_alone() {
    check(
        "x.json",
        "[1, 2, 3]",
        "[2]",
        &[("the removal of `[0]`", "[1, 2]"), ("the removal of `[2]`", "[2, 3]")],
    );
    check("x.json", "[1, 2]", "[]", &[("the removal of `[0]`", "[1]"), ("the removal of `[1]`", "[2]")]);
}

#[test]
fn the_order_of_keys_is_no_mere_layout() {
    let file = change("x.json", Some(r#"{"a": 1, "b": 2}"#), Some(r#"{"b": 2, "a": 1}"#));
    let [piece] = &pieces(&file)[..] else { panic!("one key moved") };
    assert_eq!(left_by(piece, 0, &file), r#"{"a": 1, "b": 2}"#);
}

#[test]
fn layout_alone_is_no_piece() {
    check("x.json", r#"{"a":["\u0061"]}"#, "{\n  \"a\": [\"a\"]\n}\n", &[]);
    check("x.toml", "[s]\na='x'\n", "# About.\n[s]\na = \"x\" # Why.\n", &[]);
    check("x.yml", "a: [é, 1]\n", "# About.\na:\n  - 'é'\n  - 1\n", &[]);
    check("x.ini", "[s]\na=1\n", "; About.\n[s]\n\na = 1\n", &[]);
}

#[test]
fn what_looks_like_layout_and_changes_the_meaning_is_a_piece() {
    check("x.json", "[1]\n", "[1,]\n", &[("`[1,]`", "[1]\n")]);
    check("x.yml", "a: no\n", "a: 'no'\n", &[("`a`", "a: no\n")]);
    check("x.yml", "a: |\n  b\n", "a: |-\n  b\n", &[("`a`", "a: |\n  b\n")]);
    check("x.toml", "a = 1\n", "a = 1.0\n", &[("`a`", "a = 1\n")]);
}

#[test]
fn toml_is_cut_by_key_and_element() {
    let expected = [
        ("`s.a[1]`", "[s]\na = [1]\n\n[t]\nb = 1\nc = 2\n"),
        ("`t.b`", "[s]\na = [1, 2]\n\n[t]\nc = 2\n"),
        ("`t.c`", "[s]\na = [1, 2]\n\n[t]\nb = 1\n"),
    ];
    check("x.toml", "[s]\na = [1]\n", "[s]\na = [1, 2]\n\n[t]\nb = 1\nc = 2\n", &expected);
}

#[test]
fn yaml_is_cut_by_key_and_element() {
    let expected = [
        ("`é[1].n`", "é:\n  - n: a\n  - v: 2\nz: 1\n"),
        ("`é[1].v`", "é:\n  - n: a\n  - n: b\nz: 1\n"),
        ("the removal of `y`", "é:\n  - n: a\n  - n: b\n    v: 2\ny: 0\nz: 1\n"),
    ];
    check("x.yaml", "é:\n  - n: a\ny: 0\nz: 1\n", "é:\n  - n: a\n  - n: b\n    v: 2\nz: 1\n", &expected);
}

#[test]
fn ini_is_cut_by_key() {
    let expected = [("`s.a`", "[s]\na = 1\nb = 3\n"), ("`s.b`", "[s]\na = 1\n  2\n")];
    check("x.ini", "[s]\na = 1\n", "[s]\na = 1\n  2\nb = 3\n", &expected);
}

#[test]
fn neighbouring_rows_do_not_carry_each_other() {
    let expected = [("`aa,0`", "b,2\nc,2\n"), ("`b,2`", "aa,0\nb,1\nc,2\n"), ("`c,2`", "aa,0\nb,2\nc,1\n")];
    check("x.csv", "b,1\nc,1\n", "aa,0\nb,2\nc,2\n", &expected);
    check("x.csv", "a,1", "a,1\nb,\"x\ny\"\n", &[("`b,\"x y\"`", "a,1\n")]);
}

#[test]
fn each_new_column_of_a_table_leaves_valid_sql() {
    let expected = [("`b INT,`", "t (\n a INT,\n c INT\n);\n"), ("`c INT`", "t (\n a INT,\n b INT\n);\n")];
    check("x.sql", "t (\n a INT\n);\n", "t (\n a INT,\n b INT,\n c INT\n);\n", &expected);
}

#[test]
fn a_new_helper_can_be_reverted_together_with_its_call() {
    let base = "int f() {\n  return 1;\n}\n";
    let file = change("x.c", Some(base), Some("int two() { return 2; }\nint f() {\n  return two();\n}\n"));
    assert_eq!(left_by(&pieces(&file)[0], 1, &file), base);
}

#[test]
fn an_added_file_is_emptied_and_a_deleted_one_is_restored() {
    let added = change("x.json", None, Some(r#"{"a": 1}"#));
    assert_eq!(left_by(&pieces(&added)[0], 0, &added), "{}");
    let deleted = change("x.json", Some("[1]"), None);
    assert_eq!(left_by(&pieces(&deleted)[0], 0, &deleted), "[1]");
}

#[test]
fn thousands_of_changed_keys_are_only_counted() {
    let table = |value: u32| {
        let keys: Vec<String> = (0..5000).map(|key| format!("\"k{key}\": {value}")).collect();
        format!("{{{}}}", keys.join(",\n"))
    };
    assert_eq!(split(0, &change("x.json", Some(&table(1)), Some(&table(2)))), Split::TooMany(5000));
}

#[test]
fn a_comment_beside_a_setting_is_no_piece() {
    check(".env", "A=1\n", "A=1\n# Why.\nB=2\n", &[("`B=2`", "A=1\n# Why.\n")]);
    check("tags.txt", "a\n", "a\n#b\nc\n", &[("`#b`", "a\nc\n"), ("`c`", "a\n#b\n")]);
}
