//! The `compare` command, as a user runs it.

use std::path::Path;

use flamekiln::output::{Depth, Destination, Format, Image, RENDERING_KEY};
use libtest_mimic::Trial;

use crate::support::{flamekiln, trial};

/// Runs in a folder of [`pictures`].
type Test = fn(&Path);

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, Test); 5] = [
        ("is_exact_on_pixels", is_exact_on_pixels),
        ("holds_every_limit", holds_every_limit),
        ("explains_a_change_of_version", explains_a_change_of_version),
        ("draws_the_difference", draws_the_difference),
        ("tells_trouble_from_difference", tells_trouble_from_difference),
    ];
    let in_folder =
        |(name, test): (&str, Test)| trial(format!("compare::{name}"), &[], move || test(pictures().path()));
    tests.map(in_folder).into()
}

/// `a`, and `b`, in which one sample of 300 is 30 levels brighter. A number in a name is the rendering version.
fn pictures() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let a = Image { size: [10, 10], alpha: false, depth: Depth::Eight, data: vec![100; 300] };
    let mut b = a.clone();
    b.data[4] += 30;
    let wide = Image { size: [20, 5], ..a.clone() };
    for (name, image) in
        [("a1.png", &a), ("a2.png", &a), ("a1.ppm", &a), ("b1.png", &b), ("b2.png", &b), ("w1.png", &wide)]
    {
        let (path, metadata) = (folder.path().join(name), [(RENDERING_KEY.into(), name[1..2].into())]);
        image.save(&Destination::File(path), Format::from_path(name.as_ref()).unwrap(), &metadata).unwrap();
    }
    folder
}

/// Checks the exit status, and gives all that was printed.
fn compare(folder: &Path, arguments: &str, status: i32) -> String {
    let run = flamekiln().current_dir(folder).arg("compare").args(arguments.split(' ')).assert().code(status);
    String::from_utf8([&run.get_output().stdout[..], &run.get_output().stderr].concat()).unwrap()
}

fn is_exact_on_pixels(folder: &Path) {
    assert_eq!(compare(folder, "a1.png a1.ppm", 0), "same: all 100 pixels are equal\n");
    assert!(
        compare(folder, "a1.png b1.png", 1).starts_with("different: 1 of 100 pixels differ; RMS 1.7321 and largest")
    );
    assert!(compare(folder, "a1.png w1.png --max-rms 255", 1).contains("10x10 and 20x5"));
}

fn holds_every_limit(folder: &Path) {
    for (limits, status) in [
        ("--max-rms 1.74", 0),
        ("--max-rms 1.73", 1),
        ("--max-difference 30", 0),
        ("--max-difference 29 --max-rms 2", 1),
        ("--min-similarity 0.4", 0),
        ("--min-similarity 0.999 --max-difference 30", 1),
    ] {
        let line = compare(folder, &format!("a1.png b1.png --json {limits}"), status);
        let line: serde_json::Value = serde_json::from_str(&line).unwrap();
        assert_eq!(line["ok"], status == 0);
        assert_eq!(line["difference"]["largest_difference"], 30.0);
    }
}

fn explains_a_change_of_version(folder: &Path) {
    let advice = compare(folder, "a1.png b2.png", 1);
    assert!(advice.contains("rendering versions 1 and 2") && advice.contains("--bless"), "{advice}");
    for (pair, status) in [("a1.png b1.png", 1), ("a1.png a2.png", 0), ("a1.ppm b2.png", 1)] {
        assert!(!compare(folder, pair, status).contains("version"));
    }
}

fn draws_the_difference(folder: &Path) {
    compare(folder, "a1.png b1.png --diff new/d.png", 1);
    let image = Image::open(folder.join("new/d.png")).unwrap();
    let colored = image.data.chunks(3).enumerate().filter(|(_, pixel)| pixel[0] != pixel[2]);
    assert_eq!(colored.map(|(at, _)| at).collect::<Vec<_>>(), [1]);
    assert!(compare(folder, "a1.png b1.png --diff ./b1.png", 2).contains("would overwrite an input"));
}

fn tells_trouble_from_difference(folder: &Path) {
    std::fs::write(folder.join("text.png"), "<flame/>").unwrap();
    std::fs::write(folder.join("pointer.png"), "version https://git-lfs.github.com/spec/v1\noid sha256:0\n").unwrap();
    std::fs::write(folder.join("huge.ppm"), "P6 900000 900000 255 ").unwrap();
    for (arguments, cause) in [
        ("a1.png missing.png", "cannot read missing.png"),
        ("text.png a1.png", "not a PNG, JPEG or PPM"),
        ("pointer.png a1.png", "git lfs pull"),
        ("huge.ppm a1.png", "limit"),
        ("a1.png b1.png --max-rms nan", "from 0 to 255"),
        ("a1.png b1.png --diff d.tiff", "not a picture format"),
        ("a1.png b1.png --diff a2.png/d.png", "cannot write a2.png/d.png"),
    ] {
        let message = compare(folder, arguments, 2);
        assert!(message.contains(cause), "{message}");
    }
}
