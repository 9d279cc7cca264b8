{% call evalstrata.stratum() %}
    retrieved_count = 0
{% endcall %}
