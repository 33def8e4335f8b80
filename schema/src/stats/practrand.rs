//! What PractRand measures.

use crate::Log10P;

/// All results on the first `bytes` bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub bytes: u64,
    pub rows: Vec<Row>,
    /// Results without anomalies that were counted but not printed.
    pub unlisted: u32,
}

impl Checkpoint {
    pub fn results(&self) -> u64 {
        self.rows.len() as u64 + u64::from(self.unlisted)
    }

    /// The row with the worst grade and, among those, the most extreme p-value.
    pub fn worst(&self) -> Option<&Row> {
        let extremity = |row: &Row| row.p_value.map_or(0.0, |p| -p.distance.log10());
        self.rows.iter().max_by(|a, b| {
            let by_grade = a.grade.cmp(&b.grade);
            by_grade.then(extremity(a).total_cmp(&extremity(b)))
        })
    }

    pub fn has_failed(&self) -> bool {
        self.rows.iter().any(|row| row.grade.is_failure())
    }
}

/// One result.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    /// The raw score, which the engine clips at 99,999 either way.
    pub raw: f64,
    /// The p-value column as printed: `p =1-3.2e-5`, `"pass"` or nothing.
    pub processed: String,
    pub p_value: Option<PValue>,
    pub grade: Grade,
}

/// A p-value that may be nearer to 0 or 1 than a double can show. Both ends are bad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValue {
    /// The nearest double.
    pub rounded: f64,
    /// From the nearer end.
    pub distance: Log10P,
    pub approximate: bool,
}

/// PractRand's evaluation of a result, which allows for the other results of its checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Normal,
    Normalish,
    Unusual,
    MildlySuspicious,
    Suspicious,
    VerySuspicious,
    /// `VERY SUSPICIOUS`, in capitals.
    ExtremelySuspicious,
    /// `FAIL`, and the number of exclamation marks after it.
    Fail(u8),
}

impl Grade {
    /// Every grade that is not a failure.
    pub const PASSING: [Self; 7] = [
        Self::Normal,
        Self::Normalish,
        Self::Unusual,
        Self::MildlySuspicious,
        Self::Suspicious,
        Self::VerySuspicious,
        Self::ExtremelySuspicious,
    ];

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail(_))
    }
}

/// The engine's own spelling.
impl std::fmt::Display for Grade {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match *self {
            Self::Normal => "normal",
            Self::Normalish => "normalish",
            Self::Unusual => "unusual",
            Self::MildlySuspicious => "mildly suspicious",
            Self::Suspicious => "suspicious",
            Self::VerySuspicious => "very suspicious",
            Self::ExtremelySuspicious => "VERY SUSPICIOUS",
            Self::Fail(0) => "FAIL",
            Self::Fail(marks) => return write!(f, "FAIL {}", "!".repeat(marks.into())),
        })
    }
}
