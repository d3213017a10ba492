//! From what the user named (a file, a folder, an archive or a pipe) to streams of bytes.

mod folder;
mod partition;
mod pick;
mod plain_file;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use encoding_rs_io::DecodeReaderBytesBuilder;
use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Progress, Result, listed};
use raisweep_files::Scratch;
use zip::ZipArchive;

use self::folder::Folder;
pub(crate) use self::partition::Partition;
pub(crate) use self::pick::is_hidden;
pub(crate) use self::plain_file::PlainFile;
use crate::{Compression, Frame};

const ZIP: &[u8] = b"PK\x03\x04";
const PARQUET: &[u8] = b"PAR1";
/// The number of leading bytes that tell one kind of file from another.
const START: u64 = 12;

type Stream<'a> = Box<dyn Read + Send + 'a>;

/// The files that make one dataset.
#[derive(Default)]
pub struct Input {
    pub(crate) members: Vec<Member>,
    /// Temporary copies of pipes, which are deleted when the input is dropped.
    spools: Vec<Scratch>,
    /// The folders that were named.
    folders: Vec<Folder>,
    /// Each folder or archive, with those of its files that are not read.
    unread: Vec<(PathBuf, Vec<String>)>,
}

/// One file of an input: a file on disk, an archive's entry, a pipe or a frame.
pub(crate) struct Member {
    /// The file's name in messages.
    pub name: PathBuf,
    /// The path on disk of the file, or of its archive.
    real: PathBuf,
    /// The file's size in bytes if that is known, or a frame's number of rows.
    pub size: Option<u64>,
    pub partitions: Vec<Partition>,
    place: Place,
}

enum Place {
    File,
    Zip(Arc<Mutex<ZipArchive<File>>>, usize),
    /// A pipe, which is `None` once it has been read.
    Pipe(Mutex<Option<Stream<'static>>>),
    Frame(Frame),
}

/// A member's contents, unpacked.
pub(crate) enum Contents<'a> {
    /// UTF-8, or whatever bytes the file has, without a byte-order mark. The same text comes as
    /// a file too, if it can be read from any place.
    Text(Stream<'a>, Option<PlainFile<'a>>),
    Parquet(File),
    /// A frame, with the monitor that is told of its rows as they are read.
    Frame(&'a Frame, &'a Monitor),
}

impl Input {
    /// Finds the ratings files at these paths; `-` is standard input. With `twice`, a pipe is copied
    /// to a temporary file, so that it can be read again.
    pub fn open(paths: &[&Path], twice: bool) -> Result<Self> {
        let mut input = Self::default();
        for &path in paths {
            match Self::real_path(path) {
                _ if path == "-" => {
                    input.add_pipe("standard input".as_ref(), Box::new(io::stdin()), twice)
                }
                real if real.is_dir() => input.add_folder(path),
                real if real.is_file() && !shares_position(real) => input.add_file(path, real),
                real => input.add_pipe(
                    path,
                    Box::new(File::open(real).map_err(Error::io("read", path))?),
                    twice,
                ),
            }?;
        }
        Ok(input)
    }

    /// A table in memory.
    pub fn of_frame(frame: &Frame) -> Self {
        let (size, place) = (Some(frame.rows() as u64), Place::Frame(frame.clone()));
        let member = Member::new(Frame::LABEL.as_ref(), "".as_ref(), size, place);
        Self { members: vec![member], ..Self::default() }
    }

    /// What `path` stands for in the file system.
    pub fn real_path(path: &Path) -> &Path {
        if path == "-" { "/dev/stdin".as_ref() } else { path }
    }

