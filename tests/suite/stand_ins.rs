//! `flam3-render` and `flam3-animate`, against flam3's own.

use assert_cmd::assert::Assert;
use flamekiln::output::Image;
use libtest_mimic::Trial;

use crate::animate::{Folder, NOISE_MARGIN, keyframes, rms, said};
use crate::support::{Need, binary, flamekiln, trial};

const PROGRAMS: [&str; 3] = ["flam3-render", "flam3-animate", "flam3-genome"];

const SCRIPT: &str = r#"
set -e
export nthreads=1 verbose=0
sequence=../a.flame nframes=6 flam3-genome > ../sheep.flam3
in=../sheep.flam3 prefix=sheep. begin=2 end=14 dtime=6 flam3-animate
in=../a.flame prefix=keys qs=0.5 ss=0.8 format=ppm flam3-animate
in=../a.flame frame=2 out=fields.png fields=1 write_genome=1 flam3-animate
in=../a.flame time=-1 earlyclip=1 sub_batch_size=2000 flam3-animate
nick=me url=there id=7 pixel_aspect=1.5 flam3-render < ../a.flame
in=../a.flame prefix=deep bpc=16 apo_palette=1 enable_png_comments=0 flam3-render
in=../a.flame prefix=clear transparency=1 flam3-render
sed 's/time="4"/& name="red sun"/' ../a.flame | name_enable=1 prefix=unnamed flam3-render
in=../a.flame prefix=photo format=jpg jpeg=100 pixel_aspect=1.5 nick=me flam3-render
"#;

pub fn trials() -> Vec<Trial> {
    let needs = [&PROGRAMS[..], &["sh", "ln"]].concat().into_iter().map(Need::Program).collect::<Vec<_>>();
    vec![
        trial("stand_ins::a_script_changes_nothing_but_path", &needs, a_script_changes_nothing_but_path),
        trial("stand_ins::no_picture_overwrites_another", &[], no_picture_overwrites_another),
        trial("stand_ins::only_isaac_seed_changes_the_bytes", &[], only_isaac_seed_changes_the_bytes),
        trial("stand_ins::shows_the_palette", &[], shows_the_palette),
        trial("stand_ins::refuses_what_flam3_refuses", &[], refuses_what_flam3_refuses),
    ]
}

/// Runs a command on `a.flame`, at a low quality, with variables such as `a=1 b=2`.
fn run(folder: &Folder, command: &str, variables: &str) -> Assert {
    let variables = ["in=a.flame", "qs=0.02"].into_iter().chain(variables.split_whitespace());
    flamekiln().arg(command).current_dir(folder.join("")).envs(variables.flat_map(|it| it.split_once('='))).assert()
}

/// Multiplies colours by alpha, since the colour of a nearly clear pixel is all noise.
fn faded(mut image: Image) -> Image {
    for [colors @ .., alpha] in image.data.as_chunks_mut::<4>().0 {
        *colors = colors.map(|level| (u16::from(level) * u16::from(*alpha) / 255) as u8);
    }
    image
}

