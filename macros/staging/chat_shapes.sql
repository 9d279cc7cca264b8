{# Messages as OpenAI, Anthropic, LangChain, OpenInference and OpenTelemetry write them, brought to one shape. #}

{% macro chat_role(written) -%}
    {%- set role = 'lower(trim(' ~ written ~ '))' -%}
    case
        when {{ role }} in ('user', 'human', 'customer', 'client', 'visitor') then 'user'
        when {{ role }} in ('assistant', 'ai', 'agent', 'bot', 'chatbot', 'model', 'gpt') then 'assistant'
        when {{ role }} in ('system', 'developer') then 'system'
        when {{ role }} in ('tool', 'function') then 'tool'
        else {{ role }}
    end
{%- endmacro %}


{% macro chat_message(role, content, calls='null', call_id='null') -%}
    {
        '_role': {{ role }}, '_content': cast({{ content }} as varchar),
        '_calls': cast({{ calls }} as json[]), '_call_id': cast({{ call_id }} as varchar)
    }
{%- endmacro %}


{% macro tool_calls(items) -%}
    [
        json_object(
            'id', {{ evalstrata.json_field('_call', ['id', 'tool_call.id']) }},
            'type', 'function',
            'function', json_object(
                'name', {{ evalstrata.json_field('_call', ['function/name', 'custom/name', 'tool_call.function.name', 'name']) }},
                'arguments', {{ evalstrata.json_field('_call', [
                    'function/arguments', 'custom/input', 'tool_call.function.arguments', 'arguments', 'args', 'input'
                ]) }}
            )
        )
        for _call in {{ items }}
    ]
{%- endmacro %}


{% macro chat_of(items) -%}
    {#- From a list of JSON messages. A tool's result becomes a message of its own, even where a `user` carried it. -#}
    {%- set kind = "coalesce(" ~ evalstrata.json_field('_part', ['type', 'message_content.type']) ~ ", 'text')" -%}
    {%- set is_call = kind ~ " in ('tool_call', 'tool_use')" -%}
    {%- set is_result = kind ~ " in ('tool_call_response', 'tool_result')" -%}
    {%- set body = ['content', 'message.content', 'parts', 'message.contents', 'text', 'value', 'refusal'] -%}
    {%- set words -%}
        nullif(array_to_string([
            coalesce(
                case when {{ kind }} in ('text', 'input_text', 'output_text', 'refusal') then
                    {{ evalstrata.json_field('_part', ['text', 'content', 'message_content.text', 'refusal']) }}
                end,
                case when json_type(_part) = 'VARCHAR' then json_extract_string(_part, '$') end,
                '[' || {{ kind }} || ']'
            )
            for _part in _read._parts
            if not ({{ is_call }} or {{ is_result }} or {{ kind }} in ('reasoning', 'thinking'))
        ], chr(10)), '')
    {%- endset -%}
    flatten([
        list_concat(
            [
                {{ evalstrata.chat_message(
                    "'tool'",
                    evalstrata.json_field('_part', ['response', 'result', 'content']),
                    call_id=evalstrata.json_field('_part', ['id', 'tool_use_id'])
                ) }}
                for _part in _read._parts if {{ is_result }}
            ],
            case when len(_read._parts) = 0 or list_bool_or([not {{ is_result }} for _part in _read._parts]) then [
                {{ evalstrata.chat_message(
                    evalstrata.chat_role('_read._speaker'),
                    words,
                    evalstrata.tool_calls('list_concat(_read._asked, [_part for _part in _read._parts if ' ~ is_call ~ '])'),
                    '_read._answers'
                ) }}
            ] end
        )
        for _read in [
            {
                '_speaker': {{ evalstrata.json_field('_logged', ['role', 'message.role', 'speaker', 'author', 'from', 'type']) }},
                '_parts': coalesce(
                    list_any_value([
                        coalesce(try_cast(_body as json[]), [to_json(json_extract_string(_body, '$'))])
                        for _body in json_extract(_logged, ['/{{ body | join("', '/") }}']) if json_type(_body) <> 'NULL'
                    ]),
                    []
                ),
                '_asked': list_concat(
                    {{ evalstrata.json_items(evalstrata.json_field('_logged', ['tool_calls', 'message.tool_calls'])) }},
                    [_old for _old in [json_extract(_logged, '/function_call')] if json_type(_old) = 'OBJECT']
                ),
                '_answers': {{ evalstrata.json_field('_logged', ['tool_call_id', 'message.tool_call_id']) }}
            }
            for _logged in {{ items }}
        ]
        if _read._speaker is not null
    ])
{%- endmacro %}


{% macro messages_json(history, text) -%}
    {#- The `messages` column: OpenAI's layout, ending with the customer's text. -#}
    case when {{ text }} is not null then cast(to_json([
        json_merge_patch(
            json_object('role', _each._role, 'content', coalesce(_each._content, '')),
            json_object('tool_calls', case when len(_each._calls) > 0 then _each._calls end, 'tool_call_id', _each._call_id)
        )
        for _each in list_concat({{ history }}, [{{ evalstrata.chat_message("'user'", text) }}])
    ]) as varchar) end
{%- endmacro %}


{% macro chosen_turn(turn, last) -%}
    {#- A conversation that is shorter gives its last turn: leaving it out would change the population. -#}
    {%- if turn not in ('first', 'last') and not (turn is integer and turn > 0) -%}
        {%- do exceptions.raise_compiler_error("turn must be 'first', 'last' or a number from 1, not " ~ turn ~ '.') -%}
    {%- endif -%}
    {{ last if turn == 'last' else 'least(' ~ (1 if turn == 'first' else turn) ~ ', ' ~ last ~ ')' }}
{%- endmacro %}
