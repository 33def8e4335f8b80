//! `--column` for JSON: the values of one key, wherever it stands.
//!
//! A library would build the whole document. This keeps only the way to the present place, so the
//! text may be of any length, and may be one document a line.

use anyhow::{Result, bail};
use randlab_schema::DecodingStep;
use randlab_schema::text::suggestion;

use super::rewrite::{Problem, Rewrite, blank};
use crate::decoder::Log;

const DEEPEST: usize = 64;
const LONGEST_KEY: usize = 256;
/// The most keys that are remembered, for a message.
const MOST_KEYS: usize = 32;

enum Level {
    Array,
    /// With its latest key, once the `:` after that has come.
    Object(Option<String>),
}

#[derive(Default)]
pub struct Json {
    /// A key, or the end of a path such as `random.data`, in lower case after a dot.
    wanted: String,
    /// The whole path at which it was first found.
    found: Option<String>,
    levels: Vec<Level>,
    /// The depth of the object whose wanted value is being passed on, and whether any has come.
    keeping: Option<(usize, bool)>,
    /// The depth of the objects that repeat and each hold a wanted value, and the path to them.
    records: Option<(usize, String)>,
    /// Whether the present record has had its value, and whether one has closed without it.
    has_value: bool,
    is_value_missing: bool,
    /// The start of the latest string.
    string: Vec<u8>,
    is_in_string: bool,
    is_escaped: bool,
    keys: Vec<String>,
}

impl Json {
    /// Whether `start` opens an object, or a list of them. `{"a3", "f1"}` is a list in C.
    pub fn begins(start: &[u8]) -> bool {
        let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
        marks.find(|&&byte| byte != b'[') == Some(&b'{')
            && marks.next() == Some(&b'"')
            && marks.any(|&byte| byte == b'"')
            && marks.next() == Some(&b':')
    }

    pub fn new(key: Option<&str>, start: &[u8]) -> Result<Self> {
        let Some(key) = key else {
            let mut json = Self::default();
            // Only the keys before any fault are wanted.
            _ = json.rewrite(start, &mut Vec::new());
            bail!(
                "it is JSON with the keys {}; name the one that holds the data with `--column`",
                json.keys.join(", ")
            );
        };
        Ok(Self {
            wanted: format!(".{}", key.trim().to_lowercase()),
            ..Self::default()
        })
    }

    fn path(&self) -> String {
        self.path_to(self.levels.len())
    }

    fn path_to(&self, depth: usize) -> String {
        let keys = self.levels[..depth].iter().filter_map(|level| match level {
            Level::Object(key) => key.as_deref(),
            Level::Array => None,
        });
        Vec::from_iter(keys).join(".")
    }

    /// The `:` after a key has come.
    fn begin_value(&mut self) {
        let key = String::from_utf8_lossy(&self.string).into_owned();
        if let Some(Level::Object(latest)) = self.levels.last_mut() {
            *latest = Some(key);
        }
        let path = self.path();
        let lower = format!(".{}", path.to_lowercase());
        // A whole path that is given with its leading dot names nothing deeper.
        if self.wanted.len() > 1 && (lower.ends_with(&self.wanted) || lower == self.wanted[1..]) {
            self.keeping = Some((self.levels.len(), false));
        }
        if self.keys.len() < MOST_KEYS && !self.keys.contains(&path) {
            self.keys.push(path);
        }
    }

    /// A character of a wanted value has come.
    fn keep(&mut self) -> Result<(), Problem> {
        if let Some((depth, false)) = self.keeping {
            self.keeping = Some((depth, true));
            let path = self.path();
            let first = self.found.get_or_insert_with(|| path.clone());
            if *first != path {
                return Err(format!(
                    "both `.{first}` and `.{path}` have that name; give one of these as `--column`"
                ));
            }
            // Records that lack it may stand before and after the data, as a heading or a summary.
            if self.is_value_missing {
                return Err(format!(
                    "a record before this one has no `{path}`, so a read has failed; mend the source, or remove it"
                ));
            }
            self.has_value = true;
            if self.records.is_none() {
                let mut around = self.levels[..depth].iter();
                let list = around.rposition(|level| matches!(level, Level::Array));
                let depth = list.map_or(0, |at| at + 1);
                self.records = Some((depth, self.path_to(depth)));
            }
        }
        Ok(())
    }

