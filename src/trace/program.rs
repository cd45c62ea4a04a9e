//! A traced formula, split into what the host computes once and what runs for every lane.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{self, Graph, Id, Op, TableSource, Ty};
use super::kernel::BLOCK;
use super::random::{Dice, hash};
use super::schedule::{self, Stmt};
use super::tape::{Planes, Tape, Uniforms, pitch_for};
use super::value::{F, I};
use super::width::Width;

/// Hands out the leaves of the graph that this thread is tracing. Making one discards the thread's earlier graph.
pub struct Tracer {
    params: u32,
}

fn leaf(op: Op, ty: Ty, varies: u32) -> Id {
    graph::with(|graph| graph.leaf(op, ty, varies))
}

impl Tracer {
    pub fn start() -> Tracer {
        graph::with(std::mem::take);
        Tracer { params: 0 }
    }

    /// The next of the numbers that [`Program::bind`] will be given.
    pub fn param(&mut self) -> F {
        self.params += 1;
        F(leaf(Op::Param(self.params - 1), Ty::Real, 0))
    }

    pub fn input(&self, plane: u32) -> F {
        F(leaf(Op::Input(plane), Ty::Real, 1))
    }

    pub fn int_input(&self, plane: u32) -> I {
        I(leaf(Op::Input(plane), Ty::Int, 1))
    }

    /// An input that is the same in every lane.
    pub fn shared(&self, index: u32) -> I {
        I(leaf(Op::Shared(index), Ty::Int, 1))
    }

    /// Says what the next random numbers are made from.
    pub fn draw_with(&mut self, dice: Dice) {
        graph::with(|graph| graph.dice = Some(dice));
    }

    /// Draws from a value that differs from lane to lane, and need not be random.
    pub fn draw_from(&mut self, stream: I) {
        self.draw_with(Dice { bits: hash(stream, 1.into()), key: stream, count: 0 });
    }

    /// Ends the trace.
    pub fn finish(self) -> Traced {
        Traced(Arc::new(graph::with(std::mem::take)))
    }
}

/// A finished graph, from which programs are cut.
pub struct Traced(Arc<Graph>);

impl Traced {
    /// An input plane's value, for passing it on unchanged. Call this before cutting any program.
    pub fn input(&mut self, plane: u32) -> Id {
        Arc::get_mut(&mut self.0).expect("no program shares the graph yet").leaf(Op::Input(plane), Ty::Real, 1)
    }

    /// The input planes that these values depend on.
    pub fn inputs_of(&self, values: &[Id]) -> impl Iterator<Item = u32> {
        let seen = self.0.reach(values, |_| true);
        self.0.nodes.iter().zip(seen).filter_map(|(node, seen)| match node.op {
            Op::Input(plane) if seen => Some(plane),
            _ => None,
        })
    }

    /// The program that writes each value to its output plane.
    pub fn program(&self, outputs: Vec<(u32, Id)>) -> Program {
        let graph = &*self.0;
        let roots: Vec<Id> = outputs.iter().map(|&(_, id)| id).collect();
        let is_leaf = |id| !matches!(graph.node(id).op, Op::Prim(_) | Op::Fetch(_) | Op::Settled(..));
        let statements = schedule::schedule(graph, &roots, &|id| is_leaf(id) || graph.node(id).varies == 0);

        let seen = graph.reach(&roots, |node| node.varies != 0);
        let used = || (0..seen.len() as Id).filter(|&id| seen[id as usize]);
        let is_hoisted = |&id: &Id| graph.node(id).varies == 0 && !matches!(graph.node(id).op, Op::Const(_));
        let hoisted: Vec<Id> = used().filter(is_hoisted).collect();
        let cost = used().filter(|&id| graph.node(id).varies != 0 && !is_leaf(id)).map(|id| schedule::cost(graph, id));

        let needed = graph.reach(&hoisted, |_| true);
        let host_inputs: Vec<Id> = (0..needed.len() as Id)
            .filter(|&id| needed[id as usize] && matches!(graph.node(id).op, Op::Param(_) | Op::TableStart(_)))
            .collect();
        let host_outputs: Vec<(u32, Id)> = (0..).zip(hoisted.iter().copied()).collect();
        let host = Tape::new(graph, &schedule::schedule(graph, &hoisted, &is_leaf), &host_inputs, &host_outputs, BLOCK);
        let tables = host_inputs.iter().filter_map(|&id| match graph.node(id).op {
            Op::TableStart(index) => match graph.tables[index as usize] {
                TableSource::Computed { entry, .. } => Some((index, self.program(vec![(0, entry)]))),
                TableSource::Fixed(_) => None,
            },
            _ => None,
        });
        let (cost, tables) = (cost.sum(), tables.collect());
        Program { graph: self.0.clone(), statements, outputs, hoisted, cost, host, host_inputs, tables }
    }
}

