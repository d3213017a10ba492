//! `raisweep survey create`: each participant's blind list.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Error, Grid, Kind, Listing, Monitor, NamedModel, Plan, Recommendation, Result, Setting,
};
use raisweep_files::Privacy;
use raisweep_report::survey::{Created, Item, Key, Participant, SurveyId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::SurveyFolder;
use crate::dataset::Dataset;
use crate::output::{input_paths, privacy_of};
use crate::recommender::{Audience, Recommender};
use crate::{Data, ListOptions};

/// The intervals of the paper's survey.
pub(crate) const INTERVALS: &str = "365,182.5,90,60,30";
/// A random seed is below 2^53, so that every reader of JSON can hold it exactly.
const SEEDS: u64 = 1 << 53;

/// A user's recommended items, each with the indexes of the variants that proposed it.
type Proposals = BTreeMap<ItemId, BTreeSet<usize>>;

/// Makes a form and a sheet for each participant, and a key for the researcher.
#[derive(Debug, Clone)]
pub struct CreateSurvey {
    /// The ratings.
    pub data: Data,
    /// The options for predicting. The variants are the full history and each value of each cut.
    /// Without a cut, the five intervals of the paper's survey are used.
    pub plan: Plan,
    /// The participants' user ids. `None` is everybody.
    pub users: Option<Vec<String>>,
    /// What goes into each variant's list.
    pub lists: ListOptions,
    /// The seed for the order of each participant's items. `None` draws a seed, which only the key
    /// records.
    pub seed: Option<u64>,
    /// The survey's folder, which must not already hold a survey.
    pub out: PathBuf,
    /// The number of threads. `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl CreateSurvey {
    /// Makes the lists, and writes the survey.
    pub fn run(&self, monitor: &Monitor) -> Result<Created> {
        let (key, folder) = (self.key(monitor)?, SurveyFolder(&self.out));
        folder.write(&key, &self.privacy(), monitor)?;
        let [forms, path, answers] = [folder.forms(), folder.key(), folder.answers()];
        monitor.note(format!("Wrote {}. Give each participant their own files", forms.display()));
        monitor.note(format!("Wrote {}. Back it up, and show it to none of them", path.display()));
        monitor.note(format!("Put their answers in {}, for `survey analyse`", answers.display()));
        Ok(Created { key })
    }

    /// The limit that the ratings and the side files set on who may read the forms.
    pub(crate) fn privacy(&self) -> Privacy {
        privacy_of(&input_paths(&self.data))
    }

    /// Makes every participant's list, and returns the survey's key without writing any file.
    pub(crate) fn key(&self, monitor: &Monitor) -> Result<Key> {
        let Self { data, plan, .. } = self;
        // Every variant has a cut's default, which is no half-life.
        let cuts = match plan.cuts.is_empty() {
            true => vec![Grid::parse(Kind::Rai, INTERVALS).map_err(Error::Request)?],
            false => plan.cuts.clone(),
        };
        let (plan, listing) =
            self.lists.settle(data, &Plan { cuts, ..plan.clone() }, NamedModel::Pearson)?;
        let variants = variants(&plan)?;
        SurveyFolder(&self.out).check_is_free()?;
        let (input, audience) =
            (data.open(false)?, Audience { ids: self.users.as_deref(), serves_unknown: false });
        let recommender = Recommender::load(data, &input, &plan, audience, self.threads, monitor)?;
        let dataset = &recommender.dataset;
        let mut proposals = proposals(&recommender, &plan, &variants, listing)?;

        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..SEEDS));
        let (mut participants, mut left_out, mut lacked) =
            (Vec::new(), Vec::new(), BTreeSet::new());
        for &user in &recommender.users {
            let id = escaped(dataset.store.user_name(user)?);
            let proposals = proposals.remove(&user).unwrap_or_default();
            let has_list = |place: &usize| proposals.values().any(|places| places.contains(place));
            if let Some(place) = (0..variants.len()).find(|place| !has_list(place)) {
                lacked.insert(place);
                left_out.push(id);
                continue;
            }
            let items = proposals.into_iter().map(|(id, places)| item(dataset, id, places));
            let mut items = items.collect::<Result<Vec<_>>>()?;
            // The order depends only on the seed and the ids, so it reveals nothing about the
            // variants.
            let own_seed = xxh3_64_with_seed(id.as_bytes(), seed);
            items.sort_by_cached_key(|item| xxh3_64_with_seed(item.id.as_bytes(), own_seed));
            let file = Participant::file_name(&id, participants.len() + 1);
            participants.push(Participant { id, file, items });
        }
        if participants.is_empty() {
            let lacked = Vec::from_iter(lacked.into_iter().map(|at| variants[at].to_string()));
            let lower =
                if listing.min_neighbours.get() > 1 { ", or lower --min-neighbours" } else { "" };
            return Err(Error::data(&data.path)(format!(
                "none of these users has a list from every variant (empty: {}); try milder cuts \
                 or other users{lower}",
                lacked.join(", ")
            )));
        }
        let hash = dataset.store.content_hash()?.to_string();
        Ok(Key {
            id: Some(survey_id(&hash, seed, &participants)),
            simulated: false,
            dataset: data.name.clone(),
            hash,
            release: env!("CARGO_PKG_VERSION").into(),
            options: self.options(&plan, listing),
            seed,
            variants: variants.iter().map(Setting::to_string).collect(),
            left_out,
            participants,
        })
    }

    /// Returns the options that the lists depend on, besides the ratings and the variants, for the
    /// key to record.
    fn options(&self, plan: &Plan, listing: Listing) -> BTreeMap<String, String> {
        let of_lists = [
            ("top", listing.top.to_string()),
            ("per-category", listing.per_category.to_string()),
            ("min-neighbours", listing.min_neighbours.to_string()),
        ];
        let of_lists =
            of_lists.into_iter().chain(listing.as_of.map(|time| ("as-of", time.to_string())));
        let spell = |path: &Path| path.display().to_string();
        let files = [("items", &self.data.side.items), ("exclude", &self.data.side.exclude)];
        let files =
            files.into_iter().filter_map(|(flag, path)| Some((flag, spell(path.as_ref()?))));
        let usual = Plan::default().entries();
        let of_plan = plan.entries_to_type().into_iter().filter(|entry| {
            !["holdout", "min-ratings"].contains(&entry.0) && !usual.contains(entry)
        });
        let all = of_plan.chain(self.data.entries(spell)).chain(files).chain(of_lists);
        all.map(|(flag, value)| (flag.into(), value)).collect()
    }
}

