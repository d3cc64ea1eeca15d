//! The seven measures straight from their definitions, one case at a time, on the reference model's syntax tree.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rulelens_reference::{
    Case, Conclusion, Cond, Evaluator, Expr, Facts, Name, Outcome, Quantifier, Role, RuleBase, Statement, Status, Type,
    Value,
};
use rulelens_testing::measures::{Measure, Score};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Finding(Name),
    Value(Name, Option<Value>),
    /// A rule, and the places of the operands that lead down to the part.
    Part(usize, Vec<usize>),
    Default(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    from: Node,
    to: Node,
    statement: Statement,
}

/// For each measure, each obligation as the goals that it needs, each goal as the cases that meet it.
pub struct Brute(BTreeMap<Measure, Vec<Vec<BTreeSet<usize>>>>);

impl Brute {
    pub fn new(base: &RuleBase, cases: &[Case]) -> Self {
        let (graph, evaluator) = (Graph::new(base), Evaluator::new(base).unwrap());
        let outcomes =
            cases.iter().map(|case| evaluator.run(case)).enumerate().filter(|(_, it)| it.status == Status::Ok);
        let seen = outcomes.map(|(case, outcome)| (case, Seen::new(&graph, outcome))).collect_vec();
        let goal =
            |is_met: &dyn Fn(&Seen) -> bool| seen.iter().filter(|(_, it)| is_met(it)).map(|(case, _)| *case).collect();
        let classes = graph.values(Role::Class);
        let concluded = classes.iter().map(|class| vec![goal(&|seen| seen.truths.contains(class))]).collect_vec();
        let used =
            graph.values(Role::Hypothesis).into_iter().map(|node| vec![goal(&|seen| seen.on_path.contains(&node))]);
        let pairs = |sources: Vec<Node>| {
            let connected = classes.iter().flat_map(|class| {
                let cone = graph.leading_to([class.clone()], |_| true);
                sources.iter().filter(move |source| cone.contains(source)).map(move |source| (source, class))
            });
            connected.map(|(source, class)| vec![goal(&|seen| seen.leading[class].contains(source))]).collect()
        };
        let edges = graph.edges().into_iter().map(|(source, link)| {
            vec![goal(&|seen| seen.truths.contains(&source) && seen.is_live(link) && seen.on_path.contains(&link.to))]
        });
        let decisions = graph.leaves.iter().map(|(rule, path)| {
            [true, false].map(|way| goal(&|seen| decides(base, &seen.outcome.facts, *rule, path, way))).to_vec()
        });
        Self(BTreeMap::from([
            (Measure::EachClass, concluded.clone()),
            (Measure::EachHypoth, concluded.into_iter().chain(used).collect()),
            (Measure::EachClassEverySub, pairs(graph.values(Role::Hypothesis))),
            (
                Measure::EachClassEveryFinding,
                pairs(base.declared(Role::Finding).map(|it| Node::Finding(it.name)).collect()),
            ),
            (Measure::AllEdges, edges.collect()),
            (
                Measure::EachRule,
                (0..base.rules.len()).map(|rule| vec![goal(&|seen| seen.outcome.fired[rule])]).collect(),
            ),
            (Measure::Mcdc, decisions.collect()),
        ]))
    }

    /// Of a suite of some of the cases, which must be all that there are.
    pub fn scores(&self, suite: &BTreeSet<usize>) -> BTreeMap<Measure, Score> {
        let score = |obligations: &Vec<Vec<BTreeSet<usize>>>| {
            let covered =
                obligations.iter().filter(|goals| goals.iter().all(|cases| !cases.is_disjoint(suite))).count();
            let infeasible = obligations.iter().filter(|goals| goals.iter().any(BTreeSet::is_empty)).count();
            Score { covered, infeasible, uncovered: obligations.len() - covered - infeasible, undecided: 0 }
        };
        self.0.iter().map(|(measure, obligations)| (*measure, score(obligations))).collect()
    }
}

struct Graph<'a> {
    base: &'a RuleBase,
    links: BTreeSet<Link>,
    parts: BTreeMap<Node, &'a Cond>,
    leaves: Vec<(usize, Vec<usize>)>,
    comparisons: BTreeSet<Node>,
    ends: BTreeSet<Node>,
}

fn expanded(condition: &Cond) -> &Cond {
    if let Cond::Let(_, body) = condition { expanded(body) } else { condition }
}

