//! Random models against a listing of all their products.

use fastrand::Rng;
use itertools::Itertools;
use rulelens_formats::uvl::FeatureModel;
use rulelens_model::{Code, Source};

use crate::support::{Folder, diagnose, subjects};

/// A set of features, one bit each.
type Product = u32;
type Predicate = Box<dyn Fn(Product) -> bool>;

const MOST_FEATURES: usize = 9;

fn has(product: Product, feature: usize) -> bool {
    product >> feature & 1 == 1
}

#[derive(Default)]
struct Model {
    text: String,
    prices: Vec<u32>,
    tree: Vec<Predicate>,
    /// Each feature that is not mandatory, with its parent.
    choices: Vec<(usize, usize)>,
}

impl Model {
    fn feature(&mut self, rng: &mut Rng, depth: usize) -> usize {
        let parent = self.prices.len();
        self.prices.push(rng.u32(0..4));
        self.text += &format!("{}F{parent} {{Price {}}}\n", "\t".repeat(depth), self.prices[parent]);
        while self.prices.len() < MOST_FEATURES && rng.usize(..depth + 1) < 2 {
            let (low, high) = (rng.usize(0..3), rng.usize(2..4));
            let (heading, min, max) = match rng.u8(..7) {
                0 => ("mandatory".into(), 0, 9),
                1 => ("or".into(), 1, 9),
                2 => ("alternative".into(), 1, 1),
                3 => (format!("[{low}..{high}]"), low, high),
                4 => (format!("[{low}..*]"), low, 9),
                _ => ("optional".into(), 0, 9),
            };
            self.text += &format!("{}{heading}\n", "\t".repeat(depth + 1));
            let mut members = vec![self.feature(rng, depth + 2)];
            while self.prices.len() < MOST_FEATURES && rng.u8(..3) > 0 {
                members.push(self.feature(rng, depth + 2));
            }
            let min = if heading == "mandatory" { members.len() } else { min };
            self.choices.extend(members.iter().filter(|_| heading != "mandatory").map(|&member| (member, parent)));
            self.tree.push(Box::new(move |product| {
                let chosen = members.iter().filter(|&&member| has(product, member)).count();
                if has(product, parent) { (min..=max).contains(&chosen) } else { chosen == 0 }
            }));
        }
        parent
    }

    /// Written with no more parentheses than it needs. The number is how tightly its outermost operator binds.
    fn formula(&self, rng: &mut Rng, depth: u8) -> (String, usize, Predicate) {
        let (feature, bound, prices) = (rng.usize(..self.prices.len()), rng.u32(0..12), self.prices.clone());
        let paid = move |product, feature: usize| prices[feature] * u32::from(has(product, feature));
        match if depth == 0 { rng.usize(5..20) } else { rng.usize(..7) } {
            level @ 0..4 => {
                let (left, holds_left) = self.operand(rng, depth, level);
                let (right, holds_right) = self.operand(rng, depth, level + 1);
                let join: fn(bool, bool) -> bool =
                    [|a, b| a == b, |a: bool, b| !a | b, |a, b| a | b, |a, b| a & b][level];
                let text = format!("{left} {} {right}", ["<=>", "=>", "|", "&"][level]);
                (text, level, Box::new(move |product| join(holds_left(product), holds_right(product))))
            }
            4 => {
                let (operand, holds) = self.operand(rng, depth, 4);
                (format!("!{operand}"), 4, Box::new(move |product| !holds(product)))
            }
            7 => {
                let count = self.prices.len();
                let holds = move |product| (0..count).map(|feature| paid(product, feature)).sum::<u32>() <= bound;
                (format!("sum(Price) <= {bound}"), 5, Box::new(holds))
            }
            8 => {
                let holds = move |product| 1 + 3 * paid(product, feature) > bound;
                (format!("1 + F{feature}.Price * 3 > {bound}"), 5, Box::new(holds))
            }
            _ => (format!("F{feature}"), 5, Box::new(move |product| has(product, feature))),
        }
    }

    fn operand(&self, rng: &mut Rng, depth: u8, least: usize) -> (String, Predicate) {
        let (text, level, holds) = self.formula(rng, depth - 1);
        (if level < least { format!("({text})") } else { text }, holds)
    }
}

#[test]
fn verdicts_agree_with_a_listing_of_the_products() {
    let mut seen = Vec::new();
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let mut model = Model { text: "features\n".into(), ..Model::default() };
        model.feature(rng, 1);
        let constraints = (0..rng.u8(1..4)).map(|_| model.formula(rng, 2)).collect_vec();
        let lines = constraints.iter().map(|(text, ..)| format!("\t{text}\n")).join("");
        let text = format!("{}constraints\n{lines}", model.text);
        let products_of = |kept: &[usize]| {
            let rules = model.tree.iter().chain(kept.iter().map(|&index| &constraints[index].2)).collect_vec();
            let all = 0..1 << model.prices.len();
            all.filter(|&product| has(product, 0) && rules.iter().all(|holds| holds(product))).collect_vec()
        };
        let mut kept = (0..constraints.len()).collect_vec();
        let products = products_of(&kept);

        let folder = Folder(&[("m.uvl", &text)]);
        let source = FeatureModel::read(folder.root().0, &text, &mut |path| folder.read(path));
        let found = diagnose(&source);
        seen.extend(found.iter().map(|found| found.code));
        if products.is_empty() {
            assert_eq!(found.iter().map(|found| found.code).collect_vec(), [Code::NoValidCase], "{text}");
            continue;
        }
        let is_dead = |feature| !products.iter().any(|&product| has(product, feature));
        let dead = (0..model.prices.len()).filter(|&feature| is_dead(feature)).map(|feature| format!("F{feature}"));
        assert_eq!(subjects(&source, &found, Code::DeadValue), dead.collect_vec(), "{text}");
        let forced = model.choices.iter().filter(|&&(feature, parent)| {
            !is_dead(feature) && products.iter().all(|&product| has(product, feature) == has(product, parent))
        });
        let forced = forced.map(|(feature, _)| format!("F{feature}")).sorted().collect_vec();
        assert_eq!(subjects(&source, &found, Code::FalseOptional), forced, "{text}");

        for index in (0..constraints.len()).rev() {
            let others = kept.iter().copied().filter(|&other| other != index).collect_vec();
            if products_of(&others) == products {
                kept = others;
            }
        }
        let needed = kept.iter().map(|&index| format!("\t{}\n", constraints[index].0)).join("");
        assert_eq!(source.diagnostics(), []);
        let fixed = super::fixed(&text);
        assert_eq!(fixed.split_once("constraints\n").map_or("", |(_, lines)| lines), needed, "{text}");
    }
    assert_eq!(seen.iter().unique().count(), 4, "every verdict occurs");
}
