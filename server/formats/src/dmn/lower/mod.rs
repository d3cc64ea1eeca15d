//! From the requirements graph to the rule base.
//!
//! Most models do not declare their inputs, so the graph is lowered twice: once to learn from its expressions what
//! the inputs are, and once with that knowledge.

mod cells;
mod conditions;
mod decisions;
mod foreign;
mod hits;
mod inputs;
mod resolve;
mod rows;
mod scope;
mod survey;
mod term;
mod values;

use std::sync::Arc;

use rulelens_model::{
    Code, Declaration, Diagnostic, Item, ItemId, ItemKind, NameId, Nodes, Role, RuleBase, Span, Subject, Text, Type,
    ValueSet,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::inputs::Inputs;
use self::scope::Scope;
use self::survey::{Evidence, Survey};
use super::feel::{Expr, HitPolicy, Kind};
use super::mentions::Spellings;
use super::read::Graph;
use super::table::Table;

/// Unused inputs and values, and cells that repeat what others imply, are normal in tables. Names that stand for
/// nothing are reported as they are lowered, where their column is known.
const SILENCED: [Code; 9] = [
    Code::DanglingCondition,
    Code::RedundantCondition,
    Code::Ambiguity,
    Code::UselessConclusion,
    Code::UnusedFinding,
    Code::UnreachableClass,
    Code::DeadValue,
    Code::ForcedValue,
    Code::RedundantConstraint,
];

#[derive(Default)]
pub struct Lowered {
    pub base: RuleBase,
    pub diagnostics: Vec<Diagnostic>,
    pub rows: FxHashMap<ItemId, RowOf>,
    /// By the name that has a value exactly when a row matches: the table's label and place.
    pub gaps: FxHashMap<Text, (Text, Span)>,
    /// The values that each limited finding may have.
    pub domains: FxHashMap<NameId, ValueSet>,
    /// Findings whose values in a witness may be none that the model's users could give.
    pub doubtful: FxHashSet<NameId>,
    pub spellings: Vec<Spellings>,
}

pub struct RowOf {
    pub table: Arc<Table>,
    pub index: usize,
    /// An earlier row of its table that has the same tests and outputs.
    pub repeats: Option<ItemId>,
}

impl RowOf {
    pub fn head(&self) -> Span {
        self.table.rows[self.index].head
    }
}

pub fn lower(graph: &Graph, test_files: Vec<Text>) -> Lowered {
    let mentions = decisions::count_mentions(graph);
    let survey = Lowering::new(graph, &mentions, None).run().survey();
    let mut lowering = Lowering::new(graph, &mentions, Some(&survey)).run();
    for file in test_files {
        lowering.insert(Item::new(ItemKind::Cases(file), Nodes::default(), graph.start), false);
    }
    let mut lowered = Lowered { spellings: lowering.spellings(), ..lowering.lowered };
    lowered.base.dialect.silenced = SILENCED.into();
    // Where every verdict of a check would be withheld, its proofs are spared.
    let has = |policy| graph.tables.iter().any(|table| table.hit() == policy);
    lowered.base.dialect.silenced.extend((!has(HitPolicy::Any)).then_some(Code::RedundantRule));
    lowered
        .base
        .dialect
        .silenced
        .extend((!has(HitPolicy::Any) && !has(HitPolicy::Unique)).then_some(Code::Contradiction));
    lowered.base.dialect.rules_clash_whole = true;
    lowered.base.commit();
    lowered
}

struct Lowering<'a> {
    graph: &'a Graph,
    mentions: &'a FxHashMap<Text, usize>,
    /// `None` in the first pass.
    survey: Option<&'a Survey>,
    evidence: Evidence,
    lowered: Lowered,
    scope: Scope,
    inputs: Inputs,
    /// What each element stands for, once it is lowered.
    bound: Vec<Option<Expr>>,
    /// By the name under which they hand it on, and then by decision, the results of decisions.
    exports: FxHashMap<Text, FxHashMap<usize, Expr>>,
    /// For each element, the names and paths that it spells, with their names in the model.
    spelt: Vec<FxHashMap<Text, Text>>,
    kinds: FxHashMap<NameId, Kind>,
    /// The name that holds each expression's value, by its spelling.
    named: FxHashMap<String, NameId>,
    table_outputs: FxHashSet<NameId>,
    /// The tables that are lowered, by their places.
    lowered_tables: FxHashSet<Span>,
    items: u64,
}