fn is_operator(condition: &Cond) -> bool {
    matches!(condition, Cond::And(_) | Cond::Or(_) | Cond::Of(Quantifier::AtLeast, ..))
}

fn constant(conclusion: &Conclusion) -> Option<Value> {
    if let Expr::Const(value) = conclusion.value.expanded() { Some(*value) } else { None }
}

impl<'a> Graph<'a> {
    fn new(base: &'a RuleBase) -> Self {
        let (links, parts, leaves, comparisons, ends) = Default::default();
        let mut graph = Self { base, links, parts, leaves, comparisons, ends };
        for (index, rule) in base.rules.iter().enumerate() {
            graph.add_part(index, Vec::new(), &rule.condition);
            rule.conclusions
                .iter()
                .for_each(|it| graph.conclude(Node::Part(index, Vec::new()), Statement::Rule(index), it));
        }
        for (index, default) in base.defaults.iter().enumerate() {
            graph.conclude(Node::Default(index), Statement::Default(index), default);
        }
        base.constraints.iter().for_each(|constraint| graph.end_at(&constraint.condition));
        graph.ends.extend(graph.values(Role::Class));
        graph
    }

    fn nodes(&self, name: Name) -> Vec<Node> {
        if self.base.role(name) == Role::Finding {
            return vec![Node::Finding(name)];
        }
        let concluded = self.base.conclusions().filter(|it| it.name == name).map(constant).collect_vec();
        let listed = match self.base.declaration(name).map(|declaration| &declaration.ty) {
            _ if concluded.contains(&None) => return vec![Node::Value(name, None)],
            Some(Type::Listed(values) | Type::Set(values)) => values.clone(),
            Some(Type::YesNo) => vec![Value::TRUE],
            None if concluded.contains(&Some(Value::FALSE)) => vec![Value::TRUE],
            _ => Vec::new(),
        };
        listed.into_iter().map(Some).chain(concluded).sorted().dedup().map(|value| Node::Value(name, value)).collect()
    }

    fn values(&self, role: Role) -> Vec<Node> {
        let names = self.base.declarations.iter().map(|it| it.name).chain(self.base.conclusions().map(|it| it.name));
        names.unique().filter(|name| self.base.role(name) == role).flat_map(|name| self.nodes(name)).collect()
    }

    fn end_at(&mut self, condition: &Cond) {
        let concluded = condition.names().into_iter().filter(|name| self.base.role(name) != Role::Finding);
        self.ends.extend(concluded.flat_map(|name| self.nodes(name)).collect_vec());
    }

    fn conclude(&mut self, from: Node, statement: Statement, conclusion: &Conclusion) {
        let is_computed = self.nodes(conclusion.name) == [Node::Value(conclusion.name, None)];
        let to = Node::Value(conclusion.name, constant(conclusion).filter(|_| !is_computed));
        let sources =
            conclusion.value.names().into_iter().flat_map(|name| self.nodes(name)).chain([from]).collect_vec();
        self.links.extend(sources.into_iter().map(|from| Link { from, to: to.clone(), statement }));
    }

    fn add_part(&mut self, rule: usize, path: Vec<usize>, condition: &'a Cond) {
        let (condition, part) = (expanded(condition), Node::Part(rule, path.clone()));
        self.parts.insert(part.clone(), condition);
        let mut sources = Vec::new();
        if is_operator(condition) {
            for (place, operand) in condition.operands().iter().enumerate() {
                sources.push(Node::Part(rule, [&path[..], &[place]].concat()));
                self.add_part(rule, [&path[..], &[place]].concat(), operand);
            }
        } else {
            self.leaves.push((rule, path));
            let (findings, concluded): (Vec<Name>, Vec<Name>) =
                condition.names().into_iter().unique().partition(|name| self.base.role(name) == Role::Finding);
            sources.extend(findings.iter().map(|name| Node::Finding(name)));
            let is_plain = matches!(condition, Cond::Is(..)) || !condition.sides().is_empty();
            if is_plain && !concluded.is_empty() && condition.sides().iter().all(|side| side.counted().is_empty()) {
                self.comparisons.insert(part.clone());
                let combinations = concluded.iter().map(|name| self.nodes(name)).multi_cartesian_product();
                sources.extend(
                    combinations.filter(|it| !findings.is_empty() || self.may_satisfy(it, condition)).flatten(),
                );
            } else {
                self.end_at(condition);
            }
        }
        self.links.extend(sources.into_iter().map(|from| Link {
            from,
            to: part.clone(),
            statement: Statement::Rule(rule),
        }));
    }

