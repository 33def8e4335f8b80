//! Charts. A [`Plot`] or a [`ranking`] is laid out once, as a drawing, which becomes a part of a
//! page, an SVG file or a PDF file. The [`Chart`] also keeps the numbers that were drawn.

mod drawing;
mod pdf;
mod plot;
mod svg;
mod tracks;

use drawing::Drawing;
pub use drawing::Raster;
use maud::{Markup, Render, html};
pub use plot::{Plot, Point, Span, around, panels, ticks};
pub use tracks::{Bar, positions, ranking};

use crate::page;
use crate::table::Table;

/// A drawing and the numbers in it.
pub struct Drawn {
    drawing: Drawing,
    numbers: Table,
}

impl Drawn {
    /// For where the coordinates of the marks are not the numbers that a reader wants.
    pub fn with_numbers(self, numbers: Table) -> Self {
        Self { numbers, ..self }
    }

    /// `name` is for its files, and `caption` says what is drawn, without naming a colour.
    pub fn chart(self, name: &str, title: &str, caption: &str) -> Chart {
        Chart {
            name: name.to_owned(),
            title: title.to_owned(),
            caption: caption.to_owned(),
            hint: "",
            numbers: self.numbers,
            drawing: self.drawing,
        }
    }

    /// For a page. `description` is for those who cannot see it.
    pub fn inline(&self, description: &str) -> Markup {
        svg::inline(&self.drawing, description)
    }
}

pub struct Chart {
    pub name: String,
    pub title: String,
    pub caption: String,
    hint: &'static str,
    pub numbers: Table,
    drawing: Drawing,
}

impl Chart {
    /// Adds how to read it, which a page shows and a paper leaves out.
    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn svg(&self) -> String {
        svg::file(&self.drawing, &self.title)
    }

    pub fn pdf(&self) -> anyhow::Result<Vec<u8>> {
        pdf::file(&self.drawing)
    }
}

impl Render for Chart {
    fn render(&self) -> Markup {
        let picture = match &self.drawing.raster {
            // Without axes, a phone has room for a pixel each.
            Some((raster, _)) => html! { img.bitmap src=[svg::data_uri(raster)] alt=(self.title); },
            None => svg::inline(&self.drawing, &self.title),
        };
        page::figure(
            &self.title,
            picture,
            [&*self.caption, self.hint].join(" ").trim(),
        )
    }
}
