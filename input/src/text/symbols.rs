//! `symbols`: any two distinct values, as words or as single characters.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use anyhow::{Result, bail};
use randlab_schema::DecodingStep;

use super::{Fault, Notation, Unit, each_token, is_continuation, is_separator, shown};
use crate::packer::Packer;
use crate::stream::Account;

/// How long the first value waits for a second to be compared with, before it is taken as 0.
const LONGEST_WAIT: u64 = 1 << 26;

/// The two commonest values of a text.
pub(super) struct Vocabulary {
    symbols: Vec<String>,
    /// Whether symbols are characters that run together, as in `HTTH`.
    pub joined: bool,
    /// A word such as `HH`, if it could as well be several symbols as one.
    doubtful: Option<String>,
}

impl Vocabulary {
    pub fn of<'a>(tokens: impl Iterator<Item = &'a str> + Clone, one: Option<&str>) -> Self {
        let (words, word_share) = commonest_two(tokens.clone());
        let (letters, letter_share) = commonest_two(
            tokens
                .clone()
                .flat_map(|token| token.split_inclusive(|_| true)),
        );
        // Lines of `HHHH` and `TTTT` may be a stuck coin, but `00` and `FF` are bytes.
        let is_run_of =
            |word: &str, letter: char| word.chars().all(|c| c.eq_ignore_ascii_case(&letter));
        let is_run = |word: &str| {
            word.chars()
                .nth(1)
                .is_some_and(|letter| is_run_of(word, letter))
        };
        let has_run_of = |letter| words.iter().any(|word| is_run_of(word, letter));
        let run = words.iter().find(|word| is_run(word)).filter(|_| {
            let is_even = words.iter().all(|word| word.len() == words[0].len());
            letters.len() < 2 || (is_even && !(has_run_of('0') && has_run_of('f')))
        });
        let is_word_chosen = one.is_some_and(|one| one.trim().chars().count() > 1);
        let could_be_words = tokens.count() > 2 && word_share >= letter_share.min(0.98);
        let are_words = could_be_words && (run.is_none() || is_word_chosen);
        let joined = !are_words && letter_share > 0.75;
        let is_doubtful = joined && could_be_words && letters.len() == 2 && one.is_none();
        let doubtful = run.filter(|_| is_doubtful).map(|&run| run.to_owned());
        let symbols = if joined { letters } else { words };
        Self {
            symbols: symbols.into_iter().map(str::to_owned).collect(),
            joined,
            doubtful,
        }
    }

    pub fn spells(&self, token: &str) -> bool {
        let has = |symbol: &str| self.symbols.iter().any(|known| known == symbol);
        if self.joined {
            token.split_inclusive(|_| true).all(has)
        } else {
            has(token)
        }
    }

    /// Whether `character` is a whole symbol.
    pub fn has_character(&self, character: char) -> bool {
        self.joined && self.spells(character.encode_utf8(&mut [0; 4]))
    }

    /// The symbol that was typed, as the text spells it.
    fn spelling<'a>(&'a self, typed: &'a str) -> &'a str {
        let symbols = || self.symbols.iter().map(String::as_str);
        let in_any_case = |symbol: &&str| symbol.to_lowercase() == typed.to_lowercase();
        (symbols().find(|&symbol| symbol == typed))
            .or_else(|| symbols().find(in_any_case))
            .unwrap_or(typed)
    }

    pub fn is_complete(&self) -> bool {
        self.symbols.len() == 2
    }
}

/// The commonest two, of which the later wins a tie, since titles come first; and their share.
fn commonest_two<'a>(items: impl Iterator<Item = &'a str>) -> (Vec<&'a str>, f64) {
    let mut tallies: HashMap<&str, (usize, usize)> = HashMap::new();
    for (index, item) in items.enumerate() {
        let (count, last) = tallies.entry(item).or_default();
        (*count, *last) = (*count + 1, index);
    }
    let mut tallies = Vec::from_iter(tallies);
    tallies.sort_by_key(|&(_, tally)| Reverse(tally));
    let count = |limit| {
        tallies
            .iter()
            .take(limit)
            .map(|(_, (count, _))| *count as f64)
            .sum::<f64>()
    };
    let share = count(2) / count(usize::MAX).max(1.0);
    (
        tallies.iter().take(2).map(|&(item, _)| item).collect(),
        share,
    )
}

