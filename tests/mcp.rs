//! `verdiff mcp`, driven by the official Python client.

mod clients;
mod support;

use std::process::Stdio;

use support::{Ran, Repo};

#[test]
fn an_agent_that_adds_the_hinted_test_gets_safe() {
    clients::run(&Repo::depot(&[]), "agent.py", &["follows_the_hint"]);
}

#[test]
fn a_tool_call_cannot_loosen_the_sandbox_or_the_policy() {
    let repo = Repo::depot(&[]);
    clients::run(&repo, "agent.py", &["loosens_nothing"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_call_reports_progress_and_cleans_up_when_cancelled() {
    clients::run(&Repo::depot(&[]), "agent.py", &["watches_and_cancels"]);
}

#[test]
fn with_no_client_it_says_what_it_is_for() {
    let ran: Ran = Repo::empty().command(&["mcp"]).stdin(Stdio::null()).output().unwrap().into();
    ran.refuses("Have an MCP client start");
    assert_eq!(ran.stdout, "");
}
