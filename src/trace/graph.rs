//! The hash-consed graph that tracing builds, and the rewrites made while building it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::prim::Prim;
use super::random::Dice;

/// A node's index. Operands come before their users.
pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Real,
    Int,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of an `f64`, an integer, or 0 or 1.
    Const(u64),
    /// One of the genome's numbers.
    Param(u32),
    /// Where a table starts in the pool.
    TableStart(u32),
    /// An input with a value for each lane.
    Input(u32),
    /// An input that all lanes share, but that the host does not know when it hoists.
    Shared(u32),
    /// The pool's entry this far past the operand's index.
    Fetch(u32),
    /// A loop's variable, inside the loop: the loop and the slot.
    Carried(u32, u32),
    /// A loop's variable after its last round: the loop and the slot.
    Settled(u32, u32),
    Prim(Prim),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    args: [Id; 3],
    /// 0 if the value depends on parameters alone. Otherwise bit 0, and a bit for each enclosing loop it depends on.
    pub(super) varies: u32,
}

impl Node {
    pub fn args(&self) -> &[Id] {
        match self.op {
            Op::Prim(prim) => &self.args[..prim.arity()],
            Op::Fetch(_) => &self.args[..1],
            _ => &[],
        }
    }
}

/// A loop whose body runs at least once, and again in each lane where `again` holds.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    pub first: Vec<Id>,
    pub carried: Vec<Id>,
    pub next: Vec<Id>,
    pub again: Id,
    /// The bit of [`Node::varies`] that marks the body.
    pub(super) bit: u32,
    /// What the loop reads from outside itself.
    pub(super) reads: Vec<Id>,
}

#[derive(Clone, Debug)]
pub(super) enum TableSource {
    Fixed(&'static [f64]),
    /// `entry` for each value of input 0 below `len`.
    Computed {
        len: u32,
        entry: Id,
    },
}

#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    pub(super) tables: Vec<TableSource>,
    known: FxHashMap<Node, Id>,
    /// The number of loops that are being traced.
    pub(super) depth: u32,
    pub(super) dice: Option<Dice>,
}

thread_local! {
    static GRAPH: RefCell<Graph> = RefCell::default();
}

/// Gives access to the graph that this thread is tracing.
pub(super) fn with<T>(action: impl FnOnce(&mut Graph) -> T) -> T {
    GRAPH.with_borrow_mut(action)
}

impl Graph {
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    /// All that must be known before the node can be computed.
    pub(super) fn needs(&self, id: Id) -> &[Id] {
        match self.node(id).op {
            Op::Settled(index, _) => &self.loops[index as usize].reads,
            _ => self.node(id).args(),
        }
    }

    /// Marks the nodes that the roots depend on.
    pub(super) fn reach(&self, roots: &[Id], enter: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut seen = vec![false; self.nodes.len()];
        let mut stack = roots.to_vec();
        while let Some(id) = stack.pop() {
            if !std::mem::replace(&mut seen[id as usize], true) && enter(self.node(id)) {
                stack.extend(self.needs(id));
            }
        }
        seen
    }

    fn intern(&mut self, node: Node) -> Id {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as Id - 1
        })
    }

    pub(super) fn leaf(&mut self, op: Op, ty: Ty, varies: u32) -> Id {
        self.intern(Node { op, ty, args: [0; 3], varies })
    }

    pub(super) fn real(&mut self, value: f64) -> Id {
        self.leaf(Op::Const(value.to_bits()), Ty::Real, 0)
    }

    pub(super) fn fetch(&mut self, index: Id, offset: u32, ty: Ty) -> Id {
        self.intern(Node { op: Op::Fetch(offset), ty, args: [index, 0, 0], varies: self.node(index).varies | 1 })
    }

    /// The operation exactly as given.
    pub(super) fn plain(&mut self, prim: Prim, operands: &[Id]) -> Id {
        let mut args = [0; 3];
        args[..operands.len()].copy_from_slice(operands);
        // One order for the operands that commute leaves fewer shapes to fuse.
        let commutes = matches!(prim, Prim::Add | Prim::Mul | Prim::MulAdd | Prim::MulSub | Prim::SubMul);
        if commutes && self.node(args[0]).varies == 0 && self.node(args[1]).varies != 0 {
            args.swap(0, 1);
        }
        let ty = if prim == Prim::Select { self.node(args[1]).ty } else { prim.ty() };
        let varies = operands.iter().fold(0, |all, &id| all | self.node(id).varies);
        self.intern(Node { op: Op::Prim(prim), ty, args, varies })
    }

    fn constant(&self, id: Id) -> Option<f64> {
        match *self.node(id) {
            Node { op: Op::Const(bits), ty: Ty::Real, .. } => Some(f64::from_bits(bits)),
            Node { op: Op::Const(bits), .. } => Some(bits as f64),
            _ => None,
        }
    }

    /// The factors, if the node is a product that is not hoisted.
    fn product(&self, id: Id, prim: Prim) -> Option<[Id; 2]> {
        let node = self.node(id);
        (node.op == Op::Prim(prim) && node.varies != 0).then_some([node.args[0], node.args[1]])
    }

    /// The operation, simplified and fused.
    pub(super) fn apply(&mut self, prim: Prim, args: &[Id]) -> Id {
        use Prim::*;
        let (a, b, c) = (args[0], args[1 % args.len()], args[2 % args.len()]);
        match (prim, self.constant(a), self.constant(b)) {
            (Add, Some(x), Some(y)) => self.real(x + y),
            (Sub, Some(x), Some(y)) => self.real(x - y),
            (Mul, Some(x), Some(y)) => self.real(x * y),
            (Div, Some(x), Some(y)) => self.real(x / y),
            (Neg, Some(x), _) => self.real(-x),
            (Add | Sub | IAdd | ISub | IOr | Or | Shl | Shr, _, Some(0.0)) | (Mul | Div | And, _, Some(1.0)) => a,
            (Add | IAdd | IOr | Or, Some(0.0), _) | (Mul | And | Select, Some(1.0), _) => b,
            (Mul | IMul | IAnd | And, Some(0.0), _) | (Or, Some(1.0), _) => a,
            (Mul | IMul | IAnd | And, _, Some(0.0)) | (Or, _, Some(1.0)) => b,
            (Not, ..) if self.node(a).op == Op::Prim(Not) => self.node(a).args[0],
            (Not, Some(truth), _) => self.leaf(Op::Const(u64::from(truth == 0.0)), Ty::Bool, 0),
            (Select, Some(0.0), _) => c,
            (Select, ..) if b == c => b,
            (Select, ..) if self.node(a).op == Op::Prim(Not) => self.apply(Select, &[self.node(a).args[0], c, b]),
            (Div, ..) if self.node(a).varies != 0 && self.node(b).varies == 0 => {
                let one = self.real(1.0);
                let reciprocal = self.apply(Div, &[one, b]);
                self.plain(Mul, &[a, reciprocal])
            }
            (Add | Sub | IAdd, ..) => {
                let (times, left, right) = match prim {
                    Add => (Mul, MulAdd, MulAdd),
                    Sub => (Mul, MulSub, SubMul),
                    _ => (IMul, IMulAdd, IMulAdd),
                };
                match (self.product(a, times), self.product(b, times)) {
                    (_, Some([x, y])) => self.plain(right, &[x, y, a]),
                    (Some([x, y]), _) => self.plain(left, &[x, y, b]),
                    _ => self.plain(prim, args),
                }
            }
            _ => self.plain(prim, args),
        }
    }
}
