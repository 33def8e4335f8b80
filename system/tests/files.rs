use std::fs::{self, TryLockError};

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
