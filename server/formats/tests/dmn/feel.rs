//! What expressions mean.

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use crate::support::*;

const EXAMPLES: &str = r#"
1 + 2 * 3 ** 2 - -1                                    → 20
1 / 3                                                  → 0.3333333333333333333333333333333333
2 / 3 * 3                                              → 2
0.1 + .2 = 0.3                                         → true
1.05 ** -2                                             → 0.9070294784580498866213151927437642
[(-2) ** 3, 0 ** 0, 0 ** -1, 10 ** 5000, 2 ** -2]      → [-8, 1, null, null, 0.25]
1 / 0                                                  → null
1 + "a"                                                → null
[decimal(2.5, 0), decimal(3.5, 0), floor(-1.5), round half up(-2.5, 0), round down(-1.99, 1)] → [2, 4, -2, -3, -1.9]
[modulo(-12, 5), sqrt(16), abs(-2), odd(3)]            → [3, 4, 2, true]
[sum([1, 2]), mean(1, 2), median(8, 2, 5, 3), max("a", "b"), mode(6, 1, 6, 1, 2), sum([])] → [3, 1.5, 4, "b", [1, 6], null]
[true and null, false and null, true or null, not(null), 1 = "1", null = null] → [null, false, true, null, null, true]
[5 in [1..5], 5 in [1..5), 1 in ]1..5[, 5 in (< 3, > 4), 2 + 2 between 1 and 4] → [true, false, false, true, true]
if null then 1 else if 2 > 1 then 2 else 3 // why     → 2
"a\"\u00e9\ud83d\ude00" + /* and */ "b"               → a"é😀b
[substring("foobar", -2, 1), substring before("a-b", "-"), upper case("é"), string length("é😀")] → ["a", "a", "É", 2]
[replace("abcd", "(ab)|(a)", "[1=$1]x$2y"), matches("Foo", "^f", "i"), split("a;b", ";")] → ["[1=ab]xycd", true, ["a", "b"]]
substring(start position: 2, string: "abc")            → bc
number("1.000,5", ".", ",")                            → 1000.5
[[1, 2, 3][item > 1], [1, 2, 3][-1], [1][2]]           → [[2, 3], 3, null]
[{a: 1, b: 2}, {a: 3, b: 4}][a > 2].b                  → [4]
{first name: "A", both: first name + "B"}.both         → AB
for i in 3..1, j in [10] return i * j                  → [30, 20, 10]
for i in 1..4 return if i = 1 then 1 else i * partial[-1] → [1, 2, 6, 24]
[some x in [1, 2] satisfies x > 1, every x in [] satisfies false] → [true, true]
sort([3, 1, 2], function(a, b) a > b)                  → [3, 2, 1]
{k: 2, f: function(x: number) x * k, r: f(x: 4)}.r     → 8
[flatten([[1], [[2]]]), distinct values([1, 1]), index of([7, 8], 8), remove([1, 2], 1)] → [[1, 2], [1], [2], [2]]
context put({a: {b: 1}}, ["a", "b"], 2)                → {"a": {"b": 2}}
[1 instance of number, [1] instance of list<number>, null instance of Any] → [true, true, false]
date("2024-01-31") + duration("P1M")                   → 2024-02-29
date(2024, 3, 1) - @"2024-02-28"                       → P2D
years and months duration(date("2000-06-15"), date("2018-06-14")) → P17Y11M
date and time("2024-01-01T01:00:00+01:00") = date and time("2024-01-01T00:00:00Z") → true
time("23:00:00") + duration("PT2H")                    → 01:00:00
[duration("P1D") / duration("PT6H"), date("2024-02-29").weekday, day of week(date("2024-02-29"))] → [4, 4, "Thursday"]
"#;

#[test]
fn expressions_have_their_standard_values() {
    for (expression, expected) in EXAMPLES.trim().lines().map(|line| line.split_once('→').unwrap()) {
        let model = Model::new(STANDARD, &[input("x", "number"), decision("d", &[], &literal(expression))]);
        assert_eq!(model.messages(), [""; 0], "{expression}");
        assert_eq!(model.run("{\"x\": 0}", "d"), [expected.trim()], "{expression}");
    }
}

fn random_expression(rng: &mut Rng, depth: usize) -> String {
    const ATOMS: [&str; 11] = ["n", "m", "t", "b", "free", "1", "2", "\"a\"", "true", "null", "(n + 1)"];
    let form = if depth == 0 { 9 } else { rng.usize(..9) };
    let (operator, atom) = (rng.choice(["=", "!=", "<", ">="]).unwrap(), rng.choice(ATOMS).unwrap());
    let mut part = || random_expression(rng, depth - 1);
    match form {
        0 => format!("({} and {})", part(), part()),
        1 => format!("({} or {})", part(), part()),
        2 => format!("not({})", part()),
        3 => format!("(if {} then {} else {})", part(), part(), part()),
        4 => format!("({} in ([1..2), \"a\"))", part()),
        5 | 6 => format!("({} {operator} {})", part(), part()),
        7 | 8 => format!("({} {operator} {atom})", part()),
        _ => atom.into(),
    }
}

/// In a decision an expression becomes rules, and in a function it stays FEEL.
#[test]
fn rules_and_functions_agree_on_random_expressions() {
    let cases = iproduct!(
        ["null", "1", "2"],
        ["null", "1"],
        ["null", "\"a\"", "\"b\""],
        ["null", "true", "false"],
        ["null", "1", "\"a\"", "true"]
    );
    let cases = cases
        .map(|(n, m, t, b, any)| format!(r#"{{"n": {n}, "m": {m}, "t": {t}, "b": {b}, "free": {any}}}"#))
        .join("\n");
    for seed in 0..300 {
        let expression = random_expression(&mut Rng::with_seed(seed), 3);
        let inputs = [("n", "number"), ("m", "number"), ("t", "string"), ("b", "boolean"), ("free", "Any")]
            .map(|(name, ty)| input(name, ty));
        let logic = [
            function("f", &["n", "m", "t", "b", "free"], &literal(&expression)),
            decision("called", &[], &literal("f(n, m, t, b, free)")),
            // Compared with two kinds of value, `free` is taken to be of any.
            decision("mixed", &[], &literal("free = 1 or free = \"a\"")),
            decision("written", &[], &literal(&expression)),
        ];
        let model = Model::new(STANDARD, &[&inputs[..], &logic].concat());
        let results = cases.lines().zip(model.run(&cases, "written")).zip(model.run(&cases, "called"));
        results.for_each(|((case, written), called)| {
            assert!(written == called && !written.contains("row"), "{expression} for {case}: {written}, {called}");
        });
    }
}
