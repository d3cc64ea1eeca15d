//! Files that are broken, or saved in another way.

use crate::support::*;

#[test]
fn malformed_xml_is_reported_where_it_breaks() {
    let messages = |text| Model::beside(text, &[]).messages();
    assert_eq!(messages("<definitions>\n<é></b></definitions>"), ["[</b]: malformed XML: expected 'é' tag, not 'b'"]);
    assert_eq!(messages("<definitions><decision>"), ["[<decision]: the XML ends before all its elements are closed"]);
    assert_eq!(messages("<svg/>"), ["[<svg/>]: a DMN model starts with `definitions`, not `svg`"]);
    assert_eq!(messages("").len(), 1);
}

#[test]
fn entities_are_neither_expanded_nor_fetched() {
    for entity in ["<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;'>", "<!ENTITY b SYSTEM 'other.dmn'>"] {
        let text = format!("<?xml version='1.0'?>\n<!DOCTYPE d [\n{entity}]><definitions name='&b;'/>");
        let model = Model::beside(&text, &[("/m/other.dmn", "text")]);
        assert_eq!(
            model.messages(),
            ["[<!DOCTYPE d []: a document type declaration is not read, nor are its entities: remove it"]
        );
    }
}

#[test]
fn a_broken_cell_is_named_and_the_rest_is_still_judged() {
    let model =
        Model::new(CAMUNDA, &[decision("d", &[], &table("FIRST", "x => r\n[1..5 => 1\n< 9 => 2\n< 8 => 3\n- => 4"))]);
    assert_eq!(model.messages()[0], "[[1..5]: column `x` of `d#1` is not FEEL: expected `]` or `)` at the end");
    assert_eq!(model.faults(), ["syntax-error d#1", "dead-rule d#3"]);
}

#[test]
fn deep_nesting_is_refused() {
    let model = |logic: String| Model::new(CAMUNDA, &[decision("d", &[], &logic)]);
    let nested = |open: &str, close: &str, depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
    for (open, close) in
        [("(", ")"), ("[", "]"), ("-", ""), ("not(", ")"), ("1 + ", ""), ("", ".a"), ("", "[1]"), ("{a: ", "}")]
    {
        assert_eq!(model(literal(&nested(open, close, 20_000))).faults(), ["syntax-error d"], "{open}");
        assert_eq!(model(literal(&nested(open, close, 120))).faults(), [""; 0], "{open}");
    }
    assert_eq!(model(nested("<list>", "</list>", 20_000)).faults(), ["syntax-error d"]);
}

#[test]
fn every_way_of_saving_gives_the_same_faults() {
    let plain = definitions(CAMUNDA, &[decision("d", &[], &table("FIRST", "x => r\n< 9 => 2\n< 8 => 3\n- => 4"))]);
    let variants = [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace("<text>", "<text><![CDATA[\n ").replace("</text>", " ]]></text>").replace("&lt;", "<"),
        plain.replace("&lt; 8", "&#60;<!-- was 7 --> 8").replace(">-<", ">–<").replace("FIRST", "first"),
        plain.replace('<', "<dmn:").replace("<dmn:/", "</dmn:").replace("xmlns=", "xmlns:dmn="),
        plain.replace("https://www.omg.org/spec/DMN/20191111/MODEL/", "http://www.omg.org/spec/DMN/20151101/dmn.xsd"),
    ];
    for text in variants {
        assert_eq!(Model::beside(&text, &[]).faults(), ["dead-rule d#2"], "{text}");
    }
}

#[test]
fn no_half_typed_expression_stops_the_analysis() {
    let cell =
        r#"not([1..x[, "a\"é", if a.b != null then f(k: [1, 2][item > ?]) else {c: @"P1D"}.c in (< 1e3, `d e`))"#;
    for (end, _) in cell.char_indices() {
        let rows = format!("x => r\n{0} => {0}\n< 9 => 2\n< 8 => 3", &cell[..end]);
        let faults = Model::new(CAMUNDA, &[decision("d", &[], &table("FIRST", &rows))]).faults();
        assert!(faults.contains(&"dead-rule d#3".into()), "{}: {faults:?}", &cell[..end]);
    }
}
