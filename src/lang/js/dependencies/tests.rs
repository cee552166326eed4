use super::locks::{Lock, read};

/// The same packages in each form: `money` 1.2.0, which needs `@cash/coin`.
const LOCKS: [(&str, &str); 5] = [
    ("package-lock.json", include_str!("fixtures/npm.json")),
    ("pnpm-lock.yaml", include_str!("fixtures/pnpm-9.yaml")),
    ("pnpm-lock.yaml", include_str!("fixtures/pnpm-6.yaml")),
    ("yarn.lock", include_str!("fixtures/yarn-1.txt")),
    ("yarn.lock", include_str!("fixtures/yarn-4.yaml")),
];

fn summary(lock: &Lock) -> Vec<String> {
    let line = |((name, version), locked): (&(String, String), &super::locks::Locked)| {
        let needs = locked
            .needs
            .iter()
            .filter(|(_, wanted)| super::allows(wanted, "2.0.1") && !super::allows(wanted, "3.0.0"));
        format!("{name} {version} {:?}", Vec::from_iter(needs.map(|(name, _)| name)))
    };
    lock.packages.iter().map(line).collect()
}

#[test]
fn every_form_of_lock_file_gives_the_same_packages() {
    for (name, text) in LOCKS {
        for saved in [text.to_owned(), text.replace('\n', "\r\n")] {
            let lock = read(name, &saved).unwrap();
            assert_eq!(summary(&lock), ["@cash/coin 2.0.1 []", r#"money 1.2.0 ["@cash/coin"]"#], "{text}");
            assert!(lock.packages.values().all(|locked| locked.checksum.is_some()), "{text}");
        }
    }
}

#[test]
fn an_address_that_is_not_the_packages_own_is_a_new_source() {
    for (name, text) in [LOCKS[0], LOCKS[3]] {
        let sources = |text: &str| read(name, text).unwrap().sources;
        assert_eq!(sources(&text.replace("1.2.0", "1.3.0")), sources(text));
        for (old, new) in
            [("packages.example/money", "other.example/money"), ("money/-/money-", "honey/-/honey-")]
        {
            assert!(!sources(&text.replace(old, new)).is_subset(&sources(text)), "{name}: {new}");
        }
    }
}

#[test]
fn a_lock_file_with_a_conflict_in_it_is_not_read() {
    for (name, text) in LOCKS {
        assert!(read(name, &format!("<<<<<<< ours\n{text}=======\n>>>>>>> theirs\n")).is_none(), "{text}");
    }
}
