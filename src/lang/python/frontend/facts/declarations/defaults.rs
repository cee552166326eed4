//! The defaults that an edit changed, of parameters and of fields, and the calls that leave them to apply.

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{Expr, Stmt, StmtAnnAssign, StmtClassDef, StmtFunctionDef};

use crate::analysis::compare::Edit;
use crate::analysis::rules::declarations::{Member, Reader};
use crate::analysis::rules::signatures::Facts as _;
use crate::lang::python::frontend::facts::{Changed, class_of};
use crate::lang::python::frontend::source::last_name;
use crate::lang::python::frontend::usage::Usage;
use crate::model::{Declaration, Side};

/// The decorators and bases that make a constructor of a class's fields, which takes them in their order.
const POSITIONAL_RECORDS: [&str; 8] =
    ["dataclass", "define", "frozen", "mutable", "s", "attrs", "NamedTuple", "Struct"];
/// Those whose constructor takes only keywords.
const KEYWORD_RECORDS: [&str; 2] = ["BaseModel", "BaseSettings"];
/// The functions that describe a field, and their keywords that give its default.
const FIELD_MAKERS: [&str; 4] = ["field", "Field", "ib", "attrib"];
const DEFAULT_KEYWORDS: [&str; 3] = ["default", "default_factory", "factory"];

fn is_marked(class: &StmtClassDef, marks: &[&str]) -> bool {
    let decorators = class.decorator_list.iter().map(|decorator| &decorator.expression);
    decorators.chain(class.bases()).any(|mark| marks.contains(&last_name(mark)))
}

fn as_field(statement: &Stmt) -> Option<&StmtAnnAssign> {
    statement.as_ann_assign_stmt().filter(|field| last_name(&field.annotation) != "ClassVar")
}

fn default_of(field: &StmtAnnAssign) -> Option<&Expr> {
    match field.value.as_deref()? {
        Expr::Call(call) if FIELD_MAKERS.contains(&last_name(&call.func)) => {
            let named = DEFAULT_KEYWORDS.iter().find_map(|name| call.arguments.find_keyword(name));
            let first = call.arguments.args.first().filter(|first| !first.is_ellipsis_literal_expr());
            named.map(|keyword| &keyword.value).or(first)
        }
        value => Some(value),
    }
}

fn is_same(before: Option<&Expr>, after: &Expr) -> bool {
    before.is_some_and(|before| ComparableExpr::from(before) == ComparableExpr::from(after))
}

impl Changed<'_> {
    pub(super) fn changed_defaults(&self, edit: Edit) -> Vec<Member<Declaration>> {
        let before = edit.base.and_then(|base| self.statement(Side::Base, base));
        match (before, self.statement(Side::Candidate, edit.candidate)) {
            (Some(Stmt::FunctionDef(before)), Some(Stmt::FunctionDef(after))) => {
                self.defaults_of_parameters(edit.candidate, before, after)
            }
            (Some(Stmt::AnnAssign(before)), Some(after)) => {
                Vec::from_iter(self.default_of_field(edit.candidate, before, after))
            }
            _ => Vec::new(),
        }
    }

    fn declaration(&self, name: &str, owner: String, before: Option<&Expr>, after: &Expr) -> Declaration {
        Declaration::Default {
            name: name.to_owned(),
            owner,
            value: self.sources.candidate.span(after),
            replaces: before.map(|before| self.sources.base.span(before)),
        }
    }

    fn defaults_of_parameters(
        &self,
        node: usize,
        before: &StmtFunctionDef,
        after: &StmtFunctionDef,
    ) -> Vec<Member<Declaration>> {
        let outline = &self.compared.candidate;
        let Some(entry) = &outline.nodes[node].entry else { return Vec::new() };
        if self.is_placeholder(node) {
            return Vec::new();
        }
        let is_static = after.decorator_list.iter().any(|mark| last_name(&mark.expression) == "staticmethod");
        let implicit = usize::from(self.origins.candidate[node].class.is_some() && !is_static);
        let positional = after.parameters.posonlyargs.len() + after.parameters.args.len();
        let mut changed = Vec::new();
        for (place, parameter) in after.parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name().as_str();
            let old = before.parameters.find(name).and_then(|old| old.default());
            let Some(default) = parameter.default().filter(|default| !is_same(old, default)) else {
                continue;
            };
            let place = (place < positional).then(|| place.saturating_sub(implicit));
            changed.push(Member {
                what: self.declaration(name, outline.qualified_name(node), old, default),
                readers: self.calls_without(node, &after.name, name, place),
                // A call may be of a namesake, or of a mock.
                along_with: Some(vec![Reader { site: entry.clone(), makes_tests: false }]),
            });
        }
        changed
    }

    fn calls_without(
        &self,
        node: usize,
        function: &str,
        parameter: &str,
        place: Option<usize>,
    ) -> Vec<Reader> {
        let file = self.path(Side::Candidate);
        let class = self.origins.candidate[node].class.map(|_| class_of(&self.compared.candidate, node));
        let mut usage = Usage::new(self.index, Side::Candidate);
        let calls = match class.as_deref() {
            Some(class) if matches!(function, "__init__" | "__new__") => usage.reads_of(file, None, class),
            class => usage.reads_of(file, class, function),
        };
        usage.take_if(&calls, |access| access.omits(parameter, place));
        usage.into_readers()
    }

    fn default_of_field(
        &self,
        node: usize,
        before: &StmtAnnAssign,
        after: &Stmt,
    ) -> Option<Member<Declaration>> {
        let class = self.origins.candidate[node].class?;
        let field = as_field(after)?;
        let (old, default) = (default_of(before), default_of(field)?);
        if is_same(old, default)
            || !(is_marked(class, &POSITIONAL_RECORDS) || is_marked(class, &KEYWORD_RECORDS))
        {
            return None;
        }
        let name = last_name(&field.target);
        // A field that a parent declares too may come first.
        let inherits = class.bases().iter().any(|base| !POSITIONAL_RECORDS.contains(&last_name(base)));
        let mut fields = class.body.iter().filter_map(as_field);
        let place = if inherits { 0 } else { fields.position(|other| last_name(&other.target) == name)? };
        let owner = class_of(&self.compared.candidate, node);
        let mut usage = Usage::new(self.index, Side::Candidate);
        let calls = usage.reads_of(self.path(Side::Candidate), None, &owner);
        usage.take_if(&calls, |access| access.omits(name, Some(place)));
        Some(Member::new(self.declaration(name, owner, old, default), usage.into_readers()))
    }

    /// A field that moved, in a class that is built by position, gets another argument.
    pub(super) fn moved_field(&self, edit: Edit) -> Option<Member<Declaration>> {
        let origin = &self.origins.candidate[edit.candidate];
        as_field(origin.statement?)?;
        if !self.compared.pairing.moved[edit.candidate] || !is_marked(origin.class?, &POSITIONAL_RECORDS) {
            return None;
        }
        let class = class_of(&self.compared.candidate, edit.candidate);
        let mut usage = Usage::new(self.index, Side::Candidate);
        usage.instance(self.path(Side::Candidate), &class);
        Some(Member::new(Declaration::FieldOrder { class }, usage.into_readers()))
    }
}
