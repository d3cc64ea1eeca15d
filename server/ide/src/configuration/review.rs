//! The questions of a review: generated cases that no test has yet, each with what the rule base answers.

use itertools::Itertools;
use rulelens_engine::{Batch, Facts, Lanes, Schedule, Status};
use rulelens_model::{Given, Item, ItemKind, Literal, Role, RuleBase, Type, Value, ValueSet};
use rulelens_syntax::print;
use rulelens_testing::configuration::{
    Condition, Configurator, Effort, Existing, MAX_STRENGTH, Plan, Refusal, Request, Requirements, Suitability,
};
use rulelens_testing::suite::Suite;
use rulelens_testing::{Context, Progress};
use serde::{Deserialize, Serialize};

use super::parse_condition;
use super::verdict::{Ledger, members, unsure_subjects};
use crate::Model;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Over {
    /// What does this configuration give?
    #[default]
    Parts,
    /// Which configurations suit these requirements?
    Requirements,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Round {
    pub questions: Vec<Question>,
    /// No higher strength asks for more.
    pub is_last: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub over: Over,
    /// Each finding or category, and what the case gives it.
    pub given: Vec<(String, String)>,
    /// What the rule base answers, in a few words and then in detail.
    pub headline: String,
    pub details: Vec<String>,
    /// The case, as it is saved.
    pub subject: String,
    /// The rule base's answer, as it is saved; `None` if no test can expect it.
    pub claim: Option<String>,
    /// Whether a test that expects nothing of the case is inconclusive, rather than failed.
    pub is_ok: bool,
}

/// What is still to be asked at a strength. Unless `only_valid`, the constraints are under review too.
pub fn round(model: &Model, context: &Context, over: Over, strength: usize, only_valid: bool) -> Result<Round, String> {
    let request = Request { strength, groups: Vec::new(), includes_invalid: !only_valid };
    let round = match over {
        Over::Parts => over_parts(model, context, &request),
        Over::Requirements if model.program().is_some() => over_requirements(model, context, &request),
        Over::Requirements => return Err("only the rule language has tests of requirements to save answers in".into()),
    };
    round.map_err(|refusal| refusal.to_string())
}

fn generate(plan: &Plan, existing: &Existing, context: &Context) -> Result<Vec<Vec<Given>>, Refusal> {
    Ok(plan.cover(existing, Effort::Normal, 0, &|done, all| (context.progress)(Progress::Proofs(done, all)))?.cases)
}

fn is_last(plan: &Plan, request: &Request) -> bool {
    request.strength >= plan.width().min(MAX_STRENGTH)
}

fn over_parts(model: &Model, context: &Context, request: &Request) -> Result<Round, Refusal> {
    let base = model.base();
    let plan = Plan::new(base, request, context.limits())?;
    let ledgers = [Ledger::Answers, Ledger::Unsure].map(|ledger| ledger.path(model.root()));
    let ledgers = ledgers.into_iter().filter(|path| model.program().is_none() && (context.open)(path).is_ok());
    let mut existing = plan.read(context, &Suite::of(model.source()).with_tables(ledgers))?;
    let unsure = unsure_subjects(model, "given").into_iter().filter_map(|given| model.parse_given(&given).ok());
    plan.include(&unsure.collect_vec(), &mut existing);

    let (schedule, mut batch, mut questions) = (Schedule::new(base), Batch::default(), Vec::new());
    for cases in generate(&plan, &existing, context)?.chunks(Lanes::COUNT) {
        batch.load(base, &schedule, cases);
        let statuses = batch.run(base, &schedule);
        let ask =
            |(lane, case): (usize, &Vec<Given>)| Some(ask_of_case(model, case, statuses.of(lane).ok()?, &batch, lane));
        questions.extend(cases.iter().enumerate().filter_map(ask));
    }
    Ok(Round { questions, is_last: is_last(&plan, request) })
}

fn ask_of_case(model: &Model, case: &[Given], status: Status, batch: &Batch, lane: usize) -> Question {
    let base = model.base();
    let held =
        |name| Given { name, values: batch.column(name).in_lane(lane).map(|(value, _)| value.clone()).collect() };
    let classes = base.names_with_role(Role::Class).into_iter().filter(|class| !base.dialect.internal.contains(class));
    let classes = classes.map(held).collect_vec();
    let expected =
        classes.iter().flat_map(|class| literals(base, class)).map(|it| print::literal(base, &it)).collect_vec();
    let (headline, details, claim) = match status {
        Status::Ok if model.program().is_none() => {
            ("It is valid", expected, Some(members(base, &classes, Some(status))))
        }
        Status::Ok => ("It is valid", expected.clone(), Some(format!("expect {}", all_of(expected)))),
        Status::Invalid => {
            let broken =
                base.items_in_order(Item::constrains).into_iter().filter(|&id| !batch.fires(id).contains(lane));
            let details = broken.map(|id| format!("it breaks {}", model.mention(id))).collect();
            let claim =
                if model.program().is_some() { "expect invalid".into() } else { members(base, &[], Some(status)) };
            ("It is invalid", details, Some(claim))
        }
        Status::Conflict => {
            let single = base.names().filter(|(_, declaration)| !declaration.is_set).map(|(name, _)| name);
            let clashes =
                single.sorted_by_key(|&name| base.name_position(name)).map(held).filter(|it| it.values.len() > 1);
            ("The rules contradict each other", clashes.map(|clash| clash.describe(base)).collect(), None)
        }
    };
    let known = case.iter().filter(|given| !given.values.is_empty()).cloned().collect_vec();
    let subject = match model.program() {
        Some(_) => format!("given {}", print::given(base, &known)),
        None => members(base, case, None),
    };
    let given =
        case.iter().map(|given| shown(base, given, if base.is_set(given.name) { "none" } else { "unknown" })).collect();
    Question {
        over: Over::Parts,
        given,
        headline: headline.into(),
        details,
        subject,
        claim,
        is_ok: status == Status::Ok,
    }
}

/// What must be true for a class to hold just this.
fn literals(base: &RuleBase, class: &Given) -> Vec<Literal> {
    match base.declaration(class.name) {
        Some(declaration) if declaration.ty == Type::YesNo => {
            vec![Literal { name: class.name, set: ValueSet::TRUE, holds: class.values.contains(&Value::TRUE) }]
        }
        _ => class.literals(base),
    }
}

fn shown(base: &RuleBase, given: &Given, absent: &str) -> (String, String) {
    let word = |value: &Value| match value {
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
        other => other.to_string(),
    };
    let values = if given.values.is_empty() { absent.into() } else { given.values.iter().map(word).join(", ") };
    (base.text(given.name).to_string(), values)
}

fn all_of(parts: Vec<String>) -> String {
    if parts.is_empty() { "true".into() } else { parts.join(" and ") }
}

fn over_requirements(model: &Model, context: &Context, request: &Request) -> Result<Round, Refusal> {
    let (base, limits) = (model.base(), context.limits());
    let requirements = Requirements::of(base)?;
    let plan = Plan::new(&requirements.categories, request, limits)?;
    let tested =
        base.items_in_order(|item| matches!(item.kind, ItemKind::Suitability { .. })).into_iter().filter_map(|id| {
            let Item { kind: ItemKind::Suitability { require, .. }, nodes, .. } = base.item(id) else { return None };
            requirements.case_of((nodes, *require))
        });
    let unsure = unsure_subjects(model, "require").into_iter().filter_map(|text| parse_condition(model, &text).ok());
    let unsure = unsure.filter_map(|(nodes, root)| requirements.case_of((&nodes, root)));
    let mut existing = Existing::default();
    plan.include(&tested.chain(unsure).collect_vec(), &mut existing);

    let (configurator, suitability) = (Configurator::new(base, limits), Suitability::new(base, limits));
    let ask = |case: &Vec<Given>| {
        let required = requirements.conditions(case);
        let regions = suitability.regions(&required).map(|regions| {
            let words = |region: &Vec<Literal>| {
                all_of(region.iter().map(|literal| enclosed(print::literal(base, literal))).collect())
            };
            regions.iter().map(words).sorted().collect_vec()
        });
        let (headline, details) = answer(model, &configurator, &required, regions.clone());
        let asked = required.iter().map(|&(nodes, root)| enclosed(print::condition(base, nodes, root))).collect();
        let suits =
            |regions: Vec<String>| if regions.is_empty() { "nothing".into() } else { regions.join("\n    or ") };
        Question {
            over: Over::Requirements,
            given: case.iter().map(|given| shown(&requirements.categories, given, "not asked for")).collect(),
            headline,
            details,
            subject: format!("require {}", all_of(asked)),
            claim: regions.map(|regions| format!("suits {}", suits(regions))),
            is_ok: false,
        }
    };
    let questions = generate(&plan, &existing, context)?.iter().map(ask).collect();
    Ok(Round { questions, is_last: is_last(&plan, request) })
}

/// As an operand of `and`.
fn enclosed(condition: String) -> String {
    let is_loose = condition.split(' ').any(|word| matches!(word, "or" | "implies" | "iff"));
    if is_loose { format!("({condition})") } else { condition }
}

fn answer(
    model: &Model,
    configurator: &Configurator,
    required: &[Condition],
    regions: Option<Vec<String>>,
) -> (String, Vec<String>) {
    if regions.as_ref().is_some_and(Vec::is_empty) {
        let reasons =
            configurator.obstacle(required).map(|obstacle| obstacle.reasons(model.base(), |id| model.mention(id)));
        return ("No configuration suits; these cannot all hold".into(), reasons.unwrap_or_default());
    }
    let finite = configurator.suitable(required).ok().filter(|suitable| suitable.endless_findings().is_empty());
    let headline = match finite.and_then(|suitable| suitable.count().ok()).map(|count| count.to_string()).as_deref() {
        Some("1") => "1 configuration suits".into(),
        Some(count) => format!("{count} configurations suit"),
        None => "Some configurations may suit".into(),
    };
    match regions {
        Some(regions) if regions == ["true"] => (format!("{headline}: every valid one"), Vec::new()),
        Some(regions) => (format!("{headline}: the valid ones with any of these"), regions),
        None => (format!("{headline}, and no short condition is known to pick them out"), Vec::new()),
    }
}
