//! A condition that asks about the platform or the interpreter may be one that no test can meet here.

use super::{ChangedCode, lists};
use crate::analysis::compare::Draft;
use crate::analysis::outline::{Form, Node, Operand, Operator, Outline, PartKind, Shape};
use crate::model::{ObligationKind, PlatformGuard, Probe, Site};

/// Records the questions about the platform that a changed statement depends on.
pub fn record_guards(file: &ChangedCode, draft: &mut Draft) {
    let Some((side, node)) = draft.difference.map(|difference| difference.node()) else { return };
    let of_the_build = file.compared().on(side).build_conditions(node).into_iter();
    draft.statement.platform_guards.extend(of_the_build.filter_map(|condition| condition.platform.clone()));
    let Some(edit) = draft.edit() else { return };
    let outline = &file.compared().candidate;
    let guards = |node: &Node, needs| Question { language: file.context.language, node }.guards(needs);
    let mut path = Vec::from_iter([edit.candidate].into_iter().chain(outline.lineage(edit.candidate)));
    path.reverse();
    let found = &mut draft.statement.platform_guards;
    for number in path {
        found.extend(passed_over(outline, number).flat_map(|clause| guards(clause, false)));
        let node = &outline.nodes[number];
        if number == edit.candidate {
            let own = [true, false].into_iter().flat_map(|needs| guards(node, needs));
            found.extend(own.map(|guard| PlatformGuard { is_inside: true, ..guard }));
        } else if node.shape == Shape::Clause {
            found.extend(guards(node, true));
        }
    }
}

/// The clauses that control must not enter if it is to reach a node: earlier arms, and earlier ways out.
fn passed_over(outline: &Outline, number: usize) -> impl Iterator<Item = &Node> {
    let node = &outline.nodes[number];
    let earlier = outline.nodes[node.parent].children.iter().take_while(move |&&sibling| sibling != number);
    let leaves = |clause: &&Node| {
        let last = clause.children.last().map(|&last| outline.nodes[last].tag);
        matches!(last, Some("return" | "raise" | "throw"))
    };
    earlier.filter_map(move |&sibling| {
        let sibling = &outline.nodes[sibling];
        match sibling.shape {
            Shape::Clause if node.shape == Shape::Clause => Some(sibling),
            Shape::Container => sibling.children.first().map(|&first| &outline.nodes[first]).filter(leaves),
            _ => None,
        }
    })
}

/// A guard that only picks between imports needs nothing: the one that is picked here must work.
pub fn excuse_choice_of_imports(file: &ChangedCode, draft: &mut Draft) {
    let Some((side, number)) = draft.difference.map(|difference| difference.node()) else { return };
    let outline = file.compared().on(side);
    let Some(choice) = outline
        .lineage(number)
        .take(2)
        .find(|&outer| outline.nodes[outer].tag == "if" && outline.nodes[outer].shape == Shape::Container)
    else {
        return;
    };
    let only_picks = |node: &Node| match node.shape {
        Shape::Clause => {
            node.parts.first().is_none_or(|test| states_a_fact(file.context.language, &test.text))
        }
        _ => node.tag == "import" || node.shape == Shape::Filler,
    };
    if outline.nodes[outline.subtree(choice)].iter().skip(1).all(only_picks) {
        // An import that gives a name another meaning must still be seen to work.
        draft
            .statement
            .obligations
            .retain(|obligation| matches!(obligation.kind, ObligationKind::Declaration(_)));
    }
}

/// A node whose conditions may ask about the platform.
struct Question<'a> {
    language: &'static str,
    node: &'a Node,
}

