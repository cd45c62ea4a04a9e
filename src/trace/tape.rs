//! Runs a program on the CPU: each instruction loops over hundreds of lanes, which the compiler vectorises.

use super::assemble::{Assembler, Code};
use super::graph::{Graph, Id};
use super::kernel::{self, BLOCK, Frame, Instruction, Slot};
use super::schedule::Stmt;
use super::width::Width;

/// The lanes of a register: enough to hide the cost of dispatch, few enough to stay in the first-level cache.
const BATCH: usize = 512;

/// The distance between planes of this many lanes. It leaves a block to overrun, and is an odd number of blocks, which
/// keeps planes out of each other's cache sets.
pub const fn pitch_for(lanes: usize) -> usize {
    ((lanes.div_ceil(BLOCK) + 1) | 1) * BLOCK
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

/// What one thread's tapes work on: arrays of lanes, a pitch apart, and registers.
#[derive(Default)]
pub struct Planes<R> {
    values: Vec<CacheLine>,
    registers: Vec<CacheLine>,
    width: std::marker::PhantomData<R>,
}

fn lines<R>(values: usize) -> usize {
    (values * size_of::<R>()).div_ceil(size_of::<CacheLine>())
}

impl<R: Width> Planes<R> {
    /// `count` planes of zeros.
    pub fn new(count: usize, pitch: usize) -> Self {
        Planes { values: vec![CacheLine::default(); lines::<R>(count * pitch)], ..Planes::default() }
    }

    #[inline(always)]
    pub fn values(&mut self) -> &mut [R] {
        bytemuck::cast_slice_mut(&mut self.values)
    }
}

/// The values that are the same in all lanes.
#[derive(Clone, Copy)]
pub struct Uniforms<'a, R> {
    pub known: &'a [R],
    pub shared: &'a [R],
    pub pool: &'a [R],
}

pub struct Tape<R> {
    code: Vec<Instruction<R>>,
    constants: Vec<R>,
    /// For each bank, one more than the last offset that the code uses.
    ends: [usize; 6],
}

impl<R: Width> Tape<R> {
    pub(super) fn new(graph: &Graph, statements: &[Stmt], known: &[Id], outputs: &[(u32, Id)], pitch: usize) -> Self {
        let (Assembler { code, constants, .. }, mut ends) =
            (Assembler::assemble(graph, statements, known, outputs), [0; 6]);
        let mut place = |Slot { bank, index }| {
            let offset = index as usize * [pitch_for(BATCH), pitch, pitch, 1, 1, 1][bank as usize];
            ends[bank as usize] = ends[bank as usize].max(offset + 1);
            Slot { bank, index: offset as u32 }
        };
        let code = code.iter().map(|line| {
            let uniform = line.operands.iter().rev().fold(0, |mask, slot| 2 * mask + u32::from(slot.is_uniform()));
            let (handler, target) = match line.code {
                Code::Prim(prim) => (prim.handler(uniform), 0),
                Code::Fused(fusion) => (fusion.handler(uniform), 0),
                Code::Copy => (kernel::map_any::<R, kernel::Copy>(uniform), 0),
                Code::Fetch(offset) => (kernel::fetch(), offset as usize),
                Code::SkipUnless(true, end) => (kernel::jump::<R, true, false>(), end),
                Code::SkipUnless(false, end) => (kernel::jump::<R, false, false>(), end),
                Code::RepeatIfAny(start) => (kernel::jump::<R, true, true>(), start),
            };
            let padded = |slots: &[Slot], at: usize| slots.get(at).copied().unwrap_or(line.operands[0]);
            let results = std::array::from_fn(|at| place(padded(&line.results, at)));
            Instruction {
                handler,
                target,
                results,
                operands: std::array::from_fn(|at| place(padded(&line.operands, at))),
            }
        });
        Tape { code: code.collect(), constants, ends }
    }

    /// Computes `lanes` lanes of the planes that start at `output` from those at `input`. It may overwrite the rest of
    /// the last block.
    #[inline]
    pub fn run(&self, planes: &mut Planes<R>, [input, output]: [usize; 2], lanes: usize, uniforms: Uniforms<R>) {
        let ([registers, inputs, outputs, known, shared, _], values) = (self.ends, planes.values());
        assert!((input + inputs).max(output + outputs) + lanes.next_multiple_of(BLOCK) <= values.len() + 1);
        assert!(known <= uniforms.known.len() && shared <= uniforms.shared.len());
        let values = values.as_mut_ptr();
        if planes.registers.len() < lines::<R>(registers + BATCH) {
            planes.registers.resize(lines::<R>(registers + BATCH), CacheLine::default());
        }
        let [known, shared, constants] =
            [uniforms.known, uniforms.shared, &self.constants].map(|it| it.as_ptr().cast_mut());
        for first in (0..lanes).step_by(BATCH) {
            let [input, output] = [input, output].map(|start| values.wrapping_add(start + first));
            let banks = [planes.registers.as_mut_ptr().cast(), input, output, known, shared, constants];
            let (frame, mut next) = (Frame { banks, lanes: (lanes - first).min(BATCH), pool: uniforms.pool }, 0);
            while let Some(instruction) = self.code.get(next) {
                next += 1;
                // SAFETY: every slot's blocks were checked above to lie in its bank, and code writes only to registers
                // and outputs.
                if unsafe { (instruction.handler)(instruction, &frame) } {
                    std::hint::cold_path();
                    next = instruction.target;
                }
            }
        }
    }
}
