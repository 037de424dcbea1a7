//! The rest of the real library's names. They are exported so that clients load, and stop the program if called.

use crate::boundary::export_as;
use crate::launcher;
use crate::trace::{self, Event};

fn stop(function: &str) -> ! {
    trace::emit(|| Event::new("call", function).with("status", "not implemented").with_thread());
    launcher::give_up(format_args!("the program called {function}, which is not implemented"))
}

export_as!(stop, () -> !, [
    hsa_agent_get_exception_policies hsa_amd_ais_file_read hsa_amd_ais_file_write hsa_amd_async_function
    hsa_amd_coherency_get_type hsa_amd_deregister_deallocation_callback hsa_amd_image_create
    hsa_amd_image_get_info_max_dim hsa_amd_interop_map_buffer hsa_amd_interop_unmap_buffer hsa_amd_ipc_memory_attach
    hsa_amd_ipc_memory_create hsa_amd_ipc_memory_detach hsa_amd_ipc_signal_attach hsa_amd_ipc_signal_create
    hsa_amd_memory_async_batch_copy hsa_amd_memory_migrate hsa_amd_memory_pool_can_migrate
    hsa_amd_portable_close_dmabuf hsa_amd_portable_export_dmabuf hsa_amd_portable_export_dmabuf_v2
    hsa_amd_queue_cu_get_mask hsa_amd_register_deallocation_callback hsa_amd_signal_wait_all hsa_amd_spm_acquire
    hsa_amd_spm_release hsa_amd_spm_set_dest_buffer hsa_amd_vmem_export_shareable_handle
    hsa_amd_vmem_import_shareable_handle hsa_cache_get_info hsa_code_object_get_info hsa_code_object_get_symbol
    hsa_code_object_get_symbol_from_name hsa_code_object_iterate_symbols hsa_code_object_serialize
    hsa_code_symbol_get_info hsa_executable_iterate_program_symbols hsa_executable_load_program_code_object
    hsa_ext_image_clear hsa_ext_image_copy hsa_ext_image_create hsa_ext_image_create_v2
    hsa_ext_image_create_with_layout hsa_ext_image_data_get_info hsa_ext_image_data_get_info_v2
    hsa_ext_image_data_get_info_with_layout hsa_ext_image_destroy hsa_ext_image_destroy_v2 hsa_ext_image_export
    hsa_ext_image_get_capability hsa_ext_image_get_capability_with_layout hsa_ext_image_import
    hsa_ext_program_add_module hsa_ext_program_create hsa_ext_program_destroy hsa_ext_program_finalize
    hsa_ext_program_get_info hsa_ext_program_iterate_modules hsa_ext_sampler_create hsa_ext_sampler_create_v2
    hsa_ext_sampler_destroy hsa_extension_get_name hsa_isa_get_exception_policies hsa_isa_get_round_method
    hsa_queue_store_read_index_relaxed hsa_queue_store_read_index_release hsa_queue_store_read_index_screlease
    hsa_signal_group_create hsa_signal_group_destroy hsa_signal_group_wait_any_relaxed
    hsa_signal_group_wait_any_scacquire hsa_soft_queue_create
    hsa_ven_amd_loader_executable_iterate_loaded_code_objects hsa_ven_amd_loader_loaded_code_object_get_info
    hsa_ven_amd_loader_query_segment_descriptors hsa_ven_amd_pcs_create hsa_ven_amd_pcs_create_from_id
    hsa_ven_amd_pcs_destroy hsa_ven_amd_pcs_flush hsa_ven_amd_pcs_iterate_configuration hsa_ven_amd_pcs_start
    hsa_ven_amd_pcs_stop
]);
