//! Every regime and back end, forced in turn, against Eq. 3 as the paper writes it.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::num::NonZeroU32;

use fastrand::Rng;
use raisweep_common::store::{Columns, ItemId, Names, Store, Summary, UserId};
use raisweep_common::{
    Case, Cut, Goal, Grid, K, Kind, Level, ModelKind, Monitor, Plan, Rating, Scale, Tally, Target,
    Timestamp, Trial, Window,
};

use crate::kernels::Kernels;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::{PanelScale, Ratings, Search, Shard};
use crate::simd::Backend;
use crate::sparse::Sparse;

struct Shape {
    users: u32,
    items: u32,
    levels: Level,
    /// The share of ratings at the top level, where sums overflow soonest.
    top_share: f64,
    /// The levels are so many of the scale's apart, except for a few ratings of every 40th user.
    step: Level,
}

const fn shape(users: u32, items: u32, levels: Level, top_share: f64) -> Shape {
    Shape { users, items, levels, top_share, step: 1 }
}

/// Between them: every width of cell, runs and stretches that are full, panels that are not,
/// pairs whose integers outgrow `f64` and `i64`, a catalogue that is too large to be packed, and
/// stray ratings with each of those.
const SHAPES: [Shape; 15] = [
    shape(90, 12, 2, 0.0),
    shape(140, 40, 5, 0.3),
    shape(70, 90, 10, 0.0),
    shape(12, 2_000, 11, 0.9),
    shape(12, 1_500, 15, 0.95),
    shape(70, 60, 16, 0.1),
    shape(10, 2_500, 2_001, 0.8),
    shape(70, 30, 32_767, 0.8),
    shape(6, 6_000, 32_767, 0.5),
    shape(6, 140_000, 5, 0.3),
    Shape { step: 1_000_000, ..shape(90, 30, 5, 0.2) },
    Shape { step: 4, ..shape(130, 40, 10, 0.0) },
    Shape { step: 20_000, ..shape(70, 60, 100, 0.1) },
    Shape { step: 2, ..shape(8, 6_000, 30_000, 0.5) },
    Shape { step: 10_000, ..shape(6, 140_000, 5, 0.3) },
];

/// Of a larger catalogue, only so many items are rated, evenly spaced.
const MOST_RATED: u32 = 10_000;

fn generate(shape: &Shape, rng: &mut Rng) -> Store {
    let (mut starts, mut items, mut levels, mut times) = (vec![0], vec![], vec![], vec![]);
    for user in 0..shape.users {
        let mut rated: Vec<_> = (0..shape.items)
            .step_by(shape.items.div_ceil(MOST_RATED) as usize)
            .map(ItemId)
            .collect();
        rng.shuffle(&mut rated);
        let count = rng.usize(1..=rated.len());
        let mut time = 0;
        for &item in &rated[..count] {
            items.push(item);
            let is_top = rng.f64() < shape.top_share;
            let level = if is_top { shape.levels } else { rng.u32(1..=shape.levels) };
            let is_stray = user % 40 == 1 && rng.usize(..count) < 3;
            levels.push(level * shape.step - Level::from(is_stray && shape.step > 1));
            times.push(Timestamp(time));
            time -= if rng.usize(..count) < 3 { rng.i64(0..50) * 86_400_000 } else { 1 };
        }
        starts.push(items.len() as u64);
    }
    let summary = Summary {
        users: shape.users.into(),
        items: shape.items.into(),
        ratings: items.len() as u64,
        repeats: 0,
        scale: Some(Scale {
            lowest: Rating(0),
            step: Rating(1),
            levels: (shape.levels * shape.step).into(),
        }),
        oldest: Timestamp(0),
        newest: Timestamp(0),
    };
    let (user_names, item_names) = (Names::default(), Names::default());
    Columns { summary, starts, items, levels, times, off_scale: vec![], user_names, item_names }
        .into()
}

/// A setting, then a neighbour in it: user, weight, overlap, and deviation on the hidden item.
type Found = (u16, UserId, i32, u32, Option<i64>);

fn cut_in<'c>(case: &'c Case, setting: u16) -> &'c Cut {
    case.cuts.iter().find(|cut| cut.span.range().contains(&setting.into())).unwrap()
}

/// Each case's neighbours, from deviations scaled to whole numbers.
fn naive(users: &[Case], cases: &[Case], plan: &Plan) -> Vec<BTreeSet<Found>> {
    let mut found = vec![BTreeSet::new(); cases.len()];
    for setting in 0..plan.cuts[0].size() {
        let centred = |case: &Case| -> HashMap<u32, i128> {
            let levels = &case.history.levels[..cut_in(case, setting).length as usize];
            let (count, sum) =
                (levels.len() as i128, levels.iter().map(|&l| i128::from(l)).sum::<i128>());
            let pairs = case.history.items.iter().zip(levels);
            pairs.map(|(item, &level)| (item.0, count * i128::from(level) - sum)).collect()
        };
        let all = Vec::from_iter(users.iter().map(centred));
        for (case, found) in cases.iter().zip(&mut found) {
            let ours = &all[case.user.0 as usize];
            for (other, theirs) in
                users.iter().zip(&all).filter(|(other, _)| other.user != case.user)
            {
                let shared: Vec<_> =
                    ours.iter().filter_map(|(item, x)| Some((x, theirs.get(item)?))).collect();
                let sum = |term: fn(i128, i128) -> i128| {
                    shared.iter().map(|(x, y)| term(**x, **y)).sum::<i128>() as f64
                };
                let similarity = sum(|x, y| x * y) / (sum(|x, _| x * x) * sum(|_, y| y * y)).sqrt();
                let weight = (2f64.powi(30) * similarity).round_ties_even() as i32;
                let count = theirs.len() as i128;
                let deviation = theirs
                    .get(&case.item.0)
                    .map(|y| ((y << 33) + count).div_euclid(2 * count) as i64);
                if weight > 0 && shared.len() >= plan.min_overlap.get() as usize {
                    found.insert((setting, other.user, weight, shared.len() as u32, deviation));
                }
            }
        }
    }
    found
}

