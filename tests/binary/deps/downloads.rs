//! Servers, good and bad.

use std::net::TcpListener;

use randlab_testkit::TestSource;

use super::server::{Server, reply};
use super::*;

fn lab_for(server: &Server) -> Lab {
    lab_with(&pinned(&server.url, &release()))
}

#[test]
fn an_engine_is_installed_once_and_its_receipt_reaches_the_manifest() {
    let server = Server::serving(&release());
    let lab = lab_for(&server);
    install(&lab, "")
        .exits(0)
        .says("ent: installed, version 1.0");
    install(&lab, "").exits(0).says("ent: already installed");
    install(&lab, "--force").exits(0).says("ent: installed");
    assert_eq!(server.requests().len(), 1);

    lab.input(TestSource::Chacha20, 1_000_000);
    let (_, result) = lab.run_suite("ent", "--engine native");
    let receipt = &result["engine"]["receipt"];
    assert_eq!(receipt["source"], server.url);
    assert_eq!(receipt["hash"], sha256(&release()));
    assert_eq!(receipt["trust"], "pinned");
    assert_eq!(receipt["compiler"], "toycc 9");
}

#[test]
fn a_wrong_hash_stops_the_engine_until_it_is_accepted() {
    let lab = lab_for(&Server::serving(&other_release()));
    let accept = format!("--accept-hash ent={}", sha256(&other_release()));
    assert_refused(&lab, "", &sha256(&release())).says(&accept);
    install(&lab, &accept).exits(0);
    assert_eq!(receipt(&lab)["trust"], "accepted");
    assert_eq!(receipt(&lab)["version"], "unknown");
}

#[test]
fn without_a_pin_later_installs_are_held_to_the_first_hash() {
    let server = Server::start(vec![
        reply("200 OK", &release()),
        reply("200 OK", &other_release()),
    ]);
    let lab = lab_with(&unpinned(&server.url));
    install(&lab, "").exits(0).says("no hash is known");
    assert_eq!(receipt(&lab)["trust"], "first-use");
    std::fs::remove_file(lab.path("tools/_sources/ent.archive")).unwrap();
    install(&lab, "--force")
        .exits(1)
        .says("recorded by an earlier install");
    assert_works(&lab);
}

#[test]
fn a_transfer_that_is_always_cut_off_is_given_up() {
    let mut cut = reply("200 OK", &release());
    cut.truncate(cut.len() - 20);
    let server = Server::start(vec![cut]);
    assert_refused(&lab_for(&server), "", "cut off").says("tried 4 times");
}

#[test]
fn an_engine_for_another_processor_is_refused_before_its_download() {
    let server = Server::serving(&release());
    let lab = lab_with(&(pinned(&server.url, &release()) + "\narchitectures = ['vax']"));
    assert_refused(&lab, "ent", "builds only on vax");
    assert_refused(&lab, "ent --dry-run", "would fail: it builds only on vax");
    install(&lab, "").exits(0).says("builds only on vax");
    assert!(server.requests().is_empty());

    lab.write("port/engine.sh", engine());
    install(&lab, "--source ent=port").exits(0);
}

#[test]
fn a_missing_file_is_not_asked_for_twice() {
    let server = Server::start(vec![reply("404 Not Found", b"")]);
    assert_refused(&lab_for(&server), "", "404 Not Found");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_busy_server_is_tried_again_and_a_redirect_followed() {
    let server = Server::start(vec![
        reply("503 Service Unavailable", b""),
        reply("302 Found\r\nLocation: /moved", b""),
        reply("200 OK", &release()),
    ]);
    install(&lab_for(&server), "").exits(0);
    assert_eq!(server.requests()[2], "GET /moved HTTP/1.1");
}

#[test]
fn a_page_in_place_of_an_archive_is_named_and_the_mirror_is_tried() {
    let page = Server::serving(b"\n<!DOCTYPE html><title>Sign in</title>");
    assert_refused(&lab_for(&page), "", "HTML page");
    let urls = format!("{}', '{}", page.url, Server::serving(&release()).url);
    install(&lab_with(&pinned(&urls, &release())), "").exits(0);
}

#[test]
fn the_proxy_setting_is_followed() {
    let (origin, proxy) = (Server::serving(b""), Server::serving(&release()));
    let lab = lab_for(&origin);
    let mut command = lab.command();
    command
        .args(INSTALL.split(' '))
        .env("http_proxy", &proxy.url);
    Ran::from(command.output().unwrap()).exits(0);
    assert!(origin.requests().is_empty());
}

#[test]
fn a_cache_from_another_machine_serves_offline() {
    let server = Server::serving(&release());
    let (connected, closed) = (lab_for(&server), lab_for(&server));
    assert_refused(&closed, "--offline", "not in the cache");
    install(&connected, "").exits(0);
    std::fs::rename(
        connected.path("tools/_sources"),
        closed.path("tools/_sources"),
    )
    .unwrap();
    install(&closed, "--offline").exits(0);
    assert_eq!(server.requests().len(), 1);

    closed.write("tools/_sources/ent.archive", other_release());
    install(&closed, "--offline --force")
        .exits(1)
        .says("hash mismatch");
}

/// Every entry must fail with one line that holds all `complaints`.
fn assert_one_line_each(url: &str, complaints: &[&str]) {
    let lab = lab();
    let git = format!(
        "source.git = {{ url = '{url}', commit = '{}' }}",
        "1".repeat(40)
    );
    let sources = [unpinned(url), git];
    let entries = (0..10).map(|n| entry(&format!("toy{n}"), &sources[n % 2], COPY));
    write_recipes(&lab, &entries.collect::<Vec<_>>());
    let ran = install(&lab, "").exits(1).says("Suites that work now");
    let lines: Vec<_> = ran.stderr.lines().collect();
    assert_eq!(lines.len(), 11, "{ran:#?}");
    for (n, line) in lines[..10].iter().enumerate() {
        assert!(
            line.contains(&format!("toy{n}: "))
                && complaints.iter().all(|words| line.contains(words)),
            "{line}"
        );
    }
}

#[test]
fn a_network_that_hangs_is_waited_for_only_once() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let started = std::time::Instant::now();
    assert_one_line_each(
        &format!("http://{}", silent.local_addr().unwrap()),
        &["timed out"],
    );
    // Waiting for each in turn would take 150 s.
    assert!(started.elapsed().as_secs() < 60);
}

#[test]
fn a_network_that_refuses_is_tried_again_and_gives_one_line_an_engine() {
    // The port of a connected socket stays taken, and nothing listens on it.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    assert_one_line_each(
        &format!("http://{}", client.local_addr().unwrap()),
        &["connect", "tried 4 times"],
    );
}
