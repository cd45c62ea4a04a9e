//! Special functions that serve as wave shapes.

use crate::variations::prelude::*;

/// Bessel's J₁, within 1e-7: the midpoint rule on Bessel's integral near zero, and Hankel's expansion further out.
pub fn bessel_j1(x: F) -> F {
    const NODES: u8 = 6;
    let nodes = (0..NODES).map(|node| libm::sin((f64::from(node) + 0.5) * FRAC_PI_2 / f64::from(NODES)));
    let near = nodes.map(|node| (x * node).sin() * (node / f64::from(NODES))).sum::<F>();

    let step = 1.0 / x.abs();
    let series = (1..8).map(f64::from).rfold(xy(1.0, 0.0), |rest, k| {
        xy(1.0, 0.0) + xy(-rest.y, rest.x) * (step * ((4.0 - (2.0 * k - 1.0) * (2.0 * k - 1.0)) / (8.0 * k)))
    });
    let far = series.rotate(x.abs() - 0.75 * PI).x * (step * FRAC_2_PI).sqrt();
    select(x.abs().lt(9.0), near, far.negate_if(x.lt(0.0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::variations::special::jacobi;

    fn values(function: impl Fn(F) -> F, inputs: &[f64]) -> Vec<f64> {
        let tracer = Tracer::start();
        let output = function(tracer.input(0)).ids()[0];
        tracer.finish().program(vec![(0, output)]).evaluate(&[], &[inputs]).concat()
    }

    #[test]
    fn bessel_matches_libm() {
        let inputs: Vec<f64> = (-400..400).map(|n| f64::from(n) * 0.1).collect();
        for (&x, ours) in inputs.iter().zip(values(bessel_j1, &inputs)) {
            assert!((ours - libm::j1(x)).abs() < 1e-7, "{x}");
        }
    }

    #[test]
    fn sn_solves_its_differential_equation() {
        for complement in [-0.8, 0.0, 0.01, 0.25, 1.0] {
            let sn = values(|u| jacobi(u, complement.into()).sn, &[0.0, 2.2999, 2.3, 2.3001]);
            let (slope, square) = ((sn[3] - sn[1]) / 2e-4, sn[2] * sn[2]);
            let expected = (1.0 - square) * (1.0 - (1.0 - complement) * square);
            assert!(sn[0] == 0.0 && slope != 0.0 && (slope * slope - expected).abs() < 1e-6, "{complement}");
        }
    }
}
