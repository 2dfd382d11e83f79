//! The engine through its public API, on synthetic speech and noise.

mod channels;
mod classic;
mod controls;
mod dereverb;
mod frozen;
mod hum;
mod learn;
mod mixer;
mod rooms;
mod scenes;
mod states;
mod stream;
mod support;
mod tone;
mod voices;
mod words;
