//! Each tail of a law, as far out as the sample reaches.

use randlab_schema::Family;
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, significant};
use randlab_values::Curve;
use serde::{Deserialize, Serialize};

use super::share::{Share, furthest};
use super::{Values, add, kind};
use crate::block::Block;
use crate::finding::Finding;
use crate::tails::least_of;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "tails",
    measures: "The values beyond each point that halves a tail of the law, and the most extreme \
               value on each side.",
    failure_suggests: "A tail that is cut off, as by a table or a sum of uniform numbers, or a \
                       wild value from a rare branch of the sampler.",
    needs: "`--distribution`.",
};

/// The tails that are counted hold from 2^-5 of the values to 2^-40.
const DEPTHS: std::ops::RangeInclusive<usize> = 5..=40;
const SIDES: [&str; 2] = ["lower", "upper"];
const BEYOND: [&str; 2] = ["below", "above"];
const ALL_WORDS: f64 = (1u128 << 64) as f64;

/// One side of the law. A word's distance is from the first word, or from the last.
#[derive(Clone, Serialize, Deserialize)]
pub struct Side {
    /// By the leading zeros of the distance.
    counts: Vec<u64>,
    /// The least distance, and the index of its value.
    extreme: (u64, u64),
}

#[derive(Serialize, Deserialize)]
pub struct Tails {
    values: Values,
    sides: [Side; 2],
}

fn sides() -> [Side; 2] {
    std::array::from_fn(|_| Side {
        counts: vec![0; 65],
        extreme: (u64::MAX, 0),
    })
}

fn value(curve: &Curve, side: usize, distance: u64) -> f64 {
    curve.quantile(if side == 0 { distance } else { !distance })
}

impl Tails {
    pub fn new(values: Values) -> Option<Self> {
        let sides = sides();
        values.curve.is_some().then_some(Self { values, sides })
    }

    fn beyond(&self, side: usize, depth: usize) -> u64 {
        self.sides[side].counts[depth..].iter().sum()
    }

    /// Each point is a value, against where the law puts a value of its rank.
    fn picture(&self, curve: &Curve, total: u64) -> Picture {
        let point = |side: usize, rank: f64, distance: u64| {
            let due = (rank / total as f64 * ALL_WORDS) as u64;
            [due, distance].map(|distance| value(curve, side, distance))
        };
        let mut points = Vec::new();
        for side in 0..2 {
            let ranks = (1..64).map(|depth| (self.beyond(side, depth), u64::MAX >> depth));
            let ranks = ranks.filter(|&(rank, _)| rank > 0);
            points.extend(ranks.map(|(rank, distance)| point(side, rank as f64, distance)));
            points.push(point(side, 0.5, self.sides[side].extreme.0));
        }
        points.retain(|point| point.iter().all(|x| x.abs() < 1e300));
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let ends = points.first().into_iter().chain(points.last());
        Picture {
            caption: "Quantiles, out to the most extreme values. Those of a sound sampler lie on the dashed line."
                .to_owned(),
            x_label: format!("Quantile of {}", curve.law),
            y_label: "Quantile of the values".to_owned(),
            reference: ends.map(|&[x, _]| [x, x]).collect(),
            points,
            ..Picture::default()
        }
    }
}

impl Test for Tails {
    type Summary = [Side; 2];

    fn sum_up(&self, block: &Block) -> [Side; 2] {
        let (mut sides, words) = (sides(), self.values.coding.words(block.bytes));
        for (word, index) in words.into_iter().zip(self.values.span(block)) {
            let (side, distance) = (&mut sides[(word >> 63) as usize], word.min(!word));
            side.counts[distance.leading_zeros() as usize] += 1;
            for (side, distance) in sides.iter_mut().zip([word, !word]) {
                if distance < side.extreme.0 {
                    side.extreme = (distance, index);
                }
            }
        }
        // What lies on one side has no leading zero on the other.
        let [lower, upper] = sides.each_ref().map(|side| side.counts.iter().sum());
        (sides[0].counts[0], sides[1].counts[0]) = (upper, lower);
        sides
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<[Side; 2]>) {
        for summary in summaries {
            for (side, more) in self.sides.iter_mut().zip(summary) {
                add(&mut side.counts, &more.counts);
                side.extreme = side.extreme.min(more.extreme);
            }
        }
    }

