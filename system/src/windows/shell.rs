//! The syntax of `cmd`, and of the C runtime, which splits what `cmd` passes on into words.

use std::os::windows::process::CommandExt;
use std::process::Command;

use anyhow::{Result, ensure};

pub const QUOTES: &[char] = &['"'];

pub fn command(line: &str) -> Command {
    let mut command = Command::new("cmd.exe");
    // No AutoRun commands, whose output would be taken for data, and no meaning for `!`. With `/s`,
    // only the outer quotes are removed.
    command.raw_arg(format!("/d /v:off /s /c \"{line}\""));
    command
}

/// Whether `character`, inside `quote`, takes the meaning from the next one.
pub fn escapes(character: char, quote: Option<char>) -> bool {
    character == '^' && quote.is_none()
}

/// Whether the bracket that ends a line, inside `quote`, opens a command of its own.
pub fn nests(_: &str, quote: Option<char>) -> bool {
    quote.is_none()
}

pub fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"_.+-/\:,=@".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("\"{}\"", within_quotes(word)),
    }
}

/// Within quotes only `%` and `"` have a meaning, and backslashes that come before a quote.
fn within_quotes(word: &str) -> String {
    let (mut text, mut backslashes) = (String::new(), 0);
    for character in word.chars() {
        match character {
            // Then a variable's name would start with a quote, which none does.
            '%' => text += &format!("{}\"%\"", "\\".repeat(backslashes)),
            '"' => text += &format!("{}\"\"", "\\".repeat(backslashes)),
            _ => text.push(character),
        }
        backslashes = if character == '\\' {
            backslashes + 1
        } else {
            0
        };
    }
    text + &"\\".repeat(backslashes)
}

pub fn in_directory(directory: &str, line: &str) -> String {
    // `cd` drops quotes wherever they are, and gives backslashes no meaning.
    let directory = directory.replace('%', "\"%\"");
    // Wine's `cmd` runs what follows `||` in any case.
    format!("cd /d \"{directory}\" & (if errorlevel 1 exit 1) & {line}")
}

/// What to put before a line, and what to put in it inside `quote`, so that `value` stays text.
pub fn as_text(name: &str, value: &str, quote: Option<char>) -> Result<(String, String)> {
    // C runtimes disagree on what a doubled quote means, and a line break ends the command.
    ensure!(
        !value.contains(|c: char| c == '"' || c.is_control()),
        "a value of `{name}` has a double quote or a control character, which `cmd` cannot pass on as text"
    );
    ensure!(
        quote.is_none() || !value.ends_with('\\'),
        "a value of `{name}` ends in a backslash; leave out the quotes around `{{{name}}}`"
    );
    let text = match quote {
        None => format!("\"{}\"", within_quotes(value)),
        Some(_) => within_quotes(value),
    };
    Ok((String::new(), text))
}
