//! AIS 31's statistics as p-values. Rounds test disjoint bits, so they may be pooled.

use std::f64::consts::{SQRT_2, TAU};

use randlab_batteries::special::{chi_square_tail, erfc, igam, ln_gamma};
use randlab_schema::stats::ais31::{
    CONTEXT_BITS, LONG_RUN, Measurements, P2Result, P2Test, Pass, Procedure, ROUND_BITS, Round,
    Setup, T0_WORD_BITS, T0_WORDS, T5_PAIRS,
};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Evidence, Log10P};

use super::passes::Stats;
use crate::bounds::{binomial, from_ln, sub_gaussian};

const BITS: f64 = ROUND_BITS as f64;
const PAIRS: f64 = T5_PAIRS as f64;

/// Covers the error of the normal and chi-square laws at these counts, out to a chance of 1e-9.
const MARGIN: f64 = 1.5;

/// At most the chance that two of T0's words are equal.
const COLLISION: f64 = (T0_WORDS * (T0_WORDS - 1) / 2) as f64 / (1u64 << T0_WORD_BITS) as f64;

/// The standard deviation of T8 on a perfect source: sqrt(0.3866 * 3.3704 / 256,000), by Coron's
/// variance for bytes and his factor for the dependence between distances.
pub(super) const T8_DEVIATION: f64 = 0.002_26;

pub(super) fn of(setup: Setup, stats: &Stats) -> Vec<Evidence> {
    let mut all = Vec::new();
    for (suffix, pass) in stats.passes() {
        let pieces = match pass {
            &Pass::T0 { all_distinct } => vec![disjointness(all_distinct)],
            Pass::T1T5(rounds) => of_rounds(setup, rounds),
            Pass::P2(readings) => of_readings(readings),
        };
        // A perfect source must first fail a pass, and then fail again on fresh bits.
        let failed_again = !suffix.is_empty() && pass.failures() > 0;
        let factor = if failed_again {
            repeat_chance(setup.procedure)
        } else {
            1.0
        };
        all.extend(pieces.into_iter().map(|piece| Evidence {
            statistic: piece.statistic + if suffix.is_empty() { "" } else { " (repeat)" },
            log10_p: piece.log10_p.times(factor),
            ..piece
        }));
    }
    all
}

/// At most the chance that a perfect source fails a pass: the rates in `notes`, rounded up.
fn repeat_chance(procedure: Procedure) -> f64 {
    match procedure {
        Procedure::T0 => COLLISION,
        Procedure::T1T5 => 2e-3,
        Procedure::P2 => 7e-4,
    }
}

fn disjointness(all_distinct: bool) -> Evidence {
    let (chance, how) = if all_distinct {
        (1.0, "all differ")
    } else {
        (COLLISION, "hold a duplicate")
    };
    Evidence::new(
        "T0",
        Log10P::of(chance),
        format!("65,536 words of 48 bits {how}"),
    )
}

/// The strongest of several candidates, allowing for their number.
fn strongest<T>(
    name: &str,
    candidates: impl IntoIterator<Item = (Log10P, T)>,
    note: impl FnOnce(T) -> String,
) -> Option<Evidence> {
    let mut number = 0.0;
    let candidates = candidates.into_iter().inspect(|_| number += 1.0);
    let (p_value, seen) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Evidence::new(name, p_value.times(number), note(seen)))
}

/// Both tails of a chi-square variable.
pub(super) fn two_sided(statistic: f64, freedom: f64) -> Log10P {
    let tail = chi_square_tail(statistic, freedom).min(igam(freedom / 2.0, statistic / 2.0));
    Log10P::of(tail).times(2.0 * MARGIN)
}

/// How many deviations `ones` is from half of `bits`.
pub(super) fn imbalance(ones: f64, bits: f64) -> f64 {
    (2.0 * ones - bits) / bits.sqrt()
}

fn of_rounds(setup: Setup, rounds: &[Round]) -> Vec<Evidence> {
    let mut all = vec![long_runs(rounds)];
    let measured: Vec<Measurements> = rounds.iter().map(|round| round.measured).collect();
    if !measured.is_empty() {
        let ones: Vec<f64> = measured.iter().map(|it| it.ones.into()).collect();
        let differences: Vec<f64> = measured.iter().map(|it| it.differences.into()).collect();
        all.extend(fair_counts("T1", "are ones", &ones, BITS));
        all.extend(bit_positions(setup, &ones));
        all.extend(poker(&measured));
        all.extend(runs(setup, &measured));
        all.extend(fair_counts(
            "T5",
            "differ from the bit a shift later",
            &differences,
            PAIRS,
        ));
        let shifts = measured.iter().map(|it| {
            let z = imbalance(PAIRS / 2.0 + f64::from(it.shift_deviation), PAIRS);
            (sub_gaussian(z).times(PAIRS), it)
        });
        all.extend(strongest("T5 strongest shift", shifts, |it| {
            let correlation = 2.0 * f64::from(it.shift_deviation) / PAIRS;
            format!(
                "in one round, bits {} apart have a correlation of size {correlation:.3}",
                it.shift
            )
        }));
    }
    all.sort_by(|a, b| a.statistic.cmp(&b.statistic));
    all
}

