//! False alarms on sound values of each kind, from their text to `deep`'s p-values.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::fmt::Write;
use std::io::Cursor;

use anyhow::Result;
use randlab_deep::stats::{Stats, TestId};
use randlab_deep::{Battery, Options};
use randlab_input::{Asked, Decoding, Input, Listener, Reading};
use randlab_schema::Format;
use randlab_sources::TestSource;
use randlab_system::{Cancel, Monitor};

/// Uniform numbers from ChaCha20.
struct Dice {
    seed: u64,
    words: Vec<[u8; 8]>,
}

impl Dice {
    fn below(&mut self, size: u64) -> u64 {
        if self.words.is_empty() {
            self.seed += 1;
            self.words = TestSource::Chacha20
                .bytes(1 << 12, self.seed)
                .as_chunks()
                .0
                .to_vec();
        }
        let word = u64::from_le_bytes(self.words.pop().unwrap_or_default());
        ((u128::from(word) * u128::from(size)) >> 64) as u64
    }

    fn fraction(&mut self) -> f64 {
        self.below(1 << 53) as f64 / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.fraction().ln()).sqrt() * (TAU * self.fraction()).cos()
    }

    fn draw(&mut self, size: u64, count: usize) -> Vec<u64> {
        let mut left = Vec::from_iter(1..=size);
        Vec::from_iter((0..count).map(|_| left.swap_remove(self.below(left.len() as u64) as usize)))
    }

    fn token(&mut self, digits: &str, length: usize) -> String {
        let digit = |_| char::from(digits.as_bytes()[self.below(digits.len() as u64) as usize]);
        (0..length).map(digit).collect()
    }
}

const BASE62: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A name, how it is declared, the values on a line, and a line.
type Kind = (&'static str, &'static str, usize, fn(&mut Dice) -> String);

#[rustfmt::skip]
const KINDS: [Kind; 18] = [
    ("Coins", "0..1", 1, |dice| dice.below(2).to_string()),
    ("Dice", "0..5", 1, |dice| dice.below(6).to_string()),
    ("1,000 values", "0..999", 1, |dice| dice.below(1000).to_string()),
    ("3 × 2^30 values", "0..3221225471", 1, |dice| dice.below(3 << 30).to_string()),
    ("Doubles", "floats", 1, |dice| dice.fraction().to_string()),
    ("Singles", "floats", 1, |dice| (dice.below(1 << 24) as f32 / 16_777_216.0).to_string()),
    ("Fractions to 3 digits", "floats", 1, |dice| format!("{:.2e}", dice.fraction())),
    ("k / (2^31 − 1)", "floats", 1, |dice| (dice.below(0x7fff_ffff) as f64 / 2_147_483_647.0).to_string()),
    ("Normal", "normal(0,1)", 1, |dice| dice.normal().to_string()),
    ("Normal to 2 decimals", "normal(0,1)", 1, |dice| format!("{:.2}", dice.normal())),
    ("Exponential singles", "exponential(1)", 1, |dice| (-dice.fraction().ln() as f32).to_string()),
    ("24 bits, scaled", "uniform(0,100)", 1, |dice| (dice.below(1 << 24) as f64 / 167_772.16).to_string()),
    ("Normal to whole numbers", "normal(0,3)", 1, |dice| format!("{:.0}", 3.0 * dice.normal())),
    ("Binomial", "binomial(8,0.1)", 1, |dice| (0..8).filter(|_| dice.below(10) == 0).count().to_string()),
    ("Shuffles of 8", "1..8 ordered", 8, |dice| format!("{:?}", dice.draw(8, 8))),
    ("6 of 49", "1..49 sorted", 6, |dice| format!("{:?}", dice.draw(49, 6))),
    ("Base62 tokens", "tokens", 12, |dice| dice.token(BASE62, 12)),
    ("UUIDs", "tokens", 16, |dice| {
        let [a, b, c, d, e] = [8, 4, 3, 3, 12].map(|length| dice.token(&BASE62[..16], length));
        format!("{a}-{b}-4{c}-{}{d}-{e}", dice.token("89ab", 1))
    }),
];

fn decoding(declared: &str) -> Decoding {
    let (first, order) = declared.split_once(' ').unwrap_or((declared, ""));
    Decoding {
        format: first.parse::<Format>().ok(),
        range: first.parse().ok(),
        distribution: first.parse().ok(),
        draws: order.parse().ok(),
        ..Decoding::default()
    }
}

fn test(text: String, decoding: &Decoding, tests: &[TestId]) -> Result<Stats> {
    let (monitor, length) = (
        Monitor::new(Cancel::default(), drop),
        Some(text.len() as u64),
    );
    let reader = Box::new(Cursor::new(text));
    let input = Input::from_reader(
        "values",
        reader,
        length,
        decoding,
        Asked::default(),
        &monitor,
    )?;
    let bit_width = input.bit_width();
    let mut listener = Listener::alone(Reading {
        rest: Some(input),
        bytes: u64::MAX,
        ..Reading::default()
    });
    let blocks: Vec<_> = listener.by_ref().collect::<Result<_, _>>()?;
    let mut battery = Battery::new(Options {
        values: (listener.heard.record_of(0)).and_then(|record| record.model().cloned()),
        bit_width,
        tests: tests.to_vec(),
        ..Options::default()
    });
    blocks
        .iter()
        .for_each(|block| battery.feed(block, u64::MAX));
    Ok(battery.finish())
}

/// A row for each kind. Each of `sizes` is a number of values and of runs. One run in ten has the
/// whole battery, and the others only the tests of values.
pub fn table(sizes: &[(usize, u64)], first_seed: u64) -> Result<String> {
    let of_values = Vec::from_iter(
        TestId::ALL
            .iter()
            .copied()
            .filter(|test| test.is_of_values()),
    );
    let mut table =
        "| Values | Runs | Failed | Run's p ≤ 0.01 | Test with most p ≤ 0.05 at the end |\n\
                     |---|---|---|---|---|\n"
            .to_owned();
    let mut seed = first_seed;
    for (name, declared, each, line) in KINDS {
        let (mut runs, mut failed, mut unusual, mut low) = (0, 0, 0, BTreeMap::new());
        for (values, run) in sizes
            .iter()
            .flat_map(|&(values, runs)| (0..runs).map(move |run| (values, run)))
        {
            seed += 1;
            let mut dice = Dice {
                seed: seed << 24,
                words: Vec::new(),
            };
            let text = String::from_iter((0..values / each).map(|_| line(&mut dice) + "\n"));
            let stats = test(
                text,
                &decoding(declared),
                if run % 10 == 0 {
                    TestId::ALL
                } else {
                    &of_values
                },
            )?;
            let mut results = stats.tests.iter().filter_map(|result| result.log10_p);
            runs += 1;
            failed += u64::from(stats.failed_at_bytes.is_some());
            unusual += u64::from(results.any(|p| stats.among_tests(p).p_value() <= 0.01));
            for &(test, p) in stats.checkpoints.last().iter().flat_map(|last| &last.alone) {
                *low.entry(test).or_insert(0) += u64::from(p.p_value() <= 0.05);
            }
        }
        let worst = low.into_iter().max_by_key(|&(_, count)| count);
        let worst = worst.map_or(String::new(), |(test, count)| format!("`{test}`, {count}"));
        writeln!(
            table,
            "| {name} | {runs} | {failed} | {unusual} | {worst} |"
        )?;
    }
    Ok(table)
}