fn a_script_changes_nothing_but_path() {
    let folder = Folder::with(&keyframes(2, r#"temporal_samples="50""#));
    let shell = |script: &str, place: &str| {
        std::fs::create_dir(folder.join(place)).unwrap();
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", script]).current_dir(folder.join(place)).env("isaac_seed", place);
        shell
    };
    let link = format!(r#"for name in {}; do ln -s "$0" $name; done"#, PROGRAMS.join(" "));
    shell(&link, "bin").arg(binary()).assert().success();
    let path = format!("{}:{}", folder.join("bin").display(), std::env::var("PATH").unwrap());
    shell(SCRIPT, "theirs").assert().success();
    shell(SCRIPT, "again").assert().success();
    shell(SCRIPT, "ours").env("PATH", &path).assert().success();
    let help = shell("flam3-animate anything", "help").env("PATH", &path).assert().success();
    assert!(String::from_utf8_lossy(&help.get_output().stdout).contains("dtime"));

    let names = |place| folder.files(place).into_keys().collect::<Vec<_>>();
    assert_eq!(names("ours"), names("theirs"));
    assert_eq!(names("ours").len(), 20);
    let mut ratios = Vec::new();
    for name in names("ours").iter().filter(|name| !name.ends_with(".flam3")) {
        let [(ours, our_texts), (theirs, their_texts), (again, _)] =
            ["ours", "theirs", "again"].map(|place| Image::open_with_metadata(folder.join(place).join(name)).unwrap());
        assert_eq!(ours.layout(), theirs.layout(), "{name}");
        assert_eq!(our_texts.is_empty(), their_texts.is_empty(), "{name}");
        for (key, text) in &their_texts {
            let ours = our_texts.iter().find(|ours| ours.0 == *key).map(|ours| &ours.1);
            match key.as_str() {
                "flam3_time" => assert_eq!(ours, None),
                "flam3_nickname" | "flam3_url" | "flam3_id" => assert_eq!(ours, Some(text), "{name}"),
                _ => assert!(ours.is_some(), "{name} lacks {key}"),
            }
        }
        // flam3's JPEG files lose more colour than ours, so both are held against its PNG file.
        let lossless = name.strip_prefix("photo").map(|name| folder.join("theirs").join(name).with_extension("png"));
        let theirs = lossless.map_or(theirs, |path| Image::open(path).unwrap());
        let [ours, theirs, again] =
            [ours, theirs, again].map(|it| if name.starts_with("clear") { faded(it) } else { it });
        let (difference, noise) = (rms(&ours, &theirs), rms(&again, &theirs));
        println!("{name} differs by {difference:.3}, and flam3's second run by {noise:.3}");
        ratios.extend((!name.ends_with(".jpg") || difference > noise).then_some(difference / noise));
    }
    // One pair of small pictures gives the noise only to within a quarter or so, but the mean of all is sure.
    assert!(ratios.iter().all(|&ratio| ratio < 1.5));
    assert!(ratios.iter().sum::<f64>() / ratios.len() as f64 <= NOISE_MARGIN);
}

fn no_picture_overwrites_another() {
    let folder = Folder::with(&keyframes(2, r#"name="../a b""#));
    assert!(said(run(&folder, "flam3-animate", "out=x.png end=1").success()).contains("x-00000.png"));
    run(&folder, "flam3-animate", "frame=1").success();
    run(&folder, "flam3-render", "name_enable=1").success();
    assert!(said(run(&folder, "flam3-animate", "out=a.flame frame=0").code(1)).contains("overwrite an input"));
    let files = folder.files("");
    assert!(files.keys().eq([".._a_b-00001.png", ".._a_b.png", "00001.png", "a.flame", "x-00000.png", "x.png"]));
    assert!(files["x.png"] == files["00001.png"]);
    if cfg!(unix) {
        let piped = run(&folder, "flam3-animate", "out=/dev/stdout end=1").success();
        assert!(piped.get_output().stdout == [&files["x-00000.png"][..], &files["x.png"]].concat());
    }
}

fn only_isaac_seed_changes_the_bytes() {
    let folder = Folder::with(&keyframes(1, ""));
    let draw =
        |variables| (said(run(&folder, "flam3-render", variables).success()), folder.files("")["00000.png"].clone());
    let (silence, plain) = draw("verbose=0");
    assert_eq!(silence, "");
    let (warnings, same) = draw("verbose=0 nthreads=3 bits=64 nstrips=2 seed=5");
    assert!(same == plain && draw("isaac_seed=sheep").1 != plain);
    assert!(["bits", "nstrips", "seed"].iter().all(|name| warnings.contains(&format!("{name} is ignored"))));
}

fn shows_the_palette() {
    let folder = Folder::with(&keyframes(1, ""));
    run(&folder, "flam3-render", "insert_palette= ss=4 qs=0.001 format=ppm").success();
    let image = Image::open(folder.join("00000.ppm")).unwrap();
    let pixel = |x: usize, y: usize| &image.data[(y * 256 + x) * 3..][..3];
    assert_eq!([pixel(0, 0), pixel(255, 99), pixel(0, 100)], [[255, 128, 0], [0, 64, 255], [0, 0, 0]]);
}

fn refuses_what_flam3_refuses() {
    let folder = Folder::with(&keyframes(2, ""));
    for (variables, cause) in [
        ("format=gif", "png, jpg or ppm"),
        ("format=jpg bpc=16", "needs format=png"),
        ("bpc=12", "8 or 16"),
        ("pixel_aspect=0", "must be positive"),
        ("ss=0.001", "no pixels"),
        ("sub_batch_size=0", "sub_batch_size"),
        ("dtime=0", "must be positive"),
        ("time=1 frame=1", "only one"),
        ("frame=1 end=2", "begin or end"),
        ("in=missing.flame", "missing.flame"),
    ] {
        let said = said(run(&folder, "flam3-animate", variables).code(1));
        assert!(said.contains(cause), "{variables}: {said}");
    }
    run(&folder, "flam3-animate", "begin=3 end=2").success();
    assert_eq!(folder.files("").len(), 1);
}
