//! The characters that tokens are made of.

use anyhow::{Context, Result, ensure};

use super::syntax::{is_separator, shown};

/// The usual alphabets, smallest first, with `a-z` for a run of characters.
const ALPHABETS: [(&str, &str); 17] = [
    ("digits", "0-9"),
    ("hex", "0-9a-f"),
    ("hex-upper", "0-9A-F"),
    ("lower", "a-z"),
    ("upper", "A-Z"),
    ("base32", "A-Z2-7"),
    ("base32-lower", "a-z2-7"),
    ("crockford", "0-9A-HJKMNP-TV-Z"),
    ("base36", "0-9a-z"),
    ("base36-upper", "0-9A-Z"),
    ("letters", "A-Za-z"),
    ("base58", "1-9A-HJ-NP-Za-km-z"),
    ("base62", "0-9A-Za-z"),
    ("base64", "A-Za-z0-9+/"),
    ("base64url", "A-Za-z0-9-_"),
    ("crypt", "./0-9A-Za-z"),
    ("unreserved", "A-Za-z0-9-._~"),
];

fn spelled_out(alphabet: &str) -> String {
    let (mut all, mut rest) = (String::new(), alphabet.as_bytes());
    let is_run = |from: u8, to: u8| {
        let kinds = [
            u8::is_ascii_digit,
            u8::is_ascii_lowercase,
            u8::is_ascii_uppercase,
        ];
        from < to && kinds.iter().any(|is| is(&from) && is(&to))
    };
    while let [from, after @ ..] = rest {
        let to;
        (to, rest) = match after {
            [b'-', to, after @ ..] if is_run(*from, *to) => (to, after),
            _ => (from, after),
        };
        all.extend((*from..=*to).map(char::from));
    }
    all
}

pub fn alphabet_name(characters: &str) -> String {
    let usual = (ALPHABETS.iter()).find(|(_, all)| spelled_out(all) == characters);
    usual.map_or_else(|| shown(characters), |&(name, _)| name.to_owned())
}

/// The characters of the alphabet that is given, or else of the smallest usual one that holds all
/// that are used. So a character that never comes is a fault.
pub fn choose_alphabet(given: Option<&str>, is_used: &[bool; 256]) -> Result<String> {
    let holds_all = |all: &String| {
        (0..=255).all(|byte| !is_used[usize::from(byte)] || all.as_bytes().contains(&byte))
    };
    let mut usual = ALPHABETS
        .iter()
        .map(|&(name, all)| (name, spelled_out(all)));
    let found = usual.find(|(name, all)| {
        given.map_or_else(|| holds_all(all), |given| given.eq_ignore_ascii_case(name))
    });
    let Some(given) = given.filter(|_| found.is_none()) else {
        return (found.map(|(_, all)| all))
            .context("its characters are in no usual alphabet; give them all with `--alphabet`");
    };
    let all = spelled_out(given);
    let is_fit = |(at, byte): (usize, u8)| {
        byte.is_ascii_graphic()
            && !is_separator(byte)
            && !b"#'".contains(&byte)
            && all.find(char::from(byte)) == Some(at)
    };
    ensure!(
        all.len() > 1 && all.bytes().enumerate().all(is_fit),
        "`--alphabet` takes two or more different ASCII characters, but no blank, quote, bracket, \
         comma, semicolon or `#`; or else one of {}",
        ALPHABETS.map(|(name, _)| name).join(", ")
    );
    Ok(all)
}
