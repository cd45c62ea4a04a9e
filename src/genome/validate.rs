//! What the renderer may assume about a genome.

use super::fields::{self, Field, Fields, spell};
use super::{Cause, Curves, Genome, Layer, Term, Xform, limits, xml};

impl Genome {
    /// Checks that the genome can be drawn and is within the [`limits`]. The reader has done so for those it returns.
    pub fn validate(&self) -> Result<(), Cause> {
        self.faults().into_iter().next().map_or(Ok(()), Err)
    }

    /// The variations of all xforms and their motions.
    pub(super) fn terms(&self) -> impl Iterator<Item = &Term> {
        let xforms = self.layers.iter().flat_map(|layer| layer.xforms.iter().chain(&layer.finals));
        xforms.flat_map(|xform| xform.terms.iter().chain(xform.motions.iter().flat_map(|it| &it.amplitude.terms)))
    }

    /// Everything that [`validate`](Self::validate) objects to, but at most one fault for each layer.
    pub(super) fn faults(&self) -> Vec<Cause> {
        let Genome { camera, orbits, estimator, tone, timing, size: [width, height], .. } = self;
        let samples = self.quality * libm::exp2(2.0 * camera.zoom) * f64::from(*width) * f64::from(*height);
        let estimates = estimator.radius > 0.0;
        // Narrow pixels widen the filter.
        let narrowness = if camera.pixel_aspect > 0.0 { camera.pixel_aspect.min(1.0) } else { 1.0 };
        let mut checks = vec![
            all_finite(fields::of_genome(&mut Genome { layers: Vec::new(), ..self.clone() })),
            limits::NAME.count(self.name.len()),
            require(self.name.chars().all(xml::is_legal), "the name holds a control character"),
            limits::SIDE.check(*width.max(height)),
            limits::SUPERSAMPLE.check(self.supersample),
            limits::FILTER.check(self.filter.radius / narrowness),
            limits::ESTIMATOR.check(estimator.radius),
            limits::TEMPORAL_SAMPLES.check(timing.temporal_samples),
            limits::PASSES.check(self.passes),
            limits::ORBIT.check(orbits.length),
            limits::WARM_UP.check(orbits.warm_up),
            limits::SAMPLES.check(samples).and_then(|()| {
                limits::WARM_UP_STEPS.check(samples * f64::from(orbits.warm_up) / f64::from(orbits.length.max(1)))
            }),
            limits::LAYERS.count(self.layers.len()),
            limits::FLAME_VARIATIONS.count(self.terms().count()),
            positive("size", *width.min(height)),
            positive("quality", self.quality),
            positive("supersample", self.supersample),
            positive("passes", self.passes),
            positive("temporal_samples", timing.temporal_samples),
            positive("scale", camera.scale).and_then(|()| {
                require(camera.zoomed_scale().is_normal(), "scale * 2^zoom is too large or too small to compute with")
            }),
            positive("the pixel aspect", camera.pixel_aspect),
            positive("sub_batch_size", orbits.length),
            positive("kiln_orbit_limit", orbits.limit),
            positive("gamma", tone.gamma),
            positive("kiln_white", tone.white),
            positive("logscale_k2", tone.density_scale.unwrap_or(1.0)),
            positive("contrast", tone.grading.contrast),
            positive("white_level", tone.grading.white_level),
            not_negative("filter", self.filter.radius),
            not_negative("brightness", tone.brightness),
            not_negative("kiln_gain", tone.gain),
            not_negative("gamma_threshold", tone.gamma_threshold),
            not_negative("estimator_radius", estimator.radius),
            not_negative("estimator_minimum", estimator.minimum),
            require(!estimates || estimator.minimum <= estimator.radius, "estimator_minimum is above estimator_radius"),
            if estimates { positive("estimator_curve", estimator.curve) } else { Ok(()) },
            tone.curves.as_ref().map_or(Ok(()), check_curves),
            require(!self.layers.is_empty(), "the flame has no xforms"),
        ];
        checks.extend(self.layers.iter().map(check_layer));
        checks.into_iter().filter_map(Result::err).collect()
    }
}

fn require(holds: bool, fault: &str) -> Result<(), Cause> {
    if holds { Ok(()) } else { Err(Cause::Invalid(fault.into())) }
}

fn positive(name: &str, value: impl Into<f64>) -> Result<(), Cause> {
    let value = value.into();
    if value > 0.0 { Ok(()) } else { Err(Cause::Invalid(format!("{name} must be above 0, not {}", spell(&[value])))) }
}

fn not_negative(name: &str, value: f64) -> Result<(), Cause> {
    if value < 0.0 { Err(Cause::Invalid(format!("{name} must be 0 or more, not {}", spell(&[value])))) } else { Ok(()) }
}

