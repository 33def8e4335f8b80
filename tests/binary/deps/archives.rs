//! Unpacking.

use super::server::Server;
use super::*;

fn lab_for(archive: &[u8]) -> Lab {
    lab_with(&pinned(&Server::serving(archive).url, archive))
}

fn zip(name: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive
        .start_file(name, zip::write::SimpleFileOptions::default())
        .unwrap();
    archive.write_all(engine().as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn zip_and_bzip2_are_unpacked_and_inner_links_kept() {
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2
        .write_all(&tar(&[
            ("src/engine.sh", "-> ../real.sh"),
            ("real.sh", &engine()),
        ]))
        .unwrap();
    for archive in [zip("toy/engine.sh"), bzip2.finish().unwrap()] {
        install(&lab_for(&archive), "").exits(0);
    }
}

#[test]
fn an_entry_that_leaves_its_folder_is_refused() {
    let outside = lab();
    let absolute = outside.path("escaped").display().to_string();
    for name in ["../../../escaped", &absolute] {
        for archive in [tar_gz(&[(name, "x")]), zip(name)] {
            let lab = lab_for(&archive);
            assert_refused(&lab, "", "outside the folder");
            assert!(!lab.path("tools/escaped").exists() && !outside.path("escaped").exists());
        }
    }
}

#[test]
fn nothing_is_written_through_a_link() {
    let outside = lab();
    let link = format!("-> {}", outside.path("bin").display());
    let archive = tar_gz(&[
        ("out", &link),
        ("out/escaped", "x"),
        ("engine.sh", &engine()),
    ]);
    install(&lab_for(&archive), "").exits(0);
    assert!(!outside.path("bin/escaped").exists());
}

#[test]
fn an_archive_that_would_fill_the_disk_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_path("huge").unwrap();
    header.set_mode(0o644);
    header.set_size(1 << 32);
    header.set_cksum();
    assert_refused(&lab_for(header.as_bytes()), "", "limit of 512 MiB");
}

#[test]
fn a_broken_download_without_a_pin_is_not_cached() {
    let whole = release();
    let lab = lab_with(&unpinned(&Server::serving(&whole[..whole.len() - 6]).url));
    assert_refused(&lab, "", "cannot unpack");
    assert!(!lab.path("tools/_sources/ent.archive").exists());
}
