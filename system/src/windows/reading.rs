//! Reads that give up after a while. Windows cannot poll a pipe, so a thread waits for it.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use windows_sys::Win32::Devices::Communication::{COMMTIMEOUTS, SetCommTimeouts};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::IO::CancelSynchronousIo;

use crate::{READ_BYTES, SourceKind};

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn duplicate(open: impl AsHandle) -> io::Result<File> {
    Ok(open.as_handle().try_clone_to_owned()?.into())
}

pub enum Reader {
    /// It never keeps a reader waiting.
    Stored(File),
    Live(Waiter),
}

impl Reader {
    /// A file without a `path` is standard input or a pipe.
    pub fn of(mut file: File, path: Option<&Path>) -> io::Result<(SourceKind, Self)> {
        // SAFETY: the handle is open.
        let kind = match unsafe { GetFileType(file.as_raw_handle()) } {
            FILE_TYPE_DISK => {
                let kind = match file.metadata() {
                    Ok(metadata) => SourceKind::File {
                        length: metadata.len().saturating_sub(file.stream_position()?),
                        path: path.map(std::path::absolute).transpose()?,
                    },
                    Err(_) => SourceKind::Disk,
                };
                return Ok((kind, Self::Stored(file)));
            }
            // The terminals of MSYS2 and Git are pipes.
            FILE_TYPE_PIPE if !file.is_terminal() => SourceKind::Pipe,
            _ => {
                wait_for_first_byte(&file);
                // Nothing here alters the bytes as a Unix terminal does.
                SourceKind::Device { is_terminal: false }
            }
        };
        Ok((kind, Self::Live(Waiter::start(file)?)))
    }

    /// Reads what there is, or gives nothing after `timeout`.
    pub fn read_within(
        &mut self,
        buffer: &mut [u8],
        timeout: Duration,
    ) -> io::Result<Option<usize>> {
        match self {
            Self::Stored(file) => file.read(buffer).map(Some),
            Self::Live(waiter) => waiter.read_within(buffer, timeout),
        }
    }
}

/// A serial port keeps the timeouts of its last user, under which a pause may look like its end.
fn wait_for_first_byte(device: &File) {
    let timeouts = COMMTIMEOUTS {
        ReadIntervalTimeout: u32::MAX,
        ReadTotalTimeoutMultiplier: u32::MAX,
        ReadTotalTimeoutConstant: u32::MAX - 1,
        ..COMMTIMEOUTS::default()
    };
    // SAFETY: the handle is open. Any other device refuses the call.
    unsafe { SetCommTimeouts(device.as_raw_handle(), &raw const timeouts) };
}

/// A thread that reads only when it is asked, so that nothing unwanted is taken from a pipe.
pub struct Waiter {
    empty: Sender<Vec<u8>>,
    filled: Receiver<io::Result<Vec<u8>>>,
    thread: JoinHandle<()>,
    /// What has come and is not yet passed on. None while the thread reads.
    held: Option<io::Cursor<Vec<u8>>>,
}

impl Waiter {
    fn start(mut file: File) -> io::Result<Self> {
        let ((empty, asked), (answer, filled)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let thread = thread::Builder::new().spawn(move || {
            for mut buffer in asked {
                let count = file.read(&mut buffer);
                let _ = answer.send(count.map(|count| {
                    buffer.truncate(count);
                    buffer
                }));
            }
        })?;
        let held = Some(io::Cursor::default());
        Ok(Self {
            empty,
            filled,
            thread,
            held,
        })
    }

    fn read_within(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        let is_used_up =
            |held: &mut io::Cursor<Vec<u8>>| held.position() == held.get_ref().len() as u64;
        if let Some(mut empty) = self.held.take_if(is_used_up).map(io::Cursor::into_inner) {
            empty.resize(buffer.len().min(READ_BYTES), 0);
            self.empty.send(empty).map_err(io::Error::other)?;
        }
        let held = match &mut self.held {
            Some(held) => held,
            None => match self.filled.recv_timeout(timeout) {
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                answer => {
                    let held = self.held.insert(io::Cursor::default());
                    *held.get_mut() = answer.map_err(io::Error::other)??;
                    held
                }
            },
        };
        held.read(buffer).map(Some)
    }
}

impl Drop for Waiter {
    /// Ends a read that still waits, which would keep a serial port from being opened again.
    fn drop(&mut self) {
        // SAFETY: the thread's handle is open.
        unsafe { CancelSynchronousIo(self.thread.as_raw_handle()) };
    }
}
