//! Lines in the spectrum of the number of ones, for periods from two bytes to gigabytes.
//!
//! Each band takes the ones in blocks of one size as its samples, and adds up the power spectra of
//! successive frames.

use std::sync::{Arc, LazyLock};

use randlab_batteries::simd::vectorized;
use randlab_fft::RealToComplex;
use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::significant;
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning, little_endian};
use crate::finding::{Finding, Kind};
use crate::scales::BASE_BYTES;
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "spectrum",
    measures: "The strongest line in the spectrum of the share of ones, for periods from two \
               bytes to gigabytes.",
    failure_suggests: "Mains hum, a clock or a switching supply that leaks into the output.",
    needs: "16 KiB. It reads every byte for periods over 128 bytes; shorter ones thin.",
};

const FRAME: usize = 1 << 14;
/// The blocks of each band are this many times as long as those of the band before.
const RATIO: usize = 8;
const BANDS: u32 = 7;

/// In double precision, so that the p-value is the same whichever instructions a machine has.
static TRANSFORM: LazyLock<Arc<dyn RealToComplex<f64>>> =
    LazyLock::new(|| randlab_fft::real_f64(FRAME));

#[derive(Serialize, Deserialize)]
pub struct Band {
    block_bytes: usize,
    /// The frame so far: each block's ones, less half its bits.
    samples: Vec<f32>,
    frames: u64,
    /// For bins 1 to `FRAME / 2 - 1`.
    power: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Spectrum {
    bands: Vec<Band>,
    /// For the two finest bands. Their pieces of the stream are whole frames.
    thinnings: [Thinning; 2],
}

impl Spectrum {
    pub fn new(thinnings: [Thinning; 2]) -> Self {
        let bands = (0..BANDS).map(Band::new).collect();
        Self { bands, thinnings }
    }
}

impl Test for Spectrum {
    /// The three finest bands, and the samples of the next.
    type Summary = ([Band; 3], Vec<f32>);

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let mut bands = [0, 1, 2].map(Band::new);
        bands[0].add(&weights::<1>(&block.sample(self.thinnings[0])));
        bands[1].add(&weights::<RATIO>(&block.sample(self.thinnings[1])));
        const { assert!(BASE_BYTES == RATIO * RATIO) };
        let excesses: Vec<f32> = block.ones().0.iter().map(|&excess| excess as f32).collect();
        bands[2].add(&excesses);
        (bands, coarser(&excesses))
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for (finest, mut samples) in summaries {
            let (fine, coarse) = self.bands.split_at_mut(finest.len());
            fine.iter_mut()
                .zip(finest)
                .for_each(|(band, more)| band.merge(more));
            for band in coarse {
                // Those of its samples that the next band has not had.
                let unsummed = band.samples[band.samples.len() / RATIO * RATIO..].to_vec();
                band.add(&samples);
                samples = coarser(&[unsummed, samples].concat());
            }
        }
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
            let line = line.map(|(band, index)| (band.finding(index), band.picture(index)));
            line.unzip()
        }))
    }
}

/// The samples of the next band that these complete.
fn coarser(samples: &[f32]) -> Vec<f32> {
    let (groups, _) = samples.as_chunks::<RATIO>();
    groups.iter().map(|group| group.iter().sum()).collect()
}

impl Band {
    fn new(index: u32) -> Self {
        Self {
            block_bytes: RATIO.pow(index),
            samples: Vec::new(),
            frames: 0,
            power: Vec::new(),
        }
    }

    fn add(&mut self, mut samples: &[f32]) {
        while !samples.is_empty() {
            let (taken, rest) = samples.split_at(samples.len().min(FRAME - self.samples.len()));
            self.samples.extend_from_slice(taken);
            samples = rest;
            if self.samples.len() == FRAME {
                self.add_frame();
            }
        }
    }

    fn merge(&mut self, later: Self) {
        self.power
            .resize(self.power.len().max(later.power.len()), 0.0);
        self.power
            .iter_mut()
            .zip(later.power)
            .for_each(|(power, more)| *power += more);
        self.frames += later.frames;
        self.add(&later.samples);
    }

    fn add_frame(&mut self) {
        let mut bins = TRANSFORM.make_output_vec();
        let mut frame = Vec::from_iter(self.samples.drain(..).map(f64::from));
        if TRANSFORM.process(&mut frame, &mut bins).is_ok() {
            self.power.resize(FRAME / 2 - 1, 0.0);
            // A block's variance is a quarter of its bits, and a bin's mean power becomes 1.
            let scale = 1.0 / (2.0 * (self.block_bytes * FRAME) as f64);
            for (power, bin) in self.power.iter_mut().zip(&bins[1..]) {
                *power += scale * bin.norm_sqr();
            }
            self.frames += 1;
        }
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

    fn finding(&self, peak: usize) -> Finding {
        let period_bytes = self.period_bytes(peak);
        let period = significant(period_bytes, 3);
        Finding::new(
            Kind::Line { period_bytes },
            format!("The share of ones rises and falls with a period of about {period} bytes."),
            "Something periodic leaks into the output, such as mains hum or a clock.",
        )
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
            y_label: "Power, relative to noise".to_owned(),
            marks: Marks::Line,
            points: points.collect(),
            band: Some([0.0, 1.0 + 4.0 / frames.sqrt() + 6.0 / frames]),
            ..Picture::default()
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