/// Counts of fair bits, one a round: their sum, their scatter and the furthest of them.
fn fair_counts(test: &str, verb: &str, counts: &[f64], bits: f64) -> Vec<Evidence> {
    let (rounds, total) = (counts.len() as f64, counts.iter().sum::<f64>());
    let scatter: f64 = counts
        .iter()
        .map(|&count| imbalance(count, bits).powi(2))
        .sum();
    // Whole counts can sit exactly on the middle, which the chi-square law does not foresee.
    let scatter = if scatter < rounds {
        scatter + rounds / bits
    } else {
        scatter
    };
    let mut all = vec![
        Evidence::new(
            format!("{test} all rounds"),
            sub_gaussian(imbalance(total, rounds * bits)),
            format!("{:.3}% of the bits {verb}", 100.0 * total / (rounds * bits)),
        ),
        Evidence::new(
            format!("{test} scatter"),
            two_sided(scatter, rounds),
            format!(
                "the rounds' counts vary {:.2} times as much as chance makes them",
                scatter / rounds
            ),
        ),
    ];
    let each = (1..)
        .zip(counts)
        .map(|round| (sub_gaussian(imbalance(*round.1, bits)), round));
    all.extend(strongest(
        &format!("{test} worst round"),
        each,
        |(number, count)| {
            format!(
                "in round {number}, {:.2}% of the bits {verb}",
                100.0 * count / bits
            )
        },
    ));
    all
}

fn bit_positions(setup: Setup, ones: &[f64]) -> Option<Evidence> {
    let positions = (0..setup.bit_width)
        .filter(|_| setup.bit_width > 1)
        .filter_map(|position| {
            let rounds = (0..)
                .zip(ones)
                .filter(|&(round, _)| setup.bit_position(round) == Some(position));
            let (total, bits) = rounds.fold((0.0, 0.0), |(total, bits), (_, ones)| {
                (total + ones, bits + BITS)
            });
            (bits > 0.0).then(|| {
                (
                    sub_gaussian(imbalance(total, bits)),
                    (position, total / bits),
                )
            })
        });
    strongest("T1 by bit position", positions, |(position, share)| {
        let bit = setup.bit_width - 1 - position;
        format!(
            "bit {bit} of a sample (0 is the lowest) is one {:.2}% of the time",
            100.0 * share
        )
    })
}

fn poker(measured: &[Measurements]) -> Vec<Evidence> {
    let (rounds, total) = (
        measured.len() as f64,
        measured.iter().map(|it| it.poker).sum::<f64>(),
    );
    let note = format!(
        "four-bit counts have a mean chi-square of {:.2}, against 15",
        total / rounds
    );
    let mut all = vec![Evidence::new(
        "T2 all rounds",
        two_sided(total, 15.0 * rounds),
        note,
    )];
    // One round's upper tail is heavier than a sum's.
    let each = (1..)
        .zip(measured)
        .map(|(number, it)| (two_sided(it.poker, 15.0).times(2.0), (number, it.poker)));
    all.extend(strongest("T2 worst round", each, |(number, poker)| {
        format!("in round {number}, four-bit counts have a chi-square of {poker:.2}, against 15")
    }));
    all
}

