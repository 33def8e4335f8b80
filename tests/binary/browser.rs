//! The report as Chromium lays it out.

use std::process::Command;

use randlab_testkit::{Lab, TestSource};
use serde::Deserialize;

/// The report has no script, so a page around it measures it: on a desktop, and on a dark phone.
const MEASURING_PAGE: &str = r##"<!doctype html>
<iframe src="out/report.html" width="1280" height="720" style="color-scheme: light"></iframe>
<iframe src="out/report.html" width="375" height="667" style="color-scheme: dark"></iframe>
<script>
onload = () => {
  const views = [...document.querySelectorAll("iframe")].map(({ contentWindow: view }) => {
    const all = selector => [...view.document.querySelectorAll(selector)];
    const inSight = element => element.getBoundingClientRect().bottom <= view.innerHeight;
    const openFolds = all("details[open]").length;
    all("details").forEach(fold => fold.open = true);
    return {
      first_screen: all("#verdict .verdict, h1").filter(inSight).map(each => each.innerText),
      pictures_on_first_screen: all("figure svg").filter(inSight).length,
      open_folds: openFolds,
      overflow: view.document.documentElement.scrollWidth - view.innerWidth,
      bitmap_width: all("img")[0].naturalWidth,
      brightness: +view.getComputedStyle(view.document.body).backgroundColor.match(/\d+/)[0],
      outside_references: all("script, :is([src], link):not([src^='data:'], [href^='data:'])").length,
      broken_links: all("a").filter(link => !view.document.getElementById(link.hash.slice(1))).length,
    };
  });
  document.body.innerHTML = `<output>${JSON.stringify(views)}</output>`;
};
</script>"##;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --allow-file-access-from-files \
    --dump-dom";

#[derive(Debug, Deserialize)]
struct View {
    first_screen: Vec<String>,
    pictures_on_first_screen: u32,
    open_folds: u32,
    overflow: i32,
    bitmap_width: u32,
    brightness: u8,
    outside_references: u32,
    broken_links: u32,
}

fn measure(lab: &Lab) -> [View; 2] {
    let page = lab.write("measure.html", MEASURING_PAGE);
    let output = Command::new("chromium")
        .args(FLAGS.split_whitespace())
        // Chromium will not start as root with its sandbox.
        .args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", lab.path("profile").display()))
        .arg(format!("file://{}", page.display()))
        .output()
        .expect("this test needs `chromium` on PATH");
    let document = String::from_utf8_lossy(&output.stdout);
    let json = document
        .split("<output>")
        .nth(1)
        .and_then(|rest| rest.split('<').next());
    json.and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_else(|| panic!("{output:?}"))
}

#[test]
#[ignore = "needs chromium"]
fn the_first_screen_shows_the_fault_on_a_desktop_and_a_phone() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Biased, 1_250_000);
    lab.randlab("run input.bin --out out --suite nist-sts,ent,borel")
        .exits(1);
    let [desktop, phone] = measure(&lab);
    for view in [&desktop, &phone] {
        let expected = ["FAIL", "The top bit of every 64th byte is stuck at 1."];
        assert_eq!(view.first_screen, expected);
        assert!(
            view.pictures_on_first_screen > 0 && view.overflow <= 0,
            "{view:?}"
        );
        assert_eq!(view.bitmap_width, 256);
        assert_eq!(
            [view.open_folds, view.outside_references, view.broken_links],
            [0; 3]
        );
    }
    assert!(
        desktop.brightness > 200 && phone.brightness < 50,
        "{desktop:?} {phone:?}"
    );
}
