//! The public attributes of Galaxy 26.1's own classes. They tell an attribute that needs a host from a misspelt one.

pub(super) const TOOL: &str = "\
    action all_ids allow_user_access app arguments base_command biotools_reference build_dependency_cache \
    build_dependency_shell_commands build_redirect_url_params call_hook changeset_revision \
    check_and_update_param_values check_values check_workflow_compatible citations code_namespace command \
    completed_jobs config_file config_files containers creator credentials default_tool_action dependencies \
    description dict_collection_visible_keys discover_outputs display display_by_page display_interface \
    docker_env_pass_through dynamic_tool dynamic_tool_active dynamic_tool_id dynamic_tool_uuid edam_operations \
    edam_topics enctype environment_variables exec_after_process exec_before_job execute expand_incoming \
    expand_incoming_async find_output_def force_history_refresh get_configured_job_handler \
    get_default_history_by_trans get_externally_referenced_paths get_hook get_job_destination get_panel_section \
    get_param get_param_values get_static_param_values guid handle_incoming_errors handle_input handle_input_async \
    handle_single_execution has_multiple_pages help_html hidden hidden_tool_versions history_manager home_target \
    hook_map icon id input_params input_required input_translator inputs inputs_by_page installed_changeset_revision \
    installed_tool_dependencies interpreter is_datatype_converter is_latest_version is_unprivileged_tool \
    is_workflow_compatible javascript_requirements job_failed job_search job_tool_configurations labels last_page \
    latest_version license lineage method name new_state nginx_upload npages old_id options output_collections \
    output_discover_patterns outputs parallelism parameters params_from_strings params_to_strings \
    params_with_missing_data_table_entry params_with_missing_index_file parse parse_arguments parse_base_command \
    parse_command parse_environment_variables parse_input_elem parse_inputs parse_outputs parse_param_elem \
    parse_redirect_url parse_shell_command parse_stdio parse_tests populate_model populate_resource_parameters \
    populate_tool_shed_info ports produces_collections_with_unknown_structure produces_entry_points profile \
    provided_metadata_file provided_metadata_style python_template_version raw_help redirect_url_params render_help \
    repository_id repository_name repository_owner require_login required_files requirements \
    requires_galaxy_python_environment requires_setting_metadata rerun resource_requirements sa_session sharable_url \
    shell_command stdio_exit_codes stdio_regexes strict_shell target template_macro_params test_data_path tests \
    timelimit tmp_directory_vars tmp_target to_archive to_dict to_json to_raw_tool_source tool_action tool_dir \
    tool_errors tool_provided_metadata tool_requirements tool_requirements_status tool_shed tool_shed_repository \
    tool_source tool_tags tool_type tool_type_local tool_versions uihints valid_input_states version version_object \
    version_string_cmd visit_inputs xrefs";

pub(super) const DYNAMIC_TOOL: &str = "\
    active create_time dict_collection_visible_keys dict_element_visible_keys hidden id metadata public registry \
    table to_dict tool_directory tool_format tool_id tool_path tool_version update_time uuid value";

pub(super) const REQUIREMENT: &str = "\
    get_value resource_type runtime_required to_dict value_or_expression";

pub(super) const USER: &str = "\
    activation_token active active_histories addresses adjust_total_disk_usage all_notifications all_roles \
    all_roles_exploiting_cache api_keys attempt_create_private_role bootstrap_admin_user \
    calculate_and_set_disk_usage calculate_disk_usage_default_source chat_exchanges check_password \
    config_template_details count_stored_workflow_user_assocs create_time current_galaxy_session \
    data_manager_histories default_permissions deleted dict_collection_visible_keys dict_element_visible_keys \
    dictify_objectstore_usage dictify_usage dictify_usage_for disk_usage email expand_user_properties external \
    extra_preferences file_sources form_values_id galaxy_sessions get_disk_usage get_oidc_tokens \
    get_user_data_tables groups histories id is_active is_authenticated last_password_change metadata \
    nice_total_disk_usage object_stores password preferences preferred_object_store_id purged quota_source_usage_for \
    quota_source_usages quotas registry roles set_disk_usage set_password_cleartext set_random_password social_auth \
    stored_workflow_menu_entries stored_workflows system_user_pwent table to_dict total_disk_usage update_time \
    use_pbkdf2 user_template_environment username values";

