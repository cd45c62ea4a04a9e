//! One kernel for all of flam3's variations, which reads from a table what each xform uses.
//!
//! The formulas are the product's, traced and printed one at a time. The histogram is also the product's, provided that
//! no xform has two random variations, or a second variation whose result is not a product, which would fuse otherwise.

use flamekiln::backend::cuda::emit::{self, SIGNATURE};
use flamekiln::genome::{FLAM3_VARIATIONS, IDENTITY, Term, Xform};
use flamekiln::render::code::shared;
use flamekiln::render::plan::Plan;
use flamekiln::render::shape::{Memory, Point, Shape};
use flamekiln::trace::{Dice, Pool, Program, Tracer, Value, Xyz, xy, xyz};
use flamekiln::variations::{Flavor, Form, Site, Stage, Variation};

use crate::rewrite::{functions, replace};

#[derive(Clone, Copy)]
pub enum Dispatch {
    /// A loop over the xform's list of variations, around a switch.
    Switch,
    /// A test of each variation's weight.
    Chain,
    /// The chain, with a bit for each [`GROUP`] of variations that says whether to pass them over.
    Masked,
}

const GROUP: usize = 8;
/// The planes that the functions work on in place: the input and the sum (x and y each), the colour, the random bits.
const SUM: u32 = 2;
const COLOR: u32 = 4;
const DICE: u32 = 5;

static AFFINE: Variation = Variation::new("affine", &[], |site| site.p3());

/// A formula that runs the site's variation on its state planes, so that nothing else of the xform is traced with it.
fn in_place(site: &mut Site) -> Xyz {
    let [x, y, sum_x, sum_y, ..] = site.state;
    let (at, onto) = if site.form.stage == Stage::Pre { (0, xy(x, y)) } else { (SUM as usize, xy(sum_x, sum_y)) };
    (site.x, site.y, site.sum) = (x, y, onto.with_z(0.0));
    let result = (Variation::named(site.form.variation.name).unwrap().formula)(site);
    let sum = site.sum + result;
    site.state[at..at + 2].copy_from_slice(&[sum.x, sum.y]);
    result
}

/// A function of the kernel: an affine map with the colour's blend, or one variation.
struct Part {
    form: Form,
    shape: Shape,
    program: Program,
}

impl Part {
    fn new(form: Form) -> Part {
        let term = Term { form, weight: 1.0, params: Vec::new() };
        let shape = Shape::of(&[&Xform { terms: vec![term], ..Xform::default() }]);
        let (mut tracer, mut memory) = (Tracer::start(), Memory { next: 0, written: Vec::new() });
        tracer.draw_with(Dice { bits: tracer.int_input(DICE), key: tracer.shared(shared::KEY), count: 0 });
        let position = xyz(tracer.input(0), tracer.input(1), 0.0);
        let point = Point { position, color: tracer.input(COLOR), hidden: false.into() };
        let Point { position, color, .. } = shape.trace(&mut tracer, &mut memory, point);
        if *form.variation == AFFINE {
            memory.written = vec![(0, position.x), (1, position.y), (COLOR, color)];
        }
        let outputs = memory.written.iter().map(|&(plane, value)| (plane, value.ids()[0])).collect();
        Part { form, shape, program: tracer.finish().program(outputs) }
    }

    /// Its hoisted values for an xform, in whole quads.
    fn words(&self, xform: &Xform) -> Vec<u32> {
        let mut numbers = Vec::new();
        self.shape.numbers(xform, &mut numbers);
        let mut values = self.program.bind::<f32>(&numbers, &mut Pool::default());
        values.resize(4 * self.quads(), 0.0);
        bytemuck::cast_vec(values)
    }

    fn quads(&self) -> usize {
        self.program.hoisted.len().div_ceil(4)
    }
}

