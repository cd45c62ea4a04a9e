//! An xform's structure without its numbers, and the formula that it stands for.

use std::array::from_fn;

use crate::genome::{Coloring, IDENTITY, Term, Xform};
use crate::trace::{B, F, Tracer, Value, Xy, Xyz, select, xy, xyz};
use crate::variations::{Flavor, Form, Site, Stage};

/// A traced point on its way through xforms.
#[derive(Clone, Copy)]
pub struct Point {
    pub position: Xyz,
    pub color: F,
    pub hidden: B,
}

/// The input and output planes in which variations keep values from step to step.
pub struct Memory {
    /// The first plane not yet handed out.
    pub next: u32,
    /// The planes that were set, with their new values.
    pub written: Vec<(u32, F)>,
}

/// Xforms of one shape share their code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Each variation, and whether its weight may be zero.
    terms: Vec<(Form, bool)>,
    pub has_post: bool,
    /// Whether there are maps of (y, z) or (x, z) before the variations, and after them.
    in_depth: [bool; 2],
    cycles: bool,
}

/// The xform's term for the last of these forms. A variation may occur several times.
fn term_for<'a>(xform: &'a Xform, forms: &[(Form, bool)]) -> Option<&'a Term> {
    let (&(form, _), earlier) = forms.split_last()?;
    xform.terms.iter().filter(|term| term.form == form).nth(earlier.iter().filter(|known| known.0 == form).count())
}

fn affine([a, b, c, d, e, f]: [F; 6], p: Xy) -> Xy {
    xy(e + a * p.x + c * p.y, f + b * p.x + d * p.y)
}

/// Applies the map of (x, y), and with it those of (y, z) and (x, z), whose numbers are read here.
fn affine_in_depth(tracer: &mut Tracer, flat: [F; 6], p: Xyz) -> Xyz {
    let [yz, xz]: [[F; 6]; 2] = from_fn(|_| from_fn(|_| tracer.param()));
    let linear = |[a, b, c, d, ..]: [F; 6], p: Xy| xy(a * p.x + c * p.y, b * p.x + d * p.y);
    let first = linear(flat, p.xy());
    let second = linear(yz, xy(first.y, p.z));
    let third = linear(xz, xy(first.x, second.y));
    xyz(third.x, second.x, third.y) + xyz(flat[4] + xz[4], flat[5] + yz[4], yz[5] + xz[5])
}

fn depth_maps(xform: &Xform) -> [[[f64; 6]; 2]; 2] {
    [xform.depth_coefs, xform.depth_post]
}

impl Shape {
    /// The shape that serves all these versions of one xform, such as the moments of a blurred frame.
    pub fn of(versions: &[&Xform]) -> Shape {
        let mut terms = Vec::<(Form, bool)>::new();
        for xform in versions {
            for (at, term) in xform.terms.iter().enumerate() {
                let occurrences = xform.terms[..=at].iter().filter(|other| other.form == term.form).count();
                if terms.iter().filter(|known| known.0 == term.form).count() < occurrences {
                    terms.push((term.form, false));
                }
            }
        }
        terms.sort_by_key(|term| term.0.turn());
        for at in (0..terms.len()).rev() {
            let weight = |xform| term_for(xform, &terms[..=at]).map_or(0.0, |term| term.weight);
            // Any weight that changes is masked, so that the frame in which it reaches zero needs no other kernel.
            let changes = versions.iter().any(|xform| weight(xform) != weight(versions[0]));
            if !changes && weight(versions[0]) == 0.0 && is_last(&terms, at) {
                terms.remove(at);
            } else {
                terms[at].1 = changes || weight(versions[0]) == 0.0;
            }
        }
        Shape {
            terms,
            has_post: versions.iter().any(|xform| xform.post != IDENTITY),
            in_depth: from_fn(|side| versions.iter().any(|xform| depth_maps(xform)[side] != [IDENTITY; 2])),
            cycles: versions.iter().any(|xform| xform.coloring == Coloring::Cycle),
        }
    }

    /// Whether the two can share a code path. A post transform is too cheap to be worth a second one, but each xform
    /// needs state of its own.
    pub fn merges_with(&self, other: &Shape) -> bool {
        (&self.terms, self.in_depth, self.cycles) == (&other.terms, other.in_depth, other.cycles) && !self.probe().0
    }

    /// Whether it can hide a point in JWildfire's way: until another variation shows it again.
    pub fn hides_for_long(&self) -> bool {
        self.terms.iter().any(|(form, _)| matches!(form.flavor, Flavor::JWildfire { .. })) && self.probe().1
    }

