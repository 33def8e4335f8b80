//! Renders finished runs, for a terminal, a browser, a spreadsheet, a paper or a CI system. It reads
//! no input and decides nothing: all comes from a run's `Manifest` and `Diagnostics`, and a suite's
//! words from its definition.
//!
//! [`terminal()`], [`html()`], [`markdown`], [`latex()`], [`junit()`], [`csv()`] and [`summary()`]
//! render one run; [`study`] and [`compare`] render several, and [`assessment`] what `assess` found.
//! [`paper`] gives the tables, figures and methods of any of them as files. All are built from
//! [`table::Table`], which escapes text for each format, and from [`page`], [`chart`] and [`number`].

pub mod assessment;
pub mod chart;
pub mod compare;
mod export;
pub mod extraction;
mod figures;
mod html;
mod junit;
pub mod latex;
pub mod number;
pub mod overview;
pub mod page;
pub mod paper;
mod ranking;
mod standing;
pub mod study;
pub mod style;
mod suite_tables;
mod summary;
pub mod table;
mod terminal;
pub mod text;

pub use export::{latex, markdown};

pub use html::html;
pub use junit::{junit, study_junit};
pub use page::PAGE_FILE;
pub use summary::{csv, suite_warnings, summary};
pub use terminal::terminal;
