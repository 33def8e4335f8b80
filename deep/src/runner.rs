//! One test on its way through a stream: its parts, its samples, and the sum of their evidence.

use std::ops::Range;

use randlab_schema::diagnostics::Picture;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::block::{Block, KIB, MIB};
use crate::finding::Kind;
use crate::options::{Effort, Options};
use crate::part::{Part, Summary};
use crate::rounds::{Occasion, Round};
use crate::schedule::{TestId, Work};
use crate::state::{self, Unusable};
use crate::test::{Look, Sample, strongest};
use crate::trail::Trail;
use crate::word::Words;

/// How a test's part of the error budget is split: its own count or search, each series of spot
/// checks, and its follow-up.
const OWN_SHARE: f64 = 3.0 / 4.0;
const SPOT_SHARE: f64 = 1.0 / 16.0;
const FOLLOW_UP_SHARE: f64 = 1.0 / 8.0;

/// A p-value of at most this is a hint, and earns a follow-up in the next doubling (Ryabko's adaptive
/// testing). That counts fresh data only, so the two chances multiply.
const HINT: f64 = 0.02;
const HINTS_FROM: u64 = 128 * KIB;
/// A count's follow-up reads this many times as much as the count.
const FOLLOW_UP_DENSITY: u64 = 32;

/// A p-value of e to this power fails the battery at any doubling, with room to spare.
const LN_SETTLED: f64 = -21.0;
/// No sample is longer.
const LONGEST_SAMPLE: u64 = 256 * MIB;

pub struct Runner {
    pub id: TestId,
    words: Words,
    effort: Effort,
    /// If `progress.followed` is set, the last is a follow-up.
    parts: Vec<Box<dyn Part>>,
    progress: Progress,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// The offset of the latest look at the parts, the strongest of them, and their evidence.
    counted: (u64, Option<(usize, Look)>),
    /// The part that is being followed up.
    followed: Option<usize>,
    doublings: Trail,
    spots: [Trail; 2],
    /// The level of a search that gave a hint in this doubling, and of one that is followed up.
    hint: Option<u32>,
    repeated: Option<u32>,
    repeats: Trail,
    /// Once a test has failed and said why, it takes no more samples. The first search to succeed
    /// reached least far, so its rule is the simplest.
    is_settled: bool,
    read_bytes: u64,
    read_until: u64,
}

impl Runner {
    /// Nothing if the test does not apply to these words.
    pub fn new(id: TestId, options: &Options) -> Option<Self> {
        let words = options.words();
        let parts = match id.row().work {
            Work::Parts(parts) => Some(parts(&words)).filter(|parts| !parts.is_empty())?,
            Work::Values(parts) => {
                Some(parts(options.values.clone()?.into())).filter(|parts| !parts.is_empty())?
            }
            Work::Search(_) => Vec::new(),
        };
        Some(Self {
            id,
            words,
            effort: options.effort,
            parts,
            progress: Progress::default(),
        })
    }

    /// For a count, what its densest part read; for a search, its samples. Neither counts a byte twice.
    pub fn read_bytes(&self) -> u64 {
        let told = self.parts.iter().filter_map(|part| part.read_bytes());
        told.max().unwrap_or(self.progress.read_bytes)
    }

    pub fn portraits(&self) -> impl Iterator<Item = (String, Picture)> {
        let portraits = self.own_parts().iter().filter_map(|part| part.portrait());
        portraits.map(|(title, picture)| (title.to_owned(), picture))
    }

    fn own_parts(&self) -> &[Box<dyn Part>] {
        &self.parts[..self.parts.len() - usize::from(self.progress.followed.is_some())]
    }

    fn density(&self, part: usize) -> u64 {
        match part < self.own_parts().len() {
            true => 1,
            false => FOLLOW_UP_DENSITY,
        }
    }

    /// Begins a doubling: the last follow-up ends, and a hint starts the next.
    pub fn prepare(&mut self, first: &Block) {
        self.parts.truncate(self.own_parts().len());
        let progress = &mut self.progress;
        let is_open = first.offset >= HINTS_FROM && !progress.is_settled;
        progress.repeated = progress.hint.take().filter(|_| is_open);
        (progress.followed, progress.repeats) = (None, Trail::default());
        if let Some((index, look)) = &progress.counted.1
            && look.ln_p <= HINT.ln()
            && is_open
            && self.effort == Effort::Standard
            && self.parts[*index].thinning().step(first.offset) > 1
            && let Some(follow_up) = self.parts[*index].follow_up()
        {
            progress.followed = Some(*index);
            self.parts.push(follow_up);
        }
        self.parts.iter_mut().for_each(|part| part.prepare(first));
    }

    /// A summary for each part.
    pub fn sum_up(&self, block: &Block) -> Vec<Summary> {
        let summaries = (0..)
            .zip(&self.parts)
            .map(|(index, part)| match self.density(index) {
                1 => part.sum_up(block),
                density => part.sum_up(&block.denser(density)),
            });
        summaries.collect()
    }

