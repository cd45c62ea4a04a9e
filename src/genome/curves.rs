//! Colour curves: one for all channels, then one each for red, green and blue.

#[derive(Clone, Debug, PartialEq)]
pub enum Curves {
    /// Apophysis': rational cubics of four (x, y, weight) points, applied before the background is added.
    Bezier(Box<[[[f64; 3]; 4]; 4]>),
    /// Fractorium's: cubics through at least two (x, y) points of rising x, applied after it.
    Spline([Vec<[f64; 2]>; 4]),
}

impl Curves {
    /// What a value in 0..1 of the red (0), green (1) or blue (2) channel becomes.
    pub fn map(&self, channel: usize, value: f64) -> f64 {
        [0, channel + 1].into_iter().fold(value, |value, curve| {
            match self {
                Curves::Bezier(curves) => bezier(&curves[curve], value),
                Curves::Spline(curves) => spline(&curves[curve], value),
            }
            .clamp(0.0, 1.0)
        })
    }
}

fn bezier(points: &[[f64; 3]; 4], t: f64) -> f64 {
    let u = 1.0 - t;
    let basis = [u * u * u, 3.0 * u * u * t, 3.0 * u * t * t, t * t * t];
    let weighted = points.iter().zip(basis).map(|(&[_, y, weight], basis)| (weight * basis * y, weight * basis));
    let (sum, total) = weighted.fold((0.0, 0.0), |sums, term| (sums.0 + term.0, sums.1 + term.1));
    if total == 0.0 { t } else { sum / total }
}

fn spline(points: &[[f64; 2]], x: f64) -> f64 {
    let last = points.len() - 1;
    let width = |i: usize| points[i + 1][0] - points[i][0];
    let slope = |i: usize| (points[i + 1][1] - points[i][1]) / width(i);
    let bend = |i| if i == 0 || i == last { 0.0 } else { 3.0 * (slope(i) - slope(i - 1)) / (width(i) + width(i - 1)) };
    let i = points[1..last].partition_point(|point| point[0] <= x);
    let (d, h) = (x.clamp(points[0][0], points[last][0]) - points[i][0], width(i));
    let (here, next) = (bend(i), bend(i + 1));
    points[i][1] + d * (slope(i) - h * (next + 2.0 * here) / 6.0 + d * (here / 2.0 + d * (next - here) / (6.0 * h)))
}
