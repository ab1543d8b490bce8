//! The destination parameters that Galaxy, its job runners and Pulsar read. Sites may add any others.

use allot_base::source::edit_distance;

const NAMES: &str = "\
    cleanup_job container container_monitor container_monitor_command container_monitor_get_ip_method \
    container_monitor_result container_override container_resolvers container_resolvers_config_file \
    default_file_action dependency_resolution docker_auto_rm docker_cmd docker_container_id_override docker_cpu \
    docker_default_container_id docker_enabled docker_extra_volumes docker_host docker_host_port_cmd docker_memory \
    docker_net docker_run_extra_arguments docker_set_user docker_sudo docker_sudo_cmd docker_volumes \
    docker_volumes_from embed_metadata_in_job file_action_config file_actions galaxy_infrastructure_url \
    jobs_directory k8s_cleanup_job k8s_namespace k8s_pod_priority_class k8s_pod_retries k8s_pull_policy \
    k8s_tolerations k8s_walltime_limit limits_cpu limits_memory local_slots max_pod_retries metadata_strategy \
    nativeSpecification native_specification object_store_id outputs_to_working_directory persistence_directory \
    private_token pulsar_app_config pulsar_app_config_path remote_container_handling remote_metadata \
    remote_property_galaxy_home request_cpus request_disk request_gpus request_memory request_walltime requests_cpu \
    requests_memory require_container requirements rewrite_parameters shared_home_dir singularity_cleanenv \
    singularity_cmd singularity_contain singularity_container_id_override singularity_default_container_id \
    singularity_enabled singularity_ipc singularity_no_mount singularity_pid singularity_run_extra_arguments \
    singularity_sudo singularity_sudo_cmd singularity_volumes submit_native_specification submit_request_cpus \
    submit_request_gpus submit_request_memory submit_requirements submit_universe submit_user tmp_dir \
    tool_dependency_dir tool_evaluation_strategy transport universe use_metadata_binary use_remote_datatypes";

/// Families of parameters whose members are open.
const PREFIXES: [&str; 4] = ["docker_env_", "singularity_env_", "k8s_", "remote_property_"];

pub(super) fn is_known(name: &str) -> bool {
    NAMES.split(' ').any(|known| known == name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The known parameter that an unknown one is only a slip away from.
pub(super) fn meant(name: &str) -> Option<&'static str> {
    let allowed = if name.len() < 12 { 1 } else { 2 };
    let close = NAMES.split(' ').filter(|known| known.len().abs_diff(name.len()) <= allowed);
    let (distance, known) = close.map(|known| (edit_distance(&name.replace('-', "_"), known), known)).min()?;
    (distance <= allowed && !is_known(name)).then_some(known)
}