    /// The files on disk that are read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.members.iter().map(|member| member.real.as_path())
    }

    /// The store's file, if the input is a store and not ratings files.
    pub fn store(&self) -> Result<Option<&Path>> {
        match self
            .members
            .iter()
            .find(|member| Store::is_at(&member.real) && member.is_rereadable())
        {
            Some(store) if self.members.len() > 1 => Err(store
                .fault("a store can't be joined with other files; import its source with them")),
            store => Ok(store.map(|member| member.real.as_path())),
        }
    }

    /// The input's size on disk, unless a part of it is a pipe.
    pub fn bytes(&self) -> Option<u64> {
        self.members.iter().map(|member| member.size).sum()
    }

    /// Names the files of a folder or archive that are left out. Unless their names say that they
    /// hold no ratings, that is a warning.
    pub fn tell_of_unread_files(&self, monitor: &Monitor) {
        for (path, files) in &self.unread {
            let (companions, others): (Vec<_>, Vec<_>) =
                files.iter().partition(|file| pick::is_companion(file));
            if !others.is_empty() {
                monitor.warn(format!(
                    "{}: these files are not read: {}. To read them too, name all the files to `raisweep import`",
                    path.display(),
                    listed(others)
                ));
            }
            if !companions.is_empty() {
                monitor.note(format!("{}: not needed are {}", path.display(), listed(companions)));
            }
        }
    }

    /// Refuses new files that would later be read as, or instead of, a folder's ratings.
    pub fn check_outputs(&self, outputs: &[&Path]) -> Result<()> {
        for folder in &self.folders {
            if let Some(output) = folder.first_conflicting_output(outputs) {
                let (output, folder) = (output.display(), folder.path.display());
                return Err(Error::Request(format!(
                    "{output} would later be taken for data of the input folder {folder}; write it \
                     outside that folder"
                )));
            }
        }
        Ok(())
    }

    /// The places of the ratings among the files of the folder or archive at `path`.
    fn pick(&mut self, path: &Path, files: &[String]) -> Result<Vec<usize>> {
        let picked = pick::ratings_among(files).map_err(Error::data(path))?;
        self.unread.push((path.into(), pick::unread(files, &picked)));
        Ok(picked)
    }

    fn add_folder(&mut self, path: &Path) -> Result<()> {
        let folder = Folder::list(path).map_err(Error::io("read", path))?;
        folder.check_table_above().map_err(Error::data(path))?;
        for name in self.pick(path, &folder.files)?.into_iter().map(|at| &folder.files[at]) {
            let (file, first) = (path.join(name), self.members.len());
            self.add_file(&file, &file)?;
            for member in &mut self.members[first..] {
                member.partitions.splice(..0, Partition::all_of(name));
            }
        }
        self.folders.push(folder);
        Ok(())
    }

    fn add_file(&mut self, name: &Path, real: &Path) -> Result<()> {
        let open = || {
            let file = File::open(real)?;
            Ok((start_of(&file)?, file.metadata()?.len(), file))
        };
        let (start, size, file) = open().map_err(Error::io("read", name))?;
        if !start.starts_with(ZIP) {
            self.members.push(Member::new(name, real, Some(size), Place::File));
            return Ok(());
        }
        let broken = |cause| Error::data(name)(format!("the zip archive can't be read: {cause}"));
        let archive = ZipArchive::new(file).map_err(broken)?;
        let names: Vec<_> = archive
            .file_names_raw()
            .map(|name| String::from_utf8_lossy(name).into_owned())
            .collect();
        let archive = Arc::new(Mutex::new(archive));
        for at in self.pick(name, &names)? {
            let size =
                archive.lock().expect("no reader panics").by_index(at).map_err(broken)?.size();
            let name = name.join(names[at].trim_start_matches('/').replace(char::is_control, "?"));
            let member = Member::new(&name, real, Some(size), Place::Zip(Arc::clone(&archive), at));
            self.members.push(Member { partitions: Partition::all_of(&names[at]), ..member });
        }
        Ok(())
    }

    fn add_pipe(&mut self, name: &Path, pipe: Stream<'static>, twice: bool) -> Result<()> {
        let (start, mut pipe) = peek(pipe).map_err(Error::io("read", name))?;
        if twice || start.starts_with(ZIP) || Store::starts_like(&start) {
            let spool = Scratch::create()?;
            let (path, mut copy) = spool.create_file("pipe")?;
            io::copy(&mut pipe, &mut copy).map_err(Error::io("make a temporary copy of", name))?;
            self.add_file(name, &path)?;
            self.spools.push(spool);
        } else {
            self.members.push(Member::new(name, "".as_ref(), None, Place::Pipe(Some(pipe).into())));
        }
        Ok(())
    }
}

