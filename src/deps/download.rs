//! Fetches a file over HTTP, and the rule for trying again.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow, bail};
use randlab_supervisor::Cancel;
use reqwest::StatusCode;
use reqwest::blocking::Client;

use super::unpack::check_size;
use crate::ui;

/// How long a server may stay silent. All sources are fetched at once and silence is not retried,
/// so on a network that swallows packets an install ends after this long for each mirror.
pub const PATIENCE: Duration = Duration::from_secs(15);
const PAUSES: [Duration; 3] = [
    Duration::from_millis(500),
    Duration::from_secs(2),
    Duration::from_secs(5),
];
const CANCEL_POLL: Duration = Duration::from_millis(50);

/// Why one attempt failed.
pub enum Setback {
    /// It may go better in a moment.
    Passing(Error),
    Lasting(Error),
}

impl<E: Into<Error>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self::Lasting(error.into())
    }
}

/// Repeats `attempt` after passing setbacks, with growing pauses.
pub fn with_retries<T>(
    cancel: &Cancel,
    mut attempt: impl FnMut() -> Result<T, Setback>,
) -> Result<T> {
    let mut pauses = PAUSES.into_iter();
    loop {
        let pause = match (attempt(), pauses.next()) {
            (Ok(done), _) => return Ok(done),
            (Err(Setback::Lasting(error)), _) => return Err(error),
            (Err(Setback::Passing(error)), None) => {
                bail!("{error:#} (tried {} times)", PAUSES.len() + 1)
            }
            (Err(Setback::Passing(_)), Some(pause)) => pause,
        };
        let since = Instant::now();
        while since.elapsed() < pause {
            cancel.check()?;
            thread::sleep(CANCEL_POLL);
        }
    }
}

/// Saves what `url` leads to as `file`.
pub fn download(label: &str, url: &str, file: &Path, cancel: &Cancel) -> Result<()> {
    let transfer = Transfer {
        client: Client::builder()
            .user_agent(concat!("randlab/", env!("CARGO_PKG_VERSION")))
            .timeout(PATIENCE)
            .build()?,
        label: label.to_owned(),
        url: url.to_owned(),
        file: file.to_owned(),
        cancel: cancel.clone(),
    };
    // On a thread that can be abandoned, so that neither a silent server nor a name lookup that
    // hangs holds up Ctrl-C.
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(with_retries(&transfer.cancel, || transfer.attempt()))));
    loop {
        match receiver.recv_timeout(CANCEL_POLL) {
            Err(RecvTimeoutError::Timeout) => cancel.check()?,
            received => return received?,
        }
    }
}

struct Transfer {
    client: Client,
    label: String,
    url: String,
    file: PathBuf,
    cancel: Cancel,
}

impl Transfer {
    fn attempt(&self) -> Result<(), Setback> {
        let mut response = self.client.get(&self.url).send().map_err(unanswered)?;
        let status = response.status();
        if status != StatusCode::OK {
            let error = anyhow!("the server answered {status}");
            let is_busy = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS];
            return Err(if status.is_server_error() || is_busy.contains(&status) {
                Setback::Passing(error)
            } else {
                Setback::Lasting(error)
            });
        }
        let length = response.content_length().unwrap_or(0);
        check_size(length)?;
        let bar = ui::byte_bar(length, &self.label);
        let mut file = fs_err::File::create(&self.file)?;
        let (mut buffer, mut received) = (vec![0; 1 << 16], 0);
        loop {
            self.cancel.check()?;
            let since = Instant::now();
            let count = response.read(&mut buffer).map_err(|_| {
                if since.elapsed() >= PATIENCE && received == 0 {
                    return Setback::Lasting(silence());
                }
                Setback::Passing(anyhow!("the transfer was cut off after {received} bytes"))
            })?;
            if count == 0 {
                return Ok(());
            }
            received += count as u64;
            check_size(received)?;
            file.write_all(&buffer[..count])?;
            bar.set_length(length.max(received));
            bar.set_position(received);
        }
    }
}

pub fn silence() -> Error {
    anyhow!("timed out, with no answer for {} s", PATIENCE.as_secs())
}

fn unanswered(error: reqwest::Error) -> Setback {
    if error.is_timeout() {
        return Setback::Lasting(silence());
    }
    let (is_connect, is_request) = (error.is_connect(), error.is_request());
    let cause = Error::from(error).root_cause().to_string();
    match (is_connect, is_request) {
        (true, _) => Setback::Lasting(anyhow!("no connection: {cause}")),
        (_, true) => Setback::Passing(anyhow!(cause)),
        _ => Setback::Lasting(anyhow!(cause)),
    }
}