/// As numbers if both are, and otherwise as a dictionary would.
fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let number = |text| str::from_utf8(text).ok()?.parse::<f64>().ok();
    let by_value = number(a)
        .zip(number(b))
        .and_then(|(a, b)| a.partial_cmp(&b));
    let by_letter = a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase());
    by_value
        .unwrap_or(Ordering::Equal)
        .then(by_letter)
        .then(a.cmp(b))
}

pub(super) struct Symbols {
    joined: bool,
    chosen_one: Option<Vec<u8>>,
    /// In the order met.
    met: Vec<Vec<u8>>,
    /// The bit of the first symbol, once that is known, and how often it has come until then.
    first_bit: Option<bool>,
    waiting: u64,
}

impl Symbols {
    pub fn new(vocabulary: &Vocabulary, one: Option<&str>) -> Result<Self> {
        if let Some(word) = &vocabulary.doubtful {
            bail!(
                "{} may be one value or several; say with `--one` which word or which character is 1",
                shown(word.as_bytes())
            );
        }
        Ok(Self {
            joined: vocabulary.joined,
            chosen_one: one.map(|one| vocabulary.spelling(one.trim()).into()),
            met: Vec::new(),
            first_bit: None,
            waiting: 0,
        })
    }

    fn take(&mut self, symbol: &[u8], out: &mut Packer) -> Result<(), String> {
        let index = match self.met.iter().position(|known| known == symbol) {
            Some(index) => index,
            None => self.meet(symbol, out)?,
        };
        match self.first_bit {
            Some(first_bit) => out.push(u64::from(first_bit == (index == 0)), 1),
            None => self.waiting += 1,
        }
        if self.waiting == LONGEST_WAIT {
            self.settle(false, out);
        }
        Ok(())
    }

    fn meet(&mut self, symbol: &[u8], out: &mut Packer) -> Result<usize, String> {
        match (&self.met[..], &self.chosen_one) {
            ([], one) => self.first_bit = one.as_ref().map(|one| one == symbol),
            ([first], Some(one)) if first != one && symbol != one => {
                return Err(format!(
                    "the values are {} and {}, and `--one` gives {}",
                    shown(first),
                    shown(symbol),
                    shown(one)
                ));
            }
            ([_], Some(_)) => {}
            ([first], None) => {
                let first_bit = compare(first, symbol).is_gt();
                if first_bit && self.first_bit.is_some() {
                    return Err(format!(
                        "{} is the first value that is not {}; say which is 1 with `--one`",
                        shown(symbol),
                        shown(first)
                    ));
                }
                self.settle(first_bit, out);
            }
            ([first, second, ..], _) => {
                return Err(format!(
                    "there is a third value: {}, {} and now {}; `symbols` takes two",
                    shown(first),
                    shown(second),
                    shown(symbol)
                ));
            }
        }
        self.met.push(symbol.to_vec());
        Ok(self.met.len() - 1)
    }

    fn settle(&mut self, first_bit: bool, out: &mut Packer) {
        self.first_bit = Some(first_bit);
        for _ in 0..std::mem::take(&mut self.waiting) {
            out.push(first_bit.into(), 1);
        }
    }
}

impl Notation for Symbols {
    fn unit(&self) -> Unit {
        if self.joined {
            Unit::Digit
        } else {
            Unit::Token
        }
    }

    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault> {
        if !self.joined {
            return each_token(text, |token| self.take(token, out));
        }
        let mut at = 0;
        for character in text.chunk_by(|before, &byte| !before.is_ascii() && is_continuation(byte))
        {
            if !is_separator(character[0]) {
                self.take(character, out)
                    .map_err(|problem| Fault::new(at, problem))?;
            }
            at += character.len();
        }
        Ok(text.len())
    }

    fn finish(&mut self, out: &mut Packer) -> Result<()> {
        self.settle(self.first_bit.unwrap_or(false), out);
        Ok(())
    }

    fn report(&self, account: &mut Account) {
        let Some(first_bit) = self.first_bit.filter(|_| !self.met.is_empty()) else {
            return;
        };
        let symbol = |bit: bool| {
            Some(String::from_utf8_lossy(self.met.get(usize::from(bit != first_bit))?).into_owned())
        };
        account.steps.push(DecodingStep::Symbols {
            zero: symbol(false),
            one: symbol(true),
        });
        if let [only] = &self.met[..] {
            account
                .warnings
                .push(format!("every value is {}", shown(only)));
        }
    }
}
