//! Ctrl-C, Ctrl-Break, and the closing of the console.

use std::io;
use std::sync::{Mutex, PoisonError};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use super::checked;
use crate::Cancel;

type Listener = Mutex<Option<Cancel>>;

static ON_INTERRUPT: Listener = Mutex::new(None);
static ON_HANGUP: Listener = Mutex::new(None);

/// Stops the work on Ctrl-C and Ctrl-Break.
pub fn cancel_on_interrupt(cancel: &Cancel) -> io::Result<()> {
    listen(&ON_INTERRUPT, cancel)
}

/// Stops the work when its console closes.
pub fn cancel_on_hangup(cancel: &Cancel) -> io::Result<()> {
    listen(&ON_HANGUP, cancel)
}

fn listen(listener: &Listener, cancel: &Cancel) -> io::Result<()> {
    *listener.lock().unwrap_or_else(PoisonError::into_inner) = Some(cancel.clone());
    // SAFETY: the handler is a function, so it lives as long as the process.
    checked(unsafe { SetConsoleCtrlHandler(Some(handle), true.into()) })
}

/// Windows calls it on a thread of its own, and calls no other handler if it gives true.
extern "system" fn handle(event: u32) -> i32 {
    let is_interrupt = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
    let listener = if is_interrupt {
        &ON_INTERRUPT
    } else {
        &ON_HANGUP
    };
    let Some(cancel) = listener
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone()
    else {
        return false.into();
    };
    cancel.request_or_exit();
    if is_interrupt {
        return true.into();
    }
    // A closing console ends the process once this returns, and otherwise allows it a few seconds.
    loop {
        std::thread::park();
    }
}
