//! Code objects, and the executables that they are loaded into.

mod image;
mod lines;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rocready_machine::FaultKind;

pub use image::{Image, Symbol};
pub use lines::Frame;

use crate::agent::Agent;
use crate::lock;
use crate::memory::Memory;
use crate::runtime::Runtime;
use crate::status::{Result, Status};

/// A symbol's handle is its image's handle, and its index in this many low bits.
const SYMBOL_BITS: u32 = 32;

#[derive(Default)]
pub struct Loader(Mutex<State>);

#[derive(Default)]
struct State {
    last_handle: u64,
    /// What readers and deserialised code objects hold.
    files: BTreeMap<u64, Arc<[u8]>>,
    executables: BTreeMap<u64, Executable>,
    images: BTreeMap<u64, Arc<Image>>,
    unloads: u64,
}

#[derive(Clone, Default)]
pub struct Executable {
    pub is_frozen: bool,
    pub profile: u32,
    images: Vec<u64>,
    /// Variables that the client has defined, for code objects to refer to.
    externals: BTreeMap<String, u64>,
}

impl Loader {
    pub fn add_file(&self, bytes: Vec<u8>) -> u64 {
        let mut state = lock(&self.0);
        let handle = state.new_handle();
        state.files.insert(handle, bytes.into());
        handle
    }

    pub fn file(&self, handle: u64) -> Option<Arc<[u8]>> {
        lock(&self.0).files.get(&handle).cloned()
    }

    pub fn remove_file(&self, handle: u64) -> Option<()> {
        lock(&self.0).files.remove(&handle).map(drop)
    }

    pub fn create(&self, profile: u32, is_frozen: bool) -> u64 {
        let mut state = lock(&self.0);
        let handle = state.new_handle();
        state.executables.insert(handle, Executable { is_frozen, profile, ..Executable::default() });
        handle
    }

    pub fn executable(&self, handle: u64) -> Result<Executable> {
        lock(&self.0).executables.get(&handle).cloned().ok_or(Status::INVALID_EXECUTABLE)
    }

    pub fn define(&self, executable: u64, name: String, address: u64) -> Result {
        let mut state = lock(&self.0);
        let externals = &mut state.unfrozen(executable)?.externals;
        Status::VARIABLE_ALREADY_DEFINED.unless(!externals.contains_key(&name))?;
        externals.insert(name, address);
        Ok(())
    }

    /// Returns the handle of the loaded code object.
    pub fn load(&self, runtime: &Runtime, executable: u64, gpu: Agent, file: Arc<[u8]>) -> Result<u64> {
        let mut state = lock(&self.0);
        let handle = state.new_handle();
        let target = state.unfrozen(executable)?;
        Status::INCOMPATIBLE_ARGUMENTS.unless(!runtime.injection.strikes(&FaultKind::WrongIsa))?;
        let image = Image::load(file, gpu, runtime.facts(), &target.externals, &runtime.memory)?;
        target.images.push(handle);
        state.images.insert(handle, Arc::new(image));
        Ok(handle)
    }

    pub fn freeze(&self, executable: u64) -> Result {
        lock(&self.0).unfrozen(executable).map(|executable| executable.is_frozen = true)
    }

    pub fn destroy(&self, executable: u64, memory: &Memory) -> Result {
        let mut state = lock(&self.0);
        for handle in state.executables.remove(&executable).ok_or(Status::INVALID_EXECUTABLE)?.images {
            state.images.remove(&handle).into_iter().for_each(|image| memory.release(image.span.start()));
            state.unloads += 1;
        }
        Ok(())
    }

    pub fn clear(&self, memory: &Memory) {
        for executable in self.executable_handles() {
            let _ = self.destroy(executable, memory);
        }
        lock(&self.0).files.clear();
    }

    /// The handles of an executable's symbols, for one GPU or all.
    pub fn symbols(&self, executable: u64, gpu: Option<Agent>) -> Result<Vec<u64>> {
        let images = self.images_of(executable, gpu)?;
        let handles = |(handle, image): &(u64, Arc<Image>)| {
            let first = handle << SYMBOL_BITS;
            first..first + image.symbols.len() as u64
        };
        Ok(images.iter().flat_map(handles).collect())
    }

    pub fn find_symbol(&self, executable: u64, gpu: Option<Agent>, name: &str) -> Result<u64> {
        let images = self.images_of(executable, gpu)?;
        let found = images.iter().find_map(|(handle, image)| Some(handle << SYMBOL_BITS | image.find(name)? as u64));
        found.ok_or(Status::INVALID_SYMBOL_NAME)
    }

    pub fn symbol(&self, handle: u64) -> Result<(Agent, Symbol)> {
        let state = lock(&self.0);
        let image = state.images.get(&(handle >> SYMBOL_BITS));
        let found = image.and_then(|image| Some((image.gpu, image.symbols.get(handle as u32 as usize)?.clone())));
        found.ok_or(Status::INVALID_EXECUTABLE_SYMBOL)
    }

    pub fn image_at(&self, address: u64) -> Option<Arc<Image>> {
        lock(&self.0).images.values().find(|image| image.span.contains(address)).cloned()
    }

    pub fn executable_at(&self, address: u64) -> Option<u64> {
        let state = lock(&self.0);
        let holds = |image: &u64| state.images[image].span.contains(address);
        state.executables.iter().find(|(_, executable)| executable.images.iter().any(holds)).map(|(handle, _)| *handle)
    }

    /// Changes whenever code is unloaded.
    pub fn unloads(&self) -> u64 {
        lock(&self.0).unloads
    }

    pub fn executable_handles(&self) -> Vec<u64> {
        lock(&self.0).executables.keys().copied().collect()
    }

    pub fn file_handles(&self) -> Vec<u64> {
        lock(&self.0).files.keys().copied().collect()
    }

    fn images_of(&self, executable: u64, gpu: Option<Agent>) -> Result<Vec<(u64, Arc<Image>)>> {
        let state = lock(&self.0);
        let handles = &state.executables.get(&executable).ok_or(Status::INVALID_EXECUTABLE)?.images;
        let images = handles.iter().map(|handle| (*handle, Arc::clone(&state.images[handle])));
        Ok(images.filter(|(_, image)| gpu.is_none_or(|gpu| gpu == image.gpu)).collect())
    }
}

impl State {
    fn new_handle(&mut self) -> u64 {
        self.last_handle += 1;
        self.last_handle
    }

    fn unfrozen(&mut self, handle: u64) -> Result<&mut Executable> {
        let executable = self.executables.get_mut(&handle).ok_or(Status::INVALID_EXECUTABLE)?;
        Status::FROZEN_EXECUTABLE.unless(!executable.is_frozen).map(|()| executable)
    }
}
