//! Opens the data sets of an assessment, and remarks on what is wrong with them.

use std::path::Path;

use anyhow::{Result, ensure};
use randlab_batteries::sp800_90b::MAX_WIDTH;
use randlab_input::{BitOrder, Decoding, Input, Origin};
use randlab_schema::Format;
use randlab_system::Monitor;

use super::judge::Remarks;
use super::order::sort_naturally;
use super::request::AssessRequest;
use super::restarts::{self, RestartData};
use super::samples::{self, BLOCK, Bits, Length, SampleFile};
use crate::study::members;

/// A capture, its name for people and its name for a file.
pub struct RawCapture {
    pub name: String,
    pub file_name: String,
    pub file: SampleFile,
}

/// Opens what a request names.
pub struct Reader<'a> {
    pub request: &'a AssessRequest,
    pub monitor: &'a Monitor,
    pub scratch: &'a Path,
    pub remarks: &'a mut Remarks,
}

impl Reader<'_> {
    /// The bits that `--keep-bits` takes from samples that were read `width` bits wide.
    pub fn kept_bits(&self, width: u32) -> Result<Option<Bits>> {
        let Some(mask) = self.request.data.decoding.keep_bits else {
            return Ok(None);
        };
        let bits = Bits(mask.bits());
        ensure!(
            bits.count() <= MAX_WIDTH.into(),
            "SP 800-90B takes at most {MAX_WIDTH} bits a sample, and `--keep-bits` keeps {}; leave it out, and the best bits are found for you",
            bits.count()
        );
        if self.request.decoding().keep_bits.is_some() {
            return Ok(None);
        }
        ensure!(
            bits.0 <= Bits::lowest(width).0,
            "`--keep-bits {bits}` names a bit that {width}-bit samples lack; give their `--bit-width`"
        );
        Ok(Some(bits))
    }

    /// `opened` stands for the first capture.
    pub fn open_captures(
        &mut self,
        mut opened: Option<Input>,
        out: &Path,
    ) -> Result<Vec<RawCapture>> {
        let data = &self.request.data;
        let mut members = members::list(data, out)?;
        sort_naturally(&mut members, |member| &member.shown);
        let length = data.choices.limits.bytes.map_or(
            Length::Usual {
                live_samples: BLOCK,
            },
            Length::Bytes,
        );
        let mut captures: Vec<RawCapture> = Vec::new();
        for member in members {
            let decoding = self.request.decoding();
            let input = match opened.take() {
                Some(input) => input,
                None => samples::open(&member.origin, &decoding, data.asked(), self.monitor)?,
            };
            let file = SampleFile::of(input, &decoding, length, self.scratch)?;
            let name = member.shown;
            if let Some(first) = captures.first() {
                ensure!(
                    file.width() == first.file.width(),
                    "`{name}` and `{}` have samples of different widths; give `--format` and `--bit-width`",
                    first.name
                );
            }
            if let Some(twin) = captures
                .iter()
                .find(|other| other.file.record.sha256 == file.record.sha256)
            {
                self.remarks.warnings.push(format!(
                    "`{name}` holds the very same samples as `{}`",
                    twin.name
                ));
            }
            self.remarks.add_reading(&name, &file);
            captures.push(RawCapture {
                name,
                file_name: member.name,
                file,
            });
        }
        self.remark_on_width(&captures);
        Ok(captures)
    }

    pub fn open_restarts(&mut self, width: u32) -> Result<Option<RestartData>> {
        let Some(path) = &self.request.restart else {
            return Ok(None);
        };
        let data = restarts::read(
            path,
            &self.request.decoding(),
            self.scratch,
            self.remarks,
            self.monitor,
        )?;
        ensure!(
            data.as_ref().is_none_or(|data| data.width == width),
            "`{}` has samples of another width than the raw data; give `--format` and `--bit-width`",
            path.display()
        );
        Ok(data)
    }

    /// A conditioner's output has no samples of its own, so the captures' format flags do not apply.
    pub fn open_conditioned(&mut self) -> Result<Option<SampleFile>> {
        let open = |path: &Path| {
            let bits = Decoding {
                bit_width: Some(1),
                ..Decoding::default()
            };
            SampleFile::open(
                &Origin::Path(path.to_owned()),
                &bits,
                Length::Samples(8 * BLOCK),
                self.scratch,
                self.monitor,
            )
        };
        let file = self.request.conditioned.as_deref().map(open).transpose()?;
        Ok(file.inspect(|file| self.remarks.add_reading(&file.record.path, file)))
    }

    fn remark_on_width(&mut self, captures: &[RawCapture]) {
        let (decoding, Some(first)) = (&self.request.data.decoding, captures.first()) else {
            return;
        };
        if first.file.width() == 1 {
            return;
        }
        if decoding.bit_order == Some(BitOrder::Lsb) {
            self.remarks.not_done.push("The check for hum and drift, which needs whole samples that are not reversed. Leave out `--bit-order`.".to_owned());
        }
        let is_bit_by_bit = matches!(
            first.file.record.format,
            Format::Bits | Format::BitBytes | Format::Symbols
        );
        if is_bit_by_bit && decoding.bit_width.is_none() {
            let remark = format!(
                "`{}` holds single bits, which were taken eight to a sample. If each is a sample, give `--bit-width 1`",
                first.name
            );
            // A claim that is meant for one bit would pass on eight of almost any source.
            match self.request.claim.is_some_and(|claim| claim <= 1.0) {
                true => self
                    .remarks
                    .gaps
                    .push(remark + ", and otherwise `--bit-width 8`."),
                false => self.remarks.warnings.push(remark),
            }
        }
    }
}
