//! The Burrows-Wheeler transform: the last character of each rotation of a block, in sorted order.

use std::cmp::Ordering;

use libsais::SuffixArrayConstruction;

use super::SPACE;
use crate::sp800_90b::Error;

/// For a block of a few characters.
pub fn of_few(text: &[u8]) -> Vec<u8> {
    let rotation = |start: usize| [&text[start..], &text[..start]].concat();
    let mut rotations = Vec::from_iter((0..text.len()).map(rotation));
    rotations.sort();
    let last = rotations.iter().filter_map(|rotation| rotation.last());
    last.copied().collect()
}

/// For the block that is `first` and then the `words` of `values`. Each word ends in its one space.
///
/// Only the rotations that start at a word are sorted. Any other is the end of a word followed by
/// one of those, so it takes its place from the two.
pub fn of_words(first: &[u8], values: &[u8], words: &[Vec<u8>]) -> Result<Vec<u8>, Error> {
    let vocabulary = Sorted::of(words.iter().map(Vec::as_slice).chain([first]));
    let ranks = Vec::from_iter(words.iter().map(|word| vocabulary.rank(word) as i32));
    let mut text = Vec::from_iter(values.iter().map(|&value| ranks[usize::from(value)]));
    text.push(vocabulary.rank(first) as i32);

    let endings = Sorted::of(vocabulary.0.iter().flat_map(|word| endings_of(word)));
    // For each word: the rank of each of its endings, and the character before that ending.
    let places = Vec::from_iter(vocabulary.0.iter().map(|word| {
        let before = [SPACE].into_iter().chain(word.iter().copied());
        Vec::from_iter(endings_of(word).map(|end| endings.rank(end)).zip(before))
    }));
    let mut uses = vec![0; places.len()];
    text.iter().for_each(|&word| uses[word as usize] += 1);
    let mut next = vec![0; endings.0.len()];
    for (places, uses) in places.iter().zip(uses) {
        places.iter().for_each(|&(ending, _)| next[ending] += uses);
    }
    let mut length = 0;
    for entry in &mut next {
        (*entry, length) = (length, length + *entry);
    }

    let mut sorted = vec![0; length];
    for word in last_of_rotations(text)? {
        for &(ending, before) in &places[word as usize] {
            sorted[next[ending]] = before;
            next[ending] += 1;
        }
    }
    Ok(sorted)
}

fn endings_of(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..word.len()).map(|start| &word[start..])
}

/// Distinct strings, in order.
struct Sorted<'a>(Vec<&'a [u8]>);

impl<'a> Sorted<'a> {
    fn of(strings: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut strings = Vec::from_iter(strings);
        strings.sort_unstable();
        strings.dedup();
        Self(strings)
    }

    fn rank(&self, string: &[u8]) -> usize {
        self.0.partition_point(|&other| other < string)
    }
}

/// The transform of a text of words.
fn last_of_rotations(mut text: Vec<i32>) -> Result<Vec<i32>, Error> {
    // The suffixes of the least rotation sort as the rotations do.
    let start = least_rotation(&text);
    text.rotate_left(start);
    let construction = SuffixArrayConstruction::for_text_mut(&mut text).in_owned_buffer32();
    let mut order = (construction.single_threaded().run())
        .map_err(|error| Error::library("sorting rotations", error))?
        .into_vec();
    text.rotate_right(1);
    for entry in &mut order {
        *entry = text[*entry as usize];
    }
    Ok(order)
}

/// Where the least rotation starts. A start that loses to another at some distance rules out all
/// starts within that distance, so this takes linear time.
fn least_rotation(text: &[i32]) -> usize {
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
