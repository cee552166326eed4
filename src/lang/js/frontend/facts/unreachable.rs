//! The members of the project's enums.

use super::Changed;
use crate::analysis::rules::unreachable::Facts;
use crate::lang::js::frontend::module::Module;
use crate::model::Side;

impl Facts for Changed<'_> {
    fn members_of_enum(&self, side: Side, name: &str) -> Option<Vec<String>> {
        let module = &self.modules[side];
        let Some(import) =
            module.imports.iter().find(|import| import.names.iter().any(|taken| taken == name))
        else {
            return members(module, name);
        };
        let home = self.index.likely_target(side, self.path(side), &import.specifier)?;
        members(&*self.index.module(side, &home)?, name)
    }
}

fn members(module: &Module, name: &str) -> Option<Vec<String>> {
    let members =
        module.declared().filter_map(|declared| declared.name.strip_prefix(name)?.strip_prefix('.'));
    let members: Vec<String> = members.map(str::to_owned).collect();
    (!members.is_empty()).then_some(members)
}
