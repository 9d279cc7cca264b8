{% call evalstrata.stratum() %}
    intent = 'order_status' and regexp_matches(text, '[0-9]{7}')
{% endcall %}