/// A count of runs varies no more than a binomial count with the same mean.
fn runs(setup: Setup, measured: &[Measurements]) -> impl Iterator<Item = Evidence> {
    let classes = |rounds: &[Measurements]| -> [_; 12] {
        std::array::from_fn(|class| {
            let (length, value) = (class as i32 / 2 + 1, class % 2);
            let each = match length {
                6 => (BITS - 4.0) / 128.0,
                _ => (BITS + 3.0 - f64::from(length)) / 2f64.powi(length + 2),
            };
            let seen: u64 = rounds
                .iter()
                .map(|it| u64::from(it.runs[class / 2][value]))
                .sum();
            let (bits, expected) = (rounds.len() as f64 * BITS, rounds.len() as f64 * each);
            let p_value = binomial(bits, expected / bits, seen as f64 / bits).times(2.0);
            (p_value, (seen, value, length, expected))
        })
    };
    let describe = |(seen, value, length, expected): (u64, usize, i32, f64)| {
        let (more, expected) = (
            if length == 6 { " or more" } else { "" },
            expected.round() as u64,
        );
        format!(
            "{} of {value}s of length {length}{more}, against {}",
            counted(seen, "run"),
            grouped(expected)
        )
    };
    let pooled = strongest("T3 all rounds", classes(measured), describe);
    // A link between neighbouring bits shows only in these, and the other rounds would dilute it.
    let consecutive: Vec<Measurements> = (0..)
        .zip(measured)
        .filter_map(|(round, &it)| setup.bit_position(round).is_none().then_some(it))
        .collect();
    let neighbours = strongest("T3 consecutive bits", classes(&consecutive), describe);
    let worst = strongest(
        "T3 worst round",
        measured.chunks(1).flat_map(classes),
        |class| format!("in one round, {}", describe(class)),
    );
    [pooled, neighbours.filter(|_| setup.bit_width > 1), worst]
        .into_iter()
        .flatten()
}

fn long_runs(rounds: &[Round]) -> Evidence {
    let failed = rounds.iter().filter(|round| !round.passed[3]).count() as f64;
    let expected = rounds.len() as f64 * BITS / 2f64.powi(LONG_RUN as i32);
    Evidence::new(
        "T4",
        from_ln(failed * expected.ln() - ln_gamma(failed + 1.0)),
        format!(
            "{failed} of {} rounds have {LONG_RUN} equal bits in a row",
            rounds.len()
        ),
    )
}

fn of_readings(readings: &[P2Result]) -> Vec<Evidence> {
    let normal = |z: f64| Log10P::of(erfc(z / SQRT_2)).times(MARGIN);
    let bits = f64::from(CONTEXT_BITS);
    let (mut all, mut start_bit) = (Vec::new(), 0);
    for reading in readings.iter().filter(|reading| reading.padding_bits == 0) {
        let name = reading.test.to_string();
        let candidates = reading.statistics.iter().map(|&statistic| {
            let p_value = match reading.test {
                P2Test::T6a => normal(2.0 * statistic * bits.sqrt()),
                P2Test::T6b => normal(statistic * (2.0 * bits).sqrt()),
                P2Test::T7a | P2Test::T7b => normal(statistic.sqrt()),
                P2Test::T8 => sub_gaussian((statistic - 8.0) / T8_DEVIATION),
            };
            (p_value, statistic)
        });
        all.extend(strongest(&name, candidates, |statistic| {
            match reading.test {
                P2Test::T6a => format!("the share of ones is {statistic:.5} from a half"),
                P2Test::T6b => format!("the bit before moves the share of ones by {statistic:.5}"),
                P2Test::T8 => format!("the entropy of a byte is estimated at {statistic:.4} bits"),
                _ => format!(
                    "a bit's link to earlier bits has a chi-square of {statistic:.2}, against 1"
                ),
            }
        }));
        if !matches!(reading.test, P2Test::T6a | P2Test::T8) {
            all.push(data_used(
                reading,
                reading.end_bit.saturating_sub(start_bit),
            ));
        }
        start_bit = reading.end_bit;
    }
    all
}

/// The bits that a test took to see every context often enough show how rare the rarest was.
fn data_used(reading: &P2Result, bits: u64) -> Evidence {
    let tuple_bits = reading.test.tuple_bits();
    let (tuples, contexts) = ((bits / tuple_bits) as f64, f64::from(1 << (tuple_bits - 1)));
    let least = contexts * f64::from(CONTEXT_BITS);
    let share = f64::from(CONTEXT_BITS) / tuples.max(least);
    let too_many = binomial(tuples, 1.0 / contexts, share).times(contexts);
    // The ways to share out the surplus, times the chance of the likeliest of them.
    let surplus = (tuples - least).max(0.0);
    let ln_ways = ln_gamma(surplus + contexts) - ln_gamma(surplus + 1.0) - ln_gamma(contexts);
    let ln_likeliest = (contexts * contexts.ln() - (contexts - 1.0) * (TAU * least).ln()) / 2.0;
    let too_few = from_ln(ln_ways + ln_likeliest);
    let context = counted(tuple_bits - 1, "bit");
    let (p_value, note) = if reading.ran_out_of_data() {
        (
            too_many,
            format!("some pattern of {context} was so rare that the test ran out of data"),
        )
    } else {
        let note = format!(
            "seeing every pattern of {context} often enough took {:.2}% more than the least possible",
            100.0 * surplus / least
        );
        (too_few.min(too_many), note)
    };
    Evidence::new(
        format!("{} data used", reading.test),
        p_value.times(2.0),
        note,
    )
}
