//! Barr's table of class overlap, shaded.

use std::io::{self, Write};

use itertools::Itertools;
use rulelens_ide::model::graph::{MAX_OVERLAP_CLASSES, overlaps};

use super::{Tested, escape};

const MOST_CLASSES: usize = 40;

pub(super) fn write(out: &mut dyn Write, tested: &Tested) -> io::Result<()> {
    let base = tested.model.base();
    writeln!(out, "<h2>Class overlap</h2>")?;
    let Some(overlaps) = overlaps(base, &tested.measured.obligations.graph) else {
        return writeln!(
            out,
            r#"<p class="quiet">Left out, as over {MAX_OVERLAP_CLASSES} classes share hypotheses widely.</p>"#
        );
    };
    let sharing = overlaps.iter().positions(|overlap| !overlap.shared.is_empty()).collect_vec();
    if sharing.is_empty() {
        return writeln!(out, r#"<p class="quiet">No two classes share a hypothesis.</p>"#);
    }
    let (shown, name) =
        (&sharing[..sharing.len().min(MOST_CLASSES)], |place: usize| escape(base.text(overlaps[place].class)));
    write!(
        out,
        r#"<p class="quiet">Of the hypotheses that lead to the class in the row, the percentage that also lead to the class in the column."#
    )?;
    if shown.len() < sharing.len() {
        write!(out, " These are the first {MOST_CLASSES} of {} classes that share any.", sharing.len())?;
    }
    write!(out, r#"</p><div class="wide"><table class="heat"><tr><td></td>"#)?;
    shown.iter().try_for_each(|&column| write!(out, "<th><span>{}</span></th>", name(column)))?;
    for &row in shown {
        write!(out, "</tr>\n<tr><th>{}</th>", name(row))?;
        for &column in shown {
            match overlaps[row].percent(column) {
                _ if row == column => write!(out, r#"<td class="self"></td>"#),
                0.0 => write!(out, "<td></td>"),
                share => write!(
                    out,
                    r#"<td style="--heat:{:.2}" title="{} with {}: {share}%">{share:.0}</td>"#,
                    share / 100.0,
                    name(row),
                    name(column)
                ),
            }?;
        }
    }
    writeln!(out, "</tr></table></div>")
}
