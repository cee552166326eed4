//! `--service` and `--forward`, with real servers.

mod support;

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;
use support::Repo;

#[test]
fn init_finds_the_server_role_and_database_and_each_run_gets_its_own() {
    let repo = Repo::depot(&[("tests/test_postgres.py", include_str!("programs/services/test_postgres.py"))]);
    let without = repo.refactor().verify(&[]);
    assert!(without.finding("baseline-failing")["hint"].as_str().unwrap().contains("--service postgres"));

    assert_eq!(repo.undo().run(&["init"]).code, 0);
    let judged = repo.commit().refactor().verify(&[]);
    assert_eq!(judged.is_safe().report["environment"]["services"], json!(["postgres"]));
    assert_eq!(judged.report["tests"]["passed"], 4);
    let broken = repo.undo().break_total().verify(&[]);
    assert!(broken.tests("test-regressed").contains(&"tests/test_postgres.py::test_total_of_rows"));
}

#[test]
fn init_finds_the_server_that_only_the_set_up_needs() {
    let repo = Repo::depot(&[]);
    let set_up = "psql --host localhost --port 5432 --command 'select 1'";
    let without = repo.refactor().run(&["verify", "--setup", set_up]);
    assert_eq!(without.code, 2);
    assert!(without.stderr.contains("--service postgres"), "{}", without.stderr);

    assert_eq!(repo.undo().run(&["init", "--setup", set_up]).code, 0);
    assert!(repo.read("verdiff.toml").contains(r#"service = ["postgres"]"#));
}

#[test]
fn each_run_gets_an_empty_redis_with_or_without_bubblewrap() {
    let repo = Repo::depot(&[("tests/test_redis.py", include_str!("programs/services/test_redis.py"))]);
    for isolation in ["bubblewrap", "copy"] {
        repo.undo().refactor().verify(&["--service", "redis", "--isolation", isolation]).is_safe();
    }
}

#[test]
fn forward_opens_one_port_and_no_other() {
    let [open, closed] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [open_port, closed_port] =
        [&open, &closed].map(|server| server.local_addr().unwrap().port().to_string());
    std::thread::spawn(move || {
        open.incoming().flatten().for_each(|mut client| drop(client.write_all(b"hello")))
    });
    let mut repo = Repo::depot(&[("tests/test_ports.py", include_str!("programs/services/test_ports.py"))]);
    repo.set("OPEN_PORT", &open_port).set("CLOSED_PORT", &closed_port);
    repo.refactor().verify(&["--forward", &open_port, "--pass-env", "OPEN_PORT,CLOSED_PORT"]).is_safe();

    drop(closed);
    repo.run(&["verify", "--forward", &closed_port]).refuses("Start the server first");
}
