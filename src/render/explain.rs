//! Says what findings mean, from the rules themselves: in a terminal, and as the manual's page.

use crate::engine::{findings, rules};
use crate::model::{Code, Level, Verdict};

fn applies(code: Code) -> String {
    match crate::engine::rules::current().rule(code).level {
        Level::Statement => format!("{}, at every level", crate::engine::rules::current().rule(code).effect),
        level => format!("{}, from level {level}", crate::engine::rules::current().rule(code).effect),
    }
}

pub fn code(code: Code) -> String {
    format!(
        "{code}: {}\n\n{}\n\nExample: {}\n\nNext: {}\n",
        applies(code),
        rules::current().rule(code).when,
        findings::example(code),
        crate::engine::rules::current().rule(code).cure
    )
}

pub fn list() -> String {
    let rows = rules::current().findings.iter();
    rows.map(|(code, rule)| format!("{:20} {:9} {}\n", code.to_string(), rule.effect.to_string(), rule.when))
        .collect()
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
        let (exit, meaning) =
            (crate::engine::policy::exit_code(verdict), rules.meaning(verdict, rules.default_level));
        page += &format!("| {verdict} | {exit} | {meaning} |\n");
    }
    page += "\n## Levels\n\n| `--level` | Asks |\n|---|---|\n";
    for (level, asks) in &rules.levels {
        let default = if *level == rules.default_level { " (default)" } else { "" };
        page += &format!("| `{level}`{default} | {asks} |\n");
    }
    page += "\n## Codes\n";
    for (&code, rule) in &rules.findings {
        page += &format!(
            "\n### {code}\n\n{}. {}\n\nExample: {}\n\nNext: {}\n",
            applies(code),
            rule.when,
            findings::example(code),
            rule.cure
        );
    }
    page
}
