//! Correlation between bits at every lag up to 128 KiB.
//!
//! Fourier transforms of a sample of the stream nominate the likeliest lags at each doubling.
//! Agreements at those lags are then counted in fresh data, and only these counts are evidence.

use std::sync::{Arc, OnceLock};

use randlab_fft::RealToComplex;
use randlab_fft::num_complex::Complex32;
use randlab_schema::diagnostics::{Marks, Picture};

use crate::block::{Block, FIRST_BLOCK, MIB, Thinning};
use crate::finding::{Defect, Place};
use crate::stats::TestId;
use crate::tails;
use crate::tally::{LANES, Tally};
use crate::test::{Look, Test};

/// The first 1, 4, 16, 64 and 256 KiB are each one frame. Later frames are as long as the last.
const FRAME_SIZES: usize = 5;
const LONGEST_FRAME: usize = FIRST_BLOCK << (2 * (FRAME_SIZES - 1));
const FRAME_THINNING: Thinning = Thinning::new(MIB, 512);
const COUNT_THINNING: Thinning = Thinning::new(32 * MIB, 32);
const NOMINEES: usize = 4;
/// The number of points in the picture.
const SHOWN: usize = 512;

struct Nominee {
    lag: usize,
    agreements: Tally,
}

#[derive(Default)]
pub struct Autocorrelation {
    /// The sum of the power spectra of frames of one length, and the number of their bits.
    power: Vec<f32>,
    bits: u64,
    transform: Transform,
    nominees: Vec<Nominee>,
    nominations: usize,
    /// The strongest correlation in each short range of lags: bytes and standard deviations.
    outline: Vec<[f64; 2]>,
}

impl Test for Autocorrelation {
    fn id(&self) -> TestId {
        TestId::Autocorrelation
    }

    fn feed(&mut self, block: &Block) {
        // Frames come from before the block: those at the stream's end could confirm nothing.
        let before = &block.window[..block.start()];
        if block.offset >= MIB {
            let frames = (block.offset_of(0)..).step_by(LONGEST_FRAME);
            for (offset, frame) in frames.zip(before.chunks_exact(LONGEST_FRAME)) {
                let index = offset / LONGEST_FRAME as u64;
                if index > 0 && index.is_multiple_of(FRAME_THINNING.step(offset)) {
                    self.add_frame(frame);
                }
            }
            if block.offset.is_power_of_two() {
                self.nominate();
            }
        } else if block.offset > 0 && block.offset.ilog2().is_multiple_of(2) {
            (self.power, self.bits) = (Vec::new(), 0);
            self.add_frame(before);
            self.nominate();
        }
        let fresh = block.start()..block.start() + block.sample(COUNT_THINNING).len();
        for Nominee { lag, agreements } in &mut self.nominees {
            agreements.add_agreements(block.window, fresh.clone(), *lag);
        }
    }

    fn look(&self) -> Option<Look> {
        let nominees = self.nominees.iter().filter(|each| each.agreements.bits > 0);
        let counts = nominees.map(|each| (each.lag, each.agreements.narrowed(1).worst()));
        let (lag, worst) = counts.min_by(|a, b| a.1.ln_p.total_cmp(&b.1.ln_p))?;
        let ln_p = tails::least_of(worst.ln_p, (NOMINEES * self.nominations) as f64);
        Some(Look::new(ln_p, || {
            let correlation = Defect::Correlation {
                place: Place::EVERY_BIT,
                lag: lag as u64,
                share: worst.share,
            };
            let picture = Picture {
                caption: "The strongest correlation in each short range of lags. A sound source \
                          stays in the band."
                    .to_owned(),
                x_label: "Lag, bytes".to_owned(),
                y_label: "Standard deviations".to_owned(),
                marks: Marks::Dots,
                points: self.outline.clone(),
                band: Some([0.0, 5.5]),
            };
            (Some(correlation.into()), Some(picture))
        }))
    }
}

impl Autocorrelation {
    fn add_frame(&mut self, frame: &[u8]) {
        let bins = self.transform.of(|samples| {
            for &byte in frame {
                samples.extend_from_slice(&SIGNS[usize::from(byte)]);
            }
        });
        self.power.resize(bins.len(), 0.0);
        for (power, bin) in self.power.iter_mut().zip(bins).skip(1) {
            *power += bin.norm_sqr();
        }
        self.bits += 8 * frame.len() as u64;
    }

    /// The transform of the power spectrum is the circular autocorrelation.
    fn nominate(&mut self) {
        let half = self.power.len() - 1;
        let sums = self.transform.of(|samples| {
            samples.extend(&self.power);
            samples.extend(self.power[1..half].iter().rev());
        });
        let deviation = 2.0 * half as f64 * (self.bits as f64).sqrt();
        let width = half / SHOWN;
        let ranges = (1..).step_by(width).zip(sums[1..half].chunks(width));
        let peaks = ranges.map(|(first, sums)| {
            let most = sums.iter().fold(0.0, |most, sum| sum.re.abs().max(most));
            let lag = first + sums.iter().take_while(|sum| sum.re.abs() < most).count();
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
            let agreements = Tally::new(LANES);
            self.nominees
                .push(again.unwrap_or(Nominee { lag, agreements }));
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

/// The buffers of a Fourier transform, which are too large to allocate each time.
#[derive(Default)]
struct Transform {
    samples: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Transform {
    /// The spectrum of what `fill` gives: as many samples as some frame has bits.
    fn of(&mut self, fill: impl FnOnce(&mut Vec<f32>)) -> &[Complex32] {
        // A plan takes as long as several transforms, so the runs of a study share them.
        static PLANS: [OnceLock<Arc<dyn RealToComplex<f32>>>; FRAME_SIZES] =
            [const { OnceLock::new() }; FRAME_SIZES];
        self.samples.clear();
        fill(&mut self.samples);
        let length = self.samples.len();
        let plan = &PLANS[(length / (8 * FIRST_BLOCK)).ilog(4) as usize];
        let plan = plan.get_or_init(|| randlab_fft::real_f32(length));
        self.bins.resize(plan.complex_len(), Complex32::ZERO);
        self.scratch.resize(plan.get_scratch_len(), Complex32::ZERO);
        let outcome =
            plan.process_with_scratch(&mut self.samples, &mut self.bins, &mut self.scratch);
        debug_assert!(outcome.is_ok());
        &self.bins
    }
}
