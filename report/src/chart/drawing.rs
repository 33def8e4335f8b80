//! Lines, areas and words at their places, and how each looks in print.

use crate::table::Tone;

/// Drawings are this wide, about a phone's width, and are scaled to fit.
pub const WIDTH: f64 = 400.0;
/// A file is 240 points (85 mm) wide, one column of a journal, which makes its text 7.8 points.
pub const POINTS_A_UNIT: f64 = 0.6;
pub const TEXT_SIZE: f64 = 13.0;
/// A generous mean width of one character.
pub const LETTER: f64 = 7.0;

/// From the top left corner.
pub type Place = (f64, f64);

#[derive(Default)]
pub struct Drawing {
    pub height: f64,
    /// At the bottom, between its top left and bottom right corners.
    pub raster: Option<(Raster, [Place; 2])>,
    /// Later ones on top.
    pub paths: Vec<Path>,
    pub texts: Vec<Text>,
}

impl Drawing {
    pub fn path(&mut self, pen: Pen, tone: Tone, lines: impl IntoIterator<Item = Vec<Place>>) {
        let lines = Vec::from_iter(lines.into_iter().filter(|line| !line.is_empty()));
        if !lines.is_empty() {
            self.paths.push(Path { pen, tone, lines });
        }
    }

    pub fn text(&mut self, at: Place, anchor: Anchor, text: impl Into<String>) -> &mut Text {
        self.texts.push_mut(Text {
            at,
            anchor,
            text: text.into().replace(char::is_control, " "),
            room: WIDTH,
            tone: None,
            upwards: false,
        })
    }
}

/// Shades of grey from black up, in rows that are padded to whole bytes.
pub struct Raster {
    pub width: u32,
    pub height: u32,
    pub depth: png::BitDepth,
    pub rows: Vec<u8>,
}

pub struct Path {
    pub pen: Pen,
    pub tone: Tone,
    pub lines: Vec<Vec<Place>>,
}

/// Its name is a class in the page's style sheet, which gives it the page's colours.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Pen {
    Grid,
    Track,
    Axis,
    Rule,
    Band,
    Area,
    /// Of this width, as the next.
    Bars(f64),
    Faint(f64),
    Line,
    Dots,
}

/// Red, green and blue.
pub type Colour = [u8; 3];

pub const TEXT_COLOUR: Colour = [0x1a; 3];

/// The dashes of [`Pen::Rule`] and their gaps.
pub const DASHES: [f32; 2] = [4.0, 3.0];

/// In grey these are a middle tone, a darker one and nearly black.
pub fn colour(tone: Tone) -> Colour {
    match tone {
        Tone::Neutral => [0x5f, 0x87, 0xbd],
        Tone::Good => [0x3f, 0x9d, 0x6e],
        Tone::Doubtful => [0x6b, 0x40, 0x00],
        Tone::Bad => [0x8f, 0x00, 0x0a],
    }
}

impl Path {
    /// Its colour, and the width of its line unless it is filled.
    pub fn ink(&self) -> (Colour, Option<f64>) {
        let full = colour(self.tone);
        // Journals ask for figures without transparency.
        let tint = |share: u8| full.map(|part| 255 - (255 - part) / share);
        match self.pen {
            Pen::Grid => ([0xdd; 3], Some(0.8)),
            Pen::Track => ([0xe6; 3], Some(7.0)),
            Pen::Axis | Pen::Rule => (TEXT_COLOUR, Some(1.0)),
            Pen::Band => (tint(4), None),
            Pen::Area => (tint(3), None),
            Pen::Bars(width) => (full, Some(width)),
            Pen::Faint(width) => (tint(2), Some(width)),
            Pen::Line => (full, Some(1.4)),
            Pen::Dots => (full, Some(4.0)),
        }
    }
}

pub struct Text {
    /// On its base line.
    pub at: Place,
    pub anchor: Anchor,
    pub text: String,
    /// The most that it may take along its line.
    pub room: f64,
    /// That of a remark on the data.
    pub tone: Option<Tone>,
    pub upwards: bool,
}

impl Text {
    pub fn colour(&self) -> Colour {
        let alarm = self
            .tone
            .filter(|tone| matches!(tone, Tone::Bad | Tone::Doubtful));
        alarm.map_or(TEXT_COLOUR, colour)
    }
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Anchor {
    Start,
    Middle,
    End,
}
