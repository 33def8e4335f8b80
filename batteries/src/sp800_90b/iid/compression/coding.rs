//! How many bits bzip2 writes for a block, once its rotations are sorted.
//!
//! The format leaves the choice of code tables open, so the count follows the choices of bzip2 1.0,
//! ties included.

use super::SPACE;

/// The space and ten digits give at most 13 symbols. The rest is padding.
const SYMBOLS: usize = 16;
/// A table is chosen for this many symbols at a time.
const GROUP: usize = 50;
/// How often bzip2 reassigns the groups to tables and rebuilds the tables.
const REFINEMENTS: usize = 4;
/// Two tables are used, and one more from each of these numbers of symbols.
const MORE_TABLES_FROM: [usize; 4] = [200, 600, 1200, 2400];
/// The mark, checksum, flag, origin, ranges of characters, and numbers of tables and groups.
const HEADER_BITS: u64 = 48 + 32 + 1 + 24 + 16 + 3 + 15;

/// A code length or a count for each symbol.
type Row<T> = [T; SYMBOLS];

pub fn block_bits(sorted: &[u8]) -> u64 {
    let used = sorted.iter().fold(0u16, |used, &code| used | 1 << code);
    // The space and the digits lie in two of the sixteen ranges that the header lists.
    let ranges = u64::from(used & 1 << SPACE != 0) + u64::from(used >> 1 != 0);
    let alphabet = used.count_ones() as usize + 2;
    let symbols = move_to_front(sorted, used);
    let groups = Vec::from_iter(symbols.chunks(GROUP).map(|group| {
        let mut counts: Row<u16> = [0; SYMBOLS];
        for &symbol in group {
            counts[usize::from(symbol) % SYMBOLS] += 1;
        }
        counts
    }));

    let mut tables = first_tables(&groups, symbols.len(), alphabet);
    let mut choices = vec![0; groups.len()];
    for _ in 0..REFINEMENTS {
        let mut totals = vec![[0; SYMBOLS]; tables.len()];
        for (group, choice) in groups.iter().zip(&mut choices) {
            let cheapest = (0..tables.len()).min_by_key(|&table| cost(group, &tables[table]));
            *choice = cheapest.unwrap_or(0);
            add(&mut totals[*choice], group);
        }
        let lengths = |totals: &Row<u32>| code_lengths(&totals[..alphabet]);
        tables = totals.iter().map(lengths).collect();
    }

    let mut bits = HEADER_BITS + 16 * ranges;
    for table in &tables {
        let steps = table[..alphabet]
            .windows(2)
            .map(|two| two[0].abs_diff(two[1]));
        bits += 5 + alphabet as u64 + 2 * u64::from(steps.sum::<u16>());
    }
    let mut recent = MoveToFront::of(0..tables.len() as u8);
    for (group, &choice) in groups.iter().zip(&choices) {
        bits += u64::from(recent.raise(choice as u8)) + 1 + u64::from(cost(group, &tables[choice]));
    }
    bits
}

fn cost(group: &Row<u16>, lengths: &Row<u16>) -> u16 {
    let costs = group.iter().zip(lengths);
    costs.map(|(count, length)| count * length).sum()
}

fn add(totals: &mut Row<u32>, group: &Row<u16>) {
    for (total, &count) in totals.iter_mut().zip(group) {
        *total += u32::from(count);
    }
}

/// Up to fifteen numbers below 16, four bits each, the one used last in the lowest bits.
struct MoveToFront(u64);

impl MoveToFront {
    fn of(numbers: impl DoubleEndedIterator<Item = u8>) -> Self {
        Self(numbers.rfold(0, |list, number| list << 4 | u64::from(number)))
    }

    /// Moves `number` to the front, and returns the place that it had.
    fn raise(&mut self, number: u8) -> u8 {
        const ONES: u64 = u64::MAX / 15;

        let differences = self.0 ^ (ONES * u64::from(number));
        let matches = differences.wrapping_sub(ONES) & !differences & (ONES << 3);
        let moved = matches ^ (matches - 1);
        self.0 = self.0 & !moved | (self.0 << 4) & moved | u64::from(number);
        (matches.trailing_zeros() / 4) as u8
    }
}

/// Each character as one more than its place among the recent ones. A run of repeats becomes its
/// length in bijective base 2, as symbols 0 and 1, and the last symbol ends the block.
fn move_to_front(sorted: &[u8], used: u16) -> Vec<u8> {
    let mut recent = MoveToFront::of((0..16).filter(|code| used >> code & 1 == 1));
    let mut symbols = vec![0; sorted.len() + 1];
    // One more than the length of the run so far, whose bits below the top one are its digits.
    let (mut end, mut run) = (0, 1usize);
    let places = sorted.iter().map(|&code| recent.raise(code));
    for place in places.chain([used.count_ones() as u8]) {
        if place == 0 {
            run += 1;
            continue;
        }
        while run > 1 {
            symbols[end] = (run & 1) as u8;
            (end, run) = (end + 1, run / 2);
        }
        symbols[end] = place + 1;
        end += 1;
    }
    symbols.truncate(end);
    symbols
}

/// Tables that each favour one range of symbols, the ranges being about equally common.
fn first_tables(groups: &[Row<u16>], symbols: usize, alphabet: usize) -> Vec<Row<u16>> {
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
