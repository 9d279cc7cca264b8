{% call evalstrata.stratum() %}
    intent = 'order_status' and not regexp_matches(text, '[0-9]{7}')
{% endcall %}
