//! Marks on two linear axes.

use randlab_schema::Number;

use super::Drawn;
use super::drawing::{Anchor, Drawing, LETTER, Pen, Place, Raster, WIDTH};
use crate::number::significant;
use crate::table::{Cell, Table, Tone};

/// Room for the labels of the axes.
const SIDE: f64 = 20.0;
const TOP: f64 = 18.0;
const BOTTOM: f64 = 38.0;

/// The ends of an axis.
pub type Span = [f64; 2];
pub type Point = (f64, f64);

/// Later marks are on top. What lies beyond an axis is drawn at its end.
#[derive(Default)]
pub struct Plot {
    x: Span,
    y: Span,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    drawing: Drawing,
    /// What was drawn, for the table of numbers.
    titles: [String; 2],
    points: Vec<Point>,
    bands: Vec<(Span, Span)>,
    rule: Option<f64>,
}

impl Plot {
    pub fn new(x: Span, y: Span) -> Self {
        let plot = Self {
            x,
            y,
            left: SIDE,
            right: WIDTH - SIDE,
            top: TOP,
            ..Self::default()
        };
        plot.height(192.0)
    }

    /// To be set before anything is drawn.
    pub fn height(mut self, height: f64) -> Self {
        (self.drawing.height, self.bottom) = (height, height - BOTTOM);
        self
    }

    fn place(&self, (x, y): Point) -> Place {
        (
            self.left + fraction(x, self.x) * (self.right - self.left),
            self.bottom - fraction(y, self.y) * (self.bottom - self.top),
        )
    }

    fn path(mut self, pen: Pen, tone: Tone, lines: impl IntoIterator<Item = Vec<Point>>) -> Self {
        let placed = |line: Vec<Point>| Vec::from_iter(line.into_iter().map(|it| self.place(it)));
        let lines = Vec::from_iter(lines.into_iter().map(placed));
        self.drawing.path(pen, tone, lines);
        self
    }

    /// Keeps `points` for the table of numbers.
    fn keep(&mut self, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        let points = Vec::from_iter(points);
        self.points.extend(&points);
        points
    }

    /// Grid lines at round values. It makes room for their labels, and so comes first.
    pub fn y_axis(mut self, title: &str, label: impl Fn(f64) -> String) -> Self {
        let labels = Vec::from_iter(ticks(self.y).into_iter().map(|y| (y, label(y))));
        let longest = labels.iter().map(|(_, label)| label.len()).max();
        self.left = 26.0 + LETTER * longest.unwrap_or(0) as f64;
        let grid = Vec::from_iter(labels.iter().map(|&(y, _)| self.x.map(|x| (x, y)).to_vec()));
        for (y, label) in labels {
            let (left, y) = self.place((self.x[0], y));
            self.drawing.text((left - 5.0, y + 4.0), Anchor::End, label);
        }
        let middle = self.top.midpoint(self.bottom);
        let text = self.drawing.text((12.0, middle), Anchor::Middle, title);
        (text.upwards, text.room) = (true, 2.0 * middle);
        self.titles[1] = title.to_owned();
        self.path(Pen::Grid, Tone::Neutral, grid)
    }

    /// In place of a y axis: a name for each row, with the first at a y of 0. It too comes first.
    pub fn rows(mut self, names: &[&str]) -> Self {
        let longest = names.iter().map(|name| name.len()).max().unwrap_or(0);
        self.left = (8.0 + 0.9 * LETTER * longest as f64).min(WIDTH / 2.0);
        for (row, &name) in (0..).map(f64::from).zip(names) {
            let (left, y) = self.place((self.x[0], row));
            self.drawing
                .text((left - 5.0, y + 4.0), Anchor::End, name)
                .room = left - 8.0;
        }
        let x = self.x;
        let lines = (0..names.len()).map(|row| x.map(|x| (x, row as f64)).to_vec());
        self.path(Pen::Grid, Tone::Neutral, lines)
    }

    pub fn x_axis(mut self, title: &str, labels: impl IntoIterator<Item = (f64, String)>) -> Self {
        let bottom = self.bottom;
        let mut lines = vec![vec![(self.left, bottom), (self.right, bottom)]];
        for (x, label) in labels {
            let (x, _) = self.place((x, 0.0));
            lines.push(vec![(x, bottom), (x, bottom + 4.0)]);
            let half = (LETTER * label.len() as f64 / 2.0).min(WIDTH / 2.0);
            let at = (x.clamp(half, WIDTH - half), bottom + 17.0);
            self.drawing.text(at, Anchor::Middle, label);
        }
        self.drawing.path(Pen::Axis, Tone::Neutral, lines);
        let middle = self.left.midpoint(self.right);
        let text = self
            .drawing
            .text((middle, bottom + 34.0), Anchor::Middle, title);
        text.room = 2.0 * (WIDTH - middle);
        self.titles[0] = title.to_owned();
        self
    }

