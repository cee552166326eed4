//! Lowers a Vue or Svelte component. What runs for each instance, and the template, make up one function.

mod attributes;
mod marks;
mod template;

use oxc_ast::ast::Statement;
use oxc_span::{GetSpan, Span};

use super::{Header, Lowerer, Scope, start_of};
use crate::analysis::outline::Shape;
use crate::lang::js::frontend::markup::{Component, Framework, Script};
use crate::lang::js::frontend::probes::Spot;
use crate::model::{Probe, Site, paths};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn component(&mut self, component: &Component) {
        let script = |is_per_instance| {
            component.scripts.iter().find(|script| script.is_per_instance == is_per_instance)
        };
        let statements =
            |script: Option<&Script>| script.map_or(&[][..], |script| self.statements_in(script.code));
        let (shared, own) = (statements(script(false)), statements(script(true)));
        let at_load = Spot::At(match script(false) {
            Some(script) => script.code.start,
            None => self.append_a_script(component),
        });
        self.module.probes.insert(Site::load(&self.source.path), at_load.probe());
        self.module.is_esm = true;
        self.module.other_blocks.clone_from(&component.other_blocks);

        let file = Scope::default();
        self.block(shared, &file);
        // The compilers move these out of the function.
        let is_import = |statement: &&Statement| matches!(statement, Statement::ImportDeclaration(_));
        for import in own.iter().filter(is_import) {
            self.statement(import, at_load, at_load, &file);
        }

        let mut top = script(true).map(|script| Spot::At(script.code.start));
        if top.is_none() && component.framework == Framework::Svelte {
            top = Some(Spot::At(self.append("<script>", "")));
        }
        let start = top.map(Spot::probe).or_else(|| self.mark_among(&component.template, None));
        let Some(start) = start else { return };
        let place = Span::sized(
            script(true).map_or(component.template.first().map_or(0, |item| item.start()), |script| {
                script.code.start
            }),
            0,
        );
        let site = self.site(Probe::Statement, place, at_load.probe());
        let stem = paths::name(&self.source.path).rsplit_once('.').map_or("", |(stem, _)| stem);
        let header = Header {
            name: Some(format!("<{stem}>")),
            ..Header::new(Shape::Function, "component", place, &site)
        };
        let inside = Scope { in_function: true, ..self.add(header, self.scanner(&file), &file) };
        self.node(&inside).text = format!("<{stem}>");
        self.node(&inside).entry = Some(self.site(Probe::Part, place, start.clone()));
        for statement in own.iter().filter(|statement| !is_import(statement)) {
            self.statement(statement, Spot::At(start_of(statement)), top.unwrap_or(at_load), &inside);
        }

        // A template has no room for the `try` that tells a crash, and an error there fails the test that rendered it.
        let watches = std::mem::take(&mut self.module.watches);
        // A test may run a Vue component's script and render a stub in its place.
        let known = Some(&start[..]).filter(|_| component.framework == Framework::Svelte);
        self.items(&component.template, known, &inside);
        self.module.watches = watches;
    }

    /// The statements of the program that lie in a range.
    fn statements_in(&self, range: Span) -> &'a [Statement<'a>] {
        let all = &self.source.program.body[..];
        let count_before = |offset: u32| all.partition_point(|statement| statement.span().start < offset);
        &all[count_before(range.start)..count_before(range.end)]
    }

    /// Adds a script that runs as the file loads, and returns the offset in it.
    fn append_a_script(&mut self, component: &Component) -> u32 {
        let (kind, code) = match component.framework {
            Framework::Svelte => (" context=\"module\"", ""),
            Framework::Vue if component.scripts.is_empty() => ("", "export default {}"),
            Framework::Vue => ("", ""),
        };
        let language = match component.language() {
            "js" if !self.source.text.contains("lang=\"js\"") => String::new(),
            language => format!(" lang=\"{language}\""),
        };
        self.append(&format!("<script{kind}{language}>"), code)
    }

    fn append(&mut self, opening: &str, code: &str) -> u32 {
        let offset = self.source.text.len() + self.module.appendix.len() + opening.len();
        self.module.appendix += &format!("{opening}{code}</script>");
        offset as u32
    }
}
