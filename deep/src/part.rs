//! A [`Test`] of any type, so that the engine can hold them all in one list.

use std::any::Any;

use randlab_schema::diagnostics::Picture;

use crate::block::{Block, Thinning};
use crate::state::{self, Unusable};
use crate::test::{Look, Test};

pub type Summary = Box<dyn Any + Send>;

/// The methods of [`Test`], and its state as bytes.
pub trait Part: Send + Sync {
    fn prepare(&mut self, first: &Block);
    fn sum_up(&self, block: &Block) -> Summary;
    fn merge(&mut self, blocks: &[Block], summaries: Vec<Summary>);
    fn look(&self) -> Option<Look>;
    fn portrait(&self) -> Option<(&'static str, Picture)>;
    fn thinning(&self) -> Thinning;
    fn read_bytes(&self) -> Option<u64>;
    fn follow_up(&self) -> Option<Box<dyn Part>>;
    fn save(&self, out: &mut Vec<u8>);
    fn restore(&mut self, saved: &mut &[u8]) -> Result<(), Unusable>;
}

struct Erased<T>(T);

pub fn part(test: impl Test) -> Box<dyn Part> {
    Box::new(Erased(test))
}

impl<T: Test> Part for Erased<T> {
    fn prepare(&mut self, first: &Block) {
        self.0.prepare(first);
    }

    fn sum_up(&self, block: &Block) -> Summary {
        Box::new(self.0.sum_up(block))
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Summary>) {
        let own = |summary: Summary| *summary.downcast().expect("a part gets its own summaries");
        self.0
            .merge(blocks, summaries.into_iter().map(own).collect());
    }

    fn look(&self) -> Option<Look> {
        self.0.look()
    }

    fn portrait(&self) -> Option<(&'static str, Picture)> {
        self.0.portrait()
    }

    fn thinning(&self) -> Thinning {
        self.0.thinning()
    }

    fn read_bytes(&self) -> Option<u64> {
        self.0.read_bytes()
    }

    fn follow_up(&self) -> Option<Box<dyn Part>> {
        self.0.follow_up().map(part)
    }

    fn save(&self, out: &mut Vec<u8>) {
        state::write(out, &self.0);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Result<(), Unusable> {
        self.0 = state::read(saved)?;
        Ok(())
    }
}