impl Question<'_> {
    /// What must be so of the platform for the node's conditions to come out as `needs`.
    fn guards(&self, needs: bool) -> Vec<PlatformGuard> {
        let mut guards = Vec::new();
        for part in &self.node.parts {
            let PartKind::Condition { if_true, if_false } = &part.way else { continue };
            let mut chains = self.node.logic.iter().filter(|logic| logic.is_condition);
            match chains.find(|logic| logic.whole.text == part.text) {
                Some(logic) if !self.is_all_about_it(&logic.whole) => {
                    self.add_operands(&logic.whole, needs, if_true, &mut guards);
                }
                _ if states_a_fact(self.language, &part.text) => {
                    guards.push(guard(&part.text, needs, if_true.clone(), if_false.clone()));
                }
                _ => {}
            }
        }
        guards
    }

    fn is_all_about_it(&self, operand: &Operand) -> bool {
        match &operand.form {
            Form::Chain(_, chain) => chain.iter().all(|inner| self.is_all_about_it(inner)),
            Form::Not(inner) => self.is_all_about_it(inner),
            Form::Constant | Form::Other => states_a_fact(self.language, &operand.text),
        }
    }

    /// In a chain that asks other things too, only an operand that no other can make up for is a guard.
    fn add_operands(&self, operand: &Operand, needs: bool, near: &Site, guards: &mut Vec<PlatformGuard>) {
        match (&operand.form, needs) {
            (Form::Chain(Operator::And, chain), true) | (Form::Chain(Operator::Or, chain), false) => {
                chain.iter().for_each(|inner| self.add_operands(inner, needs, near, guards));
            }
            (Form::Not(inner), _) => self.add_operands(inner, !needs, near, guards),
            (Form::Other, _) if states_a_fact(self.language, &operand.text) => {
                let site = |probe| Site { file: near.file.clone(), span: operand.span, probe };
                guards.push(guard(&operand.text, needs, site(Probe::IfTrue), site(Probe::IfFalse)));
            }
            _ => {}
        }
    }
}

fn guard(code: &str, needs: bool, if_true: Site, if_false: Site) -> PlatformGuard {
    let (open, shut) = if needs { (if_true, if_false) } else { (if_false, if_true) };
    PlatformGuard { code: code.to_owned(), needs, open, shut, is_inside: false }
}

/// Whether a condition surely reads which system or interpreter this is. A reviewer can then excuse its branch.
fn states_a_fact(language: &str, condition: &str) -> bool {
    let is_constant = |name: &str| {
        let name = name.trim_start_matches('_');
        let name = name.strip_prefix("IS_").or(name.strip_prefix("ON_")).unwrap_or(name);
        let is_the_rest =
            |rest: &str| rest.is_empty() || rest.starts_with(|sign: char| sign.is_ascii_digit());
        lists()
            .platform_constants
            .iter()
            .any(|stem| name.strip_prefix(stem.as_str()).is_some_and(is_the_rest))
    };
    let mut dotted = condition.split(|sign: char| !sign.is_alphanumeric() && !matches!(sign, '_' | '.'));
    let is_a_fact = |name: &str| {
        let mut facts = lists().platform_facts.of(language);
        facts.any(|fact| name.strip_prefix(fact).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    };
    // Such a constant is a flag. In `size in WINDOWS` it is a value of the application's own.
    let terms = condition.split([' ', '(', ')', '!', '&', '|']);
    let mut flags = terms.filter(|term| !["", "not", "and", "or"].contains(term)).peekable();
    let is_a_flag = |term: &str| term.rsplit('.').next().is_some_and(is_constant);
    let is_listed_whole = lists().platform_facts.has(language, condition.trim_start_matches('!'));
    is_listed_whole || dotted.any(is_a_fact) || (flags.peek().is_some() && flags.all(is_a_flag))
}

/// A looser guess, which only adds a sentence to a hint. Only whole words count: a `conversion` is no `version`.
pub fn is_asked_about(condition: &str) -> bool {
    let stands_alone = |(start, word): (usize, &str)| {
        !condition[..start].ends_with(char::is_alphabetic)
            && !condition[start + word.len()..].starts_with(char::is_alphabetic)
    };
    lists().platform_words.iter().any(|word| condition.match_indices(word.as_str()).any(stands_alone))
}

#[cfg(test)]
mod tests {
    use super::{is_asked_about, states_a_fact};

    #[test]
    fn a_value_of_the_applications_own_is_no_fact_about_the_platform() {
        for condition in
            ["sys.version_info.minor < 12", "not compat.IS_WINDOWS", "PY312_OR_LATER", "os.name == 'nt'"]
        {
            assert!(states_a_fact("Python", condition), "{condition}");
        }
        for condition in [
            "order.platform == 'WINDOWS'",
            "photos.name",
            "WIN_BONUS",
            "size in WINDOWS",
            "app.version_info > (2,)",
        ] {
            assert!(!states_a_fact("Python", condition), "{condition}");
        }
    }

    #[test]
    fn only_whole_words_count() {
        for condition in ["sys.version_info < (3, 10)", "process.platform === 'win32'", "IS_WINDOWS", "WIN32"]
        {
            assert!(is_asked_about(condition), "{condition}");
        }
        for condition in ["conversion > 1", "size > WINDOW_SIZE", "photos.name"] {
            assert!(!is_asked_about(condition), "{condition}");
        }
    }
}
