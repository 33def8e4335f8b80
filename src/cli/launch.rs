//! How the command was started.

use std::ffi::OsString;

/// What a process would otherwise ask the system, which inside Python answers for the interpreter.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The words that start randlab again. If there are none, it is this executable.
    pub program: Vec<String>,
    /// The words after the program's name.
    pub arguments: Vec<OsString>,
}

impl Launch {
    pub(crate) fn words(&self) -> impl Iterator<Item = OsString> {
        std::iter::once("randlab".into()).chain(self.arguments.clone())
    }

    /// The words of the command, for a manifest.
    pub(crate) fn command(&self) -> Vec<String> {
        Vec::from_iter(self.words().map(|word| word.to_string_lossy().into_owned()))
    }
}
