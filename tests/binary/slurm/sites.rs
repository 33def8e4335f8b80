//! Clusters and environments that are not at Slurm's defaults.

use std::fs;

use randlab_testkit::{eventually, interrupt};

use super::{Cluster, finish, hanging_task, lab, start, start_with};

const RUN: &str = "run b.hex c.bin --suite ent --out out --force --executor slurm";

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn a_users_filters_neither_hide_jobs_nor_keep_them_from_being_cancelled() {
    let (lab, cluster) = (lab(), Cluster::with("PartitionName=other Nodes=ALL"));
    let filters = [
        ("SQUEUE_PARTITION", "other"),
        ("SQUEUE_STATES", "PD"),
        ("SQUEUE_NAMES", "mine"),
        ("SCANCEL_PARTITION", "other"),
    ];
    lab.write("hang", "");
    let study = start_with(&filters, &lab, &cluster, RUN);
    hanging_task(&lab);
    interrupt(&study);
    finish(study).exits(130).says("cancelling Slurm job");
    assert_eq!(cluster.ask("squeue -h"), "");

    fs::remove_file(lab.path("hang")).unwrap();
    finish(start_with(&filters, &lab, &cluster, RUN)).exits(0);
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn a_job_that_is_never_listed_is_waited_for_until_its_results_are_there() {
    let (lab, cluster) = (lab(), Cluster::start());
    fs::remove_file(lab.path("bin/squeue")).unwrap();
    lab.stand_in(
        "squeue",
        r#"echo >> "$LAB/asked"; exec squeue "$@" --name=other"#,
    );
    lab.write("hang", "");
    lab.write("asked", "");
    let study = start(&lab, &cluster, RUN);
    eventually("squeue is asked", || !lab.read("asked").is_empty());
    hanging_task(&lab);
    eventually("squeue is asked again", || lab.read("asked").len() > 2);
    fs::remove_file(lab.path("hang")).unwrap();
    finish(study).exits(0).says("does not list job");
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn a_waiting_job_says_why_and_one_that_can_never_start_is_an_error() {
    let cluster = Cluster::with("PartitionName=short Nodes=ALL MaxTime=5");
    let lab = lab();
    let run = |flags: &str| start(&lab, &cluster, &format!("{RUN} {flags}"));
    let mut too_long = run("--slurm-arg=--partition=short");
    eventually("randlab stops", || too_long.try_wait().unwrap().is_some());
    finish(too_long)
        .exits(3)
        .says("can never start: Slurm gives the reason PartitionTimeLimit")
        .says("--slurm-arg=--time=");
    assert_eq!(cluster.ask("squeue -h"), "");

    finish(run(
        "--slurm-arg=--partition=short --slurm-arg=--time=5 --slurm-arg=--begin=now+4",
    ))
    .exits(0)
    .says("is waiting: BeginTime");

    cluster.ask("scontrol update PartitionName=main State=DOWN");
    let patient = run("--slurm-arg=--partition=main");
    eventually("the job waits", || {
        cluster.ask("squeue -h -o %r") == "PartitionDown"
    });
    cluster.ask("scontrol update PartitionName=main State=UP");
    finish(patient).exits(0);
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn memory_may_be_given_for_each_cpu() {
    let (lab, cluster) = (lab(), Cluster::start());
    lab.write("hang", "");
    let study = start(
        &lab,
        &cluster,
        &format!("{RUN} --slurm-arg=--mem-per-cpu=1G"),
    );
    let task = hanging_task(&lab);
    assert_eq!(cluster.ask(&format!("squeue -h -j {task} -o %m")), "1G");
    fs::remove_file(lab.path("hang")).unwrap();
    finish(study).exits(0);
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn arrays_are_no_longer_than_the_cluster_allows() {
    let (lab, cluster) = (lab(), Cluster::with("MaxArraySize=2"));
    finish(start(&lab, &cluster, &RUN.replace("run ", "run a.bin ")))
        .exits(0)
        .says("submitted 3 tasks");
    let indices = cluster.ask("squeue -h -r -t all -S i -o %K");
    assert_eq!(
        indices.split_whitespace().collect::<Vec<_>>(),
        ["0", "1", "0"]
    );
}
