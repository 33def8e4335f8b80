//! Text, tables and figures as LaTeX, whatever the text holds. Only figures need a package.

use crate::table::Table;

/// A table with more columns than this goes across both columns of a page.
const MOST_COLUMNS: usize = 4;
/// What fits on a page under a long caption: so many lines, of so many characters.
const PAGE: (usize, usize) = (42, 100);
/// LaTeX holds back no more than 52 floats.
const MOST_WAITING: usize = 20;
/// A cell, or a word in it, of up to this many characters is never broken. In prose, twice as many.
const UNBROKEN: usize = 12;
/// TeX measures nothing wider than 16,383 points, which a cell of more characters might be.
const LONGEST_CELL: usize = 1500;

/// TeX measures the table, and narrows its long cells until it fits the line. Should its numbers
/// alone be too wide, it is scaled down where `graphicx` is loaded.
const FIT: [&str; 2] = [
    r"{\edef\most{\the\linewidth}%
\def\wrap#1{\sbox2{#1}\ifdim\wd2>\most\parbox[t]{\most}{\raggedright\hspace{0pt}#1\strut}\else\usebox2\fi}%
\loop\sbox8{%",
    r"}\ifdim\ifdim\most>6.5em\wd8\else0pt\fi>\linewidth\edef\most{\the\dimexpr\most*9/10}\repeat
\ifdefined\resizebox\ifdim\wd8>\linewidth\sbox8{\resizebox{\linewidth}{!}{\usebox8}}\fi\fi
\usebox8\par}",
];

/// Letters up to U+017F that the default font encoding cannot set.
const LACKING: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
const SYMBOLS: &str = "α alpha β beta γ gamma δ delta ε varepsilon η eta θ theta κ kappa λ lambda \
    μ mu µ mu ν nu π pi ρ rho σ sigma τ tau φ varphi χ chi ψ psi ω omega Δ Delta Σ Sigma Ω Omega \
    ± pm × times ÷ div · cdot ≤ leq ≥ geq";

/// Text on one line, with nothing in it that LaTeX would obey.
pub fn text(text: &str) -> String {
    let escaped = String::from_iter(text.chars().map(character));
    // Twice, since matches do not overlap.
    escaped.replace("--", "-{}-").replace("--", "-{}-")
}

fn character(c: char) -> String {
    let mut symbols = SYMBOLS.split(' ').skip_while(|word| !word.starts_with(c));
    match c {
        _ if c.is_control() => " ".into(),
        '#' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        // The usual command takes a font that a small installation has only as a bitmap.
        '$' => "$\\mathdollar$".into(),
        '<' | '>' | '|' => format!("${c}$"),
        // Bare, these would be read as options of the line break before them, or make ligatures.
        '[' | '*' | '`' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '°' => "$^\\circ$".into(),
        ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' => c.into(),
        _ if let Some(name) = symbols.nth(1) => format!("$\\{name}$"),
        'À'..='ſ' if !LACKING.contains(c) => c.into(),
        // XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, so it prints the number.
        _ => format!(
            "\\ifdefined\\Umathchar {c}\\else[U+{:04X}]\\fi{{}}",
            u32::from(c)
        ),
    }
}

/// As [`text`], for a paragraph: a line may break within a word as long as a path.
pub fn prose(prose: &str) -> String {
    breakable(prose, 2 * UNBROKEN)
}

/// A character that pdfLaTeX lacks is spelled out, and so takes the room of many.
fn length(words: &str) -> usize {
    words
        .chars()
        .map(|c| if c.is_ascii() { 1 } else { character(c).len() })
        .sum()
}

/// Allows breaks in the words that take more than `most` characters.
fn breakable(words: &str, most: usize) -> String {
    let word = |word: &str| {
        if length(word) <= most {
            return text(word);
        }
        let mut pieces = Vec::new();
        for part in word.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
            let letters = Vec::from_iter(part.chars());
            // TeX hyphenates a plain word itself.
            let is_plain = letters.len() <= 2 * UNBROKEN && !part.contains(char::is_numeric);
            let chunks = letters.chunks(if is_plain { usize::MAX } else { UNBROKEN / 2 });
            pieces.extend(chunks.map(|it| text(&String::from_iter(it))));
        }
        pieces.join("\\hspace{0pt}")
    };
    let words = words.split(|c: char| c == ' ' || c.is_control());
    Vec::from_iter(words.map(word)).join(" ")
}

