//! What the first values of a law show of the numbers that a sampler made them from.

use crate::curve::Curve;
use crate::grid::{self, Points};

/// F(x) is known to this, for a double that was printed with 15 digits or more.
const SHARE_ERROR: f64 = 2e-13;
/// The finest grid of F(x) that is looked for.
const GRID_BITS: i32 = 36;

/// A sampler that scales or inverts one uniform number shows that number's grid in F(x). `cell` gives
/// the numbers that a value may stand for. Also says whether each value tells its own point.
pub fn grid(curve: &Curve, head: &[f64], cell: impl Fn(f64) -> [f64; 2]) -> Option<(Points, bool)> {
    let with_slack = |&value: &f64| {
        let ([low, high], at) = (cell(value).map(|x| curve.share(x)), curve.share(value));
        (at, (at - low).max(high - at) + SHARE_ERROR)
    };
    // Values of another law may all lie at the ends, which are on any grid.
    let is_inside = |&(at, _): &(f64, f64)| at.min(1.0 - at) > 1e-9;
    let mut shares = Vec::from_iter(head.iter().map(with_slack).filter(is_inside));
    // A value that comes again is no new evidence, since it may only have been rounded.
    shares.sort_by(|a, b| a.0.total_cmp(&b.0));
    shares.dedup();
    let slack = shares.iter().map(|share| share.1).fold(0.0, f64::max);
    let points = grid::find(shares, 2f64.powi(GRID_BITS))?;
    // Later values may be a little less sharp than these.
    Some((points, slack * points.steps as f64 <= 0.125))
}

/// Whether doubles were made from single floats, by scaling them or by inverting the law.
pub fn are_singles(curve: &Curve, head: &[f64]) -> bool {
    // Any number is this near to a single float once in 32 times, so eight are enough.
    let is_near =
        |x: f64| (f64::from(x as f32) - x).abs() <= x.abs() * f64::from(f32::EPSILON) / 128.0;
    let forms: [fn(&Curve, f64) -> f64; 3] = [
        Curve::share,
        |curve, x| 1.0 - curve.share(x),
        Curve::standard,
    ];
    // The smallest have lost too many digits on the way.
    let count =
        |form: fn(&Curve, f64) -> f64| head.iter().filter(|&&x| is_near(form(curve, x))).count();
    head.len() >= 8
        && forms
            .into_iter()
            .any(|form| 10 * count(form) >= 9 * head.len())
}
