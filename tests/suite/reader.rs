//! The `check` and `convert` commands, and the reader on real files.

use std::path::{Path, PathBuf};

use flamekiln::genome::{self, Dialect, Flame, Genome, ReadOptions};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Need, checkout, flamekiln, shared, trial};

const FLAMES: &str = r#"<flame name="good one"><xform weight="1" linear="1"/><color index="0" rgb="9 9 9"/></flame>
<flame name="bad&#27;[2J" version="Apophysis 7x"><color index="0" rgb="9 9 9"/>
<xform weight="1" swril="1"/></flame>"#;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("reader::check_gives_a_verdict_on_each_flame", &[], check_gives_a_verdict_on_each_flame),
        trial("reader::convert_writes_the_good_flames", &[], convert_writes_the_good_flames),
        trial("reader::options_change_what_is_read", &[], options_change_what_is_read),
        trial("reader::fuzz_seeds_are_valid", &[], fuzz_seeds_are_valid),
        trial("reader::corpus_is_accepted", &[Need::Shared], corpus_is_accepted),
        trial("reader::corpus_survives_writing", &[Need::Shared], corpus_survives_writing),
        trial("reader::aliases_are_known", &[Need::Shared], aliases_are_known),
        trial("reader::agrees_with_flam3", &[Need::Program("flam3-genome")], agrees_with_flam3),
    ]
}

/// The exit status, standard output and standard error, with [`FLAMES`] as the standard input.
fn run(args: &[&str]) -> (i32, String, String) {
    let output = flamekiln().args(args).write_stdin(FLAMES).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

fn genomes(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<Genome> {
    genome::read(bytes.as_ref(), options).unwrap().into_iter().map(|flame| flame.genome.unwrap()).collect()
}

fn check_gives_a_verdict_on_each_flame() {
    let (status, out, _) = run(&["check", "--json", "no-such-file", "-"]);
    let verdicts: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (status, verdicts.len(), &verdicts[0]["ok"], &verdicts[0]["index"]),
        (1, 3, &json!(false), &Value::Null)
    );
    let good = json!({
        "file": "-", "index": 0, "name": "good one", "dialect": "flam3", "ok": true, "errors": [], "warnings": []
    });
    assert_eq!(verdicts[1], good);
    assert_eq!(
        verdicts[2]["errors"],
        json!(["line 3: unknown variation or parameter `swril` (did you mean `swirl`?)"])
    );

    let (status, out, _) = run(&["check", "-", "--ignore-unknown"]);
    assert!(status == 0 && out.contains("(apophysis): ok\n  warning: line 3") && !out.contains('\x1b'), "{out}");
    assert_eq!(run(&["check", "-", "--name", "good_one"]).1, "standard input: flame 0 \"good one\" (flam3): ok\n");
    assert!(run(&["check", "-", "--index", "2"]).1.contains("there is no flame 2"));
}

fn convert_writes_the_good_flames() {
    let (status, out, err) = run(&["convert", "-"]);
    assert_eq!((status, genomes(&out, &ReadOptions::default()).len()), (1, 1));
    assert!(err.contains("standard input: line 3: flame 1 \"bad") && err.contains("--ignore-unknown"), "{err}");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.flame");
    let path = path.to_str().unwrap();
    assert_eq!(run(&["convert", "-", "--index", "0", "-o", path]).0, 0);
    assert_eq!(run(&["convert", "-", "--index", "1", "-o", path]).0, 1);
    assert_ne!(run(&["convert", path, "--set", "gamma=2", "-o", path]).0, 0);
    assert_eq!(std::fs::read_to_string(path).unwrap(), out);
}

fn options_change_what_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.ugr");
    std::fs::write(&path, "a { index=0 color=0 }\nb: c { index=0 color=255 }").unwrap();
    let palette = format!("{}:b: c", path.display());
    let (_, out, _) =
        run(&["convert", "-", "--index=0", "--palette", &palette, "--set=gamma=2", "--dialect=Fractorium"]);
    let genome = genomes(out, &ReadOptions::default()).remove(0);
    assert_eq!((genome.dialect, genome.tone.gamma), (Dialect::Fractorium, 2.0));
    assert_eq!(genome.layers[0].palette.colors[0], [1.0, 0.0, 0.0, 1.0]);

    let (status, _, err) = run(&["check", "-", "--set", "gama=2"]);
    assert!(status == 2 && err.contains("did you mean `gamma`"), "{err}");
    let mut command = flamekiln();
    let output =
        command.args(["check", "-", "--set=palette=1"]).env("flam3_palettes", "elsewhere.xml").write_stdin(FLAMES);
    assert!(String::from_utf8(output.output().unwrap().stdout).unwrap().contains("elsewhere.xml cannot be used"));
}

