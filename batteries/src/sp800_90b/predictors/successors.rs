//! Counts which symbols have followed each of many numbered contexts.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

/// A context's most frequent successor. The greater symbol wins a tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prediction {
    pub count: u32,
    pub symbol: u8,
}

/// A context of fewer than 2^24 and a symbol, as one key.
pub fn pair(context: u32, symbol: u8) -> u32 {
    context << 8 | u32::from(symbol)
}

#[derive(Default)]
pub struct Successors {
    predictions: Vec<Prediction>,
    counts: FxHashMap<u32, u32>,
}

impl Successors {
    /// Numbers a new context, which nothing has followed yet.
    pub fn add_context(&mut self) -> u32 {
        self.predictions.push(Prediction::default());
        self.predictions.len() as u32 - 1
    }

    /// How many distinct pairs of context and successor are counted.
    pub fn pairs(&self) -> usize {
        self.counts.len()
    }

    pub fn prediction(&self, context: u32) -> Prediction {
        self.predictions[context as usize]
    }

    /// Counts `symbol` after `context`, unless that pair is new and there is no `room`.
    #[inline]
    pub fn record(&mut self, context: u32, symbol: u8, room: bool) {
        let count = match self.counts.entry(pair(context, symbol)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) if room => entry.insert(0),
            Entry::Vacant(_) => return,
        };
        *count += 1;
        let (count, prediction) = (*count, &mut self.predictions[context as usize]);
        *prediction = Prediction { count, symbol }.max(*prediction);
    }
}
