use std::io::{self, Read};
use std::process::Command;
use std::time::Duration;

use randlab_system::{Cancel, Exit, ExitReason, Job, Producer, Stdin, capture, shell_line};

const LONG: Duration = Duration::from_secs(60);

fn sh(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn run(script: &str, stdin: Stdin, time_limit: Duration) -> (Exit, String) {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let job = Job {
        command: sh(script),
        stdin,
        stdout: log.clone(),
        stderr: log.clone(),
        output_cap: 1000,
        time_limit,
    };
    (
        job.run(&Cancel::default()).unwrap(),
        fs_err::read_to_string(log).unwrap(),
    )
}

#[test]
fn exit_codes_signals_and_output_are_reported() {
    let done = capture(
        sh("echo out; echo err >&2; exit 7"),
        LONG,
        &Cancel::default(),
    )
    .unwrap();
    assert_eq!(
        (done.reason, &*done.stdout, &*done.stderr),
        (ExitReason::Exited(7), "out\n", "err\n")
    );
    let (exit, _) = run("kill -SEGV $$", Stdin::Empty, LONG);
    assert_eq!(exit.reason.to_string(), "was killed by SIGSEGV");
}

#[test]
fn a_child_that_ignores_the_request_to_stop_is_killed() {
    let (exit, _) = run(
        "trap '' TERM; sleep 600",
        Stdin::Empty,
        Duration::from_millis(200),
    );
    assert_eq!(exit.reason, ExitReason::TimedOut);
}

#[test]
fn a_grandchild_does_not_outlive_the_job() {
    // Were it alive it would hold the pipe, and the job would fail.
    let (exit, log) = run("sleep 600 & echo done", Stdin::Empty, LONG);
    assert_eq!((exit.reason, &*log), (ExitReason::Exited(0), "done\n"));
}

#[test]
fn a_flood_is_cut_at_the_cap() {
    let (exit, log) = run("exec yes", Stdin::Empty, LONG);
    assert_eq!((exit.reason, log.len()), (ExitReason::TooMuchOutput, 1000));
}

#[test]
fn a_child_may_stop_reading_its_feed() {
    let (exit, log) = run("head -c 3", Stdin::Feed(Box::new(io::repeat(b'x'))), LONG);
    assert_eq!((exit.reason, &*log), (ExitReason::Exited(0), "xxx"));
    assert!(exit.feed_error.is_none());
}

#[test]
fn a_producer_that_dies_gives_its_stderr() {
    let script = sh("printf abc; echo broken >&2; exit 4");
    let (producer, output) = Producer::start(script, &Cancel::default()).unwrap();
    assert_eq!(io::read_to_string(output).unwrap(), "abc");
    assert_eq!(
        producer.finish().unwrap(),
        (ExitReason::Exited(4), "broken".to_owned())
    );
}

#[test]
fn cancelling_ends_a_read_from_a_silent_producer() {
    let cancel = Cancel::default();
    let (producer, mut output) = Producer::start(sh("sleep 600"), &cancel).unwrap();
    cancel.request();
    assert!(output.read(&mut [0]).is_err());
    assert_eq!(producer.finish().unwrap().0, ExitReason::Cancelled);
}

#[test]
fn shell_lines_keep_words_as_text() {
    assert_eq!(shell_line(["cat", "a b;c"]), "cat 'a b;c'");
}
