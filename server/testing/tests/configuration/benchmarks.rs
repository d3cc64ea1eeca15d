//! Published models, against the sizes that PICT and the best published generators reach.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rulelens_formats::{acts, pict, uvl::FeatureModel};
use rulelens_model::{Item, Severity, Source};
use rulelens_testing::configuration::Effort;

use crate::{checker, cover};

struct Peer {
    model: String,
    strength: usize,
    pict: Option<usize>,
    best: Option<usize>,
}

fn corpus() -> PathBuf {
    std::env::var_os("RULELENS_CORPUS").expect("RULELENS_CORPUS names the corpus").into()
}

fn read(path: &Path) -> Box<dyn Source> {
    let text = std::fs::read_to_string(path).expect("a model");
    let source: Box<dyn Source> = match path.extension().and_then(|extension| extension.to_str()) {
        Some("pict") => Box::new(pict::read(path, &text)),
        Some("uvl") => Box::new(FeatureModel::read(path, &text, &mut |_: &Path| Err("no imports".to_string()))),
        _ => Box::new(acts::read(path, &text)),
    };
    assert!(source.diagnostics().iter().all(|found| found.severity < Severity::Error), "{}", path.display());
    source
}

/// Every model at strengths 2 and 3.
fn peers() -> Vec<Peer> {
    let table = std::fs::read_to_string(corpus().join("covering/peers.csv")).expect("the peers' sizes");
    let lines = table.lines().skip(1).map(|line| line.split(',').collect_vec()).collect_vec();
    let peer = |(model, strength): (&str, usize)| {
        let line = lines.iter().find(|line| line[0] == model && line[1] == strength.to_string());
        let size = |column: usize| line.and_then(|line| line[column].parse().ok());
        Peer { model: model.into(), strength, pict: size(2), best: size(3) }
    };
    lines.iter().map(|line| line[0]).unique().cartesian_product([2, 3]).map(peer).collect()
}

/// The size of the checked array, and whether the model has constraints.
fn size(peer: &Peer, effort: Effort) -> (usize, bool) {
    let source = read(&corpus().join("covering").join(&peer.model));
    let cases = cover(source.base(), peer.strength, effort);
    checker::check(source.base(), &cases, peer.strength);
    println!("{} at {}: {} rows, PICT {:?}, best {:?}", peer.model, peer.strength, cases.len(), peer.pict, peer.best);
    assert!(peer.pict.is_none_or(|pict| cases.len() <= pict), "more rows than PICT");
    (cases.len(), !source.base().items_in_order(Item::constrains).is_empty())
}

fn geometric_mean(ratios: impl Iterator<Item = (usize, usize)>) -> f64 {
    let logs = ratios.map(|(ours, theirs)| (ours as f64 / theirs as f64).ln()).collect_vec();
    let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    println!("geometric mean of {} ratios: {mean:.3}", logs.len());
    mean
}

#[test]
#[ignore = "reads the corpus"]
fn corpus_arrays_of_the_quick_models_are_complete_and_no_larger_than_picts() {
    let is_quick = |peer: &&Peer| {
        !peer.model.contains("busybox") && (peer.strength == 2 || peer.pict.is_some_and(|rows| rows < 200))
    };
    let sizes = peers().iter().filter(is_quick).map(|peer| size(peer, Effort::Normal)).collect_vec();
    assert!(sizes.len() > 40);
}

#[test]
#[ignore = "reads the corpus, and takes a minute in a release build"]
fn all_models_at_normal_effort() {
    let ratios = peers().into_iter().filter_map(|peer| Some(size(&peer, Effort::Normal).0).zip(peer.pict));
    assert!(geometric_mean(ratios) <= 0.88);
}

#[test]
#[ignore = "reads the corpus, and takes ten minutes in a release build"]
fn all_models_at_high_effort() {
    let means = [2, 3].map(|strength| {
        let peers = peers().into_iter().filter(|peer| peer.strength == strength);
        geometric_mean(peers.filter_map(|peer| {
            let (rows, is_constrained) = size(&peer, Effort::High);
            Some(rows).filter(|_| is_constrained).zip(peer.best)
        }))
    });
    assert!(means[0] <= 1.05 && means[1] <= 1.10, "{means:?}");
}

#[test]
#[ignore = "reads the corpus, and takes minutes in a release build"]
fn feature_models_at_high_effort() {
    for (model, published) in [("busybox-1.18.0", 31), ("ecos-ea2468", 74), ("financial-services-2018-05-09", 4423)] {
        let source = read(&corpus().join(format!("uvl/models/{model}.uvl")));
        let cases = cover(source.base(), 2, Effort::High);
        checker::check(source.base(), &cases, 2);
        println!("{model}: {} rows, YASA {published}", cases.len());
        assert!(cases.len() <= published);
    }
}
