//! Flattens statements into a tape's instructions, and gives each value a register.

use rustc_hash::FxHashMap;

use super::fuse::{Fused, Fusion, Fusions};
use super::graph::{Graph, Id, Op, Ty};
use super::kernel::{Bank, Slot};
use super::prim::Prim;
use super::schedule::Stmt;
use super::width::Width;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Code {
    Prim(Prim),
    Fused(Fusion),
    Copy,
    Fetch(u32),
    /// Goes to the line with this index unless some lane of the operand has this truth.
    SkipUnless(bool, usize),
    /// Goes back to the line with this index if any lane is true.
    RepeatIfAny(usize),
}

#[derive(Debug)]
pub(super) struct Line {
    pub code: Code,
    pub results: Vec<Slot>,
    pub operands: Vec<Slot>,
}

pub(super) struct Assembler<'a, R> {
    graph: &'a Graph,
    fusions: Fusions,
    slots: FxHashMap<Id, Slot>,
    registers: u32,
    pub code: Vec<Line>,
    pub constants: Vec<R>,
}

/// Between branches and loops, the order in which values were traced has a point's x and y side by side.
fn in_tracing_order(statements: &[Stmt]) -> Vec<Stmt> {
    let reordered = |statement: &Stmt| match *statement {
        Stmt::Let(id) => Stmt::Let(id),
        Stmt::If { condition, holds, ref body } => Stmt::If { condition, holds, body: in_tracing_order(body) },
        Stmt::Loop { index, ref body } => Stmt::Loop { index, body: in_tracing_order(body) },
    };
    let id = |statement: &Stmt| if let Stmt::Let(id) = *statement { Some(id) } else { None };
    let mut statements: Vec<Stmt> = statements.iter().map(reordered).collect();
    statements.chunk_by_mut(|a, b| id(a).and(id(b)).is_some()).for_each(|run| run.sort_by_key(id));
    statements
}

impl<'a, R: Width> Assembler<'a, R> {
    pub fn assemble(graph: &'a Graph, statements: &[Stmt], known: &[Id], outputs: &[(u32, Id)]) -> Self {
        let slots = known.iter().zip(0..).map(|(&id, index)| (id, Slot { bank: Bank::Known, index })).collect();
        let statements = &in_tracing_order(statements);
        let fusions = Fusions::find(graph, statements, known, outputs);
        let mut this = Assembler { graph, fusions, slots, registers: 0, code: Vec::new(), constants: Vec::new() };
        for &(index, id) in outputs {
            if matches!(graph.node(id).op, Op::Prim(_) | Op::Fetch(_)) && graph.node(id).op != Op::Prim(Prim::Usually) {
                this.slots.entry(id).or_insert(Slot { bank: Bank::Output, index });
            }
        }
        this.block(statements, None);
        for &(index, id) in outputs {
            let (from, to) = (this.slot(id), Slot { bank: Bank::Output, index });
            if from != to {
                this.emit(Code::Copy, to, &[from]);
            }
        }
        this.share_registers();
        this
    }

    fn register(&mut self) -> Slot {
        self.registers += 1;
        Slot { bank: Bank::Register, index: self.registers - 1 }
    }

    fn constant(&mut self, value: R) -> Slot {
        self.constants.push(value);
        Slot { bank: Bank::Const, index: self.constants.len() as u32 - 1 }
    }

    fn slot(&mut self, id: Id) -> Slot {
        if let Some(&slot) = self.slots.get(&id) {
            return slot;
        }
        let node = self.graph.node(id);
        let slot = match (node.op, node.ty) {
            (Op::Const(bits), Ty::Real) => self.constant(R::lit(f64::from_bits(bits))),
            (Op::Const(bits), Ty::Int) => self.constant(R::word(bits as u32)),
            (Op::Const(bits), Ty::Bool) => self.constant(R::mask(bits != 0)),
            (Op::Input(index), _) => Slot { bank: Bank::Input, index },
            (Op::Shared(index), _) => Slot { bank: Bank::Shared, index },
            (Op::Prim(Prim::Usually), _) => self.slot(node.args()[0]),
            (Op::Settled(index, slot), _) => self.slot(self.graph.loops[index as usize].carried[slot as usize]),
            _ => self.register(),
        };
        self.slots.insert(id, slot);
        slot
    }

    fn emit(&mut self, code: Code, to: Slot, args: &[Slot]) -> Slot {
        self.code.push(Line { code, results: vec![to], operands: args.to_vec() });
        to
    }

    fn compute(&mut self, code: Code, args: &[Slot]) -> Slot {
        let to = self.register();
        self.emit(code, to, args)
    }

