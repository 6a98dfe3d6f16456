//! Reads the sizes of statics and stack values out of LLVM IR, where rustc lays both out as runs of bytes.

use anyhow::{Context, Result};

#[derive(Default)]
pub struct Program {
    /// The writable ones that it defines, with their bytes.
    pub statics: Vec<(Kind, u64)>,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The pool that holds an embassy task's future.
    Task,
    /// Outside the main RAM.
    Reclaimed,
    Other,
}

pub struct Frame {
    pub function: String,
    pub largest_bytes: u64,
    /// As if no two values shared their room, as many do in the end.
    pub total_bytes: u64,
}

impl Program {
    pub fn parse(ir: &str) -> Result<Self> {
        let mut program = Self::default();
        for line in ir.lines() {
            program.add(line).with_context(|| format!("cannot read this line of IR: {line:.200}"))?;
        }
        Ok(program)
    }

    fn add(&mut self, line: &str) -> Option<()> {
        if line.starts_with("define ") {
            let function = line.split_once('@')?.1.split_once('(')?.0.into();
            self.frames.push(Frame { function, largest_bytes: 0, total_bytes: 0 });
        } else if let Some((_, local)) = line.strip_prefix("  %").and_then(|line| line.split_once(" = alloca ")) {
            let (frame, bytes) = (self.frames.last_mut()?, type_bytes(local)?);
            (frame.largest_bytes, frame.total_bytes) = (frame.largest_bytes.max(bytes), frame.total_bytes + bytes);
        } else if line.starts_with('@')
            && let Some((head, rest)) = line.split_once(" global ")
            && !head.split(' ').any(|word| ["external", "constant", "appending"].contains(&word))
        {
            let kind = match head.split(' ').next()? {
                _ if rest.contains(r#", section ".dram2_uninit""#) => Kind::Reclaimed,
                name if name.contains("4POOL") => Kind::Task,
                _ => Kind::Other,
            };
            self.statics.push((kind, type_bytes(rest)?));
        }
        Some(())
    }
}

/// The size of the type that `text` starts with.
fn type_bytes(text: &str) -> Option<u64> {
    if let Some(fields) = text.strip_prefix("<{ ") {
        return fields.split_once(" }>")?.0.split(", ").map(type_bytes).sum();
    }
    if let Some(array) = text.strip_prefix('[') {
        let (count, element) = array.split_once(" x ")?;
        return Some(count.parse::<u64>().ok()? * type_bytes(element)?);
    }
    match text.split([' ', ',', ']']).next()? {
        "ptr" | "float" => Some(4),
        "double" => Some(8),
        integer => Some(integer.strip_prefix('i')?.parse::<u64>().ok()?.div_ceil(8)),
    }
}
