//! Analyses a change in every language, with no sandbox, interpreter or git.

use super::{convention, js, python};
use crate::analysis::{self, Depth, Frontends};
use crate::model::{Analysis, Level, PerSide};
use crate::project::Project;

/// Each side is a whole tree, as pairs of a path and a text. Renames are found as in any change.
pub fn analyse_in_memory(base: &[(&str, &str)], candidate: &[(&str, &str)], level: Level) -> Analysis {
    let project = Project::from_texts(PerSide { base, candidate }, level);
    let python = python::Python::new(python::Installation::assumed(&project));
    let frontends = Frontends { in_use: vec![Box::new(python), Box::new(js::JavaScript)], convention };
    analysis::analyse(&project, &frontends, "run-tests", Depth::default())
}

#[cfg(test)]
mod tests {
    use crate::lang::analyse_in_memory;
    use crate::model::{ImportFailure, Level, Observation, ObservationKind};

    #[test]
    fn a_lost_name_breaks_its_import_in_an_unchanged_file() {
        let cases = [
            (("shop/cart.py", "from shop.tax import RATE"), "shop/tax.py", "RATE = 1", "shop.tax"),
            (
                ("shop/cart.js", "import { RATE } from './tax.js'"),
                "shop/tax.js",
                "export let RATE",
                "./tax.js",
            ),
        ];
        for (user, path, text, module) in cases {
            let renamed = text.replace("RATE", "SHARE");
            let analysis = analyse_in_memory(&[user, (path, text)], &[user, (path, &renamed)], Level::Branch);
            let failure = ImportFailure::NoName { module: module.to_owned(), name: "RATE".to_owned() };
            let expected = Observation::new(user.0, Some(1), ObservationKind::BrokenImport(failure));
            assert_eq!(analysis.observations, [expected]);
        }
    }

    #[test]
    fn a_syntax_error_counts_only_if_the_base_had_none() {
        for path in ["cart.py", "cart.js"] {
            let fails =
                |base| analyse_in_memory(&[(path, base)], &[(path, "a = (")], Level::Branch).fails_a_gate();
            assert!(fails("a = 1"), "{path}");
            assert!(!fails("b = ("), "{path}");
        }
    }
}
