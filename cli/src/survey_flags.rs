//! The commands that make and analyse a survey.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use raisweep_engine::{AnalyseSurvey, CreateSurvey, Result};

use crate::flags::count;
use crate::list_flags::{ListFlags, ModelFlags};

pub const SURVEY_HELP: &str = "\
Examples:
  raisweep survey create ratings.csv --user u42 u7 --items movies.csv --min-neighbours 1 --out pilot
  raisweep survey create ratings.csv --all --rai 90,30 --social messages.csv --out study
  raisweep demo --social --out tour && raisweep survey analyse tour/survey --out findings";

const CREATE_HELP: &str = "\
Each value of each cut is a variant, and so is the full history: at most 12 in all. Without any cut,
it is --rai 365,182.5,90,60,30.

It writes:
  DIR/forms/      a form and a sheet for each participant, to hand out
  DIR/key.json    which variants proposed each item, to keep and back up
  DIR/answers/    an empty folder, for the files that come back";

#[derive(Debug, Subcommand)]
pub enum SurveyCommand {
    /// Make each participant's blind list, as a form and a sheet, and the key to them
    #[command(after_help = CREATE_HELP)]
    Create(Box<CreateFlags>),
    /// Compare the variants by the participants' answers
    #[command(alias = "analyze")]
    Analyse(AnalyseFlags),
}

#[derive(Debug, Args)]
pub struct CreateFlags {
    #[command(flatten)]
    lists: ListFlags,
    /// Write the survey to this folder. It never replaces another
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Decides the order of each list [default: drawn at random, and kept in the key]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the variants and the participants as JSON
    #[arg(long)]
    pub json: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    threads: Option<NonZeroU32>,
    #[command(flatten)]
    model: ModelFlags,
}

impl CreateFlags {
    pub fn into_create(self) -> Result<CreateSurvey> {
        let Self { lists, out, seed, threads, model, .. } = self;
        let ((data, plan), (users, lists)) = (model.into_model()?, lists.into_lists());
        Ok(CreateSurvey { data, plan, users, lists, seed, out, threads })
    }
}

#[derive(Debug, Args)]
pub struct AnalyseFlags {
    /// The --out folder of `survey create`, or its key.json
    survey: PathBuf,
    /// Saved forms and filled-in sheets, or folders of them [default: the survey's answers folder]
    answers: Vec<PathBuf>,
    /// Write report.html, its figures and tables, and analysis.json to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print JSON, with each participant's means and every faulty answer
    #[arg(long)]
    pub json: bool,
    /// Replace a report.html or analysis.json that raisweep didn't write
    #[arg(long)]
    overwrite: bool,
}

impl AnalyseFlags {
    pub fn into_analyse(self) -> AnalyseSurvey {
        let Self { survey, answers, out, overwrite, .. } = self;
        AnalyseSurvey { survey, answers, out, overwrite }
    }
}
