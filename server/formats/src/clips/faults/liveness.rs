//! Which rules can ever fire, if every test may hold and no fact is ever retracted.

use super::standing::Standing;
use crate::clips::matching::Matching;
use crate::clips::read::Program;
use crate::clips::read::effects::Origin;
use crate::clips::read::pattern::Condition;

pub struct Liveness {
    pub rules: Vec<bool>,
    pub shapes: Vec<bool>,
    pub needs: Vec<bool>,
}

/// Gates that open once enough of their inputs have. The rules come first, then the shapes, then the needs.
struct Network {
    awaited: Vec<usize>,
    outputs: Vec<Vec<usize>>,
    first_need: usize,
}

impl Liveness {
    pub fn new(program: &Program, matching: &Matching, standings: &[Standing]) -> Self {
        let (first_shape, shapes) = (program.rules.len(), &matching.shapes.all);
        let first_need = first_shape + shapes.len();
        let end = first_need + matching.needs.len();
        let mut network = Network { awaited: vec![1; end], outputs: vec![Vec::new(); end], first_need };
        for (shape, gate) in shapes.iter().zip(first_shape..) {
            for supply in &shape.supplies {
                match supply.origin {
                    Origin::Rule(rule) => network.outputs[rule].push(gate),
                    Origin::Start | Origin::Elsewhere => network.awaited[gate] = 0,
                }
            }
        }
        for ((need, standing), gate) in matching.needs.iter().zip(standings).zip(first_need..) {
            need.shapes.iter().for_each(|shape| network.outputs[first_shape + shape].push(gate));
            network.awaited[gate] = usize::from(*standing != Standing::Input);
        }
        for (rule, (condition, _)) in program.conditions.iter().enumerate() {
            let gate = network.add(condition, matching);
            network.outputs[gate].push(rule);
        }
        let is_open = network.settle();
        let [rules, shapes, needs] =
            [0..first_shape, first_shape..first_need, first_need..end].map(|gates| is_open[gates].to_vec());
        Self { rules, shapes, needs }
    }
}

impl Network {
    fn add(&mut self, condition: &Condition, matching: &Matching) -> usize {
        let inputs: Vec<usize> = match condition {
            Condition::Pattern(pattern) => {
                matching.needs_of[*pattern].iter().map(|need| self.first_need + need).collect()
            }
            Condition::All(parts, _) | Condition::Any(parts, _) => {
                parts.iter().map(|part| self.add(part, matching)).collect()
            }
            Condition::Not(..) | Condition::Opaque(..) => Vec::new(),
        };
        let gate = self.awaited.len();
        self.awaited.push(if matches!(condition, Condition::Any(..)) { inputs.len().min(1) } else { inputs.len() });
        self.outputs.push(Vec::new());
        inputs.into_iter().for_each(|input| self.outputs[input].push(gate));
        gate
    }

    fn settle(mut self) -> Vec<bool> {
        let mut opened: Vec<usize> = (0..self.awaited.len()).filter(|&gate| self.awaited[gate] == 0).collect();
        while let Some(gate) = opened.pop() {
            for &output in &self.outputs[gate] {
                opened.extend((self.awaited[output] == 1).then_some(output));
                self.awaited[output] = self.awaited[output].saturating_sub(1);
            }
        }
        self.awaited.into_iter().map(|awaited| awaited == 0).collect()
    }
}
