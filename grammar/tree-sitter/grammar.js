// The rule language, for highlighting in editors that use tree-sitter. The server has a parser of its own.

const reservedWords = `import finding optional class hypothesis let rule if then default constraint assert test given
  expect cases requirement require suits and or not implies iff in of known true false`.split(/\s+/);

/** Keywords in one place only, and names elsewhere. */
const contextualWords = ["int", "number", "text", "date", "set", "at", "exactly"];

const [IFF, IMPLIES, OR, AND, NOT, COMPARE, RANGE, SUM, PRODUCT, SIGN] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

const minus = choice("-", "−");
const anyCase = (word) => new RegExp(word, "i");
const keyword = (word) => alias(anyCase(word), word);
const list = (item, separator = ",") => seq(item, repeat(seq(separator, item)));
const binary = ($, operator) =>
  seq(field("left", $._expression), field("operator", operator), field("right", $._expression));
const labelled = ($, word) => seq(keyword(word), optional(field("label", $._name)), ":");

module.exports = grammar({
  name: "rulebase",
  word: ($) => $.identifier,
  extras: ($) => [/[\s\p{Zs}\uFEFF\u200B\u2060]/, $.comment],
  reserved: { global: () => reservedWords.map(anyCase) },

  rules: {
    source_file: ($) => repeat($._statement),

    _statement: ($) =>
      choice(
        $.import,
        $.declaration,
        $.let,
        $.rule,
        $.first,
        $.default,
        $.constraint,
        $.assertion,
        $.requirement,
        $.test,
        $.cases,
      ),

    import: ($) => seq(keyword("import"), $.string),
    cases: ($) => seq(keyword("cases"), $.string),

    declaration: ($) =>
      seq(
        optional(keyword("optional")),
        choice(keyword("finding"), keyword("class"), keyword("hypothesis")),
        list(field("name", $._name)),
        optional(seq(":", optional(seq(keyword("set"), keyword("of"))), field("type", $._type))),
      ),
    _type: ($) => choice(seq($.primitive_type, optional(alias($._bounds, $.range))), $.listed_type),
    primitive_type: () => prec.dynamic(1, choice(...["int", "number", "text", "date"].map(anyCase))),
    listed_type: ($) => list(choice($._name, $._literal, $._negative), "|"),
    _bounds: ($) => seq(optional($._bound), "..", optional($._bound)),
    _bound: ($) => choice($.number, $.date, $._negative),
    _negative: ($) => seq(minus, $.number),

    let: ($) => seq(keyword("let"), field("name", $._name), "=", $._expression),

    rule: ($) =>
      seq(
        optional(labelled($, "rule")),
        keyword("if"),
        field("condition", $._expression),
        keyword("then"),
        list($.conclusion),
      ),
    first: ($) => seq(keyword("first"), "{", repeat($.rule), "}"),
    default: ($) => seq(keyword("default"), $.conclusion),
    conclusion: ($) => seq($._assignment, optional(seq(keyword("cf"), choice($.number, $._name)))),
    _assignment: ($) =>
      choice(
        seq(keyword("not"), field("name", $._name)),
        seq(field("name", $._name), optional(seq("=", field("value", $._expression)))),
      ),

    constraint: ($) => seq(labelled($, "constraint"), $._expression),
    assertion: ($) => seq(labelled($, "assert"), $._expression),
    requirement: ($) => seq(labelled($, "requirement"), list($._expression, "|")),

    test: ($) => seq(labelled($, "test"), choice(seq(optional($.given), optional($.expect)), seq($.require, $.suits))),
    given: ($) => seq(keyword("given"), list($._assignment)),
    expect: ($) => seq(keyword("expect"), $._expression),
    require: ($) => seq(keyword("require"), $._expression),
    suits: ($) => seq(keyword("suits"), $._expression),

    _expression: ($) =>
      choice($._name, $._literal, $.list, $.call, $.quantifier, $.known, $.unary, $.binary, $.comparison, $.range),
    list: ($) => seq("(", optional(list($._expression)), ")"),
    call: ($) => seq(field("function", $.identifier), $.list),
    quantifier: ($) => {
      const bound = choice(keyword("exactly"), seq(keyword("at"), choice(keyword("most"), keyword("least"))));
      return seq(optional(bound), $.number, keyword("of"), $.list);
    },
    known: ($) => seq(keyword("known"), choice($._name, $.list)),
    unary: ($) => choice(prec(NOT, seq(keyword("not"), $._expression)), prec(SIGN, seq(minus, $._expression))),
    binary: ($) =>
      choice(
        prec.left(IFF, binary($, keyword("iff"))),
        prec.right(IMPLIES, binary($, keyword("implies"))),
        prec.left(OR, binary($, keyword("or"))),
        prec.left(AND, binary($, keyword("and"))),
        prec.left(SUM, binary($, choice("+", minus))),
        prec.left(PRODUCT, binary($, choice("*", "×", "/", "÷"))),
      ),
    // A chain, as in `18 <= age <= 65`, nests to the left.
    comparison: ($) =>
      prec.left(COMPARE, binary($, choice("=", "!=", "≠", "<", "<=", "≤", ">", ">=", "≥", keyword("in")))),
    range: ($) => prec.right(RANGE, seq(optional($._expression), "..", optional($._expression))),

    _name: ($) =>
      choice($.identifier, $.quoted_name, ...contextualWords.map((word) => alias(anyCase(word), $.identifier))),
    _literal: ($) => choice($.string, $.number, $.date, $.boolean),
    identifier: () => /[\p{XID_Start}_]\p{XID_Continue}*/,
    quoted_name: () => /`[^`\r\n]+`/,
    string: () => /"([^"\\\r\n]|\\.)*"|[“”„][^“”„"\r\n]*[“”"]/,
    number: () => /(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?/,
    date: () => /\d{4}-\d{2}-\d{2}/,
    boolean: () => choice(anyCase("true"), anyCase("false")),
    comment: () => /#[^\r\n]*/,
  },

  conflicts: ($) => [[$.primitive_type, $._name]],
});
