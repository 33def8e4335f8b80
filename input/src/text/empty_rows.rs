//! Counts the rows of a table, such as `,,`, whose cells are all empty. Each is a missing sample.

use randlab_schema::DecodingStep;
use randlab_schema::text::counted;

use super::syntax::is_line_end;
use crate::decoder::Log;

#[derive(Default)]
pub struct EmptyRows {
    /// The delimiter of the table, if a column is read.
    delimiter: Option<u8>,
    /// Whether the current line has data, and else how many cells and quotes it has begun.
    has_data: bool,
    marks: u8,
    /// Rows count only once there is data both above and below them.
    has_data_above: bool,
    pending: u64,
    count: u64,
}

impl EmptyRows {
    pub fn new(delimiter: Option<u8>) -> Self {
        Self {
            delimiter,
            ..Self::default()
        }
    }

    /// Takes the text in order, cut anywhere.
    pub fn scan(&mut self, text: &[u8]) {
        let Some(&last) = text.last() else { return };
        // Most text has no line that starts as an empty row does, and this has no branches.
        let [delimiter, blank] = match self.delimiter {
            None | Some(b' ') => [b','; 2],
            Some(delimiter) => [delimiter, b' '],
        };
        let starts = [b',', b';', b'"', delimiter, blank];
        let may_start = |byte| {
            starts
                .iter()
                .fold(false, |any, &start| any | (byte == start))
        };
        let pairs = text.iter().zip(&text[1..]);
        let may_have = pairs.fold(may_start(text[0]), |any, (&a, &b)| {
            any | ((a <= b'\r') & (a != b'\t') & may_start(b))
        });
        if !may_have && self.has_data_above && self.marks == 0 && self.pending == 0 {
            self.has_data = !is_line_end(last);
            return;
        }
        for &byte in text {
            match byte {
                b'\n' | b'\r' => {
                    self.pending += u64::from(self.marks >= 2 && self.has_data_above);
                    (self.has_data, self.marks) = (false, 0);
                }
                _ if self.has_data => {}
                b' ' => {}
                // One quote may end a cell that holds a line break, so only two make an empty one.
                b'"' => self.marks = self.marks.saturating_add(1),
                _ if [b',', b';', delimiter].contains(&byte) => self.marks = 2,
                b'\t' => {}
                _ => {
                    self.count += std::mem::take(&mut self.pending);
                    (self.has_data, self.has_data_above, self.marks) = (true, true, 0);
                }
            }
        }
    }

    pub fn describe(&self, log: &mut Log) {
        if let count @ 1.. = self.count {
            log.steps.push(DecodingStep::SkipEmptyRows { count });
            log.warnings.push(format!(
                "left out {} amid the data; if samples were lost there, the tests see the rest as unbroken",
                counted(count, "empty row")
            ));
        }
    }
}
