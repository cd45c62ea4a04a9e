//! Prints traced programs as CUDA C functions. Only numbers and our own words reach the text.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::{Add, Mul, Neg, Sub};

use crate::trace::math::{self, Arith};
use crate::trace::{Id, Op, Prim, Program, Stmt, Ty};

/// The parameters of every generated function. `Four` is a type like `Quad`.
pub const SIGNATURE: &str = "const real *in, real *out, const Four *known, const u32 *shared, const real *pool";

fn literal(value: f64) -> String {
    match value {
        f64::INFINITY => "infinity()".into(),
        f64::NEG_INFINITY => "(-infinity())".into(),
        _ if value.is_nan() => "not_a_number()".into(),
        _ => format!("(real){value:?}"),
    }
}

struct Printer<'a> {
    program: &'a Program,
    declarations: String,
    body: String,
}

impl Printer<'_> {
    /// The expression for a value that has been computed or is given.
    fn name(&self, id: Id) -> String {
        let (graph, node) = (&self.program.graph, self.program.graph.node(id));
        let stored = |place: String| match node.ty {
            Ty::Real => place,
            Ty::Int => format!("bits({place})"),
            Ty::Bool => format!("truth({place})"),
        };
        if let Ok(at) = self.program.hoisted.binary_search(&id) {
            return stored(format!("known[{}].at[{}]", at / 4, at % 4));
        }
        match (node.op, node.ty) {
            (Op::Const(bits), Ty::Real) => literal(f64::from_bits(bits)),
            (Op::Const(bits), Ty::Int) => format!("{bits}u"),
            (Op::Const(bits), Ty::Bool) => (bits != 0).to_string(),
            (Op::Input(plane), _) => stored(format!("in[{plane}]")),
            (Op::Shared(index), _) => format!("shared[{index}]"),
            (Op::Settled(index, slot), _) => self.name(graph.loops[index as usize].carried[slot as usize]),
            _ => format!("v{id}"),
        }
    }

    fn line(&mut self, depth: usize, text: &str) {
        writeln!(self.body, "{:1$}{text}", "", 2 * depth).expect("a string takes any text");
    }

    fn assign(&mut self, depth: usize, id: Id, value: &str) {
        let ty = ["real", "u32", "bool"][self.program.graph.node(id).ty as usize];
        // A variable that a branch leaves undefined would hold a register through the whole kernel.
        self.declarations += &format!(" {ty} v{id} = 0;");
        self.line(depth, &format!("v{id} = {value};"));
    }

    fn block(&mut self, depth: usize, statements: &[Stmt]) {
        let graph = &*self.program.graph;
        let mut settled = Vec::new();
        for (at, statement) in statements.iter().enumerate() {
            match *statement {
                Stmt::Let(id) if settled.contains(&id) => {}
                Stmt::Let(id) => {
                    let node = graph.node(id);
                    let template = match (node.op, node.ty) {
                        (Op::Prim(prim), _) => prim.cuda().into(),
                        (Op::Fetch(offset), Ty::Real) => format!("__ldg(pool + $0 + {offset})"),
                        (Op::Fetch(offset), _) => format!("bits(__ldg(pool + $0 + {offset}))"),
                        _ => unreachable!("leaves are not scheduled"),
                    };
                    let fill =
                        |text: String, (at, &arg): (usize, &Id)| text.replace(&format!("${at}"), &self.name(arg));
                    let value = node.args().iter().enumerate().fold(template, fill);
                    self.assign(depth, id, &value);
                }
                Stmt::If { condition, holds, ref body } => {
                    // The selects that follow become assignments, so lanes that skip the branch skip them too.
                    let selects = statements[at + 1..].iter().map_while(|next| match *next {
                        Stmt::Let(id) if graph.node(id).op == Op::Prim(Prim::Select) => Some(id),
                        _ => None,
                    });
                    settled = selects.take_while(|&id| graph.node(id).args()[0] == condition).collect();
                    let arm = |id: Id, truth: bool| graph.node(id).args()[if truth { 1 } else { 2 }];
                    settled.iter().for_each(|&id| self.assign(depth, id, &self.name(arm(id, !holds))));
                    self.line(depth, &format!("if ({}{}) {{", if holds { "" } else { "!" }, self.name(condition)));
                    self.block(depth + 1, body);
                    settled
                        .iter()
                        .for_each(|&id| self.line(depth + 1, &format!("v{id} = {};", self.name(arm(id, holds)))));
                    if !holds && graph.node(condition).op == Op::Prim(Prim::Usually) {
                        self.line(depth + 1, "stay_a_branch();");
                    }
                    self.line(depth, "}");
                }
                Stmt::Loop { index, ref body } => {
                    let this = &graph.loops[index as usize];
                    this.carried
                        .iter()
                        .zip(&this.first)
                        .for_each(|(&id, &first)| self.assign(depth, id, &self.name(first)));
                    self.line(depth, "#pragma unroll 1");
                    self.line(depth, "for (bool again = true; again;) {");
                    self.block(depth + 1, body);
                    self.line(depth + 1, &format!("again = {};", self.name(this.again)));
                    for (slot, &next) in this.next.iter().enumerate() {
                        self.line(depth + 1, &format!("const auto next{slot} = {};", self.name(next)));
                    }
                    for (slot, id) in this.carried.iter().enumerate() {
                        self.line(depth + 1, &format!("v{id} = next{slot};"));
                    }
                    self.line(depth, "}");
                }
            }
        }
    }
}