/// The table's other formats have the whole text.
fn shortened(cell: &str) -> String {
    let mut length = 0;
    let is_beyond = |&(_, c): &(usize, char)| {
        length += character(c).len();
        length > LONGEST_CELL
    };
    let cut = cell.char_indices().find(is_beyond);
    cut.map_or_else(|| cell.to_owned(), |(at, _)| format!("{}…", &cell[..at]))
}

fn longest_row(table: &Table) -> usize {
    let rows = table.rows.iter();
    let lengths = rows.map(|row| row.iter().map(|it| length(it.printed())).sum());
    lengths.max().unwrap_or(0)
}

/// A `tabular` that fits the line, for each page that the table fills.
pub fn tabulars(table: &Table) -> Vec<String> {
    let columns = table.by_column("r", "l");
    let line = |cells: Vec<&str>, is_header: bool| {
        let cells = cells.iter().zip(&columns).map(|(cell, &column)| {
            match length(cell) > UNBROKEN && (is_header || column == "l") {
                true => format!("\\wrap{{{}}}", breakable(&shortened(cell), UNBROKEN)),
                false => text(cell),
            }
        });
        Vec::from_iter(cells).join(" & ") + " \\\\\n"
    };
    let header = line(table.header.iter().map(String::as_str).collect(), true);
    let rows = Vec::from_iter(
        table
            .rows
            .iter()
            .map(|row| Vec::from_iter(row.iter().map(|it| it.printed()))),
    );
    let longest = longest_row(table);
    let (rule, [open, close]) = ("\\noalign{\\vskip1pt}\\hline\\noalign{\\vskip2pt}\n", FIT);
    let columns = columns.join("@{\\hspace{0.9em}}");
    let pages = rows.chunks((PAGE.0 / (1 + 2 * longest / PAGE.1)).max(1));
    Vec::from_iter(pages.map(|rows| {
        let body = String::from_iter(rows.iter().map(|row| line(row.clone(), false)));
        format!(
            "{open}\n\\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n{rule}{header}{rule}{body}{rule}\\end{{tabular}}%\n{close}\n"
        )
    }))
}

/// One float, or several for a table that is longer than a page. `label` may be empty.
pub fn table(table: &Table, caption: &str, label: &str) -> String {
    let is_wide = table.header.len() > MOST_COLUMNS || longest_row(table) > PAGE.1;
    let star = if is_wide { "*" } else { "" };
    let mut first = format!("\\caption{{{}}}", prose(caption));
    first.extend((!label.is_empty()).then(|| format!("\\label{{tab:{label}}}")));
    let later = std::iter::repeat("\\addtocounter{table}{-1}\\caption{Continued.}");
    let mut parts = tabulars(table);
    // Without rows, the caption still has something to say.
    parts.resize(parts.len().max(1), String::new());
    let parts = parts.iter().zip([&*first].into_iter().chain(later));
    with_page_breaks(parts.map(|(part, caption)| {
        format!(
            "\\begin{{table{star}}}[tp]\n\\centering\\footnotesize\\sloppy\n{caption}\n\\smallskip\n{part}\\end{{table{star}}}\n"
        )
    }))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_character_is_kept_and_none_is_obeyed() {
        assert_eq!(text("é 5µs ---x"), r"é 5$\mu$s -{}-{}-x");
        assert_eq!(
            text("<b>|a_1\n\\x{%}"),
            r"$<$b$>$$|$a\_1 \textbackslash{}x\{\%\}"
        );
        assert_eq!(text("量"), r"\ifdefined\Umathchar 量\else[U+91CF]\fi{}");
    }
}
