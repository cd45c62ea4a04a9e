//! Trees of operations that a tape runs as one instruction, which spares storing and loading what lies between them.
//!
//! A fused instruction is made of its operations' own scalar bodies, so it gives the same bits as they do apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Id, Op};
use super::kernel::{Handler, Kernel, MOST_OPERANDS, MOST_RESULTS, map};
use super::prim::{Prim, scalar};
use super::schedule::Stmt;
use super::width::Width;

/// How far apart the results of one instruction may be.
const LOOK_AHEAD: usize = 24;

type Entry = (Fusion, &'static [&'static str], &'static [Pattern]);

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

/// A bit for each `u`, the first lowest.
const fn uniform_bits(kinds: &[u8]) -> u32 {
    match kinds {
        [] => 0,
        [first, rest @ ..] => (*first == b'u') as u32 + 2 * uniform_bits(rest),
    }
}

macro_rules! fusions {
    ($($name:ident [$first:literal $($kinds:literal)*] $($tree:tt),+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Fusion { $($name),* }

        const PATTERNS: &[Entry] = &[$((Fusion::$name, &[$first $(, $kinds)*], &[$(pattern!($tree)),+])),*];

        impl Fusion {
            /// The CPU's loop, given a bit for each uniform operand.
            pub fn handler<R: Width>(self, uniform: u32) -> Handler<R> {
                match self { $(Self::$name => {
                    struct Body;
                    impl Kernel for Body {
                        const OPERANDS: usize = $first.len();
                        const RESULTS: usize = [$(stringify!($tree)),+].len();

                        #[inline(always)]
                        fn compute<R: Width>(values: &[R; MOST_OPERANDS]) -> [R; MOST_RESULTS] {
                            let results = [$(compute!(values, $tree)),+];
                            [results[0], results[Self::RESULTS - 1]]
                        }
                    }
                    $(if uniform == uniform_bits($kinds.as_bytes()) {
                        return map::<R, Body, { uniform_bits($kinds.as_bytes()) }>();
                    })*
                    map::<R, Body, { uniform_bits($first.as_bytes()) }>()
                })* }
            }
        }
    };
}

// Each has the ways in which its operands may be uniform or varying, and a tree for each result. Earlier ones have
// the first pick. These are what every step does, then what formulas do most.
fusions! {
    Roll ["vuuu"] (Hash (Shr (IAnd 0 1) 2) 3);
    Alias ["vuuvv"] (Select (Below (IOr (Shl 0 1) 2) 3) 4 (IAnd 3 2));
    Entry ["vuuuv"] (IAdd (IMulAdd (IAnd 0 1) 2 3) 4);
    Dither ["vuuvuu"] (Shr (IAdd (Index (Mul 0 1) 2) (IAnd 3 4)) 5);
    Band ["vuuu"] (Index (MulAdd 0 1 2) 3);
    Weight ["vvuu"] (Shr (IAdd 0 (IAnd 1 2)) 3);
    Weighted ["vuuv"] (IMulAdd (ISub 0 1) 2 3);
    Cell ["vvuuuuuuuuuu"]
        (IAdd (FloorNear (SubMul (Sub 0 2) 4 (MulAdd (Sub 1 3) 5 6))) 7),
        (IAdd (FloorNear (MulAdd (Sub 0 2) 8 (MulAdd (Sub 1 3) 9 10))) 11);
    PlainBin ["vuuvuvuuu"]
        (Select (And (Below (ISub 0 1) 2) (And (Below 3 4) (Below 5 6))) (IAdd (IMulAdd 5 4 3) 7) 8);
    Bin ["vvuvuuu"] (Select (And 0 (And (Below 1 2) (Below 3 4))) (IAdd (IMulAdd 3 2 1) 5) 6);
    Wanted ["vuu"] (Below (ISub 0 1) 2);
    AndNot ["vv"] (And 0 (Not 1));
    Field ["vuv"] (IOr (IAnd 0 1) 2);
    Draw ["vuu"] (Unit (IMulAdd 0 1 2));
    Gaussian ["vuuuuuu"] (ToReal (IAdd (IAdd (IAdd
        (Sar (IMulAdd 0 1 5) 6) (Sar (IMulAdd 0 2 5) 6)) (Sar (IMulAdd 0 3 5) 6)) (Sar (IMulAdd 0 4 5) 6)));
    Affines ["vvuuuuuu"] (MulAdd 0 2 (MulAdd 1 3 4)), (MulAdd 0 5 (MulAdd 1 6 7));
    Affine ["vuvuu" "vvvvv" "vuvuv"] (MulAdd 0 1 (MulAdd 2 3 4));
    SinCos ["v"] (Sin 0), (Cos 0);
    CosSin ["v"] (Cos 0), (Sin 0);
    Power ["vu"] (Exp (Mul (Ln 0) 1));
    Norm ["vv"] (MulAdd 0 0 (Mul 1 1));
    Dot ["vvvv" "vuvu"] (MulAdd 0 1 (Mul 2 3));
    Cross ["vvvv" "vuvu"] (SubMul 0 1 (Mul 2 3));
    Outweighs ["vvvv"] (Less (Mul 0 1) (Mul 2 3));
    Quotient ["vvu" "uvu"] (Div 0 (Add 1 2));
    Choose ["vvvv" "vuvv" "uvvv"] (Select (Less 0 1) 2 3);
    Clamp ["vuu"] (Min (Max 0 1) 2);
    Negate ["vv"] (Select 0 (Neg 1) 1);
    Moves ["vuuvvuuv"] (MulAdd 0 1 (Sub 2 3)), (MulAdd 4 5 (Sub 6 7));
    Selects ["vvvvv" "vuvuv" "vvuvu" "uvvvv"] (Select 0 1 2), (Select 0 3 4);
    MulAdds ["vvvvvv" "vuvvuv" "vuuvuu"] (MulAdd 0 1 2), (MulAdd 3 4 5);
    SubMuls ["vuvvuv"] (SubMul 0 1 2), (SubMul 3 4 5);
    Muls ["vvvv" "vuvu"] (Mul 0 1), (Mul 2 3);
    Adds ["vvvv" "vuvu"] (Add 0 1), (Add 2 3);
    Subs ["vvvv" "vuvu"] (Sub 0 1), (Sub 2 3);
}

pub(super) struct Fused {
    pub fusion: Fusion,
    pub results: Vec<Id>,
    pub operands: Vec<Id>,
}

#[derive(Default)]
pub(super) struct Fusions {
    /// Each fused instruction, by the node whose place it takes.
    pub roots: FxHashMap<Id, Fused>,
    /// The other nodes that fused instructions compute.
    pub inner: FxHashSet<Id>,
}

/// One attempt to lay patterns over the graph.
#[derive(Clone, Default)]
struct Match {
    operands: [Option<Id>; MOST_OPERANDS],
    results: Vec<Id>,
    /// The nodes under the patterns' operations, results included.
    nodes: Vec<Id>,
}

/// The statements of one block, among which instructions are fused.
struct Block<'a> {
    graph: &'a Graph,
    /// The nodes that no fused instruction has taken yet.
    free: FxHashSet<Id>,
    /// The place of each node, and of each branch or loop with all that it computes.
    places: FxHashMap<Id, usize>,
    uses: &'a FxHashMap<Id, u32>,
    is_uniform: &'a dyn Fn(Id) -> bool,
}

