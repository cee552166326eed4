//! Finds the base's code through which a test could notice a change, for `--affected` and `map`.

use super::{Changed, class_of};
use crate::analysis::compare::{Compared, Draft};
use crate::lang::python::frontend::symbols::{declared, imports_of};
use crate::lang::python::frontend::usage::Usage;
use crate::model::{Reach, Side, Site};

impl Changed<'_> {
    /// The base's code through which a test could notice a changed or removed statement.
    pub fn reach(&self, draft: &Draft) -> Reach {
        let Compared { old, new, .. } = self.compared;
        let mut usage = Usage::new(self.index, Side::Base);
        let (side, outline, node) =
            draft.new.map_or((0, old, draft.old.unwrap_or_default()), |node| (1, new, node));
        let (origin, before) = (&self.origins[side][node], draft.old.map(|node| &old.nodes[node]));
        let way_in =
            draft.new.map_or(before.and_then(|it| it.site.as_ref()), |node| self.compared.way_in(node));
        let mut names = origin.statement.map_or(Vec::new(), declared);
        names.extend(origin.statement.map_or(Vec::new(), imports_of).into_iter().map(|import| import.bound));
        names.extend(
            outline.nodes[node].name.clone().into_iter().chain(before.and_then(|it| it.name.clone())),
        );
        let owner = outline.ancestors(node).filter(|it| it.name.is_some()).last();
        before.and_then(|it| it.entry.as_ref()).into_iter().for_each(|entry| usage.entered(entry));
        if outline.is_in_function(node) {
            // In a function that the base lacks, only changed callers can get here.
            way_in
                .filter(|_| outline.function_around(node).is_some())
                .into_iter()
                .for_each(|site| usage.entered(site));
        } else if let Some(class) = owner.and_then(|it| it.name.as_ref()) {
            names.iter().for_each(|name| usage.member(&old.file, &class_of(outline, node), name));
            usage.instance(&old.file, class);
        } else if names.is_empty() || names.iter().any(|name| !self.symbols[side].bound.contains(name)) {
            // It acts on the whole process as the file loads.
            usage.entered(&Site::load(&old.file));
        } else {
            names.iter().for_each(|name| usage.name(&old.file, name));
        }
        usage.reach()
    }
}