pub struct Program {
    pub graph: Arc<Graph>,
    pub statements: Vec<Stmt>,
    /// Each output plane with its value.
    pub outputs: Vec<(u32, Id)>,
    /// The values that [`Program::bind`] computes, in its order.
    pub hoisted: Vec<Id>,
    /// Roughly the number of GPU instructions, with every branch taken.
    pub cost: u32,
    host: Tape<f64>,
    host_inputs: Vec<Id>,
    tables: FxHashMap<u32, Program>,
}

/// The tables that a render's programs look things up in, end to end.
pub struct Pool<R> {
    pub words: Vec<R>,
    starts: FxHashMap<(usize, Vec<u64>), u32>,
    /// Where hoisted values are computed.
    planes: Planes<f64>,
}

impl<R: Width> Default for Pool<R> {
    fn default() -> Self {
        Pool { words: vec![R::default()], starts: FxHashMap::default(), planes: Planes::default() }
    }
}

impl<R: Width> Pool<R> {
    /// Where the table that `owner` makes from `key` starts. It is made and added on first use.
    pub fn intern(&mut self, owner: usize, key: Vec<u64>, make: impl FnOnce() -> Vec<R>) -> u32 {
        *self.starts.entry((owner, key)).or_insert_with(|| {
            let start = self.words.len() as u32;
            self.words.extend(make());
            start
        })
    }
}

impl Program {
    /// For planes that start `pitch` values apart.
    pub fn tape<R: Width>(&self, pitch: usize) -> Tape<R> {
        Tape::new(&self.graph, &self.statements, &self.hoisted, &self.outputs, pitch)
    }

    /// Computes the hoisted values from the parameters, and adds the tables to the pool.
    pub fn bind<R: Width>(&self, params: &[f64], pool: &mut Pool<R>) -> Vec<R> {
        let known = self.host_inputs.iter().map(|&id| match self.graph.node(id).op {
            Op::Param(index) => params[index as usize],
            Op::TableStart(index) => f64::word(self.table(index, params, pool)),
            _ => unreachable!("the host's inputs are parameters and tables"),
        });
        let known: Vec<_> = known.collect();
        if pool.planes.values().len() <= self.hoisted.len() * BLOCK {
            pool.planes = Planes::new(self.hoisted.len() + 1, BLOCK);
        }
        self.host.run(&mut pool.planes, [0, 0], 1, Uniforms { known: &known, shared: &[], pool: &[0.0] });
        let narrow = |(&id, value): (&Id, &f64)| match self.graph.node(id).ty {
            Ty::Real => R::lit(*value),
            Ty::Int => R::word(value.bits()),
            Ty::Bool => R::mask(value.truth()),
        };
        self.hoisted.iter().zip(pool.planes.values().iter().step_by(BLOCK)).map(narrow).collect()
    }

    fn table<R: Width>(&self, index: u32, params: &[f64], pool: &mut Pool<R>) -> u32 {
        match self.graph.tables[index as usize] {
            TableSource::Fixed(entries) => {
                pool.intern(entries.as_ptr().addr(), Vec::new(), || entries.iter().map(|&x| R::lit(x)).collect())
            }
            TableSource::Computed { len, .. } => {
                let program = &self.tables[&index];
                pool.intern(std::ptr::from_ref(program).addr(), program.params_read(params), || {
                    let indices: Vec<f64> = (0..len).map(f64::word).collect();
                    program.evaluate(params, &[&indices]).concat().into_iter().map(R::lit).collect()
                })
            }
        }
    }

    /// The bits of the parameters that the program depends on.
    fn params_read(&self, params: &[f64]) -> Vec<u64> {
        let read = self.host_inputs.iter().flat_map(|&id| match self.graph.node(id).op {
            Op::Param(index) => vec![params[index as usize].to_bits()],
            Op::TableStart(index) => self.tables.get(&index).map_or(Vec::new(), |table| table.params_read(params)),
            _ => Vec::new(),
        });
        read.collect()
    }

    pub fn output_planes(&self) -> usize {
        self.outputs.iter().map(|&(plane, _)| plane as usize + 1).max().unwrap_or(0)
    }

    /// Runs the program once on the CPU, from input planes of one length to output planes.
    pub fn evaluate<R: Width>(&self, params: &[f64], inputs: &[&[R]]) -> Vec<Vec<R>> {
        let lanes = inputs[0].len();
        let (pitch, mut pool) = (pitch_for(lanes), Pool::default());
        let (mut planes, output) = (Planes::new(inputs.len() + self.output_planes(), pitch), inputs.len() * pitch);
        planes
            .values()
            .chunks_mut(pitch)
            .zip(inputs)
            .for_each(|(plane, values)| plane[..lanes].copy_from_slice(values));
        let known = self.bind(params, &mut pool);
        self.tape(pitch).run(
            &mut planes,
            [0, output],
            lanes,
            Uniforms { known: &known, shared: &[], pool: &pool.words },
        );
        planes.values()[output..].chunks(pitch).map(|plane| plane[..lanes].to_vec()).collect()
    }
}
