//! JSON Lines, where each row names its own columns.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::chunk::{Chunk, Mask, insert, lanes};
use super::grouping::Groups;
use super::header::{Column, MAX_COLUMNS, Meaning, too_many_columns};
use super::{Decoder, Fault, Rows};

impl Decoder<'_> {
    pub(super) fn decode_objects(&self, chunk: &Chunk, rows: &mut Rows) {
        let mut places = FxHashMap::<String, Result<usize, Fault>>::default();
        let (mut columns, mut groups, mut filled) = (Vec::<Column>::new(), Vec::<Groups>::new(), Vec::<Mask>::new());
        let mut by_meaning = FxHashMap::default();
        for (lane, record) in chunk.records.iter().enumerate() {
            let object = serde_json::from_slice::<BTreeMap<String, &RawValue>>(chunk.line(record));
            let object = object.unwrap_or_else(|error| {
                rows.faults.push((lane, Fault::new(format!("the line is not one JSON object: {error}"))));
                BTreeMap::new()
            });
            for (key, value) in self.spread(object) {
                if places.len() == MAX_COLUMNS && !places.contains_key(&key) {
                    rows.faults.push((lane, too_many_columns()));
                    break;
                }
                let place = places.entry(key).or_insert_with_key(|key| {
                    let column = self.headings.column(key)?;
                    let spelling = (column.meaning == Meaning::Ignored).then(|| key.clone());
                    Ok(*by_meaning.entry((column.meaning, spelling)).or_insert_with(|| {
                        columns.push(column);
                        groups.push(Groups::default());
                        filled.push(Mask::default());
                        columns.len() - 1
                    }))
                });
                match place {
                    Ok(place) if filled[*place][lane / 64] >> (lane % 64) & 1 == 1 => {
                        rows.faults.push((lane, Fault::new("it is given twice").in_column(&columns[*place].heading)));
                    }
                    Ok(place) => {
                        groups[*place].add(if value == "null" { b"" } else { value.as_bytes() }, lane);
                        insert(&mut filled[*place], lane);
                    }
                    Err(fault) => rows.faults.push((lane, fault.clone())),
                }
            }
        }
        for (group, filled) in groups.iter_mut().zip(&filled) {
            let unfilled = filled.map(|word| !word);
            lanes(&unfilled).take_while(|&lane| lane < chunk.records.len()).for_each(|lane| group.add(b"", lane));
        }
        rows.faults.extend(self.misspelt_keys(&columns, &filled));
        let ignored = columns.iter().filter(|column| column.meaning == Meaning::Ignored);
        rows.ignored = ignored.map(|column| column.heading.clone()).collect();
        self.read_columns(&columns, &groups, &self.headings.absent_findings(&columns), rows);
    }

    /// An object under `a` gives the names `a.b`, where there are such. `a` itself, if it is a name too, is then `{}`.
    fn spread<'j>(&self, object: BTreeMap<String, &'j RawValue>) -> Vec<(String, &'j str)> {
        let mut cells = object.into_iter().map(|(key, value)| (key, value.get())).collect_vec();
        let mut next = 0;
        while let Some((key, value)) = cells.get(next).filter(|_| !self.headings.structures.is_empty()) {
            let is_structure = value.starts_with('{') && self.headings.structures.contains(key.as_str());
            let members = is_structure.then(|| serde_json::from_str::<BTreeMap<String, &RawValue>>(value).ok());
            let Some(members) = members.flatten() else {
                next += 1;
                continue;
            };
            let (key, _) = cells.remove(next);
            cells.extend(members.into_iter().map(|(member, value)| (format!("{key}.{member}"), value.get())));
            if self.headings.is_finding(&key) {
                cells.insert(next, (key, "{}"));
                next += 1;
            }
        }
        cells
    }

    /// The rows with a key that is a near miss of a name that they lack, though other rows may have it.
    fn misspelt_keys(&self, columns: &[Column], filled: &[Mask]) -> Vec<(usize, Fault)> {
        let mut faults = Vec::new();
        let (unknown, known): (Vec<_>, Vec<_>) =
            columns.iter().zip(filled).partition(|(column, _)| column.meaning == Meaning::Ignored);
        for same_rows in unknown.into_iter().sorted_by_key(|(_, mask)| *mask).collect_vec().chunk_by(|a, b| a.1 == b.1)
        {
            // Each round refuses the rows that lack one name, and goes on with those that have it.
            let mut left = *same_rows[0].1;
            while left != Mask::default() {
                let is_alongside = |other: &Mask| left.iter().zip(other).all(|(own, other)| own & !other == 0);
                let present = known.iter().filter(|(_, other)| is_alongside(other)).map(|(it, _)| it.meaning).collect();
                let keys = same_rows.iter().map(|(column, _)| *column);
                let Some((fault, meant)) = self.headings.near_miss(keys, &present) else { break };
                let having = known.iter().find(|(it, _)| Some(it.meaning) == meant).map_or(Mask::default(), |it| *it.1);
                let refused = std::array::from_fn(|word| left[word] & !having[word]);
                faults.extend(lanes(&refused).map(|lane| (lane, fault.clone())));
                left = std::array::from_fn(|word| left[word] & having[word]);
            }
        }
        faults
    }
}
