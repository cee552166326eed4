use proptest::prelude::*;

use super::{Engine, Mark, Template};
use crate::model::Probe;

fn read(text: &str) -> Template {
    Template::read("page.html", text, Engine::Django)
}

fn texts(text: &str) -> Vec<String> {
    let nodes = read(text).outline.nodes;
    nodes.into_iter().filter(|node| node.site.is_some()).map(|node| node.text).collect()
}

#[test]
fn comments_and_indentation_are_no_part_of_the_outline() {
    let page = "  <p>{# why #}\n{% comment %}{% if %}{% endcomment %}{{ name|default:'}}' }}</p>\n";
    assert_eq!(texts(page), ["<p>", "{{ name|default:'}}' }}", "</p>"]);
}

#[test]
fn what_an_engine_reads_by_its_own_rules_is_one_part() {
    let sentence = "{% blocktrans %}Hello {{ name }}{% endblocktrans %}";
    assert_eq!(texts(&format!("{{% trans 'Hi' %}}{sentence}")), ["{% trans 'Hi' %}", sentence]);
    assert_eq!(read("{% raw %}{{ a }}{% endraw %}\n{{ b }}").tag_lines, [2]);
}

#[test]
fn a_condition_is_false_in_every_later_arm_and_in_an_added_one() {
    let template = read("{% if a %}A{% elif b %}B{% endif %}");
    let mut marks = template.marks.iter();
    let first_is_false = marks.find(|(site, _)| site.probe == Probe::IfFalse && site.span.column == 0);
    assert_eq!(first_is_false.unwrap().1, &[Mark::Gap(2), Mark::Else(2)]);
}

#[test]
fn blocks_that_do_not_nest_are_text() {
    for page in ["{% if a %}", "{% endfor %}", "{% for a in b %}{% if a %}{% endfor %}{% endif %}"] {
        assert_eq!(texts(page), [page]);
    }
}

#[test]
fn a_space_next_to_a_value_counts() {
    assert_eq!(texts("  {{ first }} {{ last }} \n"), ["{{ first }}", " ", "{{ last }}"]);
    assert_eq!(texts("  <b class='big {{ kind }}'> \n"), ["<b class='big ", "{{ kind }}", "'>"]);
}

#[test]
fn only_jinja_has_comments_and_tags_of_several_lines() {
    let page = "{# one\ntwo #}{{\nname }}";
    assert_eq!(texts(page), ["{# one", "two #}{{", "name }}"]);
    let jinja = Template::read("page.html", page, Engine::Jinja).outline.nodes;
    assert_eq!(Vec::from_iter(jinja.iter().skip(1).map(|node| &node.text)), ["{{\nname }}"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_site_of_any_text_has_a_mark(
        page in r"(\{% ?(if a|elif b|else|endif|for a in b|empty|endfor|extends x|é) ?%\}|\{\{|\}\}|\{#|#\}|é| |\n){0,12}"
    ) {
        for template in [read(&page), Template::read("page.txt", &page, Engine::Jinja)] {
            for site in template.outline.statement_sites().filter(|site| site.probe != Probe::Load) {
                prop_assert!(!template.marks[&site].is_empty());
            }
        }
    }
}
