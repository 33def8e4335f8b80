//! The pictures that several tests draw of their findings.

use randlab_schema::diagnostics::{Marks, Picture};

/// What was `seen` beside what chance gives. Each amount of `unit` has its name.
pub fn bars(caption: &str, unit: &str, seen: (&str, f64), chance: (&str, f64)) -> Picture {
    Picture {
        caption: caption.to_owned(),
        x_label: unit.to_owned(),
        bars: Vec::from_iter([seen, chance].map(|(name, amount)| (name.to_owned(), amount))),
        ..Picture::default()
    }
}

/// How far each of some counts is from what is due, in standard deviations.
pub fn deviations(subject: &str, x_label: &str, points: impl Iterator<Item = [f64; 2]>) -> Picture {
    Picture {
        caption: format!("{subject} A sound source stays in the band."),
        x_label: x_label.to_owned(),
        y_label: "Standard deviations".to_owned(),
        points: points.collect(),
        band: Some([-4.0, 4.0]),
        ..Picture::default()
    }
}

/// Successive bytes, or what is taken from them.
pub fn values(
    caption: &str,
    [x, y]: [&str; 2],
    values: impl Iterator<Item = (i64, u8)>,
) -> Picture {
    Picture {
        caption: caption.to_owned(),
        x_label: x.to_owned(),
        y_label: y.to_owned(),
        points: Vec::from_iter(values.map(|(at, value)| [at as f64, value.into()])),
        ..Picture::default()
    }
}

/// A fault that is spread over a table of `counts` of equally likely `things`, none of which need
/// stand out.
pub fn chi_square(counts: &[u64], things: &str) -> Picture {
    let cells = counts.len() as f64;
    let due = counts.iter().sum::<u64>() as f64 / cells;
    let (mut excess, mut points) = (0.0, vec![[0.0, 0.0]]);
    for (done, &count) in (1..).zip(counts) {
        excess += (count as f64 - due).powi(2) / due - 1.0;
        if done % counts.len().div_ceil(128) == 0 {
            points.push([done as f64, excess]);
        }
    }
    // Four standard deviations of the whole sum.
    let margin = 4.0 * (cells * (2.0 + 1.0 / due)).sqrt();
    Picture {
        caption: format!(
            "Chi-square less its mean, added up over the {things}. It rises where their counts are \
             uneven, and falls where they are too even. A sound source stays in the band."
        ),
        x_label: format!("Number of {things} so far"),
        y_label: "Excess of chi-square".to_owned(),
        marks: Marks::Line,
        points,
        band: Some([-margin, margin]),
        ..Picture::default()
    }
}