impl Block<'_> {
    fn fits(&self, found: &mut Match, pattern: &Pattern, id: Id) -> bool {
        match *pattern {
            Pattern::Operand(index) => *found.operands[index].get_or_insert(id) == id,
            Pattern::Apply(prim, args) => {
                let node = self.graph.node(id);
                let fits = node.op == Op::Prim(prim) && self.free.contains(&id);
                found.nodes.extend((fits && !found.nodes.contains(&id)).then_some(id));
                fits && args.iter().zip(node.args()).all(|(pattern, &arg)| self.fits(found, pattern, arg))
            }
        }
    }

    /// `found` with one more result, if the pattern fits there.
    fn extended(&self, found: &Match, pattern: &Pattern, id: Id) -> Option<Match> {
        let starts = matches!(pattern, Pattern::Apply(prim, _) if self.graph.node(id).op == Op::Prim(*prim));
        let mut found = starts.then(|| found.clone())?;
        found.results.push(id);
        self.fits(&mut found, pattern, id).then_some(found)
    }

    /// Whether one instruction, in the place of the first result, can stand for the match.
    fn allows(&self, found: &Match, kinds: &[&str]) -> bool {
        let (operands, place) = (found.operands.iter().flatten(), self.places[&found.results[0]]);
        let kind: String = operands.clone().map(|&id| if (self.is_uniform)(id) { 'u' } else { 'v' }).collect();
        let uses_within =
            |id: Id| found.nodes.iter().flat_map(|&it| self.graph.node(it).args()).filter(|&&it| it == id).count();
        kinds.contains(&&*kind)
            && operands.clone().all(|id| !found.nodes.contains(id) && self.places.get(id).is_none_or(|&at| at < place))
            && found.nodes.iter().all(|id| found.results.contains(id) || self.uses[id] as usize == uses_within(*id))
    }

    /// The fusion's match with its first result at `order[at]`, and any other a little later.
    fn find(&self, &(_, kinds, trees): &Entry, order: &[Id], at: usize) -> Option<Match> {
        let found = self.extended(&Match::default(), &trees[0], order[at])?;
        let Some(second) = trees.get(1) else { return self.allows(&found, kinds).then_some(found) };
        let mut pairs =
            order[at + 1..].iter().take(LOOK_AHEAD).filter_map(|&other| self.extended(&found, second, other));
        pairs.find(|found| self.allows(found, kinds))
    }
}

