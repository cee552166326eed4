//! What a JavaScript module is sure to do as it loads, for the search for import cycles.

use super::Files;
use super::summary::{Event, Summary, Value};
use crate::analysis::rules::broken_uses::cycles::{Loading, Step};
use crate::model::Side;

impl Loading for Files<'_> {
    fn steps(&self, side: Side, file: &str) -> Vec<Step> {
        let Some(summary) = self.summary(side, file) else { return Vec::new() };
        let target = |specifier: &str| self.index.likely_target(side, file, specifier);
        // Every `import` loads before the first statement runs. The index leaves out those of types alone.
        let module = self.index.module(side, file).filter(|module| module.is_esm);
        let imports = module.iter().flat_map(|module| &module.imports);
        let mut steps = Vec::from_iter(
            imports.filter_map(|import| target(&import.specifier)).map(|file| Step::Load { file }),
        );
        let events = imported_reads(&summary);
        steps.extend(events.iter().chain(&summary.events).filter_map(|event| match event {
            Event::Required(specifier) => Some(Step::Load { file: target(specifier)? }),
            Event::Taken { specifier, name, span } => {
                Some(Step::Take { file: target(specifier)?, name: name.clone(), span: *span })
            }
            Event::Exported(name) => Some(Step::Define { name: name.clone() }),
        }));
        steps
    }
}

/// An `import` takes no value until its name is read.
fn imported_reads(summary: &Summary) -> Vec<Event> {
    let at_load = summary.uses.iter().filter(|used| used.is_at_load && summary.is_esm);
    let reads = at_load.filter_map(|used| {
        let Value::Variable(symbol) = &used.value else { return None };
        let Value::Member(object, name) = summary.variables.get(symbol)? else { return None };
        let Value::Module(specifier) = &**object else { return None };
        Some(Event::Taken { specifier: specifier.clone(), name: name.clone(), span: used.span })
    });
    reads.collect()
}
