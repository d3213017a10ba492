//! Compressed files: known by their first bytes when read, and by their name when written.

use std::io::{self, Read, Write};
use std::path::Path;

/// A way to compress a stream. In each, streams may follow one another in one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
    /// `.bz2`
    Bzip2,
    /// `.xz`
    Xz,
}

impl Compression {
    pub(crate) fn of_start(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    /// The compression that a file's extension asks for.
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            "bz2" => Some(Self::Bzip2),
            "xz" => Some(Self::Xz),
            _ => None,
        }
    }

    pub(crate) fn unpack<'a>(
        self,
        packed: impl Read + Send + 'a,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(packed)?;
                // The largest window that `zstd --long` writes. By default, 27 is the limit.
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
            Self::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(liblzma::read::XzDecoder::new_multi_decoder(packed)),
        })
    }

    /// Compresses `bytes` as a complete stream, at a level chosen for speed.
    pub fn pack(self, bytes: &[u8]) -> Vec<u8> {
        fn through<W: Write>(
            mut packer: W,
            bytes: &[u8],
            finish: fn(W) -> io::Result<Vec<u8>>,
        ) -> io::Result<Vec<u8>> {
            packer.write_all(bytes).and_then(|()| finish(packer))
        }
        match self {
            Self::Gzip => through(
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3)),
                bytes,
                |w| w.finish(),
            ),
            Self::Zstd => zstd::encode_all(bytes, 3),
            Self::Bzip2 => {
                through(bzip2::write::BzEncoder::new(Vec::new(), Default::default()), bytes, |w| {
                    w.finish()
                })
            }
            Self::Xz => {
                through(liblzma::write::XzEncoder::new(Vec::new(), 1), bytes, |w| w.finish())
            }
        }
        .expect("memory takes any write")
    }
}

/// A file's extension in lower case, without that of its compression: `csv` for `a.CSV.gz`.
pub fn extension(path: &Path) -> String {
    let plain =
        if Compression::of_name(path).is_some() { path.with_extension("") } else { path.into() };
    plain.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
