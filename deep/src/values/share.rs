//! A count against its chance, and the pictures of counts.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::{counted, percent, significant};

use crate::tails;
use crate::test::strongest;

/// How often something came in independent trials.
#[derive(Clone, Copy)]
pub struct Share {
    pub count: u64,
    pub trials: u64,
    pub chance: f64,
}

impl Share {
    pub fn new(count: u64, trials: u64, chance: f64) -> Self {
        Self {
            count,
            trials,
            chance,
        }
    }

    pub fn due(self) -> f64 {
        self.trials as f64 * self.chance
    }

    pub fn is_high(self) -> bool {
        self.count as f64 > self.due()
    }

    /// On either side.
    pub fn ln_p(self) -> f64 {
        match self.trials {
            0 => 0.0,
            trials => LN_2 + tails::binomial(self.count as f64, trials as f64, self.chance),
        }
    }

    /// On the high side.
    pub fn ln_p_of_surplus(self) -> f64 {
        if self.is_high() {
            self.ln_p() - LN_2
        } else {
            0.0
        }
    }

    /// `too often: 12.9% against 10%`.
    pub fn text(self) -> String {
        let way = if self.is_high() { "often" } else { "seldom" };
        match self.chance >= 0.001 && self.count > 0 {
            true => {
                let seen = percent(self.count as f64 / self.trials as f64);
                let fair = significant(100.0 * self.chance, 3);
                format!("too {way}: {seen} against {fair}%")
            }
            false => format!("too {way}: {}", against(self.count, self.due())),
        }
    }
}

/// `0 times, where 174 are due`.
pub fn against(count: u64, due: f64) -> String {
    format!(
        "{}, where {} are due",
        counted(count, "time"),
        significant(due, 3)
    )
}

/// An estimate to two digits.
pub fn about(count: f64) -> String {
    significant(format!("{count:.1e}").parse().unwrap_or(count), 2)
}

/// The share that is furthest off, and its p-value allowing for the others.
pub fn furthest<T>(shares: impl IntoIterator<Item = (Share, T)>) -> Option<(f64, (Share, T))> {
    strongest(shares.into_iter().map(|each| (each.0.ln_p(), each)))
}

/// For `count` events whose chances, each given all that went before, add up to `due`. Then
/// exp(t count - (e^t - 1) due) has a mean of at most 1 for every t, of which a fixed list is tried.
pub fn ln_p_as_predicted(count: u64, due: f64) -> f64 {
    let slopes = (-36..12).map(|power| (f64::from(power) / 2.0).exp2());
    let bound = |slope: f64| (slope.exp_m1() * due - slope * count as f64, ());
    strongest(slopes.flat_map(|slope| [slope, -slope]).map(bound)).map_or(0.0, |best| best.0)
}

/// Bars of the given edges, with the heights that were seen and that are due. If the same count is
/// due in each, that is `level`.
pub fn histogram(
    x_label: &str,
    y_label: &str,
    level: Option<f64>,
    bars: impl Iterator<Item = ([f64; 2], [f64; 2])>,
) -> Picture {
    let is_finite = |(edges, heights): &([f64; 2], [f64; 2])| {
        edges.iter().chain(heights).all(|x| x.is_finite())
    };
    let bars = Vec::from_iter(bars.filter(is_finite));
    let outline = |which: usize| {
        let tops = bars
            .iter()
            .flat_map(|(edges, heights)| edges.map(|x| [x, heights[which]]));
        Vec::from_iter(tops)
    };
    // Four standard deviations, and room for the skew of a small count.
    let band = level.zip(bars.first()).map(|(count, &(_, [_, height]))| {
        let margin = 4.0 * count.sqrt();
        [(count - margin).max(0.0), count + margin + 2.0].map(|end| height * end / count)
    });
    let band = band.filter(|band| band.iter().all(|end| end.is_finite()));
    let more = band.map_or("", |_| " A sound source stays in the band.");
    Picture {
        caption: format!("The steps are what came, and the dashed line is what is due.{more}"),
        band,
        x_label: x_label.to_owned(),
        y_label: y_label.to_owned(),
        marks: Marks::Line,
        points: outline(0),
        reference: outline(1),
        ..Picture::default()
    }
}

pub const MOST_BARS: usize = 128;

/// The same for the shares of whole numbers, around `centre` if there are many.
pub fn histogram_of_shares(x_label: &str, shares: &[Share], first: f64, centre: usize) -> Picture {
    let shows = |share: &Share| share.count > 0 || share.due() > 0.05;
    let start = shares
        .iter()
        .position(shows)
        .unwrap_or(0)
        .max(centre.saturating_sub(MOST_BARS / 2));
    let end = shares.iter().rposition(shows).map_or(0, |last| last + 1);
    let bar = |index: usize| {
        let (x, share) = (first + index as f64, shares[index]);
        ([x - 0.5, x + 0.5], [share.count as f64, share.due()])
    };
    let is_level = shares.iter().all(|share| share.due() == shares[0].due());
    let level = shares.first().filter(|_| is_level).map(|share| share.due());
    histogram(
        x_label,
        "Count",
        level,
        (start..end).take(MOST_BARS).map(bar),
    )
}
