//! What Python's declarations need beyond loading, and which of them need nothing.

use std::collections::BTreeSet;

use ruff_python_ast::helpers::{any_over_expr, is_dunder};
use ruff_python_ast::{Expr, Stmt, StmtClassDef};

use super::index::{Index, stem_of};
use super::lower::Origin;
use super::source::{dotted, last_name};
use super::symbols::{Holder, Import, Owner, Symbols, declared, imports_of, is_builtin};
use super::typing;
use super::usage::Usage;
use crate::change::Side;
use crate::lang::compare::{Compared, Draft};
use crate::lang::outline::{Outline, Shape, executed};
use crate::obligation::{Fate, Need, Obligation, Reach, Statement};
use crate::paths;
use crate::rules::Code;
use crate::text::{quote, some_of};

/// A changed file, with what its outlines were lowered from.
pub struct Changed<'a> {
    pub index: &'a Index<'a>,
    pub compared: &'a Compared,
    pub origins: &'a [Vec<Origin<'a>>; 2],
    pub symbols: [&'a Symbols; 2],
    /// The names in each side's `__all__`.
    exports: [BTreeSet<&'a str>; 2],
}

fn value_of(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Assign(it) => Some(&it.value),
        Stmt::AnnAssign(it) => it.value.as_deref(),
        Stmt::AugAssign(it) => Some(&it.value),
        Stmt::TypeAlias(it) => Some(&it.value),
        Stmt::Expr(it) => Some(&it.value),
        _ => None,
    }
}

fn exported(statement: &Stmt) -> Vec<&str> {
    fn strings<'a>(expression: &'a Expr, into: &mut Vec<&'a str>) {
        match expression {
            Expr::StringLiteral(it) => into.extend(it.value.to_str().split_whitespace()),
            _ => super::source::children(expression.into(), &mut |child| strings(child, into)),
        }
    }
    let mut names = Vec::new();
    if let Some(value) =
        value_of(statement).filter(|it| last_name(it) != "remove" && declared(statement) == ["__all__"])
    {
        strings(value, &mut names);
    }
    names
}

/// The name of the class that a node stands in, qualified within the file.
fn class_of(outline: &Outline, node: usize) -> String {
    outline.qualified_name(outline.nodes[node].parent)
}

/// Django loads a migration in order to apply it, which it does before any test runs.
fn is_migration(class: &StmtClassDef) -> bool {
    &class.name == "Migration"
        && class.bases().iter().any(|base| dotted(base).is_some_and(|it| it == "migrations.Migration"))
}

fn unused(need: Need, what: &str, wanted: String) -> Obligation {
    Obligation::new(Code::ImportTimeOnly, need, format!("{what} was loaded, but no passing test used it."))
        .wanting(wanted)
}

impl<'a> Changed<'a> {
    pub fn new(
        index: &'a Index<'a>,
        compared: &'a Compared,
        origins: &'a [Vec<Origin<'a>>; 2],
        symbols: [&'a Symbols; 2],
    ) -> Self {
        let exports =
            origins.each_ref().map(|it| it.iter().filter_map(|it| it.statement).flat_map(exported).collect());
        Self { index, compared, origins, symbols, exports }
    }

    /// Adds to, or excuses, a statement's shared obligations.
    pub fn refine(&self, draft: &mut Draft) {
        let old = draft.old.and_then(|old| self.origins[0][old].statement);
        let withdrawn = old.map_or(Vec::new(), |old| self.withdrawn(old));
        match (draft.statement.fate, draft.new) {
            (Fate::Kept, _) => return,
            (Fate::Changed, Some(new)) => self.changed(draft, new, old),
            _ if old.is_some_and(|old| {
                self.imports_nothing_of_effect(&imports_of(old)) && !imports_of(old).is_empty()
            }) =>
            {
                draft.statement.obligations.clear();
            }
            _ => {}
        }
        if !withdrawn.is_empty() {
            let names = some_of(withdrawn.iter().map(|name| quote(name)));
            let message = format!("The export of {names} is withdrawn; its users are outside the suite.");
            draft
                .statement
                .obligations
                .insert(0, Obligation::new(Code::RemovedUnwitnessed, Need::IMPOSSIBLE, message));
        }
    }