    fn evaluate(&mut self, id: Id) {
        let node = self.graph.node(id);
        let (code, results, operands) = match (self.fusions.roots.remove(&id), node.op) {
            (Some(Fused { fusion, results, operands }), _) => (Code::Fused(fusion), results, operands),
            (None, Op::Prim(Prim::Usually)) => return,
            (None, Op::Prim(prim)) => (Code::Prim(prim), vec![id], node.args().to_vec()),
            (None, Op::Fetch(offset)) => (Code::Fetch(offset), vec![id], node.args().to_vec()),
            (None, _) => unreachable!("leaves are not scheduled"),
        };
        let [mut operands, results]: [Vec<Slot>; 2] =
            [operands, results].map(|ids| ids.into_iter().map(|id| self.slot(id)).collect());
        if matches!(code, Code::Fetch(_)) && operands[0].is_uniform() {
            operands[0] = self.compute(Code::Copy, &operands);
        }
        self.code.push(Line { code, results, operands });
    }

    /// `active` marks the lanes that will use the block's results, if not all do.
    fn block(&mut self, statements: &[Stmt], active: Option<Slot>) {
        for statement in statements {
            match *statement {
                Stmt::Let(id) if self.fusions.inner.contains(&id) => {}
                Stmt::Let(id) => self.evaluate(id),
                Stmt::If { condition, mut holds, ref body } => {
                    let mut lanes = self.slot(condition);
                    let nests = body.iter().any(|statement| !matches!(statement, Stmt::Let(_)));
                    let mut inner = active;
                    if !lanes.is_uniform() && (nests || active.is_some()) {
                        if !std::mem::replace(&mut holds, true) {
                            lanes = self.compute(Code::Prim(Prim::Not), &[lanes]);
                        }
                        if let Some(active) = active {
                            lanes = self.compute(Code::Prim(Prim::And), &[lanes, active]);
                        }
                        inner = Some(lanes);
                    }
                    let jump = self.code.len();
                    self.emit(Code::Copy, lanes, &[lanes]);
                    self.block(body, inner);
                    self.code[jump].code = Code::SkipUnless(holds, self.code.len());
                }
                Stmt::Loop { index, ref body } => self.repeat(index, body, active),
            }
        }
    }

    fn repeat(&mut self, index: u32, body: &[Stmt], active: Option<Slot>) {
        let this = &self.graph.loops[index as usize];
        let active = active.unwrap_or_else(|| self.constant(R::mask(true)));
        let running = self.compute(Code::Copy, &[active]);
        for (&carried, &first) in this.carried.iter().zip(&this.first) {
            let (to, from) = (self.slot(carried), self.slot(first));
            self.emit(Code::Copy, to, &[from]);
        }
        let start = self.code.len();
        self.block(body, Some(running));
        // All next values are read before any variable is written, since one may be another's old value.
        let mut updates = Vec::new();
        for (&carried, &next) in this.carried.iter().zip(&this.next) {
            let args = [running, self.slot(next), self.slot(carried)];
            updates.push((args[2], self.compute(Code::Prim(Prim::Select), &args)));
        }
        let again = self.slot(this.again);
        self.emit(Code::Prim(Prim::And), running, &[running, again]);
        for (to, from) in updates {
            self.emit(Code::Copy, to, &[from]);
        }
        self.emit(Code::RepeatIfAny(start), running, &[running]);
    }

    /// Renumbers the registers so that values whose lives do not overlap share one, which keeps them in the cache.
    fn share_registers(&mut self) {
        let mut lives = vec![(usize::MAX, 0); self.registers as usize];
        for (at, instruction) in self.code.iter().enumerate() {
            for slot in
                instruction.operands.iter().chain(&instruction.results).filter(|slot| slot.bank == Bank::Register)
            {
                let life = &mut lives[slot.index as usize];
                *life = (life.0.min(at), at);
            }
            if let Code::RepeatIfAny(start) = instruction.code {
                lives.iter_mut().filter(|life| life.0 < start && life.1 >= start).for_each(|life| life.1 = at);
            }
        }
        let mut order: Vec<usize> = (0..lives.len()).collect();
        order.sort_by_key(|&register| lives[register]);
        let (mut busy_until, mut numbers) = (Vec::<usize>::new(), vec![0; lives.len()]);
        for register in order {
            let (born, dies) = lives[register];
            let free = busy_until.iter().position(|&until| until <= born).unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(free + 1), 0);
            (busy_until[free], numbers[register]) = (dies, free as u32);
        }
        let slots = self
            .code
            .iter_mut()
            .flat_map(|instruction| instruction.operands.iter_mut().chain(&mut instruction.results));
        slots.filter(|slot| slot.bank == Bank::Register).for_each(|slot| slot.index = numbers[slot.index as usize]);
    }
}
