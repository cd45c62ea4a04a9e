//! The `animate` command, as a user runs it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::Assert;
use flamekiln::genome::{self, ReadOptions};
use flamekiln::golden::Difference;
use flamekiln::output::{Depth, Image};
use libtest_mimic::Trial;

use crate::support::{Need, binary, flame, flamekiln, trial};

pub const SIZE: [u32; 2] = [64, 48];
/// Two estimates of one noise level differ by a few per cent at this size.
pub const NOISE_MARGIN: f64 = 1.1;

/// The xforms of three flames. They differ in number, and only one has a final xform.
const SYSTEMS: [&str; 3] = [
    r#"<xform weight="1" color="0" linear="1" coefs="0.6 0.2 -0.1 0.5 -0.5 0.2"/>
       <xform weight="1" color="1" linear="0.7" swirl="0.3" coefs="0.5 -0.2 0.3 0.4 0.5 0.1"/>
       <xform weight="0.6" color="0.5" sinusoidal="1" coefs="0.4 0 0 0.6 0 -0.6"/>"#,
    r#"<xform weight="1" color="0.2" linear="1" coefs="0.3 0.5 -0.4 0.4 -0.3 -0.3"/>
       <xform weight="0.8" color="0.9" julia="0.7" coefs="0.7 0.1 -0.1 0.6 0.3 0.3"/>
       <finalxform color="0" symmetry="1" linear="0.8" bubble="0.4" coefs="1 0 0 1 0.1 0"/>"#,
    r#"<xform weight="1" color="1" linear="1" coefs="0.5 0 0 0.5 -0.6 0"/>
       <xform weight="1" color="0" linear="0.6" horseshoe="0.4" coefs="0.5 0.3 -0.3 0.5 0.4 0.4"/>"#,
];

