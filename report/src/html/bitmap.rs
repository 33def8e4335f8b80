//! Bits as pictures.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use randlab_schema::diagnostics::Bitmap;

use crate::chart;
use crate::table::Tone;

/// A pixel a bit and a row a frame, ones dark. Nothing if there is no whole frame.
pub fn image(bitmap: &Bitmap) -> Option<Markup> {
    let size = |length: u64| u32::try_from(length).ok();
    let height = size(bitmap.frames().len() as u64)?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size(bitmap.width)?, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_palette(&[0xff, 0xff, 0xff, 0x25, 0x30, 0x45][..]);
    // Random bits do not compress.
    encoder.set_compression(png::Compression::NoCompression);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(&bitmap.packed).ok()?;
    writer.finish().ok()?;
    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(file));
    Some(html! { img.bitmap src=(source) alt="The first bits of the input, ones dark"; })
}

/// A column a frame and a row a position, so that each position reads from left to right.
pub fn stripes(bitmap: &Bitmap) -> Markup {
    const SIZE: (f64, f64) = (400.0, 190.0);
    let rows = bitmap.width.min(8 * bitmap.packed.len() as u64);
    let ones = |marked: bool| {
        let is_marked = |row: &u64| bitmap.marked.contains(&(bitmap.first_position + row));
        let mut outline = String::new();
        for row in (0..rows).filter(|row| is_marked(row) == marked) {
            let bit = |frame: &[u8]| {
                frame
                    .get(row as usize / 8)
                    .map(|byte| byte >> (7 - row % 8) & 1)
            };
            let bits: Vec<_> = bitmap.frames().map(bit).collect();
            outline += &format!("M0 {row}.5");
            for run in bits.chunk_by(|a, b| a == b) {
                outline += &match run[0] {
                    Some(1) => format!("h{}", run.len()),
                    _ => format!("m{} 0", run.len()),
                };
            }
        }
        outline
    };
    let scale = (
        SIZE.0 / bitmap.frames().len().max(1) as f64,
        SIZE.1 / rows.max(1) as f64,
    );
    let rest_opacity = if bitmap.marked.is_empty() { "1" } else { ".45" };
    let marks = html! {
        g transform=(format!("scale({:.3} {:.3})", scale.0, scale.1)) stroke-width=".8" {
            // A position that is stuck at 0 has no ones to colour.
            @for row in bitmap.marked.iter().filter_map(|position| position.checked_sub(bitmap.first_position)).filter(|&row| row < rows) {
                rect class={ "area " (Tone::Bad.class()) } y=(row) width=(bitmap.frames().len()) height="1" {}
            }
            path class={ "bars " (Tone::Neutral.class()) } opacity=(rest_opacity) d=(ones(false)) {}
            path class={ "bars " (Tone::Bad.class()) } d=(ones(true)) {}
        }
        rect.grid width=(SIZE.0) height=(SIZE.1) {}
    };
    chart::svg(SIZE, "The same bit positions, frame after frame", marks)
}
