//! The CPU seconds that the built-in engine takes.
//!
//! Each constant is the rounded time of one thread on ChaCha20's output, of the width and length
//! that it names, scaled to a yardstick of 5.5 ms. Other data can take twice as long.

use randlab_batteries::sp800_90b::SHUFFLE_BUDGETS;
use randlab_schema::stats::entropy::{Origin, SHUFFLES};

use super::sampling::Sampling;

/// The non-IID estimators on one symbol, by its width: half of the restart tests, over their 10^6
/// samples. Contexts of narrow symbols recur, so the predictors follow longer ones. Single bits have
/// faster predictors of their own. Width 7 is interpolated.
const SYMBOL: [f64; 8] = [
    55e-9, 750e-9, 600e-9, 450e-9, 350e-9, 300e-9, 250e-9, 200e-9,
];

/// The first symbols of a block cost this much more, while they fill the predictors' dictionaries.
/// From blocks of 2,000 and 20,000 samples.
const EARLY_SYMBOL: f64 = 900e-9;
const EARLY_SYMBOLS: f64 = 5000.0;

/// Reading a block, setting up its estimators and reporting it. From blocks of 20 samples.
const BLOCK: f64 = 40e-6;

/// A shuffle with the quick statistics that are still open, and one with compression: the time for
/// each sample, from 10^6 samples, and the fixed time, from 20.
const SHUFFLE: [(f64, f64); 2] = [(2.7e-9, 3e-6), (20e-9, 40e-6)];

/// The median shuffles of the two kinds for sound data. A test of rank r, from the nearer end, takes
/// 6 / r. The median r is a quarter for one test, and about 1 / 40 for the least of the other 18.
const USUAL_SHUFFLES: [u32; 2] = [240, 24];

/// The non-IID estimators on the symbols of one block, or of one reading of the restart matrix.
pub fn of_symbols(sampling: Sampling) -> f64 {
    let samples = sampling.samples as f64;
    let early = match sampling.bit_width {
        1 => 0.0,
        _ => EARLY_SYMBOL * samples.min(EARLY_SYMBOLS),
    };
    early + samples * SYMBOL[usize::from(sampling.bit_width) - 1]
}

/// The non-IID track on one block.
pub fn non_iid(sampling: Sampling, origin: Origin) -> f64 {
    let mut seconds = BLOCK;
    if origin.assesses_symbols() {
        seconds += of_symbols(sampling);
    }
    if origin.assesses_bitstring(1 << sampling.bit_width) {
        seconds += sampling.bits() as f64 * SYMBOL[0];
    }
    seconds
}

/// The IID tests on one data set: as a rule, and if they use every shuffle that they may.
pub fn iid(sampling: Sampling, budgeted: bool) -> [f64; 2] {
    let most = if budgeted {
        SHUFFLE_BUDGETS
    } else {
        [SHUFFLES; 2]
    };
    [USUAL_SHUFFLES, most].map(|shuffles| {
        let each = SHUFFLE.map(|(sample, fixed)| sample * sampling.samples as f64 + fixed);
        f64::from(shuffles[0]) * each[0] + f64::from(shuffles[1]) * each[1]
    })
}
