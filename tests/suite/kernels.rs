//! The generated CUDA, as far as it can be checked without a GPU.

use flamekiln::backend::cuda::source::{self, Blocks, Develop, Plot};
use flamekiln::genome::{Genome, Term, Xform};
use flamekiln::render::plan::Plan;
use flamekiln::render::{Precision, Settings};
use flamekiln::variations::{FAMILIES, Flavor, Form, Variation};
use libtest_mimic::Trial;

use crate::support::{NVRTC, Need, flame, parse, trial};

fn kernel(genome: Genome, precision: Precision) -> String {
    let plan = Plan::new(&genome.into(), &Settings { precision, ..Settings::default() }).unwrap();
    source::iterate(&plan.systems[0], Blocks::for_code(&plan.systems[0].code, None))
}

fn kernel_of(xforms: &str) -> String {
    kernel(parse(&flame(r#"size="64 64""#, xforms)), Precision::Single)
}

/// A flame with an xform for each variation, seen in 3D so that no formula's z is dropped.
pub fn showcase(variations: &[Variation]) -> Genome {
    let mut genome = parse(&flame(r#"size="61 47" scale="15" quality="200""#, r#"<xform weight="1" linear="1"/>"#));
    let xform = |variation: &Variation| {
        let form = Form::named(variation.name, Flavor::Ember { compat: false }).unwrap();
        let params = variation.params.iter().map(|param| param.restrict(param.default + 0.3)).collect();
        let linear = genome.layers[0].xforms[0].terms[0].clone();
        let terms = vec![Term { weight: 0.2, ..linear }, Term { form, weight: 0.7, params }];
        Xform { weight: 1.0, color: 0.8, coefs: [0.6, 0.2, -0.3, 0.7, 0.1, -0.2], terms, ..Xform::default() }
    };
    let xforms: Vec<_> = variations.iter().map(xform).collect();
    genome.layers[0].xforms.extend(xforms);
    genome.camera.space.pitch = 0.4;
    genome
}

fn compile(source: &str, arch: u32) -> String {
    NVRTC.as_ref().unwrap().compile(source, arch).unwrap_or_else(|error| panic!("{error}")).log
}

fn holds_only_what_is_used() {
    let linear = kernel_of(r#"<xform weight="1" linear="1" swirl="0"/>"#);
    assert!(!linear.contains("poly_sin") && !linear.contains("case ") && !linear.contains("in[8]"));
    assert!(kernel_of(r#"<xform weight="1" swirl="1"/>"#).contains("poly_sin"));
}

fn depends_on_no_number() {
    let one = kernel_of(r#"<xform weight="1" julian="1" julian_power="3"/><xform weight="2" linear="1"/>"#);
    let other = r#"<xform weight="5" julian="0.3" julian_power="-2" coefs="1 2 3 4 5 6"/><xform weight="1" linear="2" color="1"/>"#;
    assert_eq!(one, kernel_of(other));
}

fn xforms_of_one_structure_share_a_path() {
    let source = kernel_of(
        r#"<xform weight="1" disc="1"/><xform weight="1" linear="1"/><xform weight="1" disc="2" post="2 0 0 2 0 0"/>"#,
    );
    assert!(source.contains("void path1(") && !source.contains("void path2("));
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("kernels::holds_only_what_is_used", &[], holds_only_what_is_used),
        trial("kernels::depends_on_no_number", &[], depends_on_no_number),
        trial("kernels::xforms_of_one_structure_share_a_path", &[], xforms_of_one_structure_share_a_path),
    ];
    for arch in [75, 90, 120] {
        trials.push(trial(format!("kernels::compile::sm_{arch}"), &[Need::Nvrtc], move || {
            let classic = |precision| kernel(showcase(&FAMILIES[1].1[..6]), precision);
            let fixed = Plot::ALL.map(Plot::source).into_iter().chain(Develop::ALL.map(|part| part.source().into()));
            for source in fixed.chain([kernel_of(r#"<xform weight="1" julian="1"/>"#)]) {
                let log = compile(&source, arch);
                assert!(
                    log.lines()
                        .filter(|line| line.contains("spill"))
                        .all(|line| line.contains(" 0 bytes spill stores")),
                    "{log}"
                );
            }
            compile(&classic(Precision::Double), arch);
        }));
    }
    for (family, variations) in FAMILIES {
        trials.push(trial(format!("kernels::compile::{family}"), &[Need::Nvrtc], || {
            assert!(compile(&kernel(showcase(variations), Precision::Single), 75).contains("registers"));
        }));
    }
    trials
}