    fn may_satisfy(&self, values: &[Node], comparison: &Cond) -> bool {
        let given = values
            .iter()
            .map(|node| if let Node::Value(name, Some(value)) = node { Some((*name, vec![*value])) } else { None });
        given.collect::<Option<Case>>().is_none_or(|case| Facts::given(self.base, &case).holds(comparison))
    }

    /// Each with the node that it starts from.
    fn edges(&self) -> Vec<(Node, &Link)> {
        let drawn = self
            .links
            .iter()
            .filter(|link| !matches!(link.from, Node::Finding(_)) && !self.comparisons.contains(&link.to));
        let starts = |link: &Link| match self.comparisons.contains(&link.from) {
            true => self
                .links
                .iter()
                .filter(|it| it.to == link.from && matches!(it.from, Node::Value(..)))
                .map(|it| it.from.clone())
                .collect(),
            false => vec![link.from.clone()],
        };
        drawn.flat_map(|link| starts(link).into_iter().map(move |start| (start, link))).collect()
    }

    fn leading_to(&self, ends: impl IntoIterator<Item = Node>, is_live: impl Fn(&Link) -> bool) -> BTreeSet<Node> {
        let (mut reached, live) =
            (BTreeSet::from_iter(ends), self.links.iter().filter(|link| is_live(link)).collect_vec());
        while let Some(link) = live.iter().find(|link| reached.contains(&link.to) && !reached.contains(&link.from)) {
            reached.insert(link.from.clone());
        }
        reached
    }
}

/// What one case does.
struct Seen<'a> {
    outcome: Outcome<'a>,
    truths: BTreeSet<Node>,
    on_path: BTreeSet<Node>,
    leading: BTreeMap<Node, BTreeSet<Node>>,
}

impl<'a> Seen<'a> {
    fn new(graph: &Graph, outcome: Outcome<'a>) -> Self {
        let (base, facts) = (graph.base, &outcome.facts);
        let is_true = |node: &Node| match *node {
            Node::Finding(_) => true,
            Node::Value(name, value) => facts.of(name).any(|fact| value.is_none_or(|value| value == fact.value)),
            Node::Part(..) => facts.holds(graph.parts[node]),
            Node::Default(index) => {
                facts.of(base.defaults[index].name).all(|it| it.source == Some(Statement::Default(index)))
            }
        };
        let truths =
            graph.links.iter().flat_map(|link| [&link.from, &link.to]).filter(|node| is_true(node)).cloned().collect();
        let mut seen = Self { outcome, truths, on_path: BTreeSet::new(), leading: BTreeMap::new() };
        let trace =
            |seen: &Self, ends: &BTreeSet<Node>| graph.leading_to(ends & &seen.truths, |link| seen.is_live(link));
        seen.on_path = trace(&seen, &graph.ends);
        seen.leading =
            graph.values(Role::Class).into_iter().map(|class| (class.clone(), trace(&seen, &[class].into()))).collect();
        seen
    }

    fn is_live(&self, link: &Link) -> bool {
        self.truths.contains(&link.from)
            && match (&link.to, link.statement) {
                (Node::Value(..), Statement::Rule(rule)) => self.outcome.fired[rule],
                (Node::Value(..), Statement::Default(index)) => self.truths.contains(&Node::Default(index)),
                _ => true,
            }
    }
}

/// The leaf has this truth, and with the other one the rule would go the other way.
fn decides(base: &RuleBase, facts: &Facts, rule: usize, path: &[usize], way: bool) -> bool {
    fn with(condition: &Cond, path: &[usize], truth: bool) -> Cond {
        let Some((&place, rest)) = path.split_first() else { return Cond::Bool(truth) };
        let mut changed = expanded(condition).clone();
        changed.operands_mut()[place] = with(&changed.operands()[place], rest, truth);
        changed
    }
    let condition = &base.rules[rule].condition;
    let leaf = path.iter().fold(condition, |part, &place| &expanded(part).operands()[place]);
    let is_reached = base.earlier_in_block(rule).all(|earlier| !facts.holds(&base.rules[earlier].condition));
    is_reached
        && facts.holds(leaf) == way
        && facts.holds(&with(condition, path, true)) != facts.holds(&with(condition, path, false))
}
