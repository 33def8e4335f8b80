//! The `randlab` command.

use randlab::unstable::{self, Launch};

fn main() -> std::process::ExitCode {
    let launch = Launch {
        arguments: std::env::args_os().skip(1).collect(),
        ..Launch::default()
    };
    unstable::main(&launch).into()
}