impl Member {
    fn new(name: &Path, real: &Path, size: Option<u64>, place: Place) -> Self {
        Self { name: name.into(), real: real.into(), size, partitions: Vec::new(), place }
    }

    pub fn fault(&self, problem: impl Into<String>) -> Error {
        Error::data(&self.name)(problem.into())
    }

    pub fn is_rereadable(&self) -> bool {
        !matches!(self.place, Place::Pipe(_))
    }

    /// Calls `take` with the unpacked contents, and reports the bytes read to the monitor.
    pub fn read<T>(
        &self,
        monitor: &Monitor,
        take: impl FnOnce(Contents) -> Result<T>,
    ) -> Result<T> {
        let (mut archive, mut on_disk) = (None, None);
        let packed: io::Result<Stream> = match &self.place {
            Place::File => File::open(&self.real)
                .map(|file| Box::new(Arc::clone(on_disk.insert(Arc::new(file)))) as Stream),
            Place::Zip(shared, at) => archive
                .insert(shared.lock().expect("no reader panics"))
                .by_index(*at)
                .map(|entry| Box::new(entry) as Stream)
                .map_err(io::Error::from),
            Place::Frame(frame) => return take(Contents::Frame(frame, monitor)),
            Place::Pipe(pipe) => {
                Ok(pipe.lock().expect("no reader panics").take().expect("a pipe is read once"))
            }
        };
        let contents = packed.and_then(|packed| self.unpack(packed, on_disk, monitor));
        take(contents.map_err(Error::io("read", &self.name))?)
    }

    /// `on_disk` is the file from which `packed` comes, unless that is an archive or a pipe.
    fn unpack<'a>(
        &self,
        packed: Stream<'a>,
        on_disk: Option<Arc<File>>,
        monitor: &'a Monitor,
    ) -> io::Result<Contents<'a>> {
        let (start, packed) = peek(Box::new(ProgressReader(packed, monitor)))?;
        let compression = Compression::of_start(&start);
        let (start, mut plain) = match compression {
            Some(compression) => peek(compression.unpack(packed)?)?,
            None => (start, packed),
        };
        if !start.starts_with(PARQUET) {
            let text =
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
            let file = on_disk.filter(|_| compression.is_none()).zip(self.size);
            let file = file.and_then(|(file, size)| PlainFile::new(file, &start, size, monitor));
            return Ok(Contents::Text(Box::new(text), file));
        }
        if matches!((&self.place, compression), (Place::File, None)) {
            return File::open(&self.real).map(Contents::Parquet);
        }
        // Parquet is read from its end.
        let mut spool = tempfile::tempfile()?;
        io::copy(&mut plain, &mut spool)?;
        Ok(Contents::Parquet(spool))
    }
}

/// Whether opening `path` again goes on from where the last reader stopped, as in a pipe. On macOS,
/// opening a descriptor's path duplicates the descriptor, even if that is a regular file's.
fn shares_position(path: &Path) -> bool {
    cfg!(target_os = "macos") && (path == "/dev/stdin" || path.starts_with("/dev/fd"))
}

fn start_of(bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(START).read_to_end(&mut start).map(|_| start)
}

/// A stream's first bytes, and the whole stream again.
fn peek(mut stream: Stream<'_>) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let start = start_of(&mut stream)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

struct ProgressReader<'a>(Stream<'a>, &'a Monitor);

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| self.1.tell(Progress::Advance(bytes as u64)))
    }
}
