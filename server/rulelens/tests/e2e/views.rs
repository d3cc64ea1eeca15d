//! The graph and the "try a case" panel, on the command line and over LSP; and the tutorial.

mod graph;
mod trial;
mod tutorial;

const MAIN: &str = "a.rulebase";
const RULES: &str = "\
finding temp: number 30..45
finding rash, cough, travelled
class risk: low | high
class isolate
rule hot: if temp >= 38.5 then febrile
rule classic: if febrile and (rash or cough) then risk = high
rule quarantine: if risk = high and travelled then isolate
rule calm: if not febrile and travelled then not isolate
default risk = low
constraint plausible: temp > 32
test spotted: given temp = 40, rash expect risk = high
";