/// An xform's entry of the table, laid out as `Entry`.
fn entry(xform: &Xform, affine: &Part, variations: &[Part]) -> Vec<u32> {
    let weight = |part: &Part| xform.terms.iter().find(|term| term.form == part.form).map_or(0.0, |term| term.weight);
    let mut list: Vec<u32> = (0..).zip(variations).filter(|(_, part)| weight(part) != 0.0).map(|it| it.0).collect();
    assert_eq!(list.len(), xform.terms.len(), "an xform has a variation that is not flam3's");
    let post = Xform { coefs: xform.post, ..xform.clone() };
    let mut words = [affine.words(xform), affine.words(&post)].concat();
    words.extend(variations.iter().flat_map(|part| part.words(xform)));
    words.extend(variations.iter().map(|part| (weight(part) as f32).to_bits()));
    let groups = list.iter().fold(0, |mask, index| mask | 1 << (index / GROUP as u32));
    words.extend([u32::from(xform.post != IDENTITY), groups, list.len() as u32]);
    list.resize(variations.len(), 0);
    words.extend(list);
    words.resize(words.len().next_multiple_of(4), 0);
    words
}

/// The plan's iterate module, with a universal `move` in place of its paths.
pub fn kernel(source: &str, plan: &Plan, dispatch: Dispatch) -> String {
    let part = |name: &str| {
        let form = Form::named(if name == "pre_blur" { "pre_gaussian_blur" } else { name }, Flavor::Flam3).unwrap();
        Part::new(Form { variation: Box::leak(Box::new(Variation { formula: in_place, ..*form.variation })), ..form })
    };
    let mut variations = Vec::from(FLAM3_VARIATIONS.map(part));
    variations.sort_by_key(|part| part.form.stage);
    let affine = Part::new(Form { variation: &AFFINE, ..Form::named("linear", Flavor::Flam3).unwrap() });

    let (mut text, mut calls, mut quads) = (emit::function("affine", &affine.program), Vec::new(), 2 * affine.quads());
    for (index, part) in variations.iter().enumerate() {
        text += &emit::function(&format!("variation{index}"), &part.program);
        calls.push(match dispatch {
            Dispatch::Switch => format!("case {index}: RUN(variation{index}, {quads}); break;\n"),
            _ => format!("if (xform.weights[{index}] != 0) RUN(variation{index}, {quads});\n"),
        });
        quads += part.quads();
    }
    let masked = |(bit, calls): (usize, &[String])| format!("if (groups >> {bit} & 1) {{\n{}}}\n", calls.concat());
    let calls = match dispatch {
        Dispatch::Switch => {
            format!("#pragma unroll 1\nfor (u32 i = 0; i < count; i++) switch (xform.list[i]) {{\n{}}}", calls.concat())
        }
        Dispatch::Chain => calls.concat(),
        Dispatch::Masked => calls.chunks(GROUP).enumerate().map(masked).collect(),
    };
    let xforms = &plan.genome.layers[0].xforms;
    let table: Vec<u32> = xforms.iter().flat_map(|xform| entry(xform, &affine, &variations)).collect();
    let [(x, _), (y, _), (color, _)] = plan.systems[0].code.paths[0].outputs[..] else {
        panic!("the genome needs more than x, y and colour from an xform")
    };
    let (count, post, words) = (variations.len(), affine.quads(), format!("{table:?}").replace(['[', ']'], ""));
    text += &format!(
        "struct Entry {{ Quad known[{quads}]; real weights[{count}]; u32 has_post, groups, count, list[{count}]; }};
alignas(16) __device__ u32 table[] = {{{words}}};
static_assert(sizeof(table) == XFORMS * sizeof(Entry));

template <class Four>
INLINE void move(u32, {SIGNATURE}) {{
  const Entry &xform = ((const Entry *)table)[bits(in[NEXT])];
  const u32 groups = xform.groups, count = xform.count;
  real planes[] = {{in[{x}], in[{y}], 0, 0, in[{color}], in[DICE]}};
#define RUN(function, at) {{ const real was[] = {{planes[0], planes[1], planes[2], planes[3], planes[4], planes[5]}}; \\
    function(was, planes, xform.known + at, shared, pool); }}
  RUN(affine, 0);
  out[{color}] = planes[{COLOR}];
{calls}
  planes[0] = planes[{SUM}], planes[1] = planes[{SUM} + 1];
  if (xform.has_post) RUN(affine, {post});
  out[{x}] = planes[0], out[{y}] = planes[1];
}}

"
    );
    let universal = replace(source, &source[functions(source, "path0", "step")], &text);
    replace(&universal, &emit::polynomials::<false>(source), &emit::polynomials::<false>(&universal))
}
