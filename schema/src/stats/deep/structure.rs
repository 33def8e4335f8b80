//! What the tests of structure find.

/// A rule that the output obeys.
#[derive(Clone, Debug, PartialEq)]
pub enum Structure {}

impl Structure {
    pub(super) fn sentence(&self) -> String {
        match *self {}
    }

    pub(super) fn meaning(&self) -> String {
        match *self {}
    }
}