    /// Dropping an import of the project's own module may drop what loading it does.
    fn imports_nothing_of_effect(&self, imports: &[Import]) -> bool {
        let old = &self.compared.old.file;
        imports.iter().all(|import| {
            let stems = self.index.stems(Side::Base, old, import);
            let is_module = |stem: &String| {
                import
                    .name
                    .as_ref()
                    .is_none_or(|name| self.index.locate(Side::Base, &paths::join(stem, name)).is_some())
            };
            !stems.iter().any(is_module)
        })
    }

    /// The public names that an old statement offered and the file no longer does.
    fn withdrawn(&self, old: &Stmt) -> Vec<String> {
        let is_deleted = !self.index.project.has(Side::Candidate, &self.compared.new.file);
        let lost = |name: &&str| {
            !self.exports[1].contains(name)
                && (!self.exports[1].is_empty() || !self.symbols[1].bound.contains(*name))
        };
        let mut names: Vec<String> = exported(old).into_iter().filter(lost).map(str::to_owned).collect();
        let file = &self.compared.old.file;
        if file.ends_with("__init__.py") && self.exports[0].is_empty() && !self.symbols[1].is_open {
            let is_own = |import: &Import| !self.index.starts(Side::Base, file, import).is_empty();
            let was_only_offered = |name: &str| !self.symbols[0].uses.iter().any(|it| it.name == name);
            let offered =
                imports_of(old).into_iter().filter(|it| it.name.is_some() && is_own(it)).map(|it| it.bound);
            let offered =
                offered.filter(|name| self.symbols[0].bound.contains(name) && !name.starts_with('_'));
            names.extend(
                offered.filter(|name| !self.symbols[1].bound.contains(name) && was_only_offered(name)),
            );
        }
        // A private module's users are the project's own, and the import gate has checked them.
        let is_private = file.split('/').any(|part| part.starts_with('_') && !part.starts_with("__"));
        if is_private && is_deleted { Vec::new() } else { names }
    }

    /// Among several definitions of one name, the order decides which of them holds.
    fn is_redefined(&self, new: usize) -> bool {
        let outline = &self.compared.new;
        let names = |node: usize| {
            let declared = self.origins[1][node].statement.map_or(Vec::new(), declared);
            declared.into_iter().chain(outline.nodes[node].name.clone()).collect::<Vec<_>>()
        };
        let (own, mut siblings) = (names(new), outline.nodes[outline.nodes[new].parent].children.iter());
        self.compared.pairing.moved[new]
            && siblings.any(|&other| other != new && names(other).iter().any(|it| own.contains(it)))
    }