pub(super) const ROLE: &str = "\
    create_time dataset_actions default_name deleted description dict_collection_visible_keys \
    dict_element_visible_keys groups id metadata name private_id registry table to_dict type types update_time users";

pub(super) const JOB: &str = "\
    MAX_NUMERIC add_implicit_output_dataset_collection add_input_dataset add_input_dataset_collection \
    add_input_dataset_collection_element add_input_library_dataset add_metric add_output_dataset \
    add_output_dataset_collection add_output_library_dataset add_parameter add_post_job_action \
    all_entry_points_configured check_if_output_datasets_deleted command_line command_version container \
    copied_from_job_id copy_from_job create_time credentials_context_associations data_manager_association \
    dependencies destination_id destination_params dict_collection_visible_keys dict_element_visible_keys \
    dynamic_tool dynamic_tool_id effective_workflow_invocation_step exit_code external_output_metadata finished \
    finished_states galaxy_session galaxy_version get_change_datatype_actions get_command_line \
    get_copied_from_job_id get_dependencies get_destination_configuration get_external_output_metadata get_handler \
    get_id_tag get_imported get_info get_input_datasets get_input_library_datasets get_job \
    get_job_runner_external_id get_job_runner_name get_output_datasets get_output_library_datasets \
    get_param_filename get_param_values get_parameters get_post_job_actions get_state get_tasks get_tool_id \
    get_tool_version get_user get_user_email get_user_id handler hide_outputs history \
    history_dataset_collection_associations history_id id implicit_collection_jobs_association imported info \
    input_dataset_collection_elements input_dataset_collections input_datasets input_library_datasets \
    interactivetool_entry_points io_dicts is_terminal job_messages job_runner_external_id job_runner_name job_stderr \
    job_stdout library_folder library_folder_id log_str mark_deleted mark_failed mark_stopped metadata metrics \
    non_ready_states numeric_metrics object_store_id object_store_id_overrides output_dataset_collection_instances \
    output_dataset_collections output_datasets output_library_datasets param_filename parameters post_job_actions \
    preferred_object_store_id raw_param_dict registry remappable requires_shareable_storage resume runner_name \
    running seconds_since_created seconds_since_updated serialize session_id set_command_line set_copied_from_job_id \
    set_dependencies set_final_state set_handler set_imported set_info set_input_datasets set_input_library_datasets \
    set_output_datasets set_output_library_datasets set_param_filename set_parameters set_post_job_actions \
    set_runner_external_id set_runner_name set_session_id set_state set_streams set_tool_id set_tool_version \
    set_user_id state state_history states stderr stdout table tasks terminal_states text_metrics to_dict tool_id \
    tool_request tool_request_id tool_state tool_stderr tool_stdout tool_version traceback update \
    update_hdca_update_time_for_job update_output_states update_time user user_id workflow_invocation_step";

pub(super) const HISTORY: &str = "\
    activatable_datasets active_contents active_dataset_collections active_datasets active_datasets_and_roles \
    active_visible_dataset_collections active_visible_datasets_and_roles add_dataset add_dataset_collection \
    add_datasets add_galaxy_session add_item_annotation add_pending_items all_contents annotations archive_export_id \
    archived auto_propagated_tags average_rating contents_iter copy copy_item_annotation copy_tags_from count \
    create_time dataset_collections datasets default_name default_permissions delete_item_annotation deleted \
    dict_collection_visible_keys dict_element_visible_keys disk_nice_size disk_size empty exports galaxy_sessions \
    genome_build get_copied_dataset get_display_name get_item_annotation_obj get_item_annotation_str \
    has_possible_members hid_counter id importable importing init_on_load jobs latest_export make_tag_string_list \
    metadata name pages paginated_active_dataset_collections paginated_active_visible_datasets paused_jobs \
    preferred_object_store_id published purged ratings registry resume_paused_jobs seconds_since_created \
    seconds_since_updated serialize slug stage_addition table tags to_dict tool_requests unhide_datasets update \
    update_time user user_id username users_shared_with users_shared_with_count users_shared_with_dot_users \
    visible_contents visible_dataset_collections visible_datasets workflow_invocations";

