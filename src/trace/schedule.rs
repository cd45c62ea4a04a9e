//! Orders a graph's nodes into statements, and moves costly work that only one arm of a select needs into a branch.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Op};
use super::prim::Prim;

/// An arm that costs less than this is cheaper to compute than to skip.
const WORTH_A_BRANCH: u32 = 16;
/// What a loop is taken to cost.
const LOOP_COST: u32 = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Let(Id),
    /// Only lanes where `condition == holds` will use what the body computes. Running it for more does no harm.
    If {
        condition: Id,
        holds: bool,
        body: Vec<Stmt>,
    },
    /// The loop with this index in [`Graph::loops`].
    Loop {
        index: u32,
        body: Vec<Stmt>,
    },
}

/// The conditions under which a node's value is used, outermost first.
type Guard = Vec<(Id, bool)>;

pub(super) fn cost(graph: &Graph, id: Id) -> u32 {
    match graph.node(id).op {
        Op::Prim(prim) => prim.cost(),
        Op::Settled(..) => LOOP_COST,
        _ => 4,
    }
}

/// Statements that compute the roots from the nodes that are `given`.
pub(super) fn schedule(graph: &Graph, roots: &[Id], given: &dyn Fn(Id) -> bool) -> Vec<Stmt> {
    let mut scheduler = Scheduler { graph, guards: guards(graph, roots, given), statements: Vec::new() };
    for &root in roots {
        scheduler.place(root);
    }
    scheduler.statements
}

/// A loop is scheduled as one node: its first result.
fn unit(graph: &Graph, id: Id) -> Id {
    match graph.node(id).op {
        Op::Settled(_, slot) => id - slot,
        _ => id,
    }
}

fn guards(graph: &Graph, roots: &[Id], given: &dyn Fn(Id) -> bool) -> FxHashMap<Id, Guard> {
    let mut guards = FxHashMap::<Id, Guard>::default();
    let used = |guards: &mut FxHashMap<Id, Guard>, id: Id, guard: Guard| {
        if !given(id) {
            let shared =
                |known: &mut Guard| known.truncate(known.iter().zip(&guard).take_while(|(a, b)| a == b).count());
            guards.entry(unit(graph, id)).and_modify(shared).or_insert(guard);
        }
    };
    for &root in roots {
        used(&mut guards, root, Guard::new());
    }
    let mut costs = FxHashMap::<Guard, u32>::default();
    for id in (0..graph.nodes.len() as Id).rev() {
        let Some(guard) = guards.get(&id).cloned() else { continue };
        for depth in 1..=guard.len() {
            // A chain of selects is no reason for a nest of branches.
            let is_select = graph.node(id).op == Op::Prim(Prim::Select);
            *costs.entry(guard[..depth].to_vec()).or_default() += if is_select { 0 } else { cost(graph, id) };
        }
        let needs = graph.needs(id);
        for (position, &need) in needs.iter().enumerate() {
            let mut guard = guard.clone();
            if graph.node(id).op == Op::Prim(Prim::Select) && position > 0 {
                guard.push((needs[0], position == 1));
            }
            used(&mut guards, need, guard);
        }
    }
    let is_rare = |&(condition, holds): &(Id, bool)| !holds && graph.node(condition).op == Op::Prim(Prim::Usually);
    for guard in guards.values_mut() {
        while guard.last().is_some_and(|last| costs[guard] < WORTH_A_BRANCH && !is_rare(last)) {
            guard.pop();
        }
    }
    guards
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// The nodes that are yet to be placed.
    guards: FxHashMap<Id, Guard>,
    statements: Vec<Stmt>,
}

impl Scheduler<'_> {
    /// Places what a branch reads from outside itself, so that the branch is not cut into pieces.
    fn place_outside(&mut self, root: Id, depth: usize) {
        let (mut stack, mut seen) = (vec![root], rustc_hash::FxHashSet::default());
        while let Some(id) = stack.pop() {
            let id = unit(self.graph, id);
            match self.guards.get(&id) {
                Some(guard) if guard.len() <= depth => self.place(id),
                Some(_) if seen.insert(id) => stack.extend(self.graph.needs(id)),
                _ => {}
            }
        }
    }

    /// A node and those placed with it: the selects of one point or tuple, so that each arm is a single branch.
    fn siblings(&self, id: Id, guard: &Guard) -> Vec<Id> {
        let is_twin = |other: &Id| {
            self.graph
                .nodes
                .get(*other as usize)
                .is_some_and(|node| node.op == Op::Prim(Prim::Select) && node.args()[0] == self.graph.needs(id)[0])
        };
        if !is_twin(&id) {
            return vec![id];
        }
        let first = (0..=id).rev().take_while(is_twin).last().unwrap_or(id);
        let is_ready = |&other: &Id| {
            self.guards.get(&other) == Some(guard) && self.graph.needs(other).iter().all(|&need| need < first)
        };
        (first..).take_while(is_twin).filter(|other| *other == id || is_ready(other)).collect()
    }

    fn place(&mut self, id: Id) {
        let (graph, id) = (self.graph, unit(self.graph, id));
        let Some(guard) = self.guards.remove(&id) else { return };
        let siblings = self.siblings(id, &guard);
        let arms = (0..graph.needs(id).len()).flat_map(|arm| siblings.iter().map(move |&it| graph.needs(it)[arm]));
        let needs: Vec<Id> = arms.collect();
        for &need in &needs {
            self.place_outside(need, guard.len());
        }
        for &need in &needs {
            self.place(need);
        }
        let statement = match graph.node(id).op {
            Op::Settled(index, _) => {
                let this = &graph.loops[index as usize];
                let given = |id| graph.node(id).varies & this.bit == 0 || matches!(graph.node(id).op, Op::Carried(..));
                Stmt::Loop { index, body: schedule(graph, &[&this.next[..], &[this.again]].concat(), &given) }
            }
            _ => Stmt::Let(id),
        };
        append(&mut self.statements, &guard, statement);
        for sibling in siblings.into_iter().filter(|sibling| self.guards.remove(sibling).is_some()) {
            append(&mut self.statements, &guard, Stmt::Let(sibling));
        }
    }
}

fn append(statements: &mut Vec<Stmt>, guard: &[(Id, bool)], statement: Stmt) {
    let Some((&(wanted, sense), inner)) = guard.split_first() else { return statements.push(statement) };
    match statements.last_mut() {
        Some(Stmt::If { condition, holds, body }) if (*condition, *holds) == (wanted, sense) => {
            append(body, inner, statement)
        }
        _ => {
            let mut body = Vec::new();
            append(&mut body, inner, statement);
            statements.push(Stmt::If { condition: wanted, holds: sense, body });
        }
    }
}
