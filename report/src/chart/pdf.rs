//! A drawing as a PDF file. Letters are outlines from a font in the binary, so that neither this
//! machine nor a publisher needs any font.

use std::io::Write;

use anyhow::Result;
use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::drawing::{
    Anchor, Colour, DASHES, Drawing, POINTS_A_UNIT, Path, Pen, TEXT_SIZE, Text, WIDTH,
};

const IMAGE: Name = Name(b"raster");

pub fn file(drawing: &Drawing) -> Result<Vec<u8>> {
    let [catalog, pages, page, contents, image] = [1, 2, 3, 4, 5].map(Ref::new);
    let [width, height, scale] = [WIDTH, drawing.height, 1.0].map(|it| (it * POINTS_A_UNIT) as f32);
    let mut pdf = Pdf::new();
    // Older releases of pdfTeX warn about anything later.
    pdf.set_version(1, 4);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut sheet = pdf.page(page);
    sheet.parent(pages).contents(contents);
    sheet.media_box(Rect::new(0.0, 0.0, width, height));
    let images = drawing.raster.as_ref().map(|_| (IMAGE, image));
    sheet.resources().x_objects().pairs(images);
    sheet.finish();

    let mut content = Content::new();
    content.transform([scale, 0.0, 0.0, -scale, 0.0, height]);
    if let Some((raster, [(left, top), (right, bottom)])) = &drawing.raster {
        let mut pixels = pdf.image_xobject(image, &raster.rows);
        pixels
            .width(raster.width as i32)
            .height(raster.height as i32);
        pixels.bits_per_component(raster.depth as i32);
        pixels.color_space().device_gray();
        let place = [right - left, 0.0, 0.0, top - bottom, *left, *bottom];
        content.save_state().transform(place.map(|it| it as f32));
        content.x_object(IMAGE).restore_state();
    }
    drawing.paths.iter().for_each(|it| path(&mut content, it));
    let font = Face::parse(dejavu::sans_condensed::regular(), 0)?;
    (drawing.texts.iter()).for_each(|it| text(&mut content, it, &font));
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::new(2));
    packed.write_all(&content.finish())?;
    pdf.stream(contents, &packed.finish()?)
        .filter(Filter::FlateDecode);
    Ok(pdf.finish())
}

fn begin(content: &mut Content, colour: Colour) {
    let [red, green, blue] = colour.map(|part| f32::from(part) / 255.0);
    content.save_state().set_fill_rgb(red, green, blue);
    content.set_stroke_rgb(red, green, blue);
}

fn path(content: &mut Content, path: &Path) {
    let (colour, width) = path.ink();
    begin(content, colour);
    match path.pen {
        Pen::Rule => content.set_dash_pattern(DASHES, 0.0),
        Pen::Dots => content.set_line_cap(LineCapStyle::RoundCap),
        _ => content.set_line_join(LineJoinStyle::RoundJoin),
    };
    content.set_line_width(width.unwrap_or_default() as f32);
    for line in &path.lines {
        for (index, &(x, y)) in line.iter().enumerate() {
            match index {
                0 => content.move_to(x as f32, y as f32),
                _ => content.line_to(x as f32, y as f32),
            };
        }
    }
    match width {
        Some(_) => content.stroke(),
        None => content.fill_nonzero(),
    };
    content.restore_state();
}

/// A character that the font lacks is spelled as its code point.
fn glyphs(text: &str, font: &Face) -> Vec<GlyphId> {
    let spelled = text.chars().map(|c| match font.glyph_index(c) {
        Some(_) => c.to_string(),
        None => format!("[U+{:04X}]", u32::from(c)),
    });
    let spelled = String::from_iter(spelled);
    spelled
        .chars()
        .filter_map(|c| font.glyph_index(c))
        .collect()
}

fn text(content: &mut Content, text: &Text, font: &Face) {
    let glyphs = glyphs(&text.text, font);
    let advance = |&glyph: &GlyphId| f32::from(font.glyph_hor_advance(glyph).unwrap_or(0));
    let length: f32 = glyphs.iter().map(advance).sum();
    if length == 0.0 {
        return;
    }
    let size = (TEXT_SIZE as f32 / f32::from(font.units_per_em())).min(text.room as f32 / length);
    let (x, y) = (text.at.0 as f32, text.at.1 as f32);
    begin(content, text.colour());
    content.transform(match text.upwards {
        true => [0.0, -size, -size, 0.0, x, y],
        false => [size, 0.0, 0.0, -size, x, y],
    });
    let left = match text.anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => -length / 2.0,
        Anchor::End => -length,
    };
    let mut pen = Outliner {
        content,
        left,
        last: (0.0, 0.0),
    };
    for glyph in &glyphs {
        font.outline_glyph(*glyph, &mut pen);
        pen.left += advance(glyph);
    }
    content.fill_nonzero().restore_state();
}

/// Draws a glyph that starts at `left`.
struct Outliner<'a> {
    content: &'a mut Content,
    left: f32,
    last: (f32, f32),
}

impl OutlineBuilder for Outliner<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.content.move_to(self.left + x, y);
        self.last = (x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.content.line_to(self.left + x, y);
        self.last = (x, y);
    }

    /// PDF has only cubic curves.
    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let towards = |end: f32, control: f32| ((end + 2.0 * control) / 3.0).round();
        let (first, second) = (towards(self.last.0, x1), towards(x, x1));
        self.curve_to(
            first,
            towards(self.last.1, y1),
            second,
            towards(y, y1),
            x,
            y,
        );
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let left = self.left;
        (self.content).cubic_to(left + x1, y1, left + x2, y2, left + x, y);
        self.last = (x, y);
    }

    fn close(&mut self) {
        self.content.close_path();
    }
}