    /// Takes the next blocks and what [`Self::sum_up`] made of each. `stream` ends with them.
    pub fn merge(&mut self, blocks: &[Block], summed: Vec<Vec<Summary>>, stream: &Sample) {
        let mut summed: Vec<_> = summed.into_iter().map(Vec::into_iter).collect();
        let work = (0..self.parts.len()).map(|index| {
            let summaries = summed.iter_mut().filter_map(Iterator::next);
            (summaries.collect::<Vec<_>>(), self.density(index))
        });
        let work: Vec<_> = work.collect();
        let parts = self.parts.par_iter_mut().zip(work).with_max_len(1);
        parts.for_each(|(part, (summaries, density))| match density {
            1 => part.merge(blocks, summaries),
            _ => {
                let denser: Vec<_> = blocks.iter().map(|block| block.denser(density)).collect();
                part.merge(&denser, summaries);
            }
        });

        let offset = blocks[0].offset;
        let thinnings = self.own_parts().iter().map(|part| part.thinning());
        if let Some(densest) = thinnings.min_by_key(|thinning| thinning.step(offset)) {
            let pieces = blocks.iter().flat_map(|block| block.pieces(densest));
            self.progress.read_bytes += pieces.map(|piece| piece.len() as u64).sum::<u64>();
        }
        self.examine(self.rounds(offset..stream.range().end), stream);
    }

    /// Searches the end of `stream`.
    pub fn end(&mut self, stream: &Sample) {
        self.examine(Round::at_end(&self.id.row(), stream.range().end), stream);
    }

    /// The first byte that a sample which ends after `offset` may need.
    pub fn needs_from(&self, offset: u64) -> u64 {
        let rounds = self.rounds(offset..offset.saturating_add(LONGEST_SAMPLE));
        let starts = rounds.iter().map(|round| round.bytes.start);
        starts.fold(offset, u64::min)
    }

    fn rounds(&self, bytes: Range<u64>) -> Vec<Round> {
        // A follow-up ends with its doubling.
        let repeated = self.progress.repeated;
        Round::within(&self.id.row(), bytes, self.effort, repeated)
    }

    fn examine(&mut self, mut rounds: Vec<Round>, stream: &Sample) {
        let (row, progress) = (self.id.row(), &mut self.progress);
        if progress.is_settled {
            return;
        }
        rounds.sort_by_key(|round| round.bytes.end);
        let results = rounds.par_iter().with_max_len(1).filter_map(|round| {
            let (read, look) = round.examine(&row, stream, &self.words)?;
            Some((round.occasion, read, look))
        });
        for (occasion, read, look) in results.collect::<Vec<_>>() {
            if let Work::Search(_) = row.work {
                progress.read_bytes += read.end - read.start.max(progress.read_until);
                progress.read_until = read.end;
            }
            let trail = match occasion {
                Occasion::Doubling(level) => {
                    // One round decides, so that a hint is as rare as it is taken to be.
                    progress.hint = (look.ln_p <= HINT.ln()).then_some(level);
                    &mut progress.doublings
                }
                Occasion::FollowUp(_) => &mut progress.repeats,
                Occasion::Spot(spot) => &mut progress.spots[spot as usize],
            };
            trail.add(read, look);
        }
    }

    /// All the evidence in the stream's first `length` bytes, or nothing if they are too few.
    pub fn look(&mut self, length: u64) -> Option<Look> {
        // A stream may end at a doubling.
        if self.progress.counted.0 != length {
            let looks = self.own_parts().par_iter().enumerate().with_max_len(1);
            let looks = looks.filter_map(|(index, part)| Some((index, part.look()?)));
            let looks = looks.collect::<Vec<_>>().into_iter();
            let best = strongest(looks.map(|(index, look)| (look.ln_p, (index, look))));
            let best = best.map(|(ln_p, (index, look))| (index, Look { ln_p, ..look }));
            self.progress.counted = (length, best);
        }
        let progress = &self.progress;
        let own = progress.counted.1.as_ref().map(|(_, look)| look.clone());
        let follow_up = (self.parts.get(self.own_parts().len())).and_then(|part| part.look());
        let shares = [
            (own.or_else(|| progress.doublings.look()), OWN_SHARE),
            (progress.spots[0].look(), SPOT_SHARE),
            (progress.spots[1].look(), SPOT_SHARE),
            (
                follow_up.or_else(|| progress.repeats.look()),
                FOLLOW_UP_SHARE / HINT,
            ),
        ];
        let looks = shares.into_iter().filter_map(|(look, share)| {
            let look = look?;
            let ln_p = look.ln_p.min(0.0) - share.ln();
            Some(Look { ln_p, ..look })
        });
        let look = looks.min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))?;
        let is_sure = (look.finding.as_ref()).is_some_and(|found| found.kind != Kind::Doubtful);
        self.progress.is_settled |= look.ln_p <= LN_SETTLED && is_sure;
        Some(look)
    }

    pub fn save(&self, out: &mut Vec<u8>) {
        state::write(out, &self.progress);
        self.parts.iter().for_each(|part| part.save(out));
    }

    /// Makes a new runner the one that was saved.
    pub fn restore(&mut self, saved: &mut &[u8]) -> Result<(), Unusable> {
        self.progress = state::read(saved)?;
        if let Some(index) = self.progress.followed {
            let follow_up = self.parts.get(index).and_then(|part| part.follow_up());
            self.parts.push(follow_up.ok_or(Unusable::Damaged)?);
        }
        (self.parts.iter_mut()).try_for_each(|part| part.restore(saved))
    }
}
