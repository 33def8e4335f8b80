//! The shell and the parts of a page that is one file, with no script and no network.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use randlab_schema::Verdict;

use super::table::Tone;

/// The name of a run's page in its folder.
pub const PAGE_FILE: &str = "report.html";

/// Should text ever get past the escaping, the browser will still run and fetch nothing.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// A whole page. `subject` says what it is about, at the top.
pub fn page(title: &str, subject: impl Render, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header { b { "randlab" } span { (subject) } }
                main { (body) }
            }
        }
        "\n"
    };
    page.into_string()
}

/// The panel that opens a page.
pub fn verdict_panel(verdict: Verdict, body: Markup) -> Markup {
    let sign = match verdict {
        Verdict::Pass => "M7 12.5l3.5 3.5L17 9",
        Verdict::Suspect => "M12 7v6M12 17v.1",
        Verdict::Fail => "M8 8l8 8M16 8l-8 8",
        Verdict::Inconclusive => "M7 12h10",
    };
    html! {
        section #verdict class={ "panel " (Tone::from(verdict).class()) } {
            p.verdict {
                svg viewBox="0 0 24 24" aria-hidden="true" { circle cx="12" cy="12" r="12" {} path d=(sign) {} }
                span { (verdict) }
            }
            (body)
        }
    }
}

pub fn section(id: &str, title: &str, body: Markup) -> Markup {
    html! { section #(id) { h2 { (title) } (body) } }
}

/// A picture with a title above and a note on how to read it below. Put several in a `.figures`.
pub fn figure(title: &str, picture: Markup, caption: &str) -> Markup {
    html! { figure { h3 { (title) } (picture) figcaption { (caption) } } }
}

/// One after another.
pub fn all(parts: impl IntoIterator<Item = impl Render>) -> Markup {
    html! { @for part in parts { (part) } }
}

/// A statement whose first sentence is the page's heading.
pub fn headline(text: &str) -> Markup {
    let (heading, rest) = text.split_at(text.find(". ").map_or(text.len(), |stop| stop + 1));
    html! {
        h1 { (prose(heading)) }
        @if !rest.is_empty() { p.lead { (prose(rest)) } }
    }
}

/// Text whose `literals` are set as code.
pub fn prose(text: &str) -> Markup {
    let is_balanced = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_balanced {
            @for (index, part) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

/// Lines under a title, or nothing if there are none.
pub fn list(title: &str, lines: &[String]) -> Markup {
    html! {
        @if !lines.is_empty() {
            h3 { (title) }
            ul { @for line in lines { li { (prose(line)) } } }
        }
    }
}

/// Labels and their values.
pub fn facts<L: Render, V: Render>(facts: impl IntoIterator<Item = (L, V)>) -> Markup {
    html! { dl { @for (label, value) in facts { div { dt { (label) } dd { (value) } } } } }
}
