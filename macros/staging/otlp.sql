{% macro otlp_spans(relation) -%}
    {#- OTLP JSON, a batch a row, as a row per span. The attributes of a span's events count as its own. -#}
    select
        {{ evalstrata.otlp_id('traceId') }} as trace_id,
        {{ evalstrata.otlp_id('spanId') }} as span_id,
        {{ evalstrata.otlp_id('parentSpanId') }} as parent_id,
        json_extract_string(_record, '/startTimeUnixNano') as start_time,
        concat('{', list_aggregate([
            concat(json_extract(_pair, '/key'), ':', {{ evalstrata.otlp_value("json_extract(_pair, '/value')") }})
            for _pair in list_select(_pairs, list_sort(list_distinct([list_position(_keys, _name) for _name in _keys])))
        ], 'string_agg', ','), '}') as attributes
    from (
        select
            _record,
            json_extract(_record, '$.attributes[*]') || json_extract(_record, '$.events[*].attributes[*]') as _pairs,
            [json_extract_string(_pair, '/key') for _pair in _pairs] as _keys
        from (
            select unnest(
                json_extract({{ evalstrata.as_text('resourceSpans') }}, '$[*].scopeSpans[*].spans[*]')
            ) as _record
            from {{ relation }}
        )
    )
{%- endmacro %}


{% macro otlp_id(key) -%}
    {#- The specification asks for hex, but protobuf's own JSON writer gives base64. -#}
    {%- set written = "json_extract_string(_record, '/" ~ key ~ "')" -%}
    lower(case when ends_with({{ written }}, '=') then hex(from_base64({{ written }})) else {{ written }} end)
{%- endmacro %}


{% macro otlp_value(value, depth=6) -%}
    {#- An AnyValue as plain JSON text. Six levels reach the arguments of a tool call; what lies deeper stays as it is.
        Not array_to_string, which repeats its argument and so doubles the query at each level. -#}
    {%- set child = '_child' ~ depth -%}
    {%- set is_list = "json_exists(" ~ value ~ ", '/arrayValue')" -%}
    {%- if depth -%}
    coalesce(
        cast(list_any_value(json_extract({{ value }}, ['/stringValue', '/boolValue', '/doubleValue', '/bytesValue'])) as varchar),
        json_extract_string({{ value }}, '/intValue'),
        if({{ is_list }}, '[', '{') || list_aggregate([
            coalesce(cast(json_extract({{ child }}, '/key') as varchar) || ':', '')
            || {{ evalstrata.otlp_value('coalesce(json_extract(' ~ child ~ ", '/value'), " ~ child ~ ')', depth - 1) }}
            for {{ child }} in json_extract({{ value }}, '$.*.values[*]')
        ], 'string_agg', ',') || if({{ is_list }}, ']', '}'),
        case when {{ is_list }} then '[]' when json_exists({{ value }}, '/kvlistValue') then '{}' else 'null' end
    )
    {%- else -%}
    cast({{ value }} as varchar)
    {%- endif -%}
{%- endmacro %}
