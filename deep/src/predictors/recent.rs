//! Guesses the value that has lately been commonest after the same last samples. It adapts within
//! a few hundred samples, so it follows a source that degrades for a while.

pub struct Recent {
    width: u32,
    /// The last samples, as many as tell the contexts apart.
    context: usize,
    /// For each context, how often each value followed it. They are halved as they fill.
    counts: Vec<u8>,
    commonest: Vec<u8>,
}

impl Recent {
    /// With no context, with a short one, and with one of up to ten bits.
    pub fn all(width: u32) -> Vec<Self> {
        let mut orders = vec![0, 2u32.div_ceil(width), 10 / width];
        orders.dedup();
        let of_order = |order: u32| Self {
            width,
            context: 0,
            counts: vec![0; 1 << (width * (order + 1))],
            commonest: vec![0; 1 << (width * order)],
        };
        orders.into_iter().map(of_order).collect()
    }

    pub fn guesses(&mut self, samples: &[u8]) -> Vec<u8> {
        let guess_and_learn = |&sample: &u8| {
            let (guess, value) = (self.commonest[self.context], usize::from(sample));
            let counts = &mut self.counts[self.context << self.width..][..1 << self.width];
            counts[value] += 1;
            if counts[value] > counts[usize::from(guess)] {
                self.commonest[self.context] = sample;
            }
            if counts[value] == u8::MAX {
                counts.iter_mut().for_each(|count| *count /= 2);
            }
            self.context = (self.context << self.width | value) & (self.commonest.len() - 1);
            guess
        };
        samples.iter().map(guess_and_learn).collect()
    }
}