    /// Both axes, with round values as their labels.
    pub fn axes(self, x_title: &str, y_title: &str) -> Self {
        let number = |value: f64| match value.abs() {
            ..1e6 => significant(value, 6),
            _ => format!("{value:.3e}"),
        };
        let labels = ticks(self.x).into_iter().map(|x| (x, number(x)));
        self.y_axis(y_title, number).x_axis(x_title, labels)
    }

    /// Names the columns of the numbers, where the labels of the axes are in other units.
    pub fn columns(self, x: &str, y: &str) -> Self {
        let titles = [x, y].map(String::from);
        Self { titles, ..self }
    }

    /// Shades a range of y, such as what chance allows.
    pub fn band(self, y: Span) -> Self {
        let area = (self.x, y);
        self.bands([area])
    }

    /// Shades a range of y over each range of x.
    pub fn bands(mut self, areas: impl IntoIterator<Item = (Span, Span)>) -> Self {
        let areas = Vec::from_iter(areas);
        self.bands.extend(&areas);
        self.path(Pen::Band, Tone::Good, areas.into_iter().map(rectangle))
    }

    /// Tints the whole width of each range of y.
    pub fn highlight(self, tone: Tone, rows: impl Iterator<Item = Span>) -> Self {
        let x = self.x;
        self.path(Pen::Area, tone, rows.map(|y| rectangle((x, y))))
    }

    /// Tints each area. Where tints overlap they are darker.
    pub fn shade(self, tone: Tone, areas: impl Iterator<Item = (Span, Span)>) -> Self {
        self.path(Pen::Area, tone, areas.map(rectangle))
    }

    /// A dashed line at an expected value.
    pub fn rule(mut self, y: f64) -> Self {
        self.rule = Some(y);
        let line = self.x.map(|x| (x, y));
        self.dashed(line)
    }

    pub fn dashed(self, points: impl IntoIterator<Item = Point>) -> Self {
        self.path(Pen::Rule, Tone::Neutral, [Vec::from_iter(points)])
    }

    /// Bars from `base`, for points that are one unit of x apart.
    pub fn bars(mut self, tone: Tone, base: f64, points: impl IntoIterator<Item = Point>) -> Self {
        let pitch = (self.right - self.left) / (self.x[1] - self.x[0]);
        let width = match pitch {
            // A lone bar that matters must be seen among hundreds.
            ..3.0 if tone != Tone::Neutral => 2.5,
            ..3.0 => pitch,
            _ => (0.75 * pitch).min(28.0),
        };
        let bars = self.keep(points).into_iter();
        self.path(
            Pen::Bars(width),
            tone,
            bars.map(|(x, y)| vec![(x, base), (x, y)]),
        )
    }

    /// Level strokes over ranges of x, on rows that are one unit of y apart.
    pub fn strokes(self, tone: Tone, faint: bool, strokes: Vec<(Span, f64)>) -> Self {
        let width = 0.8 * (self.bottom - self.top) / (self.y[1] - self.y[0]).abs();
        let pen = if faint {
            Pen::Faint(width)
        } else {
            Pen::Bars(width)
        };
        let line = |(x, y): (Span, f64)| x.map(|x| (x, y)).to_vec();
        self.path(pen, tone, strokes.into_iter().map(line))
    }

    /// Dots, or crosses in a tone of alarm, so that they differ without colour too.
    pub fn dots(mut self, tone: Tone, points: impl IntoIterator<Item = Point>) -> Self {
        let points = self.keep(points).into_iter();
        if matches!(tone, Tone::Neutral | Tone::Good) {
            return self.path(Pen::Dots, tone, points.map(|point| vec![point; 2]));
        }
        let cross =
            |(x, y): Place| [3.0, -3.0].map(|up| vec![(x - 3.0, y - up), (x + 3.0, y + up)]);
        let crosses = Vec::from_iter(points.flat_map(|point| cross(self.place(point))));
        self.drawing.path(Pen::Line, tone, crosses);
        self
    }

    pub fn line(mut self, tone: Tone, points: impl IntoIterator<Item = Point>) -> Self {
        let points = self.keep(points);
        self.path(Pen::Line, tone, [points])
    }

    /// Fills the area between a curve and the foot of the plot.
    pub fn area(self, tone: Tone, points: &[Point]) -> Self {
        let feet = [points.last(), points.first()].into_iter().flatten();
        let feet = feet.map(|&(x, _)| (x, self.y[0]));
        let around = Vec::from_iter(points.iter().copied().chain(feet));
        self.path(Pen::Area, tone, [around])
    }

    /// Fills the plot.
    pub fn raster(mut self, raster: Raster) -> Self {
        let corners = [(self.left, self.top), (self.right, self.bottom)];
        self.drawing.paths.retain(|path| path.pen != Pen::Grid);
        self.drawing.raster = Some((raster, corners));
        self
    }

