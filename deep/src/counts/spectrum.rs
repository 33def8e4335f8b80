//! Lines in the spectrum of the number of ones, for periods from two bytes to gigabytes.
//!
//! Each band takes the ones in blocks of one size as its samples, and adds up the power spectra of
//! successive frames.

use std::sync::Arc;

use randlab_batteries::simd::vectorized;
use randlab_fft::RealToComplex;
use randlab_schema::diagnostics::{Marks, Picture};

use crate::block::{Block, MIB, Thinning, little_endian};
use crate::finding::Defect;
use crate::scales::BASE_BYTES;
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test, strongest};

const FRAME: usize = 1 << 14;
/// The blocks of each band are this many times as long as those of the band before.
const RATIO: usize = 8;
const BANDS: u32 = 7;
/// For the two finest bands. Their pieces of the stream are whole frames.
const BYTE_THINNING: Thinning = Thinning::new(MIB, 256);
const WORD_THINNING: Thinning = Thinning::new(32 * MIB, 32);

struct Band {
    block_bytes: usize,
    /// The frame so far: each block's ones, less half its bits.
    samples: Vec<f32>,
    frames: u64,
    /// For bins 1 to `FRAME / 2 - 1`.
    power: Vec<f64>,
}

pub struct Spectrum {
    bands: Vec<Band>,
    transform: Option<Arc<dyn RealToComplex<f32>>>,
}

impl Default for Spectrum {
    fn default() -> Self {
        let bands = (0..BANDS).map(|band| Band {
            block_bytes: RATIO.pow(band),
            samples: Vec::new(),
            frames: 0,
            power: Vec::new(),
        });
        Self {
            bands: bands.collect(),
            transform: None,
        }
    }
}

impl Test for Spectrum {
    fn id(&self) -> TestId {
        TestId::Spectrum
    }

    fn feed(&mut self, block: &Block) {
        self.add(0, &weights::<1>(block.turn(BYTE_THINNING, 1)));
        self.add(1, &weights::<RATIO>(block.turn(WORD_THINNING, 0)));
        const { assert!(BASE_BYTES == RATIO * RATIO) };
        let excesses = block.excess_ones().iter();
        self.add(
            2,
            &excesses.map(|&excess| excess as f32).collect::<Vec<_>>(),
        );
    }

    fn look(&self) -> Option<Look> {
        let bands = self.bands.iter().filter(|band| band.frames > 0);
        let peaks: Vec<_> = bands.map(|band| (band, band.peak())).collect();
        let (ln_p, _) = strongest(peaks.iter().map(|(_, (ln_p, _))| (*ln_p, ())))?;
        Some(Look::new(ln_p, || {
            let notable = peaks.iter().filter(|(_, peak)| peak.0 <= Look::LN_NOTABLE);
            let lines = notable.map(|&(band, (_, index))| (band, index));
            let lines = lines.filter(|(band, index)| band.is_line(*index));
            // A coarser band measures a line better, but may show an alias.
            let line = lines.reduce(|(finer, index), (coarser, other)| {
                let bin = finer.period_bytes(0) / coarser.period_bytes(other) - 1.0;
                match (bin - index as f64).abs() <= 1.0 {
                    true => (coarser, other),
                    false => (finer, index),
                }
            });
            let line = line.map(|(band, index)| {
                let period_bytes = band.period_bytes(index);
                (
                    Defect::SpectralLine { period_bytes }.into(),
                    band.picture(index),
                )
            });
            line.unzip()
        }))
    }
}

impl Spectrum {
    fn add(&mut self, level: usize, mut samples: &[f32]) {
        while !samples.is_empty() && level < self.bands.len() {
            let band = &mut self.bands[level];
            let (taken, rest) = samples.split_at(samples.len().min(FRAME - band.samples.len()));
            band.samples.extend_from_slice(taken);
            samples = rest;
            if band.samples.len() == FRAME {
                // The bands that see every byte feed the coarser ones.
                let coarser: Vec<f32> = match level {
                    ..2 => Vec::new(),
                    _ => band
                        .samples
                        .chunks(RATIO)
                        .map(|each| each.iter().sum())
                        .collect(),
                };
                let plan = || randlab_fft::real_f32(FRAME);
                band.add_frame(self.transform.get_or_insert_with(plan).as_ref());
                self.add(level + 1, &coarser);
            }
        }
    }
}

impl Band {
    fn add_frame(&mut self, transform: &dyn RealToComplex<f32>) {
        let mut bins = transform.make_output_vec();
        if transform.process(&mut self.samples, &mut bins).is_ok() {
            self.power.resize(FRAME / 2 - 1, 0.0);
            // A block's variance is a quarter of its bits, and a bin's mean power becomes 1.
            let scale = 1.0 / (2.0 * (self.block_bytes * FRAME) as f64);
            for (power, bin) in self.power.iter_mut().zip(&bins[1..]) {
                *power += scale * f64::from(bin.norm_sqr());
            }
            self.frames += 1;
        }
        self.samples.clear();
    }

    /// The p-value of the strongest bin, and its index.
    fn peak(&self) -> (f64, usize) {
        let most = self.power.iter().copied().fold(0.0, f64::max);
        let index = self.power.iter().take_while(|&&power| power < most).count();
        let ln_p = tails::sum_of_squares(2.0 * most, 2.0 * self.frames as f64);
        (tails::least_of(ln_p, self.power.len() as f64), index)
    }

    /// Whether the bin stands well above those near it, as it does not in drift or after a burst.
    fn is_line(&self, index: usize) -> bool {
        let excess = |index: usize| self.power[index] - self.frames as f64;
        let near = index.saturating_sub(16)..self.power.len().min(index + 17);
        let near: Vec<usize> = near.filter(|other| other.abs_diff(index) > 2).collect();
        let around = near.iter().map(|&other| excess(other)).sum::<f64>() / near.len() as f64;
        index >= 3 && excess(index) > 20.0 * around
    }

    fn period_bytes(&self, index: usize) -> f64 {
        (self.block_bytes * FRAME) as f64 / (index + 1) as f64
    }

    fn picture(&self, peak: usize) -> Picture {
        let frames = self.frames as f64;
        let shown = peak.saturating_sub(200)..self.power.len().min(peak + 200);
        let per_megabyte = |index| 1e6 / self.period_bytes(index);
        let points = shown.map(|index| [per_megabyte(index), self.power[index] / frames]);
        Picture {
            caption: "The spectrum of the share of ones. A sound source stays in the band."
                .to_owned(),
            x_label: "Cycles in a million bytes".to_owned(),
            y_label: "Power, where 1 is due".to_owned(),
            marks: Marks::Line,
            points: points.collect(),
            band: Some([0.0, 1.0 + 4.0 / frames.sqrt() + 6.0 / frames]),
        }
    }
}

/// The ones in each word of `BYTES` bytes, less half its bits.
fn weights<const BYTES: usize>(bytes: &[u8]) -> Vec<f32> {
    let (words, _) = bytes.as_chunks::<BYTES>();
    let mut weights = vec![0.0; words.len()];
    vectorized!(|| {
        for (weight, word) in weights.iter_mut().zip(words) {
            *weight = (little_endian(word).count_ones() as i32 - 4 * BYTES as i32) as f32;
        }
    });
    weights
}
