//! Histogram files: what can be made of them, and what is refused.

use std::fs::{self, File};

use flamekiln::histogram::Reader;
use flamekiln::render::Tally;
use libtest_mimic::Trial;

use super::{Desk, SMALL, XFORMS, ends};
use crate::support::{checkout, flame, trial};

const RESUME: &str = "render a.flame --histogram a.hist --resume";

/// Also holds `a.hist`.
fn saved() -> Desk {
    let desk = Desk::new(SMALL);
    desk.render("--histogram a.hist");
    desk
}

fn tonemap_equals_a_render_with_its_settings() {
    let desk = saved();
    for (options, extension) in [
        ("--set gamma=2.2 --set brightness=9 --depth 16", "png"),
        ("--set estimator_radius=1 --set filter=0.8 --set filter_shape=hamming", "png"),
        ("--set estimator_radius=0", "exr"),
    ] {
        desk.render(&format!("{options} -o drawn.{extension}"));
        desk.run(&format!("tonemap a.hist {options} -o mapped.{extension}"));
        desk.assert_same(&format!("mapped.{extension}"), &format!("drawn.{extension}"));
    }
    desk.run("render a.flame -o drawn.png");
    desk.run("tonemap a.hist --opaque -o mapped.png");
    desk.assert_same("mapped.png", "drawn.png");
}

/// Changes the last byte of `"rendering":N`, and then the description's checksum.
fn of_another_version(mut file: Vec<u8>) -> Vec<u8> {
    let tail = file.len() - 20;
    let text = tail - u32::from_le_bytes(file[tail..][..4].try_into().unwrap()) as usize;
    let comma = text + file[text..].iter().position(|&byte| byte == b',').unwrap();
    file[comma - 1] ^= 1;
    let checksum = crc32fast::hash(&file[text..tail]);
    file[tail + 4..][..4].copy_from_slice(&checksum.to_le_bytes());
    file
}

fn another_rendering_version_is_developed_and_resumed() {
    let desk = saved();
    desk.render("--quality 20 --histogram old.hist -o half.png");
    desk.write("old.hist", of_another_version(desk.read("old.hist")));
    desk.run("tonemap old.hist -o mapped.png");
    desk.assert_same("mapped.png", "half.png");
    assert!(desk.render("--histogram old.hist --resume").contains("began this histogram"));
    assert!(desk.read("old.hist") == of_another_version(desk.read("a.hist")));

    fs::copy(checkout("tests/histograms/format-1.hist"), desk.0.path().join("sample.hist")).unwrap();
    assert!(desk.run("tonemap sample.hist -o sample.png").contains("unfinished shards: 1"));
}

fn what_does_not_belong_is_refused() {
    let desk = saved();
    desk.render("--shard 1/2 --histogram half.hist");
    desk.render("--shard 2/2 --histogram seed.hist --seed 5");
    desk.write("b.flame", flame(SMALL, &XFORMS.replace("0.7", "0.6")));
    desk.run("render b.flame --shard 2/2 --histogram b.hist");

    desk.write("version.hist", of_another_version(desk.read("half.hist")));

    let before = desk.read("a.hist");
    for (arguments, why) in [
        ("tonemap a.hist half.hist", "half.hist overlaps a.hist"),
        ("tonemap half.hist half.hist", "overlaps"),
        ("tonemap half.hist b.hist", "different genomes"),
        ("tonemap half.hist seed.hist", "seed"),
        ("tonemap a.hist version.hist", "rendering version"),
        ("tonemap a.hist --set rotate=5", "another camera"),
        ("tonemap a.hist --set supersample=1", "another supersample"),
        ("tonemap a.hist --set quality=80", "another quality"),
        ("tonemap a.hist --set estimator_radius=4", "gutter of 7 bins, and these filters need 9"),
        ("tonemap a.flame", "not a flamekiln histogram"),
        (&format!("{RESUME} --quality 39"), "lower quality"),
        (&format!("{RESUME} --shard 1/2"), "another shard"),
        (&format!("{RESUME} --precision double"), "another precision"),
        ("render b.flame --histogram a.hist --resume", "other xforms"),
    ] {
        desk.refuses(arguments, why);
    }
    assert!(desk.read("a.hist") == before);
    ends(&mut desk.command("render a.flame b.flame --histogram a.hist"), 2, "one flame");
    ends(&mut desk.command("render a.flame --histogram a.flame"), 2, "overwrite an input");
}

