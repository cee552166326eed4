//! `verdiff mcp`, driven by the official Python client, and line by line.

mod clients;
mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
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

#[test]
fn every_tool_describes_its_result() {
    clients::run(&Repo::depot(&[]), "agent.py", &["reads_the_schemas"]);
}

#[test]
fn broken_json_gets_a_parse_error_and_the_session_goes_on() {
    let client = json!({ "name": "test", "version": "1" });
    let greeting = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let initialize = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting });
    let repo = Repo::empty();
    let mut server = repo.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |line: &[u8]| {
        requests.write_all(&[line, b"\n"].concat()).unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()
    };
    let is_parse_error =
        |reply: Value| reply["error"]["code"] == -32700 && reply.get("id") == Some(&Value::Null);

    assert!(is_parse_error(ask(b"hello")));
    assert_eq!(ask(initialize.to_string().as_bytes())["result"]["serverInfo"]["name"], "verdiff");
    for broken in [&br#"{"jsonrpc": "2.0", "id": 2, "method": "pi"#[..], b"{]", b"\"\xff\""] {
        assert!(is_parse_error(ask(broken)), "{broken:?}");
    }
    assert_eq!(ask(b"{}")["error"]["code"], -32600);
    let padding = "x".repeat(17 << 20);
    let too_long = json!({ "jsonrpc": "2.0", "id": 3, "method": "ping", "params": { "padding": padding } });
    let refusal = ask(too_long.to_string().as_bytes());
    assert!(refusal["id"] == 3 && refusal["error"].is_object(), "{refusal}");
    // A blank line is no message, so the next reply is the ping's.
    assert_eq!(ask(b"\r\n{\"jsonrpc\": \"2.0\", \"id\": 4, \"method\": \"ping\"}")["id"], 4);
    drop(requests);
    assert!(server.wait().unwrap().success());
}
