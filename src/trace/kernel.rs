//! The loops that a tape calls: one for each operation, choice of uniform operands, width and instruction set.

use super::simd::{self, Routine, one_at_a_time};
use super::width::Width;

/// Lanes are read and written in blocks of this many, so a plane must have room up to the next multiple.
pub const BLOCK: usize = 16;
pub(super) const MOST_OPERANDS: usize = 12;
pub(super) const MOST_RESULTS: usize = 2;

/// An operation on one lane.
pub(super) trait Kernel {
    const OPERANDS: usize;
    const RESULTS: usize = 1;

    /// The operands are lent, because a pair of `f32` passed by value is packed into an integer and vectorises badly.
    fn compute<R: Width>(operands: &[R; MOST_OPERANDS]) -> [R; MOST_RESULTS];
}

/// Where an operand lives. The last three hold one value for all lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bank {
    Register,
    Input,
    Output,
    Known,
    Shared,
    Const,
}

/// A place in a bank: a number while assembling, and then an offset in values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub bank: Bank,
    pub index: u32,
}

impl Slot {
    pub fn is_uniform(self) -> bool {
        matches!(self.bank, Bank::Known | Bank::Shared | Bank::Const)
    }
}

/// Runs an instruction, and says whether to go to its target.
///
/// # Safety
/// The frame's banks must hold each of the instruction's slots, for its lanes rounded up to whole blocks.
pub(super) type Handler<R> = unsafe fn(&Instruction<R>, &Frame<R>) -> bool;

#[repr(C)]
pub(super) struct Instruction<R> {
    pub handler: Handler<R>,
    /// The index of the instruction that a jump goes to, or what a fetch adds to its index.
    pub target: usize,
    pub results: [Slot; MOST_RESULTS],
    pub operands: [Slot; MOST_OPERANDS],
}

/// What instructions work on. There is at least one lane.
pub(super) struct Frame<R> {
    pub banks: [*mut R; 6],
    pub lanes: usize,
    pub pool: *const [R],
}

impl<R> Frame<R> {
    #[inline(always)]
    fn locate(&self, slot: Slot) -> *mut R {
        self.banks[slot.bank as usize].wrapping_add(slot.index as usize)
    }

    /// Gives `body` the first lane of each block.
    #[inline(always)]
    fn each_block(&self, mut body: impl FnMut(usize)) {
        let (mut first, lanes) = (0, self.lanes);
        loop {
            body(first);
            one_at_a_time();
            first += BLOCK;
            if first >= lanes {
                break;
            }
        }
    }
}

/// Runs `K` on every lane. `UNIFORM` has a bit for each operand that is the same in all.
struct Map<K, const UNIFORM: u32>(K);

impl<R: Width, K: Kernel, const UNIFORM: u32> Routine<Instruction<R>, Frame<R>> for Map<K, UNIFORM> {
    #[inline(always)]
    unsafe fn run(instruction: &Instruction<R>, frame: &Frame<R>) -> bool {
        let (mut from, mut to) = ([std::ptr::null_mut(); MOST_OPERANDS], [std::ptr::null_mut(); MOST_RESULTS]);
        let mut uniforms = [R::default(); MOST_OPERANDS];
        for at in 0..K::OPERANDS {
            from[at] = frame.locate(instruction.operands[at]);
            if UNIFORM >> at & 1 == 1 {
                // SAFETY: see `Handler`, here and below.
                uniforms[at] = unsafe { *from[at] };
            }
        }
        for (to, &slot) in to.iter_mut().zip(&instruction.results[..K::RESULTS]) {
            *to = frame.locate(slot);
        }
        frame.each_block(
            #[inline(always)]
            |first| {
                let mut blocks = [[R::default(); BLOCK]; MOST_RESULTS];
                #[expect(clippy::needless_range_loop, reason = "the lane also places the operands")]
                for lane in 0..BLOCK {
                    let mut operands = uniforms;
                    for at in 0..K::OPERANDS {
                        if UNIFORM >> at & 1 == 0 {
                            operands[at] = unsafe { *from[at].add(first + lane) };
                        }
                    }
                    [blocks[0][lane], blocks[1][lane]] = K::compute(&operands);
                }
                for at in 0..K::RESULTS {
                    unsafe { to[at].add(first).cast::<[R; BLOCK]>().write(blocks[at]) };
                }
            },
        );
        false
    }
}

