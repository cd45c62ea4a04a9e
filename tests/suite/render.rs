//! `render`, `kernel`, `variations` and `doctor`, as a user runs them.

use std::fs;
use std::path::PathBuf;

use flamekiln::golden::Distance;
use flamekiln::output::{Depth, Image};
use flamekiln::variations::Variation;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Need, checkout, flame, flamekiln, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = in_scratch(
        "render",
        &[
            ("a_bad_flame_spoils_no_other", a_bad_flame_spoils_no_other),
            ("wrong_usage_is_status_2", wrong_usage_is_status_2),
            ("reads_stdin_and_writes_stdout", reads_stdin_and_writes_stdout),
            ("formats_hold_one_picture", formats_hold_one_picture),
            ("embedded_and_converted_genomes_draw_the_same", embedded_and_converted_genomes_draw_the_same),
            ("reports_each_picture", reports_each_picture),
            ("cuda_without_a_gpu_gives_advice", cuda_without_a_gpu_gives_advice),
            ("a_blank_picture_gives_its_reason", a_blank_picture_gives_its_reason),
            ("a_name_cannot_steer_an_output", a_name_cannot_steer_an_output),
            ("tone_mapping_has_flam3_s_values", tone_mapping_has_flam3_s_values),
            ("a_faint_xform_keeps_its_hue", a_faint_xform_keeps_its_hue),
            ("a_kernel_depends_on_structure_alone", a_kernel_depends_on_structure_alone),
            ("variations_are_listed", variations_are_listed),
            ("doctor_says_what_it_found", doctor_says_what_it_found),
        ],
    );
    let filters = "gaussian hermite box triangle bell quadratic bspline lanczos3 lanczos2 mitchell blackman catrom \
                   hamming hanning";
    let filter = |shape| (shape, format!(r#"filter="2" filter_shape="{shape}""#), None);
    let settings = [
        ("gamma", r#"gamma="1.5""#, None),
        ("vibrancy", r#"vibrancy="0.3""#, None),
        ("highlight_power", r#"highlight_power="1""#, None),
        ("passes", r#"passes="200""#, None),
        ("earlyclip", "", Some(["earlyclip", "--early-clip"])),
        ("transparency", "", Some(["transparency", "--transparent"])),
    ];
    let settings = settings.map(|(name, attributes, switch)| (name, attributes.to_string(), switch));
    for (name, attributes, switch) in settings.into_iter().chain(filters.split(' ').map(filter)) {
        let test = move || matches_flam3(&Scratch::new(), &attributes, switch);
        trials.push(trial(format!("render::matches_flam3::{name}"), &[Need::Program("flam3-render")], test));
    }
    trials
}

/// An empty folder to run the program in.
pub struct Scratch(tempfile::TempDir);

/// What a run printed.
pub struct Run {
    pub stdout: Vec<u8>,
    stderr: String,
}

type Test = fn(&Scratch);

pub fn in_scratch(module: &str, tests: &[(&str, Test)]) -> Vec<Trial> {
    tests.iter().map(|&(name, test)| trial(format!("{module}::{name}"), &[], move || test(&Scratch::new()))).collect()
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> Image {
        Image::open(self.path(name)).unwrap()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `~` stands for a space within an argument. No GPU is visible, so that every machine gives the same messages.
    pub fn command(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = flamekiln();
        command.current_dir(self.0.path()).env("CUDA_VISIBLE_DEVICES", "-1").env("FLAMEKILN_BACKEND", "cpu");
        command.args(arguments.split_whitespace().map(|argument| argument.replace('~', " ")));
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Run {
        let output = self.command(arguments).assert().code(status).get_output().clone();
        Run { stdout: output.stdout, stderr: String::from_utf8(output.stderr).unwrap() }
    }
}

impl Run {
    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> &Run {
        let all = self.text() + &self.stderr;
        assert!(parts.iter().all(|part| all.contains(part)), "expected {parts:?} in:\n{all}");
        self
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    fn json(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A small, quick flame on four lines.
pub fn gasket(attributes: &str) -> String {
    let xforms = r#"
        <xform weight="1" color="0" linear="1" coefs="0.5 0 0 0.5 -0.5 0.5"/>
        <xform weight="1" color="1" linear="1" coefs="0.5 0 0 0.5 0.5 0.5"/>
        <xform weight="1" color="0.5" linear="0.9" swirl="0.1" coefs="0.5 0 0 0.5 0 -0.5"/>"#;
    flame(&format!(r#"size="32 24" scale="11" quality="20" brightness="1" {attributes}"#), xforms) + "\n"
}

fn a_bad_flame_spoils_no_other(scratch: &Scratch) {
    let bad = gasket(r#"name="bad""#).replace("swirl", "swril");
    scratch.write("pack.flame", [gasket(r#"name="first""#), bad, gasket(r#"name="last""#)].concat());
    scratch.write("empty.flame", "");
    scratch.write("good.flame", gasket(""));
    let run = scratch.run("render empty.flame pack.flame missing.flame good.flame -o out --quiet", 1);
    run.says(&["empty.flame: no flame found", "missing.flame: "]);
    run.says(&["pack.flame: line 8: flame 1 \"bad\": unknown variation or parameter `swril` (did you mean `swirl`?)"]);
    assert_eq!(run.stderr.lines().count(), 3, "{}", run.stderr);
    assert_eq!(scratch.list("out"), ["good.png", "pack-first.png", "pack-last.png"]);
}

fn wrong_usage_is_status_2(scratch: &Scratch) {
    scratch.write("a.flame", gasket(""));
    for (options, cause) in [
        ("--size 10", "a width and a height"),
        ("--quality 0", "above 0"),
        ("--set gama=2", "did you mean `gamma`"),
        ("-o a.gif", "not a picture format"),
        ("-o a.jpg --transparent", "cannot be transparent"),
        ("-o a.jpg --depth 16", "cannot hold 16-bit"),
        ("a.flame -o a.png", "several pictures"),
        ("--sparkle", "--sparkle"),
    ] {
        scratch.run(&format!("render a.flame {options}"), 2).says(&[cause]);
    }
    scratch.run("render", 2).says(&["<FILE>"]);
    assert_eq!(scratch.list(""), ["a.flame"]);
}

fn reads_stdin_and_writes_stdout(scratch: &Scratch) {
    scratch.write("a.flame", gasket(""));
    assert!(scratch.run("render a.flame", 0).says(&["a.png: 32x24"]).stdout.is_empty());
    scratch.command("render - -o -").write_stdin(gasket("")).assert().success().stdout(scratch.read("a.png"));
}

fn formats_hold_one_picture(scratch: &Scratch) {
    scratch.write("a.flame", gasket(r#"filter="2""#));
    let draw = |name, options, signature: &[u8]| {
        scratch.run(&format!("render a.flame -o {name} {options}"), 0);
        assert!(scratch.read(name).starts_with(signature), "{name}");
        scratch.image(name)
    };
    let (png, deep) = (draw("a.png", "", b"\x89PNG"), draw("deep.png", "--depth 16", b"\x89PNG"));
    assert_eq!((png.size, png.depth, deep.depth), ([32, 24], Depth::Eight, Depth::Sixteen));
    assert_eq!(draw("a.ppm", "", b"P6"), png);
    assert_eq!(draw("deep.ppm", "--depth 16", b"P6"), deep);
    let gap = |other: &Image| Distance::between(&png, other).unwrap().pixels;
    assert!((0.1..1.0).contains(&gap(&deep)), "16 bits hold what 8 round away");
    let [fine, coarse] = ["", "--jpeg-quality 10"].map(|options| gap(&draw("a.jpg", options, b"\xff\xd8\xff")));
    assert!(fine < 3.0 && coarse > 2.0 * fine, "{fine} {coarse}");
}

fn embedded_and_converted_genomes_draw_the_same(scratch: &Scratch) {
    for source in ["flames/orrery.flame", "tests/golden/dialects/apophysis.flame", "flames/fountain.flame"] {
        scratch.write("a.flame", fs::read(checkout(source)).unwrap());
        let options = "--size 40x30 --quality 9 --set gamma=2.5 --early-clip";
        scratch.run(&format!("render a.flame {options}"), 0);
        scratch.run("render a.png -o again.png", 0);
        scratch.write("converted.flame", scratch.run("convert a.flame", 0).stdout);
        scratch.run(&format!("render converted.flame {options}"), 0);
        for copy in ["again.png", "converted.png"] {
            assert!(scratch.read(copy) == scratch.read("a.png"), "{copy} of {source}");
        }
    }
}

fn reports_each_picture(scratch: &Scratch) {
    scratch.write("a.flame", gasket("") + &gasket(r#"zoom="1""#));
    let lines = scratch.run("render a.flame -o %d.png --report -", 0).json();
    let [whole, zoomed] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!([&whole["output"], &zoomed["output"], &whole["backend"]], ["0.png", "1.png", "cpu"]);
    assert_eq!([&whole["iterations"], &whole["in_frame"], &zoomed["iterations"]], [15_360, 15_360, 61_440]);
    assert!((1..61_440).contains(&zoomed["in_frame"].as_u64().unwrap()));
    let seconds = |stage| whole["seconds"][stage].as_f64().unwrap();
    let stages = ["read", "compile", "iterate", "filter", "encode"].map(seconds);
    assert!(stages.iter().sum::<f64>() <= seconds("total") + 1e-6);
    scratch.run("render a.flame --index 0 --report report.jsonl", 0);
    assert_eq!(serde_json::from_str::<Value>(&scratch.text("report.jsonl")).unwrap()["output"], "a-0.png");
}

fn cuda_without_a_gpu_gives_advice(scratch: &Scratch) {
    scratch.write("a.flame", gasket(""));
    let run = scratch.run("render a.flame --backend cuda", 1);
    assert_eq!(run.says(&["NVIDIA", "GPU"]).stderr.lines().count(), 1);
    assert!(!scratch.has("a.png"));
    scratch.run("render a.flame --backend auto", 0).says(&[", cpu, "]);
}

fn a_blank_picture_gives_its_reason(scratch: &Scratch) {
    for (xml, reason) in [
        (gasket(r#"center="50 50""#), "100.0% of the points are out of frame"),
        (gasket("").replace("<xform", r#"<xform opacity="0""#), "100.0% are invisible"),
    ] {
        scratch.write("a.flame", xml);
        scratch.run("render a.flame --quiet", 0).says(&["a.png: the picture is blank", reason]);
        assert!(scratch.image("a.png").data.iter().all(|&level| level == 0));
    }
}

fn a_name_cannot_steer_an_output(scratch: &Scratch) {
    let absolute = scratch.path("rooted").display().to_string();
    let names = ["../up", "/../../up", r"..\up", &absolute, "%05d", "a.jpg", "-", "twin", "TWIN", "a&#10;b"];
    scratch.write("a.flame", names.map(|name| gasket(&format!(r#"name="{name}""#))).concat());
    scratch.run("render a.flame -o x/out/", 0);
    assert_eq!([scratch.list(""), scratch.list("x")].concat(), ["a.flame", "x", "out"]);
    let written = scratch.list("x/out");
    assert_eq!(written.len(), names.len());
    assert!(written.iter().all(|name| name.starts_with("a-") && name.ends_with(".png")), "{written:?}");
}

/// The levels, of 255, of the one pixel that a flame of the colour 255 128 32 hits. Its density is scale², which is 9.
fn lone_pixel(scratch: &Scratch, opacity: f64, options: &str) -> Vec<f64> {
    let xml = format!(
        r#"<flame size="3 3" scale="3" quality="1000" filter="0" estimator_radius="0" brightness="0.2">
        <xform weight="1" linear="1" coefs="0 0 0 0 0 0" opacity="{opacity}"/><color index="0" rgb="255 128 32"/></flame>"#
    );
    scratch.write("a.flame", xml);
    scratch.run(&format!("render a.flame --depth 16 {options}"), 0);
    let image = scratch.image("a.png");
    let pixel = image.data.chunks(image.layout().pixel_bytes()).nth(4).unwrap();
    pixel.as_chunks().0.iter().map(|&sample| f64::from(u16::from_be_bytes(sample)) / 257.0).collect()
}

/// The values are those of flam3's formulas for a log-scaled density of brightness · 268/256 · ln(1 + 9).
fn tone_mapping_has_flam3_s_values(scratch: &Scratch) {
    let cases: [(&str, &[f64]); _] = [
        ("", &[213.32, 107.08, 26.77]),
        ("--set gamma=1", &[123.42, 61.95, 15.49]),
        ("--set gamma=2.2 --set vibrancy=0", &[183.74, 134.32, 71.53]),
        ("--set vibrancy=0.4", &[213.32, 150.56, 86.89]),
        ("--set gamma_threshold=0.9", &[176.29, 88.49, 22.12]),
        ("--set background=0.1~0.5~1", &[217.59, 128.42, 69.45]),
        ("--set brightness=4", &[255.0, 226.44, 56.61]),
        ("--set brightness=4 --set highlight_power=-0.5", &[255.0, 177.22, 44.3]),
        ("--set brightness=4 --set highlight_power=0", &[255.0, 128.0, 32.0]),
        ("--set brightness=4 --set highlight_power=2", &[255.0, 214.42, 183.74]),
        ("--transparent --set vibrancy=0.4", &[255.0, 180.69, 104.27, 212.48]),
    ];
    for (options, expected) in cases {
        let levels = lone_pixel(scratch, 1.0, options);
        let is_close = levels.iter().zip(expected).all(|(level, expected)| (level - expected).abs() < 0.02);
        assert!(is_close && levels.len() == expected.len(), "{options}: {levels:?} is not {expected:?}");
    }
}

fn a_faint_xform_keeps_its_hue(scratch: &Scratch) {
    let levels = lone_pixel(scratch, 0.001, "--dialect fractorium --set gamma=1 --set brightness=100");
    let strength = 100.0 * 0.009_f64.ln_1p();
    for (level, color) in levels.iter().zip([255.0, 128.0, 32.0]) {
        assert!((level - strength * color).abs() < 0.1, "{levels:?}");
    }
}

/// A wash of colour over the whole frame, with sharp shapes on it. The wash keeps a filter's negative lobes from taking
/// a pixel below zero, where flam3 paints specks.
const SHAPES_ON_A_WASH: &str = r#"
    <xform weight="6" color="0.5" color_speed="1" square="6" coefs="1 0 0 1 0 0"/>
    <xform weight="0.3" color="0" color_speed="1" square="1" coefs="1 0 0 1 0 0" post="0.3 0 0 1.4 -0.6 0"/>
    <xform weight="0.2" color="1" color_speed="1" blur="0.3" coefs="1 0 0 1 0 0" post="1 0 0 1 0.6 0.2"/>"#;

/// `switch` is flam3's variable and our option for the same thing.
fn matches_flam3(scratch: &Scratch, attributes: &str, switch: Option<[&str; 2]>) {
    // Highlight power acts only where colours clip.
    let brightness = if attributes.contains("highlight_power") { 30 } else { 12 };
    let common = &format!(
        r#"size="24 18" scale="8" quality="400" supersample="2" estimator_radius="0" brightness="{brightness}""#
    );
    // flam3 does not fill in the colours between those that are given.
    let colors = (0..256).map(|at| format!(r#"<color index="{at}" rgb="{} 96 {at}"/>"#, 255 - at)).collect::<String>();
    let xml = |attributes: &str| format!("<flame {attributes}>{SHAPES_ON_A_WASH}{colors}</flame>");
    scratch.write("plain.flame", xml(common));
    scratch.write("a.flame", xml(&format!("{common} {attributes}")));

    let mut flam3 = assert_cmd::Command::new("flam3-render");
    flam3.current_dir(scratch.path("")).envs(switch.map(|[variable, _]| (variable, "1")));
    flam3.envs([("in", "a.flame"), ("out", "flam3.png"), ("bits", "64"), ("nthreads", "1"), ("isaac_seed", "1")]);
    flam3.assert().success();
    let option = switch.map_or("", |[_, option]| option);
    scratch.run(&format!("render a.flame {option}"), 0);
    let look = option.replace("--transparent", "");
    let verdict = scratch.run(&format!("compare flam3.png a.png --noise a.flame --json {look}"), 0).json().remove(0);

    // The setting has to matter more than the noise, or this test could not fail.
    scratch.run("render plain.flame", 0);
    let [pixels, blocks] = ["pixels", "blocks"].map(|measure| verdict["noise"]["limit"][measure].as_f64().unwrap());
    let without = Distance::between(&scratch.image("flam3.png"), &scratch.image("plain.png")).unwrap();
    assert!(!without.is_within(&Distance { pixels, blocks }), "{without:?} is within {verdict}");
}

fn a_kernel_depends_on_structure_alone(scratch: &Scratch) {
    let kernel = |xml: String| {
        scratch.write("a.flame", xml);
        scratch.run("kernel a.flame", 0).says(&["__global__"]).text()
    };
    let plain = kernel(gasket(""));
    assert_eq!(kernel(gasket(r#"name="*/ #error" gamma="3""#).replace("0.9", "0.7").replace("-0.5", "-0.4")), plain);
    assert_eq!(kernel(gasket("").replace("swirl", r#"julian="0" swirl"#)), plain);
    assert!(kernel(gasket("").replace("swirl", r#"julian="1" swirl"#)).len() > plain.len());
}

fn variations_are_listed(scratch: &Scratch) {
    let manual = fs::read_to_string(checkout("docs/variations.md")).unwrap().replace('\r', "");
    let is_current = scratch.run("variations --markdown", 0).text() == manual;
    assert!(is_current, "run `flamekiln variations --markdown > docs/variations.md`");
    let (plain, lines) = (scratch.run("variations", 0).text(), scratch.run("variations --json", 0).json());
    assert_eq!([plain.lines().count(), lines.len()], [Variation::all().count(); 2]);
    let julian = lines.iter().find(|line| line["name"] == "julian").unwrap();
    assert_eq!(julian["params"], serde_json::json!({ "julian_power": 1.0, "julian_dist": 1.0 }));
}

fn doctor_says_what_it_found(scratch: &Scratch) {
    scratch.run("doctor", 0).says(&["rendering version", "SIMD", "none, so the CPU draws", "NVRTC", "ffmpeg"]);
}
