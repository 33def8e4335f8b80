//! Runs the tests of a battery on one stream. Sections are those of SP 800-22 rev. 1a.

use randlab_schema::stats::sts::{
    Class, Count, EXCURSION_STATES, EXCURSION_VARIANT_STATES, PValue, Test, Variant,
};

use super::reference::{self, MIN_CYCLES, OVERLAPPING_BLOCK_BITS, TEMPLATE_BLOCKS};
use super::{Battery, ShortInput, Tested};
use crate::kernels::patterns::Patterns;
use crate::kernels::walk::Excursions;
use crate::kernels::{Bits, Score, runs, spectrum, statistics};

/// Tests one stream at a time, on the calling thread.
pub struct Tester<'a> {
    battery: &'a Battery,
    bits: Bits,
    cyclic_patterns: Patterns,
    block_patterns: Patterns,
    spectrum: spectrum::Scratch,
}

impl Tested {
    fn add(&mut self, scores: impl IntoIterator<Item = Score>) {
        self.add_unless(None, scores);
    }

    /// If a test does not apply, the reason replaces its p-values. The details are kept.
    fn add_unless(
        &mut self,
        not_applicable: Option<PValue>,
        scores: impl IntoIterator<Item = Score>,
    ) {
        for score in scores {
            self.stream
                .p_values
                .push(not_applicable.unwrap_or(PValue::Computed(score.p)));
            self.details.push(score.detail);
        }
    }
}

impl<'a> Tester<'a> {
    pub(super) fn new(battery: &'a Battery) -> Self {
        Self {
            battery,
            bits: Bits::default(),
            cyclic_patterns: Patterns::default(),
            block_patterns: Patterns::default(),
            spectrum: spectrum::Scratch::default(),
        }
    }

    /// Tests the `stream_bits` bits that start `bit_offset` bits into `bytes`.
    pub fn run(&mut self, bytes: &[u8], bit_offset: usize) -> Result<Tested, ShortInput> {
        let Battery {
            config,
            templates,
            overlapping_probabilities,
            spectrum,
        } = self.battery;
        let (variant, n) = (config.variant, config.stream_bits);
        self.bits.load(bytes, bit_offset, n)?;
        let bits = &self.bits;
        if let Some(width) = config.cyclic_pattern_bits() {
            self.cyclic_patterns.count_cyclic(bits, width);
        }
        let (patterns, ones) = (&self.cyclic_patterns, bits.ones());
        let mut excursions = None;

        let mut tested = Tested::default();
        for &test in &config.tests {
            match test {
                Test::Frequency => tested.add([statistics::balance(ones, n)]),
                Test::BlockFrequency => tested.add([statistics::block_frequency(
                    bits,
                    config.block_frequency_bits,
                )]),
                Test::CumulativeSums => tested.add(statistics::cumulative_sums(bits)),
                Test::Runs => {
                    let not_applicable = too_biased_for_runs(variant, ones, n)
                        .then_some(PValue::RunsPreconditionFailed);
                    tested.add_unless(not_applicable, [statistics::runs(bits, ones)]);
                }
                Test::LongestRun => tested.add([statistics::longest_run(
                    bits,
                    reference::run_classes(variant, n),
                    true,
                )]),
                Test::Rank => tested.add([statistics::matrix_rank(
                    bits,
                    &reference::rank_probabilities(),
                )]),
                Test::Dft => tested.add(
                    spectrum
                        .iter()
                        .map(|plan| statistics::dft(bits, plan, &mut self.spectrum, 4.0)),
                ),
                Test::NonOverlappingTemplate => {
                    let width = config.non_overlapping_template_bits;
                    tested.add(non_overlapping(
                        bits,
                        &mut self.block_patterns,
                        templates,
                        width,
                        TEMPLATE_BLOCKS,
                    ));
                }
                Test::OverlappingTemplate => {
                    let width = config.overlapping_template_bits;
                    let observed = runs::blocks_by_matches(bits, OVERLAPPING_BLOCK_BITS, width);
                    tested.add([Score::fit_classes(&observed, 0, overlapping_probabilities)]);
                }
                Test::Universal => {
                    let (block_bits, blocks) = reference::universal_layout(variant, n);
                    tested.add([statistics::universal(bits, block_bits, blocks)]);
                }
                Test::ApproximateEntropy => {
                    let width = config.approximate_entropy_bits;
                    tested.add([statistics::approximate_entropy(bits, patterns, width)]);
                }
                Test::RandomExcursions | Test::RandomExcursionsVariant => {
                    let walk = &*excursions.get_or_insert_with(|| Excursions::of(bits));
                    let not_applicable = (walk.cycles < MIN_CYCLES).then_some(PValue::TooFewCycles);
                    if test == Test::RandomExcursions {
                        tested.add_unless(
                            not_applicable,
                            EXCURSION_STATES.map(|state| visits_per_cycle(walk, variant, state)),
                        );
                    } else {
                        tested.add_unless(
                            not_applicable,
                            EXCURSION_VARIANT_STATES.map(|state| total_visits(walk, state)),
                        );
                    }
                }
                Test::Serial => tested.add(statistics::serial(bits, patterns, config.serial_bits)),
                Test::LinearComplexity => {
                    let (m, chances) =
                        (config.linear_complexity_bits, &reference::LINEAR_COMPLEXITY);
                    tested.add([statistics::linear_complexity(bits, m, chances)]);
                }
            }
        }
        // Callers keep these for every stream.
        tested.stream.p_values.shrink_to_fit();
        Ok(tested)
    }
}

