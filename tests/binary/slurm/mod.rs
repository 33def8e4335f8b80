//! Studies on a real Slurm.

mod cluster;
mod sites;
mod stand_ins;

use std::fs;
use std::process::{Child, Stdio};

use cluster::Cluster;
use randlab_testkit::{Lab, Ran, TestSource, eventually, interrupt};

const STUDY: &str = "run a.bin b.hex c.bin --suite ent,borel,p1-t0";

/// Three inputs, and a real `ent` that hangs on `c.bin` for as long as the file `hang` exists.
fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.write("a.bin", TestSource::Chacha20.bytes(400_000, 1));
    lab.write("b.hex", hex::encode(TestSource::Chacha20.bytes(400_000, 2)));
    lab.write("c.bin", TestSource::Chacha20.bytes(400_000, 3));
    let script = r#"
        case $PWD in */c/.randlab-scratch/*)
            if [ -e "$LAB/hang" ]; then
                echo "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" > "$LAB/hanging.part"
                mv "$LAB/hanging.part" "$LAB/hanging"
                while [ -e "$LAB/hang" ]; do sleep 0.1; done
            fi
        esac
        exec ent "$@""#;
    lab.stand_in("ent", script);
    for program in ["sbatch", "squeue", "scancel", "scontrol"] {
        lab.use_real(program);
    }
    lab
}

fn start(lab: &Lab, cluster: &Cluster, arguments: &str) -> Child {
    start_with(&[], lab, cluster, arguments)
}

fn start_with(variables: &[(&str, &str)], lab: &Lab, cluster: &Cluster, arguments: &str) -> Child {
    let mut command = lab.command();
    command.envs(variables.iter().copied());
    command
        .args(arguments.split(' '))
        .env("SLURM_CONF", cluster.configuration());
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

/// The Slurm id of the task that hangs, once it does.
fn hanging_task(lab: &Lab) -> String {
    eventually("a task hangs", || lab.path("hanging").exists());
    let task = lab.read("hanging").trim().to_owned();
    fs::remove_file(lab.path("hanging")).unwrap();
    task
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn a_cancelled_task_is_an_error_and_resuming_gives_the_local_result() {
    let (lab, cluster) = (lab(), Cluster::start());
    lab.randlab(&format!("{STUDY} --out local")).exits(0);

    lab.write("hang", "");
    let study = start(
        &lab,
        &cluster,
        &format!("{STUDY} --out 100%j --executor slurm --slurm-arg --comment=wafer"),
    );
    let task = hanging_task(&lab);
    let request = cluster.ask(&format!("squeue -h -j {task} -o %C,%m,%l,%k"));
    assert_eq!(request, "1,512M,16:00,wafer");
    cluster.ask(&format!("scancel {task}"));
    finish(study)
        .exits(3)
        .says("submitted 9 tasks")
        .says(&format!("Slurm task {task} was cancelled"));
    assert_eq!(
        lab.json("100%j/c/manifest.json")["results"][0]["status"],
        "error"
    );

    fs::remove_file(lab.path("hang")).unwrap();
    finish(start(&lab, &cluster, "run --resume --out 100%j"))
        .exits(0)
        .says("submitted 1 task ");
    for file in [
        "study.csv",
        "a/summary.csv",
        "b/summary.csv",
        "c/summary.csv",
    ] {
        assert_eq!(
            lab.read(&format!("100%j/{file}")),
            lab.read(&format!("local/{file}")),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn ctrl_c_cancels_the_jobs_and_detached_ones_are_collected_later() {
    let (lab, cluster) = (lab(), Cluster::start());
    let run = |flags: &str| {
        start(
            &lab,
            &cluster,
            &format!("run b.hex c.bin --suite ent --out out --executor slurm {flags}"),
        )
    };
    finish(run("--slurm-arg=--partition=absent"))
        .exits(2)
        .says("invalid partition");

    lab.write("hang", "");
    let study = run("--force");
    hanging_task(&lab);
    interrupt(&study);
    finish(study).exits(130).says("cancelling Slurm job");
    assert_eq!(cluster.ask("squeue -h"), "");

    finish(run("--force --detach"))
        .exits(0)
        .says("No verdict yet");
    hanging_task(&lab);
    finish(run("--force")).exits(2).says("in use");
    finish(run("--resume --detach"))
        .exits(0)
        .says("No verdict yet");
    let collecting = run("--resume");
    fs::remove_file(lab.path("hang")).unwrap();
    finish(collecting)
        .exits(0)
        .says("2 of 2 suites are already done");
    assert!(
        !lab.path("out/.randlab-scratch").exists() && !lab.path("out/b/.randlab-scratch").exists()
    );
}

#[test]
#[ignore = "needs Slurm, munge and ent"]
fn each_test_of_a_crush_battery_is_a_task_and_only_lost_ones_run_again() {
    let (lab, cluster) = (lab(), Cluster::start());
    crate::crush::stand_in(&lab, "good");
    let run = "run --generator yes --format raw --suite testu01-small-crush \
               --set testu01-small-crush.tests=1,8,10";
    lab.randlab(&format!("{run} --out local")).exits(0);

    fs::remove_file(lab.path("calls")).unwrap();
    lab.write("break-8", "");
    finish(start(
        &lab,
        &cluster,
        &format!("{run} --out out --executor slurm"),
    ))
    .exits(3)
    .says("submitted 3 tasks")
    .says("test 8: ");
    assert_eq!(lab.read("calls").matches("on a node").count(), 3);

    fs::remove_file(lab.path("break-8")).unwrap();
    finish(start(&lab, &cluster, "run --resume --out out"))
        .exits(0)
        .says("submitted 1 task ");
    assert_eq!(lab.read("calls").lines().count(), 4);
    assert_eq!(lab.read("out/summary.csv"), lab.read("local/summary.csv"));
}
