//! The files of an export, and the page that explains them.

use std::collections::BTreeMap;

use anyhow::Result;
use randlab_schema::InputRecord;

use super::methods::{reading, sentences};
use crate::chart::Chart;
use crate::latex;
use crate::table::{Table, markdown_text};

/// Contents by relative path.
pub type Files = BTreeMap<String, Vec<u8>>;

const GUIDE: &str = "\
`pdflatex main` in this folder sets all of it on two-column pages. For your own paper, copy \
`methods.tex`, `tables/` and `figures/` beside it, load `graphicx`, and `\\input` what you need. The \
next export to this folder replaces these files, so edit copies.

A table comes as `.tex`, `.md` and `.csv`. A figure comes as `.pdf` and `.svg`, 85 mm wide, with its \
numbers as `.csv` and its caption as `.tex`. The CSV files keep every digit. A result of \
`no failure*` is not a pass: the sizes or settings were not those that the standard accepts.";

/// Where a table goes in the document.
#[derive(Clone, Copy)]
pub enum Place {
    Main,
    Appendix,
}

#[derive(Default)]
pub struct Export {
    files: Files,
    /// What the document includes, for each [`Place`].
    included: [Vec<String>; 2],
    /// Lines of Markdown.
    contents: Vec<String>,
    missing: Vec<String>,
}

impl Export {
    /// A name for new files in `folder`, of no characters but those that any LaTeX takes.
    fn new_name(&self, folder: &str, wanted: &str) -> String {
        let words = wanted.split(|c: char| !c.is_ascii_alphanumeric());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let plain = words.join("-").to_lowercase();
        let mut names = [plain.clone()]
            .into_iter()
            .chain((2..).map(|it| format!("{plain}-{it}")));
        let is_free = |name: &String| !self.files.contains_key(&format!("{folder}/{name}.tex"));
        names.find(is_free).unwrap_or_default()
    }

    fn float(&mut self, place: Place, stem: String, title: &str, files: Vec<(&str, Vec<u8>)>) {
        self.contents
            .push(format!("`{stem}.*`: {}", markdown_text(title)));
        let named = files.into_iter();
        self.files
            .extend(named.map(|(ending, content)| (format!("{stem}.{ending}"), content)));
        self.included[place as usize].push(stem);
    }

    /// One without rows is left out.
    pub fn table(&mut self, at: (Place, &str), words: (&str, &str), table: &Table) -> Result<()> {
        self.table_and_csv(at, words, [table; 2])
    }

    /// For where a program wants other rows and columns than a person does.
    pub fn table_and_csv(
        &mut self,
        (place, name): (Place, &str),
        (title, caption): (&str, &str),
        [shown, csv]: [&Table; 2],
    ) -> Result<()> {
        let name = self.new_name("tables", name);
        if shown.is_empty() {
            return Ok(());
        }
        let caption = sentences([title, caption].map(String::from));
        let markdown = format!("{}\n\n{}", markdown_text(&caption), shown.markdown());
        let files = vec![
            ("tex", latex::table(shown, &caption, &name).into()),
            ("md", markdown.into()),
            ("csv", csv.csv()?.into()),
        ];
        self.float(place, format!("tables/{name}"), title, files);
        Ok(())
    }

    /// The table of how the inputs were read.
    pub fn inputs<'a>(&mut self, inputs: impl IntoIterator<Item = &'a InputRecord>) -> Result<()> {
        let words = ("How the data was read", "");
        self.table((Place::Appendix, "inputs"), words, &reading(inputs))
    }

    /// Each name starts with `prefix`, and each caption ends with `remark`.
    pub fn charts(
        &mut self,
        (prefix, remark): (&str, &str),
        charts: impl IntoIterator<Item = Chart>,
    ) -> Result<()> {
        for chart in charts {
            let name = self.new_name("figures", &format!("{prefix} {}", chart.name));
            let caption = sentences([&chart.title, &chart.caption, remark].map(String::from));
            let files = vec![
                ("tex", latex::figure(&name, &caption).into()),
                ("svg", chart.svg().into()),
                ("pdf", chart.pdf()?),
                ("csv", chart.numbers.csv()?.into()),
            ];
            self.float(Place::Main, format!("figures/{name}"), &chart.title, files);
        }
        Ok(())
    }

    /// Lists something that is neither a table nor a figure.
    pub fn mention(&mut self, name: &str, what: &str) {
        self.contents
            .push(format!("`{name}`: {}", markdown_text(what)));
    }

    pub fn file(&mut self, name: &str, what: &str, content: String) {
        // Two engines that agree give the same file.
        if self.files.insert(name.to_owned(), content.into()).is_none() {
            self.mention(name, what);
        }
    }

    /// Says what a reader may expect and will not find.
    pub fn lacks(&mut self, line: &str) {
        self.missing.push(markdown_text(line));
    }

    pub fn finish(mut self, subject: &str, methods: &str) -> Files {
        let list = |lines: &[String]| String::from_iter(lines.iter().map(|it| format!("- {it}\n")));
        let mut readme = format!(
            "# Tables and figures for {}\n\n{GUIDE}\n\n\
             - `methods.*`: What was tested, how, and with what result, as a paragraph\n{}",
            markdown_text(subject),
            list(&self.contents)
        );
        if !self.missing.is_empty() {
            readme += &format!("\n## Not here\n\n{}", list(&self.missing));
        }
        let texts = [
            ("README.md", readme),
            ("methods.md", markdown_text(methods) + "\n"),
            ("methods.tex", latex::paragraph(methods)),
            (
                "main.tex",
                latex::document(&self.included[0], &self.included[1]),
            ),
        ];
        self.files
            .extend(texts.map(|(name, text)| (name.to_owned(), text.into())));
        self.files
    }
}
