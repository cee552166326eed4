//! Records where each value that a statement reads goes.

use super::{Lowerer, Scope};
use crate::lang::js::frontend::bindings::Binding;
use crate::lang::js::frontend::module::{Content, Facts, Flow, Root, Use};
use crate::lang::js::frontend::scan::Read;

fn is_import(binding: &Binding) -> bool {
    matches!(&binding.declared.content, Content::Alias(from) if matches!(from.root, Root::Module(_)))
}

impl Lowerer<'_, '_> {
    /// `reader` is the statement that makes the reads and the bindings, and `facts` are its facts.
    pub(super) fn connect(
        &mut self,
        reads: Vec<Read>,
        mut bindings: Vec<Binding>,
        reader: Use,
        facts: &mut Facts,
        scope: &Scope,
    ) {
        // What a function binds is its own affair, and changing another module's object needs only to load.
        bindings.retain(|binding| is_import(binding) || (!scope.in_function && self.is_own(binding)));
        facts.is_plain_import = !bindings.is_empty()
            && bindings
                .iter()
                .all(|binding| is_import(binding) && binding.declared.place.root != Root::Exports);
        for read in reads {
            self.connect_read(read, &bindings, &reader);
        }
        for binding in bindings {
            if is_import(&binding) && binding.declared.place.path.is_empty() {
                self.imported.insert(binding.declared.place.root.clone());
            }
            if let Content::Alias(from) = &binding.declared.content {
                self.module.flow(from.clone(), Flow::Alias(binding.declared.place.clone()));
            }
            if !scope.in_function {
                facts.declared.push(binding.declared);
            }
        }
    }

    fn is_own(&self, binding: &Binding) -> bool {
        match &binding.declared.place.root {
            symbol @ Root::Symbol(_) => !self.imported.contains(symbol),
            root => *root == Root::Exports,
        }
    }

    /// A read flows into the innermost values that it is part of. If there are none, it is a use.
    fn connect_read(&mut self, read: Read, bindings: &[Binding], reader: &Use) {
        let around = bindings.iter().filter(|binding| binding.value.contains_inclusive(read.range));
        let least = around.clone().map(|binding| binding.value.size()).min();
        let mut is_used = least.is_none();
        for binding in around.filter(|binding| Some(binding.value.size()) == least) {
            is_used |= binding.is_effect;
            if !matches!(binding.declared.content, Content::Alias(_) | Content::Table) {
                self.module.flow(read.place.clone(), Flow::Derived(binding.declared.place.clone()));
            }
        }
        if is_used {
            let site = read.part.unwrap_or_else(|| reader.site.clone());
            self.module.flow(read.place, Flow::Used(Use { site, ..reader.clone() }));
        }
    }
}
