//! `tokens`: identifiers of one length, such as session keys and UUIDs.

use anyhow::{Result, bail, ensure};
use randlab_schema::{DecodingStep, ValueKind};
use randlab_values::{Coding, filler, mix};

use super::alphabets::{alphabet_name, choose_alphabet};
use super::parser::{ParseError, Parser, Unit, each_token};
use super::syntax::{Line, median, shown, tokens};
use super::uuids::{self, FIXED_BITS};
use crate::decoder::Log;
use crate::packer::{Packer, low_bits};
use crate::values::Elias;

const LONGEST_TOKEN: usize = 4096;
/// With so many characters, base64 lacks both `+` and `/` once in 300,000 times.
const ENOUGH_CHARACTERS: usize = 400;
/// With so many tokens, the last character of all ends in two zero bits once in 2^16 times.
const ENOUGH_TOKENS: usize = 8;

/// The usual length of the tokens in `lines`. The later ones decide, since a title may hold anything.
pub fn usual_length(lines: &[Line]) -> usize {
    median(tokens(&lines[lines.len() / 2..]).map(str::len).collect()).unwrap_or(0)
}

/// The length of the start that all of `all` share, unless they are all the same.
fn prefix_length(all: &[&[u8]]) -> usize {
    let is_shared = |&at: &usize| all.iter().all(|token| token.get(at) == all[0].get(at));
    let first_length = all.first().map_or(0, |first| first.len());
    (0..first_length).find(|at| !is_shared(at)).unwrap_or(0)
}

/// Whether `lines` are UUIDs, or tokens that would otherwise be taken for base64 that lacks two digits.
pub fn are_plain_tokens(lines: &[Line]) -> bool {
    let all = Vec::from_iter(tokens(lines).map(str::as_bytes));
    let (prefix, length) = (prefix_length(&all), usual_length(lines));
    let rest = || {
        all.iter()
            .flat_map(|token| &token[prefix.min(token.len())..])
    };
    let has =
        |kind: fn(&u8) -> bool| rest().filter(|byte| kind(byte)).count() * 4 >= rest().count();
    // The parser names a token of another length.
    let is_regular = 10 * all.iter().filter(|token| token.len() == length).count() >= 8 * all.len();
    let is_base62 = is_regular
        && all.len() >= ENOUGH_TOKENS
        && rest().count() >= ENOUGH_CHARACTERS
        && rest().all(u8::is_ascii_alphanumeric)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_uppercase)
        && rest().filter(|byte| byte.is_ascii_hexdigit()).count() * 2 < rest().count();
    is_base62 || uuids::are_most(&all)
}

pub struct Tokens {
    kind: ValueKind,
    coding: Coding,
    /// The character that every token has at each place, where that is no part of what is tested.
    fixed: Vec<Option<u8>>,
    prefix: String,
    uuid: Option<uuids::Place>,
    /// The value of each byte, if it is in the alphabet.
    values: [Option<u8>; 256],
    alphabet: String,
    row: Vec<u64>,
    elias: Elias,
    count: u64,
}

impl Tokens {
    pub fn new(lines: &[Line], alphabet: Option<&str>) -> Result<Self> {
        let length = usual_length(lines);
        ensure!(
            (1..=LONGEST_TOKEN).contains(&length),
            "`--format tokens` takes identifiers of 1 to {LONGEST_TOKEN} characters, one a line"
        );
        let all = Vec::from_iter(
            tokens(lines)
                .map(str::as_bytes)
                .filter(|token| token.len() == length),
        );
        let uuid = match alphabet {
            None => uuids::find(&all)?,
            Some(_) => None,
        };
        let is_uuid = uuid.is_some();
        let own = uuid.map_or_else(
            || prefix_length(&all)..length,
            |uuid| uuid.start..uuid.end(),
        );
        // A constant letter further on is a fault, and a constant mark is punctuation.
        let fixed = Vec::from_iter((0..length).map(|at| {
            let byte = all[0][at];
            let is_mark =
                !byte.is_ascii_alphanumeric() && all.iter().all(|token| token[at] == byte);
            (!own.contains(&at) || is_mark).then_some(byte)
        }));
        let free = Vec::from_iter((0..length).filter(|&at| fixed[at].is_none()));
        let mut is_used = [false; 256];
        for token in &all {
            free.iter()
                .for_each(|&at| is_used[usize::from(token[at])] = true);
        }
        let alphabet = match is_uuid {
            true => Default::default(),
            false => choose_alphabet(alphabet, &is_used)?,
        };
        let mut values = [None::<u8>; 256];
        (alphabet.bytes().zip(0..))
            .for_each(|(byte, value)| values[usize::from(byte)] = Some(value));

        let Some(&last) = free.last() else {
            bail!("its tokens hold nothing but marks that never change");
        };
        // Bytes that are spelled in base32 or base64 leave zeros at the end of the last character.
        let digit_bits = Some(alphabet.len())
            .filter(|size| [32, 64].contains(size))
            .map_or(8, usize::ilog2);
        let spare = free.len() as u32 * digit_bits % 8;
        let ends_in_zeros = |token: &&[u8]| {
            values[usize::from(token[last])].is_some_and(|value| value.trailing_zeros() >= spare)
        };
        let spells_bytes = spare < digit_bits && free.len() > 8 && all.iter().all(ends_in_zeros);
        let kind = match is_uuid {
            true => ValueKind::Uuids,
            false => ValueKind::Tokens {
                alphabet: alphabet.clone(),
                length: free.len() as u32,
                spare_bits: if spells_bytes { spare } else { 0 },
            },
        };
        Ok(Self {
            coding: Coding::of(&kind),
            kind,
            fixed,
            prefix: String::from_utf8_lossy(&all[0][..own.start]).into_owned(),
            uuid,
            values,
            alphabet,
            row: Vec::new(),
            elias: Elias::default(),
            count: 0,
        })
    }

