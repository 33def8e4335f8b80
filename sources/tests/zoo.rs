//! The zoo against the C programs that PractRand's figures were measured on.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use randlab_sources::zoo::{self, LONG, Layout, MEMBERS, Member};

#[test]
#[ignore = "needs a C compiler and ../shared"]
fn members_give_the_bytes_of_the_c_zoo() {
    compare("zoo", MEMBERS);
    compare("long", LONG);
}

fn compare(name: &str, members: &[Member]) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../shared/zoo/{name}.c"));
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let built = Command::new("cc")
        .args(["-O2", "-o"])
        .args([&program, &source])
        .arg("-lm")
        .status();
    assert!(built.unwrap().success());

    for member in members {
        let megabytes = if member.name.starts_with("hw_late") {
            201
        } else {
            2
        };
        let arguments = [member.name, &format!("{megabytes}000000"), "7"];
        let mut child = Command::new(&program)
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stream, mut expected) = (member.stream(7), vec![0; 1_000_000]);
        for _ in 0..megabytes {
            child
                .stdout
                .as_mut()
                .unwrap()
                .read_exact(&mut expected)
                .unwrap();
            assert!(
                stream.next_bytes(expected.len()) == expected,
                "{}",
                member.name
            );
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn layouts_rewrite_each_word() {
    let stream = || zoo::find("good_pcg32").unwrap().stream(1);
    let word = u32::from_le_bytes(stream().next_bytes(4).try_into().unwrap());
    for (layout, expected) in [
        (Layout::BigEndian, word.to_be_bytes()),
        (
            Layout::ReversedLittleEndian,
            word.reverse_bits().to_le_bytes(),
        ),
        (Layout::ReversedBigEndian, word.reverse_bits().to_be_bytes()),
    ] {
        assert_eq!(stream().written(layout).next_bytes(4), expected);
    }
}