/// A file of keyframes, four frames apart, each with these attributes.
pub fn keyframes(count: usize, attributes: &str) -> String {
    let key = |index: usize| {
        let (time, pan, [width, height]) = (4 * index, index % 2 * 2, SIZE);
        let own = format!(r#"time="{time}" size="{width} {height}" scale="20" center="0.{pan} 0.1" quality="200""#);
        flame(&format!(r#"{own} gamma="3" estimator_radius="2" {attributes}"#), SYSTEMS[index % 3])
    };
    format!("<flames>{}</flames>", (0..count).map(key).collect::<String>())
}

/// A folder that holds `a.flame`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(xml: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        std::fs::write(folder.join("a.flame"), xml).unwrap();
        folder
    }

    pub fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    /// The name and contents of each file in a subfolder.
    pub fn files(&self, path: &str) -> BTreeMap<String, Vec<u8>> {
        let read = |file: PathBuf| (file.file_name().unwrap().to_str().unwrap().into(), std::fs::read(file).unwrap());
        self.join(path).read_dir().unwrap().map(|entry| read(entry.unwrap().path())).collect()
    }

    fn animate(&self, options: &str) -> Assert {
        flamekiln().current_dir(&self.0).args(["animate", "a.flame"]).args(options.split_whitespace()).assert()
    }

    /// The frames, by way of stdout.
    fn frames(&self, options: &str) -> Vec<Image> {
        let run = self.animate(&format!("-o - {options}")).success();
        let frames = run.get_output().stdout.chunks((SIZE[0] * SIZE[1] * 3) as usize);
        frames.map(|data| Image { size: SIZE, alpha: false, depth: Depth::Eight, data: data.into() }).collect()
    }
}

pub fn rms(a: &Image, b: &Image) -> f64 {
    Difference::between(a, b).expect("the sizes are equal").rms
}

pub fn said(run: Assert) -> String {
    String::from_utf8_lossy(&run.get_output().stderr).into()
}

pub fn trials() -> Vec<Trial> {
    let plain: [(&str, fn()); 8] = [
        ("loops_and_joins_do_not_jump", loops_and_joins_do_not_jump),
        ("smooth_takes_any_number_of_keys", smooth_takes_any_number_of_keys),
        ("blur_keeps_the_framing", blur_keeps_the_framing),
        ("a_frame_is_the_same_however_it_is_reached", a_frame_is_the_same_however_it_is_reached),
        ("resume_keeps_only_what_it_would_draw", resume_keeps_only_what_it_would_draw),
        ("printed_genomes_are_the_frames", printed_genomes_are_the_frames),
        ("a_collection_keeps_each_framing", a_collection_keeps_each_framing),
        ("says_what_is_wrong", says_what_is_wrong),
    ];
    let mut trials = Vec::from(plain.map(|(name, test)| trial(format!("animate::{name}"), &[], test)));
    trials.push(trial("animate::makes_a_video", &["ffmpeg", "ffprobe"].map(Need::Program), makes_a_video));
    trials.push(trial("animate::leaves_whole_files_when_interrupted", &[Need::Program("kill")], is_interrupted));
    for (name, frame, attributes) in [
        ("box", 2, ""),
        ("at_a_key", 4, r#"supersample="2""#),
        ("passes", 1, r#"passes="2" interpolation_type="linear""#),
        ("smooth", 5, r#"interpolation="smooth""#),
        ("gaussian", 6, r#"temporal_filter_type="gaussian" temporal_filter_width="2""#),
        ("exp", 9, r#"temporal_filter_type="exp" temporal_filter_exp="2" temporal_filter_width="1.5""#),
    ] {
        let test = move || blur_agrees_with_flam3(frame, attributes);
        trials.push(trial(format!("animate::blur_agrees_with_flam3::{name}"), &[Need::Program("flam3-animate")], test));
    }
    trials
}

fn blur_agrees_with_flam3(frame: u32, attributes: &str) {
    let xml = keyframes(4, &format!(r#"temporal_samples="100" {attributes}"#));
    // Under an uneven shutter, flam3's density estimation counts samples where ours weighs them: see docs/flam3.md.
    let is_even = !attributes.contains("temporal_filter_type");
    let folder = Folder::with(&if is_even { xml } else { xml.replace(r#"radius="2""#, r#"radius="0""#) });
    let theirs = ["1", "2", "3", "4"].map(|seed| {
        let variables = [("in", "a.flame"), ("out", "b.png"), ("nthreads", "1"), ("bits", "64"), ("isaac_seed", seed)];
        let mut flam3 = assert_cmd::Command::new("flam3-animate");
        flam3.current_dir(&folder.0).envs(variables).env("frame", frame.to_string()).assert().success();
        Image::open(folder.join("b.png")).unwrap()
    });
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let pairs = (0..theirs.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let noise = mean(pairs.map(|(a, b)| rms(&theirs[a], &theirs[b])).collect());
    let distance = |options: String| {
        let ours = &folder.frames(&format!("--begin {frame} --end {frame} {options}"))[0];
        mean(theirs.iter().map(|theirs| rms(ours, theirs)).collect())
    };
    let blurred = mean((0..4).map(|seed| distance(format!("--seed {seed}"))).collect());
    let sharp = distance("--temporal-samples 1".into());
    println!("flam3's noise is {noise:.3}; ours differs by {blurred:.3}, and by {sharp:.3} without blur");
    assert!(blurred <= NOISE_MARGIN * noise && sharp > 2.0 * noise);
}

fn loops_and_joins_do_not_jump() {
    // The step into a join's frame and the step out of it, against the steps on either side.
    let check = |frames: &[Image], join: usize| {
        let steps = [0, 1, 2, 3].map(|at| rms(&frames[join - 2 + at], &frames[join - 1 + at]));
        let (most, skip) = (NOISE_MARGIN * steps[0].max(steps[3]), rms(&frames[join - 1], &frames[join + 1]));
        println!("the steps are {steps:.2?}, and skipping a frame would make one of {skip:.2}");
        assert!(steps[1].max(steps[2]) <= most && skip > most && steps[1].min(steps[2]) > 0.0);
    };
    let folder = Folder::with(&keyframes(3, r#"temporal_samples="20""#));
    let whole = folder.frames("--index 0 --loop 60 --quality 10");
    assert_eq!(whole.len(), 60);
    check(&[&whole[58..], &whole[..3]].concat(), 2);
    for join in [180, 360, 540, 720] {
        let range = format!("--begin {} --end {}", join - 2, join + 2);
        check(&folder.frames(&format!("--loop 180 --blend 180 --stagger 0.3 --quality 100 {range}")), 2);
    }
}

fn smooth_takes_any_number_of_keys() {
    for count in 2..=4 {
        let [smooth, linear] = ["smooth", "linear"].map(|kind| {
            Folder::with(&keyframes(count, &format!(r#"interpolation="{kind}""#)))
                .frames("--temporal-samples 1 --quality 40")
        });
        assert_eq!(smooth.len(), 4 * (count - 1));
        // Only a segment with a key beyond each end can curve, and it still passes through its own keys.
        for (number, (smooth, linear)) in smooth.iter().zip(&linear).enumerate() {
            let (difference, curves) = (rms(smooth, linear), count == 4 && (5..8).contains(&number));
            assert_eq!(difference > 5.0, curves, "frame {number} of {count} keys differs by {difference}");
            assert!(smooth.data.iter().any(|&level| level > 100));
        }
    }
}

fn blur_keeps_the_framing() {
    let key = |time: u32| {
        let view = r#"size="64 48" scale="14" zoom="0.7" rotate="30" center="0.3 -0.2" supersample="2" quality="100""#;
        flame(&format!(r#"time="{time}" {view}"#), SYSTEMS[0])
    };
    let folder = Folder::with(&format!("<flames>{}{}</flames>", key(0), key(1)));
    let [blurred, sharp, reseeded] = ["", "--temporal-samples 1", "--temporal-samples 1 --seed 1"];
    let [blurred, sharp, reseeded] = [blurred, sharp, reseeded].map(|options| folder.frames(options).remove(0));
    let moved = folder.frames("--set scale=14.5").remove(0);
    let noise = rms(&sharp, &reseeded);
    assert!(rms(&blurred, &reseeded) <= NOISE_MARGIN * noise && rms(&moved, &reseeded) > 2.0 * noise);
}

fn a_frame_is_the_same_however_it_is_reached() {
    let folder = Folder::with(&keyframes(2, ""));
    let animate = |options: &str| folder.animate(&format!("--loop 2 --blend 3 --quality 10 {options}")).success();
    animate("-o all/");
    let all = folder.files("all");
    assert!(all.keys().cloned().eq((0..7).map(|number| format!("a-{number:05}.png"))));
    for options in ["--end 2", "--begin 3 --end 3 --threads 1", "--begin 4"] {
        animate(&format!("-o ranges/ {options}"));
    }
    for (shard, files) in [(1, 3), (2, 5), (3, 7)] {
        animate(&format!("-o shards/a-%05d.png --shard {shard}/3"));
        assert_eq!(folder.files("shards").len(), files);
    }
    animate("-o resumed/ --shard 2/3");
    assert!(said(animate("-o resumed/ --resume")).contains("kept 2 of 7"));
    for other in ["ranges", "shards", "resumed"] {
        assert!(folder.files(other) == all, "{other}");
    }
    assert!(animate("-o - --format png").get_output().stdout == all.values().flatten().copied().collect::<Vec<_>>());
    let pixels = all.keys().flat_map(|name| Image::open(folder.join("all").join(name)).unwrap().data);
    assert!(animate("-o -").get_output().stdout == pixels.collect::<Vec<_>>());
    assert!(said(animate("-o none.mp4 --shard 8/8")).contains("no frame"));
}

fn resume_keeps_only_what_it_would_draw() {
    let xml = keyframes(3, r#"temporal_samples="8""#).replace(r#"quality="200""#, r#"quality="4""#);
    let folder = Folder::with(&xml);
    let keeps = |options: &str, kept: u32| {
        let said = said(folder.animate(&format!("--resume {options}")).success());
        assert!(said.contains(&format!("kept {kept} of")), "{options}: {said}");
    };
    for format in ["png", "jpg", "exr"] {
        let options = format!("-o {format}/%d.{format} --end 2");
        keeps(&options, 0);
        let whole = folder.files(format);
        let (name, bytes) = whole.first_key_value().unwrap();
        std::fs::write(folder.join(format).join(name), &bytes[..bytes.len() - 100]).unwrap();
        keeps(&options, 2);
        assert!(folder.files(format) == whole);
    }
    keeps("-o jpg/%d.jpg --end 2 --jpeg-quality 50", 0);
    for change in ["--seed 1", "--quality 5", "--depth 16", "--transparent", "--precision double", "--stagger 1"] {
        folder.animate("-o one.png --begin 2 --end 2").success();
        keeps(&format!("-o one.png --begin 2 --end 2 {change}"), 0);
    }
    // Frame 4 is the middle key itself, and only its shutter sees the last one.
    keeps("-o edited/", 0);
    std::fs::write(folder.join("a.flame"), xml.replace("0.5 0 0 0.5 -0.6 0", "0.5 0 0 0.5 -0.7 0")).unwrap();
    keeps("-o edited/", 4);
}

fn printed_genomes_are_the_frames() {
    let folder = Folder::with(&keyframes(2, ""));
    let options = "--loop 2 --blend 4 --quality 10 --temporal-samples 1 --begin 1 --end 5";
    let xml = folder.animate(&format!("{options} --print-genomes")).success().get_output().stdout.clone();
    assert_eq!(folder.files("").len(), 1);
    let flames = genome::read(&xml, &ReadOptions::default()).unwrap();
    assert_eq!(flames.into_iter().map(|flame| flame.genome.unwrap().time).collect::<Vec<_>>(), [1., 2., 3., 4., 5.]);
    let stills = flamekiln().args(["render", "-", "-o", "-", "--format", "ppm"]).write_stdin(xml).assert().success();
    let frames = folder.animate(&format!("{options} -o - --format ppm")).success();
    assert!(stills.get_output().stdout == frames.get_output().stdout);
}

fn a_collection_keeps_each_framing() {
    let key = |view: &str| flame(&format!(r#"{view} quality="10" temporal_samples="1""#), SYSTEMS[0]);
    let keys = [r#"size="64 48" scale="20""#, r#"size="256 192" scale="80""#].map(key).concat();
    let frames = Folder::with(&format!("<flames>{keys}</flames>")).frames("--loop 2");
    assert_eq!(frames[..2], frames[2..]);
}

fn says_what_is_wrong() {
    let folder = Folder::with(&keyframes(2, ""));
    for (options, code, cause) in [
        ("-o one.png", 2, "give a folder"),
        ("-o a.flame --end 0 --format png", 2, "not a picture format"),
        ("-o a.mp4 --resume", 2, "numbered pictures"),
        ("-o %d.ppm --resume", 2, "cannot tell"),
        ("-o a.mp4 --report a.mp4", 2, "another output"),
        ("-o a.gif --fps 60", 2, "frames a second"),
        ("-o - --report -", 2, "both go to stdout"),
        ("--begin 3 --end 2", 2, "before the first frame"),
        ("--begin -1", 2, "numbered from 0"),
        ("--end 9223372036854775807", 1, "frames are numbered"),
        ("--loop 0", 2, "at least one frame"),
        ("--index 0 --blend 5", 2, "nothing to blend into"),
        ("--stagger 2", 2, "from 0 to 1"),
        ("--shard 0/2", 2, "from 1 to N"),
        ("--set time=0", 1, "--loop and --blend"),
        ("--supersample 99", 1, "frame 0"),
        ("--supersample 99 --print-genomes", 1, "frame 0: supersample"),
    ] {
        let said = said(folder.animate(options).code(code));
        assert!(said.contains(cause), "{options}: {said}");
    }
    let mut without_ffmpeg = flamekiln();
    without_ffmpeg.current_dir(&folder.0).env("PATH", folder.0.path()).args(["animate", "a.flame", "-o", "a.mp4"]);
    assert!(said(without_ffmpeg.assert().code(1)).contains("needs ffmpeg"));
    assert_eq!(folder.files("").len(), 1);
}

fn makes_a_video() {
    let folder = Folder::with(&keyframes(1, ""));
    for (name, expected) in [("a.mp4", "66,48,12/1,6"), ("a.webm", "65,48,12/1,6")] {
        let options = format!("--loop 6 --size 65x48 --quality 5 --fps 12 -o {name} --report r.jsonl");
        assert_eq!(said(folder.animate(&options).success()).contains("padded to 66x48"), name == "a.mp4");
        let entries = "-count_frames -show_entries stream=width,height,r_frame_rate,nb_read_frames -of csv=p=0";
        let probe = Command::new("ffprobe").args(entries.split(' ')).arg(folder.join(name)).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&probe.stdout).trim(), expected);
        let report = std::fs::read_to_string(folder.join("r.jsonl")).unwrap();
        assert!(report.lines().map(|line| line.parse::<serde_json::Value>().unwrap()["frame"].clone()).eq(0..6));
    }
}

fn is_interrupted() {
    use std::io::BufRead;
    let folder = Folder::with(&keyframes(1, ""));
    let options = "animate a.flame --loop 2000000000 --quality 2 --temporal-samples 2 -o out/";
    let mut command = Command::new(binary());
    command.current_dir(&folder.0).args(options.split(' ')).stderr(std::process::Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.by_ref().any(|line| line.unwrap().contains("frame 5:")));
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    lines.for_each(drop);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    for name in folder.files("out").keys() {
        assert!(name.ends_with(".png") && Image::open(folder.join("out").join(name)).is_ok(), "{name}");
    }
}