fn damage_is_named_and_nothing_is_overwritten() {
    let desk = saved();
    let sound = desk.read("a.hist");
    let changed = |at: usize| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat();
    for (damaged, why) in [
        (sound[..sound.len() / 2].to_vec(), "a.hist: the histogram is cut off"),
        (Vec::new(), "cut off"),
        (changed(sound.len() / 2), "corrupted, in its sums"),
        (changed(sound.len() - 99), "corrupted, in its description"),
    ] {
        desk.write("a.hist", &damaged);
        desk.refuses("tonemap a.hist", why);
        desk.refuses(&format!("{RESUME} --quality 50"), why);
        assert!(desk.read("a.hist") == damaged);
    }
}

/// A limit on the size of files makes writes fail partway, as a full disk does.
#[cfg(unix)]
fn a_full_disk_spares_the_last_checkpoint() {
    let desk = saved();
    let (before, script) =
        (desk.read("a.hist"), format!(r#"trap "" XFSZ; ulimit -f 16; "$FLAMEKILN" {RESUME} --quality 50"#));
    ends(desk.program("sh").args(["-c", &script]), 1, "cannot write a.hist: File too large");
    assert!(desk.read("a.hist") == before);
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 4, "no temporary file remains");
    #[cfg(target_os = "linux")]
    desk.refuses("render a.flame --histogram /dev/full", "No space left");
}

/// The file is never made again: every later version must read it, or raise the format's version.
fn the_sample_of_format_1_is_read() {
    let mut reader = Reader::new(File::open(checkout("tests/histograms/format-1.hist")).unwrap()).unwrap();
    let (description, grid) = (reader.description().clone(), reader.description().grid());
    assert_eq!((grid.size, grid.supersample, grid.gutter, grid.passes), ([12, 8], 2, 3, 2));
    assert_eq!((description.seed, description.steps, description.shards, description.hit), (7, 9600, 3, 1020.0));
    assert_eq!(description.gaps(0..9600), [0..3200, 6400..9600]);
    assert_eq!(description.tally(), Tally { steps: 3200, bad: 0, hidden: 0, plotted: 3200 });
    assert_eq!(description.read_genome(&Default::default()).unwrap().name, "sample");
    // The flame's one xform sends every sample to the point (2.25, -1.25), in orange.
    let (columns, mut expected) = (grid.columns() as usize, vec![[0; 4]; 30 * 22]);
    expected[(11 - 3) * columns + 15 + 4] = [1020, 512, 0, 1020].map(|part| part * 1600);
    for pass in 0..2 {
        let mut sums = vec![[0; 4]; columns * grid.rows() as usize];
        reader.add_rows(pass, 0, 0, &mut sums).unwrap();
        assert!(sums == expected);
    }
}

pub fn trials() -> Vec<Trial> {
    let tests = [
        ("tonemap_equals_a_render_with_its_settings", tonemap_equals_a_render_with_its_settings as fn()),
        ("what_does_not_belong_is_refused", what_does_not_belong_is_refused),
        ("another_rendering_version_is_developed_and_resumed", another_rendering_version_is_developed_and_resumed),
        ("damage_is_named_and_nothing_is_overwritten", damage_is_named_and_nothing_is_overwritten),
        #[cfg(unix)]
        ("a_full_disk_spares_the_last_checkpoint", a_full_disk_spares_the_last_checkpoint),
        ("the_sample_of_format_1_is_read", the_sample_of_format_1_is_read),
    ];
    tests.map(|(name, test)| trial(format!("large::files::{name}"), &[], test)).into()
}
