//! `symbols`: any two distinct values, as words or as single characters.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use anyhow::{Result, bail};
use randlab_schema::DecodingStep;

use super::parser::{ParseError, Parser, Unit, each_character, each_token};
use super::syntax::{Line, shown, tokens};
use crate::decoder::Log;
use crate::packer::Packer;

/// How often the first symbol may come, with no second to compare it with, before it is taken as 0.
/// Without a limit, a stuck generator would be read for ever.
const LONGEST_WAIT: u64 = 1 << 26;

/// The two commonest values in the head of a text.
pub struct SymbolSet {
    pub symbols: Vec<String>,
    /// Whether symbols are characters that run together, as in `HTTH`.
    pub joined: bool,
    /// A word such as `HH`, if it could as well be several symbols as one.
    ambiguous: Option<String>,
}

impl SymbolSet {
    pub fn of(lines: &[Line], one: Option<&str>) -> Self {
        let (words, word_share) = commonest_two(tokens(lines));
        let (letters, letter_share) = commonest_two(tokens(lines).flat_map(characters));
        // Lines of `HHHH` and `TTTT` may be a stuck coin, but `00` and `FF` are bytes.
        let repeats =
            |word: &str, letter: char| word.chars().all(|c| c.eq_ignore_ascii_case(&letter));
        let are_bytes = ['0', 'f']
            .iter()
            .all(|&c| words.iter().any(|word| repeats(word, c)));
        let is_even = words.iter().all(|word| word.len() == words[0].len());
        let is_run = |word: &&String| word.chars().nth(1).is_some_and(|c| repeats(word, c));
        let run = words.iter().find(is_run).cloned();
        let run = run.filter(|_| letters.len() < 2 || (is_even && !are_bytes));

        let is_word_chosen = one.is_some_and(|one| one.trim().chars().count() > 1);
        let could_be_words = tokens(lines).count() > 2 && word_share >= letter_share.min(0.98);
        let are_words = could_be_words && (run.is_none() || is_word_chosen);
        let joined = !are_words && letter_share > 0.75;
        Self {
            ambiguous: run.filter(|_| joined && could_be_words && letters.len() == 2),
            symbols: if joined { letters } else { words },
            joined,
        }
    }

    pub fn accepts(&self, token: &str) -> bool {
        let has = |symbol: &str| self.symbols.iter().any(|known| known == symbol);
        has(token) || (self.joined && characters(token).all(has))
    }

    /// The symbol that `--one` names, in the case that the text has it.
    pub fn one(&self, typed: Option<&str>) -> Result<Option<String>> {
        if let (None, Some(word)) = (typed, &self.ambiguous) {
            let advice = "say with `--one` which word or which character is 1";
            bail!("{} may be one value or several; {advice}", shown(word));
        }
        Ok(typed.map(str::trim).map(|typed| {
            let in_any_case = |symbol: &&String| symbol.to_lowercase() == typed.to_lowercase();
            let found = self.symbols.iter().filter(in_any_case);
            let best = found.max_by_key(|&symbol| symbol == typed);
            best.map_or(typed, String::as_str).to_owned()
        }))
    }
}

fn characters(token: &str) -> impl Iterator<Item = &str> {
    token.split_inclusive(|_| true)
}

/// The two commonest items, and their share of all. The later wins a tie, since titles come first.
fn commonest_two<'a>(items: impl Iterator<Item = &'a str>) -> (Vec<String>, f64) {
    let (mut tallies, mut total) = (HashMap::<&str, (usize, usize)>::new(), 0);
    for item in items {
        total += 1;
        let (count, last_seen) = tallies.entry(item).or_default();
        (*count, *last_seen) = (*count + 1, total);
    }
    let mut tallies = Vec::from_iter(tallies);
    tallies.sort_by_key(|&(_, tally)| Reverse(tally));
    tallies.truncate(2);
    let count: usize = tallies.iter().map(|(_, (count, _))| count).sum();
    let items = tallies.iter().map(|(item, _)| item.to_string());
    (items.collect(), count as f64 / total.max(1) as f64)
}

