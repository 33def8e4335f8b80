//! The worst stretch of every length from 128 bytes to 64 MiB, which a long sum would drown.

use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::{grouped, percent};
use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::scales::{BASE_BYTES, Measure, Scale, Scales, excesses, tosses};
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "bursts",
    measures: "The worst share of ones, and of bits that differ from their neighbour, in any \
               stretch from 128 bytes to 64 MiB.",
    failure_suggests: "Interference, a dip in the supply, or other data mixed in.",
    needs: "128 bytes. It reads every byte.",
};

const MEASURES: [Measure; 2] = [Measure::Ones, Measure::Changes];

#[derive(Default, Serialize, Deserialize)]
pub struct Bursts {
    scales: [Scales; 2],
    /// The surroundings of the worst stretch that was notable when it passed.
    picture: Option<(Stretch, Picture)>,
}

/// Two neighbouring blocks of one scale.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stretch {
    measure: Measure,
    offset: u64,
    bytes: u64,
    share: f64,
    /// Whether it, and not the stream as a whole, is what is wrong at its scale.
    stands_out: bool,
}

impl Test for Bursts {
    type Summary = [Scales; 2];

    fn sum_up(&self, block: &Block) -> [Scales; 2] {
        let changes = excesses(block.bytes, Measure::Changes);
        [block.ones().1.clone(), Scales::of(&changes)]
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<[Scales; 2]>) {
        for (block, summary) in blocks.iter().zip(summaries) {
            for (scales, more) in self.scales.iter_mut().zip(&summary) {
                scales.merge(more);
            }
            if let Some((ln_p, worst)) = self.worst()
                && ln_p <= Look::LN_NOTABLE
                && worst.offset >= block.offset_of(0)
            {
                self.picture = Some((worst, picture(block, worst)));
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let (ln_p, worst) = self.worst()?;
        Some(Look::new(ln_p, || {
            let picture = self
                .picture
                .clone()
                .filter(|(of, _)| of.offset == worst.offset);
            let picture = picture.map(|(_, picture)| picture);
            (Some(worst.finding()), picture)
        }))
    }
}

impl Stretch {
    fn finding(&self) -> Finding {
        let sentence = format!(
            "There is a burst: in the {} bytes at offset {}, {} of the bits {}, not 50%.",
            grouped(self.bytes),
            grouped(self.offset),
            percent(self.share),
            match self.measure {
                Measure::Ones => "are ones",
                Measure::Changes => "differ from their neighbour",
            },
        );
        let meaning = "The source has less entropy for a moment, which an average over a long \
                       capture hides. Look for interference, a dip in the supply, or other data \
                       mixed in.";
        Finding::new(Kind::Local.if_it(self.stands_out), sentence, meaning)
    }
}

impl Bursts {
    fn worst(&self) -> Option<(f64, Stretch)> {
        let measures = self.scales.iter().zip(MEASURES);
        strongest(measures.flat_map(|(scales, measure)| {
            let filled = (0..).zip(&scales.0).filter(|(_, scale)| scale.blocks >= 2);
            filled.map(move |(level, scale)| worst_of_scale([&scales.0[0], scale], level, measure))
        }))
    }
}

fn worst_of_scale([finest, scale]: [&Scale; 2], level: u32, measure: Measure) -> (f64, Stretch) {
    let (index, excess) = scale.worst_pair;
    let (blocks, excess) = (scale.blocks as f64, f64::from(excess));
    let finest_tosses = f64::from(tosses(measure));
    let tosses = finest_tosses * f64::from(2 << level);
    let ln_p = tails::fair_coin(tosses / 2.0 + excess, tosses);
    // A burst raises the sum of squared z-scores by its own, at its scale and at every finer one.
    let allowed = 4.0 * excess * excess / tosses * (blocks / 4.0).min(8.0);
    let explains = |scale: &Scale, tosses: f64| {
        let blocks = scale.blocks as f64;
        4.0 * scale.sum_of_squares / tosses - blocks <= allowed + 6.0 * blocks.sqrt()
    };
    // Under a steady bias, the worst stretch is only a little worse than the others.
    let others = (scale.sum as f64 - excess) / (blocks - 2.0) * 2.0;
    let stretch = Stretch {
        measure,
        offset: index * (BASE_BYTES << level) as u64,
        bytes: 2 * (BASE_BYTES << level) as u64,
        share: 0.5 + excess / tosses,
        stands_out: blocks >= 8.0
            && others / excess < 1.0 / 3.0
            && explains(scale, tosses / 2.0)
            && explains(finest, finest_tosses),
    };
    (tails::least_of(ln_p, blocks), stretch)
}

/// The share in quarters of the stretch, for some way to each side.
fn picture(block: &Block, stretch: Stretch) -> Picture {
    let step = BASE_BYTES.max(stretch.bytes as usize / 4);
    let at = (stretch.offset - block.offset_of(0)) as usize;
    let start = at - (at / step).min(64) * step;
    let tosses = f64::from(tosses(stretch.measure)) * (step / BASE_BYTES) as f64;
    let pieces = block.window[start..]
        .chunks_exact(step)
        .take(128)
        .enumerate();
    let points = pieces.map(|(index, piece)| {
        let excess: i32 = excesses(piece, stretch.measure).into_iter().sum();
        let offset = block.offset_of(start + index * step) as f64;
        [
            offset - stretch.offset as f64,
            50.0 + 100.0 * f64::from(excess) / tosses,
        ]
    });
    let margin = 200.0 / tosses.sqrt();
    Picture {
        caption: format!("Each point is {step} bytes. A sound source stays in the band."),
        x_label: "Bytes from the start of the burst".to_owned(),
        y_label: match stretch.measure {
            Measure::Ones => "Ones, %".to_owned(),
            Measure::Changes => "Bits that differ from their neighbour, %".to_owned(),
        },
        marks: Marks::Line,
        points: points.collect(),
        band: Some([50.0 - margin, 50.0 + margin]),
        ..Picture::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worst_stretch_of_a_steady_bias_is_no_burst() {
        let stands_out = |excesses: &[i32]| {
            let scales = Scales::of(excesses).0;
            worst_of_scale([&scales[0]; 2], 0, Measure::Ones)
                .1
                .stands_out
        };
        assert!(!stands_out(&[30, 25, 55, 60, 30, 35, 25, 30]));
        assert!(stands_out(&[3, -9, 55, 60, 12, -5, 8, 0]));
    }
}
