//! Runs a program on the CPU: each instruction loops over hundreds of lanes, which the compiler vectorises.

use super::assemble::{Assembler, Bank, Code, Instruction, Slot};
use super::graph::{Graph, Id};
use super::prim::Lanes;
use super::schedule::Stmt;
use super::simd::vectorized;
use super::width::Width;

/// Lanes are read and written in blocks of this many, so a plane must have room up to the next multiple.
pub const BLOCK: usize = 16;
/// The lanes of a register: enough to hide the cost of dispatch, few enough to stay in the first-level cache.
const BATCH: usize = 512;
/// The distance between registers. The extra block keeps them out of each other's cache sets.
const REGISTER: usize = BATCH + BLOCK;

/// One value, repeated for a block of lanes.
pub type Splat<R> = [R; BLOCK];

/// Arrays of lanes that start `pitch` values apart.
pub struct Planes<T> {
    pub data: T,
    pub pitch: usize,
}

/// The registers of one thread.
#[derive(Default)]
pub struct Scratch<R>(Vec<R>);

pub struct Tape<R> {
    code: Vec<Instruction>,
    constants: Vec<Splat<R>>,
    /// How many slots of each bank the code uses.
    used: [usize; 6],
}

impl<R: Width> Tape<R> {
    pub(super) fn new(graph: &Graph, statements: &[Stmt], known: &[Id], outputs: &[(u32, Id)]) -> Self {
        let Assembler { code, constants, .. } = Assembler::<R>::assemble(graph, statements, known, outputs);
        let mut used = [0; 6];
        for slot in code.iter().flat_map(|instruction| instruction.args.into_iter().chain([instruction.to])) {
            used[slot.bank as usize] = used[slot.bank as usize].max(slot.index as usize + 1);
        }
        Tape { code, constants: constants.into_iter().map(|value| [value; BLOCK]).collect(), used }
    }

    /// Computes `lanes` lanes of the output planes, and may overwrite the rest of the last block.
    #[expect(clippy::too_many_arguments, reason = "one for each bank of operands")]
    pub fn run(
        &self,
        lanes: usize,
        input: Planes<&[R]>,
        output: Planes<&mut [R]>,
        known: &[Splat<R>],
        shared: &[Splat<R>],
        pool: &[R],
        scratch: &mut Scratch<R>,
    ) {
        let used = |bank: Bank| self.used[bank as usize];
        let span =
            |bank, pitch| used(bank).checked_sub(1).map_or(0, |last| last * pitch + lanes.next_multiple_of(BLOCK));
        assert!(span(Bank::Input, input.pitch) <= input.data.len());
        assert!(span(Bank::Output, output.pitch) <= output.data.len());
        assert!(used(Bank::Known) <= known.len() && used(Bank::Shared) <= shared.len() && !pool.is_empty());
        let room = (used(Bank::Register) + 1) * REGISTER;
        if scratch.0.len() < room {
            scratch.0.resize(room, R::default());
        }
        let misaligned = scratch.0.as_ptr().addr().wrapping_neg() % 64 / size_of::<R>();
        let registers = scratch.0[misaligned..].as_mut_ptr();
        let splats = |values: &[Splat<R>]| (values.as_ptr().cast::<R>().cast_mut(), BLOCK, 0);
        for first in (0..lanes).step_by(BATCH) {
            let banks = [
                (registers, REGISTER, BLOCK),
                (input.data.as_ptr().wrapping_add(first).cast_mut(), input.pitch, BLOCK),
                (output.data.as_mut_ptr().wrapping_add(first), output.pitch, BLOCK),
                splats(known),
                splats(shared),
                splats(&self.constants),
            ];
            // SAFETY: every slot's blocks were checked above to lie in its bank, and code writes only to registers
            // and outputs.
            unsafe { self.batch(&banks, (lanes - first).min(BATCH), pool) }
        }
    }

    /// `banks` holds, for each, its start, the distance between its slots and that between a slot's blocks.
    unsafe fn batch(&self, banks: &[(*mut R, usize, usize); 6], lanes: usize, pool: &[R]) {
        let locate = |slot: Slot| {
            let (start, pitch, stride) = banks[slot.bank as usize];
            (start.wrapping_add(slot.index as usize * pitch), stride)
        };
        vectorized(
            #[inline(always)]
            || {
                let mut next = 0;
                while let Some(instruction) = self.code.get(next) {
                    next += 1;
                    let [a, b, c] = instruction.args;
                    let operands =
                        Operands { to: locate(instruction.to).0, args: [locate(a), locate(b), locate(c)], lanes };
                    match instruction.code {
                        Code::Prim(prim) => prim.run(operands),
                        Code::Copy => operands.run(
                            #[inline(always)]
                            |[a, ..]| a,
                        ),
                        Code::Fetch => operands.run(
                            #[inline(always)]
                            |[a, ..]| pool[(a.bits() as usize).min(pool.len() - 1)],
                        ),
                        Code::SkipIfNone(end) if !operands.any() => next = end as usize,
                        Code::RepeatIfAny(start) if operands.any() => next = start as usize,
                        Code::SkipIfNone(_) | Code::RepeatIfAny(_) => {}
                    }
                }
            },
        )
    }
}

/// One instruction's operands. Only [`Tape::batch`] makes these, so all their blocks are valid.
struct Operands<R> {
    to: *mut R,
    args: [(*mut R, usize); 3],
    lanes: usize,
}

impl<R: Width> Operands<R> {
    #[inline(always)]
    fn block(&self, arg: usize, block: usize) -> Splat<R> {
        let (start, stride) = self.args[arg];
        // SAFETY: see the type's comment.
        unsafe { start.add(block * stride).cast::<Splat<R>>().read() }
    }

    /// Whether the first operand is true in any lane. The padding may count, which only costs time.
    #[inline(always)]
    fn any(&self) -> bool {
        let mut seen = [0; BLOCK];
        for block in 0..self.lanes.div_ceil(BLOCK) {
            let a = self.block(0, block);
            for lane in 0..BLOCK {
                seen[lane] |= a[lane].bits();
            }
        }
        seen != [0; BLOCK]
    }
}

impl<R: Width> Lanes<R> for Operands<R> {
    #[inline(always)]
    fn run(self, body: impl Fn([R; 3]) -> R) {
        for block in 0..self.lanes.div_ceil(BLOCK) {
            let (a, b, c) = (self.block(0, block), self.block(1, block), self.block(2, block));
            let mut result = a;
            for lane in 0..BLOCK {
                result[lane] = body([a[lane], b[lane], c[lane]]);
            }
            // SAFETY: see the type's comment.
            unsafe { self.to.add(block * BLOCK).cast::<Splat<R>>().write(result) }
        }
    }
}
