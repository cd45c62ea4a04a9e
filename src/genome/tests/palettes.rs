//! Every way of giving colours.

use super::*;

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f64; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

fn bare(attributes: &str, palette: &str) -> String {
    format!("<flame {attributes}>{XFORM}{palette}</flame>")
}

fn colors(flame: Flame) -> Colors {
    flame.genome.unwrap().layers[0].palette.colors.clone()
}

#[test]
fn missing_entries_are_interpolated_round_the_end() {
    let colors = colors(first(&bare("", "<color index='64' rgb='255 0 0'/><color index='128' rgb='0 0 255'/>")));
    assert_eq!(
        [64, 96, 128, 224, 16].map(|at| colors[at]),
        [RED, [0.5, 0.0, 0.5, 1.0], BLUE, [0.5, 0.0, 0.5, 1.0], [0.75, 0.0, 0.25, 1.0]]
    );
    assert_warns(&first(&bare("", "")), "no palette");
}

#[test]
fn each_form_has_its_own_alpha() {
    for (attributes, palette, color) in [
        ("", "<color index='0' rgba='255 0 0 51'/>", [0.2, 0.0, 0.0, 0.2]),
        ("", "<color a='51' index='0' rgb='255 0 0'/>", [0.2, 0.0, 0.0, 0.2]),
        ("", "<colors data='0000ff00' count='1'/>", GREEN),
        ("", "<palette count='1' format='RGBA'>FF000033</palette>", [1.0, 0.0, 0.0, 0.2]),
        ("version='Apophysis'", "<palette count='1' format='RGBA'>330000FF</palette>", BLUE),
    ] {
        assert_eq!(colors(first(&bare(attributes, palette)))[0], color, "{palette}");
    }
}

#[test]
fn only_flam3_pads_a_short_palette() {
    let length = |attributes, count| {
        colors(first(&bare(attributes, &format!("<palette source_colors='x'>{}</palette>", "102030".repeat(count)))))
            .len()
    };
    assert_eq!([length("", 3), length("", 300), length("version='EMBER'", 3)], [256, 300, 3]);
}

#[test]
fn a_broken_palette_is_refused() {
    for (palette, cause) in [
        ("<palette count='2'>FF0000</palette>", "has 1 colours, but its count is 2"),
        ("<palette>FF00</palette>", "4 hexadecimal digits"),
        ("<palette>FF00GG</palette>", "`GG`"),
        ("<color index='256' rgb='0 0 0'/>", "outside 0..255"),
        ("<color rgb='0 0 0'/>", "needs an index"),
    ] {
        assert_refused(&bare("", palette), cause);
    }
}

#[test]
fn numbered_palettes_come_from_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let options = ReadOptions { palettes: Some(folder.path().join("library.xml")), ..ReadOptions::default() };
    let read = |attributes, palette| first_with(&bare(attributes, palette), &options);
    assert!(read("palette='3'", "").genome.unwrap_err().to_string().contains("Install the package flam3-palette"));

    let entry = |number, color: &str| format!("<palette number='{number}' name='n' data='{}'/>", color.repeat(256));
    let library = format!("<palettes>{}{}</palettes>", entry(3, "00ff0000"), entry(4, "000000ff"));
    std::fs::write(options.palettes.as_ref().unwrap(), library).unwrap();
    assert_eq!(colors(read("palette='4'", COLOR))[0], BLUE);
    assert_eq!(colors(read("palette='-1' hue='0.5'", COLOR))[0], RED);
    assert_eq!(colors(read("palette='3' hue='-1.5'", ""))[0], [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(colors(read("", "<palette index0='3' index1='4'/>"))[0], [1.0, 0.0, 1.0, 1.0]);
    assert!(read("palette='5'", "").genome.unwrap_err().to_string().contains("no palette number 5"));
}

#[test]
fn gradient_files_are_read() {
    let ugr = "one {\r\ngradient:\r\n title=\"First One\" smooth=no\r\n index=0 color=255\r\n index=-1 color=65280\r\n\
        opacity:\r\n index=5 opacity=255\r\n}\r\ntwo {\r\ngradient:\r\n INDEX=200 COLOR=16711680 }";
    let gradient = |text: &str, name| parse_gradient(text.as_bytes(), name);
    for name in [None, Some("one"), Some("first one")] {
        let colors = gradient(ugr, name).unwrap();
        assert_eq!([colors[0], colors[51], colors[255]], [RED, [0.8, 0.2, 0.0, 1.0], GREEN]);
    }
    assert_eq!(*gradient(ugr, Some("two")).unwrap(), [BLUE; 256]);
    assert_eq!(*gradient("\u{feff}255 0 0  a comment, 7\r\r 0\t0 255\r\n\x1a", None).unwrap(), [RED, BLUE]);
    for (text, name, cause) in [
        (ugr, Some("three"), "the file starts with one, two"),
        (&ugr[..70], None, "cut off"),
        ("0 0 0\n0 256 0", None, "line 2"),
        ("", None, "no colours"),
    ] {
        assert!(gradient(text, name).unwrap_err().to_string().contains(cause), "{cause}");
    }
}
