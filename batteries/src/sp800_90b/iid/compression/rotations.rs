//! The Burrows-Wheeler transform: the last character of each rotation of a block, in sorted order.

use std::cmp::Ordering;

use libsais::SuffixArrayConstruction;

use super::SPACE;
use crate::Control;
use crate::sp800_90b::samples::histogram;
use crate::sp800_90b::scatter::{scatter, starts_of};
use crate::sp800_90b::{Error, sorting};

/// Room for 257 words and their endings, of which there are under 300. A power of two spares the checks of bounds.
const TABLE: usize = 1024;

/// For a block of a few characters.
pub fn of_few(text: &[u8]) -> Vec<u8> {
    let rotation = |start: usize| [&text[start..], &text[..start]].concat();
    let mut rotations = Vec::from_iter((0..text.len()).map(rotation));
    rotations.sort();
    let last = rotations.iter().filter_map(|rotation| rotation.last());
    last.copied().collect()
}

/// For the block that is the `words` of `values` and then `last`. Each word ends in its one space.
///
/// Only the rotations that start at a word are sorted. Any other is the end of a word followed by
/// one of those, so it takes its place from the two.
pub fn of_words(
    values: &[u8],
    last: &[u8],
    words: &[Vec<u8>],
    control: &dyn Control,
) -> Result<Vec<u8>, Error> {
    let counted = words.iter().map(Vec::as_slice).zip(histogram(values));
    let used = Vec::from_iter(counted.filter(|&(_, count)| count > 0).chain([(last, 1)]));
    let vocabulary = Sorted::of(used.iter().map(|&(word, _)| word));
    let endings = Sorted::of(used.iter().flat_map(|(word, _)| endings_of(word)));

    let (mut spelled, mut uses) = (vec![last; vocabulary.0.len()], vec![0; vocabulary.0.len()]);
    let mut starts = vec![0; endings.0.len()];
    for &(word, count) in &used {
        let rank = vocabulary.rank(word);
        (spelled[rank], uses[rank]) = (word, uses[rank] + count);
        endings_of(word).for_each(|ending| starts[endings.rank(ending)] += count as u32);
    }
    let length = starts_of(&mut starts) as usize;

    let ranks: [u16; 256] = std::array::from_fn(|value| vocabulary.rank(&words[value]) as u16);
    let mut text = Vec::with_capacity(values.len() + 1 + sorting::DEPTH);
    text.extend(values.iter().map(|&value| ranks[usize::from(value)]));
    text.push(vocabulary.rank(last) as u16);
    let order = last_of_rotations(text, &uses, control)?;

    // The ending that is only the space sorts first, and every word has it.
    let before = |word: &[u8], ending: usize| *word.iter().nth_back(ending).unwrap_or(&SPACE);
    let digits: [u8; TABLE] =
        std::array::from_fn(|rank| spelled.get(rank).map_or(SPACE, |word| before(word, 1)));
    let mut sorted = Vec::with_capacity(length + order.len());
    sorted.extend(order.iter().map(|&word| digits[word as usize % TABLE]));
    // A whole word has a space before it, so the longest words need no pass of their own.
    sorted.resize(length + order.len(), SPACE);
    for ending in 2..spelled.iter().map(|word| word.len()).max().unwrap_or(0) {
        // A word that is too short writes past the end, which is cheaper than a branch.
        let mut places = [(0, SPACE); TABLE];
        let mut ends = [length as u32; TABLE];
        ends[..starts.len()].copy_from_slice(&starts);
        for (rank, word) in spelled.iter().enumerate() {
            let bucket = match word.len().checked_sub(ending) {
                Some(start) => endings.rank(&word[start..]),
                None => starts.len() + rank,
            };
            places[rank] = (bucket as u16, before(word, ending));
        }
        let deal = |&word: &i32| {
            let (bucket, before) = places[word as usize % TABLE];
            (usize::from(bucket) % TABLE, before)
        };
        scatter(&order, deal, &mut ends, &mut sorted);
    }
    sorted.truncate(length);
    Ok(sorted)
}

fn endings_of(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..word.len()).map(|start| &word[start..])
}

/// Distinct words, in order.
struct Sorted(Vec<u32>);

impl Sorted {
    fn of<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut keys = Vec::from_iter(words.map(Self::key));
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    /// Four bits for each character, from the top. A word has seven at most.
    fn key(word: &[u8]) -> u32 {
        (word.iter()).rfold(0, |key, &code| key >> 4 | u32::from(code) << 28)
    }

    fn rank(&self, word: &[u8]) -> usize {
        let key = Self::key(word);
        self.0.partition_point(|&other| other < key)
    }
}

/// The transform of a text of words, each of which has so many `uses`.
fn last_of_rotations(
    mut text: Vec<u16>,
    uses: &[usize],
    control: &dyn Control,
) -> Result<Vec<i32>, Error> {
    let length = text.len();
    while text.len() < length + sorting::DEPTH {
        text.push(text[text.len() - length]);
    }
    let sorted = sorting::suffixes(&text, length, uses, control)?;
    text.truncate(length);
    let mut order = match sorted {
        Some(order) => order,
        None => {
            // The suffixes of the least rotation sort as the rotations do.
            let start = least_rotation(&text);
            text.rotate_left(start);
            let mut wide = Vec::from_iter(text.iter().copied().map(i32::from));
            let construction = SuffixArrayConstruction::for_text_mut(&mut wide).in_owned_buffer32();
            (construction.single_threaded().run())
                .map_err(|error| Error::library("sorting rotations", error))?
                .into_vec()
        }
    };
    text.rotate_right(1);
    let text = &text[..];
    for entry in &mut order {
        *entry = text[*entry as usize].into();
    }
    Ok(order)
}

/// Where the least rotation starts. A start that loses to another at some distance rules out all
/// starts within that distance, so this takes linear time.
fn least_rotation(text: &[u16]) -> usize {
    let length = text.len();
    let at = |index: usize| text[index.checked_sub(length).unwrap_or(index)];
    let (mut best, mut rival, mut shared) = (0, 1, 0);
    while rival < length && shared < length {
        (best, rival, shared) = match at(best + shared).cmp(&at(rival + shared)) {
            Ordering::Equal => (best, rival, shared + 1),
            Ordering::Less => (best, rival + shared + 1, 0),
            Ordering::Greater => {
                let best = rival.max(best + shared + 1);
                (best, best + 1, 0)
            }
        };
    }
    best
}