    /// Bits that the format fixes are filled in from the rest, so that equal tokens stay equal.
    fn push(&mut self, token: &[u8], out: &mut Packer) -> Result<(), String> {
        let differs = |(byte, fixed): (&u8, &Option<u8>)| fixed.is_some_and(|fixed| fixed != *byte);
        if token.len() != self.fixed.len() {
            let [length, usual] = [token.len(), self.fixed.len()];
            return Err(format!(
                "has {length} characters where the others have {usual}; test each length by itself"
            ));
        } else if token.iter().zip(&self.fixed).any(differs) {
            return Err("lacks the prefix or the marks that all the first tokens share; if they begin with a time or a counter, cut that off".into());
        }
        self.count += self.coding.row;
        match self.kind {
            ValueKind::Tokens { spare_bits, .. } => self.push_characters(token, spare_bits, out),
            _ => self.push_uuid(token, out),
        }
    }

    fn push_uuid(&self, token: &[u8], out: &mut Packer) -> Result<(), String> {
        let bits = self
            .uuid
            .and_then(|uuid| uuid.random(token))
            .ok_or("is no UUID of version 4, as the others are")?;
        let filler = u128::from(filler(1, mix((bits >> 64) as u64) ^ bits as u64)) << 32;
        for byte in (bits & !FIXED_BITS | filler & FIXED_BITS).to_be_bytes() {
            out.words.push_value(byte.into(), &self.coding);
        }
        for (lowest, width) in [(80, 48), (64, 12), (0, 62)] {
            out.push_counted((bits >> lowest) as u64 & low_bits(width), width);
        }
        Ok(())
    }

    fn push_characters(
        &mut self,
        token: &[u8],
        spare_bits: u32,
        out: &mut Packer,
    ) -> Result<(), String> {
        self.row.clear();
        for (&byte, _) in token
            .iter()
            .zip(&self.fixed)
            .filter(|(_, fixed)| fixed.is_none())
        {
            let value = self.values[usize::from(byte)].ok_or_else(|| {
                let (byte, name) = (shown([byte]), alphabet_name(&self.alphabet));
                format!("has {byte}, which is not in {name}; give the `--alphabet`")
            })?;
            self.row.push(value.into());
        }
        let (size, last) = (self.coding.size, self.row.len() - 1);
        if self.row[last].trailing_zeros() < spare_bits {
            return Err("does not spell whole bytes, as all the first tokens do".into());
        } else if spare_bits > 0 {
            let hash = self
                .row
                .iter()
                .fold(0, |hash, value| mix(hash ^ value) | 1 << 63);
            self.row[last] |= filler(1, hash) & low_bits(spare_bits);
        }
        self.row
            .iter()
            .for_each(|&value| out.words.push_value(value, &self.coding));
        for (at, &value) in self.row.iter().enumerate() {
            let spare_bits = if at == last { spare_bits } else { 0 };
            match size.is_power_of_two() {
                true => out.push_counted(value >> spare_bits, size.ilog2() - spare_bits),
                false => self.elias.push(value, size, size, out),
            }
        }
        Ok(())
    }
}

impl Parser for Tokens {
    fn unit(&self) -> Unit {
        Unit::Value
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        each_token(text, |token| {
            (self.push(token, out)).map_err(|problem| format!("{} {problem}", shown(token)))
        })
    }

    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.elias.flush(out);
        Ok(())
    }

    fn describe(&self, log: &mut Log) {
        if !self.prefix.is_empty() {
            let text = self.prefix.clone();
            log.steps.push(DecodingStep::TokenPrefix { text });
        }
        log.add_model(self.kind.clone(), self.count);
    }
}
