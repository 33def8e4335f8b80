//! A real one-node Slurm on loopback, private to one test.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use randlab_testkit::{TestSource, eventually, interrupt};
use tempfile::TempDir;

pub struct Cluster {
    folder: TempDir,
    daemons: Vec<Child>,
}

impl Cluster {
    pub fn start() -> Self {
        Self::with("")
    }

    /// With more lines in its `slurm.conf`.
    pub fn with(settings: &str) -> Self {
        let mut cluster = Self {
            folder: tempfile::tempdir().unwrap(),
            daemons: Vec::new(),
        };
        let root = cluster.folder.path().display().to_string();
        let ask = |program: &str, flag: &str| stdout(Command::new(program).arg(flag));
        let (host, user) = (ask("hostname", "-s"), ask("id", "-un"));
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [controller_port, node_port] =
            listeners.map(|listener| listener.local_addr().unwrap().port());
        let configuration = format!(
            "ClusterName=randlab\nSlurmctldHost={host}(127.0.0.1)\n\
             SlurmctldPort={controller_port}\nSlurmdPort={node_port}\n\
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n\
             SlurmUser={user}\nSlurmdUser={user}\nAuthType=auth/munge\nAuthInfo=socket={root}/munge.socket\n\
             StateSaveLocation={root}/state\nSlurmdSpoolDir={root}/spool\n\
             SlurmctldPidFile={root}/slurmctld.pid\nSlurmdPidFile={root}/slurmd.pid\n\
             ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n\
             SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU_Memory\n\
             SchedulerParameters=batch_sched_delay=0,sched_interval=1\n\
             SlurmdParameters=config_overrides\nReturnToService=2\n\
             NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8192\n\
             PartitionName=main Nodes=ALL Default=YES State=UP\n{settings}\n"
        );
        fs::write(cluster.configuration(), configuration).unwrap();
        let key = format!("{root}/munge.key");
        fs::write(
            &key,
            TestSource::Chacha20.bytes(128, controller_port.into()),
        )
        .unwrap();
        fs::set_permissions(&key, fs::Permissions::from_mode(0o600)).unwrap();

        let munge_files = [
            ("socket", "socket"),
            ("key-file", "key"),
            ("pid-file", "pid"),
            ("seed-file", "seed"),
        ];
        let munge_files = munge_files.map(|(flag, file)| format!("--{flag}={root}/munge.{file}"));
        cluster.launch(
            "munged",
            &[
                &["--foreground".to_owned(), "--force".to_owned()],
                &munge_files[..],
            ]
            .concat(),
        );
        eventually("munged listens", || {
            cluster.folder.path().join("munge.socket").exists()
        });
        cluster.launch("slurmctld", &["-D".to_owned()]);
        cluster.launch("slurmd", &["-D".to_owned()]);
        eventually("the node is idle", || {
            cluster.ask("sinfo -h -o %T") == "idle"
        });
        cluster
    }

    pub fn configuration(&self) -> PathBuf {
        self.folder.path().join("slurm.conf")
    }

    /// The output of one of Slurm's programs, whose arguments are split at spaces.
    pub fn ask(&self, line: &str) -> String {
        let mut words = line.split(' ');
        stdout(
            Command::new(words.next().unwrap())
                .args(words)
                .env("SLURM_CONF", self.configuration()),
        )
    }

    fn launch(&mut self, daemon: &str, arguments: &[String]) {
        let log = fs::File::create(self.folder.path().join(format!("{daemon}.log"))).unwrap();
        let mut command = Command::new(format!("/usr/sbin/{daemon}"));
        command
            .args(arguments)
            .env("SLURM_CONF", self.configuration());
        let child = command.stdout(Stdio::null()).stderr(log).spawn();
        self.daemons
            .push(child.unwrap_or_else(|error| panic!("this test needs `{daemon}`: {error}")));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.ask("scancel --partition=main");
            for daemon in ["munged", "slurmctld", "slurmd"] {
                let log = fs::read_to_string(self.folder.path().join(format!("{daemon}.log")));
                eprintln!("{daemon}:\n{}", log.unwrap_or_default());
            }
        }
        for daemon in self.daemons.iter_mut().rev() {
            interrupt(daemon);
            daemon.wait().unwrap();
        }
    }
}

fn stdout(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("this test needs {command:?}: {error}"));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
