//! The predictors one symbol at a time, as the standard words them, against the fast ones.

use std::collections::{BTreeMap, HashMap};

use proptest::prelude::*;
use randlab_schema::stats::entropy::Counts;
use randlab_sources::TestSource;

use super::bit_models::ORDERS;
use super::{lag, lz78y, mcw, mmc};
use crate::Unattended;
use crate::sp800_90b::samples::Samples;
use crate::sp800_90b::strategies::{config, sequences};

/// Counts outcomes, of which `None` neither lengthens nor ends a run.
fn counts(outcomes: &[Option<bool>]) -> Counts {
    let made: Vec<bool> = outcomes.iter().flatten().copied().collect();
    let runs = || made.split(|right| !right).map(|run| run.len() as u64);
    Counts::Guesses {
        correct: runs().sum(),
        run: runs().max().unwrap() + 1,
        total: outcomes.len() as u64,
    }
}

fn follow_leader(
    symbols: &[u8],
    first: usize,
    mut guess: impl FnMut(usize) -> Vec<Option<u8>>,
) -> Counts {
    let (mut scores, mut leader) = ([0; 128], 0);
    let outcome = |position| {
        let guesses = guess(position);
        let outcome = guesses[leader].map(|guess| guess == symbols[position]);
        for (index, guess) in guesses.into_iter().enumerate() {
            if guess == Some(symbols[position]) {
                scores[index] += 1;
                if scores[index] >= scores[leader] {
                    leader = index;
                }
            }
        }
        outcome
    };
    counts(&Vec::from_iter((first..symbols.len()).map(outcome)))
}

type Model<'a> = HashMap<&'a [u8], BTreeMap<u8, u32>>;

/// The count and symbol of the most frequent successor.
fn prediction(model: &Model, context: &[u8]) -> Option<(u32, u8)> {
    let successors = model.get(context)?.iter();
    successors.map(|(&symbol, &count)| (count, symbol)).max()
}

fn plain_mcw(symbols: &[u8]) -> Counts {
    follow_leader(symbols, mcw::WINDOWS[0], |position| {
        let mode = |width: usize| {
            let window = &symbols[position.checked_sub(width)?..position];
            let counts = crate::sp800_90b::samples::histogram(window);
            window
                .iter()
                .copied()
                .max_by_key(|&s| counts[usize::from(s)])
        };
        mcw::WINDOWS.map(mode).to_vec()
    })
}

fn plain_lag(symbols: &[u8]) -> Counts {
    follow_leader(symbols, 1, |position| {
        let earlier = |lag| Some(symbols[position.checked_sub(lag)?]);
        (1..=128).map(earlier).collect()
    })
}

fn plain_mmc(symbols: &[u8], max_pairs: usize) -> Counts {
    let (mut model, mut pairs) = (Model::new(), [0; ORDERS + 1]);
    follow_leader(symbols, 2, |position| {
        let last = position - 1;
        for order in 1..=ORDERS.min(last) {
            let context = &symbols[last - order..last];
            let known = model
                .get(context)
                .is_some_and(|s| s.contains_key(&symbols[last]));
            if known || pairs[order] < max_pairs {
                pairs[order] += usize::from(!known);
                *model
                    .entry(context)
                    .or_default()
                    .entry(symbols[last])
                    .or_default() += 1;
            }
        }
        let guess = |order| prediction(&model, &symbols[position.checked_sub(order)?..position]);
        let mut guesses: Vec<_> = (1..=ORDERS).map_while(guess).map(|g| Some(g.1)).collect();
        guesses.resize(ORDERS, None);
        guesses
    })
}

fn plain_lz78y(symbols: &[u8], max_contexts: usize) -> Counts {
    let mut model = Model::new();
    let outcome = |position: usize| {
        let last = position - 1;
        for length in (1..=lz78y::LONGEST).rev() {
            let context = &symbols[last - length..last];
            if model.contains_key(context) || model.len() < max_contexts {
                *model
                    .entry(context)
                    .or_default()
                    .entry(symbols[last])
                    .or_default() += 1;
            }
        }
        let guess = (1..=lz78y::LONGEST)
            .filter_map(|length| prediction(&model, &symbols[position - length..position]))
            .max_by_key(|&(count, _)| count);
        Some(guess.is_some_and(|(_, symbol)| symbol == symbols[position]))
    };
    counts(&Vec::from_iter(
        (lz78y::LONGEST + 1..symbols.len()).map(outcome),
    ))
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn multi_mcw_equals_its_plain_twin(sequence in sequences(4096..6000)) {
        let fast = mcw::multi_mcw(&sequence, &Unattended).unwrap().unwrap();
        prop_assert_eq!(fast.counts, plain_mcw(&sequence.symbols));
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn lag_equals_its_plain_twin(sequence in sequences(20..3000)) {
        let plain = plain_lag(&sequence.symbols);
        crate::simd::on_each_instruction_set(|| {
            assert_eq!(lag::lag(&sequence, &Unattended).unwrap().counts, plain);
        });
    }

    #[test]
    fn multi_mmc_equals_its_plain_twin(sequence in sequences(20..1500), limit in 20..600usize) {
        let plain = plain_mmc(&sequence.symbols, limit);
        crate::simd::on_each_instruction_set(|| {
            assert_eq!(mmc::with_limit(&sequence, limit, &Unattended).unwrap().counts, plain);
        });
    }

    #[test]
    fn lz78y_equals_its_plain_twin(sequence in sequences(20..1500), limit in 16..3000usize) {
        let fast = lz78y::with_limit(&sequence, limit, &Unattended).unwrap();
        prop_assert_eq!(fast.counts, plain_lz78y(&sequence.symbols, limit));
    }
}

/// Leads grow past 16 bits and then turn, which also unsettles contexts that had settled.
#[test]
fn long_bits_whose_bias_turns_equal_their_plain_twins() {
    let noise = TestSource::Chacha20.bytes(110_001, 1);
    for (early, late) in [(250, 2), (128, 128), (150, 90)] {
        let ones = |at: usize| if at < 40_000 { early } else { late };
        let bit = |(at, &byte): (usize, &u8)| u8::from(byte < ones(at));
        let bits = Vec::from_iter(noise.iter().enumerate().map(bit));
        let sequence = Samples::from_low_bits(&bits, 1).unwrap().symbols();
        let fast = mmc::with_limit(&sequence, 3000, &Unattended).unwrap();
        assert_eq!(fast.counts, plain_mmc(&bits, 3000));
        let fast = lz78y::with_limit(&sequence, 300, &Unattended).unwrap();
        assert_eq!(fast.counts, plain_lz78y(&bits, 300));
    }
}
