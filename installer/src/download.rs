//! Fetches a file over HTTP, and the rule for trying again.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow, bail};
use randlab_system::Cancel;
use randlab_system::{Monitor, Unit};
use reqwest::StatusCode;
use reqwest::blocking::Client;

use crate::unpack::check_size;

/// How long a server may stay silent. Sources are fetched in parallel and a timeout is not retried,
/// so behind a firewall that drops packets an install ends after this long for each mirror.
pub const RESPONSE_TIMEOUT: Duration = Duration::from_secs(15);
/// Chosen to outlast a brief outage while adding under ten seconds to a lasting one.
const RETRY_DELAYS: [Duration; 3] = [
    Duration::from_millis(500),
    Duration::from_secs(2),
    Duration::from_secs(5),
];
/// How often a wait checks for Ctrl-C.
const CANCEL_POLL: Duration = Duration::from_millis(50);

/// Why one attempt failed.
pub enum AttemptError {
    /// Another attempt may succeed.
    Transient(Error),
    Permanent(Error),
}

impl<E: Into<Error>> From<E> for AttemptError {
    fn from(error: E) -> Self {
        Self::Permanent(error.into())
    }
}

/// Repeats `attempt` after transient errors, with growing pauses.
pub fn with_retries<T>(
    cancel: &Cancel,
    mut attempt: impl FnMut() -> Result<T, AttemptError>,
) -> Result<T> {
    let mut pauses = RETRY_DELAYS.into_iter();
    loop {
        let pause = match (attempt(), pauses.next()) {
            (Ok(done), _) => return Ok(done),
            (Err(AttemptError::Permanent(error)), _) => return Err(error),
            (Err(AttemptError::Transient(error)), None) => {
                bail!("{error:#} (tried {} times)", RETRY_DELAYS.len() + 1)
            }
            (Err(AttemptError::Transient(_)), Some(pause)) => pause,
        };
        let since = Instant::now();
        while since.elapsed() < pause {
            cancel.check()?;
            thread::sleep(CANCEL_POLL);
        }
    }
}

/// Saves what `url` leads to as `file`.
pub fn download(label: &str, url: &str, file: &Path, monitor: &Monitor) -> Result<()> {
    let transfer = Transfer {
        client: Client::builder()
            .user_agent(concat!("randlab/", env!("CARGO_PKG_VERSION")))
            .timeout(RESPONSE_TIMEOUT)
            .build()?,
        label: label.to_owned(),
        url: url.to_owned(),
        file: file.to_owned(),
        monitor: monitor.clone(),
    };
    // On a thread that can be abandoned, so that neither a silent server nor a name lookup that
    // hangs holds up Ctrl-C.
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        drop(sender.send(with_retries(&transfer.monitor.cancel, || {
            transfer.attempt()
        })))
    });
    loop {
        match receiver.recv_timeout(CANCEL_POLL) {
            Err(RecvTimeoutError::Timeout) => monitor.cancel.check()?,
            received => return received?,
        }
    }
}

struct Transfer {
    client: Client,
    label: String,
    url: String,
    file: PathBuf,
    monitor: Monitor,
}

impl Transfer {
    fn attempt(&self) -> Result<(), AttemptError> {
        let mut response = self.client.get(&self.url).send().map_err(classify)?;
        let status = response.status();
        if status != StatusCode::OK {
            let error = anyhow!("the server answered {status}");
            let is_busy = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS];
            return Err(if status.is_server_error() || is_busy.contains(&status) {
                AttemptError::Transient(error)
            } else {
                AttemptError::Permanent(error)
            });
        }
        let length = response.content_length();
        check_size(length.unwrap_or(0))?;
        let progress = self.monitor.step(&self.label, Unit::Bytes, length);
        let mut file = fs_err::File::create(&self.file)?;
        let (mut buffer, mut received) = (vec![0; 1 << 16], 0);
        loop {
            self.monitor.cancel.check()?;
            let since = Instant::now();
            let count = response.read(&mut buffer).map_err(|_| {
                if since.elapsed() >= RESPONSE_TIMEOUT && received == 0 {
                    return AttemptError::Permanent(timed_out());
                }
                AttemptError::Transient(anyhow!("the transfer was cut off after {received} bytes"))
            })?;
            if count == 0 {
                return Ok(());
            }
            received += count as u64;
            check_size(received)?;
            file.write_all(&buffer[..count])?;
            progress.set(received);
        }
    }
}

pub fn timed_out() -> Error {
    anyhow!(
        "timed out, with no answer for {} s",
        RESPONSE_TIMEOUT.as_secs()
    )
}

fn classify(error: reqwest::Error) -> AttemptError {
    if error.is_timeout() {
        return AttemptError::Permanent(timed_out());
    }
    let (is_connect, is_request) = (error.is_connect(), error.is_request());
    let cause = Error::from(error).root_cause().to_string();
    match (is_connect, is_request) {
        (true, _) => AttemptError::Transient(anyhow!("no connection: {cause}")),
        (_, true) => AttemptError::Transient(anyhow!(cause)),
        _ => AttemptError::Permanent(anyhow!(cause)),
    }
}
