//! Signals become requests to stop.

use anyhow::Result;
use randlab_system::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::exit::Exit;

/// Also makes a write past the limit on file sizes an ordinary error, where it would kill silently.
pub fn cancel_on_interrupt(cancel: &Cancel) -> Result<()> {
    signal_hook::flag::register(SIGXFSZ, Default::default())?;
    cancel_on(&[SIGINT, SIGTERM], cancel)
}

/// Stops the work when its terminal closes, except under `nohup`.
pub fn cancel_on_hangup(cancel: &Cancel) -> Result<()> {
    match randlab_system::ignores_hangup() {
        true => Ok(()),
        false => cancel_on(&[SIGHUP], cancel),
    }
}

/// The first signal asks everything to stop, the second kills children, and the third exits.
fn cancel_on(signals: &[i32], cancel: &Cancel) -> Result<()> {
    let (mut signals, cancel) = (Signals::new(signals)?, cancel.clone());
    std::thread::spawn(move || {
        signals.forever().take(3).for_each(|_| cancel.request());
        std::process::exit(Exit::Interrupted as i32);
    });
    Ok(())
}
