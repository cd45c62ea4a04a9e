//! The `flam3-genome` command, and through it all of interpolation, against the real flam3-genome.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use assert_cmd::Command;
use libtest_mimic::Trial;
use quick_xml::events::Event;
use tempfile::NamedTempFile;

use crate::support::{Need, flamekiln, shared, trial};

const FLAM3: Need = Need::Program("flam3-genome");

pub fn trials() -> Vec<Trial> {
    let with_sheep = |name: &str, body: fn()| trial(format!("interpolation::{name}"), &[Need::Shared, FLAM3], body);
    let alone = |name: &str, body: fn()| trial(format!("interpolation::{name}"), &[], body);
    vec![
        with_sheep("sequences_of_sheep_agree_with_flam3", sequences_of_sheep),
        with_sheep("keyframes_of_sheep_agree_with_flam3", keyframes_of_sheep),
        with_sheep("single_frames_of_sheep_agree_with_flam3", single_frames_of_sheep),
        trial("interpolation::templates_and_offsets_agree_with_flam3", &[FLAM3], templates_and_offsets),
        trial("interpolation::flam3_animate_draws_our_sequence", &[Need::Program("flam3-animate")], flam3_draws),
        alone("a_sequence_is_streamed", a_sequence_is_streamed),
        alone("what_cannot_be_honoured_is_reported", reports),
    ]
}

type Variables<'a> = &'a [(&'a str, &'a str)];
/// An element's name and attributes.
type Element = (String, BTreeMap<String, String>);

const PAIR: &str = r#"<flames>
<flame time="0" size="40 30" scale="10" quality="5" temporal_samples="4" palette="15" interpolation_type="linear">
  <xform weight="1" color="0" linear="1" coefs="0.5 0 0 0.5 0.5 0"/>
  <xform weight="1" color="1" swirl="1" coefs="0.5 0.1 0 0.5 -0.5 0" chaos="2 0.5"/>
</flame>
<flame time="3" size="40 30" scale="14" quality="5" temporal_samples="4" palette="20" supersample="2">
  <xform weight="1" color="0" julian="1" julian_power="3" coefs="0.5 0 0.2 0.5 0 0.5"/>
  <finalxform color="0" spherical="1" coefs="1 0 0 1 0.1 0"/>
</flame>
</flames>"#;

fn file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn ours() -> Command {
    let mut command = flamekiln();
    command.arg("flam3-genome");
    command
}

