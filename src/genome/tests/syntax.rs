//! Files as people save them, and what is said about bad ones.

use super::*;

const CLEAN: &str = r#"<flame name="a b" size="64 48" scale="12.5" filter_shape="box">
<xform weight="0.5" julian="1" julian_power="3" coefs="0.5 0 0 0.5 1.125 -0.001" chaos="1 0.5"/>
<xform weight="2" linear="1"/>
<palette count="2" format="RGB">A20413 0FFF0A</palette>
</flame>"#;

#[test]
fn a_resaved_file_reads_the_same() {
    let clean = first(CLEAN).genome.unwrap();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('"', "'"),
        CLEAN.replace('=', " = "),
        CLEAN.replace('.', ","),
        CLEAN.to_uppercase().replace("A B", "a b"),
        CLEAN.replace("-0.001", "-1.0E-3 ").replace("64 48", " 64.0\t48 ").replace("\"3\"", "+3"),
        CLEAN.replace("A20413 0FFF0A", "\n  a2 413\r   fff a\n"),
        CLEAN.replace("A20413 ", "<![CDATA[A20413]]><!-- <flame> -->"),
        CLEAN.replace("a b", "a&#32;b").replace("</flame>", "<edit><edit a=b>x &y;<sheep/></edit></edit></flame>"),
        format!("<?xml version=\"1.0\"?><!-- <flame/> --><pick><deep>{CLEAN}</deep></pick>"),
        format!("Try this one:\n{CLEAN}\n</Flames>\nRegards"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        let flames = read(&bytes, &ReadOptions::default()).unwrap();
        let read: Vec<_> = flames.iter().map(|flame| (flame.genome.as_ref(), flame.warnings.len())).collect();
        assert_eq!(read, [(Ok(&clean), 0)], "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn names_may_hold_anything() {
    assert_eq!(genome(r#"name="R&D <1> 'x'""#, XFORM).name, "R&D <1> 'x'");
    assert_eq!(genome("name=\"bell\x07\"", XFORM).name, "bell\u{fffd}");
    let latin1: Vec<_> = flame("name=\"café\"", XFORM).chars().map(|c| c as u8).collect();
    assert_eq!(read(&latin1, &ReadOptions::default()).unwrap()[0].genome.as_ref().unwrap().name, "caf\u{fffd}");
}

#[test]
fn a_bad_flame_spoils_no_other() {
    let good = flame("", XFORM);
    let bad = [flame("gamma=\"x\"", XFORM), flame("name=\"open", XFORM), format!("<flame>{XFORM}"), "<flame".into()];
    let text = bad.map(|bad| format!("{bad}\n{good}\n")).concat();
    let flames = read(text.as_bytes(), &ReadOptions::default()).unwrap();
    let verdicts: Vec<_> = flames.iter().map(|flame| (flame.index, flame.line, flame.genome.is_ok())).collect();
    assert_eq!(verdicts, (0..8).map(|index| (index, index + 1, index % 2 == 1)).collect::<Vec<_>>());
}

#[test]
fn every_cause_is_found_with_its_line() {
    let text = "\n<flame name='n'\r\n size='1'>\r<xform weight='1'\n\n sferical='1' sferical_a='2' coefs='1 0 0 nan 0 0'/></flame>";
    let error = first(text).genome.unwrap_err();
    assert_eq!(
        error.problems.iter().map(Problem::to_string).collect::<Vec<_>>(),
        [
            "line 3: size=\"1\": expected 2 numbers with spaces between them",
            "line 6: coefs=\"1 0 0 nan 0 0\": expected a finite number",
            "line 6: unknown variation or parameter `sferical` (did you mean `spherical`?)",
        ]
    );
    assert!(
        error.to_string().starts_with("line 3: flame 0 \"n\": size=") && error.to_string().ends_with("(and 2 more)")
    );
}

#[test]
fn what_is_ambiguous_or_broken_is_refused() {
    for (attributes, cause) in [
        (r#"quality="1,000""#, "no comma"),
        (r#"center="0,5""#, "2 numbers"),
        (r#"center="1, 2""#, "no comma"),
        (r#"supersample="1.5""#, "whole number"),
        (r#"scale="1.#INF""#, "finite"),
        (r#"scale="1e999""#, "finite"),
        (r#"gamma="""#, "gamma must be above 0"),
        (r#"name="my "best" one" gamma="2""#, "expected name="),
        ("gamma=“2”", "plain quotes"),
        ("center=1 2 gamma=2", "expected name="),
    ] {
        assert_refused(&flame(attributes, XFORM), cause);
    }
    assert_refused(&flame("", r#"<xform weight="1" chaos="1,0"/>"#), "no comma");
    assert_refused(&flame("", r#"<xform weight="1">"#), "<xform> is not closed");
    assert_eq!(genome(r#"gamma="2,2""#, XFORM).tone.gamma, 2.2);
}

#[test]
fn a_file_that_is_cut_off_never_passes_in_silence() {
    let text = format!("<flames>{CLEAN}{CLEAN}</flames>");
    for end in 0..text.len() - 1 {
        if let Ok(flames) = read(&text.as_bytes()[..end], &ReadOptions::default()) {
            let last = flames.last().unwrap();
            assert!(last.genome.is_err() || !last.warnings.is_empty(), "{}", &text[..end]);
        }
    }
}

#[test]
fn unknown_things_are_refused_unless_ignored() {
    let lenient = ReadOptions { ignore_unknown: true, ..ReadOptions::default() };
    for (text, cause) in [
        (flame("", r#"<xform weight="1" linear="1" post_julain="1"/>"#), "did you mean `post_julian`"),
        (flame("", r#"<xform weight="1" julian="1" julian_powr="2"/>"#), "did you mean `julian_power`"),
        (flame(r#"cam_roll="0.2""#, XFORM), "cam_roll=\"0.2\" in a flame of this dialect is not supported"),
    ] {
        assert_refused(&text, cause);
        assert_warns(&first_with(&text, &lenient), cause);
    }
    assert_warns(&first(&flame(r#"gama="2""#, XFORM)), "`gama` is ignored");
    assert_warns(&first(&flame("", r#"<xform weight="1" nonesuch="0" nonesuch_x="3"/>"#)), "`nonesuch` is ignored");
    assert!(first(&flame("", r#"<xform weight="1" julian_power="3" Re_A="1" post_curl_c1="2"/>"#)).warnings.is_empty());
}

#[test]
fn overrides_win_over_the_file_and_the_editor() {
    let options = |pairs: &[(&str, &str)]| ReadOptions {
        overrides: pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        ..ReadOptions::default()
    };
    let text = flame(r#"version="Apophysis 7x" angle="1" oversample="2""#, &XFORM.repeat(2));
    let set = [("Rotate", "5"), ("supersample", "3"), ("estimator_radius", "4"), ("soloxform", "1"), ("name", "n")];
    let genome = first_with(&text, &options(&set)).genome.unwrap();
    assert_eq!((genome.camera.rotate, genome.supersample, genome.estimator.radius), (5.0, 3, 4.0));
    assert_eq!((genome.layers[0].xforms[0].opacity, &*genome.name), (0.0, "n"));

    let refusal = |pair| read(text.as_bytes(), &options(&[pair])).unwrap_err().to_string();
    assert_eq!(refusal(("gama", "2")), "`gama` is not a setting of a flame (did you mean `gamma`?)");
    assert!(refusal(("palette_mode", "smooth")).contains("one of step, linear"));
    assert!(first_with(&text, &options(&[("filter_shape", "round")])).genome.is_err());
}

#[test]
fn a_png_file_gives_its_genome() {
    type Add = fn(&mut png::Encoder<&mut Vec<u8>>, String, String) -> Result<(), png::EncodingError>;
    let kinds: [Add; 3] = [
        |encoder, key, text| encoder.add_text_chunk(key, text),
        |encoder, key, text| encoder.add_ztxt_chunk(key, text),
        |encoder, key, text| encoder.add_itxt_chunk(key, text),
    ];
    let png = |add: Add, key: &str, after_pixels: Option<&str>| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        add(&mut encoder, key.into(), CLEAN.into()).unwrap();
        let mut writer = encoder.write_header().unwrap();
        writer.write_image_data(&[0]).unwrap();
        if let Some(key) = after_pixels {
            writer.write_text_chunk(&png::text_metadata::ZTXtChunk::new(key, CLEAN)).unwrap();
        }
        writer.finish().unwrap();
        read(&bytes, &ReadOptions::default()).map(|mut flames| flames.remove(0).genome.unwrap())
    };
    for add in kinds {
        assert_eq!(png(add, "flam3_genome", None), first(CLEAN).genome);
        assert_eq!(png(add, "Comment", Some("flam3_genome")), first(CLEAN).genome);
        assert!(png(add, "Comment", None).unwrap_err().to_string().contains("no flam3_genome"));
    }
}
