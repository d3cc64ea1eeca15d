//! The formats that hold only options and constraints. The rules are left out.

use super::Listing;
use crate::base::{Base, Constraint};

pub fn uvl(base: &Base) -> Listing {
    let mut listing = Listing::default();
    listing.lines.extend(["features", "\tProduct", "\t\toptional"].map(String::from));
    listing.lines.extend(base.findings().map(|finding| format!("\t\t\t{}", finding.name)));
    listing.add("constraints");
    for Constraint { premise, other, required } in base.constraints() {
        listing.add_statement(format!("\t{premise} => {}{other}", if *required { "" } else { "!" }));
    }
    listing
}

pub fn pict(base: &Base) -> Listing {
    let mut listing = Listing::default();
    listing.lines.extend(base.findings().map(|finding| format!("{}: 0, 1", finding.name)));
    for Constraint { premise, other, required } in base.constraints() {
        listing.add_statement(format!("IF [{premise}] = 1 THEN [{other}] = {};", u8::from(*required)));
    }
    listing
}

pub fn acts(base: &Base) -> Listing {
    let mut listing = Listing::default();
    listing.lines.extend(["[System]", "Name: Product", "[Parameter]"].map(String::from));
    listing.lines.extend(base.findings().map(|finding| format!("{} (boolean) : true, false", finding.name)));
    listing.add("[Constraint]");
    for Constraint { premise, other, required } in base.constraints() {
        listing.add_statement(format!("{premise} = true => {other} = {required}"));
    }
    listing
}
