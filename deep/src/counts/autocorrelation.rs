//! Correlation between bits at every lag up to 128 KiB.
//!
//! Fourier transforms of a sample of the stream nominate the likeliest lags at each doubling.
//! Agreements at those lags are then counted in fresh data, and only these counts are evidence.

use std::sync::{Arc, OnceLock};

use randlab_batteries::simd::vectorized;
use randlab_fft::RealToComplex;
use randlab_fft::num_complex::Complex32;
use randlab_schema::diagnostics::{Marks, Picture};
use serde::{Deserialize, Serialize};

use super::neighbours::Neighbours;
use crate::block::{Block, FIRST_BLOCK, MIB, Thinning};
use crate::tails;
use crate::tally::Tally;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "autocorrelation",
    measures: "Correlation between bits at every lag up to 128 KiB. Fourier transforms nominate \
               lags, and fresh data confirms them.",
    failure_suggests: "An echo, or a buffer that is not wholly overwritten.",
    needs: "Over 1 KiB, and over 256 KiB for every lag. It thins after 1 MiB.",
};

/// The first 1, 4, 16, 64 and 256 KiB are each one frame. Later frames are as long as the last.
const FRAME_SIZES: usize = 5;
const LONGEST_FRAME: usize = FIRST_BLOCK << (2 * (FRAME_SIZES - 1));
const NOMINEES: usize = 4;
/// The number of points in the picture.
const SHOWN: usize = 512;

#[derive(Serialize, Deserialize)]
pub struct Autocorrelation {
    /// What is transformed, in pieces of one frame, and what is counted.
    frames: Thinning,
    counts: Thinning,
    power: Power,
    nominees: Vec<Neighbours>,
    nominations: usize,
    /// The strongest correlation in each short range of lags: bytes and standard deviations.
    outline: Vec<[f64; 2]>,
}

/// The sum of the power spectra of frames of one length, and the number of their bits. What white
/// noise gives is taken off each bin, which changes only lag 0 and keeps the sum precise.
#[derive(Default, Serialize, Deserialize)]
pub struct Power {
    bins: Vec<f32>,
    bits: u64,
}

impl Power {
    fn add_frames(&mut self, bytes: &[u8], frame: usize) {
        for frame in bytes.chunks_exact(frame) {
            let signs: Vec<_> = frame.iter().map(|&byte| SIGNS[usize::from(byte)]).collect();
            let bins = transform(signs.into_flattened());
            let bits = 8 * frame.len() as u64;
            self.add(bins.iter().map(|bin| bin.norm_sqr() - bits as f32), bits);
        }
    }

    fn add(&mut self, bins: impl ExactSizeIterator<Item = f32>, bits: u64) {
        self.bins.resize(bins.len().max(self.bins.len()), 0.0);
        for (power, more) in self.bins.iter_mut().zip(bins) {
            *power += more;
        }
        self.bits += bits;
    }

    /// The circular autocorrelation from lag 1 on, which is the transform of the power spectrum.
    fn correlations(&self) -> Vec<f32> {
        let half = self.bins.len() - 1;
        // A bias is no correlation.
        let mut whole = [&[0.0], &self.bins[1..]].concat();
        whole.extend(self.bins[1..half].iter().rev());
        let scale = 1.0 / whole.len() as f32;
        let bias = self.bins[0] * scale;
        // A transform's errors depend on the processor, and must not decide between equal lags.
        // With the bias, each sum is truly a multiple of 4.
        let exact =
            |sum: &Complex32| 4.0 * ((sum.re * scale + bias) / 4.0).round_ties_even() - bias;
        let sums = transform(whole);
        vectorized!(|| {
            let mut correlations = vec![0.0; half - 1];
            for (correlation, sum) in correlations.iter_mut().zip(&sums[1..]) {
                *correlation = exact(sum);
            }
            correlations
        })
    }
}

impl Test for Autocorrelation {
    type Summary = (Power, Vec<Tally>);