    /// A vertical line with a label above it.
    pub fn marker(self, tone: Tone, x: f64, label: &str) -> Self {
        let line = self.y.map(|y| (x, y)).to_vec();
        self.path(Pen::Line, tone, [line]).label(tone, x, label)
    }

    /// Words above the plot, at `x`.
    pub fn label(mut self, tone: Tone, x: f64, label: &str) -> Self {
        let half = (LETTER * label.len() as f64 / 2.0).min(WIDTH / 2.0);
        let at = (
            self.place((x, 0.0)).0.clamp(half, WIDTH - half),
            self.top - 7.0,
        );
        self.drawing.text(at, Anchor::Middle, label).tone = Some(tone);
        self
    }

    /// Its numbers have a row for each point, with the band and the dashed line at that place.
    pub fn drawn(mut self) -> Drawn {
        self.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.points.dedup();
        let rows = self.points.iter().map(|&(x, y)| {
            let mut bands = self.bands.iter();
            let band = bands.find(|([left, right], _)| (left..=right).contains(&&x));
            let [low, high] = [0, 1].map(|end| band.map(|(_, y)| y[end]));
            [Some(x), Some(y), low, high, self.rule].map(|it| Cell::number(it.map(Number::Real)))
        });
        let [x, y] = &self.titles;
        let header = [x.as_str(), y, "band, low", "band, high", "dashed line"];
        Drawn {
            numbers: Table::new(header, rows).without_blank_columns(),
            drawing: self.drawing,
        }
    }
}

/// Small plots with a title each, three to a row, that share the titles of their axes.
pub fn panels(plots: Vec<(String, Plot)>, [x_title, y_title]: [&str; 2], numbers: Table) -> Drawn {
    const COLUMNS: usize = 3;
    const CELL: Place = ((WIDTH - SIDE) / COLUMNS as f64, 76.0);
    const SIZE: Place = (CELL.0 - 14.0, 38.0);
    let height = (CELL.1 * plots.len().div_ceil(COLUMNS) as f64).max(2.0 * CELL.1);
    let mut drawing = Drawing {
        height: height + 22.0,
        ..Drawing::default()
    };
    for (index, (title, plot)) in plots.into_iter().enumerate() {
        let left = SIDE + 6.0 + CELL.0 * (index % COLUMNS) as f64;
        let top = 34.0 + CELL.1 * (index / COLUMNS) as f64;
        for (above, line) in (0..).zip(textwrap::wrap(&title, 18).into_iter().rev()) {
            let at = (left, top - 4.0 - 14.0 * f64::from(above));
            drawing.text(at, Anchor::Start, line).room = CELL.0 - 6.0;
        }
        let scale = SIZE.0 / (plot.right - plot.left);
        let moved = |(x, y): Place| {
            let down = fraction(y, [plot.top, plot.bottom]);
            (left + scale * (x - plot.left), top + SIZE.1 * down)
        };
        for path in plot.drawing.paths {
            let pen = match path.pen {
                Pen::Bars(width) => Pen::Bars(scale * width),
                pen => pen,
            };
            let lines = path.lines.into_iter();
            drawing.path(
                pen,
                path.tone,
                lines.map(|it| it.into_iter().map(moved).collect()),
            );
        }
    }
    drawing.text(
        (WIDTH.midpoint(SIDE), height + 16.0),
        Anchor::Middle,
        x_title,
    );
    drawing
        .text((12.0, height / 2.0), Anchor::Middle, y_title)
        .upwards = true;
    Drawn { drawing, numbers }
}

fn rectangle(([left, right], [low, high]): (Span, Span)) -> Vec<Point> {
    vec![(left, low), (right, low), (right, high), (left, high)]
}

/// From the least to the greatest value, with a little room.
pub fn around(values: impl IntoIterator<Item = f64>) -> Span {
    let widen = |[low, high]: Span, value: f64| [low.min(value), high.max(value)];
    let [low, high] = values.into_iter().fold([f64::MAX, f64::MIN], widen);
    let room = if high > low { (high - low) / 16.0 } else { 0.5 };
    [low - room, high + room]
}

/// Three to six round values within a span.
pub fn ticks([from, to]: Span) -> Vec<f64> {
    let (low, high) = (from.min(to), from.max(to));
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

pub fn fraction(value: f64, [low, high]: Span) -> f64 {
    let fraction = (value - low) / (high - low);
    if fraction.is_nan() {
        0.0
    } else {
        fraction.clamp(0.0, 1.0)
    }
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
        let plot = Plot::new([0.0, 1.0], [0.0, 1.0]).line(Tone::Bad, points);
        let places = [(200.0, 120.0), (20.0, 154.0), (380.0, 18.0)];
        assert_eq!(plot.drawing.paths[0].lines, [places]);
    }
}
