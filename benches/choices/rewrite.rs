//! Variants of the product's CUDA, made by editing its text. An edit that finds nothing to change panics.

use std::collections::HashSet;
use std::ops::Range;

/// Replaces the one occurrence of `old` by `new`, in which `$` stands for `old`.
pub fn replace(source: &str, old: &str, new: &str) -> String {
    assert_eq!(source.matches(old).count(), 1, "the source should have this once: {old}");
    source.replace(old, &new.replace('$', old))
}

/// From the start of one generated function to the start of a later one.
pub fn functions(source: &str, from: &str, to: &str) -> Range<usize> {
    let find = |name| source.find(&format!("template <class Four>\nINLINE void {name}("));
    let [start, end] = [from, to].map(|name| find(name).unwrap_or_else(|| panic!("no function is named {name}")));
    start..end
}

/// Replaces the lines within a range for which `edit` has a replacement. It sees them without their indentation.
fn edit_lines<'a>(
    source: &'a str,
    within: Range<usize>,
    what: &str,
    mut edit: impl FnMut(&'a str) -> Option<String>,
) -> String {
    let lines: Vec<_> = source[within.clone()].lines().map(str::trim).map(|line| (line, edit(line))).collect();
    assert!(lines.iter().any(|(_, edited)| edited.is_some()), "the source has no {what}");
    let edited: String = lines.into_iter().map(|(line, edited)| edited.unwrap_or_else(|| line.into()) + "\n").collect();
    [&source[..within.start], &edited, &source[within.end..]].concat()
}

/// Computes both arms of every select in the xforms. A branch's last lines replace earlier values, and become selects.
pub fn all_selects(source: &str) -> String {
    let (mut conditions, mut assigned) = (Vec::new(), HashSet::new());
    edit_lines(source, functions(source, "path0", "move"), "branch", |line| {
        if line.ends_with('{') {
            conditions.push(line.strip_prefix("if ").and_then(|it| it.strip_suffix(" {")));
            return conditions.last()?.map(|_| "{".into());
        }
        if line == "}" && conditions.pop().is_some() && conditions.is_empty() {
            assigned.clear();
        }
        let (result, value) = line.strip_suffix(';')?.split_once(" = ")?;
        let condition = conditions.last()?.filter(|_| assigned.contains(result));
        assigned.insert(result);
        Some(format!("{result} = {} ? {value} : {result};", condition?))
    })
}

/// A trap that never fires. The compiler keeps an arm that holds it as a branch, at the price of one more.
const ANCHOR: &str = r#"asm volatile("{ .reg .pred p; setp.eq.u64 p, %0, 0; @p trap; }" :: "l"(pool));"#;

/// Writes every select in the xforms as an `if`. The compiler turns short arms back into selects or predicated
/// instructions, unless they are `forced`.
pub fn all_branches(source: &str, forced: bool) -> String {
    let anchor = if forced { ANCHOR } else { "" };
    edit_lines(source, functions(source, "path0", "move"), "select", |line| {
        let [result, "=", condition, "?", yes, ":", no] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(format!("if ({condition}) {{ {anchor} {result} = {yes}; }} else {result} = {no}"))
    })
}

/// Passes over the samples that missed, where the product sorts them into buckets past the last.
pub fn test_samples(sort: &str) -> String {
    let counted = replace(sort, "atomicAdd(counts + bucket, 1 << 16) + bucket", "bucket < count ? $ : ~0u");
    replace(&counted, "sorted[counts[place & 0xffff] + (place >> 16)] =", "if (place != ~0u) $")
}

/// Tests the spatial filter's taps against the edges, as a histogram without a gutter would need.
pub fn test_taps(develop: &str) -> String {
    let across = "if ((u32)(band.offset + x * band.supersample + tap) < band.columns) $";
    let down = "if ((u32)(y * band.supersample + tap) < band.cell_rows) $";
    replace(&replace(develop, "add_scaled(sum, band.across[tap]", across), "add_scaled(sum, band.down[tap]", down)
}

/// Leaves the log unread.
pub fn plot_nothing(scatter: &str) -> String {
    replace(scatter, "scatter(const Log log) {", "$ return;")
}

/// What `__sinf`, `__cosf`, `__expf`, `__logf`, `__fdividef` and `sqrtf` become under `--use_fast_math`. Our options
/// would wrap those in tests for subnormal numbers.
const HARDWARE: &str = r#"
#define APPROXIMATE(op) \
  INLINE real fast_##op(real x) { asm(#op ".approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
APPROXIMATE(sin) APPROXIMATE(cos) APPROXIMATE(ex2) APPROXIMATE(lg2) APPROXIMATE(sqrt)
INLINE real fast_exp(real x) { return fast_ex2(x * 1.44269504f); }
INLINE real fast_ln(real x) { return fast_lg2(x) * 0.693147181f; }
INLINE real fast_quotient(real a, real b) { asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
$"#;

/// Sends the generated calls of these functions, which the source spells after `prefix`, to [`HARDWARE`].
fn approximate(source: &str, prefix: &str, names: &[&str]) -> String {
    edit_lines(source, 0..functions(source, "start", "move").end, names[0], |line| {
        let (result, call) = line.split_once(&format!(" = {prefix}"))?;
        names.contains(&call.split_once('(')?.0).then(|| format!("{result} = fast_{call}"))
    })
}

/// The hardware has no atan2, so that stays a polynomial.
pub fn hardware_functions(source: &str) -> String {
    approximate(&replace(source, "INLINE real infinity()", HARDWARE), "poly_", &["sin", "cos", "exp", "ln"])
}

pub fn hardware_arithmetic(source: &str) -> String {
    approximate(&hardware_functions(source), "", &["sqrt", "quotient"])
}