    fn portrait(&self) -> Option<(&'static str, Picture)> {
        let total = Some(self.beyond(0, 0)).filter(|&total| total > 0)?;
        let curve = (self.values.curve.as_ref()).filter(|curve| curve.table.is_none())?;
        Some(("The tails", self.picture(curve, total)))
    }

    fn look(&self) -> Option<Look> {
        let (curve, total) = (self.values.curve.as_deref()?, self.beyond(0, 0));
        let at = |side, distance| significant(value(curve, side, distance), 3);
        let distances = self.sides.each_ref().map(|side| side.extreme.0);
        let tails = distances.map(|distance| distance as f64 / ALL_WORDS);
        let ln_empty = |share: f64| total as f64 * (-share.min(1.0 - 1e-9)).ln_1p();
        let (outer, inner) = (
            usize::from(tails[1] < tails[0]),
            usize::from(tails[1] >= tails[0]),
        );

        let wild = least_of(
            ((distances[outer] as f64 + 1.0) / ALL_WORDS).ln(),
            2.0 * total as f64,
        );
        let both_cut = ln_empty(2.0 * tails[outer]);
        let one_cut = least_of(ln_empty(tails[inner]), 2.0);
        let depths = (0..2).flat_map(|side| DEPTHS.map(move |depth| (side, depth)));
        let share = |(side, depth): (usize, usize)| {
            let chance = 0.5f64.powi(depth as i32);
            (
                Share::new(self.beyond(side, depth), total, chance),
                (side, depth),
            )
        };
        let (uneven, (share, (side, depth))) = furthest(depths.map(share))?;

        let ln_p = least_of(wild.min(both_cut).min(one_cut).min(uneven), 4.0);
        Some(Look::new(ln_p, || {
            let (law, due) = (&curve.law, |share: f64| {
                significant(total as f64 * share, 3)
            });
            let is_plain = |ln_p: f64| ln_p <= Look::LN_NOTABLE.max(uneven);
            let cut = "Rare events never happen, so their risk would be taken for none.";
            let (sentence, meaning) = if distances[outer] == 0
                || (is_plain(wild) && wild <= uneven / 2.0)
            {
                let place = self.values.place(self.sides[outer].extreme.1);
                let (end, limit) = (curve.support()[outer], at(outer, distances[outer].max(1)));
                let limit = match (distances[outer], &curve.table) {
                    (0, Some(_)) => format!("{} {limit}", BEYOND[outer]),
                    (0, None) if end.is_finite() => format!("{} {end}", BEYOND[outer]),
                    _ => format!("at or {} {limit}", BEYOND[outer]),
                };
                let meaning = match (law.family(), outer) {
                    (Family::Geometric, 0) => {
                        "If the sampler counts failures, from 0, give `--offset -1`."
                    }
                    _ => "A rare branch of the sampler may be wrong, or it may follow another law.",
                };
                (
                    format!("The value at {place} lies too far out for {law}: {limit}."),
                    meaning,
                )
            } else if is_plain(both_cut) && both_cut <= one_cut {
                let [low, high] = [0, 1].map(|side| at(side, distances[outer]));
                let bounds = match low.strip_prefix('-') == Some(&high) {
                    true => format!("beyond {high}"),
                    false => format!("below {low} or above {high}"),
                };
                let due = due(2.0 * tails[outer]);
                (
                    format!("No value lies {bounds}, where {due} are due: the tails are cut off."),
                    cut,
                )
            } else if is_plain(one_cut) {
                let (limit, due) = (at(inner, distances[inner]), due(tails[inner]));
                let (beyond, side) = (BEYOND[inner], SIDES[inner]);
                (
                    format!(
                        "No value lies {beyond} {limit}, where {due} are due: the {side} tail is cut off."
                    ),
                    cut,
                )
            } else {
                let sentence = format!(
                    "The {} tail is too {} for {law}: it has {} {} {}, where {} are due.",
                    SIDES[side],
                    if share.is_high() { "heavy" } else { "light" },
                    counted(share.count, "value"),
                    BEYOND[side],
                    at(side, u64::MAX >> depth),
                    due(share.chance)
                );
                (
                    sentence,
                    "The sampler may be an approximation, or have other parameters.",
                )
            };
            let finding = Finding::new(
                kind(curve.table.is_none() || distances[outer] == 0),
                sentence,
                meaning,
            );
            (Some(finding), Some(self.picture(curve, total)))
        }))
    }
}
