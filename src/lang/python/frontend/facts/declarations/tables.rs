//! The entries that statements give to dictionaries as a file loads, and the code that plainly reads each.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{DictItem, Expr, Stmt};

use crate::analysis::compare::Edit;
use crate::analysis::pieces::DEEPEST_TABLE;
use crate::analysis::rules::declarations::Member;
use crate::lang::python::frontend::facts::{Changed, class_of, value_of};
use crate::lang::python::frontend::source::{Source, dotted, last_name, root_name};
use crate::lang::python::frontend::symbols::key_text;
use crate::lang::python::frontend::usage::{Reads, Usage, definition};
use crate::model::{Declaration, Side, hash};

/// Each of these makes a dictionary of its arguments.
const DICTIONARY_MAKERS: [&str; 4] = ["dict", "OrderedDict", "MappingProxyType", "frozendict"];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Table {
    class: Option<String>,
    name: String,
}

/// The hash of each value that is no dictionary itself, with the keys that lead to it.
type Entries = Vec<(Vec<String>, u64)>;

pub(super) fn only_target(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Assign(assignment) if assignment.targets.len() == 1 => assignment.targets.first(),
        Stmt::AnnAssign(assignment) => Some(&assignment.target),
        Stmt::AugAssign(assignment) => Some(&assignment.target),
        _ => None,
    }
}

/// Lists a dictionary's items, if the value spells them all out.
fn items<'a>(source: &Source, value: &'a Expr) -> Option<Vec<(String, &'a Expr)>> {
    match value {
        Expr::Dict(dictionary) => {
            // What is spread into it counts as one entry, which no key plainly reads.
            let key_of = |item: &DictItem| match &item.key {
                Some(key) => key_text(source, key),
                None => format!("**{}", source.slice(&item.value)),
            };
            Some(dictionary.items.iter().map(|item| (key_of(item), &item.value)).collect())
        }
        Expr::Call(call) if DICTIONARY_MAKERS.contains(&last_name(&call.func)) => {
            match (&call.arguments.args[..], &call.arguments.keywords[..]) {
                ([only], []) => items(source, only),
                ([], named) => named
                    .iter()
                    .map(|keyword| Some((format!("{:?}", keyword.arg.as_ref()?.as_str()), &keyword.value)))
                    .collect(),
                _ => None,
            }
        }
        _ => None,
    }
}

fn collect(source: &Source, keys: Vec<String>, value: &Expr, into: &mut Entries) {
    match items(source, value) {
        Some(items) if keys.is_empty() || (!items.is_empty() && keys.len() < DEEPEST_TABLE) => {
            for (key, value) in items {
                collect(source, [&keys[..], &[key]].concat(), value, into);
            }
        }
        _ => into.push((keys, hash(&ComparableExpr::from(value)))),
    }
}

