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

struct Level {
    is_array: bool,
    /// Where in the path its own key stands, once the `:` after that has come.
    start: usize,
}

#[derive(Default)]
pub struct Json {
    /// A key, or the end of a path such as `random.data`, in lower case after a dot.
    wanted: String,
    /// The whole path at which it was first found.
    found: Option<String>,
    levels: Vec<Level>,
    /// The latest key of each open object, each after a dot.
    path: String,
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

    fn path(&self) -> &str {
        self.path.get(1..).unwrap_or_default()
    }

    fn open(&mut self, is_array: bool) {
        let start = self.path.len();
        self.levels.push(Level { is_array, start });
    }

    /// The `:` after a key has come.
    fn begin_value(&mut self) {
        if let Some(level) = self.levels.last().filter(|level| !level.is_array) {
            self.path.truncate(level.start);
            self.path.push('.');
            self.path.push_str(&String::from_utf8_lossy(&self.string));
        }
        let lower = (!self.path.is_ascii()).then(|| self.path.to_lowercase());
        let (path, wanted) = (
            lower.as_ref().unwrap_or(&self.path).as_bytes(),
            self.wanted.as_bytes(),
        );
        let end = &path[path.len().saturating_sub(wanted.len())..];
        // A whole path that is given with its leading dot names nothing deeper.
        if wanted.len() > 1
            && (end.eq_ignore_ascii_case(wanted) || path.eq_ignore_ascii_case(&wanted[1..]))
        {
            self.keeping = Some((self.levels.len(), false));
        }
        // They are named only if the wanted one is never found.
        if self.found.is_none()
            && self.keys.len() < MOST_KEYS
            && !self.keys.iter().any(|key| key == self.path())
        {
            self.keys.push(self.path().to_owned());
        }
    }

    /// A character of a wanted value has come.
    fn keep(&mut self) -> Result<(), Problem> {
        if let Some((depth, false)) = self.keeping {
            self.keeping = Some((depth, true));
            let path = self.path.get(1..).unwrap_or_default();
            let first = self.found.get_or_insert_with(|| path.to_owned());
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
                let list = around.rposition(|level| level.is_array);
                let depth = list.map_or(0, |at| at + 1);
                let end = self
                    .levels
                    .get(depth)
                    .map_or(self.path.len(), |level| level.start);
                self.records = Some((depth, self.path.get(1..end).unwrap_or_default().to_owned()));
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
            b'"' => {
                self.is_in_string = true;
                self.string.clear();
            }
            b'[' | b'{' if self.levels.len() == DEEPEST => {
                return Err(format!("the JSON is nested over {DEEPEST} deep"));
            }
            b'[' => self.open(true),
            b'{' => {
                if let Some((_, true)) = self.keeping.take() {
                    return Err("an object stands among the values".into());
                }
                self.open(false);
            }
            b']' | b'}' => {
                let level = self
                    .levels
                    .pop()
                    .filter(|level| level.is_array == (byte == b']'));
                let level = level.ok_or("the brackets of the JSON do not match")?;
                self.path.truncate(level.start);
                if !level.is_array {
                    self.close_object();
                }
            }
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
