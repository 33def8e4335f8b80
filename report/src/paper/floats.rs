//! Tables and figures as LaTeX floats, and a document that includes them.

use crate::latex::{COLUMN_EMS, prose};
use crate::table::Table;

/// The width of both columns, in ems at `\footnotesize`.
const WIDE_EMS: f64 = 55.0;
/// A table that is up to this much wider than a column stays in it, with its text wrapped.
const WRAPPED_SHARE: f64 = 1.45;
/// What fits on a page under a long caption.
const MOST_LINES: usize = 42;
/// LaTeX holds back no more than 52 floats.
const MOST_WAITING: usize = 20;

/// One float, or several for a table that is longer than a page.
pub fn table(table: &Table, caption: &str, label: &str) -> String {
    let tabular = table.tabular();
    let (kind, ems) = match tabular.ems(f64::MAX) <= WRAPPED_SHARE * COLUMN_EMS {
        // Numbers and short words cannot be wrapped.
        true if tabular.ems(COLUMN_EMS / 3.0) <= COLUMN_EMS => ("table", COLUMN_EMS),
        _ => ("table*", WIDE_EMS),
    };
    let float = |(index, part): (usize, &String)| {
        let caption = match index {
            0 => format!("\\caption{{{}}}\\label{{tab:{label}}}", prose(caption)),
            _ => "\\addtocounter{table}{-1}\\caption{Continued.}".to_owned(),
        };
        // A journal's column may be narrower than is assumed here.
        format!(
            "\\begin{{{kind}}}[tp]\n\\centering\\footnotesize\\sloppy\n{caption}\n\\smallskip\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{}}}\n\
             \\end{{{kind}}}\n",
            part.trim_end()
        )
    };
    with_page_breaks(tabular.parts(ems, MOST_LINES).iter().enumerate().map(float))
}

pub fn figure(name: &str, caption: &str) -> String {
    format!(
        "\\begin{{figure}}[tbp]\n\\centering\\sloppy\n\
         \\includegraphics[width=\\linewidth,height=0.75\\textheight,keepaspectratio]{{figures/{name}.pdf}}\n\
         \\caption{{{}}}\\label{{fig:{name}}}\n\\end{{figure}}\n",
        prose(caption)
    )
}

fn with_page_breaks(floats: impl Iterator<Item = String>) -> String {
    let floats = Vec::from_iter(floats);
    let groups = floats.chunks(MOST_WAITING).map(<[String]>::concat);
    Vec::from_iter(groups).join("\\clearpage\n")
}

/// A paragraph in which each SHA-256 stays one word in the source, and may break on the page.
pub fn paragraph(text: &str) -> String {
    let word = |word: &str| match word.split_at_checked(64) {
        Some((hash, rest)) if rest.len() < 3 && hash.bytes().all(|it| it.is_ascii_hexdigit()) => {
            format!("\\texttt{{\\randlabhash {hash}\\relax}}{}", prose(rest))
        }
        _ => prose(word),
    };
    format!(
        "\\providecommand{{\\randlabhash}}[1]{{\\ifx\\relax#1\\else\\hskip0pt plus 0.3pt\\relax#1\\expandafter\\randlabhash\\fi}}\n\
         \\begin{{sloppypar}}\n{}\n\\end{{sloppypar}}\n",
        Vec::from_iter(text.split(' ').map(word)).join(" ")
    )
}

/// `main` and `appendix` are files to include.
pub fn document(main: &[String], appendix: &[String]) -> String {
    let inputs =
        |files: &[String]| with_page_breaks(files.iter().map(|it| format!("\\input{{{it}}}\n")));
    format!(
        r"% Compile in this folder with: pdflatex main
\documentclass[twocolumn]{{article}}
\usepackage{{graphicx}}
\setlength{{\textwidth}}{{7in}}\setlength{{\oddsidemargin}}{{-0.3in}}\setlength{{\columnsep}}{{0.3in}}
\setlength{{\textheight}}{{9.3in}}\setlength{{\topmargin}}{{-0.7in}}
\renewcommand{{\topfraction}}{{0.9}}\renewcommand{{\floatpagefraction}}{{0.7}}
\raggedbottom
\begin{{document}}
\section*{{Methods}}\suppressfloats[t]
\input{{methods}}
{}\clearpage
{}\end{{document}}
",
        inputs(main),
        inputs(appendix)
    )
}
