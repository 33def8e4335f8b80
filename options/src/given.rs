//! What an option is, and which options a user gave.

use std::ffi::OsString;

use anyhow::Result;

/// A command that takes declared options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Command {
    Run,
    Plan,
    Assess,
    Health,
    Extract,
    Load,
    /// `check` and `deps`.
    Tools,
}

/// How many values a flag takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    #[default]
    One,
    /// One each time that it is given.
    Many,
}

/// One option, as its users see it.
#[derive(Clone, Debug, Default)]
pub struct Flag {
    /// The library's method, by which [`Given`] knows the option.
    pub method: &'static str,
    /// Without its dashes.
    pub name: String,
    /// Python's second name for a flag that repeats.
    pub plural: &'static str,
    pub short: Option<char>,
    pub help: &'static str,
    pub heading: &'static str,
    /// What the help calls its value.
    pub value: &'static str,
    pub takes: Takes,
    /// Its values, if they are few.
    pub choices: Vec<&'static str>,
    pub is_path: bool,
    /// Whether a value may begin with `-`.
    pub hyphen: bool,
    pub commands: &'static [Command],
}

/// A struct that [`options!`](crate::options) declared.
pub trait Options: Default {
    fn flags() -> Vec<Flag>;

    /// Replaces the fields that `given` has values for.
    fn take(&mut self, given: &Given) -> Result<()>;

    /// The method of an option that differs from `earlier` as a resume must not.
    fn forbidden_change(&self, earlier: &Self) -> Option<&'static str>;
}

/// A field that holds an option's values of type `T`.
pub trait Field<T> {
    const REPEATS: bool = false;

    /// No values leave it as it is.
    fn fill(&mut self, values: Vec<T>);
}

impl<T> Field<T> for T {
    fn fill(&mut self, values: Vec<T>) {
        values.into_iter().for_each(|value| *self = value);
    }
}

impl<T> Field<T> for Option<T> {
    fn fill(&mut self, mut values: Vec<T>) {
        *self = values.pop().or(self.take());
    }
}

impl<T> Field<T> for Vec<T> {
    const REPEATS: bool = true;

    fn fill(&mut self, values: Vec<T>) {
        if !values.is_empty() {
            *self = values;
        }
    }
}

/// The options that a user gave, each with its value as text.
#[derive(Clone, Debug, Default)]
pub struct Given(pub Vec<(Flag, OsString)>);

impl Given {
    /// `options`, with what was given in place of what it had.
    pub fn over<T: Options>(&self, mut options: T) -> Result<T> {
        options.take(self).map(|()| options)
    }

    pub fn has(&self, method: &str) -> bool {
        self.0.iter().any(|(flag, _)| flag.method == method)
    }

    /// Those that belong to `T`, as the words of a command.
    pub fn words<T: Options>(&self) -> Vec<String> {
        let own = Vec::from_iter(T::flags().into_iter().map(|flag| flag.method));
        let given = self.0.iter().filter(|(flag, _)| own.contains(&flag.method));
        let words = given.flat_map(|(flag, text)| {
            let (name, text) = (format!("--{}", flag.name), text.display().to_string());
            match flag.takes {
                Takes::Nothing => Vec::from_iter((text == "true").then_some(name)),
                _ if text.starts_with('-') => vec![format!("{name}={text}")],
                _ => vec![name, text],
            }
        });
        words.collect()
    }
}
