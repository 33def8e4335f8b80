//! Birthday spacings of millions of 64-bit points, gathered from a whole doubling of the stream.
//!
//! Of n points only the m smallest are kept. Their spacings repeat m² n / 2^66 times, which keeps
//! growing with the stream in fixed memory; the first m points would give only m³ / 2^66.

use randlab_schema::ByteOrder;
use serde::{Deserialize, Serialize};

use super::sieve::sift;
use crate::block::Block;
use crate::searches::spacings::Repeats;
use crate::test::{Look, Note, Test};
use crate::word::{View, WordSize};

pub const NOTE: Note = Note {
    name: "wide_spacings",
    measures: "How often the distances between four million sorted 64-bit points repeat. A point \
               is eight bytes in a row, or the low bytes of eight words.",
    failure_suggests: "A state of about 48 to 64 bits that is mixed too little between outputs.",
    needs: "128 MiB for its full size. From 256 MiB it reads every byte, and takes one kind of \
            point in each doubling.",
};

/// Log2 of the number of points that are kept, on average. They take 32 MiB.
const KEPT_BITS: u32 = 22;
/// Far more than a sound source gives.
const MOST_POINTS: usize = (1 << KEPT_BITS) + (1 << (KEPT_BITS - 6));

/// The points of one doubling.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Shape {
    /// A point has the low bytes of eight words of this size.
    size: WordSize,
    /// How those eight bytes are read as a number.
    view: View,
    /// Points are kept if this many of their top bits are zero.
    zeros: u32,
}

impl Shape {
    /// For the doubling that ends at 2^`level` bytes, unless the test rests there.
    fn at(level: u32, view: View) -> Option<Self> {
        let size = match level {
            ..=12 | 21 | 27 | 32 => WordSize::Bits8,
            // A sort takes a tenth of a second, so the rarer views wait for a longer stream.
            29..=31 if !view.reversed => WordSize::ALL[level as usize - 28],
            33.. => WordSize::ALL[level as usize % 4],
            _ => return None,
        };
        let zeros = (level - 1 - size.bits().ilog2()).saturating_sub(KEPT_BITS);
        Some(Self { size, view, zeros })
    }

    /// The place in a word of its low byte.
    fn low_byte(self) -> usize {
        match (self.view.order == ByteOrder::Big) == self.view.reversed {
            true => 0,
            false => self.size.bytes() - 1,
        }
    }

    fn point(self, bytes: &[u8]) -> u64 {
        let (step, low) = (self.size.bytes(), self.low_byte());
        let gathered = std::array::from_fn(|word| bytes[word * step + low]);
        self.view.value(u64::from_le_bytes(gathered))
    }

    fn points(self, bytes: &[u8]) -> Vec<u64> {
        // A view is its own inverse, so it also tells where the top bits of a point come from.
        let top_bits = self.view.value(!(u64::MAX >> self.zeros.min(8)));
        let word = self.view.value(1 << 63).ilog2() as usize / 8;
        let place = word * self.size.bytes() + self.low_byte();
        let (mask, mut points) = (top_bits.to_le_bytes()[word], Vec::new());
        sift(bytes, 8 * self.size.bytes(), place, mask, |start| {
            let point = self.point(&bytes[start..]);
            points.extend((point.leading_zeros() >= self.zeros).then_some(point));
        });
        points
    }

    fn look(self, points: Vec<u64>) -> Look {
        let repeats = Repeats::among(points, 64 - self.zeros);
        let view = View {
            size: self.size,
            ..self.view
        };
        let subject = match self.size {
            WordSize::Bits8 => format!("The {}s, when sorted", self.view),
            _ => format!("The low bytes of the {view}s, taken 8 at a time and sorted"),
        };
        Look::new(repeats.ln_p(), || repeats.describe(&subject))
    }
}

#[derive(Serialize, Deserialize)]
pub struct WideSpacings {
    view: View,
    shape: Option<Shape>,
    points: Vec<u64>,
    /// The evidence of a doubling that is complete, whose points have been let go.
    done: Option<Look>,
    read_bytes: u64,
}

