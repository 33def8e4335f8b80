//! Job objects.

use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::CreatePipe;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::checked;

/// How long killed processes may take to let go of their files.
const DYING: Duration = Duration::from_secs(2);

// The documented `ResumeThread` needs a handle that `Child` does not give out.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// A child and everything that it starts. Windows ends them when the handle closes, even if that is
/// because randlab was killed.
pub struct Members(OwnedHandle);

impl Members {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let members = Self::new()?;
        // Suspended, it starts nothing before it is in the job. In its own group, it gets no Ctrl-C.
        let mut leader =
            (command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP)).spawn()?;
        members.admit(&leader).inspect_err(|_| _ = leader.kill())?;
        Ok((leader, members))
    }

    fn new() -> io::Result<Self> {
        // SAFETY: a job needs neither attributes nor a name.
        let job = unsafe { CreateJobObjectW(null(), null()) };
        checked((!job.is_null()).into())?;
        // SAFETY: the handle is new, and nothing else closes it.
        let members = Self(unsafe { OwnedHandle::from_raw_handle(job) });
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // A program that crashes would otherwise wait until somebody closes a dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (
            JobObjectExtendedLimitInformation,
            size_of_val(&limits) as u32,
        );
        // SAFETY: the job is open, and `limits` has the class and size that are given.
        checked(unsafe { SetInformationJobObject(job, class, (&raw const limits).cast(), size) })?;
        Ok(members)
    }

    fn admit(&self, suspended: &Child) -> io::Result<()> {
        let process = suspended.as_raw_handle();
        // SAFETY: both handles are open.
        checked(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(process) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!(
                "it stays suspended ({status:#x})"
            ))),
        }
    }

    /// Windows has no gentler way that every program obeys.
    pub fn ask_to_stop(&self) {
        self.kill();
    }

    pub fn kill(&self) {
        // SAFETY: the job is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    /// Waits after [`Self::kill`], since a folder cannot be removed while a process is in it.
    pub fn wait(&mut self) {
        let since = Instant::now();
        while self.any_run() && since.elapsed() < DYING {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn any_run(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (
            JobObjectBasicAccountingInformation,
            size_of_val(&counts) as u32,
        );
        let (job, out) = (self.0.as_raw_handle(), (&raw mut counts).cast());
        // SAFETY: the job is open, and `counts` has the class and size that are given.
        unsafe { QueryInformationJobObject(job, class, out, size, null_mut()) };
        counts.ActiveProcesses > 0
    }
}

/// A pipe for much data. That of the standard library holds only 4 KiB.
pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: the call fills in two new handles, which nothing else closes.
    unsafe {
        checked(CreatePipe(
            &raw mut reader,
            &raw mut writer,
            null(),
            1 << 20,
        ))?;
        Ok((
            PipeReader::from_raw_handle(reader),
            PipeWriter::from_raw_handle(writer),
        ))
    }
}

/// Every program ends with an exit code.
pub fn signal_of(_: ExitStatus) -> i32 {
    0
}

pub fn signal_name(_: i32) -> Option<&'static str> {
    None
}

/// Whether this process may install the system's packages, of which Windows has none.
pub fn is_administrator() -> bool {
    false
}
