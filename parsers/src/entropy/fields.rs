//! The output as a list of named values.

use std::str::FromStr;

use crate::ParseError;
use crate::lines::whole_lines;

/// Every whole line of the form `name = value` or `name: value`, in order.
pub struct Fields<'a> {
    lines: Vec<&'a str>,
}

impl<'a> Fields<'a> {
    pub fn of(output: &'a str) -> Self {
        let lines = whole_lines(output).collect();
        Self { lines }
    }

    pub fn lines(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().copied()
    }

    pub fn has(&self, text: &str) -> bool {
        self.lines().any(|line| line.contains(text))
    }

    /// The lines in `range`.
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        let lines = self.lines.get(range).unwrap_or_default().to_vec();
        Self { lines }
    }

    /// The value on the line that is number `index` among those called `name`.
    pub fn nth<T: FromStr>(&self, name: &str, index: usize) -> Result<T, ParseError> {
        let value_of = |line: &'a str| {
            let rest = line.strip_prefix(name)?;
            rest.strip_prefix(" = ").or_else(|| rest.strip_prefix(": "))
        };
        let value = self.lines().filter_map(value_of).nth(index);
        number(name, value.ok_or_else(|| missing(name))?)
    }

    /// Like [`Self::nth`], for a finite number that is not negative.
    pub fn real(&self, name: &str, index: usize) -> Result<f64, ParseError> {
        match self.nth(name, index)? {
            // The sum turns the tool's `-0` into 0.
            value @ 0.0..f64::INFINITY => Ok(value + 0.0),
            value => Err(ParseError::NotUnderstood(format!("`{name}` is {value}"))),
        }
    }

    /// Fails unless the tool's own figure called `name` is within `tolerance` of `ours`.
    pub fn confirm(&self, name: &str, ours: f64, tolerance: f64) -> Result<(), ParseError> {
        let printed = self.real(name, 0)?;
        if (printed - ours).abs() > tolerance {
            return Err(ParseError::NotUnderstood(format!(
                "`{name}` is {printed}, but the lines before it give {ours}"
            )));
        }
        Ok(())
    }

    /// Fails unless the tool's own verdict called `name` is the one that its figures give.
    pub fn confirm_verdict(&self, name: &str, passed: bool) -> Result<(), ParseError> {
        let printed: String = self.nth(name, 0)?;
        if printed != if passed { "Passed" } else { "Failed" } {
            return Err(contradiction(name));
        }
        Ok(())
    }
}

pub fn number<T: FromStr>(name: &str, text: &str) -> Result<T, ParseError> {
    text.parse()
        .map_err(|_| ParseError::NotUnderstood(format!("`{name}` is `{text:.60}`")))
}

pub fn missing(name: &str) -> ParseError {
    ParseError::CutShort(format!("`{name}` is missing"))
}

pub fn contradiction(name: &str) -> ParseError {
    ParseError::NotUnderstood(format!(
        "`{name}` does not follow from the figures before it"
    ))
}
