//! Our own golden images, the `test` command, and the noise-aware mode.

use std::fs;
use std::path::Path;

use flamekiln::genome::{Fit, Genome};
use flamekiln::golden::Distance;
use flamekiln::output::{Depth, Destination, Format, Image, RENDERING_KEY};
use flamekiln::render::{Renderer, Settings};
use flamekiln::trace::simd::Level;
use flamekiln::variations::FAMILIES;
use libtest_mimic::Trial;

use crate::render::{Scratch, gasket, in_scratch};
use crate::support::{Need, checkout, flamekiln, parse, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = in_scratch(
        "golden",
        &[
            ("blessing_writes_only_what_changed", blessing_writes_only_what_changed),
            ("a_failure_leaves_pictures_and_reports", a_failure_leaves_pictures_and_reports),
            ("orphans_and_empty_folders_fail", orphans_and_empty_folders_fail),
            ("a_broken_file_keeps_its_goldens", a_broken_file_keeps_its_goldens),
            ("settings_mean_what_render_s_options_do", settings_mean_what_render_s_options_do),
            ("mistaken_settings_are_named", mistaken_settings_are_named),
            ("frames_and_flames_are_cases", frames_and_flames_are_cases),
            ("another_rendering_version_is_explained", another_rendering_version_is_explained),
            ("both_commands_can_allow_noise", both_commands_can_allow_noise),
        ],
    );
    trials.push(trial("golden::every_variation_family_has_a_case", &[], every_variation_family_has_a_case));

    let levels = Level::available();
    let widest = levels[levels.len() - 1];
    for (level, threads) in levels.into_iter().map(|level| (level, "2")).chain([(widest, "1"), (widest, "7")]) {
        let name = format!("golden::ours_pass::{}_on_{threads}_threads", level.name());
        trials.push(trial(name, &[], move || ours_pass(level, ["--backend", "cpu", "--threads", threads])));
    }
    let on_gpu = move || ours_pass(widest, ["--backend", "cuda", "--device", "0"]);
    trials.push(trial("golden::ours_pass::cuda", &[Need::Gpu], on_gpu));

    for (name, swap) in [
        ("orrery", ["julian", "juliascope"]),
        ("cathedral", ["elliptic", "bipolar"]),
        ("nautilus", ["linear", "sinusoidal"]),
        ("marble", ["disc", "polar"]),
    ] {
        let test = move || noise_hides_seeds_and_nothing_else(name, swap);
        trials.push(trial(format!("golden::noise_hides_seeds_and_nothing_else::{name}"), &[], test));
    }
    trials
}

fn ours_pass(level: Level, hardware: [&str; 4]) {
    for folder in ["flames", "tests/golden"] {
        let failures = checkout("target/golden-failures").join([level.name(), hardware[1], hardware[3]].join("-"));
        let mut command = flamekiln();
        command.env("FLAMEKILN_SIMD", level.name()).args(["test", folder]).args(hardware);
        command.arg("-o").arg(failures.join(folder)).assert().success().stderr("");
    }
}

fn every_variation_family_has_a_case() {
    let files = fs::read_dir(checkout("tests/golden/variations")).unwrap().map(|entry| entry.unwrap().path());
    let flames = files.filter(|path| path.extension().is_some_and(|extension| extension == "flame"));
    let xforms = flames.flat_map(|path| parse(&fs::read_to_string(path).unwrap()).layers.remove(0).xforms);
    let used: Vec<_> = xforms.flat_map(|xform| xform.terms).map(|term| term.form.variation.name).collect();
    for (family, variations) in FAMILIES {
        assert!(variations.iter().any(|variation| used.contains(&variation.name)), "no case draws {family}");
    }
}

fn noise_hides_seeds_and_nothing_else(name: &str, [variation, other]: [&str; 2]) {
    let xml = fs::read_to_string(checkout(&format!("flames/{name}.flame"))).unwrap();
    let small = |xml: &str| {
        let mut genome = Genome { quality: 100.0, supersample: 1, ..parse(xml) };
        genome.resize(96, 54, Fit::Contain);
        genome
    };
    let (renderer, genome) = (Renderer::default(), small(&xml));
    let draw = |genome: &Genome, seed| {
        renderer.render(&genome.clone().into(), &Settings { seed, ..Settings::default() }).unwrap().image
    };
    let limit = Distance::of_noise(&renderer, &genome.clone().into(), &Settings::default()).unwrap();
    let golden = draw(&genome, 0);
    for seed in 100..200 {
        let distance = Distance::between(&golden, &draw(&genome, seed)).unwrap();
        assert!(distance.pixels > 0.0 && distance.is_within(&limit), "seed {seed}: {distance:?} is beyond {limit:?}");
    }

    let [mut scaled, mut paler, mut shifted] = [(); 3].map(|()| genome.clone());
    scaled.camera.scale *= 1.02;
    paler.tone.gamma *= 1.1;
    let colors = &mut shifted.layers[0].palette.colors;
    *colors = [&colors[16..], &colors[..16]].concat().into();
    let swapped = small(&xml.replace(&format!(" {variation}"), &format!(" {other}")));
    for (change, genome) in [("scale", scaled), ("gamma", paler), ("palette", shifted), ("variation", swapped)] {
        let distance = Distance::between(&golden, &draw(&genome, 100)).unwrap();
        assert!(!distance.is_within(&limit), "another {change} is missed: {distance:?} is within {limit:?}");
    }
}

