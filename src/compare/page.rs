//! The page of a comparison, and its plots.

use maud::{Markup, html};
use randlab_schema::Digest;

use super::{Comparison, Reader};

impl Comparison {
    pub fn html(&self) -> String {
        html! { (self.table(Reader::Person).html()) (plots(&self.runs())) }.into_string()
    }
}

pub fn plots(_runs: &[(&str, &Digest)]) -> Markup {
    html! {}
}
