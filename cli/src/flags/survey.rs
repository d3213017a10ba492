//! The commands that make and analyse a survey.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use raisweep_engine::{AnalyseSurvey, CreateSurvey, Result};

use super::counts::ThreadsFlag;
use super::help;
use super::lists::{ListFlags, ModelFlags};

#[derive(Debug, Subcommand)]
pub enum SurveyCommand {
    /// Make each participant's blind list, as a form and a sheet, and the key to them
    #[command(after_help = help::SURVEY_CREATE)]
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
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    model: ModelFlags,
}

impl CreateFlags {
    pub fn into_create(self) -> Result<CreateSurvey> {
        let Self { lists, out, seed, threads, model, .. } = self;
        let ((users, lists), (data, plan)) = (lists.into_lists(model.as_of), model.into_model()?);
        Ok(CreateSurvey { data, plan, users, lists, seed, out, threads: threads.count })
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