    /// Whether it has state, and whether it can hide a point.
    fn probe(&self) -> (bool, bool) {
        let (mut tracer, mut memory) = (Tracer::start(), Memory { next: 1, written: Vec::new() });
        let any = tracer.input(0);
        tracer.draw_from(any.floor_int());
        let point = Point { position: xyz(any, any, any), color: any, hidden: false.into() };
        let moved = self.trace(&mut tracer, &mut memory, point);
        (!memory.written.is_empty(), moved.hidden.ids() != point.hidden.ids())
    }

    /// Appends an xform's numbers, in the order in which [`Shape::trace`] asks for them.
    pub fn numbers(&self, xform: &Xform, numbers: &mut Vec<f64>) {
        let blends = matches!(xform.coloring, Coloring::Blend | Coloring::PaletteTarget);
        let direct = if xform.coloring == Coloring::Keep { 0.0 } else { xform.direct_color };
        numbers.extend([xform.color, if blends { xform.color_speed } else { 0.0 }, direct]);
        numbers.extend(xform.coefs.iter().chain(&xform.post));
        if self.cycles {
            numbers.extend([f64::from(xform.coloring == Coloring::Cycle), 1.0 - 2.0 * xform.color_speed]);
        }
        numbers.extend(xform.depth_coefs.as_flattened().iter().filter(|_| self.in_depth[0]));
        for (at, (form, _)) in self.terms.iter().enumerate() {
            match term_for(xform, &self.terms[..=at]) {
                Some(term) => numbers.extend([&term.weight].into_iter().chain(&term.params)),
                None => {
                    numbers.extend([0.0].into_iter().chain(form.variation.params.iter().map(|param| param.default)))
                }
            }
        }
        numbers.extend(xform.depth_post.as_flattened().iter().filter(|_| self.in_depth[1]));
    }

    /// Applies the xform to a point.
    pub fn trace(&self, tracer: &mut Tracer, memory: &mut Memory, point: Point) -> Point {
        let [color, speed, direct] = from_fn(|_| tracer.param());
        let (coefs, post) = (from_fn(|_| tracer.param()), from_fn(|_| tracer.param()));
        // The nudge keeps a colour that decays toward 0 out of the denormals, which slow some CPUs tenfold.
        let mut blended = (color * speed + 1e-20) + point.color * (1.0 - speed);
        if self.cycles {
            let [cycles, advance] = from_fn(|_| tracer.param());
            blended = select(cycles.ne(0.0), (point.color + advance).fract(), blended);
        }
        let mut input = match self.in_depth[0] {
            true => affine_in_depth(tracer, coefs, point.position),
            false => affine(coefs, point.position.xy()).with_z(point.position.z),
        };
        let (mut sum, mut color, mut hidden) = (xyz(0.0, 0.0, 0.0), blended, point.hidden);

        for &(form, masked) in &self.terms {
            let w = tracer.param();
            let params = form.variation.params.iter().map(|_| tracer.param()).collect();
            let state = from_fn(|slot| tracer.input(memory.next + slot as u32));
            let (from, onto) = match form.stage {
                Stage::Pre => (input, input),
                Stage::Main => (input, sum),
                Stage::Post => (sum, sum),
            };
            let mut site = Site {
                x: from.x,
                y: from.y,
                z: from.z,
                w,
                sum: onto,
                input: if form.turn() == form.stage { input } else { sum },
                color,
                hidden,
                coefs,
                state,
                form,
                params,
            };
            let result = (form.variation.formula)(&mut site);
            let next = match form.stage {
                Stage::Main => (site.p3(), site.sum + result),
                Stage::Pre => (if form.adds { site.sum + result } else { result }, sum),
                Stage::Post => (input, if form.adds { site.sum + result } else { result }),
            };
            // A weight of zero cannot simply multiply: the formula may give infinity, or not scale with its weight.
            let acts = if masked { w.ne(0.0) } else { true.into() };
            ((input, sum), color, hidden) =
                select(acts, (next, site.color, site.hidden), ((input, sum), color, hidden));
            let changed =
                (memory.next..).zip(site.state.iter().zip(state)).filter(|(_, (new, old))| new.ids() != old.ids());
            let changed: Vec<_> = changed.map(|(plane, (&new, _))| (plane, new)).collect();
            memory.next = changed.last().map_or(memory.next, |&(plane, _)| plane + 1);
            memory.written.extend(changed);
        }

        if color.ids() != blended.ids() {
            color = blended.lerp(color, direct);
            color = select(color.eq(color), color, 0.0);
        }
        let position = match (self.in_depth[1], self.has_post) {
            (true, _) => affine_in_depth(tracer, post, sum),
            (false, true) => affine(post, sum.xy()).with_z(sum.z),
            (false, false) => sum,
        };
        Point { position, color, hidden }
    }
}

/// Whether no later term has the same form, so that dropping this one renumbers no other.
fn is_last(terms: &[(Form, bool)], at: usize) -> bool {
    terms[at + 1..].iter().all(|later| later.0 != terms[at].0)
}