/// Returns the variants: the full history, and then each cut's values from the mildest.
fn variants(plan: &Plan) -> Result<Vec<Setting>> {
    let cuts = plan.cuts.iter().flat_map(|grid| grid.settings().skip(1));
    let variants = Vec::from_iter([Setting::Full].into_iter().chain(cuts));
    if variants.len() > Key::MOST_VARIANTS {
        return Err(Error::Request(format!(
            "a survey compares at most {} variants, and with the full history these are {}",
            Key::MOST_VARIANTS,
            variants.len()
        )));
    }
    Ok(variants)
}

fn proposals(
    recommender: &Recommender,
    plan: &Plan,
    variants: &[Setting],
    listing: Listing,
) -> Result<BTreeMap<UserId, Proposals>> {
    let mut all = BTreeMap::<_, Proposals>::default();
    for (place, &variant) in variants.iter().enumerate() {
        let mut plan = Plan { cuts: Vec::new(), ..plan.clone() };
        if let Setting::Cut(kind, value) = variant {
            plan.set(kind.key(), &kind.spell(value)).map_err(Error::Request)?;
        }
        let lists = recommender.lists(&plan, listing)?;
        let add = |lists: &[Recommendation], ()| {
            for one in lists {
                all.entry(one.user).or_default().entry(one.item).or_default().insert(place);
            }
            Ok(())
        };
        recommender.pool.install(|| lists.each(|_| Ok(()), add))?;
    }
    Ok(all)
}

/// Derives the survey's id from the data, the seed and each participant's items. Participants see
/// the id, so it must not depend on which variant proposed an item. Two surveys share an id only if
/// they ask the same people the same questions.
fn survey_id(data_hash: &str, seed: u64, participants: &[Participant]) -> SurveyId {
    let mut questions = String::from(data_hash);
    for participant in participants {
        for item in &participant.items {
            questions += &format!("\n{}\t{}", participant.id, item.id);
        }
    }
    SurveyId::from_hash(xxh3_64_with_seed(questions.as_bytes(), seed))
}

fn item(dataset: &Dataset, item: ItemId, variants: BTreeSet<usize>) -> Result<Item> {
    let Dataset { store, side_data, labels, .. } = dataset;
    let label = |text: &[u8]| String::from_utf8_lossy(text).replace(char::is_control, " ");
    let categories = side_data.categories_of(item).iter();
    Ok(Item {
        id: escaped(store.item_name(item)?),
        title: label(labels.title(item).unwrap_or_default()),
        category: Vec::from_iter(categories.map(|&one| label(labels.category(one)))).join(", "),
        variants: variants.into_iter().collect(),
    })
}

/// Returns an id as text that a browser will send back unchanged. An id that isn't plain text is
/// escaped, rather than cleaned as a label is, so that it stays distinct.
fn escaped(id: &[u8]) -> String {
    match str::from_utf8(id) {
        Ok(text) if !text.contains(char::is_control) => text.into(),
        _ => id.escape_ascii().to_string(),
    }
}