/// Makes the folder `cases`, with `a` and `deep/b`, and blesses it.
fn blessed(scratch: &Scratch) {
    scratch.write("cases/a.flame", gasket(""));
    scratch.write("cases/deep/b.flam3", gasket(r#"rotate="30""#));
    scratch.run("test cases", 1).says(&["FAILED a: the golden image", "is missing", "--bless", "0 passed, 2 failed"]);
    assert!(!scratch.has("cases/a.golden.png"));
    scratch.run("test cases --bless", 0).says(&["added cases", "2 blessed, 0 unchanged, 0 failed"]);
}

fn blessing_writes_only_what_changed(scratch: &Scratch) {
    blessed(scratch);
    scratch.run("test cases", 0).says(&["2 passed, 0 failed"]);
    // The same pixels in other bytes, which a rewrite would not keep.
    let kept = scratch.image("cases/a.golden.png").encode(Format::Png, &[("note".into(), "mine".into())]).unwrap();
    scratch.write("cases/a.golden.png", &kept);
    scratch.write("cases/deep/b.flam3", gasket(r#"rotate="31""#));
    scratch.run("test cases --filter a", 0).says(&["1 passed, 0 failed"]);
    scratch.run("test cases --filter z", 1).says(&["no case has \"z\""]);
    scratch.run("test cases --bless", 0).says(&["changed cases", "b.golden.png: ", "pixels differ", "1 unchanged"]);
    assert_eq!(scratch.read("cases/a.golden.png"), kept);
    scratch.run("test cases/deep", 0).says(&["1 passed"]);
}

fn a_failure_leaves_pictures_and_reports(scratch: &Scratch) {
    blessed(scratch);
    scratch.write("cases/deep/b.golden.toml", "seed = 1");
    scratch.run("test cases -o out --junit junit.xml", 1).says(&["FAILED deep/b: different", "failures.html"]);
    assert_eq!(scratch.image("out/deep/b.expected.png"), scratch.image("cases/deep/b.golden.png"));
    scratch.run("render cases/deep/b.flam3 --seed 1 -o b.png", 0);
    assert_eq!(scratch.image("out/deep/b.actual.png"), scratch.image("b.png"));
    assert_eq!(scratch.list("out/deep"), ["b.actual.png", "b.difference.png", "b.expected.png"]);
    assert_eq!(scratch.text("out/failures.html").matches("<img").count(), 3);
    assert!(scratch.text("junit.xml").contains(r#"tests="2" failures="1""#));
    scratch.run("test cases --junit cases/a.flame", 2).says(&["would overwrite an input"]);

    scratch.write("cases/deep/b.golden.toml", "seed = 1\nmax_rms = 100");
    scratch.run("test cases -o out", 0);
    assert!(scratch.list("out/deep").is_empty() && !scratch.has("out/failures.html"));
}

fn orphans_and_empty_folders_fail(scratch: &Scratch) {
    blessed(scratch);
    scratch.write("cases/photo.png", "not ours");
    fs::remove_file(scratch.path("cases/deep/b.flam3")).unwrap();
    scratch.run("test cases/deep --bless", 1).says(&["has no cases"]);
    scratch.run("test nowhere", 1).says(&["nowhere is not a folder"]);
    scratch.run("test cases", 1).says(&["FAILED deep/b: no flame draws", "1 passed, 1 failed"]);
    scratch.run("test cases --bless", 0).says(&["removed cases"]);
    assert!(scratch.list("cases/deep").is_empty() && scratch.has("cases/photo.png"));
}

fn a_broken_file_keeps_its_goldens(scratch: &Scratch) {
    scratch.write("cases/pack.flame", gasket(r#"name="one""#) + &gasket(r#"name="two""#));
    scratch.run("test cases --bless", 0);
    scratch.write("cases/pack.flame", gasket(r#"name="one""#) + &gasket(r#"name="&lt;two&gt;" gamma="high""#));
    scratch.run("test cases --bless", 1).says(&["FAILED pack: ", "flame 1 \"<two>\"", "gamma=\"high\""]);
    assert_eq!(scratch.list("cases"), ["pack-one.golden.png", "pack-two.golden.png", "pack.flame"]);
    assert!(scratch.text("golden-failures/failures.html").contains("&lt;two&gt;"));
}

fn settings_mean_what_render_s_options_do(scratch: &Scratch) {
    scratch.write("a.flame", gasket(""));
    let folder = "\u{feff}size = [20, 30]\r\nquality = 3\r\nseed = 1\r\nset = { gamma = 2, center = [0.1, 0] }";
    scratch.write("golden.toml", folder);
    let own = "seed = 5\nfit = 'cover'\nsupersample = 2\nearly_clip = true\nprecision = 'double'\ndepth = 16\n\
               transparent = true\ndialect = 'Fractorium'\nset.filter_shape = 'box'";
    scratch.write("a.golden.toml", own);
    scratch.run("test . --bless", 0);
    let options = "--size 20x30 --quality 3 --seed 5 --set gamma=2 --set center=0.1~0 --fit cover --supersample 2 \
                   --early-clip --precision double --depth 16 --transparent --dialect fractorium --set filter_shape=box";
    scratch.run(&format!("render a.flame {options}"), 0);
    let golden = scratch.image("a.golden.png");
    assert_eq!((golden.size, golden.alpha, golden.depth), ([20, 30], true, Depth::Sixteen));
    assert_eq!(golden, scratch.image("a.png"));
}

fn mistaken_settings_are_named(scratch: &Scratch) {
    scratch.write("a.flame", gasket(""));
    for (settings, cause) in [
        ("seed = 1\nqualty = 5", &["line 2", "unknown field `qualty`"][..]),
        ("size = [1, 2, 3]", &["a width and a height"]),
        ("quality = nan", &["above 0"]),
        ("depth = 12", &["8 or 16"]),
        ("precision = 'half'", &["auto, single, double"]),
        ("set.gama = 2", &["did you mean `gamma`"]),
    ] {
        scratch.write("golden.toml", settings);
        scratch.run("test . --bless", 1).says(&["golden.toml: "]).says(cause);
    }
    scratch.write("golden.toml", "loop = 10");
    scratch.run("test . --bless", 1).says(&["need a list of `frames`"]);
    scratch.write("b.golden.toml", "");
    scratch.run("test . --bless", 1).says(&["b.golden.toml: no flame file"]);
    assert!(!scratch.has("a.golden.png"));
}

fn frames_and_flames_are_cases(scratch: &Scratch) {
    let keys = gasket(r#"name="../up" temporal_samples="2""#) + &gasket(r#"time="4" rotate="90" temporal_samples="2""#);
    scratch.write("cases/keys.flame", &keys);
    scratch.write("cases/keys.golden.toml", "frames = [1, 3]");
    scratch.write("cases/stills.flame", &keys);
    scratch.run("test cases --bless", 0);
    let goldens = ["keys-00001", "keys-00003", "stills-1", "stills-up"];
    let images = goldens.map(|name| scratch.image(&format!("cases/{name}.golden.png")));
    assert!(images.iter().enumerate().all(|(at, image)| !images[..at].contains(image)));
    scratch.write("cases/keys.golden.toml", "frames = [1, 3]\nloop = 8");
    scratch.run("test cases", 1).says(&["FAILED keys-00003", "2 passed, 2 failed"]);
    scratch.run("animate cases/keys.flame --loop 8 --begin 3 --end 3 -o frame.png", 0);
    assert_eq!(scratch.image("frame.png"), scratch.image("golden-failures/keys-00003.actual.png"));
}

fn another_rendering_version_is_explained(scratch: &Scratch) {
    blessed(scratch);
    let mut image = scratch.image("cases/a.golden.png");
    let save = |image: &Image, path: &Path| {
        image.save(&Destination::File(path.into()), Format::Png, &[(RENDERING_KEY.into(), "0".into())]).unwrap()
    };
    save(&image, &scratch.path("cases/a.golden.png"));
    scratch.run("test cases", 0);
    image.data[0] ^= 1;
    save(&image, &scratch.path("cases/a.golden.png"));
    scratch.run("test cases", 1).says(&["1 of 768 pixels", "rendering versions 0 and", "--bless"]);
}

fn both_commands_can_allow_noise(scratch: &Scratch) {
    scratch.write("a.flame", gasket(""));
    scratch.run("render a.flame --seed 77 -o a.golden.png", 0);
    scratch.run("test .", 1);
    scratch.write("golden.toml", "noise = true");
    scratch.run("test .", 0);
    scratch.write("a.golden.toml", "set.gamma = 2");
    scratch.run("test .", 1).says(&["where noise allows"]);

    scratch.run("render a.flame -o same.png", 0);
    scratch.run("render a.flame --set gamma=2 -o other.png", 0);
    scratch.run("compare a.golden.png same.png --noise a.flame", 0).says(&["within noise"]);
    scratch.run("compare a.golden.png other.png --noise a.flame", 1).says(&["different", "where noise allows"]);
    scratch.run("compare a.golden.png same.png --noise a.flame --quality 500", 1);
    scratch.run("compare a.golden.png same.png --quality 500", 2).says(&["--noise"]);
    scratch.run("compare a.golden.png same.png --noise missing.flame", 2).says(&["missing.flame"]);
}
