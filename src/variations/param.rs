//! A variation's parameters.

/// How Fractorium restricts a parameter when it reads one. flam3 takes every value as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Clamped to the range.
    Real,
    /// Wrapped into the range.
    Cyclic,
    /// Clamped, and moved off zero.
    Nonzero,
    /// Rounded and clamped.
    Integer,
    /// Rounded, clamped and moved off zero.
    IntegerNonzero,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// The attribute's name after `variation_`.
    pub name: &'static str,
    /// The attribute's whole name, where it has another shape.
    pub spelling: Option<&'static str>,
    pub default: f64,
    /// The default in a flam3 file.
    pub flam3_default: f64,
    pub rule: Rule,
    pub range: [f64; 2],
    /// Only JWildfire's version of the formula has it.
    pub only_jwildfire: bool,
}

pub const fn real(name: &'static str, default: f64) -> Param {
    let range = [f64::NEG_INFINITY, f64::INFINITY];
    Param { name, spelling: None, default, flam3_default: default, rule: Rule::Real, range, only_jwildfire: false }
}

pub const fn integer(name: &'static str, default: f64) -> Param {
    Param { rule: Rule::Integer, ..real(name, default) }
}

/// An integer that is 0 or 1.
pub const fn switch(name: &'static str, default: f64) -> Param {
    integer(name, default).within(0.0, 1.0)
}

impl Param {
    pub const fn within(self, low: f64, high: f64) -> Self {
        Self { range: [low, high], ..self }
    }

    pub const fn at_least(self, low: f64) -> Self {
        self.within(low, self.range[1])
    }

    pub const fn cyclic(self, low: f64, high: f64) -> Self {
        Self { rule: Rule::Cyclic, ..self.within(low, high) }
    }

    pub const fn nonzero(self) -> Self {
        Self { rule: if matches!(self.rule, Rule::Integer) { Rule::IntegerNonzero } else { Rule::Nonzero }, ..self }
    }

    pub const fn in_flam3(self, flam3_default: f64) -> Self {
        Self { flam3_default, ..self }
    }

    pub const fn jwildfire(self) -> Self {
        Self { only_jwildfire: true, ..self }
    }

    pub const fn spelled(self, spelling: &'static str) -> Self {
        Self { spelling: Some(spelling), ..self }
    }

    /// The value after the parameter's [`Rule`].
    pub fn restrict(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        let (clamped, whole) = (value.clamp(low, high), (value + 0.5).floor().clamp(low, high));
        let sign = if value < 0.0 { -1.0 } else { 1.0 };
        match self.rule {
            Rule::Cyclic if value > high => low + libm::fmod(value - low, high - low),
            Rule::Cyclic if value < low => high - libm::fmod(high - value, high - low),
            Rule::Nonzero if clamped.abs() <= 1e-6 => sign * f64::EPSILON,
            Rule::IntegerNonzero if whole == 0.0 => sign,
            Rule::Integer | Rule::IntegerNonzero => whole,
            Rule::Real | Rule::Cyclic | Rule::Nonzero => clamped,
        }
    }
}