/// Checks a way to weigh all targets, in one pass, on all shapes.
fn check(mut weigh: impl FnMut(&Shard, &mut [Neighbourhood], Pass)) {
    let mut rng = Rng::with_seed(1);
    let options = [1, 1, 3].into_iter().cycle().zip([3, 1].into_iter().cycle());
    for (shape, (min_overlap, hidden)) in SHAPES.iter().zip(options) {
        let store = generate(shape, &mut rng);
        let plan = Plan {
            cuts: vec![Grid::parse(Kind::Rai, "40d,20d,5d").unwrap()],
            ks: vec![K::All, K::Best(NonZeroU32::MAX)],
            min_ratings: Some(NonZeroU32::MIN),
            min_overlap: NonZeroU32::new(min_overlap).unwrap(),
            ..Plan::default()
        };
        let (data, window) =
            ((store.into(), Default::default()), Window::Last(NonZeroU32::new(hidden).unwrap()));
        let trial = Trial::new(data, &plan, ModelKind::Pearson, window, Goal::Test).unwrap();
        let shard = Shard::prepare(&trial, 0..shape.users, [Search::of_plan(&plan)], true, None)
            .unwrap()
            .remove(0);
        assert_eq!(shard.panel_scale.step, shape.step, "{} levels", shape.levels);
        assert!(shape.step == 1 || !shard.panel_scale.strays().is_empty());
        let users: Vec<_> = (0..shape.users).map(UserId).collect();
        let users = Target::all(&trial, &users).unwrap();
        let cases: Vec<_> = users.iter().flat_map(|user| user.cases(0)).collect();
        let mut targets: Vec<_> =
            cases.iter().map(|&case| Neighbourhood::new(case, &shard)).collect();
        weigh(&shard, &mut targets, Pass::Raters);
        for target in &mut targets {
            target.flush_totals();
            target.totals = None;
        }
        weigh(&shard, &mut targets, Pass::Others);

        let expected = naive(&Vec::from_iter(users.iter().map(Target::any_case)), &cases, &plan);
        assert!(expected.iter().flatten().any(|found| found.4.is_some()));
        for (target, expected) in targets.into_iter().zip(expected) {
            let evidence = target.into_evidence();
            let mut found = Vec::new();
            let mut totals = vec![Tally::default(); shard.grid.size().into()];
            for n in &evidence.best {
                for setting in n.span.start..n.span.end {
                    let deviation = n.rated.then_some(n.deviation);
                    found.push((
                        setting,
                        n.rank.user(),
                        n.rank.weight().0,
                        n.rank.overlap(),
                        deviation,
                    ));
                    totals[usize::from(setting)] += n.tally();
                }
            }
            found.sort();
            assert_eq!(found, Vec::from_iter(expected), "{} levels", shape.levels);
            for (from, change) in evidence.changes {
                totals[from.into()..].iter_mut().for_each(|total| *total -= change);
            }
            assert!(
                totals.iter().all(|total| *total == Tally::default()),
                "{} levels",
                shape.levels
            );
        }
    }
}

#[test]
fn panels_take_the_finer_scale_if_many_users_need_it() {
    let store = generate(&shape(1, 9, 4_000_001, 0.0), &mut Rng::with_seed(1));
    let (stars, tenths) = ([1, 1_000_001, 4_000_001], [1, 1_000_001, 2_100_001]);
    let step = |with_tenths: usize| {
        let levels = |user| if user < with_tenths { &tenths } else { &stars };
        let of_user = |user| Ratings { items: &[ItemId(0); 3], levels: levels(user) };
        let stray = Ratings { items: &[ItemId(0)], levels: &[2_333_334] };
        let users = Vec::from_iter((0..100).map(of_user).chain([stray]));
        PanelScale::choose(&users, store.summary(), &store.summary().scale.unwrap()).step
    };
    assert_eq!([0, 1, 10, 40].map(step), [1_000_000, 1_000_000, 100_000, 100_000]);
}

fn check_dense(name: &str) {
    let Some(backend) = Backend::named(name) else {
        // Past the test runner's capture, so that it is seen.
        return writeln!(std::io::stderr(), "SKIPPED: this CPU can't run the {name} back end")
            .unwrap();
    };
    let (mut kernels, monitor) = (Kernels::new(backend), &Monitor::default());
    check(|shard, targets, pass| {
        let targets = targets.iter_mut().collect();
        let mut targets = kernels.weigh_strays(shard, targets, pass, monitor).unwrap();
        kernels.dense.weigh(shard, shard.lanes(), &mut targets, pass, monitor).unwrap();
    });
}

fn check_sparse(raters: fn(&mut Sparse, &Shard, &mut Neighbourhood)) {
    let mut sparse = Sparse::default();
    check(|shard, targets, pass| {
        let weigh = if pass == Pass::Raters { raters } else { Sparse::others };
        targets.iter_mut().for_each(|target| weigh(&mut sparse, shard, target));
    });
}

#[test]
fn dense_portable() {
    check_dense("portable");
}

#[test]
fn dense_avx2() {
    check_dense("avx2");
}

#[test]
fn dense_avx512() {
    check_dense("avx512");
}

#[test]
fn sparse_by_columns() {
    check_sparse(|sparse, shard, target| {
        sparse.raters_by_columns(shard, &mut [target], &Monitor::default()).unwrap()
    });
}

#[test]
fn sparse_by_histories() {
    check_sparse(Sparse::raters_by_histories);
}