impl WideSpacings {
    /// `view` is one of 64-bit words.
    pub fn new(view: View) -> Self {
        Self {
            view,
            shape: None,
            points: Vec::new(),
            done: None,
            read_bytes: 0,
        }
    }
}

impl Test for WideSpacings {
    type Summary = Vec<u64>;

    fn prepare(&mut self, first: &Block) {
        let level = first.offset.checked_ilog2().map_or(10, |power| power + 1);
        (self.shape, self.done) = (Shape::at(level, self.view), None);
    }

    fn sum_up(&self, block: &Block) -> Vec<u64> {
        (self.shape).map_or(Vec::new(), |shape| shape.points(block.bytes))
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Vec<u64>>) {
        let Some(shape) = self.shape else { return };
        for (block, points) in blocks.iter().zip(summaries) {
            let room = MOST_POINTS - self.points.len();
            self.points.reserve_exact(room);
            self.points.extend(&points[..points.len().min(room)]);
            self.read_bytes += block.bytes.len() as u64;
            if block.end() >= 1 << 10 && block.end().is_power_of_two() {
                self.done = Some(shape.look(std::mem::take(&mut self.points)));
            }
        }
    }

    fn read_bytes(&self) -> Option<u64> {
        Some(self.read_bytes)
    }

    fn look(&self) -> Option<Look> {
        let so_far = || Some(self.shape?.look(self.points.clone()));
        self.done.clone().or_else(so_far)
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use crate::block::{MIB, read_words};

    fn shapes(zeros: u32) -> impl Iterator<Item = Shape> {
        let views = View::all(WordSize::Bits64);
        views.flat_map(move |view| WordSize::ALL.map(|size| Shape { size, view, zeros }))
    }

    #[test]
    fn the_points_are_the_small_ones_among_those_made_of_the_low_bytes_of_words() {
        let bytes = TestSource::Chacha20.bytes(1 << 17, 1);
        for shape in [0, 3, 9].into_iter().flat_map(shapes) {
            let (size, mut words) = (shape.size, Vec::new());
            read_words(&bytes, View { size, ..shape.view }, &mut words);
            let points = words.as_chunks::<8>().0.iter().map(|words| {
                let low = words.map(|word| word as u8);
                match (shape.view.order == ByteOrder::Big) == shape.view.reversed {
                    true => u64::from_le_bytes(low),
                    false => u64::from_be_bytes(low),
                }
            });
            let small = points.filter(|point| point.leading_zeros() >= shape.zeros);
            assert_eq!(shape.points(&bytes), Vec::from_iter(small), "{shape:?}");
        }
    }

    #[test]
    fn a_grid_in_the_low_bytes_is_found_in_its_doubling_alone() {
        let sound = TestSource::Chacha20.bytes(MIB as usize, 1);
        let mut grid = sound.clone();
        for (group, step) in grid.chunks_exact_mut(32).zip(sound.as_chunks::<2>().0) {
            let point = u64::from(u16::from_le_bytes(*step)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            for (word, byte) in group.chunks_exact_mut(4).zip(point.to_le_bytes()) {
                word[0] = byte;
            }
        }
        let look = |bytes: &[u8], offset: u64| {
            let mut test = WideSpacings::new(View::all(WordSize::Bits64).next().unwrap());
            let block = Block::new(bytes, 0, offset);
            test.prepare(&block);
            let points = test.sum_up(&block);
            test.merge(&[block], vec![points]);
            test.look()
        };
        let sentence = look(&grid, 512 * MIB).unwrap().finding.unwrap().sentence();
        assert!(sentence.starts_with("The low bytes of the little-endian 32-bit words"));
        assert_eq!(look(&sound, 512 * MIB).unwrap().ln_p, 0.0);
        assert_eq!(look(&grid, 128 * MIB), None);
    }
}