fn finite(name: &str, values: &[f64]) -> Result<(), Cause> {
    match values.iter().all(|value| value.is_finite()) {
        true => Ok(()),
        false => Err(Cause::Invalid(format!("{name} is not finite"))),
    }
}

fn all_finite(fields: Fields) -> Result<(), Cause> {
    fields.iter().try_for_each(|(name, field)| match field {
        Field::Reals(values) => finite(name, values),
        Field::Optional(value) => finite(name, value.as_slice()),
        Field::Counts(_) | Field::Bound(_) | Field::Choice(_) => Ok(()),
    })
}

fn check_curves(curves: &Curves) -> Result<(), Cause> {
    match curves {
        Curves::Bezier(curves) => finite("a colour curve", curves.as_flattened().as_flattened()),
        Curves::Spline(curves) => curves.iter().try_for_each(|points| {
            limits::CURVE_POINTS.count(points.len())?;
            let rises = points.len() >= 2 && points.is_sorted_by(|left, right| left[0] < right[0]);
            require(rises, "a colour curve needs two or more points of rising x")?;
            require(points.as_flattened().iter().all(|it| (0.0..=1.0).contains(it)), "a colour curve leaves 0..1")
        }),
    }
}

fn check_layer(layer: &Layer) -> Result<(), Cause> {
    let Layer { xforms, finals, palette, weight, density } = layer;
    for (name, value) in [("the weight of a layer", *weight), ("the density of a layer", *density)] {
        finite(name, &[value]).and(not_negative(name, value)).and(limits::LAYER_WEIGHT.check(value))?;
    }
    limits::XFORMS.count(xforms.len())?;
    limits::FINAL_XFORMS.count(finals.len())?;
    limits::PALETTE.count(palette.colors.len())?;
    require(!xforms.is_empty(), "the flame has no xforms")?;
    require(!palette.colors.is_empty(), "the palette is empty")?;
    finite("the palette", palette.colors.as_flattened())?;
    for (kind, xforms) in [("xform", xforms), ("final xform", finals)] {
        for (index, xform) in xforms.iter().enumerate() {
            check_xform(xform).map_err(|cause| match cause {
                Cause::Invalid(fault) => Cause::Invalid(format!("{kind} {index}: {fault}")),
                other => other,
            })?;
        }
    }
    let total: f64 = xforms.iter().map(|xform| xform.weight).sum();
    let largest_factor = xforms.iter().flat_map(|xform| &xform.chaos).copied().fold(1.0, f64::max);
    require(total > 0.0, "no xform has a weight above 0")?;
    require((total * largest_factor).is_finite(), "the weights are too large to add up")?;
    match (0..xforms.len()).find(|&index| layer.is_dead_end(index)) {
        Some(index) => Err(Cause::Invalid(format!("xform {index}: its chaos lets no xform follow it"))),
        None => Ok(()),
    }
}

fn check_xform(xform: &Xform) -> Result<(), Cause> {
    limits::MOTIONS.count(xform.motions.len())?;
    limits::XFORMS.count(xform.chaos.len())?;
    check_numbers(xform)?;
    not_negative("weight", xform.weight)?;
    not_negative("opacity", xform.opacity)?;
    finite("chaos", &xform.chaos)?;
    xform.chaos.iter().try_for_each(|&factor| not_negative("chaos", factor))?;
    xform.motions.iter().try_for_each(|motion| {
        let amplitude = &motion.amplitude;
        require(amplitude.chaos.is_empty() && amplitude.motions.is_empty(), "a motion has chaos or motions")?;
        finite("a motion", &[motion.frequency, motion.offset])?;
        check_numbers(amplitude)
    })
}

fn check_numbers(xform: &Xform) -> Result<(), Cause> {
    limits::XFORM_VARIATIONS.count(xform.terms.len())?;
    all_finite(fields::of_xform(&mut xform.bare()))?;
    xform.terms.iter().try_for_each(|term| {
        let variation = term.form.variation;
        require(term.params.len() == variation.params.len(), "a variation has the wrong number of parameters")?;
        finite(variation.name, &[term.weight]).and_then(|()| finite(variation.name, &term.params))
    })
}

impl Layer {
    /// The xforms that may follow one.
    pub(super) fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let factor = move |next: usize| self.xforms[index].chaos.get(next).unwrap_or(&1.0);
        (0..self.xforms.len()).filter(move |&next| self.xforms[next].weight * factor(next) > 0.0)
    }

    pub(super) fn is_dead_end(&self, index: usize) -> bool {
        self.successors(index).next().is_none()
    }
}