pub fn function(name: &str, program: &Program) -> String {
    let mut printer = Printer { program, declarations: String::new(), body: String::new() };
    printer.block(1, &program.statements);
    for &(plane, id) in &program.outputs {
        let carrier = ["", "word", "mask"][program.graph.node(id).ty as usize];
        printer.line(1, &format!("out[{plane}] = {carrier}({});", printer.name(id)));
    }
    format!(
        "template <class Four>\nINLINE void {name}({SIGNATURE}) {{\n {}\n{}}}\n\n",
        printer.declarations, printer.body
    )
}

thread_local! {
    /// The statements of the function of [`math`] that is being printed.
    static LINES: RefCell<Vec<String>> = RefCell::default();
}

/// A variable of that function.
#[derive(Clone, Copy)]
struct Text<const DOUBLE: bool>(usize);

impl<const DOUBLE: bool> std::fmt::Display for Text<DOUBLE> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

fn text<const DOUBLE: bool>(value: String) -> Text<DOUBLE> {
    LINES.with_borrow_mut(|lines| {
        lines.push(format!("  const auto t{} = {value};\n", lines.len()));
        Text(lines.len() - 1)
    })
}

macro_rules! operators {
    ($($op:ident $method:ident $sign:literal),*) => {$(
        impl<const DOUBLE: bool> $op for Text<DOUBLE> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                text(format!("{self} {} {other}", $sign))
            }
        }
    )*};
}

operators!(Add add "+", Sub sub "-", Mul mul "*");

impl<const DOUBLE: bool> Neg for Text<DOUBLE> {
    type Output = Self;
    fn neg(self) -> Self {
        text(format!("-{self}"))
    }
}

impl<const DOUBLE: bool> Arith for Text<DOUBLE> {
    type Mask = Self;
    const DOUBLE: bool = DOUBLE;

    fn lit(value: f64) -> Self {
        text(literal(value))
    }
    fn fma(self, b: Self, c: Self) -> Self {
        text(format!("fma({self}, {b}, {c})"))
    }
    fn quotient(self, divisor: Self) -> Self {
        text(format!("quotient({self}, {divisor})"))
    }
    fn abs(self) -> Self {
        text(format!("fabs({self})"))
    }
    fn less(self, other: Self) -> Self {
        text(format!("{self} < {other}"))
    }
    fn pick(mask: Self, yes: Self, no: Self) -> Self {
        text(format!("{mask} ? {yes} : {no}"))
    }
    fn flip(self, a: Self, b: Self) -> Self {
        text(format!("flip({self}, {a}, {b})"))
    }
    fn pow2(self) -> Self {
        text(format!("pow2({self})"))
    }
    fn split(self) -> (Self, Self) {
        (text(format!("mantissa({self})")), text(format!("exponent({self})")))
    }
    fn ln_or(self, value: Self) -> Self {
        text(format!("ln_or({self}, {value})"))
    }
}

/// The functions of [`math`] that `code` calls.
pub fn polynomials<const DOUBLE: bool>(code: &str) -> String {
    type Unary<const DOUBLE: bool> = fn(Text<DOUBLE>) -> Text<DOUBLE>;
    let functions: [(&str, &str, Unary<DOUBLE>); 5] = [
        ("poly_sin", "real x", math::sin),
        ("poly_cos", "real x", math::cos),
        ("poly_exp", "real x", math::exp),
        ("poly_ln", "real x", math::ln),
        ("poly_atan2", "real y, real x", |x| math::atan2(text("y".into()), x)),
    ];
    let print = |(name, parameters, body): (_, _, Unary<DOUBLE>)| {
        let result = body(text("x".into()));
        format!("INLINE real {name}({parameters}) {{\n{}  return {result};\n}}\n\n", LINES.take().concat())
    };
    functions.into_iter().filter(|(name, ..)| code.contains(name)).map(print).collect()
}