    /// The first frames are taken only now, since those at the stream's end could confirm nothing.
    fn prepare(&mut self, first: &Block) {
        let before = &first.window[..first.start()];
        match first.offset {
            ..MIB if first.offset.ilog2() % 2 == 1 => return,
            ..MIB => {
                self.power = Power::default();
                self.power.add_frames(before, before.len());
            }
            MIB => (self.power).add_frames(&before[LONGEST_FRAME..], LONGEST_FRAME),
            _ => {}
        }
        self.nominate();
    }

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let mut power = Power::default();
        if block.offset >= MIB {
            power.add_frames(&block.sample(self.frames), LONGEST_FRAME);
        }
        let tallies = self.nominees.iter().map(|nominee| nominee.sum_up(block));
        (power, tallies.collect())
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for (power, tallies) in summaries {
            self.power.add(power.bins.into_iter(), power.bits);
            for (nominee, more) in self.nominees.iter_mut().zip(&tallies) {
                nominee.agreements.merge(more);
            }
        }
    }

    fn thinning(&self) -> Thinning {
        self.counts
    }

    fn look(&self) -> Option<Look> {
        let nominees = self.nominees.iter().filter(|each| each.agreements.bits > 0);
        let counts = nominees.map(|each| (each, each.agreements.narrowed(1).worst()));
        let (nominee, worst) = counts.min_by(|a, b| a.1.ln_p.total_cmp(&b.1.ln_p))?;
        let ln_p = tails::least_of(worst.ln_p, (NOMINEES * self.nominations) as f64);
        Some(Look::new(ln_p, || {
            let picture = Picture {
                caption: "The strongest correlation in each short range of lags. A sound source \
                          stays in the band."
                    .to_owned(),
                x_label: "Lag, bytes".to_owned(),
                y_label: "Standard deviations".to_owned(),
                marks: Marks::Dots,
                points: self.outline.clone(),
                band: Some([0.0, 5.5]),
                ..Picture::default()
            };
            (Some(nominee.finding(&worst)), Some(picture))
        }))
    }
}

impl Autocorrelation {
    pub fn new(frames: Thinning, counts: Thinning) -> Self {
        Self {
            frames,
            counts,
            power: Power::default(),
            nominees: Vec::new(),
            nominations: 0,
            outline: Vec::new(),
        }
    }

    fn nominate(&mut self) {
        let sums = self.power.correlations();
        let deviation = (self.power.bits as f64).sqrt();
        let width = sums.len().div_ceil(SHOWN);
        let ranges = (1..).step_by(width).zip(sums.chunks(width));
        let peaks = ranges.map(|(first, sums)| {
            let most = sums.iter().fold(0.0, |most, sum| sum.abs().max(most));
            let lag = first + sums.iter().take_while(|sum| sum.abs() < most).count();
            (lag, f64::from(most) / deviation)
        });
        let mut peaks: Vec<(usize, f64)> = peaks.collect();
        self.outline = peaks
            .iter()
            .map(|&(lag, z)| [lag as f64 / 8.0, z])
            .collect();
        peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut earlier = std::mem::take(&mut self.nominees);
        for &(lag, _) in peaks.iter().take(NOMINEES) {
            let again = earlier.extract_if(.., |nominee| nominee.lag == lag).next();
            self.nominees
                .push(again.unwrap_or_else(|| Neighbours::new(lag, self.counts)));
        }
        self.nominations += 1;
    }
}

/// The bits of each byte as ±1, top bit first.
static SIGNS: [[f32; 8]; 256] = {
    let mut signs = [[-1.0; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        if (index / 8) << (index % 8) & 0x80 != 0 {
            signs[index / 8][index % 8] = 1.0;
        }
        index += 1;
    }
    signs
};

/// The spectrum of as many samples as some frame has bits.
fn transform(mut samples: Vec<f32>) -> Vec<Complex32> {
    // A plan takes as long as several transforms, so the runs of a study share them.
    static PLANS: [OnceLock<Arc<dyn RealToComplex<f32>>>; FRAME_SIZES] =
        [const { OnceLock::new() }; FRAME_SIZES];
    let length = samples.len();
    let plan = &PLANS[(length / (8 * FIRST_BLOCK)).ilog(4) as usize];
    let plan = plan.get_or_init(|| randlab_fft::real_f32(length));
    let mut bins = plan.make_output_vec();
    let outcome = plan.process(&mut samples, &mut bins);
    assert!(outcome.is_ok(), "the plan made these buffers");
    bins
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn correlations_are_exact_so_every_processor_nominates_the_same_lags() {
        for source in [TestSource::Chacha20, TestSource::Sticky] {
            for (frame, frames) in [(FIRST_BLOCK, 1), (LONGEST_FRAME, 3)] {
                let (bytes, mut power) = (source.bytes(frame * frames, 1), Power::default());
                power.add_frames(&bytes, frame);
                let (found, bias) = (power.correlations(), power.bins[0] / (8 * frame) as f32);
                for lag in (1..frame / 2).step_by(frame / 64) {
                    let pairs = (bytes.chunks(frame))
                        .flat_map(|frame| frame.iter().zip(frame.iter().cycle().skip(lag)));
                    let sum: i32 = pairs
                        .map(|(a, b)| 8 - 2 * (a ^ b).count_ones() as i32)
                        .sum();
                    assert_eq!(found[8 * lag - 1], sum as f32 - bias, "{lag} bytes");
                }
            }
        }
    }
}
