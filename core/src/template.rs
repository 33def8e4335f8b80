//! A generator's command with `{NAME}` in it, and the command for one value of each name.

use randlab_system::shell_line;

/// Whether `command` has `{name}` in it. `${name}` is a variable of the shell's.
pub fn has(command: &str, name: &str) -> bool {
    let placeholder = format!("{{{name}}}");
    let mut places = command.match_indices(&placeholder);
    places.any(|(at, _)| !command[..at].ends_with('$'))
}

/// `command` with each `{name}` replaced by its value. A value that the shell could take for syntax
/// goes through a variable, which the shell expands only after it has parsed the command.
pub fn fill(command: &str, values: &[(&str, &str)]) -> String {
    let is_plain = |value: &str| {
        value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.+-/:".contains(c))
    };
    let mut filled = String::new();
    for (name, value) in values.iter().filter(|(_, value)| !is_plain(value)) {
        filled += &format!("randlab_{name}={}; ", shell_line([*value]));
    }
    let (mut rest, mut quote, mut is_escaped) = (command, None, false);
    while let Some(next) = rest.chars().next() {
        let here = values.iter().find_map(|&(name, value)| {
            let after = rest
                .strip_prefix('{')?
                .strip_prefix(name)?
                .strip_prefix('}')?;
            (!filled.ends_with('$')).then_some((name, value, after))
        });
        if let Some((name, value, after)) = here {
            filled += &match quote {
                _ if is_plain(value) => value.to_owned(),
                None => format!("\"${{randlab_{name}}}\""),
                Some('"') => format!("${{randlab_{name}}}"),
                Some(_) => format!("'\"${{randlab_{name}}}\"'"),
            };
            (rest, is_escaped) = (after, false);
            continue;
        }
        match (quote, next) {
            _ if is_escaped => is_escaped = false,
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '"' | '\'') => quote = Some(next),
            _ => quote = quote.filter(|&open| open != next),
        }
        filled.push(next);
        rest = &rest[next.len_utf8()..];
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_reaches_the_command_as_text_however_it_is_quoted() {
        let command = r#"y=Y; printf '%s|' {x} "<{x}>" '<{x}>' \'{y} ${y}"#;
        for value in ["7", "a b", "$(echo no); `echo no` *", "it's \"{y}\" \\"] {
            let filled = fill(command, &[("x", value), ("y", "0x1f")]);
            let printed = randlab_system::shell(&[], &filled).output().unwrap().stdout;
            let expected = format!("{value}|<{value}>|<{value}>|'0x1f|Y|");
            assert_eq!(String::from_utf8_lossy(&printed), expected, "{filled}");
        }
        assert!(has(command, "y") && !has("echo ${y} {x}", "y"));
    }
}
