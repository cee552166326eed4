//! Says what findings mean under today's rules: in a terminal, and as the manual's page.

use crate::engine::rules::{self, Rule};
use crate::engine::{findings, policy};
use crate::model::{Code, Level, Verdict};

pub fn code(code: Code) -> String {
    let rule = rules::current().rule(code);
    format!("{code}: {}\n\n{}\n", applies(rule), description(code, rule))
}

pub fn list() -> String {
    let rows = rules::current().findings.iter();
    rows.map(|(code, rule)| format!("{code:20} {:9} {}\n", rule.effect, rule.when)).collect()
}

pub fn manual() -> String {
    let rules = rules::current();
    let mut page = format!(
        "<!-- Written by `verdiff explain --markdown` from engine-rules/{0}.toml. -->\n\n# Findings\n\n\
         These are the rules of `engineVersion` {0}. The verdict is the worst effect among the findings, and \
         SAFE if there\nare none. `verdiff explain CODE` prints an entry of this page.\n\n## Verdicts\n\n\
         | Verdict | Exit code | Means, at the default level |\n|---|---|---|\n",
        rules.version
    );
    for verdict in [Verdict::Safe, Verdict::Unproven, Verdict::Unsafe] {
        let meaning = rules.meaning(verdict, rules.default_level);
        page += &format!("| {verdict} | {} | {meaning} |\n", policy::exit_code(verdict));
    }
    page += "\n## Levels\n\n| `--level` | Asks |\n|---|---|\n";
    for (level, asks) in &rules.levels {
        let default = if *level == rules.default_level { " (default)" } else { "" };
        page += &format!("| `{level}`{default} | {asks} |\n");
    }
    page += "\n## Codes\n";
    for (&code, rule) in &rules.findings {
        page += &format!("\n### {code}\n\n{}. {}\n", applies(rule), description(code, rule));
    }
    page
}

fn applies(rule: &Rule) -> String {
    let needs = rule.needs.map_or(String::new(), |needs| format!(", needs {needs}"));
    match rule.level {
        Level::Statement => format!("{}, at every level{needs}", rule.effect),
        level => format!("{}, from level {level}{needs}", rule.effect),
    }
}

fn description(code: Code, rule: &Rule) -> String {
    format!("{}\n\nExample: {}\n\nNext: {}", rule.when, findings::example(code), rule.cure)
}
