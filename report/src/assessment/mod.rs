//! What `assess`, `health` and `conditioning` found: for a terminal, a browser and a spreadsheet.

pub(crate) mod charts;
mod findings;
mod html;
pub(crate) mod predictions;
mod tables;
mod terminal;
pub(crate) mod words;

pub use findings::put_in_words;
pub use html::html;
pub use tables::csv;
pub use terminal::{conditioning_terminal, health_terminal, terminal};
