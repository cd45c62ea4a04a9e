//! Each limit lets through what is at it, and refuses by name what is past it.

use super::*;
use crate::genome::limits::*;

fn causes(text: &str) -> Vec<Cause> {
    let flame = Document::new(text.as_bytes(), &ReadOptions::default()).and_then(|document| document.flame(0).genome);
    flame.err().into_iter().flat_map(|error| error.problems).map(|problem| problem.cause).collect()
}

/// `file` makes a file with the given amount of what the limit bounds.
#[track_caller]
fn assert_bounds(limit: Limit, file: impl Fn(usize) -> String) {
    assert_eq!(causes(&file(limit.most as usize)), [], "{}", limit.what);
    assert_eq!(causes(&file(limit.most as usize + 1)), [Cause::Limit(limit)]);
}

fn variations(count: usize) -> String {
    format!("<xform weight='1' {}/>", (0..count).map(|repeat| format!("linear.{repeat}='1' ")).collect::<String>())
}

#[test]
fn settings_are_bounded() {
    for (limit, attributes) in [
        (SIDE, "size='1 N'"),
        (SUPERSAMPLE, "supersample='N'"),
        (FILTER, "filter='N'"),
        (ESTIMATOR, "estimator_radius='N'"),
        (TEMPORAL_SAMPLES, "temporal_samples='N'"),
        (PASSES, "passes='N'"),
        (ORBIT, "sub_batch_size='N'"),
        (WARM_UP, "fuse='N'"),
        (SAMPLES, "size='1 1' quality='N'"),
        (WARM_UP_STEPS, "version='FLAM3-' size='1 1' zoom='-1' quality='N' fuse='4' sub_batch_size='1'"),
    ] {
        assert_bounds(limit, |amount| flame(&attributes.replace('N', &amount.to_string()), XFORM));
    }
    assert_bounds(NAME, |length| flame(&format!("name='{}'", "n".repeat(length)), XFORM));
    assert_eq!(causes(&flame("size='30000 30000' quality='10000' supersample='4'", XFORM)), []);
    assert_eq!(causes(&flame("size='1e30 1'", XFORM)), [Cause::Limit(SIDE)]);
}

#[test]
fn counts_are_bounded() {
    assert_bounds(XFORMS, |count| flame("", &XFORM.repeat(count)));
    assert_bounds(XFORMS, |count| flame("", &format!("<symmetry kind='-{count}'/>")));
    assert_eq!(causes(&flame("", "<symmetry kind='-1e30'/>")), [Cause::Limit(XFORMS)]);
    assert_bounds(FINAL_XFORMS, |count| flame("kiln_exact='1'", &(XFORM.to_string() + &"<finalxform/>".repeat(count))));
    assert_bounds(LAYERS, |count| flame("", &format!("<layer>{XFORM}</layer>").repeat(count)));
    assert_bounds(XFORM_VARIATIONS, |count| flame("", &variations(count)));
    assert_bounds(FLAME_VARIATIONS, |count| {
        flame("", &(variations(100).repeat(count / 100) + &variations(count % 100)))
    });
    assert_bounds(MOTIONS, |count| flame("", &format!("<xform weight='1'>{}</xform>", "<motion/>".repeat(count))));
    assert_bounds(PALETTE, |count| flame("", &format!("{XFORM}<palette>{}</palette>", "000000".repeat(count))));
    assert_bounds(CURVE_POINTS, |count| flame(&format!("red_curve='{}'", "0 0 ".repeat(count)), XFORM));
}

#[test]
fn files_are_bounded() {
    assert_bounds(NESTING, |depth| {
        flame("", &format!("{XFORM}{}{}", "<edit>".repeat(depth - 1), "</edit>".repeat(depth - 1)))
    });
    assert_bounds(ITEMS, |count| flame("", &format!("{XFORM}{}", "<xdata/>".repeat(count - 7))));
    assert_bounds(FLAMES, |count| flame("", XFORM) + &"<flame/>".repeat(count - 1));
    assert_bounds(FLAME_SIZE, |size| flame("", XFORM) + &" ".repeat(size - flame("", XFORM).len()));

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(PALETTE_FILE_SIZE.most + 1).unwrap();
    assert_eq!(read_gradient(file.path(), None), Err(Cause::Limit(PALETTE_FILE_SIZE)));
    assert_eq!(PALETTE_FILE_SIZE.read(std::io::repeat(b' ')), Err(Cause::Limit(PALETTE_FILE_SIZE)));
    file.as_file().set_len(FILE_SIZE.most + 1).unwrap();
    assert_eq!(read_file(file.path(), &ReadOptions::default()).unwrap_err(), Cause::Limit(FILE_SIZE).into());
}

#[test]
fn a_changed_genome_is_validated_too() {
    type Change = fn(&mut Genome);
    let changes: [(Change, &str); 6] = [
        (|genome| genome.camera.pixel_aspect = 1e-9, "filter radius"),
        (|genome| genome.resize(200_000, 10, Fit::Cover), "width or height"),
        (|genome| genome.camera.center[1] = f64::NAN, "center is not finite"),
        (|genome| genome.layers[0].xforms[0].terms[0].params.push(1.0), "wrong number of parameters"),
        (|genome| genome.layers[0].palette.colors = [].into(), "palette is empty"),
        (|genome| genome.tone.curves = Some(Curves::Spline(Default::default())), "two or more points"),
    ];
    for (change, cause) in changes {
        let mut genome = genome("", XFORM);
        change(&mut genome);
        assert!(genome.validate().unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn the_manual_lists_every_limit() {
    let manual = include_str!("../../../docs/limits.md").replace(',', "").replace('`', "").to_lowercase();
    for limit in ALL {
        assert!(manual.contains(&format!("| {} | {} |", limit.what, limit.most)), "{}", limit.what);
    }
}
