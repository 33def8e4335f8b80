//! How many bits bzip2 writes for a block, once its rotations are sorted.
//!
//! The format leaves the choice of code tables open, so the count follows the choices of bzip2 1.0,
//! ties included.

use super::SPACE;
use super::move_to_front::{self, MoveToFront};
use crate::simd::vectorized;
use crate::sp800_90b::samples::histogram;

/// The space and ten digits give at most 13 symbols. The rest is padding.
const MOST_SYMBOLS: usize = 13;
const SYMBOLS: usize = 16;
/// A table is chosen for this many symbols at a time.
const GROUP: usize = 50;
/// How often bzip2 reassigns the groups to tables and rebuilds the tables.
const REFINEMENTS: usize = 4;
/// Two tables are used, and one more from each of these numbers of symbols.
const MORE_TABLES_FROM: [usize; 4] = [200, 600, 1200, 2400];
/// The mark, checksum, flag, origin, ranges of characters, and numbers of tables and groups.
const HEADER_BITS: u64 = 48 + 32 + 1 + 24 + 16 + 3 + 15;

/// The groups that are priced side by side.
const LANES: usize = 64;

/// A code length or a count for each symbol.
type Row<T> = [T; SYMBOLS];

/// The counts of two symbols, which are the halves of a byte.
const COUNTS_OF_TWO: [Row<u8>; 256] = {
    let (mut rows, mut two) = ([[0; SYMBOLS]; 256], 0);
    while two < rows.len() {
        rows[two][two % SYMBOLS] += 1;
        rows[two][two / SYMBOLS] += 1;
        two += 1;
    }
    rows
};

pub fn block_bits(sorted: &[u8]) -> u64 {
    let used = vectorized!(|| sorted.iter().fold(0u32, |used, &code| used | 1 << code)) as u16;
    // The space and the digits lie in two of the sixteen ranges that the header lists.
    let ranges = u64::from(used & 1 << SPACE != 0) + u64::from(used >> 1 != 0);
    let symbols = move_to_front::symbols(sorted, used);
    let alphabet = used.count_ones() as usize + 2;
    HEADER_BITS + 16 * ranges + coded_bits(&symbols, alphabet)
}

/// The bits of the tables, of each group's choice among them, and of the symbols.
fn coded_bits(symbols: &[u8], alphabet: usize) -> u64 {
    let groups = count_groups(symbols);
    let mut tables = first_tables(&groups, symbols.len(), alphabet);
    let batches = Vec::from_iter(groups.chunks(LANES).map(side_by_side));
    let mut choices = vec![[0; LANES]; batches.len()];
    let mut totals = Vec::new();
    for _ in 0..REFINEMENTS {
        totals = vec![[0; SYMBOLS]; tables.len()];
        vectorized!(|| {
            for (batch, choices) in batches.iter().zip(&mut choices) {
                *choices = cheapest(&tables, batch);
            }
            for (group, &choice) in groups.iter().zip(choices.as_flattened()) {
                add(&mut totals[usize::from(choice)], group);
            }
        });
        let lengths = |totals: &Row<u32>| code_lengths(&totals[..alphabet]);
        tables = totals.iter().map(lengths).collect();
    }

    let mut bits = 0;
    for (table, totals) in tables.iter().zip(totals) {
        let steps = table[..alphabet]
            .windows(2)
            .map(|two| two[0].abs_diff(two[1]));
        bits += 5 + alphabet as u64 + 2 * u64::from(steps.sum::<u16>());
        let coded = table.iter().zip(totals);
        bits += u64::from(
            coded
                .map(|(&length, count)| u32::from(length) * count)
                .sum::<u32>(),
        );
    }
    let mut recent = MoveToFront::default();
    for &choice in &choices.as_flattened()[..groups.len()] {
        bits += u64::from(recent.raise(choice)) + 1;
    }
    bits
}

/// How often each symbol occurs in each group.
fn count_groups(symbols: &[u8]) -> Vec<Row<u8>> {
    let (whole, rest) = symbols.as_chunks::<GROUP>();
    let byte = |&two: &[u8; 2]| {
        let two = u16::from_le_bytes(two);
        (two | two >> 4) as u8
    };
    let twos = Vec::from_iter(whole.as_flattened().as_chunks().0.iter().map(byte));
    let count = |group: &[u8; GROUP / 2]| {
        // No count carries into the next.
        let counts = |&two: &u8| u128::from_le_bytes(COUNTS_OF_TWO[usize::from(two)]);
        group.iter().map(counts).sum::<u128>().to_le_bytes()
    };
    let mut groups = Vec::from_iter(twos.as_chunks().0.iter().map(count));
    if !rest.is_empty() {
        let counts = histogram(rest);
        groups.push(std::array::from_fn(|symbol| counts[symbol] as u8));
    }
    groups
}

