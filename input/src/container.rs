//! Files that wrap their data: compressed files are read through, and other kinds are recognised.

use std::io::{self, Read};

use anyhow::{Result, bail};
use randlab_schema::{Compression, DecodingStep, Format};

use crate::array::{NPY_MARK, is_wav};
use crate::reader::Reader;

/// Enough to reach tar's signature, at offset 257.
const SIGNATURE_LENGTH: usize = 262;

/// The most that a compressed file may expand to. A few kilobytes could otherwise fill the disk.
const MOST_EXPANDED_GIB: u64 = 4;

/// Enough for a compressed file that was compressed again by mistake.
const MOST_LAYERS: usize = 3;

/// The logarithm of the most memory that a decompressor may ask for. `zstd --long=31` takes this
/// much, and so does xz's largest dictionary. Only as much is touched as the data fills.
const WINDOW_BITS: u32 = 31;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Compressed(Compression),
    /// `npy` or `wav`.
    Readable(Format),
    Other(&'static str),
}

/// The offset and bytes of each signature. Random bytes match each at most once in 2^32 times.
const OTHERS: [(usize, &[u8], &str); 26] = [
    (0, b"\x04\x22\x4d\x18", "an LZ4 file"),
    (0, b"LZIP", "an lzip file"),
    (5, b"\xff\xff\xff\xff\xff\xff\xff\xff\0", "an LZMA file"),
    (
        0,
        b"PK\x03\x04",
        "a ZIP archive, a spreadsheet or an `.npz` file",
    ),
    (257, b"ustar", "a tar archive"),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"),
    (0, b"Rar!\x1a\x07", "a RAR archive"),
    (0, b"\x89PNG\r\n\x1a\n", "a PNG image"),
    (0, b"GIF87a", "a GIF image"),
    (0, b"GIF89a", "a GIF image"),
    (0, b"II*\0", "a TIFF image"),
    (0, b"MM\0*", "a TIFF image"),
    (0, b"\xff\xd8\xff\xdb\0", "a JPEG image"),
    (8, b"WEBP", "a WebP image"),
    (4, b"ftyp", "an MP4 video or a HEIF image"),
    (0, b"riff\x2e\x91\xcf\x11", "a Wave64 sound"),
    (8, b"AIFF", "an AIFF sound"),
    (8, b"AIFC", "an AIFF sound"),
    (0, b".snd\0\0", "an AU sound"),
    (0, b"caff\0\x01", "a CAF sound"),
    (0, b"fLaC", "a FLAC sound"),
    (0, b"OggS", "an Ogg sound"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"\x89HDF\r\n", "an HDF5 file"),
    (0, b"MATLAB 5.0 MAT", "a MATLAB file"),
    (0, b"PAR1\x15", "a Parquet file"),
];

impl Container {
    /// The kind of file that begins with `start`.
    pub fn of(start: &[u8]) -> Option<Self> {
        use Compression::*;
        let has =
            |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
        let is_name = |name: &[u8]| name.iter().all(u8::is_ascii_alphabetic);
        Some(match *start {
            // RFC 1952: flags, a time, a level and an operating system.
            [0x1f, 0x8b, 8, ..32, _, _, _, _, 0 | 2 | 4, ..20 | 255, ..] => Self::Compressed(Gzip),
            // A frame of data, or the frame of metadata that `pzstd` starts with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Self::Compressed(Zstd),
            [0xff, 0xd8, 0xff, 0xe0..=0xff, _, _, a, b, c, d, ..] if is_name(&[a, b, c, d]) => {
                Self::Other("a JPEG image")
            }
            _ if has(0, b"BM") && has(6, &[0; 4]) => Self::Other("a BMP image"),
            _ if has(0, b"\xfd7zXZ\0") => Self::Compressed(Xz),
            _ if has(0, b"BZh") && has(4, b"1AY&SY") => Self::Compressed(Bzip2),
            _ if has(0, NPY_MARK) => Self::Readable(Format::Npy),
            _ if is_wav(start) => Self::Readable(Format::Wav),
            _ => Self::Other(OTHERS.iter().find(|(at, mark, _)| has(*at, mark))?.2),
        })
    }

    /// What to say when its own bytes are read as data.
    pub fn warning(self) -> String {
        let (kind, advice) = match self {
            Self::Compressed(how) => (format!("a {how} file"), "leave out `--format raw`"),
            Self::Readable(Format::Npy) => ("a NumPy array".into(), "give `--format npy`"),
            Self::Readable(_) => ("a WAV sound".into(), "give `--format wav`"),
            Self::Other(kind) => (kind.into(), "extract it to a file"),
        };
        format!(
            "THE INPUT IS NOT RAW DATA: it looks like {kind}, and is read whole, header and all; \
             to test the data in it, {advice}"
        )
    }
}

/// Makes `reader` give what any compression holds, and returns the kind of file that is then left.
pub fn open(reader: &mut Reader, steps: &mut Vec<DecodingStep>) -> Result<Option<Container>> {
    for _ in 0..=MOST_LAYERS {
        let found = Container::of(reader.peek(SIGNATURE_LENGTH)?);
        let Some(Container::Compressed(compression)) = found else {
            return Ok(found);
        };
        reader.wrap(|bytes| Expanding::new(compression, bytes, MOST_EXPANDED_GIB << 30))?;
        steps.push(DecodingStep::Decompress { compression });
    }
    bail!("it is compressed more than {MOST_LAYERS} times over; decompress it to a file first")
}

/// The content of a compressed stream, up to a limit.
pub struct Expanding {
    compression: Compression,
    inner: Box<dyn Read + Send>,
    bytes_left: u64,
}

impl Expanding {
    /// Each decoder reads on through streams that were joined end to end, as the tools do.
    pub fn new(
        compression: Compression,
        bytes: impl Read + Send + 'static,
        limit: u64,
    ) -> io::Result<Self> {
        use liblzma::stream::{CONCATENATED, Stream};
        let inner: Box<dyn Read + Send> = match compression {
            Compression::Gzip => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
            Compression::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(bytes)),
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::new(bytes)?;
                decoder.window_log_max(WINDOW_BITS)?;
                Box::new(decoder)
            }
            Compression::Xz => {
                let stream = Stream::new_stream_decoder(1 << WINDOW_BITS, CONCATENATED)?;
                Box::new(liblzma::read::XzDecoder::new_stream(bytes, stream))
            }
        };
        Ok(Self {
            compression,
            inner,
            bytes_left: limit,
        })
    }
}

impl Read for Expanding {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.compression;
        let count = self.inner.read(buffer).map_err(|error| {
            io::Error::other(format!(
                "it is a {name} file that is damaged, cut short or followed by other bytes ({error}); \
                 make it again, or give `--format raw` to test its own bytes"
            ))
        })?;
        self.bytes_left = self.bytes_left.checked_sub(count as u64).ok_or_else(|| {
            io::Error::other(format!(
                "it expands to more than {MOST_EXPANDED_GIB} GiB, the limit for a compressed file; \
                 decompress it to a file first, or test its start with `--bytes`"
            ))
        })?;
        Ok(count)
    }
}