fn output(mut command: Command, mode: &str, input: &Path, variables: Variables) -> String {
    let run = command.env(mode, input).envs(variables.iter().copied()).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

/// The corpus sheep that flam3 reads without a complaint, and whose numbers are numbers.
fn sheep() -> Vec<String> {
    let files = walkdir::WalkDir::new(shared("corpus/electricsheep")).sort_by_file_name();
    let read = |path: &Path| {
        let text = std::fs::read_to_string(path).ok()?;
        let flame = text[text.find("<flame ")?..text.find("</flame>")?].to_owned() + "</flame>";
        let run = Command::new("flam3-genome").env("clone_all", file(&flame).path()).output().unwrap();
        (run.status.success() && run.stderr.is_empty() && !flame.contains("nan\"")).then_some(flame)
    };
    let sheep: Vec<_> = files.into_iter().filter_map(|entry| read(entry.unwrap().path())).collect();
    let pairs =
        |differ: fn(&str) -> usize| sheep.windows(2).filter(|pair| differ(&pair[0]) != differ(&pair[1])).count();
    assert!(pairs(|flame| flame.matches("<xform").count()) > 50);
    assert!(pairs(|flame| flame.matches("<finalxform").count()) > 20);
    assert!(sheep.iter().any(|flame| flame.contains("<motion")));
    sheep
}

/// The flame with these attributes in place of its own.
fn with(flame: &str, attributes: Variables) -> String {
    let (tag, rest) = flame.split_once('>').unwrap();
    let set = |tag: String, (name, value): &(&str, &str)| {
        let (before, after) = tag.split_once(&format!(" {name}=\"")).unwrap_or((&tag, "\""));
        format!(r#"{before} {name}="{value}"{}"#, after.split_once('"').unwrap().1)
    };
    format!("{}>{rest}", attributes.iter().fold(tag.into(), set))
}

/// The sheep as keyframes three frames apart, with each pairing of affine and palette mode in turn.
fn in_every_mode(sheep: &[String], smooth: bool) -> String {
    let keyframes = sheep.iter().enumerate().map(|(at, flame)| {
        // flam3 sweeps between the wrong keys of a smooth segment.
        let palettes = ["hsv_circular", "hsv", "rgb", "hsv_circular", if smooth { "rgb" } else { "sweep" }];
        let is_smooth = smooth && at > 0 && at + 2 < sheep.len();
        let attributes = [
            ("time", &*(3 * at).to_string()),
            ("interpolation", if is_smooth { "smooth" } else { "linear" }),
            ("interpolation_type", ["log", "linear", "log", "old", "log", "older"][at % 6]),
            ("palette_interpolation", palettes[at % 5]),
            ("hsv_rgb_palette_blend", if at % 5 == 3 { "0.3" } else { "0" }),
        ];
        with(flame, &attributes)
    });
    enclose(&keyframes.collect::<Vec<_>>())
}

fn enclose(flames: &[String]) -> String {
    format!("<flames>{}</flames>", flames.concat())
}

fn sequences_of_sheep() {
    let sheep = sheep();
    agree("sequence", &enclose(&sheep), &[("nframes", "3")]);
    let every_mode = in_every_mode(&sheep, false);
    agree("sequence", &every_mode, &[("nframes", "5"), ("loops", "0"), ("unsmoother", "1")]);
    agree("sequence", &every_mode, &[("nframes", "3"), ("loops", "0"), ("stagger", "0.6")]);
}

fn keyframes_of_sheep() {
    let sheep = sheep();
    agree("animate", &in_every_mode(&sheep, false), &[]);
    agree("animate", &in_every_mode(&sheep, false), &[("stagger", "1"), ("begin", "6"), ("end", "100")]);
    agree("animate", &in_every_mode(&sheep, true), &[]);
}

fn single_frames_of_sheep() {
    for (pair, frame) in sheep().chunks_exact(2).step_by(3).zip(["0", "1", "17", "29"].into_iter().cycle()) {
        agree("rotate", &pair[0], &[("nframes", "30"), ("frame", frame)]);
        agree("inter", &enclose(pair), &[("nframes", "30"), ("frame", frame)]);
    }
}

fn templates_and_offsets() {
    let full = r#"<flame size="90 45" scale="1" gamma="2" zoom="0.5" oversample="3" filter="1.5" filter_shape="mitchell"
        quality="7" passes="2" temporal_samples="9" temporal_filter_type="exp" temporal_filter_exp="2"
        temporal_filter_width="1.2" estimator_radius="3" estimator_minimum="1" estimator_curve="0.5"
        gamma_threshold="0.02" highlight_power="1" palette_mode="linear" interpolation_type="old"
        palette_interpolation="rgb" background="0.1 0.2 0.3"></flame>"#;
    for template in [full, r#"<flame quality="1" highlight_power="-1"/>"#].map(file) {
        let variables = [("template", template.path().to_str().unwrap()), ("offset", "2:-3.5"), ("nframes", "2")];
        for mode in ["clone_all", "animate", "sequence", "inter"] {
            agree(mode, PAIR, &variables);
        }
    }
}

/// Our output, after flam3 has read it and written it out again, holds the numbers of flam3's own.
#[track_caller]
fn agree(mode: &str, input: &str, variables: Variables) {
    let (input, flam3) = (file(input), || Command::new("flam3-genome"));
    let expected = flames(&output(flam3(), mode, input.path(), &[variables, &[("noedits", "1")]].concat()));
    let written = file(&output(ours(), mode, input.path(), variables));
    let actual = flames(&output(flam3(), "clone_all", written.path(), &[]));
    assert!(!expected.is_empty() && actual.len() == expected.len(), "{} flames, not {}", actual.len(), expected.len());
    let mut faults = Vec::new();
    for (frame, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
        assert_eq!(actual.len(), expected.len(), "the elements of flame {frame}");
        for (at, (actual, expected)) in actual.iter().zip(expected).enumerate() {
            faults.extend(differences(actual, expected).map(|fault| format!("flame {frame}, element {at}: {fault}")));
        }
    }
    assert!(
        faults.is_empty(),
        "{mode} {variables:?}: {} faults\n{}",
        faults.len(),
        faults[..faults.len().min(40)].join("\n")
    );
}

/// Each flame's own element, xforms and colours.
fn flames(xml: &str) -> Vec<Vec<Element>> {
    let (mut reader, mut flames) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        let tag = match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return flames,
            _ => continue,
        };
        let name = tag.name().as_ref().to_owned();
        if name == "flame" {
            flames.push(Vec::new());
        }
        if matches!(&*name, "flame" | "xform" | "finalxform" | "color") {
            let attributes = tag.attributes().map(Result::unwrap).map(|a| (a.key.as_ref().into(), a.value.into()));
            flames.last_mut().unwrap().push((name, attributes.collect()));
        }
    }
}

