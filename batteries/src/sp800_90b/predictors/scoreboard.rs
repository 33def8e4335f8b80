//! Follows whichever of several predictors has been right most often.
//!
//! A predictor takes the lead when a correct guess draws it level. If several do so at once, the
//! last of them leads.

use super::{BLOCK, Guesses};

/// The low bits of a rank hold the predictor, and the rest its score.
const INDEX_BITS: u32 = 8;
const POINT: u64 = 1 << INDEX_BITS;

pub struct Scoreboard<const N: usize> {
    /// Each predictor's score and index, so that the greatest rank is the one that leads.
    ranks: [u64; N],
    leader: usize,
}

impl<const N: usize> Scoreboard<N> {
    pub fn new() -> Self {
        Self {
            // Scores start at one, so that a rank of zero can stand for nobody.
            ranks: std::array::from_fn(|index| POINT | index as u64),
            leader: 0,
        }
    }

    /// Scores one block, and returns the guesses of whoever led at each position.
    #[inline(always)]
    pub fn play(&mut self, guesses: &[Guesses; N]) -> Guesses {
        let mut level = self.ranks[self.leader] & !(POINT - 1);
        let before = self.ranks;
        let mut contenders = 0u64;
        for (rank, guesses) in self.ranks.iter_mut().zip(guesses) {
            *rank += u64::from(guesses.right.count_ones()) * POINT;
            contenders += u64::from(*rank >= level);
        }
        if contenders == 1 {
            return guesses[self.leader];
        }

        // For each position, the best rank among those who guessed it right.
        let mut best = [0; BLOCK];
        let (mut rival_rank, mut rival_right) = (0, 0);
        for index in (0..N).rev().filter(|&index| self.ranks[index] >= level) {
            let (mut rank, mut right) = (before[index], guesses[index].right);
            // On periodic or stuck data, many predictors guess as a better one does, and cannot lead.
            if right == rival_right && rank < rival_rank {
                continue;
            }
            (rival_rank, rival_right) = (rank, right);
            while right != 0 {
                rank += POINT;
                let best = &mut best[right.trailing_zeros() as usize];
                *best = rank.max(*best);
                right &= right - 1;
            }
        }
        let mut followed = Guesses::default();
        for (position, best) in best.into_iter().enumerate() {
            followed.right |= guesses[self.leader].right & 1 << position;
            followed.wrong |= guesses[self.leader].wrong & 1 << position;
            if best >= level {
                level = best & !(POINT - 1);
                self.leader = (best % POINT) as usize;
            }
        }
        followed
    }
}
