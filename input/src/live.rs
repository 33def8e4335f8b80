//! Reading a source that may fall silent, or a generator that may fail.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use randlab_system::Monitor;
use randlab_system::{ExitReason, Interruptible, Producer};

/// After this long without data, the user is told. A person begins to wonder at about this point.
const NOTED_SILENCE: Duration = Duration::from_secs(3);

/// What to do while a source gives nothing.
#[derive(Clone, Default)]
pub struct Waiting {
    pub monitor: Monitor,
    /// After this long, the source counts as having failed.
    pub timeout: Option<Duration>,
}

/// How a source ended before it was told to.
pub struct EarlyEnd {
    pub is_failure: bool,
    what: String,
    stderr: String,
}

impl EarlyEnd {
    /// A sentence such as "the generator ended `when`".
    pub fn describe(&self, when: &str) -> String {
        match self.stderr.as_str() {
            "" => format!("{} {when}", self.what),
            stderr => format!("{} {when}; it said: {stderr}", self.what),
        }
    }
}

pub struct Live<R> {
    pub early_end: Arc<OnceLock<EarlyEnd>>,
    source: Interruptible<R>,
    generator: Option<Producer>,
    waiting: Waiting,
    has_noted_silence: bool,
}

impl<R: AsFd> Live<R> {
    pub fn new(source: Interruptible<R>, generator: Option<Producer>, waiting: &Waiting) -> Self {
        // Fewer, larger reads make a pipe faster. 1 MiB is the most that Linux allows by default.
        #[cfg(target_os = "linux")]
        let _ = nix::fcntl::fcntl(&source, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20));
        Self {
            early_end: Arc::default(),
            source,
            generator,
            waiting: waiting.clone(),
            has_noted_silence: false,
        }
    }

    /// False if the source stayed silent until the timeout.
    fn wait(&mut self) -> io::Result<bool> {
        let timeout = self.waiting.timeout.unwrap_or(Duration::MAX);
        if self.has_noted_silence || timeout <= NOTED_SILENCE {
            return self.source.wait(timeout);
        }
        if self.source.wait(NOTED_SILENCE)? {
            return Ok(true);
        }
        self.has_noted_silence = true;
        self.waiting.monitor.note(format_args!(
            "the source has given no data for {} s; still waiting, until Ctrl-C or `--timeout`",
            NOTED_SILENCE.as_secs()
        ));
        self.source.wait(timeout - NOTED_SILENCE)
    }

    fn end(&self, what: String, is_failure: bool, stderr: String) {
        let _ = self.early_end.set(EarlyEnd {
            is_failure,
            what,
            stderr,
        });
    }
}

impl<R: Read + AsFd> Read for Live<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() || self.early_end.get().is_some() {
            return Ok(0);
        }
        if !self.wait()? {
            let timeout = humantime::format_duration(self.waiting.timeout.unwrap_or_default());
            let what = format!("the source was silent for {timeout}, the `--timeout`,");
            self.end(what, true, String::new());
            return Ok(0);
        }
        let count = self.source.read(buffer)?;
        if let Some(generator) = self.generator.take_if(|_| count == 0) {
            let (reason, stderr) = generator.finish()?;
            let what = match reason {
                ExitReason::Exited(0) => "the generator ended".to_owned(),
                ExitReason::TimedOut => "the generator closed its output".to_owned(),
                reason => format!("the generator {reason}"),
            };
            self.end(what, !reason.is_success(), stderr);
        }
        Ok(count)
    }
}
