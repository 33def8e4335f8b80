//! SIGINT, SIGTERM and SIGHUP.

use std::io;

use nix::libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, sigaction};
use signal_hook::iterator::Signals;

use crate::Cancel;

/// Also makes a write past the limit on file sizes an ordinary error, where it would kill silently.
pub fn cancel_on_interrupt(cancel: &Cancel) -> io::Result<()> {
    signal_hook::flag::register(SIGXFSZ, Default::default())?;
    cancel_on(&[SIGINT, SIGTERM], cancel)
}

/// Stops the work when its terminal closes, except under `nohup`.
#[allow(unsafe_code)]
pub fn cancel_on_hangup(cancel: &Cancel) -> io::Result<()> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    let is_ignored = unsafe {
        let mut action: sigaction = std::mem::zeroed();
        sigaction(SIGHUP, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == SIG_IGN
    };
    cancel_on(if is_ignored { &[] } else { &[SIGHUP] }, cancel)
}

fn cancel_on(signals: &[i32], cancel: &Cancel) -> io::Result<()> {
    let (mut signals, cancel) = (Signals::new(signals)?, cancel.clone());
    std::thread::spawn(move || {
        signals.forever().for_each(|_| cancel.request_or_exit());
    });
    Ok(())
}