/// As numbers if both are, and otherwise as a dictionary would.
fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let number = |text| str::from_utf8(text).ok()?.parse::<f64>().ok();
    let by_value = number(a).and_then(|a| a.partial_cmp(&number(b)?));
    let by_letter = a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase());
    (by_value.unwrap_or(Ordering::Equal)).then(by_letter.then(a.cmp(b)))
}

#[derive(Default)]
pub struct Symbols {
    joined: bool,
    one: Option<Vec<u8>>,
    /// In the order that they came.
    seen: Vec<Vec<u8>>,
    /// The bit of the first symbol, once that is known, and how often it has come until then.
    first_bit: Option<bool>,
    waiting: u64,
}

impl Symbols {
    pub fn new(joined: bool, one: Option<String>) -> Self {
        Self {
            joined,
            one: one.map(String::into_bytes),
            ..Self::default()
        }
    }

    #[inline(always)]
    fn push(&mut self, symbol: &[u8], out: &mut Packer) -> Result<(), String> {
        // Which symbol comes next cannot be predicted, so nothing branches on it.
        let is = |known: &Vec<u8>| {
            let pairs = known.iter().zip(symbol);
            pairs.fold(known.len() == symbol.len(), |same, (a, b)| same & (a == b))
        };
        if !self.seen.iter().fold(false, |any, known| any | is(known)) {
            self.add_symbol(symbol, out)?;
        }
        match self.first_bit {
            Some(first_bit) => out.push(u64::from(first_bit == is(&self.seen[0])), 1),
            None => self.waiting += 1,
        }
        if self.waiting == LONGEST_WAIT {
            self.set_first_bit(false, out);
        }
        Ok(())
    }

    #[cold]
    fn add_symbol(&mut self, symbol: &[u8], out: &mut Packer) -> Result<(), String> {
        let (seen, new) = (
            Vec::from_iter(self.seen.iter().map(shown)).join(", "),
            shown(symbol),
        );
        match (&self.seen[..], &self.one) {
            ([], one) => self.first_bit = one.as_ref().map(|one| one == symbol),
            ([first], Some(one)) if first == one || symbol == one => {}
            ([_], Some(one)) => {
                let one = shown(one);
                return Err(format!(
                    "the values are {seen} and {new}, and `--one` gives {one}"
                ));
            }
            ([first], None) if compare(first, symbol).is_le() => self.set_first_bit(false, out),
            ([_], None) if self.first_bit.is_none() => self.set_first_bit(true, out),
            ([_], None) => {
                let advice = "say which is 1 with `--one`";
                return Err(format!(
                    "{new} is the first value that is not {seen}; {advice}"
                ));
            }
            _ => {
                return Err(format!(
                    "there is a third value: {seen} and now {new}; `symbols` takes two"
                ));
            }
        }
        self.seen.push(symbol.to_vec());
        Ok(())
    }

    fn set_first_bit(&mut self, first_bit: bool, out: &mut Packer) {
        self.first_bit = Some(first_bit);
        for _ in 0..std::mem::take(&mut self.waiting) {
            out.push(first_bit.into(), 1);
        }
    }
}

impl Parser for Symbols {
    fn unit(&self) -> Unit {
        if self.joined {
            Unit::Character
        } else {
            Unit::Value
        }
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        match self.joined {
            true => each_character(text, |character| self.push(character, out)),
            false => each_token(text, |token| self.push(token, out)),
        }
    }

    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.set_first_bit(self.first_bit.unwrap_or(false), out);
        Ok(())
    }

    fn describe(&self, log: &mut Log) {
        if let Some(first_bit) = self.first_bit.filter(|_| !self.seen.is_empty()) {
            let [zero, one] = [first_bit, !first_bit].map(|is_second| {
                let symbol = self.seen.get(usize::from(is_second))?;
                Some(String::from_utf8_lossy(symbol).into_owned())
            });
            log.steps.push(DecodingStep::Symbols { zero, one });
        }
        if let [only] = &self.seen[..] {
            log.warnings.push(format!("every value is {}", shown(only)));
        }
    }
}
