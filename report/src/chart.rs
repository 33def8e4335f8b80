//! Charts as inline SVG. Their colours come from the page's style sheet.

use maud::{Markup, html};

use super::table::Tone;

/// Charts are drawn this wide, about a phone's width, and scaled to fit.
const WIDTH: f64 = 400.0;
/// Room for the labels of the axes.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 10.0;
const TOP: f64 = 16.0;
const BOTTOM: f64 = 36.0;

/// The ends of an axis.
pub type Span = [f64; 2];
pub type Point = (f64, f64);

/// Marks on two linear axes, later ones on top. What lies beyond an axis is drawn at its end.
pub struct Plot {
    x: Span,
    y: Span,
    size: Point,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    marks: Vec<Markup>,
}

impl Plot {
    pub fn new(x: Span, y: Span) -> Self {
        let size = (WIDTH, 190.0);
        Self {
            x,
            y,
            size,
            left: LEFT,
            right: size.0 - RIGHT,
            top: TOP,
            bottom: size.1 - BOTTOM,
            marks: Vec::new(),
        }
    }

    /// A lower plot with no room for a y axis.
    pub fn strip(x: Span, y: Span) -> Self {
        Self {
            size: (WIDTH, 140.0),
            left: RIGHT,
            bottom: 140.0 - BOTTOM,
            ..Self::new(x, y)
        }
    }

    /// A small plot with no room for either axis.
    pub fn thumbnail(x: Span, y: Span) -> Self {
        Self {
            size: (120.0, 48.0),
            left: 0.0,
            right: 120.0,
            top: 0.0,
            bottom: 48.0,
            ..Self::new(x, y)
        }
    }

    fn across(&self, x: f64) -> f32 {
        rounded(self.left + fraction(x, self.x) * (self.right - self.left))
    }

    fn down(&self, y: f64) -> f32 {
        rounded(self.bottom - fraction(y, self.y) * (self.bottom - self.top))
    }

    fn mark(mut self, mark: Markup) -> Self {
        self.marks.push(mark);
        self
    }

    fn path(self, class: &str, tone: Tone, outline: String) -> Self {
        self.mark(html! { @if !outline.is_empty() { path class={ (class) " " (tone.class()) } d=(outline) {} } })
    }

    /// Grid lines at round values.
    pub fn y_axis(self, label: impl Fn(f64) -> String) -> Self {
        let axis = html! {
            @for tick in ticks(self.y) {
                path.grid d=(format!("M{} {}H{}", self.left, self.down(tick), self.right)) {}
                text.end x=(self.left - 6.0) y=(self.down(tick) + 4.0) { (label(tick)) }
            }
        };
        self.mark(axis)
    }

    pub fn x_axis(self, title: &str, labels: impl IntoIterator<Item = (f64, String)>) -> Self {
        let axis = html! {
            path.axis d=(format!("M{} {}H{}", self.left, self.bottom, self.right)) {}
            @for (x, label) in labels {
                text.middle x=(self.across(x)) y=(self.bottom + 15.0) { (label) }
            }
            text.middle x=((self.left + self.right) / 2.0) y=(self.bottom + 32.0) { (title) }
        };
        self.mark(axis)
    }

    /// Shades a range of y, such as what chance allows.
    pub fn band(self, y: Span) -> Self {
        let area = (self.x, y);
        self.bands([area])
    }

    /// Shades a range of y over each range of x.
    pub fn bands(self, areas: impl IntoIterator<Item = (Span, Span)>) -> Self {
        let outline = areas.into_iter().map(|(x, y)| {
            let ([left, right], [low, high]) = (x.map(|x| self.across(x)), y.map(|y| self.down(y)));
            format!("M{left} {low}H{right}V{high}H{left}z")
        });
        let outline = outline.collect();
        self.path("band", Tone::Good, outline)
    }

    /// A dashed line at an expected value.
    pub fn rule(self, y: f64) -> Self {
        let outline = format!("M{} {}H{}", self.left, self.down(y), self.right);
        self.path("rule", Tone::Neutral, outline)
    }

    /// Bars from `base`, for points that are one unit of x apart.
    pub fn bars(self, tone: Tone, base: f64, points: impl IntoIterator<Item = Point>) -> Self {
        let pitch = (self.right - self.left) / (self.x[1] - self.x[0]);
        let width = match pitch {
            // A lone bar that matters must be seen among hundreds.
            ..3.0 if tone != Tone::Neutral => 2.5,
            ..3.0 => pitch,
            _ => (0.75 * pitch).min(28.0),
        };
        let bar = |(x, y)| format!("M{} {}V{}", self.across(x), self.down(base), self.down(y));
        let outline: String = points.into_iter().map(bar).collect();
        self.mark(html! {
            @if !outline.is_empty() {
                path class={ "bars " (tone.class()) } stroke-width=(format!("{width:.2}")) d=(outline) {}
            }
        })
    }

    pub fn dots(self, tone: Tone, points: impl IntoIterator<Item = Point>) -> Self {
        let dot = |(x, y)| format!("M{} {}h0", self.across(x), self.down(y));
        let outline = points.into_iter().map(dot).collect();
        self.path("dots", tone, outline)
    }

    pub fn line(self, tone: Tone, points: impl IntoIterator<Item = Point>) -> Self {
        let outline = self.through(points);
        self.path("line", tone, outline)
    }