/// Notes the place of each node that the statements compute.
fn note_places(graph: &Graph, statement: &Stmt, place: usize, places: &mut FxHashMap<Id, usize>) {
    match statement {
        Stmt::Let(id) => _ = places.insert(*id, place),
        Stmt::If { body, .. } => body.iter().for_each(|inner| note_places(graph, inner, place, places)),
        Stmt::Loop { index, .. } => {
            let settled =
                (0..).zip(&graph.nodes).filter(|(_, node)| matches!(node.op, Op::Settled(it, _) if it == *index));
            places.extend(settled.map(|(id, _)| (id, place)));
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
    pub fn find(graph: &Graph, statements: &[Stmt], known: &[Id], outputs: &[(u32, Id)]) -> Fusions {
        let (mut fusions, mut uses) = (Fusions::default(), outputs.iter().map(|&(_, id)| (id, 1)).collect());
        count_uses(graph, statements, &mut uses);
        let is_uniform =
            |id| matches!(graph.node(id).op, Op::Const(_) | Op::Shared(_)) || known.binary_search(&id).is_ok();
        fusions.search(graph, statements, &uses, &is_uniform);
        fusions
    }

    fn search(
        &mut self,
        graph: &Graph,
        statements: &[Stmt],
        uses: &FxHashMap<Id, u32>,
        is_uniform: &dyn Fn(Id) -> bool,
    ) {
        let (mut places, mut order) = (FxHashMap::default(), Vec::new());
        for (place, statement) in statements.iter().enumerate() {
            note_places(graph, statement, place, &mut places);
            match statement {
                Stmt::If { body, .. } | Stmt::Loop { body, .. } => self.search(graph, body, uses, is_uniform),
                Stmt::Let(id) => order.push(*id),
            }
        }
        let mut block = Block { graph, free: order.iter().copied().collect(), places, uses, is_uniform };
        for pattern in PATTERNS {
            for at in (0..order.len()).rev() {
                let Some(Match { operands, results, nodes }) = block.find(pattern, &order, at) else { continue };
                nodes.iter().for_each(|id| _ = block.free.remove(id));
                self.inner.extend(nodes.into_iter().filter(|&id| id != order[at]));
                let operands = operands.into_iter().flatten().collect();
                self.roots.insert(order[at], Fused { fusion: pattern.0, results, operands });
            }
        }
    }
}