pub(super) const TAG: &str = "\
    copy dict_collection_visible_keys dict_element_visible_keys history history_id id metadata registry table tag \
    tag_id to_dict user user_id user_tname user_value value";

pub(super) const PARAMETER: &str = "\
    copy id job_id metadata name registry table value";

pub(super) const INPUT: &str = "\
    adapter dataset dataset_id dataset_version id job job_id metadata name registry table";

pub(super) const DATASET: &str = "\
    add_item_annotation add_validation_error annotations as_display_type attach_implicitly_converted_dataset \
    auto_propagated_tags blurb can_convert_to change_datatype clear_associated_files content_type \
    conversion_messages convert_dataset copied_from_history_dataset_association \
    copied_from_history_dataset_association_id copied_from_library_dataset_dataset_association \
    copied_from_library_dataset_dataset_association_id copied_to_history_dataset_associations \
    copied_to_library_dataset_dataset_associations copy copy_attributes copy_from copy_item_annotation \
    copy_tags_from copy_tags_to create_time created_from_basename creating_job creating_job_associations dataset \
    dataset_id datatype dbkey deferred_source_uri delete_item_annotation deleted dependent_jobs designation \
    dict_collection_visible_keys dict_element_visible_keys display_info display_name display_peek ext \
    extend_validation_errors extended_metadata extended_metadata_id extension extra_files_path \
    extra_files_path_exists find_conversion_destination get_access_roles get_converted_dataset \
    get_converted_dataset_deps get_converted_files_by_type get_converter_types get_created_from_basename \
    get_datasources get_dbkey get_display_applications get_display_name get_file_name get_item_annotation_obj \
    get_item_annotation_str get_metadata get_metadata_dataset get_metadata_file_paths_and_extensions get_mime \
    get_object_store_id get_quota_source_label get_size get_total_size has_data has_deferred_data has_metadata_files \
    hashes hid hidden_beneath_collection_instance hidden_beneath_collection_instance_id history history_content_type \
    history_id id implicitly_converted_datasets implicitly_converted_parent_datasets info init_meta is_ok is_pending \
    link_to make_tag_string_list mark_deleted mark_undeleted mark_unhidden metadata metadata_deferred \
    metadata_file_types missing_meta name object_store_id ok_to_edit_metadata parent_id peek permitted_actions \
    purge_usage_from_quota purged quota_amount quota_source_label ratings seconds_since_created \
    seconds_since_updated serialize set_created_from_basename set_dbkey set_file_name set_meta \
    set_metadata_requires_flush set_metadata_success_state set_peek set_size set_skipped set_total_size \
    source_dataset_chain source_library_dataset sources state states table tags to_dict \
    to_library_dataset_dataset_association tool_version touch_collection_update_time type_id undeletable \
    unpause_dependent_jobs update update_time user validated_state validated_state_message validated_states version \
    visible";

pub(super) const FILE: &str = "\
    actions active_history_associations active_library_associations conversion_messages create_extra_files_path \
    create_time created_from_basename deleted device_source_info device_source_label engine ensure_shareable \
    external_extra_files_path external_filename extra_files_path extra_files_path_exists extra_files_path_name \
    extra_files_path_name_from file_path file_size flush full_delete get_access_roles get_extra_files_path \
    get_file_name get_manage_permissions_roles get_size get_total_size has_data has_manage_permissions_roles hashes \
    history_associations id in_ready_state is_new job job_id library_associations mark_deleted metadata \
    no_data_states non_ready_states object_store object_store_id permitted_actions purgable purged \
    purged_history_associations quota_source_info quota_source_label ready_states registry serialize \
    set_extra_files_path set_file_name set_size set_total_size shareable sources state states store_by table \
    terminal_states total_size touch_collection_update_time update_time user_can_purge uuid valid_input_states";
