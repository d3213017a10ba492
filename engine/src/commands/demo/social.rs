//! `raisweep demo --social`: a sweep, a list, its explanation and a survey, in a generated network.

use std::num::NonZeroU32;
use std::path::Path;

use fastrand::Rng;
use raisweep_common::{Error, Monitor, Plan, Result};
use raisweep_files::{Privacy, Scratch};
use raisweep_report::survey::{Created, Key, Participant, TOP_SCORE};
use raisweep_report::{Explanation, Recommendations, Tour};

use super::world::{Market, Traits, World, roughly_normal};
use super::{Demo, ROWS};
use crate::commands::survey::{INTERVALS, SurveyFolder, read_key};
use crate::output::{remove, write};
use crate::{AnalyseSurvey, CreateSurvey, Data, Explain, ListOptions, Recommend, Resources, Sweep};

const USERS: usize = 2_000;
/// Users rate most of this small catalogue, which leaves them little to choose.
const MARKET: Market = Market { users: USERS, items: 120, offers: 1 };
/// The number of people whom each user writes to, who are all used as influencers. With the paper's
/// 8, too few would have rated an item since their pause.
const FRIENDS: usize = 25;
/// The number of random users from whom a user's friends are picked, by closeness of taste.
const ACQUAINTANCES: usize = 150;
const PARTICIPANTS: usize = 40;
/// A category for each of an item's three traits.
const CATEGORIES: [&str; 3] = ["Comedy", "Drama", "Thriller"];
const LISTS: ListOptions = ListOptions {
    top: NonZeroU32::new(5).unwrap(),
    per_category: false,
    min_neighbours: None,
    as_of: None,
};

impl Demo {
    /// Generates ratings, messages and categories, and runs the social recommender's commands on
    /// them. A folder also gets those files, and the survey with its simulated answers.
    pub fn tour(&self, monitor: &Monitor) -> Result<Tour> {
        let drift = match self.drift {
            true => "Drift is planted at pauses longer than 60 days.",
            false => "No drift is planted.",
        };
        monitor.note(format!(
            "These ratings, messages and titles are synthetic, and the survey's answers are \
             simulated. {drift} Every step uses --influencers-per-category {FRIENDS}."
        ));
        let mut rng = Rng::with_seed(self.seed);
        let world = World::new(&MARKET, self.drift, &mut rng);
        let scratch = Scratch::create()?;
        let folder = self.output.folder.as_deref().unwrap_or(scratch.path());
        let [ratings, social, categories] =
            [ROWS, "messages.csv", "items.csv"].map(|name| folder.join(name));
        let mut data = Data::at(&ratings);
        (data.side.social, data.side.categories) = (Some(social.clone()), Some(categories.clone()));

        let (messages, catalogue) = (messages(&world, &mut rng), catalogue(&world));
        let rows = world.ratings_csv();
        let files = [(&*ratings, &*rows), (&social, &messages), (&categories, &catalogue)];
        let sweep = Sweep::new(vec![data.clone()], plan(INTERVALS)?);
        let sweep = self.write_and_sweep(&files, sweep, " --social", monitor)?;
        // The remaining steps are quick and run silently, since they would only repeat how the
        // files are read.
        let (recommendations, explanation) = explained_list(&data)?;
        monitor.check()?;
        let study = folder.join("survey");
        let key = self.survey(data, &study)?;
        simulate_answers(&key, &world, &mut rng, &SurveyFolder(&study).answers())?;
        let out = self.output.folder.as_ref().map(|_| study.join("analysis"));
        let analysis = AnalyseSurvey { survey: study, answers: Vec::new(), out, overwrite: false };
        let analysis = analysis.run(monitor)?;
        Ok(Tour { sweep, recommendations, explanation, survey: Created { key }, analysis })
    }

    fn survey(&self, data: Data, out: &Path) -> Result<Key> {
        let (folder, silent) = (SurveyFolder(out), Monitor::default());
        remove_simulated(folder)?;
        let survey = CreateSurvey {
            data,
            plan: plan(INTERVALS)?,
            users: Some((1..=PARTICIPANTS).map(|user| format!("u{user}")).collect()),
            lists: LISTS,
            seed: Some(self.seed),
            out: out.into(),
            threads: None,
        };
        let key = Key { simulated: true, ..survey.key(&silent)? };
        folder.write(&key, &survey.privacy(), &silent)?;
        Ok(key)
    }
}