    fn changed(&self, draft: &mut Draft, new: usize, old: Option<&Stmt>) {
        let (outline, origin) = (&self.compared.new, &self.origins[1][new]);
        let (Some(statement), node, file) = (origin.statement, &outline.nodes[new], &*outline.file) else {
            return;
        };
        let behaves_as_before =
            draft.old.is_some_and(|old| self.origins[0][old].behaviour == origin.behaviour)
                && !self.is_redefined(new);
        let obligations = &mut draft.statement.obligations;
        let mut usage = Usage::new(self.index, Side::Candidate);
        match statement {
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                let (before, after) = (old.map_or(Vec::new(), imports_of), imports_of(statement));
                let dropped: Vec<Import> = before.iter().filter(|it| !after.contains(it)).cloned().collect();
                if !dropped.is_empty()
                    && after.iter().all(|it| before.contains(it))
                    && self.imports_nothing_of_effect(&dropped)
                {
                    obligations.clear();
                } else if !outline.is_in_function(new) {
                    obligations.extend(after.iter().filter_map(|import| self.redirected(import)));
                }
            }
            _ if behaves_as_before => {}
            Stmt::FunctionDef(function) => {
                // A new function's body needs its own witness, which says the same.
                let is_implied = draft.old.is_none() && !node.children.is_empty();
                if let Some(entry) = node
                    .entry
                    .as_ref()
                    .filter(|_| !is_implied && !typing::is_placeholder(function, origin.class))
                {
                    let name = quote(&outline.qualified_name(new));
                    let message = format!(
                        "The signature or a decorator of {name} changed, and no passing test called it."
                    );
                    let obligation =
                        Obligation::new(Code::ImportTimeOnly, Need::Witnessed(entry.clone()), message);
                    obligations.push(obligation.wanting(format!("calls {name}")));
                }
            }
            _ if outline.is_in_function(new)
                || origin.class.is_some_and(|it| typing::is_shape(it) || is_migration(it)) => {}
            Stmt::ClassDef(class) if !typing::is_shape(class) => {
                let name = outline.qualified_name(new);
                // With a method to witness, or a member to use, those say the same of a new class.
                let has_more = |&child: &usize| outline.nodes[child].shape != Shape::Filler;
                if draft.old.is_some() || !node.children.iter().any(has_more) {
                    usage.instance(file, &name);
                    obligations.push(unused(
                        usage.need(file),
                        &quote(&name),
                        format!("makes an instance of {}", quote(&name)),
                    ));
                }
            }
            _ => self.assignment(statement, new, usage, obligations),
        }
    }

    fn assignment(&self, statement: &Stmt, new: usize, mut usage: Usage, obligations: &mut Vec<Obligation>) {
        let (outline, file) = (&self.compared.new, &*self.compared.new.file);
        let in_class = self.origins[1][new].class.is_some();
        let mut names = declared(statement);
        if names == ["__all__"] {
            obligations.extend(self.unresolved_exports(statement));
            return;
        }
        // Changing another module's object, or a fact about the package, needs only to load.
        let is_version = |name: &str| {
            matches!(&*name.trim_matches('_').to_lowercase(), "version" | "version_info" | "version_tuple")
        };
        let is_own = |name: &str| {
            !self.symbols[1].imports.iter().any(|it| it.bound == name) && self.symbols[1].bound.contains(name)
        };
        names.retain(|name| in_class || (is_own(name) && !is_dunder(name) && !is_version(name)));
        for name in &names {
            if in_class { usage.member(file, &class_of(outline, new), name) } else { usage.name(file, name) }
        }
        let is_declared_alias = match statement {
            Stmt::AnnAssign(it) => last_name(&it.annotation) == "TypeAlias",
            _ => statement.is_type_alias_stmt(),
        };
        if names.is_empty() {
            return;
        } else if usage.is_empty() && is_declared_alias {
            return obligations.clear();
        } else if value_of(statement)
            .is_some_and(|it| typing::looks_like_a_type(it) && (usage.is_empty() || it.is_call_expr()))
        {
            return;
        } else if usage.is_empty() && !in_class {
            self.through_callees(new, &mut usage);
        }
        let names = some_of(names.iter().map(|name| quote(name)));
        obligations.push(unused(
            usage.need(file),
            &format!("The new value of {names}"),
            format!("reads {names}"),
        ));
    }

    /// A table that only a framework reads, such as a list of routes, is used when what it newly names is called.
    fn through_callees(&self, new: usize, usage: &mut Usage) {
        let named = |origin: &Origin| {
            let mut names = BTreeSet::new();
            for (expression, _) in &origin.expressions {
                any_over_expr(expression, |inner| {
                    names.extend(dotted(inner));
                    false
                });
            }
            names
        };
        let before =
            self.compared.pairing.old_of[new].map(|old| named(&self.origins[0][old])).unwrap_or_default();
        let is_table = self.origins[1][new].statement.and_then(value_of).is_some_and(|it| {
            it.is_list_expr()
                || it.is_call_expr() && self.origins[1][new].statement.is_some_and(Stmt::is_expr_stmt)
        });
        let fresh = named(&self.origins[1][new]);
        fresh
            .difference(&before)
            .filter(|_| is_table)
            .for_each(|name| usage.callee(&self.compared.new.file, name));
    }

    fn unresolved_exports(&self, statement: &Stmt) -> Option<Obligation> {
        let is_submodule = |name: &str| {
            self.index.locate(Side::Candidate, &paths::join(stem_of(&self.compared.new.file), name)).is_some()
        };
        let resolves = |name: &str| {
            self.symbols[1].is_open || self.symbols[1].bound.contains(name) || is_submodule(name)
        };
        let unresolved: Vec<_> = exported(statement)
            .into_iter()
            .filter(|it| !self.exports[0].contains(it) && !resolves(it))
            .collect();
        let message = format!(
            "`__all__` lists {}, which the module does not define.",
            some_of(unresolved.iter().map(|it| quote(it)))
        );
        let obligation = Obligation::new(Code::ImportTimeOnly, Need::IMPOSSIBLE, message);
        (!unresolved.is_empty())
            .then(|| obligation.wanting("imports it, once the name is corrected or defined"))
    }

    /// An import that gives a name of the base another meaning must be read.
    fn redirected(&self, import: &Import) -> Option<Obligation> {
        let (old_file, file, name) = (&*self.compared.old.file, &*self.compared.new.file, &import.bound);
        let mut before = self.symbols[0].imports.iter().filter(|old| old.bound == *name && !old.in_function);
        // These three offer the same types under the same names.
        let is_type = |it: &Import| {
            it.level == 0 && matches!(&*it.module, "typing" | "typing_extensions" | "collections.abc")
        };
        let is_same = |old: &Import| {
            old.origin() == import.origin()
                || (old.binds_the_top && import.binds_the_top)
                || (old.name == import.name && is_type(old) && is_type(import))
        };
        if name == "*" || !self.symbols[0].bound.contains(name) || before.any(is_same) {
            return None;
        }
        let old = Usage::new(self.index, Side::Base).definition(old_file, name, 0);
        let mut usage = Usage::new(self.index, Side::Candidate);
        if let Some(((old_file, _, old_name), (new_file, _, new_name))) =
            old.zip(usage.definition(file, name, 0))
        {
            // It names the same definition, which may have moved and then has obligations of its own.
            let has_moved = self.index.project.changed(Side::Candidate, &new_file).is_some()
                && self.index.project.changed(Side::Base, &old_file).is_some();
            if old_name == new_name && (old_file == new_file || has_moved) {
                return None;
            }
        }
        usage.name(file, name);
        let is_only_annotation =
            usage.is_empty() && !file.ends_with("__init__.py") && !self.exports[1].contains(name.as_str());
        let wanted = format!("uses {}", quote(name));
        (!is_only_annotation)
            .then(|| unused(usage.need(file), &format!("The redirected import of {}", quote(name)), wanted))
    }

    /// The names that the file had from a definition or an import, and may no longer have.
    fn lost_names(&self) -> BTreeSet<&'a str> {
        let [old, new] = self.symbols;
        let mut names: BTreeSet<&str> =
            old.bound.iter().chain(old.imports.iter().map(|it| &it.bound)).map(String::as_str).collect();
        let is_dropped = |import: &&Import| !new.imports.iter().any(|it| it.origin() == import.origin());
        let dropped = || old.imports.iter().filter(is_dropped);
        if dropped().any(|import| import.bound == "*") {
            let bare = new.uses.iter().filter(|it| it.owner == Owner::Module);
            names.extend(bare.map(|it| it.name.as_str()).filter(|name| !is_builtin(name)));
        }
        names.retain(|name| !new.bound.contains(*name));
        names
    }

    /// When a module-level name is gone, each read of it that is left must be shown to work.
    pub fn remaining_uses(&self) -> Vec<Statement> {
        let (usage, file) = (Usage::new(self.index, Side::Candidate), &*self.compared.new.file);
        let mut statements = Vec::new();
        for name in self.lost_names() {
            for (user, read) in
                usage.uses_of(file, name).into_iter().filter(|(_, read)| !read.is_imported_locally)
            {
                let message = format!(
                    "{} is no longer defined in {file}, and no passing test executed this use of it.",
                    quote(name)
                );
                let need = executed(&read.site, read.holder == Holder::Code);
                statements.push(Statement {
                    fate: Fate::Kept,
                    file: user.to_owned(),
                    span: read.span,
                    digest: name.to_owned(),
                    function: None,
                    guard: None,
                    obligations: vec![Obligation::new(Code::NotExecuted, need, message)],
                    mutants: Vec::new(),
                    before: None,
                });
            }
        }
        statements
    }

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
            usage.entered(&crate::obligation::Site::load(&old.file));
        } else {
            names.iter().for_each(|name| usage.name(&old.file, name));
        }
        usage.reach()
    }
}