impl<'a> Lowering<'a> {
    fn new(graph: &'a Graph, mentions: &'a FxHashMap<Text, usize>, survey: Option<&'a Survey>) -> Self {
        Self {
            graph,
            mentions,
            survey,
            evidence: Evidence::default(),
            lowered: Lowered::default(),
            scope: Scope::default(),
            inputs: Inputs::default(),
            bound: vec![None; graph.elements.len()],
            exports: FxHashMap::default(),
            spelt: vec![FxHashMap::default(); graph.elements.len()],
            kinds: FxHashMap::default(),
            named: FxHashMap::default(),
            table_outputs: FxHashSet::default(),
            lowered_tables: FxHashSet::default(),
            items: 0,
        }
    }

    /// A name of its own, numbered if the wanted one is taken.
    fn fresh(&mut self, wanted: &str) -> NameId {
        let base = &mut self.lowered.base;
        // In the first pass not all inputs are known yet, so other names keep clear of whatever those may be.
        let wanted = if self.survey.is_some() { wanted.into() } else { format!("\0{wanted}") };
        let is_taken = |text: &str| base.lookup(text).is_some() || self.survey.is_some_and(|it| it.is_input(text));
        let mut numbered = (1..).map(|count| if count == 1 { wanted.clone() } else { format!("{wanted} ({count})") });
        let text = numbered.find(|text| !is_taken(text)).unwrap_or_default();
        base.intern(&text)
    }

    /// Declares what the model concludes. A name without a place of its own is internal.
    fn declare(&mut self, name: NameId, role: Role, kind: Option<Kind>, span: Option<Span>) {
        // A yes/no name that is not concluded would count as false, and DMN tells false from null.
        let ty = match inputs::type_of(kind) {
            Type::YesNo => inputs::truths(),
            ty => ty,
        };
        let doc = self
            .graph
            .elements
            .get(self.scope.element)
            .filter(|it| Some(it.span) == span)
            .and_then(|it| it.doc.clone());
        let declaration = Declaration { optional: true, doc, ..Declaration::new(role, ty, span) };
        self.kinds.extend(kind.map(|kind| (name, kind)));
        self.lowered.base.dialect.internal.extend(span.is_none().then_some(name));
        self.lowered.base.declare(name, Some(declaration), span.map_or(0, |span| span.anchor.into()));
    }

    fn insert(&mut self, item: Item, is_structural: bool) -> ItemId {
        self.items += 1;
        let is_structural = is_structural || item.span.anchor != 0;
        let id = self.lowered.base.insert(item, self.items);
        self.lowered.base.dialect.structural.extend(is_structural.then_some(id));
        id
    }

    fn operand(&self, name: NameId) -> Expr {
        Expr::Operand(name, self.lowered.base.text(name).clone())
    }

    /// Reports a fault in what is being lowered, unless that is imported.
    fn report(&mut self, code: Code, message: String) -> Option<&mut Diagnostic> {
        self.report_at(self.scope.span, code, message)
    }

    fn report_at(&mut self, span: Span, code: Code, message: String) -> Option<&mut Diagnostic> {
        let diagnostic = Diagnostic::new(code, Subject::Text(self.scope.subject.clone()), span, message);
        let diagnostics = &mut self.lowered.diagnostics;
        let mut here = diagnostics.iter().rev().take_while(|it| it.span == diagnostic.span);
        if diagnostic.span.anchor != 0 || here.any(|it| it.message == diagnostic.message) {
            return None;
        }
        diagnostics.push(diagnostic);
        diagnostics.last_mut()
    }
}
