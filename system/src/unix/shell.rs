//! The syntax of `sh`.

use std::process::Command;

use anyhow::Result;

pub const QUOTES: &[char] = &['"', '\''];

pub fn command(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

/// Whether `character`, inside `quote`, takes the meaning from the next one.
pub fn escapes(character: char, quote: Option<char>) -> bool {
    character == '\\' && quote != Some('\'')
}

/// Whether the bracket that ends `line`, inside `quote`, opens a command of its own.
pub fn nests(line: &str, quote: Option<char>) -> bool {
    quote.is_none() || (quote == Some('"') && line.ends_with("$(") && !line.ends_with("\\$("))
}

pub fn quoted(word: &str) -> String {
    let word = word.replace('\0', "");
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

pub fn in_directory(directory: &str, line: &str) -> String {
    format!("cd {} || exit; {line}", quoted(directory))
}

/// What to put before a line, and what to put in it inside `quote`, so that `value` stays text. It
/// goes through a variable, which the shell expands only after it has parsed the line.
pub fn as_text(name: &str, value: &str, quote: Option<char>) -> Result<(String, String)> {
    let text = match quote {
        None => format!("\"${{randlab_{name}}}\""),
        Some('"') => format!("${{randlab_{name}}}"),
        Some(_) => format!("'\"${{randlab_{name}}}\"'"),
    };
    Ok((format!("randlab_{name}={}; ", quoted(value)), text))
}
