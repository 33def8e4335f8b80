//! Both engines' passes, statistic by statistic.

use randlab_schema::stats::ais31::Pass;

use super::passes::{Stats, readings};
use crate::compare::Comparison;

/// The last digits of a double depend on the order of its operations.
const TOLERANCE: f64 = 1e-9;

pub(super) fn stats(native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
    // Past its buffer BSI's program reads zeros, so its T8, and whether it repeats, may differ.
    if readings(&native.first)
        .iter()
        .all(|reading| reading.padding_bits == 0)
    {
        comparison.equal(
            "the repeat's presence",
            native.repeat.is_some(),
            builtin.repeat.is_some(),
        );
    }
    for ((suffix, native), (_, builtin)) in native.passes().zip(builtin.passes()) {
        match (native, builtin) {
            (Pass::T1T5(native), Pass::T1T5(builtin)) => {
                for (number, (native, builtin)) in (1..).zip(native.iter().zip(builtin)) {
                    comparison.equal(format_args!("round {number}{suffix}"), native, builtin);
                }
            }
            (Pass::P2(native), Pass::P2(builtin)) => {
                for (native, builtin) in native
                    .iter()
                    .zip(builtin)
                    .filter(|pair| pair.0.padding_bits == 0)
                {
                    let name = format!("{}{suffix}", native.test);
                    let sizes = [native, builtin].map(|it| (it.end_bit, it.statistics.len()));
                    comparison.equal(
                        format_args!("the end and size of {name}"),
                        sizes[0],
                        sizes[1],
                    );
                    for (&native, &builtin) in native.statistics.iter().zip(&builtin.statistics) {
                        comparison.close(&name, native, builtin, TOLERANCE);
                    }
                }
            }
            _ => comparison.equal(format_args!("T0{suffix}"), native, builtin),
        }
    }
}
