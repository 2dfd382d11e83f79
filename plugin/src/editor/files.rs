//! File dialogs and `.room` files.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use hushmark_engine::Room;
use rfd::{AsyncFileDialog, FileHandle};

use super::actions::Action;
use crate::notice::Notice;
use crate::shared::Shared;

const EXTENSION: &str = "room";

#[derive(Clone, Copy)]
pub enum DialogKind {
    Load,
    Save,
    Choose,
}

/// An open dialog. It is polled once a frame, so the editor and the host's own windows stay alive behind it.
pub struct Dialog {
    kind: DialogKind,
    answer: Pin<Box<dyn Future<Output = Option<FileHandle>> + Send>>,
}

impl Dialog {
    pub fn open(kind: DialogKind) -> Self {
        let dialog = AsyncFileDialog::new().add_filter("Hushmark room", &[EXTENSION]);
        let answer: Pin<Box<dyn Future<Output = _> + Send>> = match kind {
            DialogKind::Load => Box::pin(dialog.set_title("Load a room").pick_file()),
            DialogKind::Save => Box::pin(dialog.set_title("Save this room").set_file_name("Untitled.room").save_file()),
            DialogKind::Choose => Box::pin(AsyncFileDialog::new().set_title("Choose among the rooms in").pick_folder()),
        };
        Self { kind, answer }
    }

    /// Ready with `None` if the user cancelled.
    pub fn poll(&mut self) -> Poll<Option<Action>> {
        let action = match self.kind {
            DialogKind::Load => Action::Load,
            DialogKind::Save => Action::Save,
            DialogKind::Choose => Action::ChooseFrom,
        };
        let answer = self.answer.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        answer.map(|file| file.map(|file| action(file.into())))
    }

    /// A host may close the editor behind an open dialog. A room that the user then saves must still be written.
    pub fn outlive_editor(self, shared: Arc<Shared>) {
        let DialogKind::Save = self.kind else { return };
        std::thread::spawn(move || {
            if let Some(file) = pollster::block_on(self.answer) {
                let notice = save(file.into(), &shared);
                *shared.notice.lock() = Some(notice);
            }
        });
    }
}

pub fn name_of(path: &Path) -> String {
    format!("“{}”", path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// What a room goes by in the editor.
pub fn room_name_of(path: &Path) -> String {
    let name = if is_room(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into()
}

pub fn read(path: &Path) -> anyhow::Result<Box<Room>> {
    Ok(Room::read(File::open(path)?)?)
}

pub fn save(path: PathBuf, shared: &Shared) -> Notice {
    let path = with_extension(path);
    let name = name_of(&path);
    match write(&path, &shared.room_with_keep()) {
        Ok(()) => {
            *shared.room_name.lock() = Some(room_name_of(&path));
            Notice::Done(format!("Saved {name}."))
        }
        Err(error) => Notice::Warning(format!("{name} was not saved: {error}.")),
    }
}

/// Some dialogs leave the extension off. Adding it must not lead to a file that the user was not asked about.
fn with_extension(path: PathBuf) -> PathBuf {
    let extended = path.with_added_extension(EXTENSION);
    if is_room(&path) || extended.exists() { path } else { extended }
}

fn is_room(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Replaces the file whole or not at all.
fn write(path: &Path, room: &Room) -> std::io::Result<()> {
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    file.write_all(room.to_json().as_bytes())?;
    file.commit()
}

/// Hidden files are left out: macOS puts a `._` twin beside each file on a shared drive.
pub fn rooms_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let name = entry?.file_name();
        if is_room(name.as_ref()) && !name.as_encoded_bytes().starts_with(b".") {
            paths.push(folder.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}
