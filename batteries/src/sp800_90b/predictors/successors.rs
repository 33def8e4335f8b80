//! Counts which symbols have followed each of many numbered contexts.

use rustc_hash::FxHashMap;

/// A context's most frequent successor. The greater symbol wins a tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prediction {
    pub count: u32,
    pub symbol: u8,
}

/// A number for some pairs of a context, of fewer than 2^24, and a symbol.
///
/// The first contexts are the short ones, which most positions use. They get a table, which stays
/// in the cache better than a hash map does.
pub struct Pairs {
    /// One more than the number, or 0.
    dense: Vec<u32>,
    sparse: FxHashMap<u32, u32>,
}

impl Pairs {
    pub fn new(short_contexts: usize) -> Self {
        Self {
            dense: vec![0; short_contexts << u8::BITS],
            sparse: FxHashMap::default(),
        }
    }

    /// The number of a pair. One that has none is given `new`.
    #[inline(always)]
    pub fn number(&mut self, context: u32, symbol: u8, new: Option<u32>) -> Option<u32> {
        let key = context << u8::BITS | u32::from(symbol);
        match (self.dense.get_mut(key as usize), new) {
            (Some(entry), _) => {
                if *entry == 0 {
                    *entry = new? + 1;
                }
                Some(*entry - 1)
            }
            (None, Some(new)) => Some(*self.sparse.entry(key).or_insert(new)),
            (None, None) => self.sparse.get(&key).copied(),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Context {
    prediction: Prediction,
    /// The symbol that followed it first, and the number of that pair. Most long contexts have no
    /// other, and so cost no look-up.
    first: Option<(u8, u32)>,
}

/// Pairs of context and successor are numbered from 0, in the order in which they were first seen.
pub struct Successors {
    contexts: Vec<Context>,
    later_pairs: Pairs,
    counts: Vec<u32>,
}

impl Successors {
    /// For so many contexts, which nothing has followed yet. The first few are `short`.
    pub fn new(contexts: usize, short: usize) -> Self {
        Self {
            contexts: vec![Context::default(); contexts],
            later_pairs: Pairs::new(short),
            counts: Vec::new(),
        }
    }

    /// Numbers one more context.
    pub fn add_context(&mut self) {
        self.contexts.push(Context::default());
    }

    pub fn contexts(&self) -> usize {
        self.contexts.len()
    }

    /// How many distinct pairs of context and successor are counted.
    pub fn pairs(&self) -> usize {
        self.counts.len()
    }

    pub fn prediction(&self, context: u32) -> Prediction {
        self.contexts[context as usize].prediction
    }

    /// Counts `symbol` after `context` and returns the pair's number, unless the pair is new and
    /// there is no `room`.
    #[inline(always)]
    pub fn record(&mut self, context: u32, symbol: u8, room: bool) -> Option<u32> {
        let new = self.counts.len() as u32;
        let Context { prediction, first } = &mut self.contexts[context as usize];
        let number = match *first {
            Some((known, number)) if known == symbol => number,
            Some(_) => self
                .later_pairs
                .number(context, symbol, room.then_some(new))?,
            None if room => first.insert((symbol, new)).1,
            None => return None,
        };
        if number == new {
            self.counts.push(0);
        }
        let count = &mut self.counts[number as usize];
        *count += 1;
        *prediction = Prediction {
            count: *count,
            symbol,
        }
        .max(*prediction);
        Some(number)
    }
}
