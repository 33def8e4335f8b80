//! Command lines for the system's shell, which is `sh`, or on Windows `cmd`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::os::shell as syntax;

/// A line that the user wrote.
pub fn command(line: &str) -> Command {
    syntax::command(line)
}

/// A script for `sh`, which stops at its first error. Windows has nothing to run it.
pub fn script(text: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-eu", "-c", text]);
    command
}

/// Words as a person would type them into the shell.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted = words.into_iter().map(|word| syntax::quoted(word.as_ref()));
    Vec::from_iter(quoted).join(" ")
}

/// A line that runs `line` in `directory`, or fails if that is gone.
pub fn in_directory(directory: &Path, line: &str) -> String {
    syntax::in_directory(&directory.to_string_lossy(), line)
}

/// Whether `line` has `{name}` in it. `${name}` is a variable of the shell's.
pub fn has_placeholder(line: &str, name: &str) -> bool {
    let placeholder = format!("{{{name}}}");
    let mut places = line.match_indices(&placeholder);
    places.any(|(at, _)| !line[..at].ends_with('$'))
}

/// `line` with each `{name}` replaced by its value, which the shell does not take for syntax.
pub fn fill(line: &str, values: &[(&str, &str)]) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.+-/:".contains(c);
    let (mut before, mut filled) = (Vec::new(), String::new());
    let (mut rest, mut quote, mut is_escaped) = (line, None, false);
    // The quotes around each open bracket. Inside `$(...)`, quoting starts afresh.
    let mut outer = Vec::new();
    while let Some(next) = rest.chars().next() {
        let here = values.iter().find_map(|&(name, value)| {
            let after = rest
                .strip_prefix('{')?
                .strip_prefix(name)?
                .strip_prefix('}')?;
            (!filled.ends_with('$')).then_some((name, value, after))
        });
        match here {
            Some((_, value, _)) if value.chars().all(is_plain) => filled += value,
            Some((name, value, _)) => {
                let (preparation, text) = syntax::as_text(name, value, quote)?;
                before.extend((!before.contains(&preparation)).then_some(preparation));
                // An escape would take the meaning from the first character of the quoting.
                if is_escaped {
                    filled.pop();
                }
                filled += &text;
            }
            None => filled.push(next),
        }
        match next {
            _ if is_escaped => is_escaped = false,
            _ if syntax::escapes(next, quote) => is_escaped = true,
            '(' if syntax::nests(&filled, quote) => outer.push(quote.take()),
            ')' if quote.is_none() => quote = outer.pop().flatten(),
            _ if quote.is_none() && syntax::QUOTES.contains(&next) => quote = Some(next),
            _ => quote = quote.filter(|&open| open != next),
        }
        rest = here.map_or(&rest[next.len_utf8()..], |(_, _, after)| after);
    }
    Ok(before.concat() + &filled)
}

/// [`fill`] with one number.
pub fn fill_number(line: &str, name: &str, number: u64) -> String {
    fill(line, &[(name, &number.to_string())]).expect("digits need no quoting")
}
