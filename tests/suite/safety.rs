//! What no input can do: exhaust memory, reach the terminal or overwrite a file.

use std::fs::File;

use flamekiln::genome::limits::{self, *};
use flamekiln::output::{Destination, Format, RENDERING_KEY};
use libtest_mimic::Trial;

use crate::render::{Scratch, in_scratch};
use crate::support::{Need, binary, flame, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = in_scratch(
        "safety",
        &[
            ("no_text_reaches_the_terminal", no_text_reaches_the_terminal),
            ("no_output_overwrites_an_input", no_output_overwrites_an_input),
            ("no_output_overwrites_another", no_output_overwrites_another),
            ("pictures_share_stdout_in_order", pictures_share_stdout_in_order),
            ("other_kinds_of_file_are_named", other_kinds_of_file_are_named),
        ],
    );
    for &limit in limits::ALL {
        let name = format!("safety::refuses_in_1_gb::{}", limit.what);
        trials.push(trial(name, &[Need::Program("prlimit")], move || refuses_in_1_gb(limit, &Scratch::new())));
    }
    trials
}

const XFORM: &str = r#"<xform weight="1" blur="1"/>"#;

fn small(attributes: &str) -> String {
    flame(&format!(r#"size="16 12" scale="5" temporal_samples="2" {attributes}"#), XFORM)
}

/// A file that is far past the limit, and within the others.
fn far_past(limit: Limit) -> String {
    let most = limit.most as usize;
    let (set, hold) =
        (|attributes: &str| flame(attributes, XFORM), |children: &str| flame("", &format!("{XFORM}{children}")));
    let variations = |count| {
        format!("<xform weight='1' {}/>", (0..count).map(|repeat| format!("linear.{repeat}='1' ")).collect::<String>())
    };
    match limit {
        FLAMES => "<flame/>".repeat(2 * most),
        FLAME_SIZE => hold(&" ".repeat(most)),
        NESTING => hold(&"<edit>".repeat(100 * most)),
        ITEMS => hold(&"<xdata/>".repeat(10 * most)),
        NAME => set(&format!("name='{}'", "n".repeat(1000 * most))),
        LAYERS => flame("", &format!("<layer>{XFORM}</layer>").repeat(1000 * most)),
        LAYER_WEIGHT => flame("version='JWildfire'", &format!("<layer weight='1e9'>{XFORM}</layer>")),
        XFORMS => hold(&XFORM.repeat(100 * most)),
        FINAL_XFORMS => flame("kiln_exact='1'", &(XFORM.to_string() + &"<finalxform/>".repeat(1000 * most))),
        XFORM_VARIATIONS => hold(&variations(1000 * most)),
        FLAME_VARIATIONS => hold(&variations(100).repeat(900)),
        MOTIONS => hold(&format!("<xform weight='1'>{}</xform>", "<motion/>".repeat(1000 * most))),
        PALETTE => hold(&format!("<palette>{}</palette>", "000000".repeat(100 * most))),
        CURVE_POINTS => set(&format!("red_curve='{}'", "0 0 ".repeat(1000 * most))),
        SIDE => set("size='2000000 2000000' quality='1e-9'"),
        SUPERSAMPLE => set("supersample='100000'"),
        FILTER => set("filter='1e9'"),
        ESTIMATOR => set("estimator_radius='1e9'"),
        TEMPORAL_SAMPLES => set("temporal_samples='1000000000'"),
        PASSES => set("passes='1000000000'"),
        ORBIT => set("sub_batch_size='1000000000'"),
        WARM_UP => set("fuse='1000000000'"),
        SAMPLES => set("zoom='30'"),
        WARM_UP_STEPS => set("version='FLAM3-' quality='1e8' fuse='10000' sub_batch_size='1'"),
        _ => panic!("no file is past {}", limit.what),
    }
}

/// `prlimit --as` sets the cap that `ulimit -v` does.
fn refuses_in_1_gb(limit: Limit, scratch: &Scratch) {
    if let FILE_SIZE | PALETTE_FILE_SIZE = limit {
        File::create(scratch.path("past")).unwrap().set_len(2 * limit.most).unwrap();
    } else {
        scratch.write("past", far_past(limit));
    }
    scratch.write("good.flame", small(""));
    let inputs = if limit == PALETTE_FILE_SIZE { &["good.flame", "--palette", "past"][..] } else { &["past"] };
    let mut command = assert_cmd::Command::new("prlimit");
    command.current_dir(scratch.path("")).arg("--as=1000000000").arg(binary());
    let run = command.args(["render", "--backend=cpu", "--threads=2"]).args(inputs).assert().code(1);
    let said = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(said.contains(&format!("{} is above the limit of {}", limit.what, limit.most)), "{said}");
}

fn no_text_reaches_the_terminal(scratch: &Scratch) {
    // An escape sequence of each width, a bell, a return and a delete: as they are, and as references.
    const TEXT: &str = "mark\x1b[2J\u{9b}2J\x07\r\x7f&#27;[2J&#155;2J&#13;";
    let named = small(&format!("name='{TEXT}' url='{TEXT}' odd\u{9b}='{TEXT}'"));
    scratch.write("good/a.flame", named.repeat(2));
    let bad = [
        small(&format!("gamma='{TEXT}'")),
        small(&format!("filter_shape='{TEXT}' palette_mode='{TEXT}' version='{TEXT}'")),
        flame("", &format!("<xform weight='1' {TEXT}='1'/>")),
        flame("", &format!("{XFORM}<{TEXT}/>")),
        flame("", &format!("{XFORM}<palette format='{TEXT}'>{TEXT}</palette>")),
    ];
    scratch.write("bad/a.flame", bad.concat());
    scratch.write("settings/a.flame", &named);
    scratch.write("settings/golden.toml", format!("\"{TEXT}\" = 1"));
    scratch.write("odd.ugr", format!("{} {{ index=0 color=0 }}", TEXT.replace('\r', "")));
    scratch.run("render good/a.flame -o %d.png", 0);
    for (name, version) in [("0.png", TEXT), ("1.png", "1")] {
        let mut image = scratch.image(name);
        image.data[0] = version.len() as u8;
        image
            .save(&Destination::File(scratch.path(name)), Format::Png, &[(RENDERING_KEY.into(), version.into())])
            .unwrap();
    }

    let run = |arguments: &str, variables: &[(&str, &str)]| {
        let output = scratch.command(arguments).envs(variables.iter().copied()).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!said.contains(|c: char| c.is_control() && c != '\n'), "{arguments}: {said:?}");
        said
    };
    for file in ["good/a.flame", "bad/a.flame"] {
        for command in ["check", "check --json", "convert", "render --report -", "animate --loop 1 --print-genomes"] {
            assert!(run(&format!("{command} {file}"), &[]).contains("mark"), "{command} {file}");
        }
        run(&format!("animate --blend 1 --report - {file}"), &[]);
        run(&format!("render --index 0 --histogram a.hist {file}"), &[]);
        for command in ["flam3-render", "flam3-animate", "flam3-genome"] {
            run(command, &[("in", file), ("clone_all", file), ("name_enable", "1")]);
        }
    }
    assert!(!String::from_utf8(scratch.run("kernel good/a.flame", 0).stdout).unwrap().contains("mark"));
    run("tonemap a.hist --report -", &[]);
    for arguments in [
        "check good/a.flame --palette odd.ugr:other",
        "compare 0.png 1.png",
        "compare 0.png 1.png --json",
        "test good",
        "test good --bless",
        "test bad",
        "test settings",
    ] {
        assert!(run(arguments, &[]).contains("mark"), "{arguments}");
    }
}

fn no_output_overwrites_an_input(scratch: &Scratch) {
    scratch.write("suite/a.flame", small(""));
    scratch.write("a.ugr", "a { index=0 color=255 }");
    scratch.write("numbered.xml", "<palettes/>");
    scratch.run("render suite/a.flame --histogram a.hist", 0);
    let inputs = || ["suite/a.flame", "a.ugr", "numbered.xml", "a.png", "a.hist"].map(|name| scratch.read(name));
    let before = inputs();
    for arguments in [
        "render a.png -o ./a.png",
        "render suite/a.flame --report suite/../suite/a.flame",
        "render suite/a.flame --histogram suite/a.flame",
        "render suite/a.flame --palette a.ugr:a --report a.ugr",
        "render suite/a.flame --palettes numbered.xml --histogram numbered.xml",
        "animate a.png --loop 1 -o a.png",
        "animate suite/a.flame --loop 2 --palette a.ugr --report a.ugr",
        "tonemap a.hist --histogram a.hist",
        "tonemap a.hist --report a.hist",
        "convert a.png -o a.png",
        "convert suite/a.flame --palette a.ugr -o a.ugr",
        "compare a.png a.png --diff a.png",
        "test suite --junit suite/a.flame",
        "flam3-render",
        "flam3-animate",
    ] {
        let run = scratch.command(arguments).envs([("in", "a.png"), ("out", "a.png")]).assert().failure();
        let said = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(said.contains("would overwrite an input") && inputs() == before, "{arguments}: {said}");
    }
    scratch.run("render a.png", 0);
    assert!(scratch.has("a-2.png") && inputs() == before);
}

fn no_output_overwrites_another(scratch: &Scratch) {
    scratch.write("suite/a.flame", small(""));
    scratch.run("render suite/a.flame --histogram a.hist", 0);
    for (arguments, cause) in [
        ("render suite/a.flame -o b.png --report b.png", "another output"),
        ("render suite/a.flame -o b.png --histogram b.png", "another output"),
        ("render suite/a.flame --histogram b --report b", "another output"),
        ("render suite/a.flame suite/a.flame -o b.png", "cannot all go"),
        ("render suite/a.flame -o - --report -", "cannot both go"),
        ("animate suite/a.flame --loop 2 -o %d.png --report 1.png", "another output"),
        ("animate suite/a.flame --loop 2 -o b.mp4 --report b.mp4", "another output"),
        ("animate suite/a.flame --loop 2 -o - --report -", "cannot both go"),
        ("tonemap a.hist -o b.png --histogram b.png", "another output"),
        ("tonemap a.hist -o - --report -", "cannot both go"),
        ("test suite -o out --junit out/failures.html", "another output"),
    ] {
        let run = scratch.command(arguments).assert().failure();
        let said = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(said.contains(cause), "{arguments}: {said}");
    }
}

fn pictures_share_stdout_in_order(scratch: &Scratch) {
    // The first is finished last.
    scratch.write("a.flame", ["quality='5000'", "gamma='1'", "gamma='2'", "gamma='3'"].map(small).concat());
    scratch.run("render a.flame -o %d.ppm", 0);
    let each = [0, 1, 2, 3].map(|number| scratch.read(&format!("{number}.ppm"))).concat();
    assert!(scratch.run("render a.flame --threads 4 --format ppm -o -", 0).stdout == each);
}

fn other_kinds_of_file_are_named(scratch: &Scratch) {
    scratch.write("a.flame", small(""));
    scratch.write("a.zip", b"PK\x03\x04<flame>");
    scratch.write("a.gz", b"\x1f\x8b\x08");
    scratch.run("render a.flame --histogram a.hist", 0);
    scratch.run("render a.hist a.zip a.gz", 1).says(&[
        "a.hist: no flame found: this is a histogram",
        "a zip",
        "a gzip",
    ]);
}
