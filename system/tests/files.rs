use std::fs::{self, TryLockError};
use std::io::Read;
use std::thread;
use std::time::Duration;

use randlab_system::files;

#[test]
fn a_folder_is_held_alone_or_shared() {
    let [one, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let is_held = || {
        matches!(
            files::lock_folder(&one.path().join(".")),
            Err(TryLockError::WouldBlock)
        )
    };
    let alone = files::lock_folder(one.path()).unwrap();
    assert!(is_held() && files::lock_folder(other.path()).is_ok());
    drop(alone);
    let shared = [(); 2].map(|()| files::share_folder(one.path()).unwrap());
    assert!(is_held());
    drop(shared);
    assert!(!is_held());
}

#[test]
fn any_usable_name_can_be_written_replaced_and_listed() {
    let folder = tempfile::tempdir().unwrap();
    let mut names =
        ["aux", "NUL.tar.gz", "com1.json", "dot.", "熵 é", "com10"].map(files::usable_name);
    assert!(names[4..] == ["熵 é", "com10"] && (names[2] == "com1.json") == cfg!(unix));
    for name in &names {
        let path = folder.path().join(name);
        files::write(&path, "old").unwrap();
        files::write(&path, "new").unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "new");
    }
    let listed = fs::read_dir(folder.path())
        .unwrap()
        .map(|it| it.unwrap().file_name());
    let mut listed = Vec::from_iter(listed.flat_map(|name| name.into_string()));
    listed.sort();
    names.sort();
    assert_eq!(listed, names);
    assert!(files::free_bytes(folder.path()).unwrap() > 0);
}

#[test]
fn a_reader_sees_a_replaced_file_whole() {
    const LENGTH: usize = 100_000;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    files::write(&path, [0; LENGTH]).unwrap();
    // Windows may refuse to replace a file while it is open.
    let mut held = fs::File::open(&path).unwrap();
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            (1..=20).for_each(|round| files::write(&path, [round; LENGTH]).unwrap());
        });
        thread::sleep(Duration::from_millis(20));
        let mut old = Vec::new();
        held.read_to_end(&mut old).unwrap();
        drop(held);
        assert!(old == [0; LENGTH]);
        while !writer.is_finished() {
            let seen = fs::read(&path).unwrap();
            assert!(seen == [seen[0]; LENGTH]);
            thread::sleep(Duration::from_millis(1));
        }
    });
    assert!(fs::read(&path).unwrap() == [20; LENGTH]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
