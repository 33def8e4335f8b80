//! What a one-node Slurm cannot show: a second cluster, and the reasons of later releases.

use randlab_testkit::{Lab, Ran, TestSource};

/// Submits to a Slurm whose job, on the cluster `far`, waits for `reason`.
fn submit(reason: &str, variables: &[(&str, &str)], flags: &[&str]) -> Ran {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, 1000);
    lab.stand_in("sbatch", r#"[ -z "${SBATCH_WAIT+set}" ]; echo '7;far'"#);
    let listing = format!(r#"[ "$SLURM_CLUSTERS" = far ]; echo '7 0 PENDING main {reason}'"#);
    lab.stand_in("squeue", &listing);
    lab.stand_in("scancel", "exit 1");
    let mut command = lab.command();
    command.args("run input.bin --suite ent --executor slurm --detach".split(' '));
    command.args(flags).envs(variables.iter().copied());
    command.output().unwrap().into()
}

#[test]
fn jobs_are_followed_on_the_cluster_that_sbatch_chose() {
    let variables = [("SBATCH_CLUSTERS", "far"), ("SBATCH_WAIT", "1")];
    submit("PartitionTimeLimit", &variables, &[])
        .exits(0)
        .says("job 7 may never start");
    for reason in ["InvalidAccount", "PartitionNodeLimit"] {
        let ran = submit(reason, &variables, &[]).exits(0);
        assert!(!ran.stderr.contains("never start"), "{}", ran.stderr);
    }
}

#[test]
fn what_would_hide_a_job_is_refused() {
    for (word, advice) in [
        ("--cluster=far", "`SLURM_CLUSTERS`"),
        ("--clusters", "`SLURM_CLUSTERS`"),
        ("-Mfar", "`SLURM_CLUSTERS`"),
        ("--wait", "waits for its jobs itself"),
    ] {
        let flag = format!("--slurm-arg={word}");
        submit("None", &[], &[&flag]).exits(2).says(advice);
    }
    submit("None", &[("SBATCH_CLUSTERS", "near,far")], &[])
        .exits(2)
        .says("only one cluster");
    submit("None", &[], &["--slurm-arg=--wait-all-nodes=1"]).exits(0);
}