    /// Fills the area between a curve and the foot of the plot.
    pub fn area(self, tone: Tone, points: &[Point]) -> Self {
        let foot = |end: Option<&Point>| end.map(|&(x, _)| (x, self.y[0]));
        let around = foot(points.first())
            .into_iter()
            .chain(points.iter().copied());
        let outline = self.through(around.chain(foot(points.last())));
        self.path("area", tone, outline)
    }

    fn through(&self, points: impl IntoIterator<Item = Point>) -> String {
        let step = |(index, (x, y))| {
            let verb = if index == 0 { 'M' } else { 'L' };
            format!("{verb}{} {}", self.across(x), self.down(y))
        };
        points.into_iter().enumerate().map(step).collect()
    }

    /// A vertical line with a label above it.
    pub fn marker(self, tone: Tone, x: f64, label: &str) -> Self {
        let outline = format!("M{} {}V{}", self.across(x), self.top, self.bottom);
        self.path("line", tone, outline).label(tone, x, label)
    }

    /// Words above the plot, at `x`.
    pub fn label(self, tone: Tone, x: f64, label: &str) -> Self {
        let align = match fraction(x, self.x) {
            ..0.2 => "start",
            ..0.8 => "middle",
            _ => "end",
        };
        let (x, y) = (self.across(x), self.top - 5.0);
        self.mark(
            html! { text class={ "note " (align) " " (tone.class()) } x=(x) y=(y) { (label) } },
        )
    }

    /// `description` is for those who cannot see it.
    pub fn svg(self, description: &str) -> Markup {
        svg(
            self.size,
            description,
            html! { @for mark in &self.marks { (mark) } },
        )
    }
}

/// One bar of a [`ranking`].
pub struct Bar {
    pub label: String,
    pub length: f64,
    /// The value as it is written beside the label.
    pub value: String,
    pub tone: Tone,
}

/// Horizontal bars, one under another, on a scale from 0 to `full`.
pub fn ranking(description: &str, full: f64, bars: &[Bar]) -> Markup {
    tracks(description, [0.0, full], bars, |length, y| {
        format!("M0 {y}H{length}")
    })
}

/// Marks on horizontal tracks, for values whose differences matter more than their sizes.
pub fn positions(description: &str, span: Span, marks: &[Bar]) -> Markup {
    const MARK: f64 = 8.0;
    tracks(description, span, marks, |at, y| {
        format!(
            "M{} {y}h{MARK}",
            rounded(f64::from(at) * (1.0 - MARK / WIDTH))
        )
    })
}

fn tracks(description: &str, span: Span, bars: &[Bar], shape: fn(f32, f64) -> String) -> Markup {
    const PITCH: f64 = 28.0;
    let marks = html! {
        @for (index, bar) in bars.iter().enumerate() {
            @let (y, tone) = (PITCH * index as f64, bar.tone.class());
            @let length = rounded(WIDTH * fraction(bar.length, span));
            text y=(y + 13.0) { (bar.label) }
            text class={ "note end " (tone) } x=(WIDTH) y=(y + 13.0) { (bar.value) }
            path.track d=(format!("M0 {}H{WIDTH}", y + 21.0)) {}
            path class={ "bars " (tone) } stroke-width="7" d=(shape(length, y + 21.0)) {}
        }
    };
    svg((WIDTH, PITCH * bars.len() as f64), description, marks)
}

pub fn svg((width, height): Point, description: &str, marks: Markup) -> Markup {
    html! { svg.chart viewBox=(format!("0 0 {width} {height}")) role="img" aria-label=(description) { (marks) } }
}

/// Three to six round values within a span.
pub fn ticks([low, high]: Span) -> Vec<f64> {
    let least = (high - low) / 5.0;
    let power = 10f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 2.5, 5.0, 10.0].map(|factor| factor * power);
    let Some(step) = steps.into_iter().find(|&step| step >= least && step > 0.0) else {
        return Vec::new();
    };
    let first = (low / step - 1e-9).ceil();
    let ticks = (0..6).map(|index| (first + f64::from(index)) * step);
    ticks.filter(|&tick| tick <= high + 1e-9 * step).collect()
}

fn fraction(value: f64, [low, high]: Span) -> f64 {
    let fraction = (value - low) / (high - low);
    if fraction.is_nan() {
        0.0
    } else {
        fraction.clamp(0.0, 1.0)
    }
}

/// A tenth of a unit is finer than a screen shows, and keeps the page small.
fn rounded(coordinate: f64) -> f32 {
    ((10.0 * coordinate).round() / 10.0) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_inside() {
        assert_eq!(ticks([-3.0, 47.0]), [0.0, 10.0, 20.0, 30.0, 40.0]);
        assert!(ticks([1.0, 1.0]).is_empty());
    }

    #[test]
    fn values_beyond_an_axis_are_drawn_at_its_end() {
        let points = [(0.5, 0.25), (f64::NAN, -9.0), (f64::INFINITY, 9.0)];
        let plot = Plot::thumbnail([0.0, 1.0], [0.0, 1.0]).line(Tone::Bad, points);
        assert!(
            plot.svg("")
                .into_string()
                .contains(r#"d="M60 36L0 48L120 0""#)
        );
    }
}