/// For each symbol, its count in each of several groups.
type Batch = [[u8; LANES]; MOST_SYMBOLS];

fn side_by_side(groups: &[Row<u8>]) -> Batch {
    let mut batch = [[0; LANES]; MOST_SYMBOLS];
    for (lane, group) in (0..LANES).zip(groups) {
        for (counts, &count) in batch.iter_mut().zip(group) {
            counts[lane] = count;
        }
    }
    batch
}

/// For each group, the table that codes it in the fewest bits; the first of several.
#[inline(always)]
fn cheapest(tables: &[Row<u16>], batch: &Batch) -> [u8; LANES] {
    // The cost, of 50 symbols of up to 15 bits, stands above three bits for the table.
    let mut least = [u16::MAX; LANES];
    for (index, table) in (0u16..).zip(tables) {
        for (lane, least) in least.iter_mut().enumerate() {
            let mut cost = 0u16;
            for (counts, length) in batch.iter().zip(table) {
                cost = cost.wrapping_add(length.wrapping_mul(counts[lane].into()));
            }
            *least = (cost << 3 | index).min(*least);
        }
    }
    least.map(|least| least as u8 % 8)
}

#[inline(always)]
fn add(totals: &mut Row<u32>, group: &Row<u8>) {
    // On copies, which cannot overlap, and so are added as vectors.
    let (mut sums, group) = (*totals, *group);
    for (sum, count) in sums.iter_mut().zip(group) {
        *sum = sum.wrapping_add(count.into());
    }
    *totals = sums;
}

/// Tables that each favour one range of symbols, the ranges being about equally common.
fn first_tables(groups: &[Row<u8>], symbols: usize, alphabet: usize) -> Vec<Row<u16>> {
    const OUT_OF_RANGE: u16 = 15;

    let mut totals = [0; SYMBOLS];
    groups.iter().for_each(|group| add(&mut totals, group));
    let count = 2 + MORE_TABLES_FROM.partition_point(|&least| least <= symbols);
    let mut tables = vec![[OUT_OF_RANGE; SYMBOLS]; count];
    let mut start = 0;
    for (index, table) in tables.iter_mut().rev().enumerate() {
        let sum = |end: usize| totals[start..end].iter().sum::<u32>();
        let share = sum(alphabet) / (count - index) as u32;
        let mut end = (start..alphabet)
            .find(|&end| sum(end) >= share)
            .unwrap_or(alphabet);
        // Every second range stops short of its share, so that the last are not left empty.
        if end > start + 1 && index % 2 == 1 && index + 1 < count {
            end -= 1;
        }
        table[start..end].fill(0);
        start = end;
    }
    tables
}

/// A Huffman code in which every symbol counts at least once. So few symbols cannot reach the
/// format's limit on the length.
fn code_lengths(counts: &[u32]) -> Row<u16> {
    let mut heap = Heap::default();
    for (symbol, &count) in counts.iter().enumerate() {
        heap.push(Tree {
            order: (count.max(1), 0),
            leaves: 1 << symbol,
        });
    }
    let mut lengths = [0; SYMBOLS];
    while let (Some(a), Some(b)) = (heap.pop(), heap.pop()) {
        let leaves = a.leaves | b.leaves;
        for (symbol, length) in lengths.iter_mut().enumerate() {
            *length += leaves >> symbol & 1;
        }
        let order = (a.order.0 + b.order.0, a.order.1.max(b.order.1) + 1);
        heap.push(Tree { order, leaves });
    }
    lengths
}

struct Tree {
    /// The count of its symbols, and then its height.
    order: (u32, u8),
    leaves: u16,
}

/// The textbook binary heap. The standard library's would take equal trees in another order.
#[derive(Default)]
struct Heap(Vec<Tree>);

impl Heap {
    fn push(&mut self, tree: Tree) {
        let mut at = self.0.len();
        self.0.push(tree);
        while at > 0 && self.0[at].order < self.0[(at - 1) / 2].order {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    fn pop(&mut self) -> Option<Tree> {
        let least = (!self.0.is_empty()).then(|| self.0.swap_remove(0))?;
        let mut at = 0;
        loop {
            let children = 2 * at + 1..self.0.len().min(2 * at + 3);
            match children.min_by_key(|&child| self.0[child].order) {
                Some(child) if self.0[child].order <= self.0[at].order => {
                    self.0.swap(at, child);
                    at = child;
                }
                _ => return Some(least),
            }
        }
    }
}
