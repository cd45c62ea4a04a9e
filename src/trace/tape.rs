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
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Splat<R>([R; BLOCK]);

impl<R: Copy> Splat<R> {
    pub fn of(value: R) -> Self {
        Splat([value; BLOCK])
    }
}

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
        Tape { code, constants: constants.into_iter().map(Splat::of).collect(), used }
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

    unsafe fn batch(&self, banks: &Banks<R>, lanes: usize, pool: &[R]) {
        vectorized(
            #[inline(always)]
            || {
                let mut next = 0;
                while let Some(instruction) = self.code.get(next) {
                    next += 1;
                    let operands = Operands { instruction, banks, blocks: lanes.div_ceil(BLOCK) };
                    match instruction.code {
                        Code::Prim(prim) => prim.run(operands),
                        Code::Fused(fusion) => fusion.run(operands),
                        Code::Copy => operands.run(
                            #[inline(always)]
                            |&[a]| a,
                        ),
                        Code::Fetch => {
                            let last = (pool.len() - 1).min(i32::MAX as usize) as u32;
                            // SAFETY: the index is at most the last.
                            operands.run(
                                #[inline(always)]
                                |&[a]| unsafe { *pool.get_unchecked(a.bits().min(last) as usize) },
                            )
                        }
                        Code::SkipIfNone(end) if !operands.any() => next = end as usize,
                        Code::RepeatIfAny(start) if operands.any() => next = start as usize,
                        Code::SkipIfNone(_) | Code::RepeatIfAny(_) => {}
                    }
                }
            },
        )
    }
}

/// For each bank, its start, the distance between its slots and that between a slot's blocks.
type Banks<R> = [(*mut R, usize, usize); 6];

/// One instruction's operands. Only [`Tape::batch`] makes these, so all their blocks are valid.
struct Operands<'a, R> {
    instruction: &'a Instruction,
    banks: &'a Banks<R>,
    blocks: usize,
}

impl<R: Width> Operands<'_, R> {
    /// A slot's first block, and the distance to its next.
    #[inline(always)]
    fn locate(&self, slot: Slot) -> (*mut R, usize) {
        let (start, pitch, stride) = self.banks[slot.bank as usize];
        (start.wrapping_add(slot.index as usize * pitch), stride)
    }

    /// Whether the first operand is true in any lane. The padding may count, which only costs time.
    #[inline(always)]
    fn any(&self) -> bool {
        let ((start, stride), mut seen) = (self.locate(self.instruction.args[0]), [0; BLOCK]);
        for block in 0..if stride == 0 { 1 } else { self.blocks } {
            for (lane, seen) in seen.iter_mut().enumerate() {
                // SAFETY: see the type's comment.
                *seen |= unsafe { *start.add(block * stride + lane) }.bits();
            }
        }
        seen != [0; BLOCK]
    }
}

impl<R: Width> Lanes<R> for Operands<'_, R> {
    #[inline(always)]
    fn run<const N: usize>(self, body: impl Fn(&[R; N]) -> R) {
        let (mut to, mut args) = (self.locate(self.instruction.to).0, [(std::ptr::null_mut(), 0); N]);
        for (arg, &slot) in args.iter_mut().zip(&self.instruction.args) {
            *arg = self.locate(slot);
        }
        for _ in 0..self.blocks {
            let mut result = [R::default(); BLOCK];
            for (lane, result) in result.iter_mut().enumerate() {
                let mut values = [R::default(); N];
                for (value, (start, _)) in values.iter_mut().zip(&args) {
                    // SAFETY: see the type's comment.
                    *value = unsafe { *start.add(lane) };
                }
                *result = body(&values);
            }
            // SAFETY: see the type's comment.
            unsafe { to.cast::<[R; BLOCK]>().write(result) };
            to = to.wrapping_add(BLOCK);
            for (start, stride) in &mut args {
                *start = start.wrapping_add(*stride);
            }
        }
    }
}
