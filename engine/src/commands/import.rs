//! `raisweep import`: ratings or a log to a column store.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use raisweep_common::store::Store;
use raisweep_common::{Monitor, Result};
use raisweep_files::Privacy;
use raisweep_formats::{Frame, Input, Options};

use crate::output::CheckedFile;
use crate::{data, resources};

/// Converts files of ratings or events to a store, which later commands open at once.
#[derive(Debug, Clone)]
pub struct Import {
    /// The files, which together make one dataset.
    pub files: Vec<PathBuf>,
    /// A table in memory, to take the files' place.
    pub frame: Option<Frame>,
    /// How to read the files.
    pub options: Options,
    /// The store's file. An earlier store there is replaced.
    pub out: PathBuf,
    /// Whether a file of another kind may be replaced too.
    pub overwrite: bool,
    /// Whether ratings on too fine a scale for a store are dropped, as a sweep drops them.
    /// Otherwise they are an error.
    pub may_drop_ratings: bool,
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Import {
    /// Writes the store, whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<()> {
        let paths: Vec<&Path> = self.files.iter().map(PathBuf::as_path).collect();
        let input = match &self.frame {
            Some(frame) => Input::of_frame(frame),
            None => Input::open(&paths, false)?,
        };
        data::check_options(&input, &self.options, &Default::default())?;
        let inputs = data::files(&paths, [&input]);
        let privacy = Privacy::of_inputs(inputs.iter().copied());
        let may_replace = self.overwrite || Store::is_at(&self.out);
        let out = CheckedFile::new(&self.out, &inputs, &privacy, may_replace)?;
        resources::pool(self.threads, input.bytes())?.install(|| {
            let store = match self.may_drop_ratings {
                true => data::load_with_usable_ratings(&input, &self.options, monitor)?.0,
                false => data::load(&input, &self.options, monitor)?,
            };
            let mut file = out.start()?;
            file.reserve(store.file_size()?);
            store.serialise_and_free(|bytes| monitor.check().and_then(|()| file.append(bytes)))?;
            file.commit()
        })?;
        monitor.note(format!("Wrote {}", self.out.display()));
        Ok(())
    }
}
