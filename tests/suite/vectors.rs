//! Each variation against values measured from the programs that define it. `tests/vectors/README.md` has the format.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use flamekiln::genome::{Term, Xform};
use flamekiln::render::shape::{Memory, Point, Shape};
use flamekiln::trace::{Program, Tracer, Value, Width, xyz};
use flamekiln::variations::{Flavor, Form};
use libtest_mimic::Trial;
use serde::Deserialize;

use crate::support::{GPU, Need, checkout, shared, trial};

const DRAWS: usize = 100_000;
/// How many steps a variation with state takes before its result counts, at most.
const STATE_STEPS: usize = 48;

#[derive(Deserialize)]
struct Record {
    name: String,
    set: serde_json::Value,
    compat: Option<String>,
    variations: Vec<(String, f64)>,
    params: BTreeMap<String, f64>,
    coefs: [f64; 6],
    exact: Vec<Vec<f64>>,
    fragile: Vec<usize>,
    random: Vec<Spread>,
}

#[derive(Deserialize)]
struct Spread {
    #[serde(rename = "in")]
    input: Vec<f64>,
    x: [f64; 5],
    y: [f64; 5],
    r: [f64; 5],
    z: Option<[f64; 5]>,
    color: Option<[f64; 5]>,
}

/// One xform, ready to run. Planes 0 to 3 are x, y, z and colour, 4 seeds the draws, and the rest are state.
struct Subject {
    program: Program,
    numbers: Vec<f64>,
    planes: usize,
    on_gpu: bool,
}

impl Subject {
    fn new(record: &Record, flavor: Flavor, on_gpu: bool) -> Subject {
        let term = |(name, weight): &(String, f64)| {
            let name = if flavor == Flavor::Flam3 && name == "pre_blur" { "pre_gaussian_blur" } else { name };
            let form = Form::named(name, flavor).unwrap_or_else(|| panic!("{name} is unknown"));
            let value = |param| {
                let given = record.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(&form.attribute(param)));
                given.map_or(param.default, |(_, &value)| value)
            };
            Term { form, weight: *weight, params: form.variation.params.iter().map(value).collect() }
        };
        let terms = record.variations.iter().map(term).collect();
        let xform = Xform { coefs: record.coefs, color_speed: 0.0, terms, ..Xform::default() };
        let shape = Shape::of(&[&xform]);
        let mut numbers = Vec::new();
        shape.numbers(&xform, &mut numbers);

        let mut tracer = Tracer::start();
        tracer.draw_from(tracer.int_input(4));
        let [x, y, z, color] = [0, 1, 2, 3].map(|plane| tracer.input(plane));
        let mut memory = Memory { next: 5, written: Vec::new() };
        let point =
            shape.trace(&mut tracer, &mut memory, Point { position: xyz(x, y, z), color, hidden: false.into() });
        let state = memory.written.iter().map(|&(plane, value)| (plane, value.ids()[0]));
        let outputs = (0..).zip((point.position, point.color).ids()).chain(state).collect();
        Subject { program: tracer.finish().program(outputs), numbers, planes: memory.next as usize, on_gpu }
    }

    /// On the GPU, this also checks that the bits are the CPU's.
    fn evaluate<R: Width>(&self, planes: &[Vec<R>]) -> Vec<Vec<R>> {
        let inputs: Vec<_> = planes.iter().map(Vec::as_slice).collect();
        let cpu = self.program.evaluate(&self.numbers, &inputs);
        let Some(gpu) = GPU.as_ref().filter(|_| self.on_gpu) else { return cpu };
        let results = gpu.evaluate(&self.program, &self.numbers, &inputs).unwrap();
        for (a, b) in results.iter().flatten().zip(cpu.iter().flatten()).map(|(a, b)| (a.widen(), b.widen())) {
            assert!(a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()), "the GPU gives {a:?}, and the CPU {b:?}");
        }
        results
    }

    /// The x, y, z and colour of each input's result. With `settle`, state is first carried through some steps.
    fn run<R: Width>(&self, inputs: &[[f64; 4]], settle: bool) -> Vec<[f64; 4]> {
        let mut planes = vec![vec![R::default(); inputs.len()]; self.planes];
        (0..4).for_each(|axis| planes[axis] = inputs.iter().map(|input| R::lit(input[axis])).collect());
        let steps = if settle && self.planes > 5 { STATE_STEPS } else { 1 };
        let mut results = vec![[0.0; 4]; inputs.len()];
        for step in 0..steps {
            planes[4] = (0..inputs.len()).map(|lane| R::word((step * inputs.len() + lane) as u32)).collect();
            let outputs = self.evaluate(&planes);
            for lane in (0..inputs.len()).filter(|lane| steps - 1 - lane % steps.div_ceil(2) == step) {
                results[lane] = [0, 1, 2, 3].map(|axis| outputs[axis][lane].widen());
            }
            planes.splice(5.., outputs.into_iter().skip(5));
        }
        results
    }
}

