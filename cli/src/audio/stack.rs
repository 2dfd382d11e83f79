//! Reads the sound tracks that ffmpeg has decoded as the channels of one recording.

use std::sync::Arc;

use anyhow::Result;

use super::Block;
use super::ffmpeg::Decoded;
use super::uncompressed::{BLOCK_FRAMES, Uncompressed};

pub struct Stack {
    pub tracks: Vec<Uncompressed>,
    pub decoded: Arc<Decoded>,
    frames_left: u64,
}

impl Stack {
    pub fn new(decoded: Arc<Decoded>) -> Result<Self> {
        let tracks = decoded.tracks.iter().map(|track| track.open()).collect::<Result<_>>()?;
        Ok(Self { tracks, frames_left: decoded.frames(), decoded })
    }

    /// A track that ends before the others goes on as silence.
    pub fn read(&mut self, block: &mut Block) -> Result<()> {
        let frames = self.frames_left.min(BLOCK_FRAMES);
        self.frames_left -= frames;
        block.clear();
        for track in &mut self.tracks {
            let mut channels = vec![Vec::new(); track.spec.channels];
            track.read(&mut channels)?;
            channels.iter_mut().for_each(|samples| samples.resize(frames as usize, 0.0));
            block.append(&mut channels);
        }
        Ok(())
    }
}
