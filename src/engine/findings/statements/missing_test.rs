//! Says which test would cure a group of statements.

use super::Group;
use crate::model::text::quote;
use crate::model::{Side, Site, Statement, Test};

/// How far from a statement to look for a tested neighbour, in probes.
const NEIGHBOURHOOD: usize = 200;

/// Such as "calls `total` so that `discount` runs". A component, whose name is a tag, is rendered.
fn call(statement: &Statement) -> Option<String> {
    let own =
        statement.function.as_ref().map(|function| function.name.as_str()).filter(|name| !name.is_empty());
    let caller = statement.way_in.caller.as_deref().or(own)?;
    let call = format!("{} {}", if caller.starts_with('<') { "renders" } else { "calls" }, quote(caller));
    Some(match own.filter(|own| *own != caller) {
        Some(own) => {
            let inner = own.strip_prefix(caller).and_then(|rest| rest.strip_prefix('.')).unwrap_or(own);
            format!("{call} so that {} runs", quote(inner))
        }
        None => call,
    })
}

impl Group<'_> {
    /// The test to add: the function to call, what else to do, and the nearest test to extend.
    /// With no `deed`, the test only has to get to the statement.
    pub(in crate::engine::findings) fn missing_test(&self, deed: Option<String>) -> String {
        let statement = self.statement();
        let call = call(statement).or_else(|| {
            let is_in_a_callback = statement.function.is_some();
            let in_callback = || format!("runs the function at {}:{}", statement.file, statement.span.line);
            self.is_template
                .then(|| format!("renders {}", statement.file))
                .or_else(|| is_in_a_callback.then(in_callback))
        });
        let conditions = match &statement.way_in.conditions[..] {
            [] => statement
                .guard
                .as_ref()
                .filter(|_| deed.is_none())
                .map_or(String::new(), |guard| format!(" when {guard}")),
            all => format!(" when {}", all.join(" and ")),
        };
        let wanted = match (call, deed) {
            (Some(call), Some(deed)) if conditions.is_empty() => format!("{call} and {deed}"),
            (Some(call), Some(deed)) => format!("{call}{conditions}, and {deed}"),
            (None, Some(deed)) => deed,
            (call, None) => call.unwrap_or_else(|| format!("imports {}", statement.file)) + &conditions,
        };
        let mut hint = match statement.side() {
            Side::Candidate => format!("Add a test that {wanted}."),
            Side::Base => format!("Before the change, add a characterization test that {wanted}."),
        };
        if let Some(test) = self.nearest_test() {
            hint += &format!(" The nearest test to extend is {}.", test.key);
        }
        if statement.depends_on_platform {
            hint += " If that takes another platform or version, run there too with --evidence-out, and use \
                     `verdiff merge`.";
        }
        hint
    }

    /// A witness of the statement itself, else of the nearest line that has one, best in the same function.
    ///
    /// Of those, it is the test that runs least of the file, since that one is most about this code.
    fn nearest_test(&self) -> Option<&Test> {
        let (proof, sites) = (self.telling(), &self.run.sites);
        let statement = proof.statement;
        let place = sites
            .partition_point(|site| (&*site.file, site.span) < (statement.file.as_str(), statement.span));
        let nearby = sites[place.saturating_sub(NEIGHBOURHOOD)..].iter().take(2 * NEIGHBOURHOOD);
        let nearby = nearby.filter(|site| *site.file == statement.file && self.run.is_witnessed(site));
        let entry = statement.function.as_ref().map(|function| &function.entry);
        let way_in = entry
            .filter(|entry| self.run.is_witnessed(entry))
            .map(|entry| entry.span.line..=statement.span.line);
        let distance = |site: &&Site| {
            let is_off_the_way = way_in.as_ref().is_some_and(|lines| !lines.contains(&site.span.line));
            (is_off_the_way, site.span.line.abs_diff(statement.span.line))
        };
        let mut tests = proof.witnesses.clone();
        if tests.is_empty() {
            tests.extend(self.run.witnesses(nearby.min_by_key(distance)?));
        }
        let in_the_file = |hit: &&u32| *sites[**hit as usize].file == statement.file;
        tests.into_iter().min_by_key(|test| test.hits.iter().filter(in_the_file).count())
    }
}
