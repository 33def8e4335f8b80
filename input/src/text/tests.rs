//! The fast ways of finding and reading values, each against a plain one.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::digits::Alphabet;
use super::gather::{Gatherer, PREFIX, SEPARATOR, STRAY};
use super::numbers::{parse_number, short_number};
use super::rows::RowReader;
use super::syntax::{SEPARATORS, is_separator};

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn masks_find_the_tokens_and_separators_that_a_loop_finds(text in r"([0-9é]{0,40}[ -/\n\[\]]{0,3}){0,9}") {
        let text = text.as_bytes();
        let separators = Vec::from_iter((0..text.len()).filter(|&at| is_separator(text[at])).chain([text.len()]));
        prop_assert_eq!(&Vec::from_iter(SEPARATORS.positions(text).take(separators.len())), &separators);
        let starts = [0].into_iter().chain(separators.iter().map(|at| at + 1));
        let tokens = starts.zip(&separators).filter(|&(start, &end)| start < end);
        let tokens = Vec::from_iter(tokens.map(|(start, &end)| (start, &text[start..end])));
        prop_assert_eq!(Vec::from_iter(SEPARATORS.split(text)), tokens);
    }

    #[test]
    fn digits_are_gathered_alike_by_every_instruction_set(
        text in r"((0[xX])?[0-9a-fA-F]{1,40}[ ,;\r\n{}]{1,3}){0,12}|[+/0-9A-Za-z\n]{0,200}",
        damage in prop::option::of(any::<(u8, u8)>()),
        held in 0..4usize,
    ) {
        for alphabet in [Alphabet::Hex, Alphabet::Base64] {
            let mut text = text.clone().into_bytes();
            if let Some((at, byte)) = damage.filter(|&(at, _)| usize::from(at) < text.len()) {
                text[usize::from(at)] = byte;
            }
            let class = |byte: u8| match alphabet.value(byte) {
                Some(value) => value,
                None if is_separator(byte) => SEPARATOR,
                None if byte | 0x20 == b'x' => PREFIX,
                None => STRAY,
            };
            // The caller has found any prefix that is not after a `0`.
            if (0..text.len()).any(|at| class(text[at]) == PREFIX && !text[..at].ends_with(b"0")) {
                continue;
            }
            let expected = text.iter().try_fold(vec![0; held], |mut digits, &byte| {
                match class(byte) {
                    STRAY => return None,
                    SEPARATOR => {}
                    PREFIX => _ = digits.pop(),
                    value => digits.push(value),
                }
                Some(digits)
            });
            for gather in [Gatherer::gather, Gatherer::portable] {
                let mut digits = Box::new([0; 1 << 16]);
                let count = gather(&Gatherer::new(class), &text, &mut digits, held);
                prop_assert_eq!(count.map(|count| &digits[..count]), expected.as_deref());
            }
        }
    }

    #[test]
    fn a_short_number_is_what_the_full_parser_makes_of_it(token in r"[0-9]{1,9}(\.[0-9]{1,9})?|[--:é]{1,8}") {
        let short = short_number(format!("{token} 12345678").as_bytes(), token.len());
        let is_digits = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
        let is_short = token.splitn(2, '.').all(is_digits);
        prop_assert_eq!(short, parse_number(token.as_bytes(), 10).filter(|_| is_short));
    }

    #[test]
    fn both_readings_of_quotes_agree_on_csv(
        cells in prop::collection::vec(r#"[a-z]{1,3}|"([a-z, ;]|""){0,300}""#, 1..6),
        delimiter in "[,; ]",
    ) {
        let (row, mut reader) = (cells.join(&delimiter), RowReader::new(delimiter.as_bytes()[0]));
        let read = |reader: &RowReader| Vec::from_iter(reader.cells.iter().map(|cell| row[cell.clone()].to_owned()));
        prop_assert_eq!(reader.read_loosely(row.as_bytes()), (row.len(), false));
        prop_assert_eq!(&read(&reader), &cells);
        prop_assert_eq!(reader.read_csv(row.as_bytes()), Some(row.len()));
        prop_assert_eq!(&read(&reader), &cells);
    }
}
