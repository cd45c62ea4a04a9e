//! Trees of operations that a tape runs as one instruction, which spares storing and loading what lies between them.
//!
//! A fused instruction is made of its operations' own scalar bodies, so it gives the same bits as they do apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Id, Op};
use super::prim::{Lanes, Prim, scalar};
use super::schedule::Stmt;
use super::width::Width;

pub(super) const MOST_OPERANDS: usize = 6;

enum Pattern {
    /// The operand with this number.
    Operand(usize),
    Apply(Prim, &'static [Pattern]),
}

macro_rules! pattern {
    (($prim:ident $($arg:tt)*)) => { Pattern::Apply(Prim::$prim, &[$(pattern!($arg)),*]) };
    ($operand:literal) => { Pattern::Operand($operand) };
}

macro_rules! compute {
    ($values:ident, ($prim:ident $($arg:tt)*)) => { scalar::$prim($(compute!($values, $arg)),*) };
    ($values:ident, $operand:literal) => { $values[$operand] };
}

macro_rules! fusions {
    ($($name:ident $operands:literal $tree:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Fusion { $($name),* }

        const PATTERNS: &[(Fusion, usize, Pattern)] = &[$((Fusion::$name, $operands, pattern!($tree))),*];

        impl Fusion {
            #[inline(always)]
            pub fn run<R: Width>(self, lanes: impl Lanes<R>) {
                match self {
                    $(Self::$name => lanes.run(#[inline(always)] |values: &[R; $operands]| compute!(values, $tree))),*
                }
            }
        }
    };
}

// The first that matches is taken. These are what every step does, then what formulas do most.
fusions! {
    Alias 5 (Select (Below (IOr (Shl 0 1) 2) 3) 4 (IAnd 3 2))
    Dither 6 (Shr (IAdd (Index (Mul 0 1) 2) (IAnd 3 4)) 5)
    Band 4 (Index (MulAdd 0 1 2) 3)
    Row 5 (IMulAdd (Shr (IAnd 0 1) 2) 3 4)
    Cell 6 (IAdd (FloorNear (MulAdd 0 1 (MulAdd 2 3 4))) 5)
    TurnedCell 6 (IAdd (FloorNear (SubMul 0 1 (MulAdd 2 3 4))) 5)
    Bin 6 (Select 0 (IAdd (IMulAdd 1 2 3) 4) 5)
    Inside 5 (And 0 (And (Below 1 2) (Below 3 4)))
    Live 3 (Below (ISub 0 1) 2)
    Retry 4 (And (Not 0) (IEqual (IAnd 1 2) 3))
    AndNot 2 (And 0 (Not 1))
    Field 3 (IOr (IAnd 0 1) 2)
    Stream 3 (IAdd (Shr 0 1) 2)
    Halves 3 (IAdd (Shr 0 1) (IAnd (IXor 0 (Shr 0 1)) 2))
    Affine 5 (MulAdd 0 1 (MulAdd 2 3 4))
    Dot 4 (MulAdd 0 1 (Mul 2 3))
    Cross 4 (SubMul 0 1 (Mul 2 3))
    Product 3 (Mul (Mul 0 1) 2)
    Quotient 3 (Div 0 (Add 1 2))
    Choose 4 (Select (Less 0 1) 2 3)
    Negate 2 (Select 0 (Neg 1) 1)
}

#[derive(Default)]
pub(super) struct Fusions {
    /// The nodes at which a fused instruction ends, each with its operands.
    pub roots: FxHashMap<Id, (Fusion, Vec<Id>)>,
    /// The nodes that only a fused instruction computes.
    pub inner: FxHashSet<Id>,
}

/// One attempt to lay a pattern over the graph.
struct Match<'a> {
    graph: &'a Graph,
    /// Whether a node is computed in the root's block.
    is_here: &'a dyn Fn(Id) -> bool,
    operands: [Option<Id>; MOST_OPERANDS],
    inner: Vec<Id>,
}

impl Match<'_> {
    fn fits(&mut self, pattern: &Pattern, id: Id, is_root: bool) -> bool {
        match *pattern {
            Pattern::Operand(index) => *self.operands[index].get_or_insert(id) == id,
            Pattern::Apply(prim, args) => {
                let node = self.graph.node(id);
                self.inner.extend((!is_root).then_some(id));
                node.op == Op::Prim(prim)
                    && (is_root || (self.is_here)(id))
                    && args.iter().zip(node.args()).all(|(pattern, &arg)| self.fits(pattern, arg, false))
            }
        }
    }
}

fn count_uses(graph: &Graph, statements: &[Stmt], uses: &mut FxHashMap<Id, u32>) {
    for statement in statements {
        let (used, body) = match statement {
            Stmt::Let(id) => (graph.node(*id).args().to_vec(), &[][..]),
            Stmt::If { condition, body, .. } => (vec![*condition], &body[..]),
            Stmt::Loop { index, body } => {
                let this = &graph.loops[*index as usize];
                ([&this.first[..], &this.next, &[this.again]].concat(), &body[..])
            }
        };
        used.into_iter().for_each(|id| *uses.entry(id).or_default() += 1);
        count_uses(graph, body, uses);
    }
}

impl Fusions {
    pub fn find(graph: &Graph, statements: &[Stmt], outputs: &[(u32, Id)]) -> Fusions {
        let (mut fusions, mut uses) = (Fusions::default(), outputs.iter().map(|&(_, id)| (id, 1)).collect());
        count_uses(graph, statements, &mut uses);
        fusions.search(graph, statements, &uses);
        fusions
    }

    fn search(&mut self, graph: &Graph, statements: &[Stmt], uses: &FxHashMap<Id, u32>) {
        let here: FxHashSet<Id> =
            statements.iter().filter_map(|it| if let Stmt::Let(id) = it { Some(*id) } else { None }).collect();
        for statement in statements.iter().rev() {
            match statement {
                Stmt::If { body, .. } | Stmt::Loop { body, .. } => self.search(graph, body, uses),
                Stmt::Let(id) if self.inner.contains(id) => {}
                Stmt::Let(id) => {
                    let attempt = |(fusion, count, pattern): &(Fusion, usize, Pattern)| {
                        let mut found = Match {
                            graph,
                            is_here: &|id| here.contains(&id),
                            operands: [None; MOST_OPERANDS],
                            inner: Vec::new(),
                        };
                        let fits = found.fits(pattern, *id, true);
                        let is_unshared =
                            |id: &Id| uses[id] as usize == found.inner.iter().filter(|inner| *inner == id).count();
                        (fits && found.inner.iter().all(is_unshared)).then(|| {
                            (*fusion, found.operands[..*count].iter().flatten().copied().collect(), found.inner.clone())
                        })
                    };
                    if let Some((fusion, operands, inner)) = PATTERNS.iter().find_map(attempt) {
                        self.roots.insert(*id, (fusion, operands));
                        self.inner.extend(inner);
                    }
                }
            }
        }
    }
}