impl Changed<'_> {
    /// What a statement such as `RATES = {...}` or `RATES["de"] = 19` puts into a table.
    fn entries_at(&self, side: Side, node: usize) -> Option<(Table, Entries)> {
        let (outline, source) = (self.compared.on(side), &self.sources[side]);
        let statement = self.statement(side, node)?;
        if outline.is_in_function(node) || statement.is_aug_assign_stmt() {
            return None;
        }
        let (mut target, value) = (only_target(statement)?, value_of(statement)?);
        let mut keys = Vec::new();
        while let Expr::Subscript(item) = target {
            keys.insert(0, key_text(source, &item.slice));
            target = &item.value;
        }
        if keys.is_empty() {
            items(source, value)?;
        }
        let class = self.origins[side][node].class.map(|_| class_of(outline, node));
        let mut entries = Vec::new();
        collect(source, keys, value, &mut entries);
        Some((Table { class, name: dotted(target)? }, entries))
    }

    /// All that a version of the file puts into a table. `None` if it does not fill the table.
    fn entries_of(&self, side: Side, table: &Table) -> Option<HashMap<Vec<String>, u64>> {
        let root = table.name.split('.').next();
        let names_it =
            |node: &usize| self.statement(side, *node).and_then(only_target).and_then(root_name) == root;
        let nodes = (0..self.origins[side].len()).filter(names_it);
        let filled = nodes.filter_map(|node| self.entries_at(side, node));
        let mut parts = filled.filter(|(other, _)| other == table).peekable();
        parts.peek()?;
        Some(parts.flat_map(|(_, entries)| entries).collect())
    }

    /// There are none for a table that only a framework reads. That is judged as one value.
    fn reads_of_table(&self, side: Side, table: &Table) -> Option<Reads<'_>> {
        let usage = Usage::new(self.index, side);
        let reads = match &table.class {
            Some(class) => usage.reads_of(self.path(side), Some(class), &table.name),
            None => {
                let found = definition(self.index, side, self.path(side), &table.name)?;
                usage.reads_of(&found.file, None, &found.name)
            }
        };
        (!reads.is_empty()).then_some(reads)
    }

    fn entry(&self, side: Side, table: &Table, keys: &[String], reads: &Reads) -> Member<String> {
        let mut usage = Usage::new(self.index, side);
        if let Some(class) = &table.class {
            let sure = usage.sure_reads(self.path(side), class, &table.name);
            usage.take_if(&sure, |access| access.reads_entry(keys));
        } else {
            usage.take_if(reads, |access| access.reads_entry(keys));
        }
        Member::new(format!("{}[{}]", table.name, keys.join("][")), usage.into_readers())
    }

    /// A new table has none, since it is one constant.
    pub(super) fn changed_entries(&self, edit: Edit) -> Option<Vec<Member<Declaration>>> {
        let (table, entries) = self.entries_at(Side::Candidate, edit.candidate)?;
        let is_imported = table.class.is_none() && !self.symbols.candidate.defines(&table.name);
        let under_its_old_name = || {
            let (old, entries) = self.entries_at(Side::Base, edit.base?)?;
            (!self.symbols.candidate.defines(&old.name)).then(|| HashMap::from_iter(entries))
        };
        let before = (self.entries_of(Side::Base, &table))
            .or_else(under_its_old_name)
            .or_else(|| is_imported.then(HashMap::new))?;
        let reads = self.reads_of_table(Side::Candidate, &table)?;
        let changed = entries.iter().filter(|(keys, value)| before.get(keys) != Some(value));
        let member = |(keys, _): &(Vec<String>, u64)| {
            let entry = self.entry(Side::Candidate, &table, keys, &reads);
            Member::new(Declaration::Member { names: vec![entry.what] }, entry.readers)
        };
        Some(changed.map(member).collect())
    }

    /// The entries of a base's statement whose keys no statement of the candidate gives to the table.
    pub(super) fn entries_gone_from(&self, node: usize) -> Option<Vec<Member<String>>> {
        let (table, entries) = self.entries_at(Side::Base, node)?;
        let is_item = only_target(self.statement(Side::Base, node)?)?.is_subscript_expr();
        let remains = || definition(self.index, Side::Candidate, self.path(Side::Candidate), &table.name);
        let after = match self.entries_of(Side::Candidate, &table) {
            Some(after) => after,
            None if is_item && (remains().is_some() || !self.symbols.base.defines(&table.name)) => {
                HashMap::new()
            }
            None => return None,
        };
        let reads = self.reads_of_table(Side::Base, &table)?;
        let kept: HashSet<&[String]> =
            after.keys().flat_map(|keys| (1..=keys.len()).map(|length| &keys[..length])).collect();
        let is_gone = |keys: &[String]| {
            !kept.contains(keys) && !(1..keys.len()).any(|length| after.contains_key(&keys[..length]))
        };
        let gone = entries.iter().filter(|(keys, _)| is_gone(keys));
        Some(gone.map(|(keys, _)| self.entry(Side::Base, &table, keys, &reads)).collect())
    }
}