fn files(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

fn fuzz_seeds_are_valid() {
    let flames: usize = files(checkout("fuzz/seeds/genome"))
        .map(|path| genomes(std::fs::read(path).unwrap(), &ReadOptions::default()).len())
        .sum();
    let palettes = files(checkout("fuzz/seeds/palette")).map(|path| std::fs::read(path).unwrap());
    let valid = palettes.filter(|it| genome::parse_gradient(it, None).is_ok() || genome::Library::parse(it).is_ok());
    assert_eq!((flames, valid.count()), (5, 3));
}

/// Every flame under a folder of the corpus, with its file.
fn corpus(folder: &str) -> Vec<(PathBuf, Flame)> {
    let is_flame_file = |path: &PathBuf| path.extension().is_some_and(|it| it == "flame" || it == "flam3");
    let flames = |path: PathBuf| {
        let flames = genome::read_file(&path, &ReadOptions::default()).unwrap_or_default();
        flames.into_iter().map(move |flame| (path.clone(), flame))
    };
    files(shared("corpus").join(folder)).filter(is_flame_file).flat_map(flames).collect()
}

fn refusals(flames: &[(PathBuf, Flame)]) -> Vec<String> {
    let refusal =
        |(path, flame): &(PathBuf, Flame)| Some(format!("{}: {}", path.display(), flame.genome.as_ref().err()?));
    flames.iter().filter_map(refusal).collect()
}

fn corpus_is_accepted() {
    let catalogue = corpus("catalogue");
    assert_eq!((catalogue.len(), refusals(&catalogue)), (846, Vec::new()));
    let folders = ["apophysis", "bench", "electricsheep", "flam3", "flam3h", "fr0st", "fractorium", "other"];
    let flames: Vec<_> = folders.into_iter().flat_map(corpus).collect();
    let refused = refusals(&flames);
    assert!(flames.len() >= 632 && refused.len() * 100 <= flames.len() * 3, "{refused:#?}");
    assert!(files(shared("corpus/palettes")).all(|path| genome::read_gradient(path, None).unwrap().len() >= 255));
}

fn corpus_survives_writing() {
    let accepted: Vec<_> =
        corpus("").into_iter().filter_map(|(path, flame)| Some((path, flame.genome.ok()?))).collect();
    assert!(accepted.len() > 1000);
    for (path, genome) in accepted {
        assert!(genomes(genome.to_xml(), &ReadOptions::default()) == [genome], "{}", path.display());
    }
}

fn aliases_are_known() {
    let read = |path| serde_json::from_slice::<Value>(&std::fs::read(shared(path)).unwrap()).unwrap();
    let aliases = read("reference/variations/aliases.json");
    let flame = |attributes: String| {
        let text = format!("<flame version='Apophysis'><xform weight='1' {attributes}/></flame>");
        genomes(text, &ReadOptions::default())
    };
    for entry in aliases["variations"].as_array().unwrap() {
        let param = entry["only_if_followed_by_any_of"]
            .as_array()
            .unwrap()
            .last()
            .and_then(Value::as_str)
            .map(|it| format!("{it}='3'"))
            .unwrap_or_default();
        let with = |key: &str| flame(format!("{}='1' {param}", entry[key].as_str().unwrap()));
        assert!(with("alias") == with("name"), "{entry}");
    }
    for (alias, name) in aliases["params"].as_object().unwrap() {
        let name = name.as_str().unwrap();
        let stems = name.match_indices('_').map(|(at, _)| &name[..at]);
        let variation = stems.rev().find(|stem| has_param(stem, name));
        // A few aliases name parameters that their variation has since lost.
        if let Some(variation) = variation {
            let with = |key: &str| flame(format!("{variation}='1' {key}='0.7'"));
            assert!(with(alias) == with(name), "{alias}");
        }
    }
}

fn has_param(variation: &str, attribute: &str) -> bool {
    let form = flamekiln::variations::Form::named(variation, flamekiln::variations::Flavor::Flam3);
    form.is_some_and(|form| form.variation.params.iter().any(|it| form.attribute(it).eq_ignore_ascii_case(attribute)))
}

/// What flam3 makes of a file, when it writes it out in full, is what we make of it, and of our own copy.
fn agrees_with_flam3() {
    let folder = tempfile::tempdir().unwrap();
    let (file, palettes) = (folder.path().join("in.flam3"), folder.path().join("palettes.xml"));
    let data =
        |seed: u32| (0..256u32).map(|at| format!("00{:06x}", (at + seed) * 40_503 % (1 << 24))).collect::<String>();
    let entry = |number: u32| format!("<palette number='{number}' name='n' data='{}'/>", data(number * 999));
    std::fs::write(&palettes, format!("<palettes>{}{}</palettes>", entry(1), entry(2))).unwrap();
    let options = ReadOptions { palettes: Some(palettes.clone()), ..ReadOptions::default() };

    // flam3 loses these two on writing.
    let names = genome::FLAM3_VARIATIONS.into_iter().filter(|name| !matches!(*name, "twintrian" | "separation"));
    let all: String = names.map(|name| format!("{name}='1' ")).collect();
    let xforms = "<xform weight='2' var1='32' symmetry='0.5' chaos='1 2'/><xform weight='1' var1='67' plotmode='off'/>";
    for text in [
        format!("<flame palette='1' hue='-0.3' filter_shape='catrom'><xform weight='1' {all}/></flame>"),
        format!("<flame size='9 8'>{xforms}<palette index0='1' hue0='0.1' index1='2' hue1='0' blend='0.3'/></flame>"),
        format!(
            "<flame soloxform='0'>{xforms}<finalxform swirl='1'/><colors count='2' data='00102030 00a0b0c0'/></flame>"
        ),
        format!("<flame palette='2'>{xforms}<symmetry kind='-7'/></flame>"),
    ] {
        let ours = genomes(&text, &options).remove(0);
        for text in [text, ours.to_xml()] {
            std::fs::write(&file, &text).unwrap();
            let theirs = genomes(clone_with_flam3(&file, &palettes), &options).remove(0);
            let [ours, theirs] = [&ours, &theirs].map(|genome| format!("{genome:?}"));
            let words = |text: &str| text.split([' ', ',', '[', ']']).map(String::from).collect::<Vec<_>>();
            assert_eq!(words(&ours).len(), words(&theirs).len(), "{text}");
            for (ours, theirs) in words(&ours).iter().zip(words(&theirs)) {
                // flam3 writes six digits.
                let numbers = ours.parse::<f64>().ok().zip(theirs.parse::<f64>().ok());
                assert!(
                    *ours == theirs || numbers.is_some_and(|(a, b)| (a - b).abs() < 1e-5),
                    "{ours} {theirs} {text}"
                );
            }
        }
    }
}

fn clone_with_flam3(file: &Path, palettes: &Path) -> String {
    let mut command = std::process::Command::new("flam3-genome");
    let output = command.env("clone_all", file).env("flam3_palettes", palettes).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    // It writes a symmetry both as the element and as xforms.
    String::from_utf8(output.stdout).unwrap().lines().filter(|line| !line.contains("<symmetry")).collect()
}
