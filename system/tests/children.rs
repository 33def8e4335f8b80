use std::io::{self, Read};
use std::time::Duration;

use randlab_system::{Cancel, Exit, ExitReason, Job, Producer, Stdin, capture, shell};

const LONG: Duration = Duration::from_secs(60);

/// The line for this system's shell.
fn line<'a>(sh: &'a str, cmd: &'a str) -> &'a str {
    if cfg!(unix) { sh } else { cmd }
}

/// A line that writes nothing, and outlasts any test.
fn silence() -> &'static str {
    line("sleep 600", "for /l %i in (1,1,2000000000) do @rem")
}

fn run(script: &str, stdin: Stdin, time_limit: Duration) -> (Exit, String) {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let job = Job {
        command: shell::command(script),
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
        shell::command(line(
            "echo out; echo err >&2; exit 7",
            "echo out&echo>&2 err&exit 7",
        )),
        LONG,
        &Cancel::default(),
    )
    .unwrap();
    assert_eq!(
        (done.reason, &*done.stdout, &*done.stderr),
        (
            ExitReason::Exited(7),
            line("out\n", "out\r\n"),
            line("err\n", "err\r\n")
        )
    );
    let (exit, _) = run(
        line("kill -SEGV $$", "exit -1073741819"),
        Stdin::Empty,
        LONG,
    );
    assert_eq!(
        exit.reason.to_string(),
        line("was killed by SIGSEGV", "crashed with status 0xc0000005")
    );
}

#[test]
fn a_child_that_ignores_the_request_to_stop_is_killed() {
    let (exit, _) = run(
        line("trap '' TERM; sleep 600", silence()),
        Stdin::Empty,
        Duration::from_millis(200),
    );
    assert_eq!(exit.reason, ExitReason::TimedOut);
}

#[test]
fn a_grandchild_does_not_outlive_the_job() {
    // Were it alive it would hold the pipe, and the job would fail.
    let started = format!("start /b cmd /c \"{}\" & echo done", silence());
    let (exit, log) = run(line("sleep 600 & echo done", &started), Stdin::Empty, LONG);
    assert_eq!((exit.reason, log.trim()), (ExitReason::Exited(0), "done"));
}

#[test]
fn a_flood_is_cut_at_the_cap() {
    let (exit, log) = run(
        line("exec yes", "for /l %i in (1,1,2000000000) do @echo y"),
        Stdin::Empty,
        LONG,
    );
    assert_eq!((exit.reason, log.len()), (ExitReason::TooMuchOutput, 1000));
}

#[test]
fn a_child_may_stop_reading_its_feed() {
    let (exit, log) = run(
        line("head -c 3", "echo xxx"),
        Stdin::Feed(Box::new(io::repeat(b'x'))),
        LONG,
    );
    assert_eq!((exit.reason, log.trim()), (ExitReason::Exited(0), "xxx"));
    assert!(exit.feed_error.is_none());
}

#[test]
fn a_producer_that_dies_gives_its_stderr() {
    let script = shell::command(line(
        "echo abc; echo broken >&2; exit 4",
        "echo abc&echo>&2 broken&exit 4",
    ));
    let (producer, output) = Producer::start(script, &Cancel::default()).unwrap();
    assert_eq!(
        io::read_to_string(output).unwrap(),
        line("abc\n", "abc\r\n")
    );
    assert_eq!(
        producer.finish().unwrap(),
        (ExitReason::Exited(4), "broken".to_owned())
    );
}

#[test]
fn cancelling_ends_a_read_from_a_silent_producer() {
    let cancel = Cancel::default();
    let (producer, mut output) = Producer::start(shell::command(silence()), &cancel).unwrap();
    assert_eq!(output.try_read(&mut [0]).unwrap(), None);
    cancel.request();
    assert!(output.read(&mut [0]).is_err());
    assert_eq!(producer.finish().unwrap().0, ExitReason::Cancelled);
}

#[test]
fn a_line_runs_in_its_directory_or_not_at_all() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("a & 'b' %TEMP% 熵");
    let script = shell::in_directory(&folder, "echo made>file");
    assert!(!run(&script, Stdin::Empty, LONG).0.reason.is_success());
    fs_err::create_dir(&folder).unwrap();
    assert!(run(&script, Stdin::Empty, LONG).0.reason.is_success());
    assert!(folder.join("file").exists());
}

#[test]
fn shell_lines_keep_words_as_text() {
    assert_eq!(
        shell::shell_line(["cat", "a b;c"]),
        line("cat 'a b;c'", "cat \"a b;c\"")
    );
}

#[test]
#[cfg(unix)]
fn a_value_reaches_the_command_as_text_however_it_is_quoted() {
    let command =
        r#"y=Y; printf '%s|' {x} "<{x}>" '<{x}>' \'{y} ${y} \{x} "$(printf %s "{x}" {x}) ({x})""#;
    for value in ["7", "a b", "$(echo no); `echo no` *", "it's \"{y}\" \\"] {
        let filled = shell::fill(command, &[("x", value), ("y", "0x1f")]).unwrap();
        let printed = shell::command(&filled).output().unwrap().stdout;
        let expected =
            format!("{value}|<{value}>|<{value}>|'0x1f|Y|{value}|{value}{value} ({value})|");
        assert_eq!(String::from_utf8_lossy(&printed), expected, "{filled}");
    }
    assert!(shell::has_placeholder(command, "y") && !shell::has_placeholder("echo ${y} {x}", "y"));
}

#[test]
#[cfg(windows)]
fn a_value_is_quoted_for_cmd_or_refused() {
    let fill = |line, value| shell::fill(line, &[("x", value)]).ok();
    assert_eq!(
        fill(r#"a {x} "<{x}>" ^{x}"#, "b&c").unwrap(),
        r#"a "b&c" "<b&c>" "b&c""#
    );
    assert_eq!(fill("a {x}", r"%b\%\").unwrap(), r#"a ""%"b\\"%"\\""#);
    assert_eq!(
        [
            fill("a {x}", "b\"&c"),
            fill("a {x}", "b\nc"),
            fill("a \"{x}\"", "b\\")
        ],
        [None, None, None]
    );
}
