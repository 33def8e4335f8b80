//! Text and tables as LaTeX that needs no package, whatever the text holds and however long it is.

/// The width of a column of a two-column page, and of a one-column page, in ems at `\footnotesize`.
pub const COLUMN_EMS: f64 = 28.0;
pub const PAGE_EMS: f64 = 40.0;

/// The space between two columns of a table.
const GAP_EMS: f64 = 0.9;
/// No column is made narrower than this, or than the part of a word that is never broken.
const LEAST_EMS: f64 = 5.5;
const UNBROKEN: usize = 12;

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
    breakable(prose, 2.0 * UNBROKEN as f64 * 0.53)
}

/// Allows breaks in the words that are wider than `most` ems.
fn breakable(words: &str, most: f64) -> String {
    let word = |word: &str| {
        if ems(word) <= most {
            return text(word);
        }
        let parts = word.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
        let mut pieces = Vec::new();
        for letters in parts.map(|part| Vec::from_iter(part.chars())) {
            let fits = ems(&String::from_iter(&letters)) <= most;
            let length = if fits { letters.len() } else { UNBROKEN / 2 };
            pieces.extend(
                letters
                    .chunks(length)
                    .map(|it| text(&String::from_iter(it))),
            );
        }
        pieces.join("\\allowbreak{}")
    };
    let words = words.split(|c: char| c == ' ' || c.is_control());
    Vec::from_iter(words.map(word)).join(" ")
}

/// About how wide `text` is in Computer Modern, and rarely less.
fn ems(text: &str) -> f64 {
    let width = |c| match c {
        'i' | 'l' | 'j' | 'f' | '.' | ',' | ':' | ';' | '\'' => 0.3,
        ' ' | 't' | 'r' | 's' | '(' | ')' | '-' | '_' => 0.39,
        'W' | 'M' => 1.0,
        'A'..='Z' | 'm' | 'w' | '#'..='&' | '+' | '<'..='@' => 0.79,
        ' '..='~' => 0.51,
        _ if character(c).contains("U+") => 4.6,
        _ => 0.8,
    };
    text.chars().map(width).sum()
}

/// A table's text, and which of its columns hold numbers.
pub struct Tabular<'a> {
    pub header: Vec<&'a str>,
    pub rows: Vec<Vec<&'a str>>,
    pub numeric: Vec<bool>,
}

impl Tabular<'_> {
    /// The width of the table if no text is wider than `most` ems. Numbers are never wrapped.
    pub fn ems(&self, most: f64) -> f64 {
        let column = |(index, &numeric): (usize, &bool)| {
            let cells = self.rows.iter().filter_map(|row| row.get(index));
            let widest = cells.map(|cell| ems(cell)).fold(0.0, f64::max);
            let cells = if numeric { widest } else { widest.min(most) };
            cells.max(ems(self.header[index]).min(most))
        };
        let columns = self.numeric.iter().enumerate().map(column);
        columns.map(|width| width + GAP_EMS).sum::<f64>() - GAP_EMS
    }

    /// A `tabular` for each `most_lines` lines, with long text wrapped so that it fits in `width` ems.
    pub fn parts(&self, width: f64, most_lines: usize) -> Vec<String> {
        let widths = (0..=(4.0 * width) as u32).map(|step| width - f64::from(step) / 4.0);
        let most = (widths.take_while(|&most| most > LEAST_EMS))
            .find(|&most| self.ems(most) <= width)
            .unwrap_or(LEAST_EMS);
        let line = |cells: &[&str], is_header: bool| {
            let cells = cells.iter().zip(&self.numeric).map(|(cell, &numeric)| {
                match ems(cell) > most && (is_header || !numeric) {
                    true => wrapped(cell, most),
                    false => text(cell),
                }
            });
            Vec::from_iter(cells).join(" & ") + " \\\\\n"
        };
        let (mut bodies, mut lines) = (vec![String::new()], 0);
        for row in &self.rows {
            let height = row
                .iter()
                .map(|cell| (ems(cell) / most).ceil() as usize)
                .max();
            let height = height.unwrap_or(1);
            if lines > 0 && lines + height > most_lines {
                bodies.push(String::new());
                lines = 0;
            }
            lines += height;
            let last = bodies.len() - 1;
            bodies[last] += &line(row, false);
        }
        let columns = self
            .numeric
            .iter()
            .map(|&numeric| if numeric { "r" } else { "l" });
        let columns = Vec::from_iter(columns).join(&format!("@{{\\hspace{{{GAP_EMS}em}}}}"));
        let header = line(&self.header, true);
        let rule = "\\noalign{\\vskip1pt}\\hline\\noalign{\\vskip2pt}\n";
        let tabular = |body| {
            format!(
                "\\begin{{tabular}}{{@{{}}{columns}@{{}}}}\n{rule}{header}{rule}{body}{rule}\\end{{tabular}}\n"
            )
        };
        bodies.iter().map(tabular).collect()
    }
}

fn wrapped(cell: &str, width: f64) -> String {
    // A short remark in brackets stays on one line.
    let text = match cell.rsplit_once(" (") {
        Some((name, remark)) if ems(remark) + 1.0 < width => {
            format!(
                "{} ({}",
                breakable(name, width),
                text(remark).replace(' ', "~")
            )
        }
        _ => breakable(cell, width),
    };
    format!("\\parbox[t]{{{width}em}}{{\\raggedright {text}\\strut}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_character_is_kept_and_none_is_obeyed() {
        assert_eq!(text("é 5µs ---x"), r"é 5$\mu$s -{}-{}-x");
        assert_eq!(text("量"), r"\ifdefined\Umathchar 量\else[U+91CF]\fi{}");
    }
}
