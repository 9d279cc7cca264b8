-- One row that tells the Python models the plan and the command, since they cannot read vars.
{% do evalstrata.refuse_partial_gate() %}
{% set settings = {
    'plan': toyaml(evalstrata.written_plan()),
    'project_dir': adapter.config.project_root,
    'target_dir': adapter.config.project_target_path,
    'dialect': target.type,
    'invocation_id': invocation_id,
    'freeze': evalstrata.wants_freeze(),
    'partial': evalstrata.reads_part_of_the_data(),
    'gate': evalstrata.gated_run(),
} %}
{% set package_dir = adapter.config.packages_install_path ~ '/evalstrata' if project_name != 'evalstrata' else '.' %}
select
    '0.1.0' as package_version,
    {{ evalstrata.text_literal(package_dir) }} as package_dir,
    {{ evalstrata.text_literal(tojson(settings)) }} as settings
