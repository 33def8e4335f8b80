//! The `randlab` command.

fn main() -> std::process::ExitCode {
    randlab::command(Vec::new(), std::env::args_os().skip(1).collect()).into()
}
