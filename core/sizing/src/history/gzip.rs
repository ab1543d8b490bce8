//! Unpacks gzip as it arrives, and passes other bytes through.
//!
//! flate2 needs `std`, which this crate must do without, so its own backend inflates and the framing is read here.

use allot_base::prelude::*;
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

use super::table::Refusal;

const LONGEST_HEADER: usize = 1 << 17;

type Output<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Refusal>;

#[derive(Default)]
pub(super) struct Unpacker {
    stage: Stage,
    /// Bytes that wait for the rest of a header or a trailer.
    held: Vec<u8>,
    checksum: crc32fast::Hasher,
}

#[derive(Default)]
enum Stage {
    #[default]
    Undecided,
    Plain,
    /// `cat` and `bgzip` put many members in one file, so each trailer leads back here.
    Header,
    Body(Box<InflateState>, Vec<u8>),
    Trailer,
}

impl Unpacker {
    pub fn feed(&mut self, bytes: &[u8], output: Output) -> Result<(), Refusal> {
        let joined;
        let mut rest = bytes;
        if !self.held.is_empty() {
            self.held.extend_from_slice(bytes);
            joined = core::mem::take(&mut self.held);
            rest = &joined;
        }
        while !rest.is_empty() {
            let Some(used) = self.step(rest, output)? else { break };
            rest = &rest[used..];
        }
        self.held.extend_from_slice(rest);
        Ok(())
    }

    pub fn finish(&mut self, output: Output) -> Result<(), Refusal> {
        match self.stage {
            Stage::Undecided | Stage::Plain => output(&self.held),
            Stage::Header if self.held.is_empty() => Ok(()),
            _ => Err(Refusal::new("the gzip data ends too soon", "copy or compress the file again")),
        }
    }

    /// The bytes used, or `None` when more are needed first.
    fn step(&mut self, bytes: &[u8], output: Output) -> Result<Option<usize>, Refusal> {
        let damaged = || Refusal::new("the gzip data is damaged", "copy or compress the file again");
        match &mut self.stage {
            Stage::Undecided if bytes.len() < 4 => Ok(None),
            Stage::Undecided => {
                refuse_other_packing(bytes)?;
                self.stage = if bytes.starts_with(&[0x1f, 0x8b]) { Stage::Header } else { Stage::Plain };
                Ok(Some(0))
            }
            Stage::Plain => output(bytes).map(|()| Some(bytes.len())),
            // Tape archives and some uploads pad with zeros.
            Stage::Header if bytes[0] == 0 => Ok(Some(1)),
            Stage::Header if bytes.iter().zip([0x1f, 0x8b, 8]).any(|(byte, magic)| *byte != magic) => Err(damaged()),
            Stage::Header => match header_length(bytes) {
                None if bytes.len() > LONGEST_HEADER => Err(damaged()),
                None => Ok(None),
                Some(length) => {
                    self.stage = Stage::Body(InflateState::new_boxed(DataFormat::Raw), vec![0; 1 << 16]);
                    Ok(Some(length))
                }
            },
            Stage::Body(state, buffer) => {
                let mut used = 0;
                loop {
                    let result = inflate(state, &bytes[used..], buffer, MZFlush::None);
                    used += result.bytes_consumed;
                    self.checksum.update(&buffer[..result.bytes_written]);
                    output(&buffer[..result.bytes_written])?;
                    let is_stuck = result.bytes_consumed + result.bytes_written == 0;
                    match result.status {
                        Ok(MZStatus::StreamEnd) => break,
                        Ok(_) | Err(MZError::Buf) if !is_stuck => {}
                        Ok(_) | Err(MZError::Buf) if used == bytes.len() => return Ok(Some(used)),
                        _ => return Err(damaged()),
                    }
                }
                self.stage = Stage::Trailer;
                Ok(Some(used))
            }
            Stage::Trailer if bytes.len() < 8 => Ok(None),
            Stage::Trailer => {
                self.stage = Stage::Header;
                let is_intact = bytes[..4] == core::mem::take(&mut self.checksum).finalize().to_le_bytes();
                if is_intact { Ok(Some(8)) } else { Err(damaged()) }
            }
        }
    }
}

fn refuse_other_packing(start: &[u8]) -> Result<(), Refusal> {
    let (kind, help) = match start {
        [b'P', b'K', 3, 4, ..] => ("a zip archive or a spreadsheet", "unpack it, or save the sheet as CSV"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("a spreadsheet", "save the sheet as CSV"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            ("compressed with bzip2", "pipe it in: `bzcat FILE | allot advise --history -`")
        }
        [0xfd, b'7', b'z', b'X', ..] => ("compressed with xz", "pipe it in: `xzcat FILE | allot advise --history -`"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            ("compressed with zstd", "pipe it in: `zstdcat FILE | allot advise --history -`")
        }
        _ => return Ok(()),
    };
    Err(Refusal::new(format!("the file is {kind}"), help))
}

fn header_length(bytes: &[u8]) -> Option<usize> {
    let [has_checksum, has_extra, has_name, has_comment] =
        [2, 4, 8, 16].map(|bit| bytes.get(3).is_some_and(|flags| flags & bit != 0));
    let mut length = 10;
    if has_extra {
        length += 2 + usize::from(u16::from_le_bytes([*bytes.get(10)?, *bytes.get(11)?]));
    }
    for _ in 0..u8::from(has_name) + u8::from(has_comment) {
        length += 1 + bytes.get(length..)?.iter().position(|byte| *byte == 0)?;
    }
    Some(length + 2 * usize::from(has_checksum)).filter(|length| *length <= bytes.len())
}