fn padded(values: &[f64]) -> [f64; 4] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(0.0))
}

/// What is wrong with the record's results at one width.
fn faults<R: Width>(record: &Record, subject: &Subject) -> Vec<String> {
    let mut faults = Vec::new();
    let inputs: Vec<_> = record.exact.iter().map(|row| padded(&row[..row.len() / 2])).collect();
    let results = if inputs.is_empty() { Vec::new() } else { subject.run::<R>(&inputs, false) };
    // Single precision is held to the bound that defines a fragile row.
    let tolerance = if R::DOUBLE { 1e-6 } else { 3e-4 };
    for (index, (row, ours)) in record.exact.iter().zip(results).enumerate() {
        let (input, expected) = row.split_at(row.len() / 2);
        let size = expected.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
        let close =
            expected.iter().zip(ours).all(|(expected, ours)| (expected - ours).abs() <= tolerance * (1.0 + size));
        if !close && (R::DOUBLE || !record.fragile.contains(&index)) {
            faults.push(format!("{input:?} gives {ours:?}, not {expected:?}"));
        }
    }
    for spread in &record.random {
        // A state that is only ever set, as in post_smartcrop, was measured fresh.
        let mut results = subject.run::<R>(&vec![padded(&spread.input); DRAWS], !record.name.contains("smartcrop"));
        results.retain(|result| result[..3].iter().all(|value| value.is_finite()));
        let measures = [Some(spread.x), Some(spread.y), spread.z, spread.color, Some(spread.r)];
        for (axis, quantiles) in measures.into_iter().enumerate() {
            let values: Vec<f64> =
                results.iter().map(|p| p.get(axis).copied().unwrap_or_else(|| p[0].hypot(p[1]))).collect();
            let share =
                |bound: f64| values.iter().filter(|&&value| value <= bound).count() as f64 / values.len() as f64;
            for (&quantile, level) in quantiles.iter().flatten().zip([0.05, 0.25, 0.5, 0.75, 0.95]) {
                let slack = tolerance * (1.0 + quantile.abs());
                let (below, up_to) = (share(quantile - slack), share(quantile + slack));
                if !(below <= level + 0.01 && up_to >= level - 0.01) {
                    let name = ["x", "y", "z", "colour", "r"][axis];
                    faults.push(format!(
                        "{:?}: {name} is under {quantile} in {below:.3} of draws, not {level}",
                        spread.input
                    ));
                }
            }
        }
    }
    faults
}

fn check(records: &[Record], flavor: Flavor, on_gpu: bool) {
    let mut report = Vec::new();
    for record in records {
        let flavor = record.compat.as_ref().map_or(flavor, |compat| Flavor::Ember { compat: compat == "on" });
        let subject = Subject::new(record, flavor, on_gpu);
        for (width, faults) in
            [("double", faults::<f64>(record, &subject)), ("single", faults::<f32>(record, &subject))]
        {
            report
                .extend(faults.iter().take(2).map(|fault| format!("set {}, {flavor:?}, {width}: {fault}", record.set)));
        }
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

/// A test for each variation of a file.
fn trials_of(source: &str, file: &Path, flavor: Flavor) -> Vec<Trial> {
    let Ok(text) = std::fs::read_to_string(file) else {
        return vec![trial(format!("vectors::{source}"), &[Need::Shared], || panic!("the file is missing"))];
    };
    let mut groups = BTreeMap::<String, Vec<Record>>::new();
    for record in text.lines().map(|line| serde_json::from_str::<Record>(line).unwrap()) {
        groups.entry(record.name.clone()).or_default().push(record);
    }
    let tests = |(name, records): (String, Vec<_>)| {
        let records = Arc::new(records);
        [("cpu", &[][..]), ("gpu", &[Need::Gpu])].map(|(backend, needs)| {
            let records = records.clone();
            trial(format!("vectors::{source}::{name}::{backend}"), needs, move || {
                check(&records, flavor, backend == "gpu")
            })
        })
    };
    groups.into_iter().flat_map(tests).collect()
}

pub fn trials() -> Vec<Trial> {
    let ember = Flavor::Ember { compat: false };
    let sources = [
        ("flam3", checkout("tests/vectors/flam3.jsonl"), Flavor::Flam3),
        ("jwildfire", checkout("tests/vectors/jwildfire.jsonl"), Flavor::JWildfire { preserve_z: false }),
        ("fractorium", shared("reference/variations/vectors.jsonl"), ember),
        ("forms", shared("reference/variations/vectors-forms.jsonl"), ember),
    ];
    sources.iter().flat_map(|(source, file, flavor)| trials_of(source, file, *flavor)).collect()
}