fn plan(intervals: &str) -> Result<Plan> {
    let mut plan = Plan::default();
    plan.set("rai", intervals).map_err(Error::Request)?;
    plan.set("influencers-per-category", &FRIENDS.to_string()).map_err(Error::Request)?;
    Ok(plan)
}

/// Returns the first user's list, and the explanation of its first item.
fn explained_list(data: &Data) -> Result<(Recommendations, Explanation)> {
    let (plan, user, silent) = (plan("60d")?, String::from("u1"), Monitor::default());
    let recommend = Recommend {
        data: data.clone(),
        plan: plan.clone(),
        users: Some(vec![user.clone()]),
        lists: LISTS,
        out: None,
        overwrite: false,
        keep_rows: true,
        resources: Resources::default(),
    };
    let list = recommend.run(&silent)?;
    let explain = Explain {
        data: data.clone(),
        plan,
        user,
        item: list.rows.first_item(),
        as_of: None,
        threads: None,
    };
    Ok((list, explain.run(&silent)?))
}

/// Generates the CSV of messages. Users write most to the friends whose present tastes are closest
/// to theirs.
fn messages(world: &World, rng: &mut Rng) -> String {
    let mut text = String::from("sender,receiver,count\n");
    for (sender, taste) in world.tastes.iter().enumerate() {
        let others = (0..ACQUAINTANCES).map(|_| rng.usize(..USERS));
        let mut others = Vec::from_iter(others.filter(|&other| other != sender));
        let distance = |other: usize| {
            taste.0.iter().zip(world.tastes[other].0).map(|(a, b)| (a - b).abs()).sum::<f64>()
        };
        others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        others.dedup();
        for (rank, friend) in others.into_iter().take(FRIENDS).enumerate() {
            text += &format!("u{},u{},{}\n", sender + 1, friend + 1, 2 * FRIENDS - rank);
        }
    }
    text
}

/// Generates the CSV of titles and categories. An item's category is that of its strongest trait.
fn catalogue(world: &World) -> String {
    let row = |(Traits(traits), item): (&Traits, u32)| {
        let strongest = (0..traits.len()).max_by(|&a, &b| traits[a].total_cmp(&traits[b]));
        format!("i{item},Film {item},{}\n", CATEGORIES[strongest.unwrap_or(0)])
    };
    format!("item,title,category\n{}", String::from_iter(world.items.iter().zip(1..).map(row)))
}

/// Writes each participant's answers, which follow their present taste with about a point of noise.
fn simulate_answers(key: &Key, world: &World, rng: &mut Rng, folder: &Path) -> Result<()> {
    let place = |id: &str| id[1..].parse::<usize>().expect("the ids are generated") - 1;
    let top = f64::from(TOP_SCORE);
    for handout in key.handouts() {
        let participant = handout.participant;
        let taste = world.tastes[place(&participant.id)];
        let scores = participant.items.iter().map(|item| {
            let score =
                top / 2.0 + 2.0 * taste.liking(&world.items[place(&item.id)]) + roughly_normal(rng);
            score.round().clamp(0.0, top) as u8
        });
        let sheet = handout.to_simulated_sheet(scores);
        let path = folder.join(answer_file(&participant.file));
        write(&path, sheet.as_bytes(), &Privacy::default())?.commit_unsynced()?;
    }
    Ok(())
}

fn answer_file(form: &str) -> String {
    format!("simulated-{form}.csv")
}

/// Removes an earlier demo's survey, so that the demo can run again. A real survey is left alone,
/// and makes the demo fail.
fn remove_simulated(folder: SurveyFolder) -> Result<()> {
    if !read_key(&folder.key()).is_ok_and(|key| key.simulated) {
        return Ok(());
    }
    for user in 1..=PARTICIPANTS {
        let file = Participant::file_name(&format!("u{user}"), user);
        let forms = ["html", "csv"].map(|kind| folder.forms().join(&file).with_extension(kind));
        for path in forms.into_iter().chain([folder.answers().join(answer_file(&file))]) {
            remove(&path)?;
        }
    }
    remove(&folder.key())
}
