//! Functions of lists and contexts.

use itertools::Itertools;
use rulelens_model::Text;

use super::{ANY, BOOLEAN, Builtin, CONTEXT, LIST, NUMBER, Val, builtin, stretch};
use crate::dmn::feel::value::{all, any};

pub(super) const ALL: &[Builtin] = &[
    builtin("count", "list", NUMBER, |_, a| Some((a[0].list()?.len() as i64).into())),
    builtin("is empty", "list", BOOLEAN, |_, a| Some(a[0].list()?.is_empty().into())),
    builtin("list contains", "list,element", BOOLEAN, |_, a| Some(a[0].list()?.iter().any(|it| it.is(&a[1])).into())),
    builtin("all", "list..", BOOLEAN, |_, a| all(a.iter().map(Val::truth)).map(Val::from)),
    builtin("any", "list..", BOOLEAN, |_, a| any(a.iter().map(Val::truth)).map(Val::from)),
    builtin("sublist", "list,start position,length", LIST, |_, a| {
        let members = a[0].list()?;
        Some(Val::List(members[stretch(members.len(), &a[1], &a[2])?].into()))
    }),
    builtin("append", "lists", LIST, |_, a| Some(a.first()?.list()?.iter().chain(&a[1..]).cloned().collect())),
    builtin("concatenate", "lists", LIST, |_, a| Some(Val::List(concatenate(a)?.into()))),
    builtin("union", "lists", LIST, |_, a| Some(Val::List(distinct(&concatenate(a)?).into()))),
    builtin("distinct values", "list", LIST, |_, a| Some(Val::List(distinct(a[0].list()?).into()))),
    builtin("insert before", "list,position,newItem", LIST, |_, a| splice(a, 0, Some(&a[2]))),
    builtin("remove", "list,position", LIST, |_, a| splice(a, 1, None)),
    builtin("list replace", "list,position,newItem|list,match,newItem", LIST, |machine, a| {
        let Val::Function(_) = &a[1] else { return splice(a, 1, Some(&a[2])) };
        let replace = |it: &Val| {
            Some(if machine.call(&a[1], vec![it.clone(), a[2].clone()])?.truth()? { &a[2] } else { it }.clone())
        };
        a[0].list()?.iter().map(replace).collect()
    }),
    builtin("reverse", "list", LIST, |_, a| Some(a[0].list()?.iter().rev().cloned().collect())),
    builtin("index of", "list,match", LIST, |_, a| {
        Some(a[0].list()?.iter().positions(|it| it.is(&a[1])).map(|place| (place as i64 + 1).into()).collect())
    }),
    builtin("flatten", "list", LIST, |_, a| {
        let (mut flat, mut pending) = (Vec::new(), a[0].list()?.iter().rev().collect_vec());
        while let Some(next) = pending.pop() {
            match next {
                Val::List(members) => pending.extend(members.iter().rev()),
                _ => flat.push(next.clone()),
            }
        }
        Some(Val::List(flat.into()))
    }),
    builtin("sort", "list,precedes", LIST, |machine, a| {
        // The library's sort may panic on an order that is not consistent, and a model's need not be.
        let mut sorted: Vec<&Val> = Vec::new();
        for next in a[0].list()? {
            let mut precedes = |other: &Val| match &a[1] {
                Val::Null => next.order(other).map(|order| order.is_lt()),
                function => machine.call(function, vec![next.clone(), other.clone()])?.truth(),
            };
            sorted.insert(sorted.partition_point(|other| precedes(other) != Some(true)), next);
        }
        Some(sorted.into_iter().cloned().collect())
    }),
    builtin("get value", "m,key|context,key", ANY, |_, a| {
        a[1].list()?.iter().try_fold(&a[0], |whole, key| whole.get(key.text()?)).cloned()
    }),
    builtin("get entries", "m|context", LIST, |_, a| {
        let entry = |(key, value): &(Text, Val)| {
            Val::Context([("key".into(), Val::Text(key.clone())), ("value".into(), value.clone())].into())
        };
        Some(a[0].entries()?.iter().map(entry).collect())
    }),
    builtin("context", "entries", CONTEXT, |_, a| {
        let entry = |it: &Val| Some((it.get("key")?.text()?.into(), it.get("value")?.clone()));
        Some(merged(a[0].list()?.iter().map(entry).collect::<Option<_>>()?))
    }),
    builtin("context put", "context,key,value|context,keys,value", CONTEXT, |_, a| put(&a[0], a[1].list()?, &a[2])),
    builtin("context merge", "contexts..", CONTEXT, |_, a| {
        Some(merged(a.iter().map(Val::entries).collect::<Option<Vec<_>>>()?.concat()))
    }),
    builtin("is defined", "value", BOOLEAN, |_, a| Some((!a[0].is_null()).into())),
    builtin("get or else", "value,default", ANY, |_, a| Some(a[usize::from(a[0].is_null())].clone())),
    builtin("is", "value1,value2", BOOLEAN, |_, a| Some((a[0].to_model() == a[1].to_model()).into())),
];

pub fn distinct(values: &[Val]) -> Vec<Val> {
    values.iter().unique_by(|value| value.to_model()).cloned().collect()
}

fn concatenate(lists: &[Val]) -> Option<Vec<Val>> {
    Some(lists.iter().map(Val::list).collect::<Option<Vec<_>>>()?.concat())
}

fn splice(arguments: &[Val], removed: usize, added: Option<&Val>) -> Option<Val> {
    let members = arguments[0].list()?;
    let place = stretch(members.len(), &arguments[1], &Val::Null)?.start;
    Some(members[..place].iter().chain(added).chain(&members[place + removed..]).cloned().collect())
}

/// Of two entries with one key, the later wins.
fn merged(entries: Vec<(Text, Val)>) -> Val {
    let latest = entries.into_iter().rev().unique_by(|(key, _)| key.clone()).collect_vec();
    Val::Context(latest.into_iter().rev().collect())
}

fn put(context: &Val, keys: &[Val], value: &Val) -> Option<Val> {
    let (key, deeper) = keys.split_first()?;
    let value = if deeper.is_empty() { value.clone() } else { put(context.get(key.text()?)?, deeper, value)? };
    Some(merged([context.entries()?, &[(key.text()?.into(), value)]].concat()))
}
