{% macro user_model(name) %}
    {#- Naming the project keeps dbt from warning that a package reads one of its models. -#}
    {{ return(ref(project_name, name) if name else none) }}
{% endmacro %}


{% macro user_node(name) %}
    {% for kind in ('model', 'seed', 'snapshot') if [kind, project_name, name] | join('.') in graph.nodes %}
        {{ return(graph.nodes[[kind, project_name, name] | join('.')]) }}
    {% endfor %}
    {% for node in graph.nodes.values() if (node.package_name, node.name) == (project_name, name) %}
        {% if node.version == node.latest_version %}{{ return(node) }}{% endif %}
    {% endfor %}
{% endmacro %}


{% macro upstream_nodes(unique_ids, found=none) %}
    {#- These nodes and all that they are built from, sources aside. -#}
    {% set found = {} if found is none else found %}
    {% for unique_id in unique_ids if unique_id in graph.nodes and unique_id not in found %}
        {% do found.update({unique_id: graph.nodes[unique_id]}) %}
        {% do evalstrata.upstream_nodes(graph.nodes[unique_id].depends_on.get('nodes', []), found) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{% macro unbuilt_upstream(node) %}
    {#- The names of the node and of what it is built from, where this command leaves them as they were. -#}
    {{ return(
        evalstrata.upstream_nodes([node.unique_id]).values() | rejectattr('config.materialized', 'eq', 'ephemeral')
        | rejectattr('unique_id', 'in', selected_resources) | map(attribute='name') | list
    ) }}
{% endmacro %}


{% macro describe_node(node) %}
    {#- What the library needs to read a model and its SQL. Compiled SQL is only on disk during a run. -#}
    {{ return({
        'unique_id': node.unique_id,
        'name': node.name,
        'language': node.get('language') if node.resource_type == 'model' else none,
        'relation': none if node.config.materialized == 'ephemeral' else node.relation_name,
        'compiled_path': [node.package_name, node.original_file_path] | join('/'),
        'parents': node.depends_on.get('nodes', []) | select('in', graph.nodes) | list,
    }) }}
{% endmacro %}
