//! Decodes and executes AMDGPU instructions.