    fn close_object(&mut self) {
        if let Some((depth, path)) = &self.records
            && *depth == self.levels.len()
            && !std::mem::take(&mut self.has_value)
        {
            self.is_value_missing |= *path == self.path();
        }
    }

    /// Returns whether `byte`, which is in no string, is data.
    fn take_mark(&mut self, byte: u8) -> Result<bool, Problem> {
        let empty = || "a value is empty, so a read has failed; mend the source, or remove it";
        if let (b',' | b'}', Some((depth, has_data))) = (byte, self.keeping)
            && depth == self.levels.len()
        {
            self.keeping = has_data.then_some(None).ok_or_else(empty)?;
        }
        match byte {
            b'"' => (self.is_in_string, self.string) = (true, Vec::new()),
            b'[' | b'{' if self.levels.len() == DEEPEST => {
                return Err(format!("the JSON is nested over {DEEPEST} deep"));
            }
            b'[' => self.levels.push(Level::Array),
            b'{' => {
                if let Some((_, true)) = self.keeping.take() {
                    return Err("an object stands among the values".into());
                }
                self.levels.push(Level::Object(None));
            }
            b']' | b'}' => match (self.levels.pop(), byte) {
                (Some(Level::Array), b']') => {}
                (Some(Level::Object(_)), b'}') => self.close_object(),
                _ => return Err("the brackets of the JSON do not match".into()),
            },
            b':' if self.keeping.is_none() => self.begin_value(),
            b',' => {}
            _ if byte.is_ascii_whitespace() => {}
            _ if self.levels.is_empty() => return Err("text that is not JSON follows it".into()),
            _ => return Ok(self.keeping.is_some()),
        }
        Ok(false)
    }
}

impl Rewrite for Json {
    fn rewrite(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), Problem> {
        for &byte in text {
            let is_escaped = std::mem::take(&mut self.is_escaped);
            let is_data = match byte {
                _ if !self.is_in_string => self.take_mark(byte)?,
                b'\\' if !is_escaped => {
                    self.is_escaped = true;
                    continue;
                }
                b'"' if !is_escaped => {
                    if self.keeping.is_some() && self.string.is_empty() {
                        return Err("a string is empty, so a read has failed; remove it".into());
                    }
                    self.is_in_string = false;
                    false
                }
                _ => {
                    (self.string).extend((self.string.len() < LONGEST_KEY).then_some(byte));
                    // Base64 may have `\/`, and `\n` where it was wrapped. The parser names others.
                    let is_kept = self.keeping.is_some() && !(is_escaped && b"nr".contains(&byte));
                    out.extend((is_kept && is_escaped && byte != b'/').then_some(b'\\'));
                    is_kept
                }
            };
            if is_data {
                self.keep()?;
            }
            // A `]` divides values as a blank does, and also ends a draw.
            out.push(if is_data || byte == b']' {
                byte
            } else {
                blank(byte)
            });
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Vec<u8>) -> Result<(), Problem> {
        if !self.levels.is_empty() {
            return Err("the JSON is cut short; fetch or save it again".into());
        }
        let wanted = &self.wanted[1..];
        match self.found {
            Some(_) => Ok(()),
            None => Err(format!(
                "no key `{wanted}` holds numbers or strings; {}",
                suggestion(wanted, &self.keys)
            )),
        }
    }

    fn describe(&self, log: &mut Log) {
        let key = |path| DecodingStep::Key { path };
        log.steps.extend(self.found.clone().map(key));
    }
}
