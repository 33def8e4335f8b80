//! The five lines that a crate's own test needs, to assert that its generator passes.
//!
//! Keep the seed fixed. The verdict is then the same on every run, whereas with a fresh seed a sound
//! generator is `suspect` now and then.

use rand_chacha::ChaCha20Rng;
use randlab::rand_core::SeedableRng;
use randlab::{Request, Source, Verdict};

fn main() -> Result<(), randlab::Error> {
    let generator = ChaCha20Rng::seed_from_u64(1);
    let request = Request::new().suite("deep").bytes(1 << 20);
    let outcome = randlab::run(Source::rng(generator), &request)?;
    assert_eq!(outcome.verdict(), Verdict::Pass, "{outcome}");
    Ok(())
}