fn differences<'a>(actual: &'a Element, expected: &'a Element) -> impl Iterator<Item = String> + 'a {
    assert_eq!(actual.0, expected.0);
    let names: BTreeSet<_> = actual.1.keys().chain(expected.1.keys()).collect();
    // flam3 borrows every parameter of an unused variation but this one.
    names.into_iter().filter(|name| *name != "flower_holes").filter_map(move |name| {
        let [a, e] = [actual, expected].map(|element| element.1.get(name).map_or("", String::as_str));
        (a != e && !is_near(name, a, e)).then(|| format!("{name} is \"{a}\", not \"{e}\""))
    })
}

/// Whether two lists of numbers agree to the six digits that flam3 prints. It leaves out those that have no effect.
fn is_near(name: &str, actual: &str, expected: &str) -> bool {
    let numbers = |text: &str| text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>();
    let (Ok(actual), Ok(expected)) = (numbers(actual), numbers(expected)) else { return false };
    (0..actual.len().max(expected.len())).all(|at| {
        let omitted = f64::from(name == "chaos" || (name == "post" && (at == 0 || at == 3)));
        let [a, e] = [&actual, &expected].map(|list| list.get(at).copied().unwrap_or(omitted));
        // A smooth curve can overshoot, and flam3 then prints values that it could not use.
        if e < 0.0 && ["quality", "brightness", "estimator_radius", "super_shape_rnd"].contains(&name) {
            return a >= 0.0;
        }
        // flam3 adds whole turns to `rotate` as it reads our output.
        let turns = if name == "rotate" { ((a - e) / 360.0).round() } else { 0.0 };
        (a - e - 360.0 * turns).abs() <= 1e-5 * a.abs().max(e.abs()).max(if name == "rgb" { 100.0 } else { 1.0 })
    })
}

fn flam3_draws() {
    let folder = tempfile::tempdir().unwrap();
    let sequence = output(ours(), "sequence", file(PAIR).path(), &[("nframes", "2")]);
    let mut animate = Command::new("flam3-animate");
    animate.current_dir(&folder).env("verbose", "0").write_stdin(sequence).assert().success().stderr("");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 6);
}

fn a_sequence_is_streamed() {
    use std::io::{BufRead, BufReader};
    let input = file(PAIR);
    let mut endless = std::process::Command::new(crate::support::binary());
    endless.arg("flam3-genome").env("sequence", input.path()).env("nframes", "2000000000").env("enclosed", "0");
    let piped = std::process::Stdio::piped;
    let mut child = endless.stdout(piped()).stderr(piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(first.starts_with("<flame "), "{first}");
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
}

fn reports() {
    let (input, unordered) = (file(PAIR), file(&PAIR.replace(r#"time="3""#, r#"time="0""#)));
    let [path, unordered] = [&input, &unordered].map(|file| file.path().to_str().unwrap());
    let cases: [(Variables, i32, &str); 10] = [
        (&[], 1, "set one of"),
        (&[("mutate", path)], 1, "mutate"),
        (&[("rotate", path)], 1, "one flame, not 2"),
        (&[("rotate", path), ("inter", path)], 1, "only one"),
        (&[("animate", unordered)], 1, "increasing times"),
        (&[("sequence", "missing.flam3")], 1, "missing.flam3"),
        (&[("sequence", path), ("nframes", "0")], 1, "nframes"),
        (&[("inter", path), ("stagger", "2")], 1, "stagger"),
        (&[("inter", path), ("nframes", "10x")], 0, "\"10x\" is read as 10"),
        (&[("clone_all", path), ("nick", "me")], 0, "nick is ignored"),
    ];
    for (variables, code, message) in cases {
        let run = ours().envs(variables.iter().copied()).assert().code(code);
        let (said, printed) = (String::from_utf8_lossy(&run.get_output().stderr), &run.get_output().stdout);
        assert!(said.contains(message) && printed.is_empty() == (code != 0), "{variables:?}: {said}");
    }
}
