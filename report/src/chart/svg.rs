//! A drawing as SVG. It carries the colours of print, which a page's style sheet overrides.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use super::drawing::{
    Colour, DASHES, Drawing, POINTS_A_UNIT, Pen, Place, Raster, TEXT_SIZE, WIDTH,
};

pub fn inline(drawing: &Drawing, description: &str) -> Markup {
    html! { svg.chart viewBox={ "0 0 " (WIDTH) " " (drawing.height) } role="img" aria-label=(description) { (shapes(drawing)) } }
}

pub fn file(drawing: &Drawing, title: &str) -> String {
    let points = |units: f64| format!("{}pt", rounded(units * POINTS_A_UNIT));
    let file = html! {
        svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
            width=(points(WIDTH)) height=(points(drawing.height)) viewBox={ "0 0 " (WIDTH) " " (drawing.height) }
            fill="none" font-family="Helvetica, Arial, sans-serif" font-size=(TEXT_SIZE) {
            title { (title.replace(char::is_control, " ")) }
            rect width="100%" height="100%" fill="#fff" {}
            @if let Some((raster, [(left, top), (right, bottom)])) = &drawing.raster {
                image x=(left) y=(top) width=(right - left) height=(bottom - top) preserveAspectRatio="none"
                    image-rendering="optimizeSpeed" style="image-rendering: pixelated" xlink:href=[data_uri(raster)] {}
            }
            (shapes(drawing))
        }
        "\n"
    };
    file.into_string()
}

/// Nothing if the raster is empty.
pub fn data_uri(raster: &Raster) -> Option<String> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, raster.width, raster.height);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(raster.depth);
    // Noise hardly compresses.
    encoder.set_compression(png::Compression::NoCompression);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(&raster.rows).ok()?;
    writer.finish().ok()?;
    Some(format!(
        "data:image/png;base64,{}",
        BASE64_STANDARD.encode(file)
    ))
}

fn shapes(drawing: &Drawing) -> Markup {
    let hex = |[red, green, blue]: Colour| format!("#{red:02x}{green:02x}{blue:02x}");
    html! {
        @for path in &drawing.paths {
            @let (colour, width) = path.ink();
            path class={ (<&str>::from(path.pen)) " " (path.tone.class()) }
                fill=[width.is_none().then(|| hex(colour))] stroke=[width.map(|_| hex(colour))]
                stroke-width=[width.map(|width| format!("{width:.2}"))]
                stroke-dasharray=[(path.pen == Pen::Rule).then(|| format!("{} {}", DASHES[0], DASHES[1]))]
                stroke-linecap=[(path.pen == Pen::Dots).then_some("round")]
                stroke-linejoin=[(path.pen == Pen::Line).then_some("round")]
                d=(String::from_iter(path.lines.iter().map(|line| outline(line)))) {}
        }
        @for text in &drawing.texts {
            @let (x, y) = (rounded(text.at.0), rounded(text.at.1));
            text class=[text.tone.map(|tone| format!("note {}", tone.class()))] x=(x) y=(y)
                text-anchor=(<&str>::from(text.anchor)) fill=(hex(text.colour()))
                transform=[text.upwards.then(|| format!("rotate(-90 {x} {y})"))] { (text.text) }
        }
    }
}

fn outline(line: &[Place]) -> String {
    let mut last = None;
    let step = |&(x, y): &Place| {
        let (x, y) = (rounded(x), rounded(y));
        match last.replace((x, y)) {
            None => format!("M{x} {y}"),
            Some((_, same)) if same == y => format!("H{x}"),
            Some((same, _)) if same == x => format!("V{y}"),
            Some(_) => format!("L{x} {y}"),
        }
    };
    line.iter().map(step).collect()
}

/// A tenth of a unit is finer than a screen shows, and keeps the page small.
fn rounded(coordinate: f64) -> f32 {
    ((10.0 * coordinate).round() / 10.0) as f32
}