/// Section 2.3.4. In floating point, as in both programs, since rounding decides the ties.
fn too_biased_for_runs(variant: Variant, ones: u64, len: usize) -> bool {
    let n = len as f64;
    let (bias, limit) = ((ones as f64 / n - 0.5).abs(), 2.0 / n.sqrt());
    bias > limit || (bias == limit && variant == Variant::Arcetri)
}

/// Section 2.7. A template cannot overlap itself, so every occurrence is a match.
fn non_overlapping(
    bits: &Bits,
    patterns: &mut Patterns,
    templates: &[u32],
    width: usize,
    blocks: usize,
) -> impl Iterator<Item = Score> {
    let block_bits = bits.len() / blocks;
    let chance = 1.0 / f64::from(1 << width);
    let expected = (block_bits - width + 1) as f64 * chance;
    let variance = block_bits as f64 * (chance - (2 * width - 1) as f64 * chance * chance);

    let mut matches: Vec<_> = templates
        .iter()
        .map(|_| Vec::with_capacity(blocks))
        .collect();
    for block in 0..blocks {
        patterns.count_within(bits, block * block_bits..(block + 1) * block_bits, width);
        for (counts, &template) in matches.iter_mut().zip(templates) {
            let observed = patterns.of_width(width)[template as usize].into();
            counts.push(Count {
                class: Class::Block(block as u32 + 1),
                observed,
                expected,
            });
        }
    }
    matches.into_iter().map(move |counts| {
        let squares: f64 = counts
            .iter()
            .map(|count| (count.observed as f64 - expected).powi(2))
            .sum();
        Score::chi_square(squares / variance, blocks)
            .with_counts(counts)
            .with("variance", variance)
    })
}

/// Section 2.14.
fn visits_per_cycle(walk: &Excursions, variant: Variant, state: i32) -> Score {
    let probabilities = reference::visit_probabilities(variant, state);
    Score::fit_classes(walk.cycles_by_visits(state.into()), 0, &probabilities)
        .with("cycles", walk.cycles as f64)
}

/// Section 2.15.
fn total_visits(walk: &Excursions, state: i32) -> Score {
    let (visits, cycles) = (walk.visits(state.into()), walk.cycles as f64);
    Score::normal((visits as f64 - cycles) / (cycles * f64::from(4 * state.abs() - 2)).sqrt())
        .with_count(Class::Visits, visits, cycles)
        .with("cycles", cycles)
}

/// The worked examples whose parameters a [`Config`](super::Config) cannot have.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    fn parse(text: &str) -> Bits {
        twin::packed(&twin::digits(text), 0).remove(0)
    }

    #[test]
    fn the_template_example_has_two_blocks() {
        let (bits, mut patterns) = (parse("10100100101110010110"), Patterns::default());
        let score = non_overlapping(&bits, &mut patterns, &[0b001], 3, 2)
            .next()
            .unwrap();
        assert!((score.p - 0.344154).abs() < 1e-6, "{score:?}");
    }

    #[test]
    fn the_excursion_examples_have_three_cycles() {
        let walk = Excursions::of(&parse("0110110101"));
        let per_cycle = visits_per_cycle(&walk, Variant::Nist, 1);
        // The text gets 4.333033 from probabilities rounded to four decimals.
        assert!((per_cycle.detail.statistic - 13.0 / 3.0).abs() < 1e-12);
        assert!((total_visits(&walk, 1).p - 0.683091).abs() < 1e-6);
    }
}
