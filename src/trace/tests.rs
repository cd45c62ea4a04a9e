use super::*;

/// Traces a function of two inputs and one parameter.
fn trace(formula: impl FnOnce(F, F, F) -> F) -> Program {
    let mut tracer = Tracer::start();
    tracer.draw_from(tracer.input(0).int());
    let result = formula(tracer.input(0), tracer.input(1), tracer.param());
    tracer.finish().program(vec![(0, result.ids()[0])])
}

fn run(program: &Program, param: f64, a: &[f64], b: &[f64]) -> Vec<f64> {
    program.evaluate(&[param], &[a, b]).remove(0)
}

/// The largest error over a range, in units of the width's epsilon times `scale`.
fn worst<R: Width>(ours: fn(R) -> R, exact: fn(f64) -> f64, range: [f64; 2], scale: fn(f64, f64) -> f64) -> f64 {
    let epsilon = if R::DOUBLE { f64::EPSILON } else { f32::EPSILON.into() };
    let points = (0..20_001).map(|i| R::lit(range[0] + (range[1] - range[0]) * f64::from(i) / 20_000.3));
    let error = |x: R| (ours(x).widen() - exact(x.widen())).abs() / (epsilon * scale(x.widen(), exact(x.widen())));
    points.map(error).fold(0.0, |worst, error| if error <= worst { worst } else { error })
}

fn polynomials_are_accurate<R: Width>() {
    let [relative, angular]: [fn(f64, f64) -> f64; 2] = [|_, y| y.abs(), |x, _| 2.0 + x.abs()];
    for range in [[-4.0, 4.0], [-1e4, 1e4]] {
        assert!(worst::<R>(math::sin, libm::sin, range, angular) < 1.0);
        assert!(worst::<R>(math::cos, libm::cos, range, angular) < 1.0);
        assert!(worst::<R>(|y| math::atan2(y, R::lit(1.0)), libm::atan, range, relative) < 4.0);
        assert!(worst::<R>(|x| math::atan2(R::lit(-1.0), x), |x| libm::atan2(-1.0, x), range, relative) < 4.0);
    }
    assert!(worst::<R>(math::exp, libm::exp, [-80.0, 80.0], relative) < 3.0);
    for range in [[1e-30, 1e-28], [0.1, 3.0], [1.0, 1e30]] {
        assert!(worst::<R>(math::ln, libm::log, range, relative) < 3.0);
    }
    let value = |function: fn(R) -> R, x: f64| function(R::lit(x)).widen();
    assert_eq!([value(math::exp, -1e9), value(math::exp, 0.0), value(math::exp, 1e9)], [0.0, 1.0, f64::INFINITY]);
    assert_eq!([0.0, 1.0, f64::INFINITY].map(|x| value(math::ln, x)), [-f64::INFINITY, 0.0, f64::INFINITY]);
    assert!(value(math::ln, -1.0).is_nan() && value(math::sin, 1e12).abs() <= 1.001);
    let angles: [fn(R) -> R; 2] = [|y| math::atan2(y, R::lit(0.0)), |x| math::atan2(R::lit(0.0), x)];
    for function in [math::sin, math::cos, math::exp, math::ln].into_iter().chain(angles) {
        assert!(value(function, f64::NAN).is_nan() && value(function, -f64::NAN).is_nan());
    }
}

#[test]
fn polynomials_are_accurate_at_both_widths() {
    polynomials_are_accurate::<f32>();
    polynomials_are_accurate::<f64>();
}

#[test]
fn what_depends_only_on_parameters_is_hoisted() {
    let program = trace(|a, b, p| a * (p.exp() + 1.0).ln() + b);
    assert_eq!((program.hoisted.len(), program.statements.len()), (1, 1));
    assert_eq!(run(&program, -1e9, &[5.0], &[3.0]), [3.0]);
}

#[test]
fn only_costly_arms_become_branches() {
    let branches = |program: &Program| program.statements.iter().filter(|s| matches!(s, Stmt::If { .. })).count();
    assert_eq!(branches(&trace(|a, b, _| select(a.lt(0.0), a * b, b))), 0);
    let costly = trace(|a, b, _| select(a.lt(0.0), b.exp().ln().rint(), b * 2.0));
    assert_eq!(branches(&costly), 1);
    assert_eq!(run(&costly, 0.0, &[-1.0, 1.0], &[3.0, 3.0]), [3.0, 6.0]);
    assert_eq!(run(&costly, 0.0, &[1.0, 1.0], &[3.0, 4.0]), [6.0, 8.0]);
}

#[test]
fn each_lane_leaves_a_loop_by_itself() {
    let fibonacci = trace(|a, _, _| repeat(10, (0.0, 1.0), |(x, y): (F, F), i| ((y, x + y), (i + 1).real().lt(a))).0);
    assert_eq!(run(&fibonacci, 0.0, &[0.0, 3.0, 7.0, 99.0], &[0.0; 4]), [1.0, 2.0, 13.0, 55.0]);
    let nested = trace(|a, b, p| {
        repeat(9, 0.0, |outer: F, i| {
            let inner = repeat(9, outer, |sum: F, j| (sum + p * b.sqrt(), j.lt(i)));
            (inner, (i + 1).real().lt(a))
        })
    });
    assert_eq!(run(&nested, 0.5, &[1.0, 4.0], &[4.0, 16.0]), [1.0, 20.0]);
}

#[test]
fn tables_are_fixed_or_computed_from_parameters() {
    static PRIMES: [f64; 3] = [2.0, 3.0, 5.0];
    let program = trace(|a, _, p| tabulate(3, |i| Table::fixed(&PRIMES).get(i) * p).get(a.int()));
    assert_eq!(run(&program, 10.0, &[2.0, 1.0, 7.0, -1.0], &[0.0; 4]), [50.0, 30.0, 20.0, 20.0]);
}

#[test]
fn draws_are_uniform_and_independent() {
    let streams: Vec<f64> = (0..40_000).map(f64::from).collect();
    let fresh_each_round = |_, _, _| repeat(2, 0.0, |sum: F, _| (sum * 8.0 + random_below(8.0), true.into()));
    let apart = |gap: u32| {
        trace(|_, _, _| {
            let first = random_below(8.0);
            first * 8.0 + (0..gap).fold(first, |_, _| random_below(8.0))
        })
    };
    for program in [1, 2, 3, 4, 8, 64, 4099].map(apart).into_iter().chain([trace(fresh_each_round)]) {
        let mut counts = [0.0; 64];
        run(&program, 0.0, &streams, &streams).iter().for_each(|&cell| counts[cell as usize] += 1.0);
        // Chi-square with 63 degrees of freedom passes 110 once in four thousand tries.
        assert!(counts.iter().map(|count: &f64| (count - 625.0).powi(2) / 625.0).sum::<f64>() < 110.0);
    }
    let values = run(&trace(|_, _, _| gaussian()), 0.0, &streams, &streams);
    assert!((values.iter().map(|x| x * x).sum::<f64>() / 40_000.0 - 1.0 / 3.0).abs() < 0.01);
}