pub(super) fn map<R: Width, K: Kernel, const UNIFORM: u32>() -> Handler<R> {
    simd::compiled::<_, _, Map<K, UNIFORM>>()
}

/// [`map`] for a kernel of up to three operands, of which any may be uniform.
pub(super) fn map_any<R: Width, K: Kernel>(uniform: u32) -> Handler<R> {
    macro_rules! among {
        ($($mask:literal)*) => {$(
            if const { $mask < 1 << K::OPERANDS } {
                if uniform == $mask {
                    return map::<R, K, $mask>();
                }
            }
        )*};
    }
    among!(1 2 3 4 5 6 7);
    map::<R, K, 0>()
}

pub(super) struct Copy;

impl Kernel for Copy {
    const OPERANDS: usize = 1;

    #[inline(always)]
    fn compute<R: Width>(operands: &[R; MOST_OPERANDS]) -> [R; MOST_RESULTS] {
        [operands[0]; MOST_RESULTS]
    }
}

/// Looks up each lane's index in the pool, or the last entry if that is past it.
struct Fetch;

impl<R: Width> Routine<Instruction<R>, Frame<R>> for Fetch {
    #[inline(always)]
    unsafe fn run(instruction: &Instruction<R>, frame: &Frame<R>) -> bool {
        let (from, to) = (frame.locate(instruction.operands[0]), frame.locate(instruction.results[0]));
        // SAFETY: see `Handler`. The index is at most the last.
        unsafe {
            let pool = &(&*frame.pool)[instruction.target..];
            let last = (pool.len() - 1).min(i32::MAX as usize) as u32;
            for first in (0..frame.lanes.next_multiple_of(BLOCK)).step_by(BLOCK / 2) {
                let mut half = [R::default(); BLOCK / 2];
                // Each lane costs a load of its own, which the padding need not pay.
                if first < frame.lanes {
                    for (lane, value) in half.iter_mut().enumerate() {
                        *value = *pool.get_unchecked((*from.add(first + lane)).bits().min(last) as usize);
                    }
                }
                to.add(first).cast::<[R; BLOCK / 2]>().write(half);
                one_at_a_time();
            }
        }
        false
    }
}

pub(super) fn fetch<R: Width>() -> Handler<R> {
    simd::compiled::<_, _, Fetch>()
}

/// Jumps if `ANY` says whether some lane's operand is `TRUTH`. The padding may count, which only costs time.
struct Jump<const TRUTH: bool, const ANY: bool>;

impl<R: Width, const TRUTH: bool, const ANY: bool> Routine<Instruction<R>, Frame<R>> for Jump<TRUTH, ANY> {
    #[inline(always)]
    unsafe fn run(instruction: &Instruction<R>, frame: &Frame<R>) -> bool {
        let (from, other) = (frame.locate(instruction.operands[0]), R::mask(!TRUTH).bits());
        if instruction.operands[0].is_uniform() {
            // SAFETY: see `Handler`, here and below.
            return (unsafe { *from }.bits() != other) == ANY;
        }
        let mut seen = [0; BLOCK];
        frame.each_block(
            #[inline(always)]
            |first| {
                for (lane, seen) in seen.iter_mut().enumerate() {
                    *seen |= unsafe { *from.add(first + lane) }.bits() ^ other;
                }
            },
        );
        (seen != [0; BLOCK]) == ANY
    }
}

pub(super) fn jump<R: Width, const TRUTH: bool, const ANY: bool>() -> Handler<R> {
    simd::compiled::<_, _, Jump<TRUTH, ANY>>()
}
