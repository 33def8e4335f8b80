//! Comparing the two engines' statistics, for `--engine both`.

use std::fmt::{Debug, Display};

/// Disagreements past this many are only counted.
const SHOWN: usize = 5;

/// The disagreements found so far.
#[derive(Debug, Default)]
pub(crate) struct Comparison {
    compared: usize,
    differing: usize,
    examples: Vec<String>,
}

impl Comparison {
    pub fn equal<T: PartialEq + Debug>(&mut self, name: impl Display, native: T, builtin: T) {
        self.note(native == builtin, || {
            format!("{name} is {native:?} natively and {builtin:?} built in")
        });
    }

    /// Two values agree if they are within `tolerance` of each other or both absent.
    pub fn close(
        &mut self,
        name: impl Display,
        native: impl Into<Option<f64>>,
        builtin: impl Into<Option<f64>>,
        tolerance: f64,
    ) {
        let (native, builtin) = (native.into(), builtin.into());
        let agree = native == builtin
            || native
                .zip(builtin)
                .is_some_and(|(a, b)| (a - b).abs() <= tolerance);
        self.note(agree, || {
            let shown =
                |value: Option<f64>| value.map_or("absent".into(), |real| format!("{real:?}"));
            let [native, builtin] = [native, builtin].map(shown);
            format!("{name} is {native} natively and {builtin} built in")
        });
    }

    fn note(&mut self, agree: bool, describe: impl FnOnce() -> String) {
        self.compared += 1;
        if !agree {
            self.differing += 1;
            if self.examples.len() < SHOWN {
                self.examples.push(describe());
            }
        }
    }

    /// The error to report, unless the engines were compared and agree.
    pub fn error(&self) -> Option<String> {
        match (self.compared, self.differing) {
            (0, _) => Some("the engines gave nothing that could be compared".to_owned()),
            (_, 0) => None,
            (compared, differing) => Some(format!(
                "the engines disagree on {differing} of {compared} values: {}",
                self.examples.join("; ")
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_that_were_compared_and_are_close_agree() {
        let mut comparison = Comparison::default();
        assert!(comparison.error().is_some());
        comparison.close("a", 1.0, 1.05, 0.1);
        comparison.close("b", None, None, 0.1);
        assert_eq!(comparison.error(), None);
        comparison.close("c", f64::NAN, 1.0, 0.1);
        comparison.close("d", 1.0, None, 0.1);
        assert!(
            comparison
                .error()
                .unwrap()
                .starts_with("the engines disagree on 2 of 4")
        );
    }
}
